//! The named rules that explain a comparison.

mod conditions;
mod list;
mod tables;

use serde::{Deserialize, Serialize};

pub use self::conditions::{Condition, conditions};
pub use self::list::RuleList;
pub use self::tables::{Example, shipped, shipped_with_examples};
use crate::attribute::Party;

named_enum! {
    /// In the order in which a result lists them.
    Comparison {
        Name = "name", Address = "address", AccountName = "accountname", Dob = "dob", Website = "website",
        Phone = "phone", Email = "email", NationalId = "nationalidnumber", TaxNumber = "taxnumber",
        VatNumber = "vatnumber",
        CustomString1Exact = "customstring1exact", CustomString1Fuzzy = "customstring1fuzzy",
        CustomString2Exact = "customstring2exact", CustomString2Fuzzy = "customstring2fuzzy",
        CustomString3Exact = "customstring3exact", CustomString3Fuzzy = "customstring3fuzzy",
        CustomString4Exact = "customstring4exact", CustomString4Fuzzy = "customstring4fuzzy",
        CustomString5Exact = "customstring5exact", CustomString5Fuzzy = "customstring5fuzzy",
        CustomString6Exact = "customstring6exact", CustomString6Fuzzy = "customstring6fuzzy",
        CustomDate1Exact = "customdate1exact", CustomDate1Fuzzy = "customdate1fuzzy",
        CustomDate2Exact = "customdate2exact", CustomDate2Fuzzy = "customdate2fuzzy",
        CustomDate3Exact = "customdate3exact", CustomDate3Fuzzy = "customdate3fuzzy",
    }
}

impl Comparison {
    pub fn belongs_to(self, party: Party) -> bool {
        use Comparison::*;
        match party {
            Party::Individual => !matches!(self, Website | VatNumber),
            Party::Entity => !matches!(self, AccountName | Dob | Email | NationalId),
            Party::Address => self == Address,
        }
    }

    /// What `<prefix>result`, `<prefix>score` and `<prefix>category` start with: `customstring1`, exact or fuzzy.
    pub fn prefix(self) -> &'static str {
        self.name().trim_end_matches("exact").trim_end_matches("fuzzy")
    }

    /// As in `ruleattributes`: `TAXNUMBER`.
    pub fn upper_name(self) -> String {
        self.prefix().to_ascii_uppercase()
    }

    /// As in `comparisonresults`: `Tax Number`.
    pub fn label(self) -> &'static str {
        use Comparison::*;
        match self {
            Name => "Name",
            Address => "Address",
            AccountName => "Account Name",
            Dob => "DOB",
            Website => "Website",
            Phone => "Phone",
            Email => "Email",
            NationalId => "National ID Number",
            TaxNumber => "Tax Number",
            VatNumber => "VAT Number",
            CustomString1Exact | CustomString1Fuzzy => "Custom String 1",
            CustomString2Exact | CustomString2Fuzzy => "Custom String 2",
            CustomString3Exact | CustomString3Fuzzy => "Custom String 3",
            CustomString4Exact | CustomString4Fuzzy => "Custom String 4",
            CustomString5Exact | CustomString5Fuzzy => "Custom String 5",
            CustomString6Exact | CustomString6Fuzzy => "Custom String 6",
            CustomDate1Exact | CustomDate1Fuzzy => "Custom Date 1",
            CustomDate2Exact | CustomDate2Fuzzy => "Custom Date 2",
            CustomDate3Exact | CustomDate3Fuzzy => "Custom Date 3",
        }
    }

    fn custom(self) -> Option<Custom> {
        let among = |first: Comparison| (self as usize).checked_sub(first as usize);
        let (is_date, at) = match among(Comparison::CustomDate1Exact) {
            Some(at) => (true, at),
            None => (false, among(Comparison::CustomString1Exact)?),
        };
        Some(Custom { is_date, slot: at / 2, is_fuzzy: at % 2 == 1 })
    }
}

/// Which custom attribute a comparison reads, and how.
#[derive(Clone, Copy)]
struct Custom {
    is_date: bool,
    slot: usize,
    is_fuzzy: bool,
}

named_enum! {
    Category { Exact = "Exact", Fuzzy = "Fuzzy", NoData = "No data", Conflict = "Conflict" }
}

/// A row of a profile. It holds when all of its conditions do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub code: String,
    pub name: String,
    pub category: Category,
    pub score: f32,
    /// Each is a condition's name, `not` and a name, or several of those joined by `or`.
    pub when: Vec<String>,
    #[serde(default = "enabled")]
    pub enabled: bool,
}

fn enabled() -> bool {
    true
}
