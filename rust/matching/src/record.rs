//! A prepared record: every form that keys and comparisons read, in one self-contained run of bytes.

use xxhash_rust::xxh3::xxh3_64;

/// A form is upper-case ASCII unless it says otherwise. Words are separated by one space and alternatives by `|`.
/// An empty form is missing, and equal to nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Form {
    /// All given names, the first first, without titles or placeholders. `Mary-Jane E.` is `MARY JANE E`.
    Given,
    /// The same, with each word as its standard form: `JIM` is `JAMES`. Empty if that changes nothing.
    GivenStandard,
    /// Double metaphone of the first standard given name.
    GivenSound,
    /// Other ways to romanize a given name that is not Latin, without spaces.
    GivenReadings,
    /// `O'Dwyer-Lund` is `ODWYER LUND`.
    Family,
    /// Empty if it would be the same as `Family`.
    FamilyStandard,
    FamilySound,
    FamilyReadings,
    /// A generation: `JR`, `SR`, `2`, `3`, `4`.
    Suffix,
    /// What tells unnamed siblings apart: `TWIN A`, `BOY`, `GIRL`.
    Sibling,
    /// `M` or `F` where it was supplied, and `m` or `f` where a title or given name makes it clear.
    Gender,
    /// A person's or company's whole name in its own script, as UTF-8. Empty if it is Latin.
    Script,

    /// A company's name and subname, or a person's account name, with only case and punctuation evened out.
    Company,
    /// The same with abbreviations and legal forms standardized.
    CompanyStandard,
    /// The standard name, without the subname, legal forms or other suffixes.
    NameBare,
    SubNameBare,
    /// The bare name without words that tell nothing, such as `THE`, `AND` and `UK`.
    NameDistilled,
    SubNameDistilled,
    /// The standard legal forms that were taken off.
    LegalForm,
    /// `Script` for the name and for the subname, without suffixes.
    ScriptNameBare,
    ScriptSubNameBare,

    /// All the lines with their words standardized, as `line1|line2|line3`.
    Lines,
    /// Each line without street types, unit words and `THE`. The third holds any further ones.
    Line1Distilled,
    Line2Distilled,
    Line3Distilled,
    /// The house number, or `BOX` and the number of a PO box.
    Premise,
    /// The subpremise: `6B` for `Flat 6B`.
    Unit,
    /// The distilled words of the street, without premise or unit.
    Street,
    /// Its standard type, such as `ST`.
    StreetType,
    City,
    SubAdminArea,
    AdminArea,
    /// Without spaces.
    PostalCode,
    /// The ISO code if the country is known, and otherwise its name.
    Country,

    /// `YYYYMMDD`, with zeros for the parts that are unknown.
    Dob,
    /// The digits as given, without any extension.
    Phones,
    /// In lower case.
    Emails,
    /// Hosts without `www.`, in lower case.
    Websites,
    WebsiteStems,
    NationalIds,
    TaxNumbers,
    VatNumbers,
    Uid1,
    Uid2,
    Uid3,
    Eid1,
    Eid2,
    Eid3,
    Ieid1,
    Ieid2,
    Ieid3,
    /// A list, such as `A**B**C`, is alternatives, sorted and distinct.
    CustomString1,
    CustomString2,
    CustomString3,
    CustomString4,
    CustomString5,
    CustomString6,
    CustomDate1,
    CustomDate2,
    CustomDate3,

    /// Not text: see `levels::sketch`.
    Sketches,
    /// What else tells the homes at one house number apart, as `KIND:VALUE`: `BUILDING:A|FLOOR:2|NAME:ROSE CT`.
    Whereabouts,
}

impl Form {
    pub const UIDS: [Form; 3] = [Form::Uid1, Form::Uid2, Form::Uid3];
    pub const EIDS: [Form; 3] = [Form::Eid1, Form::Eid2, Form::Eid3];
    pub const IEIDS: [Form; 3] = [Form::Ieid1, Form::Ieid2, Form::Ieid3];
    pub const CUSTOM_DATES: [Form; 3] = [Form::CustomDate1, Form::CustomDate2, Form::CustomDate3];
    pub const CUSTOM_STRINGS: [Form; 6] = {
        use Form::*;
        [CustomString1, CustomString2, CustomString3, CustomString4, CustomString5, CustomString6]
    };
}

/// A record starts with a bit for each form that it has, and then where each of those starts and the last ends.
const PRESENT_BYTES: usize = size_of::<u64>();
const _: () = assert!((Form::Whereabouts as u32) < u64::BITS);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Record<'a>(&'a [u8]);

impl<'a> Record<'a> {
    #[inline(always)]
    fn present(self) -> u64 {
        u64::from_le_bytes(*self.0.first_chunk().expect("a record starts with its header"))
    }

    #[inline(always)]
    pub fn has(self, form: Form) -> bool {
        self.present() >> form as u32 & 1 == 1
    }

    #[inline(always)]
    pub fn get(self, form: Form) -> &'a [u8] {
        if !self.has(form) {
            return &[];
        }
        let at = PRESENT_BYTES + 2 * (self.present() & ((1 << form as u32) - 1)).count_ones() as usize;
        let bounds = u32::from_le_bytes(*self.0[at..].first_chunk().expect("each form has a start and an end"));
        &self.0[(bounds & 0xFFFF) as usize..(bounds >> 16) as usize]
    }

    /// `form`, or `otherwise` where it is empty, as the standard names are when they change nothing.
    #[inline(always)]
    pub fn get_or(self, form: Form, otherwise: Form) -> &'a [u8] {
        if self.has(form) { self.get(form) } else { self.get(otherwise) }
    }

    pub fn text(self, form: Form) -> &'a str {
        std::str::from_utf8(self.get(form)).unwrap_or_default()
    }

    #[inline(always)]
    pub fn prefetch(self) {
        self.0.iter().step_by(64).take(4).for_each(samewise_text::prefetch);
    }

    pub fn is_blank(self) -> bool {
        self.present() == 0
    }

    /// The bytes must be what [`Record::bytes`] gave in this same release.
    pub fn from_bytes(bytes: &'a [u8]) -> Self {
        Record(bytes)
    }

    pub fn bytes(self) -> &'a [u8] {
        self.0
    }

    /// A shared IEID keeps even identical rows apart.
    pub fn differs_from_its_copies(self) -> bool {
        Form::IEIDS.iter().any(|&form| self.has(form))
    }

    /// The same on every platform.
    pub fn content_hash(self) -> u64 {
        xxh3_64(self.0)
    }
}

/// Gathers the forms of one record, in any order. It is reused, so a record costs no allocation.
pub struct RecordWriter {
    text: Vec<u8>,
    present: u64,
    spans: [(u16, u16); 64],
}

impl Default for RecordWriter {
    fn default() -> Self {
        RecordWriter { text: Vec::new(), present: 0, spans: [(0, 0); 64] }
    }
}

impl RecordWriter {
    /// With room for the header, every offset fits 16 bits.
    const MAX_TEXT_BYTES: usize = 60_000;

    #[inline]
    pub fn set(&mut self, form: Form, value: &[u8]) {
        self.write(form, |text| text.extend_from_slice(value));
    }

    /// Sets `form` to what `append` adds to the buffer.
    #[inline]
    pub fn write(&mut self, form: Form, append: impl FnOnce(&mut Vec<u8>)) {
        let start = self.text.len();
        append(&mut self.text);
        self.text.truncate(Self::MAX_TEXT_BYTES);
        self.spans[form as usize] = (start as u16, self.text.len() as u16);
        self.present = self.present & !(1 << form as u32) | u64::from(self.text.len() > start) << form as u32;
    }

    /// What `form` has been set to.
    #[inline]
    pub fn get(&self, form: Form) -> &[u8] {
        let (start, end) = self.spans[form as usize];
        if self.present >> form as u32 & 1 == 1 { &self.text[start.into()..end.into()] } else { &[] }
    }

    fn finish(&mut self, out: &mut Vec<u8>) {
        let mut rest = self.present;
        let forms = std::iter::from_fn(move || {
            let form = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(form)
        });
        out.extend_from_slice(&self.present.to_le_bytes());
        let mut at = (PRESENT_BYTES + 2 * (self.present.count_ones() as usize + 1)) as u16;
        out.extend_from_slice(&at.to_le_bytes());
        for (start, end) in forms.clone().map(|form| self.spans[form]) {
            at += end - start;
            out.extend_from_slice(&at.to_le_bytes());
        }
        // Forms that were set in order lie side by side, and are copied together.
        let mut run = (0, 0);
        for (start, end) in forms.map(|form| self.spans[form]).chain([(u16::MAX, 0)]) {
            if start != run.1 {
                out.extend_from_slice(&self.text[run.0.into()..run.1.into()]);
                run.0 = start;
            }
            run.1 = end;
        }
        self.text.clear();
        self.present = 0;
    }
}

/// Records that were prepared together.
#[derive(Default)]
pub struct Records {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Records {
    /// Takes the record from `writer`, which is then empty.
    pub fn push(&mut self, writer: &mut RecordWriter) {
        writer.finish(&mut self.bytes);
        self.ends.push(self.bytes.len());
    }

    pub fn get(&self, index: usize) -> Record<'_> {
        Record(&self.bytes[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]])
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Record<'_>> {
        (0..self.ends.len()).map(|index| self.get(index))
    }

    /// The memory that they take.
    pub fn bytes(&self) -> usize {
        self.bytes.len() + size_of_val(self.ends.as_slice())
    }

    pub fn shrink_to_fit(&mut self) {
        self.bytes.shrink_to_fit();
    }
}

impl<'a> FromIterator<Record<'a>> for Records {
    fn from_iter<I: IntoIterator<Item = Record<'a>>>(records: I) -> Self {
        let mut copies = Records::default();
        for record in records {
            copies.bytes.extend_from_slice(record.0);
            copies.ends.push(copies.bytes.len());
        }
        copies
    }
}
