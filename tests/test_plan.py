"""Plans: what they infer, what they save, and what a run counts."""

import pickle
from datetime import date
from pathlib import Path

import pyarrow as pa
import pytest
import samewise as sw
from hypothesis import given, settings
from hypothesis import strategies as st

PEOPLE = Path(__file__).parents[1] / "examples" / "people.csv"
SHARED_SSN = {"first_name": ["Luz", "Mateo"], "ssn": ["597-14-8203"] * 2}


def assert_saved_plan_agrees(data, config=None, **options):
    planned = sw.plan(data, config, **options)
    saved = planned.to_yaml()
    expected = sw.standardize(data, config, **options)
    assert planned.apply(data).equals(expected)
    assert sw.standardize(data, saved).equals(expected)
    assert sw.plan(data, saved).to_yaml() == saved


@pytest.mark.parametrize(
    "options",
    [{}, {"screens": False}, {"date_format": "DD/MM/YYYY"}, {"types": {"Program": "city", "SSN": "other"}}],
)
def test_a_saved_plan_gives_the_same_table(options):
    assert_saved_plan_agrees(PEOPLE, **options)


@pytest.mark.parametrize(
    "data",
    [
        {"Phone": ["4135550112"], "Cell": ["4135550147"], "first_name": ["Ann"]},
        {"dob": [date(1984, 3, 7)], "zip": [2057.0]},
        {"SSN": ["021473816"], "Social": ["583629047"], "ssn4": ["12"]},
        {"ssn": [], "dob": []},
    ],
)
def test_a_saved_plan_agrees_on_unusual_schemas(data):
    assert_saved_plan_agrees(data)


def test_a_saved_plan_agrees_on_headers_that_yaml_would_misread():
    headers = [
        "NO",
        "null",
        "007",
        "a: b",
        "#",
        " padded ",
        "it's",
        '"',
        "a\\b'",
        "a\nb\\",
        "\x85\u2028",
        "😀",
        "camelCase",
    ]
    assert_saved_plan_agrees({header: ["ware"] for header in headers}, types=dict.fromkeys(headers, "city"))


@settings(max_examples=25)
@given(st.lists(st.text(min_size=1, max_size=8), min_size=1, max_size=4, unique=True))
def test_a_saved_plan_agrees_on_any_header(headers):
    assert_saved_plan_agrees({header: ["0042"] for header in headers}, types=dict.fromkeys(headers, "street_number"))


@pytest.mark.parametrize("save", [lambda plan: plan, lambda plan: pickle.loads(pickle.dumps(plan))])
def test_applying_a_plan_infers_nothing(save):
    planned = save(sw.plan({"dob": ["27/03/1958"]}))
    later = {"dob": ["01/02/1990", "03/27/1958", "03/28/1958"], "zip": ["2057"] * 3}
    expected = {"dob": ["19900201", None, None], "zip": ["2057"] * 3}
    assert planned.apply(later).to_pydict() == sw.standardize(later, planned.to_yaml()).to_pydict() == expected


def test_a_plan_records_the_layout_of_dates_that_only_a_screen_reads():
    config = {"linkage_terms": {"linkage_fields": [{"name": "s", "type": "ssn"}]}}
    saved = sw.plan({"ssn": [""], "dob": ["27/03/1958"]}, config).to_yaml()
    # Read day first, these are no dates, and nothing tells the two people apart.
    later = {"ssn": ["597-14-8203"] * 2, "dob": ["03/27/1958", "03/28/1958"]}
    assert sw.standardize(later, config)["s"].to_pylist() == [None, None]
    assert sw.standardize(later, saved)["s"].to_pylist() == ["597148203"] * 2


@pytest.mark.parametrize(
    ("delimiter", "recorded"), [(";", ['csv_delimiter: ";"']), ("\t", ['csv_delimiter: "tab"']), (",", [])]
)
def test_a_plan_records_a_delimiter_other_than_the_comma(tmp_path, delimiter, recorded):
    path = tmp_path / "in.csv"
    path.write_text("city,zip\nware,1082\n".replace(",", delimiter))
    assert [line for line in sw.plan(path).to_yaml().splitlines() if "csv_delimiter" in line] == recorded
    assert_saved_plan_agrees(path)


def test_a_plan_holds_no_secret_and_no_value():
    config = {"connection": {"token": "hunter2"}, "linkage_terms": {"linkage_fields": [{"name": "s", "type": "ssn"}]}}
    saved = sw.plan(SHARED_SSN, config).to_yaml()
    assert saved.startswith("# samewise plan, format 1\nconnection: {}\n")
    assert [word for word in ("hunter2", "Mateo", "8203") if word in saved] == []


def test_a_plan_that_no_config_can_state_is_not_saved():
    config = {"linkage_terms": {"deduplicate": True, "linkage_fields": [{"name": "four", "type": "ssn4"}]}}
    planned = sw.plan(SHARED_SSN, config, screens=False)
    assert planned.apply(SHARED_SSN)["four"].to_pylist() == ["8203"] * 2
    with pytest.raises(sw.ConfigError, match="declare an ssn field too"):
        planned.to_yaml()


def test_a_plan_has_the_built_in_keys_that_its_columns_allow():
    assert 'name: "SSN + FN"' in sw.plan(SHARED_SSN).to_yaml()
    assert "linkage_keys: []" in sw.plan({"zip": []}).to_yaml()


def test_types_find_a_header_in_any_spelling():
    cleaned = sw.standardize(
        {"Given Name": ["zoë"], "City": ["ware"]}, types={"given_name": "first_name", "City": "other"}
    )
    assert cleaned.to_pydict() == {"Given Name": ["ZOE"], "City": ["ware"]}


@pytest.mark.parametrize(("name", "message"), [("Givn", "did you mean 'Given'"), ("", "a column with no name")])
def test_a_type_needs_a_named_column(name, message):
    with pytest.raises(sw.ConfigError, match=message):
        sw.plan({"Given": [], "": []}, types={name: "first_name"})


def test_a_column_with_a_fields_name_is_renamed_and_not_lost():
    result = sw.plan({"ssn": []}).run({"ssn": ["021473816"], "ssn4": ["mine"]})
    assert result.table.to_pydict() == {"ssn": ["021473816"], "ssn4": ["3816"], "ssn4_input": ["mine"]}
    assert result.summary.notes == ["'ssn4' is now 'ssn4_input', since a field has its name."]


def test_the_summary_accounts_for_every_cell():
    data = {
        "first_name": ["Luz", "Mateo", "John", "Baby", " ", None, "Ann"],
        "last_name": ["Paz", "Paz", "Doe", "Lee", "Lee", "Lee", "Lee"],
        "ssn": ["597-14-8203", "597148203", "XXX-XX-4471", "n/a", "900-12-3456", "", "021473816"],
        "Program": list("abcdefg"),
    }
    summary = sw.plan(data).run(data).summary
    counts = {it.name: (it.kept, it.blank, it.dropped_by_step, it.dropped_by_screen) for it in summary.fields}
    assert counts == {"first_name": (3, 2, 1, 1), "last_name": (7, 0, 0, 0), "ssn": (1, 1, 3, 2), "ssn4": (5, 1, 1, 0)}
    assert list(summary.fields[2].reasons.items()) == [
        ("masked, or not only digits", 2),
        ("held by more than one person", 2),
        ("an area never issued", 1),
    ]
    assert (summary.rows, summary.untouched) == (7, ["Program"])


def test_the_summary_counts_what_the_table_holds_and_progress_only_rises():
    done = []
    result = sw.plan(PEOPLE).run(PEOPLE, progress=done.append)
    for field in result.summary.fields:
        assert field.kept == result.table.num_rows - result.table[field.name].null_count
        assert sum(field.reasons.values()) == field.dropped_by_step + field.dropped_by_screen
    assert done == sorted(done)
    assert 0 < done[0] < done[-1] <= 1


def test_a_bad_cell_becomes_null_and_is_counted():
    data = pa.table({"zip": [b"\xff\xfe", b"\0", b"1" * (8 * 2**20 + 1), b"2057"]})
    result = sw.plan(data).run(data)
    assert result.table["zip"].to_pylist() == [None, None, None, "02057"]
    assert result.summary.fields[0].reasons == {"no digits": 2, "longer than 8 MiB": 1}


@pytest.mark.parametrize(
    "cell",
    [
        "021-47-3816",
        "XXX-XX-4471",
        "3/14/68",
        "March 14, 1968",
        "14-Mar-68",
        "(413) 555-0112",
        "mj@example.org",
        "1060",
        "42 Maple Street",
    ],
)
@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"types": {"Winifrid": "first_name"}},
        {"config": {"linkage_terms": {"linkage_fields": [{"name": "c", "type": "city"}]}}},
        {"config": sw.plan({"Winifrid": []}, types={"Winifrid": "street_number"}).to_yaml()},
    ],
    ids=["untyped", "mistyped", "unbound", "lacking"],
)
def test_no_error_lists_a_header_that_looks_like_data(cell, arguments):
    with pytest.raises(sw.SamewiseError, match="looks like data") as caught:
        sw.standardize({"Winifred": [], cell: []}, **arguments)
    assert "Winifred" not in str(caught.value)
    assert cell not in str(caught.value)


def test_no_summary_lists_a_header_that_looks_like_data():
    data = {"Winifred": ["Ann"], "413-555-0112": ["413-555-0147"], "Mobile": ["Home"]}
    shown = str(sw.plan(data).run(data).summary)
    assert "Left 2 columns alone. The header looks like data" in shown
    assert "Winifred" not in shown


def test_ordinary_headers_with_digits_are_listed():
    headers = ["Address 1", "Address Line 2", "2024", "Q1 2024", "ICD10", "1st Visit", "column_3", "FY2024"]
    with pytest.raises(sw.DataError) as caught:
        sw.standardize({header: [] for header in headers})
    assert ", ".join(map(repr, headers)) in str(caught.value)


def test_editing_one_plans_rule_leaves_the_defaults_alone():
    data = [{"fname": "Al", "lname": "Doe"}]
    sw.plan(data).fields[0].null_if_last_name["values"].append("AL")
    assert sw.standardize(data)["fname"].to_pylist() == ["AL"]


def test_two_types_for_one_column_are_refused():
    with pytest.raises(sw.ConfigError, match="'Given Name' is given two types"):
        sw.plan([{"Given Name": "Al"}], types={"Given Name": "first_name", "given_name": "last_name"})
