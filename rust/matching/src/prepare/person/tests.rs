use super::*;
use crate::prepare::Language;

/// Prepares `cells`, written as `attribute=value;…`, and joins the forms asked for with `/`.
fn forms_with(reading: &Reading, cells: &str, forms: &[Form]) -> String {
    let cell = |cell| str::split_once(cell, '=').map(|(name, value)| (Attribute::from_name(name).unwrap(), value));
    let raw = cells.split(';').map(|it| cell(it).unwrap_or((Attribute::FullName, it))).collect();
    let mut out = RecordWriter::default();
    People::new(reading, &Lexicon::new(reading)).prepare(&raw, &mut out);
    forms.iter().map(|&form| str::from_utf8(out.get(form)).unwrap()).collect::<Vec<_>>().join("/")
}

fn check(forms: &[Form], cases: &[(&str, &str)]) {
    let found = |cells| forms_with(&Reading::default(), cells, forms);
    let wrong: Vec<_> = cases.iter().map(|case| (case, found(case.0))).filter(|(case, it)| case.1 != it).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

const NAMES: &[Form] = &[Form::Given, Form::Family];

#[test]
fn a_whole_name_is_divided() {
    let cases = [
        ("Lund, Ivo Martin", "IVO MARTIN/LUND"),
        ("lastname=Lund, Ivo", "IVO/LUND"),
        ("Mary-Jane E. O'Dwyer-Lund", "MARY JANE E/ODWYER LUND"),
        ("A.M.Lund", "A M/LUND"),
        ("Lund I. M.", "I M/LUND"),
        ("Lund, J.D.", "J D/LUND"),
        ("Anna van der Berg", "ANNA/VAN DER BERG"),
        ("Omar bin Said", "OMAR/BIN SAID"),
        ("Van Lund", "VAN/LUND"),
        ("Thomas Thomas", "THOMAS/THOMAS"),
        ("Mr Lund", "/LUND"),
        ("Peter", "PETER/"),
        ("lastname=Peter;Peter", "/PETER"),
    ];
    check(NAMES, &cases);
}

#[test]
fn a_full_name_adds_only_what_the_fields_lack() {
    let cases = [
        ("firstname=Ivo;lastname=Lund;Ivo Martin Lund", "IVO MARTIN/LUND"),
        ("firstname=Ivo;lastname=Lund;Per Olsen", "IVO/LUND"),
        ("lastname=Ruiz Soto;Ana Ruiz Soto", "ANA/RUIZ SOTO"),
        ("lastname=Lund;Lund Ivo", "IVO/LUND"),
        ("firstname=Ivo;Lund Ivo", "IVO/LUND"),
        ("firstname=Ivo;Ivo", "IVO/"),
    ];
    check(NAMES, &cases);
}

#[test]
fn titles_and_suffixes_become_evidence() {
    let cases = [
        ("Prof. Dr. Kim Lund Jr., Ph.D.", "KIM/LUND/JR/"),
        ("Lund III, Mr Kim", "KIM/LUND/3/m"),
        ("title=Mrs;firstname=John;lastname=Lund Sr", "JOHN/LUND/SR/f"),
        ("title=Sr.;firstname=Kim;lastname=Lund M.D.", "KIM/LUND//"),
        ("firstname=Kim;lastname=Senior;suffix=2nd", "KIM/SENIOR/2/"),
        ("Kim Senior", "KIM/SENIOR//"),
    ];
    check(&[Form::Given, Form::Family, Form::Suffix, Form::Gender], &cases);
}

#[test]
fn placeholders_ranks_and_kin_are_missing_but_real_names_stay() {
    let cases = [
        ("firstname=Unknown;middlename=N/A;lastname=Not known", "/"),
        ("firstname=Jane;lastname=Doe", "/"),
        ("firstname=Sir;lastname=Baronet", "/"),
        ("firstname=Son of;lastname=12345", "/"),
        ("firstname=3rd;lastname=Lund", "/LUND"),
        ("Ivo Lund, 3rd Earl of Mar", "IVO/LUND"),
        ("Sir Ivo Lund, 1st Baronet", "IVO/LUND"),
        ("Ravi Rao s/o Anil Rao", "RAVI/RAO"),
        ("Ana Lund née Soto", "ANA/LUND"),
        ("Earl King", "EARL/KING"),
        ("Lord, Duke", "DUKE/LORD"),
        ("firstname=Child;lastname=Child", "/CHILD"),
        ("firstname=Grandson;lastname=Lund", "/LUND"),
        ("firstname=Na;lastname=Son", "NA/SON"),
        ("firstname=Anil;lastname=Baby", "ANIL/BABY"),
        ("不明", "/"),
    ];
    check(NAMES, &cases);
}

#[test]
fn unnamed_siblings_are_told_apart() {
    let cases = [
        ("firstname=Twin A;lastname=Lund", "/LUND/TWIN A"),
        ("firstname=Baby Girl 2;lastname=Lund", "/LUND/TWIN B"),
        ("firstname=Baby;middlename=Boy;lastname=Lund", "/LUND/BOY"),
        ("Baby Girl Lund", "/LUND/GIRL"),
        ("Lund, Baby Boy", "/LUND/BOY"),
    ];
    check(&[Form::Given, Form::Family, Form::Sibling], &cases);
}

#[test]
fn only_unambiguous_names_are_standardized() {
    let cases = [
        ("Jim Fred Bill", "JAMES FRED/JMS/"),
        ("Chris Lund", "/KRS/"),
        ("Yngrid Lund", "/ANKRT/"),
        ("Mehmood Mahomed", "MAHMOUD/MMT/MOHAMMED"),
    ];
    check(&[Form::GivenStandard, Form::GivenSound, Form::FamilyStandard], &cases);
}

#[test]
fn gender_is_supplied_or_clear() {
    check(&[Form::Gender], &[("gender= female", "F"), ("gender=Männlich", "M"), ("gender=女", "F"), ("gender=U", "")]);
    check(&[Form::Gender], &[("Paul Lund", "m"), ("Jacklin Lund", "f"), ("Chris Lund", ""), ("Andrea Lund", "")]);
}

#[test]
fn other_scripts_get_their_likeliest_romanization() {
    let cases = [
        ("Зоран Петров", "ZORAN/PETROV/ЗОРАН ПЕТРОВ"),
        ("Иванова Анна Петровна", "ANNA PETROVNA/IVANOVA/АННА ПЕТРОВНА ИВАНОВА"),
        ("Νίκος Παππάς", "NIKOS/PAPPAS/ΝΙΚΟΣ ΠΑΠΠΑΣ"),
        ("山田太郎", "TARO/YAMADA/太郎 山田"),
        ("firstname=タロウ;lastname=ヤマダ", "TARO/YAMADA/たろう やまだ"),
        ("陳小明", "XIAOMING/CHEN/小明 陈"),
        ("欧阳明", "MING/OUYANG/明 欧阳"),
        ("김민준", "MINJUN/KIM/민준 김"),
        ("ジョン・スミス", "JOHN/SMITH/じょん すみす"),
    ];
    check(&[Form::Given, Form::Family, Form::Script], &cases);
    check(&[Form::Family], &[("lastname=이", "LEE"), ("lastname=박", "PARK"), ("lastname=曾", "ZENG")]);
}

#[test]
fn other_romanizations_are_readings() {
    let cases = [
        ("firstname=محمد", "MOHAMMED"),
        ("firstname=عبد الله", "ABDULLAH"),
        ("firstname=Александр", "ALEXANDER"),
        ("firstname=영희", "YOUNGHEE"),
        ("lastname=陳", "CHAN"),
        ("lastname=林", "HAYASHI"),
        ("lastname=佐藤", "SATOU"),
        ("lastname=von Müller", "VONMUELLER"),
    ];
    for (cells, expected) in cases {
        let found = forms_with(&Reading::default(), cells, &[Form::Given, Form::GivenReadings, Form::FamilyReadings]);
        assert!(found.split(['/', '|']).any(|reading| reading == expected), "{cells}: {found}");
    }
}

#[test]
fn a_profile_chooses_languages_and_adds_variants() {
    let only = |language| Reading { languages: vec![language], ..Reading::default() };
    assert_eq!(forms_with(&only(Language::Chinese), "lastname=山田", NAMES), "/SHANTIAN");
    assert_eq!(forms_with(&only(Language::Japanese), "lastname=林", NAMES), "/HAYASHI");
    assert_eq!(forms_with(&only(Language::Greek), "lastname=김", NAMES), "/GIM");
    let reading =
        Reading { variants: vec![["Tavish", "Tavi", "塔维"].map(String::from).into()], ..Reading::default() };
    assert_eq!(forms_with(&reading, "firstname=Tavi", &[Form::GivenStandard]), "TAVISH");
    assert_eq!(forms_with(&reading, "firstname=塔維", &[Form::Given]), "TAVISH");
}

#[test]
fn any_mixture_of_words_gives_well_formed_names() {
    let pieces =
        "Ivo|,| | | |-|/|.|Jr|3rd|Earl|of|Baby|A|M|D|O|Mr|van|née|Ph|山|田|김|っ|ゃ|ー|・|عبد|ال|ъ|ü|\u{308}|½|様|'";
    let pieces: Vec<&str> = pieces.split('|').collect();
    for seed in 0..20_000_u64 {
        let picks = xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes()).to_le_bytes();
        let picks = picks.iter().take(1 + seed as usize % 8).map(|&pick| pieces[usize::from(pick) % pieces.len()]);
        let value = picks.collect::<Vec<_>>().join(if seed % 5 < 2 { " " } else { "" });
        let cell = format!("{}={value}", ["firstname", "lastname", "fullname"][seed as usize % 3]);
        for form in forms_with(&Reading::default(), &cell, NAMES).split('/').filter(|form| !form.is_empty()) {
            let is_word = |word: &str| !word.is_empty() && word.bytes().all(|b| matches!(b, b'A'..=b'Z' | b'0'..=b'9'));
            assert!(form.split(' ').all(is_word), "{cell}: {form}");
        }
    }
}
