"""The quick ways in and out give what the general ones do."""

import datetime as dt
import gzip
import json
import re
from collections import defaultdict
from types import MappingProxyType
from xml.etree import ElementTree
from zipfile import ZipFile

import openpyxl
import pyarrow as pa
import pytest
import samewise as sw
from hypothesis import given
from hypothesis import strategies as st
from samewise.io import open_source, write_table

AWKWARD = [
    *(f"a{chr(code)}b" for code in range(128)),
    *(" a", "a ", "\ta\n", "\u00a0é\u3000", "\ufffe\uffff", "😀", "\u2028", "<r>&amp;</r>", "]]>", "=1+1"),
    *("_x0041_", "_x0041_x0042_", "_x0041\x01", "_x005F_", "_x00G1_", "_x004", "x" * 32_767),
]


@given(st.none() | st.booleans() | st.integers(-(2**70), 2**70) | st.floats() | st.dates() | st.datetimes())
def test_a_typed_value_is_cleaned_as_in_a_column(value):
    for pipeline in (sw.Pipeline([]), sw.Pipeline.default("date_of_birth")):
        assert [pipeline(value)] == pipeline.apply([value])


def test_a_run_is_not_changed_by_the_one_before():
    def run(values):
        result = sw.plan({"ssn": values}).run({"ssn": values})
        return result.table, result.summary

    first = run(["n/a", "12", "021-47-3816"])
    assert run(["none"] * 7) != first
    assert run(["n/a", "12", "021-47-3816"]) == first


def test_rows_may_be_any_mappings_with_any_keys():
    sparse = defaultdict(str, city="Leeds")
    table = sw.standardize([MappingProxyType({"last_name": "Ng"}), sparse, {"born": dt.date(1990, 1, 2)}])
    assert table.select(["last_name", "city"]).to_pydict() == {
        "last_name": ["NG", None, None],
        "city": [None, "LEEDS", None],
    }
    assert list(sparse) == ["city"]


def test_json_lines_are_what_the_standard_library_writes(tmp_path):
    rows = [{'a "key"\n': text, "n": at, "list": [text]} for at, text in enumerate([*AWKWARD, "", None])]
    write_table(pa.Table.from_pylist(rows), tmp_path / "out.jsonl")
    expected = "".join(json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows)
    assert (tmp_path / "out.jsonl").read_bytes() == expected.encode()


@pytest.mark.parametrize("name", ["out.csv.gz", "out.jsonl.gz"])
def test_tiny_chunks_are_written_as_one_is(tmp_path, name):
    table = pa.table({"n": range(20_000), "text": [f"row {at}" for at in range(20_000)]})
    write_table(table, tmp_path / name)
    whole = (tmp_path / name).read_bytes()
    write_table(pa.Table.from_batches(table.to_batches(7)), tmp_path / name)
    assert (tmp_path / name).read_bytes() == whole
    assert b"row 19999" in gzip.decompress(whole)


def test_a_workbook_holds_any_text(tmp_path):
    write_table(pa.table({"<a> & b": AWKWARD}), tmp_path / "out.xlsx")
    with ZipFile(tmp_path / "out.xlsx") as book:
        sheet = ElementTree.fromstring(book.read("xl/worksheets/sheet1.xml"))
    texts = [re.sub("_x([0-9A-F]{4})_", lambda it: chr(int(it[1], 16)), t.text) for t in sheet.findall(".//{*}t")]
    assert texts == ["<a> & b", *AWKWARD]
    assert open_source(tmp_path / "out.xlsx").read().column(0).to_pylist()[32:] == AWKWARD[32:]


@pytest.mark.parametrize(("rows", "columns", "span"), [(0, 1, "A1:A1"), (2, 703, "A1:AAA3"), (5000, 2, "A1:B5001")])
def test_a_workbook_has_each_cell_in_its_place(tmp_path, rows, columns, span):
    cells = {f"c{at}": [f"{at}-{row}" if (at + row) % 3 else None for row in range(rows)] for at in range(columns)}
    write_table(pa.table(cells, pa.schema(dict.fromkeys(cells, pa.string()))), tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert sheet.dimensions == span
    assert {name: values for name, *values in sheet.iter_cols(values_only=True)} == cells
    styles = {(cell.row == 1, cell.font.bold, cell.number_format) for row in sheet for cell in row if cell.value}
    assert styles == {(True, True, "@"), *[(False, False, "@")] * bool(rows)}
