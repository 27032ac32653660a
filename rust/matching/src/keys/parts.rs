//! The table of parts: what each three-character code reads, and what its length counts.

use crate::attribute::Party;
use crate::record::Form::{self, *};

/// A run of text in a record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Text {
    Of(Form),
    /// The first form, or the second where that is missing.
    Or(Form, Form),
    /// The distilled name and subname.
    FullCompany,
    /// The distilled lines, city and areas, of a record that has a first line.
    FullAddress,
    /// The standard given names and the family name.
    FullName,
}

/// How the values of a part are read. Each keeps only its letters and digits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    Whole(Text),
    /// The only source whose blank value does not suppress the key.
    WholeOrBlank(Text),
    WithoutDigits(Text),
    /// Each alternative, or each item of a list.
    Each(Form),
    EachWord(Text),
    /// The first word, the first two, and so on.
    LeadingWords(Text),
    /// A metaphone code that the record already holds.
    KnownSound(Form),
    Sound(Text),
    SoundOrText(Text),
    FirstWordSound(Text),
    EachWordSound(Text),
    /// The initials of several words, or a lone short word, which may be such initials.
    Acronym(Text),
    /// The first given name as written, in its standard form, and in each reading.
    GivenNames,
    /// The family name likewise, and each of its words.
    FamilyNames,
    BothNames,
    BothSounds,
    /// This many leading digits of a date, if all are known.
    Date(Form, usize),
    /// The month and day of birth, the smaller first.
    MonthAndDay {
        with_year: bool,
    },
    EmailUsers,
    PremiseOrLine,
}

/// What a part's length takes from its values. A length of 0 takes everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Cut {
    Left,
    Right,
    /// The leftmost characters in one key and the rightmost in another.
    Ends,
    Words,
    /// The leftmost characters of two values, in alphabetical order.
    Pairs,
}

#[derive(Debug, PartialEq)]
pub(super) struct Part {
    pub code: &'static str,
    /// The form whose errors change this part.
    pub field: Form,
    pub source: Source,
    pub cut: Cut,
    /// Set where a code means something else for another party.
    only_for: Option<Party>,
}

const fn part(code: &'static str, field: Form, source: Source, cut: Cut) -> Part {
    Part { code, field, source, cut, only_for: None }
}

const fn whole(code: &'static str, form: Form) -> Part {
    part(code, form, Source::Whole(Text::Of(form)), Cut::Left)
}

const fn each(code: &'static str, form: Form, cut: Cut) -> Part {
    part(code, form, Source::Each(form), cut)
}

const fn date(code: &'static str, form: Form, digits: usize) -> Part {
    part(code, form, Source::Date(form, digits), Cut::Left)
}

/// Adds the parts of each custom attribute, whose codes end in its number.
macro_rules! with_custom_parts {
    (strings: [$($s:literal $string:ident),*], dates: [$($d:literal $date:ident),*], $($part:expr),* $(,)?) => {
        &[
            $($part,)*
            $(
                whole(concat!("CL", $s), $string),
                part(concat!("CM", $s), $string, SoundOrText(Of($string)), Left),
                each(concat!("CI", $s), $string, Left),
            )*
            $(
                date(concat!("CY", $d), $date, 4),
                date(concat!("CN", $d), $date, 6),
                date(concat!("CX", $d), $date, 8),
            )*
        ]
    };
}

pub(super) const PARTS: &[Part] = {
    use {Cut::*, Source::*, Text::*};
    const GIVEN: Text = Or(GivenStandard, Given);
    const NAME: Text = Or(NameDistilled, Company);
    with_custom_parts! {
        strings: [1 CustomString1, 2 CustomString2, 3 CustomString3, 4 CustomString4, 5 CustomString5, 6 CustomString6],
        dates: [1 CustomDate1, 2 CustomDate2, 3 CustomDate3],

        part("GNL", Given, Whole(GIVEN), Left),
        part("GNW", Given, LeadingWords(GIVEN), Words),
        part("GNM", Given, KnownSound(GivenSound), Left),
        part("GVL", Given, GivenNames, Left),
        whole("FNL", Family),
        part("FNM", Family, KnownSound(FamilySound), Left),
        part("FVL", Family, FamilyNames, Left),
        part("NML", Family, BothNames, Left),
        part("NMP", Family, BothNames, Pairs),
        part("NSP", Family, BothSounds, Pairs),
        part("FMP", Family, EachWordSound(FullName), Pairs),
        Part { only_for: Some(Party::Individual), ..whole("OSL", Script) },
        Part { only_for: Some(Party::Entity), ..part("OSL", Script, EachWord(Of(Script)), Left) },

        date("DBY", Dob, 4),
        date("DBN", Dob, 6),
        date("DBX", Dob, 8),
        part("DBS", Dob, MonthAndDay { with_year: true }, Left),
        part("DBD", Dob, MonthAndDay { with_year: false }, Left),

        part("ANL", Company, Whole(NAME), Left),
        part("ANW", Company, LeadingWords(NAME), Words),
        part("ANM", Company, FirstWordSound(NAME), Left),
        part("ENL", Company, Whole(NAME), Left),
        part("ENR", Company, Whole(NAME), Right),
        part("ENM", Company, Sound(NAME), Left),
        part("EMT", Company, EachWordSound(NAME), Left),
        part("ENA", Company, Acronym(NAME), Left),
        part("SNM", SubNameDistilled, Sound(Of(SubNameDistilled)), Left),
        part("NSL", Company, Whole(FullCompany), Left),
        part("NSM", Company, Sound(FullCompany), Left),
        part("FMT", Company, EachWordSound(FullCompany), Left),
        part("EWL", Company, EachWord(FullCompany), Left),
        part("EWP", Company, EachWord(FullCompany), Pairs),

        whole("AD1", Line1Distilled),
        part("AD2", Line2Distilled, WholeOrBlank(Of(Line2Distilled)), Left),
        part("FAL", Line1Distilled, Whole(FullAddress), Left),
        part("FAN", Street, WithoutDigits(FullAddress), Left),
        whole("PRE", Premise),
        part("PMS", Premise, PremiseOrLine, Left),
        whole("STL", Street),
        whole("CTL", City),
        whole("ADA", AdminArea),
        whole("PCL", PostalCode),
        part("PCC", PostalCode, Whole(Or(PostalCode, City)), Left),

        each("PNL", Phones, Left),
        each("PNR", Phones, Right),
        each("ENP", Emails, Left),
        part("EUL", Emails, EmailUsers, Left),
        each("WSL", WebsiteStems, Left),
        each("NIL", NationalIds, Left),
        each("NIP", NationalIds, Ends),
        each("TNL", TaxNumbers, Left),
        each("TNP", TaxNumbers, Ends),
        each("VNL", VatNumbers, Left),
        each("VNP", VatNumbers, Ends),
        each("UI1", Uid1, Left),
        each("UI2", Uid2, Left),
        each("UI3", Uid3, Left),
    }
};

/// A part at a length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Segment {
    /// A place in [`PARTS`].
    pub index: u8,
    pub length: u16,
    /// The first part that has the same source, whose values this one shares.
    pub shared: u8,
    pub cut: Cut,
}

impl Segment {
    pub const CODE_LENGTH: usize = 3;

    pub fn new(party: Party, code: &str, length: u16) -> Option<Segment> {
        let index = PARTS.iter().position(|part| part.code == code && part.only_for.is_none_or(|it| it == party))?;
        let shared = PARTS.iter().position(|part| part.source == PARTS[index].source)?;
        Some(Segment { index: index as u8, length, shared: shared as u8, cut: PARTS[index].cut })
    }

    #[inline]
    pub fn part(self) -> &'static Part {
        &PARTS[usize::from(self.index)]
    }

    /// The length, with 0 as no limit.
    #[inline]
    pub fn most(self) -> usize {
        if self.length == 0 { u16::MAX } else { self.length }.into()
    }

    /// Two forms, where a record that has neither is known to lack this part.
    pub fn needs_either(self) -> Option<[Form; 2]> {
        use Source::*;
        match self.part().source {
            Each(form) | Date(form, _) | Whole(Text::Of(form)) => Some([form; 2]),
            Whole(Text::Or(form, other)) | LeadingWords(Text::Or(form, other)) => Some([form, other]),
            _ => None,
        }
    }

    /// Whether reading it means running metaphone.
    pub fn is_slow(self) -> bool {
        use Source::*;
        matches!(self.part().source, Sound(_) | SoundOrText(_) | FirstWordSound(_) | EachWordSound(_))
    }
}
