//! How far each part of two records agrees. Levels are what a pair is scored by.

mod address;
mod contact;
mod date;
mod name;
mod sketch;
mod words;

use foldhash::HashMap;

pub(crate) use sketch::write_sketches;

use crate::attribute::Party;
use crate::lexicon::Lexicon;
use crate::record::{Form, Forms, Record};
use crate::rules::Comparison;

named_enum! {
    Part {
        Given = "given", Middle = "middle", Family = "family",
        /// Whether the given and family names changed places. If so, it stands in for both.
        Order = "order",
        Suffix = "suffix", Sibling = "sibling", Gender = "gender",
        Company = "company", SubName = "subname", LegalForm = "legalform",
        /// A name as one run of words, for screening.
        WholeName = "wholename",
        /// A pair has one of these three: the finest that both records have. Their fields depend on each other.
        Address = "address", Postal = "postal", City = "city",
        Account = "account", Dob = "dob", Website = "website", Phone = "phone", Email = "email",
        NationalId = "nationalid", TaxNumber = "taxnumber", VatNumber = "vatnumber",
        CustomString1 = "customstring1", CustomString2 = "customstring2", CustomString3 = "customstring3",
        CustomString4 = "customstring4", CustomString5 = "customstring5", CustomString6 = "customstring6",
        CustomDate1 = "customdate1", CustomDate2 = "customdate2", CustomDate3 = "customdate3",
    }
}

named_enum! {
    /// `docs/scoring.md` says what each means for each part.
    Level {
        Missing = "missing", Exact = "exact", Variant = "variant", Typo = "typo", Abbreviated = "abbreviated",
        Initial = "initial", Partial = "partial", Similar = "similar", Slight = "slight", Lookalike = "lookalike",
        /// Agreement that follows from another part's, and so adds nothing.
        Implied = "implied",
        Swapped = "swapped", FirstJanuary = "first_january", Year = "year", NearYear = "near_year",
        DayAndMonth = "day_and_month", Near = "near", Generation = "generation",
        Building = "building", LessDetail = "less_detail", OtherUnit = "other_unit", Street = "street",
        OtherNumber = "other_number",
        Elsewhere = "elsewhere", Number = "number", Postal = "postal", City = "city", Region = "region",
        Different = "different",
        /// No pair has this level. Frequencies of single words are filed under it.
        Word = "word",
    }
}

impl Level {
    pub fn is_conflict(self) -> bool {
        matches!(self, Level::Different | Level::Generation)
    }
}

impl Part {
    /// The comparisons that switch this part on. For a custom attribute, the exact one is first.
    pub fn comparisons(self) -> &'static [Comparison] {
        let at = |comparison: Comparison| &Comparison::ALL[comparison as usize..][..1];
        match self {
            _ if self <= Part::WholeName => at(Comparison::Name),
            Part::Address | Part::Postal | Part::City => at(Comparison::Address),
            Part::Account => at(Comparison::AccountName),
            Part::Dob => at(Comparison::Dob),
            Part::Website => at(Comparison::Website),
            Part::Phone => at(Comparison::Phone),
            Part::Email => at(Comparison::Email),
            Part::NationalId => at(Comparison::NationalId),
            Part::TaxNumber => at(Comparison::TaxNumber),
            Part::VatNumber => at(Comparison::VatNumber),
            _ => &Comparison::ALL[Comparison::CustomString1Exact as usize + 2 * self.custom_index()..][..2],
        }
    }

    fn custom_index(self) -> usize {
        self as usize - Part::CustomString1 as usize
    }

    /// Whether its levels depend on how rare words are.
    pub fn weighs_words(self) -> bool {
        matches!(self, Part::Company | Part::SubName | Part::Account)
            || (Part::CustomString1..=Part::CustomString6).contains(&self)
    }

    /// The form of a part that reads only one.
    fn form(self) -> Form {
        match self {
            Part::Suffix => Form::Suffix,
            Part::Sibling => Form::Sibling,
            Part::Company | Part::Account => Form::NameBare,
            Part::SubName => Form::SubNameBare,
            Part::LegalForm => Form::LegalForm,
            Part::Dob => Form::Dob,
            Part::Website => Form::Websites,
            Part::Phone => Form::Phones,
            Part::Email => Form::Emails,
            Part::NationalId => Form::NationalIds,
            Part::TaxNumber => Form::TaxNumbers,
            Part::VatNumber => Form::VatNumbers,
            _ if self >= Part::CustomDate1 => Form::CUSTOM_DATES[self.custom_index() - Form::CUSTOM_STRINGS.len()],
            _ => Form::CUSTOM_STRINGS[self.custom_index()],
        }
    }
}

/// Profiles store hashes of values, so their seeds come from names, which outlast the order of the enums.
macro_rules! seeds {
    ($enum:ident) => {{
        let (mut seeds, mut at) = ([0; $enum::COUNT], 0);
        while at < seeds.len() {
            seeds[at] = xxhash_rust::const_xxh3::xxh3_64($enum::ALL[at].name().as_bytes());
            at += 1;
        }
        seeds
    }};
}
const PART_SEEDS: [u64; Part::COUNT] = seeds!(Part);
const LEVEL_SEEDS: [u64; Level::COUNT] = seeds!(Level);

/// A part's level, with the value that agreed if its rarity counts.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Agreement {
    pub part: Part,
    pub level: Level,
    /// For a listed name, minus log2 of the share of people who have it, in quarters. Otherwise 0.
    pub listed: u8,
    /// A stable hash of the part, the level and the value. 0 if there is no value.
    pub value: u32,
}

impl Agreement {
    #[inline]
    pub fn plain(part: Part, level: Level) -> Self {
        Agreement { part, level, listed: 0, value: 0 }
    }

    /// Agreement only because a record says little: `J` fits both John and Jane.
    pub fn is_vague(self) -> bool {
        match self.part {
            Part::Given => matches!(self.level, Level::Initial | Level::Slight),
            Part::Order | Part::Email => self.level == Level::Implied,
            Part::Postal | Part::City => true,
            _ => matches!(self.level, Level::Year | Level::Building | Level::LessDetail | Level::Street),
        }
    }

    /// `hash` is from [`crate::hash`].
    #[inline(always)]
    fn on(part: Part, level: Level, hash: u64) -> Self {
        let seed = PART_SEEDS[part as usize] ^ LEVEL_SEEDS[level as usize].rotate_left(32);
        Agreement { part, level, listed: 0, value: ((crate::hash::followed(seed, hash) >> 32) as u32).max(1) }
    }
}

/// The agreements of one pair. A missing part has none.
#[derive(Clone)]
pub struct Agreements {
    items: [Agreement; Part::COUNT],
    len: usize,
}

impl Default for Agreements {
    #[inline]
    fn default() -> Self {
        Agreements { items: [Agreement::plain(Part::Given, Level::Missing); Part::COUNT], len: 0 }
    }
}

impl Agreements {
    #[inline]
    pub fn push(&mut self, agreement: Agreement) {
        self.items[self.len] = agreement;
        self.len += usize::from(agreement.level != Level::Missing);
    }
}

impl std::ops::Deref for Agreements {
    type Target = [Agreement];

    #[inline]
    fn deref(&self) -> &[Agreement] {
        &self.items[..self.len]
    }
}

pub fn level_of(agreements: &[Agreement], part: Part) -> Level {
    agreements.iter().find(|it| it.part == part).map_or(Level::Missing, |it| it.level)
}

/// Log2 of the share of people who hold each frequent value, by [`Agreement::value`].
pub type Shares = HashMap<u32, f32>;

/// Finds the levels of the parts that a profile has switched on.
pub struct Leveller {
    party: Party,
    has_personal_name: bool,
    has_whole_name: bool,
    has_address: bool,
    /// The parts that read one form, and whether only exact agreement counts.
    single: Vec<(Part, Form, bool)>,
}

impl Leveller {
    pub fn new(party: Party, parts: &[(Part, bool)]) -> Self {
        let has = |wanted: Part| parts.iter().any(|&(part, _)| part == wanted);
        let joint =
            |part: Part| part <= Part::Order || part == Part::Gender || (Part::WholeName..=Part::City).contains(&part);
        let single = parts.iter().filter(|(part, _)| !joint(*part)).map(|&(part, exact)| (part, part.form(), exact));
        Leveller {
            party,
            has_personal_name: has(Part::Given),
            has_whole_name: has(Part::WholeName),
            has_address: has(Part::Address),
            single: single.collect(),
        }
    }

    /// Symmetric, and allocates nothing.
    #[inline]
    pub fn compare(&self, a: Record, b: Record, lexicon: &Lexicon, shares: &Shares) -> Agreements {
        let mut found = [Agreements::default()];
        self.compare_all(&[[a, b]], lexicon, shares, &mut found);
        let [found] = found;
        found
    }

    /// Sets the agreements of each pair. A part at a time, since the code of one fits the processor's caches.
    /// `pairs` may go on past those that `found` has room for, and the next of them are then fetched meanwhile.
    pub fn compare_all(&self, pairs: &[[Record; 2]], lexicon: &Lexicon, shares: &Shares, found: &mut [Agreements]) {
        let (pairs, next) = pairs.split_at(pairs.len().min(found.len()));
        // Memory gives few records at once, so the requests are spread over the work.
        let mut next = next[..pairs.len().min(next.len())].as_flattened().iter();
        macro_rules! each {
            (|$a:ident, $b:ident, $found:ident| $body:expr) => {
                for (&[$a, $b], $found) in pairs.iter().zip(&mut *found) {
                    next.next().inspect(|record| record.prefetch());
                    $body;
                }
            };
        }
        found.iter_mut().for_each(|found| found.len = 0);
        if self.has_personal_name {
            each!(|a, b, found| name::compare(a, b, lexicon, found));
        }
        if self.has_whole_name {
            each!(|a, b, found| found.push(name::whole(self.party, a, b, lexicon)));
        }
        if self.party == Party::Address && self.has_address {
            each!(|a, b, found| found.push(address::as_party(a, b)));
        } else if self.has_address {
            each!(|a, b, found| found.push(address::compare(a, b)));
        }
        let shared = pairs.iter().fold(Forms::default(), |all, &[a, b]| all.union(Forms::of_both(a, b)));
        for &(part, form, exact_only) in self.single.iter().filter(|(_, form, _)| shared.has(*form)) {
            each!(|a, b, found| if a.has(form) && b.has(form) {
                let is_inexact = exact_only && a.get(form) != b.get(form);
                let different = Agreement::plain(part, Level::Different);
                found.push(if is_inexact { different } else { compare_single(part, form, a, b, shares) });
            });
        }
    }

    /// Whether any level of records with these forms depends on how rare words are.
    pub fn weighs_words(&self, forms: Forms) -> bool {
        self.single.iter().any(|&(part, form, _)| part.weighs_words() && forms.has(form))
    }

    /// Each value of `record` on which another record could agree with it, for counting.
    pub fn for_each_value(&self, record: Record, mut emit: impl FnMut(Agreement)) {
        if self.has_personal_name {
            name::values(record, &mut emit);
        }
        if self.has_address {
            address::values(record, &mut emit);
        }
        for &(part, form, _) in self.single.iter().filter(|(_, form, _)| record.has(*form)) {
            match part {
                Part::Suffix | Part::Sibling | Part::LegalForm => {}
                _ if part.weighs_words() => words::values(part, record, form, &mut emit),
                _ if part == Part::Dob || part >= Part::CustomDate1 => date::values(part, record.get(form), &mut emit),
                _ => contact::values(part, record.get(form), &mut emit),
            }
        }
    }
}

#[inline(always)]
fn compare_single(part: Part, form: Form, a: Record, b: Record, shares: &Shares) -> Agreement {
    let (x, y) = (a.get(form), b.get(form));
    match part {
        Part::Suffix | Part::Sibling | Part::LegalForm => name::marker(part, x, y),
        Part::Company | Part::Account => words::company(part, a, b, shares),
        Part::Website => contact::websites(a, b, shares),
        Part::Phone => contact::phones(x, y, shares),
        Part::Email => contact::emails(a, b, shares),
        Part::NationalId | Part::TaxNumber | Part::VatNumber => contact::identifiers(part, x, y, shares),
        _ if part == Part::Dob || part >= Part::CustomDate1 => date::compare(part, x, y),
        _ => words::text(part, x, y, shares),
    }
}
