"""The same people, however a program saved them, give the same output and the same fingerprint."""

import csv
import datetime as dt
import gzip
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest
import samewise as sw
from clients import clients, spelled

PEOPLE = clients()
CLEAN = spelled(PEOPLE)
EXPECTED = sw.standardize(CLEAN, spec_only=True)

DATES = {
    "timestamp": lambda d: f"{d} 00:00:00",
    "iso timestamp": lambda d: f"{d}T00:00:00.000Z",
    "timestamp with an offset": lambda d: f"{d} 23:30:00-05:00",
    "twelve-hour clock": lambda d: f"{d.month}/{d.day}/{d.year} 12:00:00 AM",
    "day-first timestamp": lambda d: f"{d:%d/%m/%Y} 00:00",
    "timestamp with a named zone": lambda d: f"{d} 00:00:00 EST",
    "milliseconds after a colon": lambda d: f"{d:%b %d %Y} 12:00:00:000AM",
    "dotted time": lambda d: f"{d:%d-%b-%Y} 12.00.00.000000 AM",
    "narrow space before the half of the day": lambda d: f"{d:%m/%d/%Y}, 12:00\u202fa.m.",
    "dots and spaces": lambda d: f"{d.day}. {d.month}. {d.year}",
    "dots": lambda d: f"{d.day}.{d.month}.{d.year}",
    "dots, month first": lambda d: f"{d:%m.%d.%Y}",
    "dots, year first": lambda d: f"{d:%Y.%m.%d}",
    "short month": lambda d: f"{d:%d-%b-%Y}",
    "short month and year": lambda d: f"{d:%d-%b-%y}".upper(),
    "long month": lambda d: f"{d:%B} {d.day}, {d.year}",
    "weekday": lambda d: f"{d:%A}, {d.day} {d:%B %Y}",
    "statistics package": lambda d: f"{d:%d%b%Y}:00:00:00".upper(),
    "two-digit year": lambda d: f"{d:%m/%d/%y}",
    "two-digit year, day first": lambda d: f"{d:%d/%m/%y}",
    "two-digit year, dots": lambda d: f"{d:%d.%m.%y}",
    "digits as a float": lambda d: f"{d:%Y%m%d}.0",
    "digits as a number, month first": lambda d: str(int(f"{d:%m%d%Y}")),
}
SPELLINGS = {
    **{name: {"DOB": spell} for name, spell in DATES.items()},
    "floats": dict.fromkeys(["SSN", "ZIP", "Phone"], lambda digits: f"{int(digits)}.0"),
    "decimal commas": dict.fromkeys(["SSN", "ZIP", "Phone"], lambda digits: f"{int(digits)},00"),
}


def assert_same_as_clean(data):
    plan = sw.plan(data)
    assert [column.to_pylist() for column in plan.apply(data)] == [column.to_pylist() for column in EXPECTED]
    assert plan.fingerprint() == sw.plan(CLEAN).fingerprint()


def test_the_clean_file_keeps_its_dates():
    assert EXPECTED["DOB"].to_pylist() == [f"{row['DOB']:%Y%m%d}" for row in PEOPLE]


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_column_in_another_spelling(name):
    rows = spelled(PEOPLE, **SPELLINGS[name])
    assert_same_as_clean(rows)
    saved = sw.plan(rows).to_yaml()
    assert sw.standardize(rows, saved) == EXPECTED
    assert sw.plan(rows, saved).fingerprint() == sw.plan(CLEAN).fingerprint()


def delimited(rows=None, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows or [list(CLEAN[0]), *(row.values() for row in CLEAN)])
    return text.getvalue()


BODY = [list(row.values()) for row in CLEAN]
FILES = {
    "semicolons.csv": lambda: delimited(delimiter=";").encode(),
    "tabs.tsv": lambda: delimited(delimiter="\t").encode(),
    "pipes.csv": lambda: delimited(delimiter="|").encode(),
    "marked.csv": lambda: delimited().encode("utf-8-sig"),
    "wide.csv": lambda: delimited().encode("utf-16"),
    "windows.csv": lambda: delimited().encode("cp1252"),
    "returns.csv": lambda: delimited(lineterminator="\r").encode(),
    "feeds.csv": lambda: delimited(lineterminator="\n", quoting=csv.QUOTE_ALL).encode(),
    "breaks.csv": lambda: delimited([list(CLEAN[0]), *([a, f"{b}\n", *rest] for a, b, *rest in BODY)]).encode(),
    "blanks.csv": lambda: delimited(lineterminator="\n\n,,,,,,\n").encode(),
    "titled.csv": lambda: f"Client list,,,,,,\n\n{delimited()}".encode(),
    "headers.csv": lambda: delimited([[f" {name.upper()} " for name in CLEAN[0]], *BODY]).encode(),
    "trailing.csv": lambda: delimited(lineterminator=",,\n").encode(),
    "zipped.csv.gz": lambda: gzip.compress(delimited().encode()),
    "lines.jsonl": lambda: "\n".join(map(json.dumps, CLEAN)).encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_in_another_form(name, tmp_path):
    (tmp_path / name).write_bytes(FILES[name]())
    assert_same_as_clean(tmp_path / name)


@pytest.mark.parametrize("name", ["typed.xlsx", "typed.parquet", "typed.arrow"])
def test_cells_typed_as_numbers_and_dates(name, tmp_path):
    rows = [{**row, "SSN": int(row["SSN"]), "Phone": float(row["Phone"]), "ZIP": float(row["ZIP"])} for row in PEOPLE]
    if name.endswith("xlsx"):
        workbook = openpyxl.Workbook()
        for cells in [list(rows[0]), *(list(row.values()) for row in rows)]:
            workbook.active.append(cells)
        workbook.save(tmp_path / name)
    else:
        write = pa.parquet.write_table if name.endswith("parquet") else pa.feather.write_feather
        write(pa.Table.from_pylist(rows), tmp_path / name)
    assert_same_as_clean(tmp_path / name)


def dates(values, **options):
    return sw.standardize({"dob": values}, **options)["dob"].to_pylist()


def test_the_latest_birth_year_sets_the_century():
    values = ["03/27/25", "03/27/30", "03/27/31", "03/27/00"]
    assert dates(values) == ["20250327", "20300327", "19310327", "20000327"]
    assert dates(values, latest_birth_year=2010) == ["19250327", "19300327", "19310327", "20000327"]
    assert dates(values, latest_birth_year=1999) == ["19250327", "19300327", "19310327", "19000327"]


def test_spec_only_adds_nothing():
    assert dates(["03/27/58", "04/28/70"], spec_only=True) == ["20580327", "19700428"]
    assert dates(["1984-03-07 00:00:00"], spec_only=True) == [None]


def test_a_stray_cell_is_left_to_the_specification():
    assert dates(["03/27/1958", "04/28/1970", "March 7, 1984"]) == ["19580327", "19700428", None]
    assert sw.standardize({"zip": ["02057", "20057", "2057.0"]})["zip"].to_pylist() == ["02057", "20057", "20570"]


def test_missing_values_do_not_outvote_a_repair():
    assert sw.standardize({"zip": ["2057.0", "nan", "nan"]})["zip"].to_pylist() == ["02057", None, None]


def test_digits_among_month_names_are_not_taken_to_be_month_first():
    values = ["27-Mar-1958", "28-Apr-1970", "07/03/1984"]
    assert dates(values) == dates(values, date_format="DD/MM/YYYY") == ["19580327", "19700428", None]
    assert dates(values, date_format="MM/DD/YYYY") == ["19580327", "19700428", "19840703"]
    assert sw.plan({"dob": values}).run({"dob": values}).findings[0].kind == "mixed_date_layouts"


def test_no_zero_is_restored_where_days_are_not_padded():
    assert "19840112" not in dates(["1121984", "371984", "3271958", "12251970"])


def test_a_workbook_in_which_some_dates_have_a_time(tmp_path):
    workbook = openpyxl.Workbook()
    for cell in ["DOB", dt.date(1984, 3, 7), dt.datetime(1958, 3, 27), dt.datetime(1970, 4, 28, 10, 15)]:
        workbook.active.append([cell])
    workbook.save(tmp_path / "times.xlsx")
    assert sw.standardize(tmp_path / "times.xlsx")["DOB"].to_pylist() == ["19840307", "19580327", "19700428"]


def test_a_given_format_settles_the_order_of_a_repaired_column():
    assert dates(["3.7.84 00:00"], date_format="MM/DD/YYYY") == ["19840307"]
    assert dates(["070384"], date_format="DDMMYY") == ["19840307"]


def test_the_order_is_settled_by_a_day_below_the_first_thousand():
    values = ["07/03/1984"] * 1200 + ["27/03/1958"]
    assert set(dates(values)) == {"19840307", "19580327"}
    assert set(dates(values, spec_only=True)) == {"19840703", None}


def test_the_summary_names_the_repairs():
    rows = spelled(PEOPLE, DOB=lambda d: f"{d:%d-%b-%y}")
    assert sw.plan(rows).run(rows).summary.notes == ["'DOB': added steps read its month names and two-digit years."]
