"""Workbooks, JSON Lines, Parquet and Arrow IPC as inputs."""

import datetime as dt
import json
import traceback

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from samewise.errors import ConfigError, DataError
from samewise.io import ReadOptions, open_source, origin, read_json_lines

HEADER = ["name", "dob", "zip"]
ROWS = [["Ann", dt.date(1984, 3, 7), 2057], ["NULL", None, "00501"]]
PEOPLE = [{"name": "Ann", "dob": "1984-03-07", "zip": "2057"}, {"name": "NULL", "dob": "", "zip": "00501"}]
SECRET = "Zyzzyva"


@pytest.fixture
def workbook(tmp_path):
    def workbook(hidden=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name in hidden else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "people.xlsx")
        return tmp_path / "people.xlsx"

    return workbook


SHEETS = {
    "clean": ([HEADER, *ROWS], []),
    "title": ([["Clients"], [], HEADER, *ROWS], ["Skipped 2 rows above the header, which is row 3."]),
    "margins": (
        [[], *([None, *row] for row in [HEADER, *ROWS])],
        ["Skipped 1 row above the header, which is row 2.", "Skipped 1 empty column with no header."],
    ),
    "blank row": ([HEADER, ROWS[0], [], ROWS[1]], ["Skipped 1 blank row."]),
    "two tables": ([HEADER, ROWS[0], HEADER, ROWS[1]], ["Skipped 1 repeat of the header row."]),
    "totals": ([HEADER, *ROWS, ["Total", None, 2]], ["Skipped 1 footer row below the data, which ends at row 3."]),
    "footnotes": (
        [HEADER, *ROWS, [], ["2 records"], ["Generated on Monday"]],
        ["Skipped 2 footer rows below the data, which ends at row 3."],
    ),
}


@pytest.mark.parametrize(("rows", "notes"), SHEETS.values(), ids=SHEETS)
def test_every_sheet_gives_the_clean_table(workbook, rows, notes):
    source = open_source(workbook(Clients=rows))
    assert source.read().to_pylist() == PEOPLE
    assert source.notes == ["Read the sheet 'Clients'.", *notes]


@pytest.mark.parametrize("ending", [[[], ["Mary Ann Page"]], [["Report"]], [["Total", "unknown"]]])
def test_a_sparse_last_record_is_no_footer(workbook, ending):
    names = open_source(workbook(Clients=[HEADER, *ROWS, *ending])).read()["name"]
    assert names.to_pylist() == ["Ann", "NULL", ending[-1][0]]


def test_typed_cells_read_as_they_are_shown(workbook):
    cells = [
        2025550123.0,
        0.1 + 0.2,
        1e-7,
        1e21,
        0,
        True,
        dt.datetime(1958, 1, 2, 3, 4),
        dt.datetime(1958, 1, 2),
        " x ",
    ]
    table = open_source(workbook(Cells=[["cell"], *([cell] for cell in cells)])).read()
    assert table["cell"].to_pylist() == [
        *["2025550123", "0.3", "0.0000001", "1" + "0" * 21, "0", "TRUE"],
        *["1958-01-02 03:04:00", "1958-01-02 00:00:00", " x "],
    ]


def test_a_second_table_in_another_order_is_refused(workbook):
    with pytest.raises(DataError, match="row 4 is the header again, with its columns in another order"):
        open_source(workbook(Clients=[HEADER, *ROWS, HEADER[::-1], ROWS[0][::-1]]))


def test_choosing_a_sheet(workbook):
    codes = [["code", "label"], [1, "x"]]
    path = workbook(
        Cover=[["Clients"], ["2024"]], Blank=[], Old=codes, Data=[HEADER, *ROWS], Codes=codes, hidden=["Old"]
    )
    source = open_source(path)
    assert source.read().to_pylist() == PEOPLE
    assert source.notes == ["Read the sheet 'Data' and not 'Cover', 'Blank', 'Old', 'Codes'; --sheet chooses another."]
    for sheet in ("Codes", "codes", "5", 5):
        assert open_source(path, ReadOptions(sheet=sheet)).schema.names == ["code", "label"]
    with pytest.raises(ConfigError, match="no sheet 'People'; give --sheet one of 'Cover', "):
        open_source(path, ReadOptions(sheet="People"))
    with pytest.raises(DataError, match="the sheet 'Blank' is empty"):
        open_source(path, ReadOptions(sheet="Blank"))


def test_a_sheet_with_only_a_header_has_the_full_schema(workbook):
    assert open_source(workbook(Clients=[HEADER])).read() == pa.table({name: pa.array([], "string") for name in HEADER})


JSON_LINES = {
    "dates stay strings": (
        '{"dob":"1984-03-07","seen":[{"on":"2020-01-02T03:04:05Z"}]}',
        [{"dob": "1984-03-07", "seen": [{"on": "2020-01-02T03:04:05Z"}]}],
    ),
    "late keys": ('{"a":1}\r\n\r\n{"b":"x","a":null}\r\n', [{"a": 1, "b": None}, {"a": None, "b": "x"}]),
    "mixed types": (
        '{"zip":2057.0,"n":1}\n{"zip":"00501","n":2}\n{"zip":[true]}',
        [{"zip": "2057", "n": 1}, {"zip": "00501", "n": 2}, {"zip": "[true]", "n": None}],
    ),
    "long integers": ('{"id":123456789012345678901}', [{"id": "123456789012345678901"}]),
    "byte-order mark": ('\ufeff{"name":"Muñiz"}', [{"name": "Muñiz"}]),
    "a long line": ('{"a":"%s"}' % ("x" * 3_000_000), [{"a": "x" * 3_000_000}]),
}


@pytest.mark.parametrize(("text", "expected"), JSON_LINES.values(), ids=JSON_LINES)
def test_json_values_are_kept(tmp_path, text, expected):
    path = tmp_path / "people.jsonl"
    path.write_bytes(text.encode())
    assert open_source(path).read().to_pylist() == expected


@pytest.mark.parametrize("late", [{"a": 1}, {"a": "x"}, {"b": [1]}, {"c": {"d": 1}}, {}])
def test_json_lines_are_the_same_in_blocks_of_any_size(tmp_path, monkeypatch, late):
    rows = [{}] * 40 + [{"a": 1, "c": None}] * 40 + [late] * 40
    (path := tmp_path / "people.jsonl").write_text("".join(f"{json.dumps(it)}\n" for it in rows))
    whole = open_source(path).read()
    monkeypatch.setattr(origin, "_CHUNK_BYTES", 30)
    monkeypatch.setattr(read_json_lines, "_BLOCK_BYTES", 1)
    assert len(whole) == len(rows)
    assert open_source(path).read() == whole


FAULTS = [
    ("people.jsonl", '{"a":1}\n\n{"a":%s}\n', "row 3 is not valid JSON"),
    ("people.jsonl", '{"a":1}\n["%s"]\n', "row 2 is not a JSON object"),
    ("people.jsonl", '{"a":"%s"}\nnull\n', "row 2 is not a JSON object"),
    ("people.jsonl", '{"a":"%s","a":"x"}\n', "row 1 repeats a key"),
    ("people.jsonl", '{"a":"%s\\ud800"}\n', "row 1 is not valid JSON"),
    ("people.parquet", "a\n%s\n", "this is not a Parquet file"),
    ("people.arrow", "a\n%s\n", "this is not an Arrow IPC file"),
    ("people.xlsx", "a\n%s\n", "this is not a workbook"),
]


@pytest.mark.parametrize(("name", "text", "message"), FAULTS)
def test_a_fault_names_its_cause_and_no_value(tmp_path, name, text, message):
    (tmp_path / name).write_text(text % SECRET)
    with pytest.raises(DataError, match=f"{name}: {message}") as caught:
        open_source(tmp_path / name).read()
    assert SECRET not in "".join(traceback.format_exception(caught.value))


def test_parquet_is_read_by_the_row_group(tmp_path):
    table = pa.table({"n": range(10), "state": pa.array(["MA", "NY"] * 5).dictionary_encode()})
    pq.write_table(table, tmp_path / "people.parquet", row_group_size=4)
    source = open_source(tmp_path / "people.parquet")
    fractions = []
    assert source.read(fractions.append) == table
    assert fractions == [0.4, 0.8, 1]
    assert source.head(5) == table.slice(0, 5)


def test_a_saved_arrow_stream_is_read(tmp_path):
    table = pa.table({"name": ["Ann", None]})
    with pa.ipc.new_stream(str(tmp_path / "people.arrow"), table.schema) as writer:
        writer.write_table(table)
    assert open_source(tmp_path / "people.arrow").read() == table


def test_strings_that_are_not_utf8_never_reach_the_kernels(tmp_path):
    pq.write_table(pa.table({"name": pa.array([b"Mu\xf1iz"]).view(pa.string())}), tmp_path / "people.parquet")
    with pytest.raises(DataError, match="damaged"):
        open_source(tmp_path / "people.parquet").read()


def test_a_repeated_column_is_named(tmp_path):
    pq.write_table(pa.table([["x"], ["y"]], ["name", "name"]), tmp_path / "people.parquet")
    with pytest.raises(DataError, match="the column name 'name' is repeated"):
        open_source(tmp_path / "people.parquet")
