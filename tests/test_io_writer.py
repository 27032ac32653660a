"""What is written, and what is left when writing fails."""

import datetime as dt
import gzip
import json
import os
import sys
import tempfile
from decimal import Decimal

import openpyxl
import polars as pl
import pyarrow as pa
import pytest
from samewise.errors import ConfigError, DataError
from samewise.io import check_output, open_source, write_table, write_text


def categories(*values):
    """A categorical column as Polars exports it."""
    encoded = pa.array(values).dictionary_encode()
    return pa.DictionaryArray.from_arrays(encoded.indices.cast(pa.uint32()), encoded.dictionary.cast(pa.string_view()))


EXTENSIONS = ["csv", "tsv", "csv.gz", "jsonl", "jsonl.gz", "parquet", "arrow", "xlsx", "CSV"]
PEOPLE = pa.table({"name, full": ["Muñiz", 'Lee, "Bo"\r\n', " NULL ", "=1+1"], "zip": ["02057", "\t", "NA", "_x0041_"]})
TYPED = pa.table(
    {
        "parts": [["ANN", "MARIE"], None],
        "zip": [2057.0, float("nan")],
        "fee": [Decimal("1.50"), None],
        "dob": [dt.date(1984, 3, 7), None],
        "hash": [b"\xff\x00", b"a"],
        "state": categories("MA", None),
        "home": [{"owned": True}, None],
    }
)
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions and links")


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_table_reads_back_and_its_bytes_are_repeatable(tmp_path, extension):
    first, second = tmp_path / f"first.{extension}", tmp_path / f"second.{extension}"
    fractions = []
    write_table(PEOPLE, first, progress=fractions.append)
    write_table(PEOPLE, second)
    assert open_source(first).read() == PEOPLE
    assert first.read_bytes() == second.read_bytes()
    assert fractions == [1]
    assert sorted(tmp_path.iterdir()) == [first, second]


@pytest.mark.parametrize("extension", ["csv.gz", "jsonl", "parquet", "arrow"])
def test_a_large_table_keeps_its_order(tmp_path, extension):
    table = pa.table({"n": [str(n) for n in range(200_000)]})
    fractions = []
    write_table(table, tmp_path / f"out.{extension}", progress=fractions.append)
    assert open_source(tmp_path / f"out.{extension}").read() == table
    assert fractions == sorted(fractions) and 0 < fractions[0] < fractions[-1] == 1


@pytest.mark.parametrize("extension", ["csv", "parquet", "arrow", "xlsx"])
def test_no_rows_still_gives_the_columns(tmp_path, extension):
    write_table(PEOPLE.slice(0, 0), tmp_path / f"out.{extension}")
    assert open_source(tmp_path / f"out.{extension}").read() == PEOPLE.slice(0, 0)


def test_csv_spells_typed_and_nested_columns(tmp_path):
    write_table(TYPED, tmp_path / "out.csv.gz")
    assert gzip.decompress((tmp_path / "out.csv.gz").read_bytes()).decode().split("\n") == [
        "parts,zip,fee,dob,hash,state,home",
        '"[""ANN"",""MARIE""]",2057,1.50,1984-03-07,ff00,MA,"{""owned"":true}"',
        ",,,,61,,",
        "",
    ]


def test_json_lines_keep_numbers_and_nesting(tmp_path):
    write_table(TYPED, tmp_path / "out.jsonl")
    first, second = (tmp_path / "out.jsonl").read_text().splitlines()
    assert first == (
        '{"parts":["ANN","MARIE"],"zip":2057,"fee":1.50,"dob":"1984-03-07","hash":"ff00","state":"MA",'
        '"home":{"owned":true}}'
    )
    assert json.loads(second) == {**dict.fromkeys(TYPED.column_names), "hash": "61"}


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_every_format_takes_every_column_and_chunking(tmp_path, extension):
    other = TYPED.set_column(5, "state", categories("NY", "VT"))
    write_table(pa.concat_tables([TYPED, other]), tmp_path / f"out.{extension}")
    states = open_source(tmp_path / f"out.{extension}").read()["state"].to_pylist()
    assert [state or None for state in states] == ["MA", None, "NY", "VT"]


def test_parquet_takes_the_nested_views_of_polars(tmp_path):
    frame = pl.DataFrame({"parts": [["ANN"], None] * 70_000, "home": [{"town": "Lee"}] * 140_000})
    write_table(pa.table(frame), tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet").equals(frame)


def test_one_column_loses_no_row(tmp_path):
    write_table(pa.table({"name": ["Ann", None, ""]}), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == b'name\nAnn\n""\n""\n'
    assert open_source(tmp_path / "out.csv").read()["name"].to_pylist() == ["Ann", "", ""]


def test_workbook_cells_are_text_and_never_formulas(tmp_path):
    values = ["=1+1", "{=A1}", "02057", "https://example.org", "<r><t>x</t></r>"]
    write_table(pa.table({"=name": values, "n": range(5)}), tmp_path / "out.xlsx")
    names, numbers = openpyxl.load_workbook(tmp_path / "out.xlsx").active.columns
    assert [cell.value for cell in names] == ["=name", *values]
    assert {cell.data_type for cell in names + numbers} == {"s"}


@pytest.mark.parametrize(
    ("name", "table", "message"),
    [
        ("out.xlsx", pa.table({"n": pa.nulls(1_048_576)}), "a sheet holds 1,048,575 rows"),
        ("out.xlsx", pa.table({"notes": ["", "x" * 32_768]}), "row 3 of 'notes' is over the 32,767 characters"),
        ("out.csv", pa.table({}), "the table has no columns"),
        ("out.parquet", pa.table({"empty": [{}]}), "a column has a type or a value that this format cannot hold"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(tmp_path, name, table, message):
    with pytest.raises(DataError, match=message):
        write_table(table, tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_an_interrupted_write_leaves_the_earlier_output_and_nothing_else(tmp_path, monkeypatch, extension):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    path = tmp_path / f"out.{extension}"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write_table(pa.table({"n": range(200_000)}), path, progress=interrupt)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "earlier"


def test_places_that_are_refused_before_any_work(tmp_path):
    for name in ("out.doc", "out", "out.parquet.gz"):
        with pytest.raises(ConfigError, match=r"cannot tell the format .* \.parquet"):
            check_output(tmp_path / name)
    with pytest.raises(DataError, match=r"the folder .*absent does not exist"):
        check_output(tmp_path / "absent" / "out.csv")
    with pytest.raises(DataError, match="it is a folder"):
        check_output(tmp_path)
    check_output("-", ["-"])


@posix_only
def test_an_input_is_never_overwritten_by_any_name(tmp_path, monkeypatch):
    source = tmp_path / "in.csv"
    source.write_text("name\nAnn\n")
    (tmp_path / "soft.csv").symlink_to(source)
    (tmp_path / "hard.csv").hardlink_to(source)
    for name in ("in.csv", "soft.csv", "hard.csv"):
        with pytest.raises(ConfigError, match="is also an input"):
            write_table(PEOPLE, tmp_path / name, inputs=[source])
        with pytest.raises(ConfigError, match="is also an input"):
            write_text("plan", tmp_path / name, inputs=[source])
    with source.open() as redirected, pytest.raises(ConfigError, match="is also an input"):
        monkeypatch.setattr(sys, "stdin", redirected)
        check_output(source, ["-"])
    assert source.read_text() == "name\nAnn\n"


@posix_only
def test_an_output_is_private_and_a_link_to_it_survives(tmp_path):
    plan, link = tmp_path / "plan.yaml", tmp_path / "latest.yaml"
    plan.write_text("earlier")
    plan.chmod(0o644)
    link.symlink_to(plan)
    write_text("é\n", link)
    assert link.is_symlink()
    assert plan.read_bytes() == "é\n".encode()
    assert plan.stat().st_mode & 0o777 == 0o600


@posix_only
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_table(pa.table({"name": ["Ann"]}), pipe)
        assert reader.read() == b"name\nAnn\n"
    assert pipe.is_fifo()


@pytest.mark.parametrize("labels", [["a", "b" * 60, ""], ["a", 'b,"c"', " "], ["a", None, "c"]])
@pytest.mark.parametrize("names", [["number", "label"], ["number"], ["label"]])
def test_whole_numbers_and_dictionaries_are_written_as_their_text_is(tmp_path, labels, names):
    numbers = pa.array([0, None, -(2**63), 2**63 - 1, -7, 10] * 20)
    table = pa.table({"number": numbers, "label": pa.array(labels * 40).dictionary_encode()}).select(names).slice(1)
    write_table(table, tmp_path / "typed.csv")
    write_table(table.cast(pa.schema(dict.fromkeys(names, pa.large_string()))), tmp_path / "text.csv")
    assert (tmp_path / "typed.csv").read_bytes() == (tmp_path / "text.csv").read_bytes()
