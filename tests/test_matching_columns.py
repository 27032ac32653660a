"""How a table's columns, ids and dates are read."""

import pyarrow as pa
import pytest
import samewise as sw
from samewise.matching.columns import checked_columns, map_columns

# Each header, and after `=` its attribute if it has one.
LAYOUTS = {
    "individual: Salesforce": """
        Contact ID; Account ID; Account Name=accountname; Salutation=title; First Name=firstname; Last Name=lastname;
        Other Street; Other City; Other Country; Mailing Street=address1; Mailing City=city;
        Mailing State/Province=adminarea; Mailing Zip/Postal Code=postalcode; Phone=phone; Mobile=phone; Fax;
        Home Phone=phone; Other Phone=phone; Assistant Phone; Asst. Phone; Assistant; Email=email; Birthdate=dob;
        Contact Owner; Owner Email; Email Opt Out; Created Date
    """,
    "individual: Dynamics": """
        contactid; fullname=fullname; jobtitle; telephone1=phone; mobilephone=phone; emailaddress1=email;
        address2_line1; address2_city; address1_line1=address1; address1_line2=address2; address1_city=city;
        address1_stateorprovince=adminarea; address1_postalcode=postalcode; address1_name; spousesname
    """,
    "individual: Dynamics labels": """
        Full Name=fullname; Company Name=accountname; Business Phone=phone; Address 2; Address 1: Street 1=address1;
        Address 1: ZIP/Postal Code=postalcode; Address 1: Country/Region=country
    """,
    "individual: payroll": """
        ssn=nationalidnumber; given_name=firstname; middle_initial=middlename; sex=gender; tax_year;
        mailing_address_street_number=streetnumber; mailing_address_street_name=streetname; employer_city;
        mailing_address_unit_number=unit; mailing_address_po_box=pobox; mailing_address_zipcode=postalcode
    """,
    "individual: shop": """
        Billing First Name=firstname; Shipping First Name; Shipping Zip; Shipping City; Billing Address 1=address1;
        Billing Address 2=address2; Billing City=city; Country=country
    """,
    "individual: plain": """
        name=fullname; soc_sec_id=nationalidnumber; street_address=address1; Town=city; Shipping City
    """,
    "individual: two surnames": """
        Name=firstname; Apellido 1=lastname; Apellido 2=lastname; Address=fulladdress
    """,
    "individual: remarks": """
        Name=fullname; DOB (DD/MM/YYYY)=dob; Email (optional)=email; E-mail 2 Address=email; Phone 1 - Value=phone;
        Phone (Assistant); ssn4
    """,
    "individual: two people": """
        First Name 1=firstname; Last Name 1=lastname; First Name 2; Last Name 2
    """,
    "individual: date in parts": """
        birth_day=dobday; birth_month=dobmonth; birth_year=dobyear
    """,
    "individual: Spanish": """
        Nombre=firstname; Apellido Paterno=lastname; Apellido Materno=lastname; Celular=phone
    """,
    "individual: Portuguese": "Nome=fullname; CPF=nationalidnumber",
    "individual: French": "Nom=lastname; Prénom=firstname",
    "individual: Japanese": "姓=lastname; 名=firstname; 生年月日=dob; 住所=address1; 郵便番号=postalcode",
    "individual: Korean": "이름=fullname; 생년월일=dob; 전화번호=phone",
    "individual: Greek": "Όνομα=firstname; ΕΠΩΝΥΜΟ=lastname",
    "individual: Arabic": "الاسم=fullname; تاريخ الميلاد=dob",
    "entity: codes": "Vendor; Vendor Name=name",
    "entity: contacts": "Name; Company=name",
    "entity: accounts": """
        Account ID; Account Name=name; Parent Account; Contact Name; First Name; Website=website;
        Billing Street=address1; Billing City=city; Shipping Street; Shipping City; Account Phone=phone;
        VAT No.=vatnumber
    """,
    "entity: sites": """
        Site name=name; Address=address1; Zip=postalcode; Phone=phone
    """,
    "address: parts": """
        Name; House No=streetnumber; Street=address1; Apt=unit; Post Code=postalcode
    """,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_everyday_headers(layout):
    columns = [column.strip().partition("=") for column in LAYOUTS[layout].split(";")]
    mapped = map_columns([name for name, _, _ in columns], layout.partition(":")[0], {})
    assert mapped == {name: attribute for name, _, attribute in columns if attribute}


def test_a_named_column_replaces_an_inferred_one_but_adds_to_alternatives():
    given = checked_columns({"holder": "name", "Line 9": "phone_number", "City": "ignore"}, "entity")
    mapped = map_columns(["Name", "holder", "Phone", "Line 9", "City"], "entity", given)
    assert mapped == {"holder": "name", "Line 9": "phone", "Phone": "phone"}


def keys(table, method, **arguments):
    found = sw.generate_keys(table, key_profile=method, **arguments)["keyvalue"].to_pylist()
    return [key.split("^", 1)[1] for key in found]


def test_columns_of_one_attribute_are_joined_in_the_order_given():
    table = {"a": ["Soto"], "b": ["Ruiz"], "firstname": ["Ana"]}
    assert keys(table, "GNW1FNL0", columns={"b": "lastname", "a": "lastname"}) == ["ANA^RUIZSOTO"]


@pytest.mark.parametrize("kind", [pa.large_string(), pa.string_view(), pa.dictionary(pa.int8(), pa.string())])
def test_any_layout_of_text_is_read(kind):
    def column(*chunks):
        return pa.chunked_array([pa.array(chunk, kind) for chunk in chunks])

    table = pa.table({"id": column(["a"], ["b", "c"]), "phone": column(["413 555 0112", None], [], ["413 555 0147"])})
    found = sw.generate_keys(table, key_profile="PNR6^1")
    assert (found["id"].to_pylist(), found["keyvalue"].to_pylist()) == (["a", "c"], ["PNR6^550112", "PNR6^550147"])


def test_a_list_holds_alternatives():
    assert keys({"phone": [[4135550112, None, 4135550147], None, []]}, "PNR6") == ["550112", "550147"]


@pytest.mark.parametrize(
    ("telling", "options", "expected"),
    [("25/12/1980", {}, "19800403"), ("12/25/1980", {}, "19800304"), ("25/12/1980", {"dayfirst": "N"}, "19800304")],
)
def test_the_order_of_dates_is_inferred_from_all_of_a_column(telling, options, expected):
    table = {"dob": ["03/04/1980"] * 20_000 + [telling], "fullname": ["Ivo Lund"] * 20_001}
    assert keys(table, "DBX0GNL1FNL1", options=options)[0].startswith(expected)


def test_the_default_id_is_the_first_identifier_that_is_unique_and_complete():
    table = {"soc_sec_id": ["1", "2"], "Account ID": ["a", "a"], "Lead ID": ["x", " "], "phone": ["413 555 0112"] * 2}
    assert sw.generate_keys(table, key_profile="PNR6")["id"].to_pylist() == [0, 1]
    assert sw.generate_keys({**table, "contactId": ["p", "q"]}, key_profile="PNR6")["id"].to_pylist() == ["p", "q"]


def test_repeated_and_missing_ids_are_refused_with_counts_and_rows():
    table = {"ref": ["K7", "K8", "K7", None, "K7"], "fullname": ["Ivo Lund"] * 5}
    with pytest.raises(sw.DataError, match=r"1 missing id \(row 4\b.* 2 repeated ids \(rows 3, 5\b") as refusal:
        sw.generate_keys(table, id="ref")
    assert "K7" not in str(refusal.value)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"columns": {"Kinn": "lastname"}}, "no column 'Kinn'.*'Kin'"),
        ({"columns": {"Kin": "lastnam"}}, "'lastname'"),
        ({"id": "ref"}, "no column 'ref'"),
        ({"threads": 0}, "threads"),
    ],
)
def test_wrong_arguments_are_refused(arguments, message):
    with pytest.raises(sw.ConfigError, match=message):
        sw.generate_keys({"Kin": ["Lund"]}, **arguments)
