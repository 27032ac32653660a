//! Keys, profiles, analysis and the choice of methods, from records as they were typed.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;

use samewise_matching::attribute::{Attribute, Party};
use samewise_matching::keys::{KeyHasher, KeyMethod, KeyProfile, KeyScratch, KeySettings, analyze, choose};
use samewise_matching::lexicon::Lexicon;
use samewise_matching::prepare::{Preparer, Reading};
use samewise_matching::record::{Forms, Record, Records};
use samewise_text::workers::Workers;
use xxhash_rust::xxh3::xxh3_64;

use Party::{Entity, Individual};

/// Each row is written as `attribute=value;attribute=value`.
fn prepare(party: Party, rows: &[impl AsRef<str>]) -> Records {
    let reading = Reading::default();
    let lexicon = Lexicon::new(&reading);
    let (mut preparer, mut records) = (Preparer::new(party, &reading, &lexicon), Records::default());
    for row in rows {
        let cells = row.as_ref().split(';').filter_map(|cell| cell.split_once('='));
        let raw = cells.map(|(name, value)| (Attribute::from_name(name).unwrap(), value)).collect();
        preparer.prepare(&raw, &mut records);
    }
    records
}

fn settings(profile: &str) -> KeySettings {
    KeySettings { profile: profile.into(), ..KeySettings::default() }
}

fn keys_with(party: Party, settings: &KeySettings, row: &str) -> Vec<(u32, String)> {
    let mut keys = Vec::new();
    let visit = |priority, key: &[u8]| keys.push((priority, String::from_utf8(key.to_vec()).unwrap()));
    let profile = KeyProfile::new(party, settings).unwrap();
    profile.for_each_key(prepare(party, &[row]).get(0), &mut KeyScratch::default(), visit);
    keys
}

fn keys(party: Party, profile: &str, row: &str) -> Vec<String> {
    keys_with(party, &settings(profile), row).into_iter().map(|(_, key)| key).collect()
}

fn workers(threads: usize) -> Workers<'static> {
    Workers::new(NonZeroUsize::new(threads), &|| Ok(()))
}

#[test]
fn the_examples_give_exactly_their_keys_and_priorities() {
    let examples: serde_json::Value =
        serde_json::from_str(include_str!("../../../tests/matching-examples.json")).unwrap();
    for example in examples["keys"].as_array().unwrap() {
        let party = Party::from_name(example["party"].as_str().unwrap()).unwrap();
        let cell = |(name, value): (&String, &serde_json::Value)| {
            format!("{}={}", name.replace("mobilephone", "phone"), value.as_str().unwrap())
        };
        let row = example["record"].as_object().unwrap().iter().map(cell).collect::<Vec<_>>().join(";");
        let encoded = settings(example["profile"].as_str().unwrap());
        let made = keys_with(party, &encoded, &row);
        let expected: BTreeSet<_> = example["expected"].as_array().unwrap().iter().flat_map(|it| it.as_str()).collect();
        assert_eq!(made.iter().map(|(_, key)| key.as_str()).collect::<BTreeSet<_>>(), expected);
        if expected.len() > 1 {
            assert_eq!(keys_with(party, &KeySettings::default(), &row), made);
        }
    }
}

#[test]
fn parts_are_cut_as_documented() {
    let cases: &[(Party, &str, &str, &[&str])] = &[
        (Individual, "NIP4", "nationalidnumber=AB123456C", &["NIP4^AB12", "NIP4^456C"]),
        (Individual, "NIP40", "nationalidnumber=AB123456C", &["NIP40^AB123456C"]),
        (Individual, "PNR4", "phone=650 654 2100|415 654 2100|650 654 2177", &["PNR4^2100", "PNR4^2177"]),
        (Individual, "GNW2FNL0", "firstname=Ivo Zoltan Bo;lastname=de Lund", &["GNW2FNL0^IVOZOLTAN^DELUND"]),
        (
            Individual,
            "FMP2",
            "firstname=Zoltan;middlename=Ingrid;lastname=Lund",
            &["FMP2^AN+SL", "FMP2^LN+SL", "FMP2^AN+LN"],
        ),
        (Individual, "NMP3", "firstname=Zoltan;lastname=Lund", &["NMP3^LUN+ZOL"]),
        (Individual, "DBS0", "dob=1976-11-03", &["DBS0^19760311"]),
        (Individual, "DBX0|DBS0|DBY0FVL0", "dob=1976;lastname=Lund", &["DBY0FVL0^1976^LUND"]),
        (Individual, "EUL0", "email=ivo.lund+shop@lund.se", &["EUL0^IVOLUND"]),
        (Individual, "CI10", "customstring1=red**green", &["CI10^GREEN", "CI10^RED"]),
        (Individual, "CM18", "customstring1=1234509876", &["CM18^12345098"]),
        (Individual, "OSL2", "lastname=Ћирић", &["OSL2^ЋИ"]),
        (Individual, "AD17AD25CTL5", "address1=14 High St", &[]),
        (Entity, "ENA0", "name=Alder Birch Cedar Ltd", &["ENA0^ABC"]),
        (Entity, "EWP3", "name=Cedar Alder", &["EWP3^ALD+CED"]),
        (Party::Address, "PMS4PCC3", "address1=Rose Cottage;city=Ely", &["PMS4PCC3^ROSE^ELY"]),
    ];
    for &(party, method, row, expected) in cases {
        let made: BTreeSet<_> = keys(party, method, row).iter().map(|key| key.to_uppercase()).collect();
        assert_eq!(made, expected.iter().map(|key| key.to_string()).collect(), "{method}");
    }
}

#[test]
fn usual_differences_leave_a_shared_key() {
    let ivo = "firstname=Ivo;lastname=Lund;dob=1976-11-03";
    let cases = [
        ("typical", ivo, "firstname=Lund;lastname=Ivo;dob=1976-11-03"),
        ("typical", ivo, "firstname=Ivo;lastname=Berg;dob=1976-03-11"),
        ("typical", ivo, "firstname=Ivo;lastname=Lund;dob=1967-11-03"),
        ("typical", "firstname=Bill;lastname=O'Dwyer;city=Cork", "firstname=William;lastname=ODwyer;city=Cork"),
        ("loose", "firstname=Зоран;lastname=Петров", "firstname=Zoran;lastname=Petrov"),
        ("loose", "firstname=太郎;lastname=山田", "firstname=Taro;lastname=Yamada"),
        ("loose", "firstname=Ivo;lastname=Lund-Berg", "firstname=Ivo;lastname=Berg"),
    ];
    for (profile, a, b) in cases {
        let (a, b) = (keys(Individual, profile, a), keys(Individual, profile, b));
        assert!(a.iter().any(|key| b.contains(key)), "{a:?} {b:?}");
    }
}

#[test]
fn every_method_has_one_hash_for_each_distinct_key() {
    let list = (0..300).map(|item| format!("k{item}")).collect::<Vec<_>>().join("**");
    let rows = [
        String::new(),
        format!("firstname=Jim Jo;lastname=James-James;name=Ab Ab Cd Ef;dob=1976-11-03;customstring1={list}"),
        format!("fullname={0};name={0};address1={0};city=é;uid1={0};email=é@é.fr;postalcode=1", "山é ".repeat(99)),
    ];
    let scratch = &mut KeyScratch::default();
    for &party in Party::ALL {
        let methods = KeyMethod::all(party);
        assert_eq!(methods.iter().map(KeyMethod::name).collect::<BTreeSet<_>>().len(), methods.len());
        for record in prepare(party, &rows).iter() {
            let (mut texts, mut hashes, mut together) = (Vec::new(), Vec::new(), Vec::new());
            for method in methods {
                assert_eq!(KeyMethod::parse(party, &method.to_string()).as_ref(), Ok(method));
                method.for_each_key(record, scratch, |key| texts.push(String::from_utf8(key.to_vec()).unwrap()));
                KeyHasher::new(std::slice::from_ref(method)).for_each(&[record], |_, _, hash| hashes.push(hash));
            }
            KeyHasher::new(methods).for_each(&[record], |_, _, hash| together.push(hash));
            assert_eq!(together, hashes);
            assert_eq!(texts.is_empty(), record.is_blank());
            let distinct = (texts.iter().collect::<BTreeSet<_>>().len(), hashes.iter().collect::<BTreeSet<_>>().len());
            assert_eq!(distinct, (texts.len(), texts.len()));
        }
    }
}

#[test]
fn profiles_encode_themselves_and_levels_nest() {
    for &party in Party::ALL {
        for name in ["strict", "typical", "Loose"] {
            let profile = KeyProfile::new(party, &settings(name)).unwrap();
            assert_eq!(KeyProfile::new(party, &settings(&profile.encoded())), Ok(profile));
        }
        let level = |cluster_level| KeySettings { legacy: true, cluster_level, ..KeySettings::default() };
        let levels = [1, 2, 3].map(|it| KeyProfile::new(party, &level(it)).unwrap().methods().to_vec());
        assert!(levels.windows(2).all(|two| two[1].len() > two[0].len() && two[1].starts_with(&two[0])));
    }
    let profile = KeyProfile::new(Individual, &settings(" pnr6^14 | AD112FNL5GNL5^10|NIL3|")).unwrap();
    assert_eq!(profile.encoded(), "AD112FNL5GNL5^10|PNR6^14|NIL3^15");
}

#[test]
fn bad_settings_are_refused() {
    let refusal = |party, profile| KeyProfile::new(party, &settings(profile)).unwrap_err();
    assert_eq!(
        refusal(Individual, "PNR6^1|FNM4PLN7^2"),
        r#"unknown individual key method "FNM4PLN7"; the nearest valid name is "FNM4PNL7""#
    );
    assert_eq!(refusal(Entity, "lose"), r#"unknown key profile "lose"; the nearest valid name is "loose""#);
    assert!(refusal(Entity, "PNR6^high").contains("must be a whole number"));
    assert!(refusal(Entity, "PNR6^1|PNR6^2").contains("twice"));
    for profile in ["", "^1", "PNR6", "FAL99999", "FAL-1", "éé1", "FAL1FAL1FAL1FAL1"] {
        assert!(refusal(Party::Address, profile).starts_with("unknown"), "{profile}");
    }
    for cluster_level in [0, 4] {
        assert!(KeyProfile::new(Entity, &KeySettings { cluster_level, ..KeySettings::default() }).is_err());
    }
}

#[test]
fn custom_attributes_are_keyed_only_when_asked() {
    let row = "customstring1=other;customstring2=blacksmith apprentice;customdate3=2001-02-03";
    let keyed = |profile, legacy| {
        let mut settings = KeySettings { legacy, ..settings(profile) };
        (settings.custom_strings[1], settings.custom_dates[2]) = (true, true);
        keys_with(Entity, &settings, row).into_iter().map(|(_, key)| key).collect::<Vec<_>>()
    };
    assert_eq!(keyed("strict", false), ["CL20^BLACKSMITHAPPRENTICE", "CX30^20010203"]);
    assert_eq!(keyed("typical", false), ["CL210^BLACKSMITH", "CN30^200102"]);
    assert_eq!(keyed("loose", false), ["CM28^PLKSM0PR", "CY30^2001"]);
    assert_eq!(keyed("CL23", false), ["CL23^BLA", "CN30^200102"]);
    assert!(keyed("typical", true).is_empty() && keys(Entity, "loose", row).is_empty());
}

/// Rows `2n` and `2n + 1` are one person, with a different family name, given name or birth date.
fn people(count: u64) -> Records {
    let row = |row: u64| {
        let draw = |field: u64, range: u64| {
            let is_changed = row % 2 == 1 && row / 2 % 3 == field;
            xxh3_64(format!("{} {field} {is_changed}", row / 2).as_bytes()) % range
        };
        let word = |number: u64| -> String {
            let letters = xxh3_64(&number.to_le_bytes()).to_le_bytes().map(|byte| char::from(b'a' + byte % 26));
            letters.iter().collect()
        };
        let (family, given, day) = (word(draw(0, 3000)), word(draw(1, 300)), draw(2, 60 * 12 * 28));
        let dob = format!("{}-{:02}-{:02}", 1940 + day / 336, day / 28 % 12 + 1, day % 28 + 1);
        let uid = if row == 7 { "u7" } else { "" };
        format!("firstname={given};lastname={family};dob={dob};city=Ely;customstring1=c{};uid2={uid}", row / 2)
    };
    prepare(Individual, &(0..count).map(row).collect::<Vec<_>>())
}

fn pairs_of(methods: &[KeyMethod], records: &[Record]) -> BTreeSet<(usize, usize)> {
    let mut blocks = BTreeMap::<_, Vec<_>>::new();
    KeyHasher::new(methods).for_each(records, |_, row, hash| blocks.entry(hash).or_default().push(row));
    let usable = blocks.values().filter(|rows| rows.len() <= samewise_matching::keys::MAX_BLOCK);
    usable.flat_map(|rows| (0..rows.len()).flat_map(move |b| (0..b).map(move |a| (rows[a], rows[b])))).collect()
}

#[test]
fn analysis_counts_exactly_and_picks_within_groups() {
    let people = people(400);
    let mut records: Vec<_> = people.iter().collect();
    let mut settings = KeySettings::default();
    settings.custom_strings[0] = true;
    let analysis = analyze(Individual, &settings, &records, &workers(1)).unwrap();
    let report = |method| analysis.report.iter().find(|it| it.method == method).unwrap();
    let (city, custom) = (report("CTL0"), report("CL10"));
    assert_eq!((city.coverage, city.largest_block, city.pairs_implied, city.chosen), (1.0, 400, 79_800, false));
    assert_eq!((custom.diversity, custom.largest_block, custom.pairs_implied), (0.5, 2, 200));
    assert_eq!(report("UI20").priority, Some(1));
    assert!(analysis.report.iter().all(|it| it.group != "Phone"));
    let top = |method| analysis.top_values.iter().filter(move |it| it.method == method);
    assert_eq!(top("CTL0").map(|it| (it.value.as_str(), it.count)).collect::<Vec<_>>(), [("CTL0^ELY", 400)]);
    assert_eq!(top("CL10").count(), 20);

    let profile = KeyProfile::new(Individual, &KeySettings { profile: analysis.profile.clone(), ..settings.clone() });
    let groups: Vec<_> = profile.unwrap().methods().iter().map(KeyMethod::group).collect();
    assert!(groups.contains(&"customstring1") && groups.iter().collect::<BTreeSet<_>>().len() == groups.len());

    records.reverse();
    assert_eq!(analyze(Individual, &settings, &records, &workers(3)).unwrap(), analysis);
    assert_eq!(analyze(Individual, &settings, &[], &workers(1)).unwrap().profile, "");
}

#[test]
fn the_choice_fits_its_budget_and_finds_the_duplicates() {
    let people = people(40_000);
    let mut records: Vec<_> = people.iter().collect();
    let chosen = |records: &[Record], threads| {
        choose(Individual, &KeySettings::default(), records, (1.0, Forms::of(records)), 200_000, &workers(threads))
            .unwrap()
    };
    let methods = chosen(&records, 1);
    let pairs = pairs_of(&methods, &records);
    let found = pairs.iter().filter(|(a, b)| a / 2 == b / 2).count();
    assert!(pairs.len() <= 210_000 && found >= 19_900, "{} pairs, {found} true", pairs.len());
    assert_eq!(methods[0].name(), "UI20");
    assert!(methods.iter().all(|method| !matches!(method.group(), "customstring1" | "Phone")));
    records.reverse();
    assert_eq!(chosen(&records, 3), methods);
}

#[test]
fn a_small_file_gets_looser_keys_and_any_file_gets_an_answer() {
    let people = people(3000);
    let records: Vec<_> = people.iter().collect();
    let chosen = |records: &[Record], budget| {
        choose(Individual, &KeySettings::default(), records, (1.0, Forms::of(records)), budget, &workers(1)).unwrap()
    };
    let pairs = |budget| pairs_of(&chosen(&records, budget), &records).len();
    assert!(pairs(1_000_000) > 2 * pairs(4000));
    assert!(chosen(&[], 100).is_empty());
    assert!(chosen(&[prepare(Individual, &[""]).get(0)], 100).is_empty());
    assert!(!chosen(&records[..2], 0).is_empty());
    assert!(!chosen(&vec![records[0]; 100_000], 500_000).is_empty());
}
