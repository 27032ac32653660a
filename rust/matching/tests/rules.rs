//! The rules against the chapter's examples, their own examples and their documentation.

use std::fmt::Write;

use samewise_matching::attribute::{Attribute, Party, Raw};
use samewise_matching::lexicon::Lexicon;
use samewise_matching::prepare::{Preparer, Reading};
use samewise_matching::record::Records;
use samewise_matching::rules::{Category, Comparison, Rule, RuleList, conditions, shipped, shipped_with_examples};
use serde_json::Value;

fn prepare(party: Party, raws: &[Raw]) -> (Records, Lexicon) {
    let reading = Reading::default();
    let lexicon = Lexicon::new(&reading);
    let mut records = Records::default();
    let mut preparer = Preparer::new(party, &reading, &lexicon);
    raws.iter().for_each(|raw| preparer.prepare(raw, &mut records));
    drop(preparer);
    (records, lexicon)
}

fn first_of(rules: &[Rule], party: Party, comparison: Comparison, raws: &[Raw; 2]) -> Rule {
    let (records, lexicon) = prepare(party, raws);
    let list = RuleList::new(party, comparison, rules).unwrap();
    rules[list.first(records.get(0), records.get(1), &lexicon)].clone()
}

fn first(party: Party, comparison: Comparison, raws: &[Raw; 2]) -> Rule {
    first_of(&shipped(party, comparison), party, comparison, raws)
}

fn comparisons() -> impl Iterator<Item = (Party, Comparison)> {
    let of = |&party: &Party| Comparison::ALL.iter().filter(move |it| it.belongs_to(party)).map(move |&it| (party, it));
    Party::ALL.iter().flat_map(of)
}

fn chapter(section: &str) -> Vec<Value> {
    let examples: Value = serde_json::from_str(include_str!("../../../tests/matching-examples.json")).unwrap();
    examples[section].as_array().unwrap().clone()
}

fn text<'a>(example: &'a Value, field: &str) -> &'a str {
    example[field].as_str().unwrap_or_default()
}

fn sides(example: &Value) -> [Raw<'_>; 2] {
    ["left", "right"].map(|side| {
        let fields = example[side].as_object().unwrap().iter();
        fields.map(|(name, value)| (Attribute::from_name(name).unwrap(), value.as_str().unwrap())).collect()
    })
}

/// The examples that give another rule than the one they are printed beside: party, comparison, printed, given.
const SHADOWED: &[(&str, &str, &str, &str)] = &[
    ("individual", "address", "A110", "A100"),
    ("entity", "name", "N060", "N090"),
    ("entity", "name", "N130", "N060"),
    ("entity", "name", "N150", "N130"),
    ("entity", "address", "A130", "A160"),
    ("address", "address", "A160", "A120"),
    ("address", "address", "A170", "A130"),
    ("address", "address", "A250", "A160"),
    ("address", "address", "A270", "A220"),
    ("address", "address", "A280", "A230"),
    ("address", "address", "A320", "A160"),
    ("address", "address", "A330", "A170"),
    ("address", "address", "A340", "A160"),
    ("address", "address", "A350", "A170"),
    ("address", "address", "A360", "A180"),
    ("address", "address", "A390", "A360"),
];

/// The name or code that an example is printed beside, with the misprints put right.
fn printed_rule(example: &Value) -> String {
    match text(example, "rule") {
        "VAT number rule" => "VAT number exact".into(),
        "VAT number exact" => "VAT number typos".into(),
        name => name.replace("output of order", "out of order"),
    }
}

#[test]
fn the_chapters_examples_give_their_rules() {
    let mut wrong = Vec::new();
    let mut seen = Vec::new();
    for example in &chapter("rules") {
        let party = Party::from_name(text(example, "party")).unwrap();
        let comparison = Comparison::from_name(&text(example, "comparison").replace("nationalid", "nationalidnumber"));
        let (comparison, name) = (comparison.unwrap(), printed_rule(example));
        // Two entity rules share a name, and their examples come in the same order.
        let is_printed = |rule: &Rule| {
            (rule.name == name || rule.code == name) && !seen.contains(&(party, comparison, rule.code.clone()))
        };
        let printed = shipped(party, comparison).into_iter().find(is_printed).unwrap_or_else(|| panic!("no {name}"));
        seen.push((party, comparison, printed.code.clone()));
        assert!(["", printed.category.name()].contains(&text(example, "category")), "{name}");

        let shadowed =
            SHADOWED.iter().find(|it| (it.0, it.1, it.2) == (party.name(), comparison.name(), &printed.code));
        assert!(shadowed.is_none() || example["strict"] == false, "{name}");
        let expected = shadowed.map_or(printed.code.as_str(), |it| it.3);
        let found = first(party, comparison, &sides(example)).code;
        if found != expected {
            wrong.push(format!("{} {}: {found}, not {expected}", party.name(), comparison.name()));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn the_chapters_pairs_give_their_codes_and_categories() {
    for example in &chapter("pairs") {
        let (party, expected) = (Party::from_name(text(example, "party")).unwrap(), &example["expected"]);
        let agrees = |rule: &Rule| matches!(rule.category, Category::Exact | Category::Fuzzy);
        if expected["namematched"] == true {
            assert!(agrees(&first(party, Comparison::Name, &sides(example))), "{example}");
            continue;
        }
        let standard = comparisons().filter(|&(of, it)| of == party && it <= Comparison::VatNumber);
        let results: Vec<_> = standard.map(|(_, it)| (it, first(party, it, &sides(example)))).collect();
        let is_code = |word: &&str| word.len() == 4 && word.ends_with('0');
        let codes: Vec<_> = text(expected, "rulename").split(' ').filter(is_code).collect();
        assert_eq!(results.iter().map(|(_, rule)| &rule.code).collect::<Vec<_>>(), codes);

        let mut labels = Vec::new();
        for (comparison, rule) in results.iter().filter(|(_, rule)| agrees(rule)) {
            labels.push(format!("{} {}", comparison.label(), rule.category.name()));
            assert!(text(expected, "ruleattributes").split(',').any(|it| it == comparison.upper_name()));
            let score = |prefix: &str| expected[format!("{prefix}score")].as_f64();
            assert_eq!(score(comparison.prefix()).or(score("phonenumber")), Some(rule.score.into()), "{}", rule.code);
        }
        assert_eq!(labels.join(", "), text(expected, "comparisonresults"));
    }
}

#[test]
fn every_rule_has_an_example_that_fires_it() {
    let mut wrong = Vec::new();
    for (party, comparison) in comparisons() {
        let rules = shipped(party, comparison);
        for (rule, example) in shipped_with_examples(party, comparison) {
            let found = first_of(&rules, party, comparison, &example.records()).code;
            if found != rule.code {
                wrong.push(format!("{} {}: {found}, not {}", party.name(), comparison.name(), rule.code));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn rule(code: &str, when: &[&str]) -> Rule {
    let when = when.iter().map(|it| it.to_string()).collect();
    Rule { code: code.into(), name: code.into(), category: Category::Fuzzy, score: 1.0, when, enabled: true }
}

#[test]
fn every_condition_is_symmetric() {
    for (party, comparison) in comparisons() {
        let examples = shipped_with_examples(party, comparison);
        let raws: Vec<_> = examples.iter().flat_map(|(_, example)| example.records()).collect();
        let (records, lexicon) = prepare(party, &raws);
        let mut held = 0;
        for condition in conditions(party, comparison) {
            let list = RuleList::new(party, comparison, &[rule("X", &[condition.name]), rule("Y", &[])]).unwrap();
            for (a, b) in records.iter().flat_map(|a| records.iter().map(move |b| (a, b))) {
                assert_eq!(list.first(a, b, &lexicon), list.first(b, a, &lexicon), "{}", condition.name);
                held += 1 - list.first(a, b, &lexicon);
            }
        }
        assert!(held > 0, "{}", comparison.name());
    }
}

#[test]
fn blank_records_give_no_data() {
    for (party, comparison) in comparisons() {
        assert_eq!(first(party, comparison, &Default::default()).category, Category::NoData, "{}", comparison.name());
    }
}

#[test]
fn conditions_recombine_and_rules_can_be_disabled() {
    let dates = ["1981-03-07", "1981-03-08"].map(|date| Raw::from_iter([(Attribute::Dob, date)]));
    let fires =
        |rule: Rule| first_of(&[rule, self::rule("Y", &[])], Party::Individual, Comparison::Dob, &dates).code == "X";
    assert!(fires(rule("X", &["one digit", "not exact"])));
    assert!(fires(rule("X", &["exact or not missing", "missing or same year"])));
    assert!(!fires(rule("X", &["one digit", "exact or not same year"])));
    assert!(!fires(rule("X", &["one digit", "not one digit"])));
    assert!(!fires(Rule { enabled: false, ..rule("X", &["one digit"]) }));
}

#[test]
fn a_bad_list_is_refused() {
    let refusal = |rules: &[Rule]| RuleList::new(Party::Individual, Comparison::Dob, rules).err().unwrap();
    assert_eq!(
        refusal(&[rule("D015", &["not one digt"])]),
        r#"dob rule D015: unknown condition "one digt"; the nearest valid name is "one digit""#
    );
    assert!(refusal(&[rule("X", &["exact"]), rule("X", &[])]).contains("two rules with the code X"));
    assert!(refusal(&[rule("X", &["exact"])]).contains("no dob rule"));
    assert!(refusal(&[Rule { score: f32::NAN, ..rule("X", &[]) }]).contains("from -100 to 100"));
    assert!(RuleList::new(Party::Entity, Comparison::Dob, &[rule("X", &[])]).is_err());
}

/// The sections of the page: a heading, the comparison shown, and whether its conditions are listed there.
const SECTIONS: &[(&str, Party, Comparison, bool)] = &[
    ("Individual name", Party::Individual, Comparison::Name, true),
    ("Entity name", Party::Entity, Comparison::Name, true),
    ("Individual address", Party::Individual, Comparison::Address, false),
    ("Entity address", Party::Entity, Comparison::Address, false),
    ("Address", Party::Address, Comparison::Address, true),
    ("Account name", Party::Individual, Comparison::AccountName, true),
    ("Date of birth", Party::Individual, Comparison::Dob, true),
    ("Individual phone", Party::Individual, Comparison::Phone, false),
    ("Entity phone", Party::Entity, Comparison::Phone, true),
    ("Email", Party::Individual, Comparison::Email, true),
    ("Website", Party::Entity, Comparison::Website, true),
    ("National ID number", Party::Individual, Comparison::NationalId, false),
    ("Tax number", Party::Individual, Comparison::TaxNumber, false),
    ("VAT number", Party::Entity, Comparison::VatNumber, true),
    ("Custom string, exact", Party::Individual, Comparison::CustomString1Exact, false),
    ("Custom string, fuzzy", Party::Individual, Comparison::CustomString1Fuzzy, true),
    ("Custom date, exact", Party::Individual, Comparison::CustomDate1Exact, false),
    ("Custom date, fuzzy", Party::Individual, Comparison::CustomDate1Fuzzy, false),
];

fn documentation() -> Result<String, std::fmt::Error> {
    let names = |party, comparison| conditions(party, comparison).iter().map(|it| it.description).collect::<Vec<_>>();
    let mut page = String::new();
    for &(heading, party, comparison, lists_conditions) in SECTIONS {
        writeln!(
            page,
            "\n## {heading}\n\n| Code | Name | Category | Score | When | Example |\n|---|---|---|---|---|---|"
        )?;
        for (Rule { code, name, category, score, when, .. }, example) in shipped_with_examples(party, comparison) {
            let when = if when.is_empty() { "otherwise".into() } else { format!("`{}`", when.join("`, `")) };
            let side = |side: usize| {
                let values: Vec<_> = example.values().map(|(_, it)| it[side]).filter(|it| !it.is_empty()).collect();
                if values.is_empty() { "nothing".into() } else { format!("`{}`", values.join(", ")) }
            };
            writeln!(
                page,
                "| {code} | {name} | {} | {score} | {when} | {} and {} |",
                category.name(),
                side(0),
                side(1)
            )?;
        }
        if lists_conditions {
            writeln!(page, "\n| Condition | Holds when |\n|---|---|")?;
            for condition in conditions(party, comparison) {
                writeln!(page, "| `{}` | {} |", condition.name, condition.description)?;
            }
        } else {
            let home = SECTIONS.iter().find(|it| it.3 && names(it.1, it.2) == names(party, comparison)).unwrap().0;
            let anchor = home.to_lowercase().replace(',', "").replace(' ', "-");
            writeln!(page, "\nThe conditions are those under [{home}](#{anchor}).")?;
        }
    }
    Ok(page)
}

#[test]
fn the_documentation_lists_the_rules_and_conditions() {
    const MARK: &str = "<!-- The rest is generated: UPDATE_DOCS=1 cargo test -p samewise-matching --test rules -->\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/rules.md");
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let (introduction, tables) = page.split_once(MARK).unwrap();
    let expected = documentation().unwrap();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, [introduction, MARK, &expected].concat()).unwrap();
    } else {
        assert!(tables == expected, "docs/rules.md is out of date; run this test with UPDATE_DOCS=1");
    }
}
