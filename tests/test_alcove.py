"""`samewise.alcove`, called as the reference's callers call it. The conformance cases cover binding and the rules."""

from copy import deepcopy
from types import MappingProxyType

import pytest
import samewise as sw
from samewise import alcove

pytestmark = pytest.mark.filterwarnings("error")


def step(function, **params):
    return {"function": function, "params": params}


def column(name, kind):
    return {"name": name, "type": kind, "role": "linkage", "isPayload": False}


METADATA = [
    column("Given", "first_name"),
    column("familyName", "last_name"),
    column("Born", "date_of_birth"),
    column("Cell", "phone_number"),
]
KEYS = [
    {"name": "either order", "elements": [{"field": "fn"}, {"field": "ln"}, {"field": "dob"}], "swap": ["fn", "ln"]},
    {
        "name": "surname part",
        "elements": [
            {"field": "ln", "transform": [step("split_on", delimiter=" ", includeOriginal=True)]},
            {"field": "fn", "transform": [step("substring", start=1, length=1)]},
            {"field": "dob", "generateFuzzyComparisons": "adjacent_years"},
        ],
    },
    {"name": "undated", "elements": [{"field": "fn"}, {"field": "tel"}], "condition": {"missingField": "dob"}},
]
TYPES = {"fn": "first_name", "ln": "last_name", "dob": "date_of_birth", "tel": "phone_number"}
TERMS = {"linkageFields": [{"name": name, "type": kind} for name, kind in TYPES.items()], "linkageKeys": KEYS}
ROWS = [
    {"Given": " Zoë", "familyName": "Diaz-Amato", "Born": "7.3.1984", "Cell": "(202) 555-0147"},
    {"Given": "John", "familyName": "Doe", "Born": "31.12.1957"},
]


@pytest.fixture
def dataset():
    standardization = alcove.get_default_standardization(METADATA, TERMS, date_input_format="DD.MM.YYYY")
    return alcove.build_standardized_dataset(standardization, ROWS, METADATA, TERMS)


def test_a_pipeline_gives_text_nothing_or_a_list():
    steps = alcove.default_steps_for_type("last_name")
    assert [alcove.run_pipeline(it, steps) for it in ("Muñoz Jr.", "Unknown", None)] == ["MUNOZ", None, None]
    assert alcove.run_pipeline("a", [step("split_on", delimiter="-")]) == ["a"]
    assert alcove.run_pipeline("a", (MappingProxyType({"function": "to_upper_case"}),)) == "A"


def test_steps_edited_between_calls_are_compiled_again():
    steps = [step("pad_left", length=1)]
    assert alcove.run_pipeline("", steps) == "0"
    steps[0]["params"]["length"] = 3
    assert alcove.run_pipeline("", steps) == "000"
    steps[0]["params"]["length"] = True
    with pytest.raises(sw.ConfigError, match="length"):
        alcove.run_pipeline("", steps)


def test_a_cell_that_is_not_text_is_refused_and_not_shown():
    for call in (
        lambda: alcove.run_pipeline(287654321, []),
        lambda: alcove.infer_date_format([287654321]),
        lambda: alcove.check_value_constraints({"name": "ssn", "type": "ssn"}, 287654321),
        lambda: alcove.build_standardized_dataset(None, [{"Cell": 287654321}], METADATA, TERMS),
        lambda: alcove.build_standardized_dataset(None, ["287654321"], METADATA, TERMS),
    ):
        with pytest.raises(sw.DataError, match="text") as raised:
            call()
        assert "287654321" not in str(raised.value)


def test_metadata_in_both_modes():
    ssn = {"name": "SSN #", "type": "ssn", "role": "linkage", "is_payload": False}
    notes = {"name": "Notes", "type": "other", "role": "payload", "is_payload": True}
    assert alcove.infer_metadata(["SSN #", "Notes"]) == [ssn]
    assert alcove.infer_metadata(["SSN #", "Notes"], [], "declaredOnly") == [ssn]
    assert alcove.infer_metadata(["SSN #", "Notes"], mode="direct") == [ssn, notes]


def test_the_date_vote_and_its_counts():
    values = ["27/03/1958", "01/02/1990", None, " ", "soon"]
    assert alcove.infer_date_format(values) == "DD/MM/YYYY"
    assert alcove.infer_date_format_with_counts(values) == {"format": "DD/MM/YYYY", "scanned": 3, "unparsed": 1}
    assert alcove.infer_date_format_with_counts([]) == {"format": None, "scanned": 0, "unparsed": 0}


def test_default_terms_keep_what_the_columns_supply():
    everything = alcove.get_default_linkage_terms("Clinic")
    assert (everything["identity"], len(everything["linkage_keys"])) == ("Clinic", 41)
    some = alcove.get_default_linkage_terms(None, [column("a", "ssn"), column("b", "date_of_birth")])
    assert [key["name"] for key in some["linkage_keys"]] == ["SSN + DOB"]
    assert [field["name"] for field in some["linkage_fields"]] == ["ssn", "date_of_birth"]
    assert "identity" not in some


def test_default_transformations_state_their_rules():
    fn, ln, dob, tel = alcove.get_default_standardization(METADATA, TERMS, "YYYY-MM-DD")
    assert fn["null_if_last_name"] == {"values": ["JOHN", "JANE"], "last_names": ["DOE"]}
    assert ln == {"output": "ln", "input": "familyName", "steps": alcove.default_steps_for_type("last_name")}
    assert dob["steps"] == alcove.default_steps_for_type("date_of_birth", date_input_format="YYYY-MM-DD")
    assert dob["steps"][2]["params"]["input_format"] == "YYYY-MM-DD"
    assert tel["max_people_per_value"] == 5
    assert alcove.get_default_standardization([], TERMS) == []


def test_editing_a_result_changes_no_later_one():
    first = alcove.get_default_standardization(METADATA, TERMS)
    kept = deepcopy(first)
    first[0]["null_if_last_name"]["values"].clear()
    first[1]["steps"].clear()
    assert alcove.get_default_standardization(METADATA, TERMS) == kept


def test_a_dataset_gives_lists_of_values(dataset):
    assert {name: [dataset.get_field(name).get(row) for row in (0, 1)] for name in dataset.field_names} == {
        "fn": [["ZOE"], []],
        "ln": [["DIAZ AMATO"], ["DOE"]],
        "dob": [["19840307"], ["19571231"]],
        "tel": [["2025550147"], []],
    }
    assert dataset.get_field("ssn") is None
    for row in (-1, 2):
        with pytest.raises(IndexError):
            dataset.get_field("fn").get(row)


def test_key_strings(dataset):
    def strings(key, row=0, is_receiver=False):
        return alcove.build_key_strings(KEYS[key], dataset, row, is_receiver)

    parts = ["DIAZ AMATOZ", "DIAZZ", "AMATOZ"]
    assert strings(0) == ["DIAZ AMATOZOE19840307"]
    assert strings(1) == [f"{part}19840307" for part in parts]
    assert strings(1, is_receiver=True) == [f"{part}{year}0307" for part in parts for year in (1984, 1983, 1985)]
    assert strings(2) == ["ZOE2025550147"]
    assert strings(0, row=1) is None


def test_a_key_on_an_unbound_field_has_no_strings():
    dataset = alcove.build_standardized_dataset(None, ROWS, METADATA[:3], TERMS)
    assert alcove.build_key_strings(KEYS[2], dataset, 0) is None
    nothing_bound = alcove.build_standardized_dataset(None, ROWS, [], TERMS)
    assert (nothing_bound.field_names, nothing_bound.key_strings(KEYS[0])) == ([], [None, None])
    assert alcove.build_standardized_dataset(None, [], METADATA, TERMS).key_strings(KEYS[0]) == []


def test_nothing_is_repaired_or_warned_of():
    rows = [{"dob": "1984-03-07 00:00:00", "zip": "2057.0", "fname": "MuÃ±iz"}]
    fields = [{"name": kind, "type": kind} for kind in ("date_of_birth", "zip_code", "first_name")]
    dataset = alcove.build_standardized_dataset(None, rows, None, {"linkage_fields": fields})
    assert [dataset.get_field(name).get(0) for name in dataset.field_names] == [[], ["20570"], ["MUAIZ"]]


def test_headers_are_matched_exactly():
    metadata = [column(" Given", "first_name"), column("Given", "last_name")]
    dataset = alcove.build_standardized_dataset(None, [{"Given": "Li"}], metadata, TERMS)
    assert [dataset.get_field(name).get(0) for name in ("fn", "ln")] == [[], ["LI"]]


def test_verdicts():
    dead = {"name": "dead", "elements": [{"field": "fn", "transform": [step("substring", start=0, length=1)]}]}
    terms = {**TERMS, "linkageKeys": [*KEYS, dead]}
    expected = {
        "either order": "satisfiable",
        "surname part": "satisfiable",
        "undated": "unsatisfiable",
        "dead": "dead",
    }
    assert alcove.decide_linkage_terms_verdict(["fname", "lname", "dob"], terms) == expected
    assert alcove.decide_linkage_terms_verdict(["Given", "familyName", "Born"], terms, None, METADATA) == expected
    authored = [{"output": "tel", "input": "Pager"}]
    assert alcove.decide_linkage_terms_verdict(["fname", "Pager"], terms, authored)["undated"] == "satisfiable"


def test_each_faulty_transformation_has_a_message():
    good = {"output": "fn", "input": "Given"}
    faulty = [{"output": "nickname", "input": "a"}, {"output": "ln", "input": "b", "steps": [step("shout")]}]
    assert alcove.validate_standardization_against_terms([good], TERMS) == []
    first, second = alcove.validate_standardization_against_terms([good, *faulty], TERMS)
    assert first.startswith("standardization[1].output: unknown linkage field 'nickname'")
    assert second.startswith("standardization[2].steps") and "shout" in second
    (repeat,) = alcove.validate_standardization_against_terms([good, good], TERMS)
    assert "used twice" in repeat


def test_constraints():
    field = {"name": "fn", "type": "first_name", "constraints": {"allowedCharacters": "A-Z ", "exclude": ["R2"]}}
    assert alcove.check_value_constraints(field, "MARY JANE") == []
    assert alcove.check_value_constraints(field, "R2") == ["exclude", "allowed_characters"]


@pytest.fixture
def load(tmp_path):
    def load(contents, **options):
        (tmp_path / "in.csv").write_bytes(contents)
        return alcove.load_csv_file(tmp_path / "in.csv", **options)

    return load


def test_a_csv_file_is_read_as_it_stands(load):
    assert load(b'\xef\xbb\xbf N\x01ame ,Note\r\n\r\n Zo\xeb ,"a ""b""\r\nc" \r\n,\r\n') == {
        "header": [" Name ", "Note"],
        "rows": [{" Name ": " Zo\ufffd ", "Note": 'a "b"\r\nc'}, {" Name ": "", "Note": ""}],
    }
    assert load(b'a\n""\n \n')["rows"] == [{"a": " "}]
    assert load(b"a,a,a_1,a\n")["header"] == ["a", "a_2", "a_1", "a_3"]


def test_a_delimiter_is_guessed_only_when_asked(load):
    assert load(b"a;b\n1;2\n")["header"] == ["a;b"]
    assert load(b"a;b\n1;2\n", delimiter="detect")["header"] == ["a", "b"]
    assert load(b"a\tb\n1\t2\n", delimiter="tab")["header"] == ["a", "b"]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"a,b\nLi\n", "row 2 has 1 cell, but the header has 2"),
        (b'a,b\n1,2\n"Li,3\n', "row 3 has a quote that is never closed"),
        (b"a,b\n1," + b"2" * 20, "row 2 is longer than the limit of 20 bytes"),
    ],
)
def test_one_bad_row_refuses_the_file(load, contents, message):
    with pytest.raises(sw.DataError, match=message):
        load(contents, byte_ceiling=20)
