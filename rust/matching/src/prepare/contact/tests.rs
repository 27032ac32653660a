use super::Contacts;
use crate::attribute::Attribute::{self, *};
use crate::prepare::testing::{check, forms, jumbles};
use crate::prepare::{CustomType, Reading};
use crate::record::Form;

fn read(reading: &Reading, cells: &[(Attribute, &str)], wanted: &[Form]) -> String {
    forms(cells, wanted, |raw, out| Contacts::new(reading).prepare(raw, out))
}

fn one(attribute: Attribute, form: Form) -> impl Fn(&str) -> String {
    move |cell| read(&Reading::default(), &[(attribute, cell)], &[form])
}

#[test]
fn a_date_is_read_in_any_layout() {
    let layouts = "1976-03-04~1976/3/4~19760304~19760304.0~03041976~3041976~3/4/1976~3/4/76~030476~4.3.1976~4 Mar 1976~\
        04MAR76~March 4th, 1976~4 de marzo de 1976~4. März 1976~4 марта 1976~1976年3月4日~1976-03-04T23:10:00.5+01:00~\
        3/4/1976 12:00:00 AM~Thu Mar 4 00:00:00 UTC 1976~19760304231000~unknown|1976-03-04";
    check(&layouts.split('~').map(|cell| (cell, "19760304")).collect::<Vec<_>>(), one(Dob, Form::Dob));
    let day_first = Reading { day_first: true, latest_birth_year: 2010, ..Reading::default() };
    let cases = [("3/4/11", "19110403"), ("3/4/10", "20100403"), ("3/24/1976", "19760324")];
    check(&cases, |cell| read(&day_first, &[(Dob, cell)], &[Form::Dob]));
    let columns =
        |month: &str| read(&day_first, &[(DobYear, "1976.0"), (DobMonth, month), (DobDay, "4")], &[Form::Dob]);
    check(&[("3", "19760304"), ("Mar.", "19760304"), ("", "19760004")], columns);
}

#[test]
fn a_date_keeps_what_is_known() {
    let cases = [
        ("1856", "18560000"),
        ("1856-01-01", "18560101"),
        ("May 1976", "19760500"),
        ("1976-05", "19760500"),
        ("20/01/1976", "19760120"),
        ("1976-02-30", "19760230"),
        ("19760493", "19760493"),
        ("1976-45-93", "19760000"),
        ("99/99/1976", "19760000"),
        ("1900-01-01", ""),
        ("1/1/1901", ""),
        ("0000-00-00", ""),
        ("00/00/00", ""),
        ("9999-12-31", ""),
        ("4 March", ""),
        ("soon", ""),
    ];
    check(&cases, one(Dob, Form::Dob));
    check(&cases, one(CustomDate3, Form::CustomDate3));
}

#[test]
fn phones_are_their_digits() {
    let cases = [
        ("+44 1223 228400", "441223228400"),
        ("+44 (0)1223 228400", "441223228400"),
        ("077777 123456", "077777123456"),
        ("Tel: (650) 654-2100 ext. 1234", "6506542100"),
        ("6506542100.0", "6506542100"),
        ("030/1234568", "0301234568"),
        ("654-2100 / 654-2101; 654-2100", "6542100|6542101"),
        ("650 654 2100 650 654 2101", "6506542100|6506542101"),
        ("６５４２１００", "6542100"),
        ("(650) 000-0000|123-456-7890|999999999|n/a|911", ""),
        ("6.50654E+09", ""),
    ];
    check(&cases, one(Phone, Form::Phones));
}

#[test]
fn emails_and_websites_lose_their_wrapping() {
    let emails = [
        ("Jo Lund <Jo.Lund@Example.com>; mailto:jo@example.org.", "jo.lund@example.com|jo@example.org"),
        ("none@example.com|no-reply@example.com|info@example.com|@example.com|jo@|n/a", ""),
        ("jo.lundexample.com", "jo.lundexample.com"),
    ];
    check(&emails, one(Email, Form::Emails));
    let sites = [
        ("http://www.oracle.com/uk", "oracle.com/ORACLE"),
        ("HTTPS://shop.Tcn-Ltd.co.uk:8080?a=b", "shop.tcn-ltd.co.uk/TCNLTD"),
        ("www.a1.com | a1.org", "a1.com|a1.org/A1"),
        ("facebook.com/acme/", "facebook.com/acme/ACME"),
        ("192.0.2.1", "192.0.2.1/"),
        ("n.a. none www.none.com http://", "/"),
    ];
    check(&sites, |cell| read(&Reading::default(), &[(Website, cell)], &[Form::Websites, Form::WebsiteStems]));
}

#[test]
fn only_issued_numbers_lose_fillers() {
    let ids = [("ab#123-456 | 12345678", "AB123456|12345678"), ("111|1", "111|1"), ("N/A|NULL|unknown|0-00|", "")];
    check(&ids, one(Uid1, Form::Uid1));
    check(&ids, one(Ieid3, Form::Ieid3));
    let numbers = [
        ("AB 12 34 56 C", "AB123456C"),
        ("900-00-1234|1947368.0", "900001234|1947368"),
        ("123-45-6789|1111111|XXX-XX-1234|***-**-1234|applied for", ""),
    ];
    check(&numbers, one(NationalIdNumber, Form::NationalIds));
}

#[test]
fn custom_strings_are_sorted_sets() {
    let cases = [("b-2**a 1; B 2|none", "A 1|B 2"), ("0.0 0.0", ""), ("52.35 4.9", "52 35 4 9")];
    check(&cases, one(CustomString1, Form::CustomString1));
    let reading = Reading { custom_types: [CustomType::Identifier; 6], ..Reading::default() };
    assert_eq!(read(&reading, &[(CustomString6, "b-2**a 1")], &[Form::CustomString6]), "A1|B2");
}

#[test]
fn any_jumble_gives_clean_forms() {
    let pieces = " ~-~/~.~:~|~**~@~(0)~+~0~1~31~99~1976~6542100~May~www.~.com~//~é~東~\0~x";
    let attributes = [Dob, DobYear, DobMonth, Phone, Email, Website, TaxNumber, Uid1, CustomString1];
    let lists = [Form::Phones, Form::Emails, Form::Websites, Form::WebsiteStems, Form::Uid1, Form::CustomString1];
    for cell in jumbles(pieces, 10_000) {
        let cells = attributes.map(|attribute| (attribute, cell.as_str()));
        let found = read(&Reading::default(), &cells, &lists);
        assert!(
            found.is_ascii() && !["||", "/|", "|/"].iter().any(|gap| found.contains(gap)),
            "{cell:?} gives {found}"
        );
    }
}
