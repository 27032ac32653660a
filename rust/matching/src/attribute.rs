//! What a caller says about a record.

use std::ops::{Index, IndexMut};

named_enum! {
    Party { Individual = "individual", Entity = "entity", Address = "address" }
}

named_enum! {
    Attribute {
        Title = "title", FirstName = "firstname", MiddleName = "middlename", LastName = "lastname",
        FullName = "fullname", Suffix = "suffix", Gender = "gender",
        Dob = "dob", DobYear = "dobyear", DobMonth = "dobmonth", DobDay = "dobday",
        AccountName = "accountname", Email = "email", NationalIdNumber = "nationalidnumber",
        Name = "name", SubName = "subname", Website = "website", VatNumber = "vatnumber",
        Phone = "phone", TaxNumber = "taxnumber",
        Uid1 = "uid1", Uid2 = "uid2", Uid3 = "uid3", Eid1 = "eid1", Eid2 = "eid2", Eid3 = "eid3",
        Ieid1 = "ieid1", Ieid2 = "ieid2", Ieid3 = "ieid3",
        CustomString1 = "customstring1", CustomString2 = "customstring2", CustomString3 = "customstring3",
        CustomString4 = "customstring4", CustomString5 = "customstring5", CustomString6 = "customstring6",
        CustomDate1 = "customdate1", CustomDate2 = "customdate2", CustomDate3 = "customdate3",
        Address1 = "address1", Address2 = "address2", Address3 = "address3", Address4 = "address4",
        FullAddress = "fulladdress", StreetNumber = "streetnumber", StreetName = "streetname", Unit = "unit",
        PoBox = "pobox", DependentLocality = "dependentlocality", City = "city", SubAdminArea = "subadminarea",
        AdminArea = "adminarea", PostalCode = "postalcode", Country = "country",
    }
}

impl Attribute {
    pub fn belongs_to(self, party: Party) -> bool {
        use Attribute::*;
        match party {
            Party::Individual => !(Name..=VatNumber).contains(&self),
            Party::Entity => self >= Name,
            Party::Address => self >= Address1,
        }
    }

    /// Whether several columns of this attribute are alternatives, of which any one may agree. Others are joined.
    pub fn has_alternatives(self) -> bool {
        use Attribute::*;
        matches!(self, Email | NationalIdNumber) || (Website..=Ieid3).contains(&self)
    }

    /// The attribute `count` places on: `Uid1.plus(2)` is `Uid3`.
    pub fn plus(self, count: usize) -> Attribute {
        Attribute::ALL[self as usize + count]
    }

    /// Only this much of a cell is read, so that no cell can make a comparison slow.
    pub fn max_bytes(self) -> usize {
        if (Attribute::CustomString1..=Attribute::CustomString6).contains(&self) { 2000 } else { 300 }
    }
}

/// A record as it was typed. A missing value is empty, alternatives are separated by `|`, and none is longer than
/// [`Attribute::max_bytes`].
#[derive(Clone)]
pub struct Raw<'a>([&'a str; Attribute::COUNT]);

impl<'a> Raw<'a> {
    #[inline]
    pub fn has_any(&self, first: Attribute, last: Attribute) -> bool {
        self.0[first as usize..=last as usize].iter().fold(0, |all, value| all | value.len()) != 0
    }

    /// Keeps as much of `value` as is read.
    pub fn set(&mut self, attribute: Attribute, value: &'a str) {
        self[attribute] = &value[..value.floor_char_boundary(attribute.max_bytes())];
    }
}

impl Default for Raw<'_> {
    fn default() -> Self {
        Raw([""; Attribute::COUNT])
    }
}

impl<'a> FromIterator<(Attribute, &'a str)> for Raw<'a> {
    fn from_iter<I: IntoIterator<Item = (Attribute, &'a str)>>(values: I) -> Self {
        let mut raw = Raw::default();
        for (attribute, value) in values {
            raw.set(attribute, value);
        }
        raw
    }
}

impl<'a> Index<Attribute> for Raw<'a> {
    type Output = &'a str;

    #[inline]
    fn index(&self, attribute: Attribute) -> &&'a str {
        &self.0[attribute as usize]
    }
}

impl<'a> IndexMut<Attribute> for Raw<'a> {
    #[inline]
    fn index_mut(&mut self, attribute: Attribute) -> &mut &'a str {
        &mut self.0[attribute as usize]
    }
}
