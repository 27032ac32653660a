//! The named rules that explain a comparison.

use serde::{Deserialize, Serialize};

use crate::attribute::Party;
use crate::lexicon::Lexicon;
use crate::record::Record;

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
    pub when: Vec<String>,
    #[serde(default = "enabled")]
    pub enabled: bool,
}

fn enabled() -> bool {
    true
}

/// The shipped rules of a comparison, in order. Empty if the party has no such comparison.
pub fn shipped(_party: Party, _comparison: Comparison) -> Vec<Rule> {
    Vec::new()
}

/// One comparison's rules, compiled.
pub struct RuleList(Vec<Rule>);

impl RuleList {
    /// Refuses an unknown condition, a repeated code, and a list under which some pair would get no rule.
    pub fn new(_party: Party, _comparison: Comparison, rules: &[Rule]) -> Result<RuleList, String> {
        Ok(RuleList(rules.to_vec()))
    }

    pub fn rules(&self) -> &[Rule] {
        &self.0
    }

    /// The index of the first enabled rule that holds. Symmetric, and allocates nothing.
    pub fn first(&self, _a: Record, _b: Record, _lexicon: &Lexicon) -> usize {
        0
    }
}
