//! A prepared record: every form that keys and comparisons read, in one self-contained run of bytes.

use samewise_text::short::Short;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A form is upper-case ASCII unless it says otherwise. Words are separated by one space and alternatives by `|`.
/// An empty form is missing, and equal to nothing. They are listed in about the order in which they are written.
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

    City,
    SubAdminArea,
    AdminArea,
    /// Without spaces.
    PostalCode,
    /// The ISO code if the country is known, and otherwise its name.
    Country,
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

/// The forms that any of some records has.
#[derive(Clone, Copy, Default)]
pub struct Forms(u64);

impl Forms {
    pub fn of(records: &[Record]) -> Forms {
        Forms(records.iter().fold(0, |all, record| all | record.present()))
    }

    #[inline]
    pub fn of_both(a: Record, b: Record) -> Forms {
        Forms(a.present() & b.present())
    }

    pub fn union(self, other: Forms) -> Forms {
        Forms(self.0 | other.0)
    }

    pub fn has(self, form: Form) -> bool {
        self.0 >> form as u32 & 1 == 1
    }

    #[inline]
    pub fn has_any(self, first: Form, last: Form) -> bool {
        self.0 & ((2 << last as u32) - (1 << first as u32)) != 0
    }
}

/// A record starts with a bit for each form that it has and the hash of its content. Then comes where each of those
/// forms starts, and where the last ends.
const HASH_AT: usize = size_of::<u64>();
const BOUNDS_AT: usize = HASH_AT + size_of::<u64>();
const _: () = assert!((Form::Whereabouts as u32) < u64::BITS);

/// Its header is always whole, and its bounds rise and lie within it. Reading relies on that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Record<'a>(&'a [u8]);

impl<'a> Record<'a> {
    #[inline(always)]
    fn present(self) -> u64 {
        // SAFETY: the header is whole.
        u64::from_le(unsafe { self.0.as_ptr().cast::<u64>().read_unaligned() })
    }

    #[inline(always)]
    pub fn has(self, form: Form) -> bool {
        self.present() >> form as u32 & 1 == 1
    }

    /// Comparing a pair calls this some sixty times, so it has no check and no branch.
    #[inline(always)]
    pub fn get(self, form: Form) -> &'a [u8] {
        let before = (self.present() & ((1 << form as u32) - 1)).count_ones() as usize;
        // SAFETY: there is a bound for each form that is present and one more, and they rise and lie within the record.
        unsafe {
            let bound = |at: usize| u16::from_le(self.0.as_ptr().add(BOUNDS_AT).cast::<u16>().add(at).read_unaligned());
            self.0.get_unchecked(bound(before).into()..bound(before + usize::from(self.has(form))).into())
        }
    }

    /// `form`, or `otherwise` where it is empty, as the standard names are when they change nothing.
    #[inline(always)]
    pub fn get_or(self, form: Form, otherwise: Form) -> &'a [u8] {
        if self.has(form) { self.get(form) } else { self.get(otherwise) }
    }

    /// `Short::of(run)`. For a run of this record it needs no branch, since the bytes after it can be read.
    #[inline(always)]
    pub fn short(self, run: &[u8]) -> Short {
        match self.0.get(run.as_ptr().addr().wrapping_sub(self.0.as_ptr().addr())..) {
            Some(window) if window.len() >= size_of::<Short>() => Short::starting(window, run.len()),
            _ => Short::of(run),
        }
    }

    /// The first word of a run of this record, and the words after it.
    #[inline(always)]
    pub fn split_first_word(self, run: &'a [u8]) -> (&'a [u8], &'a [u8]) {
        let short = self.short(run);
        if short == Short::NONE {
            return crate::similarity::split_first_word(run);
        }
        let space = short.first_space();
        (&run[..space.min(run.len())], &run[(space + 1).min(run.len())..])
    }

    /// The first given name, and the others.
    #[inline(always)]
    pub fn given_names(self) -> (&'a [u8], &'a [u8]) {
        self.split_first_word(self.get(Form::Given))
    }

    pub fn text(self, form: Form) -> &'a str {
        std::str::from_utf8(self.get(form)).unwrap_or_default()
    }

    #[inline(always)]
    pub fn prefetch(self) {
        for line in 0..5 {
            samewise_text::prefetch(&self.0[(64 * line).min(self.0.len() - 1)]);
        }
    }

    pub fn is_blank(self) -> bool {
        self.present() == 0
    }

    /// The bytes must be what [`Record::bytes`] gave in this same release.
    pub fn from_bytes(bytes: &'a [u8]) -> Self {
        let forms = u64::from_le_bytes(*bytes.first_chunk().expect("a record has a header")).count_ones() as usize;
        let bounds = bytes[BOUNDS_AT..][..2 * (forms + 1)].as_chunks().0.iter();
        let bounds = bounds.map(|&bound| usize::from(u16::from_le_bytes(bound)));
        assert!(bounds.chain([bytes.len()]).is_sorted(), "a record's bounds lie within it");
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
    #[inline]
    pub fn content_hash(self) -> u64 {
        u64::from_le_bytes(*self.0[HASH_AT..].first_chunk().expect("a record starts with its header"))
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
        assert!(self.text.len() >= start, "the bounds of a record must rise");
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
        let first = out.len();
        out.extend_from_slice([self.present, 0].map(u64::to_le_bytes).as_flattened());
        let mut at = (BOUNDS_AT + 2 * (self.present.count_ones() as usize + 1)) as u16;
        out.resize(first + usize::from(at), 0);
        let bounds = out[first + BOUNDS_AT..].as_chunks_mut().0;
        bounds[0] = at.to_le_bytes();
        let (mut written, mut gaps) = (0, 0);
        for (bound, (start, end)) in bounds[1..].iter_mut().zip(forms.clone().map(|form| self.spans[form])) {
            at += end - start;
            *bound = at.to_le_bytes();
            gaps |= start ^ std::mem::replace(&mut written, end);
        }
        // Forms that were set in order lie side by side, as nearly all do.
        if gaps == 0 {
            out.extend_from_slice(&self.text[..written.into()]);
        } else {
            forms
                .map(|form| self.spans[form])
                .for_each(|it| out.extend_from_slice(&self.text[it.0.into()..it.1.into()]));
        }
        let hash = xxh3_64_with_seed(&out[first + BOUNDS_AT..], self.present);
        out[first + HASH_AT..first + BOUNDS_AT].copy_from_slice(&hash.to_le_bytes());
        self.text.clear();
        self.present = 0;
    }
}

pub fn blank_hash() -> u64 {
    let mut blank = Records::default();
    blank.push(&mut RecordWriter::default());
    blank.get(0).content_hash()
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
        // Where the record after next will lie.
        self.bytes.spare_capacity_mut().iter().skip(512).step_by(64).take(4).for_each(samewise_text::prefetch);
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

    /// Makes room for `rows` records in all, if they are about as long as those so far.
    pub fn expect(&mut self, rows: usize) {
        let more = rows.saturating_sub(self.ends.len());
        self.bytes.reserve_exact(self.bytes.len() * more / self.ends.len().max(1) * 33 / 32);
        self.ends.reserve_exact(more);
    }

    pub fn shrink_to_fit(&mut self) {
        if self.bytes.capacity() > self.bytes.len() * 9 / 8 {
            self.bytes = crate::snug(&self.bytes);
        }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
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
