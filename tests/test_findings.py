"""Each finding is raised by its fault, with a count and no value, and none is raised by clean data."""

import subprocess
import sys
import warnings

import pyarrow as pa
import pyarrow.csv
import pytest
import samewise as sw
from clients import clients, spelled

PEOPLE = clients()
CLEAN = spelled(PEOPLE)


def findings(rows, config=None, **options):
    return {(it.kind, it.column): it for it in sw.plan(rows, config, **options).run(rows).findings}


def with_cells(column, value, count):
    return [{**row, column: value} if 10 <= at < 10 + count else row for at, row in enumerate(CLEAN)]


def early_days(date):
    return f"{date.month}/{date.day % 12 + 1}/{date.year}"


@pytest.mark.parametrize(
    ("kind", "column", "value", "count"),
    [
        ("mixed_date_layouts", "DOB", "1984-03-07", 7),
        ("mixed_date_layouts", "DOB", "27/03/1984", 7),
        ("mixed_date_layouts", "DOB", "March 7, 1984", 7),
        ("mixed_date_layouts", "DOB", "03/07/1984 10:15", 7),
        ("two_digit_years", "DOB", "03/27/58", 7),
        ("two_digit_years", "DOB", "27MAR58", 7),
        ("scientific_notation", "Phone", "4.135550113E9", 7),
        ("scientific_notation", "Client ID", "2.04817E16", 7),
        ("decimal_numbers", "ZIP", "2057,0", 7),
        ("decimal_numbers", "ZIP", "2,057.00", 7),
        ("short_zip_plus_4", "ZIP", "2057 1234", 7),
        ("double_encoding", "Last Name", "Mu√±iz", 7),
        ("double_encoding", "Last Name", "muã±iz", 7),
        ("double_encoding", "Last Name", "Mu?iz", 7),
        ("day_numbers", "DOB", "30748", 7),
        ("many_lines", "Last Name", "Quill,1\nK-9,Ann,Vex\nK-10,Bo,Yul", 1),
        ("scientific_notation", "Client ID", "2.04817E+16", 7),
        ("scientific_notation", "Phone", "2.02555E+09", 7),
        ("decimal_numbers", "ZIP", "2057.0", 7),
        ("short_zip_plus_4", "ZIP", "20571234", 7),
        ("double_encoding", "Last Name", "MuÃ±iz", 7),
        ("double_encoding", "Last Name", "Oâ€™Brien", 7),
        ("html_entities", "Last Name", "O&#39;Brien", 7),
        ("html_entities", "First Name", "Jos&eacute;", 7),
        ("non_latin_names", "Last Name", "Иванов", 7),
        ("non_latin_names", "First Name", "小明", 7),
        ("frequent_filler", "DOB", "11/11/1911", 40),
        ("frequent_filler", "First Name", "Notgiven", 200),
        ("heavy_loss", "Phone", "555-0147", 101),
    ],
)
def test_a_fault_is_found_and_counted(kind, column, value, count):
    found = findings(with_cells(column, value, count))
    assert found[kind, column].count == count
    assert {column for _, column in found} == {column}
    if value not in ("2.04817E+16", "MuÃ±iz"):
        assert value not in str(found[kind, column])


@pytest.mark.parametrize(
    ("column", "value", "count"),
    [
        ("DOB", "02/30/1984", 7),
        ("DOB", "unknown", 7),
        ("DOB", "0000-00-00", 7),
        ("DOB", "00/00/00", 7),
        ("DOB", "99999999", 7),
        ("ZIP", "60,000", 7),
        ("Last Name", "Conceição?", 7),
        ("DOB", "01/01/1970", 80),
        ("Last Name", "Mary\r\nJane", 7),
        ("Last Name", "SÃO ÅSE Ñuñez", 7),
        ("Last Name", "Kaʻiulani Oʼbrien", 7),
        ("Last Name", "Smith & Sons; Ltd", 7),
        ("ZIP", "020571234", 7),
        ("Phone", "555-0147", 100),
        ("Phone", "", 900),
    ],
)
def test_what_only_resembles_a_fault_is_not_reported(column, value, count):
    assert findings(with_cells(column, value, count)) == {}


def test_clean_data_raises_nothing():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert sw.standardize(CLEAN, strict=True).num_rows == len(CLEAN)


def test_an_unsettled_order_is_reported_until_it_is_given_even_through_a_saved_plan():
    rows = spelled(PEOPLE, DOB=early_days)
    assert findings(rows)["ambiguous_dates", "DOB"].count == len(rows)
    assert list(findings(rows, sw.plan(rows).to_yaml())) == [("ambiguous_dates", "DOB")]
    assert sw.plan(rows).unsettled_dates == {"DOB"}
    assert findings(rows, date_format="DD/MM/YYYY") == {}
    assert findings(rows, sw.plan(rows, date_format="MM/DD/YYYY").to_yaml()) == {}


def test_dates_in_other_layouts_are_counted_exactly():
    strays = ["27/03/1984"] * 3 + ["03-07-1984"] * 2 + ["00/00/0000"] * 4 + ["0000-00-00"] * 5 + ["02/30/1984"]
    found = findings({"DOB": ["03/27/1984"] * 20 + strays})["mixed_date_layouts", "DOB"]
    assert found.count == 5
    assert "some that were kept may have day and month the wrong way round" in found.message
    assert findings({"DOB": ["19840327"] * 20 + ["03271984", "19840230"]})["mixed_date_layouts", "DOB"].count == 1


def test_a_year_that_could_stand_at_either_end_is_unsettled():
    children = {"DOB": ["09-03-17", "14-11-02", "21-06-25"]}
    assert list(findings(children, latest_birth_year=2026)) == [("ambiguous_dates", "DOB")]
    assert sw.plan(children).fingerprint().code is None
    assert sw.standardize(children, date_format="YY-MM-DD")["DOB"][0].as_py() == "20090317"
    assert not sw.plan({"DOB": [*children["DOB"], "27-03-58"]}).unsettled_dates


def test_a_header_like_a_value_does_not_hide_an_untyped_column():
    assert list(findings({"First Name": ["Ann"], "Surname": ["Lee"], "2024-01": ["413-555-0112"]})) == [
        ("untyped_column", "Surname")
    ]


def test_a_guessed_century_is_reported_until_it_is_given():
    rows = spelled(PEOPLE, DOB=lambda date: f"{date:%m/%d/%y}")
    assert findings(rows)["two_digit_years", "DOB"].count == len(rows)
    assert findings(rows, spec_only=True)["two_digit_years", "DOB"].count == len(rows)
    assert findings(rows, latest_birth_year=2026) == {}


def test_a_spelling_that_a_repair_would_mend_is_reported_where_none_may_be_added():
    rows = spelled(PEOPLE, DOB=lambda date: f"{date} 00:00:00", ZIP=lambda digits: f"{int(digits)}.0")
    assert findings(rows) == {}
    for found in (findings(rows, spec_only=True), findings(rows, sw.plan(CLEAN).to_yaml())):
        assert found["unread_dates", "DOB"].count == found["decimal_numbers", "ZIP"].count == len(rows)


@pytest.mark.parametrize(
    ("header", "source", "kind"),
    [
        ("Surname", "Last Name", "last_name"),
        ("Birthdate", "DOB", "date_of_birth"),
        ("Client Given Name", "First Name", "first_name"),
        ("Column 4", "DOB", "date_of_birth"),
    ],
)
def test_an_untyped_column_that_looks_like_a_type(header, source, kind):
    rows = [{header if name == source else name: value for name, value in row.items()} for row in CLEAN]
    assert f'--type "{header}={kind}"' in findings(rows)["untyped_column", header].remedy
    assert findings(rows, types={header: kind}) == {}
    assert findings(rows, sw.plan(rows, types={header: "other"}).to_yaml()) == {}


def test_other_dates_and_notes_are_not_taken_for_a_type():
    rows = [{**row, "Enrolled": row["DOB"], "Notes": "Called.\nNo answer.\nTry again."} for row in CLEAN]
    assert findings(rows) == {}


@pytest.mark.parametrize(
    ("header", "value"),
    [("Emergency Contact Phone", "413-555-0112"), ("Worker Email", "a@example.org"), ("spouseSSN", "583-62-9047")],
)
def test_another_persons_column_is_not_taken_for_a_type(header, value):
    assert findings({"First Name": ["Ann"], header: [value]}) == {}
    assert list(findings({"First Name": ["Ann"], "Best": [value]})) == [("untyped_column", "Best")]


def test_a_second_column_of_a_type_is_known_only_by_its_header():
    phones = {name: ["413-555-0112"] for name in ("Phone", "Neighbour", "Phone 2")}
    assert list(findings(phones)) == [("untyped_column", "Phone 2")]


def test_a_column_of_whole_names_or_addresses_is_reported_until_its_parts_are_read():
    rows = {"Name": ["Ann Lee"], "Address": ["12 Elm St"], "ZIP": ["01060"]}
    found = findings(rows)
    assert list(found) == [("combined_column", "Name"), ("combined_column", "Address")]
    assert "first_name and last_name" in found["combined_column", "Name"].remedy
    assert findings(rows, types={"Name": "other", "Address": "other"}) == {}
    assert findings({"Name": ["Ann Lee"], "First Name": ["Ann"], "Last Name": ["Lee"]}) == {}
    assert "Name=first_name" in findings({"Name": ["Ann"], "Last Name": ["Lee"]})["untyped_column", "Name"].remedy


def test_in_python_a_finding_is_a_warning_at_the_call():
    with pytest.warns(sw.FindingWarning, match="7 values with letters that are not Latin") as caught:
        sw.standardize(with_cells("Last Name", "Иванов", 7))
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(("flags", "status"), [([], 0), (["--strict"], 1)])
def test_the_command_names_a_finding_once_and_strict_writes_nothing(flags, status, tmp_path):
    pa.csv.write_csv(pa.Table.from_pylist(with_cells("ZIP", "20571234", 7)), tmp_path / "in.csv")
    command = [sys.executable, "-m", "samewise", "standardize", "in.csv", "-o", "out.csv", *flags]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, (tmp_path / "out.csv").exists()) == (status, status == 0)
    assert done.stderr.count("7 values like a ZIP+4") == 1
