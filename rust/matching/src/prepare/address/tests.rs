use super::Addresses;
use crate::attribute::Attribute::{self, *};
use crate::prepare::testing::{check, forms, jumbles};
use crate::record::Form;

const PARTS: &[Form] = &[Form::Premise, Form::Unit, Form::Street, Form::StreetType];
const LINES: &[Form] = &[Form::Lines, Form::Line1Distilled, Form::Line2Distilled, Form::Line3Distilled];
const PLACE: &[Form] = &[Form::City, Form::AdminArea, Form::PostalCode, Form::Country];

fn read(cells: &[(Attribute, &str)], wanted: &[Form]) -> String {
    forms(cells, wanted, |raw, out| Addresses::default().prepare(raw, out))
}

/// `~` separates the lines.
fn lines(text: &str, wanted: &[Form]) -> String {
    let cells: Vec<_> = super::LINES.into_iter().zip(text.split('~')).chain([(City, "Ely")]).collect();
    read(&cells, wanted)
}

#[test]
fn the_house_number_is_found_first_or_last() {
    let cases = [
        ("014 high St", "14//HIGH/ST"),
        ("12-A Elm Road", "12A//ELM/RD"),
        ("12 B Elm Road", "12B//ELM/RD"),
        ("12Elm Road", "12//ELM/RD"),
        ("#12 Elm Road", "12//ELM/RD"),
        ("No. 12 Elm Road", "12//ELM/RD"),
        ("48½ Elm Road", "48 1 2//ELM/RD"),
        ("Rose Cottage~12 Elm Road", "12//ELM/RD"),
        ("Rose Cottage 12 Elm Road", "12//ELM/RD"),
        ("Heinrichboeckingstr 10-14", "10 14//HEINRICHBOECKING/ST"),
        ("Hauptstraße 5 a", "5A//HAUPT/ST"),
        ("Hauptstr.5a", "5A//HAUPT/ST"),
        ("Hogskoleringen 5", "5//HOGSKOLERINGEN/"),
        ("Storgatan 12", "12//STOR/GATA"),
        ("12 bis, rue de la Paix", "12BIS//PAIX/RUE"),
        ("Calle de Alcalá, nº 5", "5//ALCALA/CALLE"),
        ("Via 4 Novembre 12", "12//4 NOVEMBRE/VIA"),
        ("Straße des 17. Juni 135", "135//ST DES 17 JUNI/"),
        ("Atatürk Cad. No:7 Daire 3", "7/3/ATATURK/CAD"),
        ("ул. Ленина, д. 5, кв. 12", "5/12/LENINA/UL"),
        ("Οδός Ερμού 10", "10//ERMOU/ODOS"),
        ("Highway 61", "//61/HWY"),
        ("21001 State Route 739~7", "21001//STATE 739/RTE"),
        ("P.O. Box 0012", "BOX 12///"),
        ("Postfach 10 20 30", "BOX 102030///"),
        ("PO Box 9~12 Elm Road", "12//ELM/RD"),
    ];
    check(&cases, |text| lines(text, PARTS));
}

#[test]
fn units_are_found_with_or_without_a_word() {
    let cases = [
        ("12 Elm St #4", "12/4/ELM/ST"),
        ("12 Elm St Apt. 6-B", "12/6B/ELM/ST"),
        ("12 Elm St, Apt #B-6", "12/B6/ELM/ST"),
        ("12 Elm St Unit E", "12/E/ELM/ST"),
        ("12 Elm St No. 4", "12/4/ELM/ST"),
        ("12 Elm St 4B", "12/4B/ELM/ST"),
        ("12 Elm St~Suite1", "12/1/ELM/ST"),
        ("12 Elm St, 2nd Floor", "12/2/ELM/ST"),
        ("12 Elm St Fl 2 Ste 200", "12/200/ELM/ST"),
        ("12 Elm St Rear", "12/REAR/ELM/ST"),
        ("Apt Y302~1605 Sherington Ave", "1605/Y302/SHERINGTON/AVE"),
        ("Flat 1, 296 The Science Park~Milton Road", "296/1/SCIENCE PARK/"),
        ("Flat 1 296 Milton Road", "296/1/MILTON/RD"),
        ("Block 16~Dunsinane Avenue", "/16/DUNSINANE/AVE"),
        ("Unit 12 Folkes Road", "/12/FOLKES/RD"),
        ("Flat 2 A Elm Road", "/2A/ELM/RD"),
        ("3/45 Smith St", "45/3/SMITH/ST"),
        ("Mozartgasse 45/3", "45/3/MOZART/GASSE"),
        ("Calle Mayor 5, 3º B", "5/3B/MAYOR/CALLE"),
        ("7 Flat Rock Rd", "7//FLAT ROCK/RD"),
    ];
    check(&cases, |text| lines(text, PARTS));
    assert_eq!(read(&[(Address1, "4-123 Main St"), (Country, "Canada")], PARTS), "123/4/MAIN/ST");
}

#[test]
fn a_street_keeps_its_name() {
    let cases = [
        ("5 North First Street", "5//N 1/ST"),
        ("5 N. 1st St.", "5//N 1/ST"),
        ("124 E. 113 St.", "124//E 113/ST"),
        ("10699 S 450 E", "10699//S 450 E/"),
        ("5 Cottage Grove", "5//COTTAGE GROVE/GROVE"),
        ("5 Cottage Grv Ave", "5//COTTAGE GROVE/AVE"),
        ("West 79th Street", "//W 79/ST"),
        ("5 Court Street", "5//CT/ST"),
        ("5 North St", "5//N/ST"),
        ("5 E St", "5//E/ST"),
        ("5 A St", "5//A/ST"),
        ("5 Avenue B", "5//B/AVE"),
        ("5 The Crescent", "5//CRES/CRES"),
        ("5 Avenue Road", "5//AVE/RD"),
        ("5 Earls Court Road", "5//EARLS CT/RD"),
        ("5 W St Johns", "5//W ST JOHNS/"),
        ("5 Saint Johns Ave", "5//ST JOHNS/AVE"),
        ("5 rue St Denis", "5//ST DENIS/RUE"),
        ("5 Main St N.W.", "5//MAIN NW/ST"),
        ("5 Quail Crk", "5//QUAIL CREEK/"),
        ("5 Lake Street Evanston", "5//LAKE/ST"),
        ("Blyth House~Hordern Road", "//HORDERN/RD"),
    ];
    check(&cases, |text| lines(text, PARTS));
}

#[test]
fn lines_keep_their_places() {
    let cases = [
        ("2529 Cincinnati Street~APT 6", "2529 CINCINNATI ST|UNIT 6/2529 CINCINNATI/6/"),
        ("The Science Pk~~Blyth Hse~Ely Rd", "THE SCIENCE PARK||BLYTH HOUSE|ELY RD/SCIENCE PARK//BLYTH HOUSE ELY"),
        ("Unknown~Milton Road", "|MILTON RD//MILTON/"),
        ("n/a~-", "///"),
    ];
    check(&cases, |text| lines(text, LINES));
}

#[test]
fn a_whole_address_gives_up_its_locality() {
    let cases = [
        ("12 Oak Ct, Hartford, CT 06101-1234, USA", "12//OAK/CT/HARTFORD/CT/061011234/US"),
        ("12 Oak Ct Hartford CT 06101", "12//OAK/CT/HARTFORD/CT/06101/"),
        ("12 Oak Ct 06101", "12//OAK/CT///06101/"),
        ("12 Oak Ct", "12//OAK/CT////"),
        ("12 Main St NE", "12//MAIN NE/ST////"),
        ("12 Main St St Louis Missouri", "12//MAIN/ST/ST LOUIS/MO//"),
        ("12 Main St, Miami, FL 33101", "12//MAIN/ST/MIAMI/FL/33101/"),
        ("12 Main St, Omaha, NE 68102", "12//MAIN/ST/OMAHA/NE/68102/"),
        ("12 Main St, Santa Fe, New Mexico", "12//MAIN/ST/SANTA FE/NM//"),
        ("12 Main St, Atlanta, Georgia", "12//MAIN/ST/ATLANTA/GA//"),
        ("12 Main St, Washington", "12//MAIN/ST/WASHINGTON///"),
        ("12 Main St Apt 1204", "12/1204/MAIN/ST////"),
        ("12 Main St Apt B Salem OR", "12/B/MAIN/ST/SALEM/OR//"),
        ("PO Box 12345, Austin, TX", "BOX 12345////AUSTIN/TX//"),
        ("Springfield, IL 62701", "////SPRINGFIELD/IL/62701/"),
        ("Flat 2, 9 Mill Road, Cambridge, CB1 4TH, England", "9/2/MILL/RD/CAMBRIDGE//CB14TH/GB"),
        ("9 Mill Road, Ely, Cambridgeshire, CB7 4AA", "9//MILL/RD/ELY/CAMBRIDGESHIRE/CB74AA/"),
        ("9 King St W, Toronto, ON M5H 1A1, Canada", "9//KING W/ST/TORONTO/ON/M5H1A1/CA"),
        ("9 George St Sydney NSW 2000", "9//GEORGE/ST/SYDNEY/NSW/2000/"),
        ("Hauptstr. 5, 10115 Berlin, Deutschland", "5//HAUPT/ST/BERLIN//10115/DE"),
        ("Hauptstraße 5 D-10115 Berlin", "5//HAUPT/ST/BERLIN//10115/"),
        ("12, rue de la Paix, 75002 Paris", "12//PAIX/RUE/PARIS//75002/"),
        ("Via Roma 1, 20121 Milano (MI), Italia", "1//ROMA/VIA/MILANO/MI/20121/IT"),
        ("Kerkstraat 1, 1017 GA Amsterdam", "1//KERK/ST/AMSTERDAM//1017GA/"),
        ("Storgatan 1, 114 55 Stockholm", "1//STOR/GATA/STOCKHOLM//11455/"),
        ("Rua Augusta, 1500, São Paulo - SP, 01304-001", "1500//AUGUSTA/RUA/SAO PAULO/SP/01304001/"),
        ("Rua Augusta, 1500, Santos", "1500//AUGUSTA/RUA/SANTOS///"),
    ];
    check(&cases, |text| read(&[(FullAddress, text)], &[PARTS, PLACE].concat()));
}

#[test]
fn every_layout_gives_the_same_forms() {
    let all = [PARTS, LINES, PLACE].concat();
    let place = [(City, "Palo Alto"), (AdminArea, "California"), (PostalCode, "94303")];
    let with_place = |cells: &[(Attribute, &str)]| read(&[cells, &place].concat(), &all);
    let expected = with_place(&[(Address1, "1201 Beech Street"), (Address2, "Apt 4F")]);
    assert_eq!(with_place(&[(StreetNumber, "1201.0"), (StreetName, "Beech St"), (Unit, "4-F")]), expected);
    assert_eq!(with_place(&[(StreetNumber, "1201"), (Address1, "1201 Beech St"), (Unit, "#4F")]), expected);
    assert_eq!(with_place(&[(Address1, "1201 Beech St\nFlat 4F")]), expected);
    assert_eq!(read(&[(FullAddress, "1201 Beech St, Apt 4F, Palo Alto, CA 94303")], &all), expected);
    assert_eq!(read(&[(FullAddress, "1201 Beech St #4F Palo Alto CA 94303")], &all), expected);
    assert_eq!(read(&[(Address1, "1201 Beech St Apt 4F\nPalo Alto, CA 94303")], &all), expected);
    let german = read(&[(Address1, "Hauptstr. 5")], &all);
    assert_eq!(read(&[(StreetNumber, "5"), (StreetName, "Hauptstraße")], &all), german);
    assert_eq!(read(&[(PoBox, "12")], &all), read(&[(Address1, "Post Office Box 12")], &all));
}

#[test]
fn places_are_standardized() {
    let one = |attribute: Attribute, form: Form| move |text: &str| read(&[(attribute, text)], &[form]);
    let codes = [("cb4 0Wd", "CB40WD"), ("2057.0", "2057"), ("94303-0000", "94303"), ("D-10115", "10115")];
    check(&codes, one(PostalCode, Form::PostalCode));
    check(&[("00000", ""), ("99999-9999", ""), ("N/A", ""), ("1111", "1111")], one(PostalCode, Form::PostalCode));
    let countries = [("U.K.", "GB"), ("Norway", "NO"), ("États-Unis", "US"), ("DEU", "DE"), ("日本", "JP")];
    check(&countries, one(Country, Form::Country));
    check(&[("Atlantis", "ATLANTIS"), ("unknown", "")], one(Country, Form::Country));
    check(&[("ILLINOIS", "IL"), ("Québec", "QC"), ("Saarland", "SAARLAND")], one(AdminArea, Form::AdminArea));
    check(&[("Saint-Louis", "ST LOUIS"), ("O Fallon", "OFALLON"), ("Ft. Worth", "FORT WORTH")], one(City, Form::City));
    assert_eq!(read(&[(PostalCode, "2057.0"), (AdminArea, "MA")], &[Form::PostalCode]), "02057");
}

#[test]
fn any_jumble_gives_clean_forms() {
    let pieces =
        " ~ ~ ~, ~-~/~#~\n~.~1~12~0~2nd~94303~CB1 2AB~A~N~D~St~Rue ~de ~Apt ~Floor~Box ~No ~Main~weg~CA~UK~The~½~é~東";
    let (all, mut addresses) = ([PARTS, LINES, PLACE].concat(), Addresses::default());
    let cells: Vec<String> = jumbles(pieces, 20_000).collect();
    for (at, cells) in cells.windows(3).enumerate() {
        let layouts =
            [[FullAddress, Unit, Country], [StreetNumber, StreetName, PoBox], [Address1, Address3, PostalCode]];
        let cells: Vec<_> =
            layouts[at % 3].into_iter().zip(cells.iter().map(String::as_str)).take(1 + at / 3 % 3).collect();
        let found = forms(&cells, &all, |raw, out| addresses.prepare(raw, out));
        let words_are_whole =
            found.split(['/', '|']).all(|form| form.is_empty() || !form.split(' ').any(str::is_empty));
        assert!(found.is_ascii() && words_are_whole, "{cells:?} gives {found}");
    }
}
