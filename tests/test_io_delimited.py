"""Delimited text, as people and programs save it."""

import csv
import gzip
import io
import subprocess
import sys
import traceback

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from samewise.errors import ConfigError, DataError
from samewise.io import ReadOptions, open_source, write_table

HEADER = ["id", "first_name", "last_name", "dob", "zip"]
PEOPLE = [
    ["1", "José", "Muñiz", "03/07/1984", "02057"],
    ["2", " Ann ", "NULL", "", "00501"],
    ["3", 'Robert "Bob"', "Lee, Jr.", "12/01/1958", ""],
    ["4", "Zoë", "NA", "01/02/2003", "10001"],
]
SECRET = "Zyzzyva"
MANY = 300_000  # rows enough for several blocks


def spell(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def grid(table):
    return [table.column_names, *(list(row.values()) for row in table.to_pylist())]


CLEAN = spell([HEADER, *PEOPLE])


@pytest.fixture
def source_of(tmp_path):
    def source_of(contents, name="people.csv", **options):
        path = tmp_path / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return open_source(path, ReadOptions(**options))

    return source_of


TITLE_NOTE = "Skipped {} above the header, which is row {}."
REPEAT_NOTE = "Skipped 1 repeat of the header row."
HALVES = [spell([HEADER, *PEOPLE[:2]]), spell([HEADER, *PEOPLE[2:]])]
FORMS = {
    "clean": (CLEAN, []),
    "no last line ending": (CLEAN.rstrip(), []),
    "CRLF": (CLEAN.replace("\n", "\r\n"), []),
    "CR": (CLEAN.replace("\n", "\r"), []),
    "mixed line endings": (CLEAN.replace("\n", "\r\n", 2), []),
    "all quoted": (spell([HEADER, *PEOPLE], quoting=csv.QUOTE_ALL), []),
    "spaces after quotes": (CLEAN.replace('Jr."', 'Jr."  '), []),
    "semicolons": (spell([HEADER, *PEOPLE], delimiter=";"), ["Cells are separated by semicolons."]),
    "tabs": (spell([HEADER, *PEOPLE], delimiter="\t"), ["Cells are separated by tabs."]),
    "pipes": (spell([HEADER, *PEOPLE], delimiter="|"), ["Cells are separated by pipes."]),
    "sep line": (
        "sep=;\r\n" + spell([HEADER, *PEOPLE], delimiter=";"),
        ["Cells are separated by semicolons.", TITLE_NOTE.format("1 row", 2)],
    ),
    "byte-order mark": (spell([HEADER, *PEOPLE], quoting=csv.QUOTE_ALL).encode("utf-8-sig"), []),
    "UTF-16": (CLEAN.encode("utf-16"), ["Read the text as UTF-16."]),
    "UTF-16 with no mark": (CLEAN.encode("utf-16-be"), ["Read the text as UTF-16-BE."]),
    "Windows-1252": (CLEAN.encode("cp1252"), ["Read the text as Windows-1252."]),
    "gzip": (gzip.compress(CLEAN.encode("cp1252")), ["Read the text as Windows-1252."]),
    "blank lines": (CLEAN.replace("\n3", "\n\n  \n3") + "\r\n", ["Skipped 3 blank rows."]),
    "rows of delimiters": (CLEAN + ',,,,\n,,\n"","","","",""\n', ["Skipped 3 blank rows."]),
    "blank lines first": ("\n" * 300 + CLEAN, [TITLE_NOTE.format("300 rows", 301)]),
    "title": ("Clients\n" + CLEAN, [TITLE_NOTE.format("1 row", 2)]),
    "padded title": ("Clients,,,,\n,,,,\n" + CLEAN, [TITLE_NOTE.format("2 rows", 3)]),
    "title with quotes": ('"Active" clients, by name\n' + CLEAN, [TITLE_NOTE.format("1 row", 2)]),
    "export details": ("Run on:,2024-01-05,by Sam\nPage,1\n" + CLEAN, [TITLE_NOTE.format("2 rows", 3)]),
    "title over semicolons": (
        "Clients, by name\n" + spell([HEADER, *PEOPLE], delimiter=";"),
        ["Cells are separated by semicolons.", TITLE_NOTE.format("1 row", 2)],
    ),
    "padded header": (spell([[f" {name}\xa0" for name in HEADER], *PEOPLE]), []),
    "trailing empty columns": (CLEAN.replace("\n", ",,\n"), ["Skipped 2 empty columns with no header."]),
    "leading empty column": (
        spell(["", *row] for row in [HEADER, *PEOPLE]),
        ["Skipped 1 empty column with no header."],
    ),
    "delimiter after the header": (CLEAN.replace("\n", ",\n", 1), ["Skipped 1 empty column with no header."]),
    "delimiter after each row": (spell([HEADER, *([*row, ""] for row in PEOPLE)]), []),
    "two files joined": ("".join(HALVES), [REPEAT_NOTE]),
    "joined with marks": (b"".join(it.encode("utf-8-sig") for it in HALVES), [REPEAT_NOTE]),
    "joined in UTF-16": (b"".join(it.encode("utf-16") for it in HALVES), ["Read the text as UTF-16.", REPEAT_NOTE]),
    "joined to a marked, quoted file": (
        HALVES[0] + "\ufeff" + spell([HEADER, *PEOPLE[2:]], quoting=csv.QUOTE_ALL, lineterminator="\r\n"),
        [REPEAT_NOTE],
    ),
    "joined to files with no rows": (CLEAN + spell([HEADER, HEADER]), ["Skipped 2 repeats of the header row."]),
    "joined, with a delimiter after each header": (
        "".join(it.replace("\n", ",\n", 1) for it in HALVES),
        ["Skipped 1 empty column with no header.", REPEAT_NOTE],
    ),
}


@pytest.mark.parametrize(("contents", "notes"), FORMS.values(), ids=FORMS)
def test_every_form_gives_the_clean_table(source_of, contents, notes):
    source = source_of(contents)
    table = source.read()
    assert grid(table) == [HEADER, *PEOPLE]
    assert table.schema == source.schema == pa.schema([(name, pa.string()) for name in HEADER])
    assert source.notes == notes


SHAPES = {
    "header only": ("first,last", [["first", "last"]]),
    "one column": ('name\nLee\n""\n\n \nRay; Bo\n', [["name"], ["Lee"], [""], [" "], ["Ray; Bo"]]),
    "line breaks in quotes": ('a,b\r\n"1\r\n2\n\n3",x\r\n', [["a", "b"], ["1\r\n2\n\n3", "x"]]),
    "quotes inside bare cells": ('a,b\n5\'9",x "y" \n', [["a", "b"], ["5'9\"", 'x "y" ']]),
    "a space between doubled quotes": ('a,b\n"x"" ,y",z\n', [["a", "b"], ['x" ,y', "z"]]),
    "a mark that starts a cell": ("a,b\n\ufeffx,y\n", [["a", "b"], ["\ufeffx", "y"]]),
    "sparse rows": ("a,b,c,d\nx,,,\n,,,y\n", [list("abcd"), ["x", "", "", ""], ["", "", "", "y"]]),
    "dataframe index": (",name\n0,Ann\n1,Bo\n", [["column_1", "name"], ["0", "Ann"], ["1", "Bo"]]),
    "header with gaps": (
        "name,,\nAnn,1,x\nBo,2,y\n",
        [["name", "column_2", "column_3"], ["Ann", "1", "x"], ["Bo", "2", "y"]],
    ),
    "header with a gap over a blank row": ("a,b,\n\nx,y,z\n", [["a", "b", "column_3"], ["x", "y", "z"]]),
    "years as headers": ("Visits\nname,2023,Q10\nAnn,4,5\n", [["name", "2023", "Q10"], ["Ann", "4", "5"]]),
    "comments over two columns": ("# Clients\nfirst,last\nAnn,Lee\n", [["first", "last"], ["Ann", "Lee"]]),
    "semicolons in every cell": ("n,tags\nA,x;y;z\nB,p;q;r\n", [["n", "tags"], ["A", "x;y;z"], ["B", "p;q;r"]]),
    "commas in every row": (
        "id;name, full;fee\n1;Lee, Ann;1,5\n2;Bo;2,5\n3;Ray, Cy;3\n",
        [["id", "name, full", "fee"], ["1", "Lee, Ann", "1,5"], ["2", "Bo", "2,5"], ["3", "Ray, Cy", "3"]],
    ),
    "rows that are nearly the header": ("a,b\na,x\na,a\nA,B\n", [["a", "b"], ["a", "x"], ["a", "a"], ["A", "B"]]),
    "joined dataframes": (",name\n0,Ann\n,name\n0,Bo\n", [["column_1", "name"], ["0", "Ann"], ["0", "Bo"]]),
    "doubly encoded text": ("name\nMuÃ±iz\n", [["name"], ["MuÃ±iz"]]),
}


@pytest.mark.parametrize(("contents", "expected"), SHAPES.values(), ids=SHAPES)
def test_cells_and_rows_survive(source_of, contents, expected):
    assert grid(source_of(contents).read()) == expected


def test_a_row_of_totals_is_kept_and_reported(source_of):
    source = source_of("name,fee\nAnn,2\nTotal,2\n")
    assert source.read()["name"].to_pylist() == ["Ann", "Total"]
    assert source.notes == ["The last row looks like a row of totals, and was kept as data."]


FAULTS = {
    "empty": ("", "the file is empty"),
    "only blank": ("\ufeff\n ,\n", "the file is empty"),
    "short row": (f"a,b\nx,y\n\n{SECRET}\n", "row 4 has 1 cell, but the header in row 1 has 2"),
    "long row": (f"a,b\nx,y\n{SECRET},b,c,d,e\nx,y\n", "row 3 has 5 cells, but the header in row 1 has 2"),
    "long first row": (f"a,b\n{SECRET},b,c,d,e\nx,y\n", "row 2 has 5 cells"),
    "only long rows": (f"a,b\n{SECRET},1,c,d\nx,2,c,d\n", "row 2 has 4 cells"),
    "unquoted commas in one column": (f"name\n{SECRET}, Ann\nRay, Bo\n", "row 2 has 2 cells"),
    "row below line breaks": (f'a,b\n"x\n\n",y\n{SECRET}\n', r"row 3 \(line 5\) has 1 cell"),
    "unclosed quote": (f'a,b\nx,y\nx,"{SECRET}\nx,y\n', "row 3 has a quote that is never closed"),
    "unclosed quote with CR": (f'a,b\rx,y\rx,"{SECRET}\rx,y\r', "row 3 has a quote that is never closed"),
    "quote closed by a later one": (f'a,b\nx,"{SECRET}\nx,"y"\n', "row 2 has a quote that is not closed at the end"),
    "unclosed quote in the header": (f'a,"b\nx,{SECRET}\n', "row 1 has a quote that is never closed"),
    "repeated header": ("a,b, a\nx,y,z\n", r"the header 'a' is repeated in row 1 \(columns 1 and 3\)"),
    "joined in another order": (
        f"a,b\nx,y\nb,a\n{SECRET},x\n",
        "row 3 is the header again, with its columns in another",
    ),
    "no header": (f"1,{SECRET},{SECRET}\n", "row 1 looks like data"),
    "title or header": (f"name,\n{SECRET},x\nBo,y\n", "cannot tell whether the header is row 1 or row 2"),
    "byte of no encoding": (f"a,b\nx,y\n{SECRET}".encode() + b"\x81,y\n", "row 3 .* not valid UTF-8; .* --encoding"),
    "two encodings": (f"a,b\né,y\n{SECRET}".encode() + b"\xf1,y\n", "row 3 .* not valid UTF-8; .* --encoding"),
    "cut gzip": (gzip.compress(CLEAN.encode())[:-12], "the gzip data is damaged"),
    "a workbook": (b"PK\x03\x04" + bytes(30), "this is a workbook"),
}


def assert_refused(read, message):
    with pytest.raises(DataError, match=message) as caught:
        read()
    assert "\n" not in str(caught.value)
    assert SECRET not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(("contents", "message"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_one_line_with_its_row_and_no_value(source_of, contents, message):
    assert_refused(lambda: source_of(contents).read(), f"people.csv: {message}")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"%s\n", "has 1 cell"),
        (b'x,"%s,\n', "has a quote that is never closed"),
        (b"%s\x81,y,\n", "has a byte that is not valid UTF-8"),
        (b"x,y,%s\n", "has a value in column 3, which has no header"),
    ],
)
def test_a_late_fault_names_its_row_and_spares_the_head(source_of, row, cause):
    source = source_of(b"a,b,\n" + b'Ann,"two\nlines",\n' * MANY + row % SECRET.encode() + b"x,y,\n" * 10)
    assert source.head(1).to_pylist() == [{"a": "Ann", "b": "two\nlines"}]
    assert_refused(source.read, rf"row {MANY + 2} \(line {2 * MANY + 2}\) {cause}")


def test_an_unclosed_quote_is_refused_without_reading_on_for_ever(source_of):
    source = source_of(b'a,b\nx,y\nx,"y\n' + (b"x," + b"y" * 1000 + b"\n") * 18_000)
    assert_refused(source.read, "row 3 is longer than the limit of 16 MiB, or has a quote that is never closed")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_large_file_is_the_same_by_every_route(source_of, ending, encoding):
    rows = [[str(n), f'é{ending}"' * (n % 4), f"x{ending}y"] for n in range(MANY // 2)]
    source = source_of(spell([["n", "a", "b"], *rows], lineterminator=ending).encode(encoding))
    fractions = []
    table = source.read(fractions.append)
    assert grid(table)[1:] == rows
    assert not any("blank" in note for note in source.notes)
    assert fractions == sorted(fractions) and 0 < fractions[0] < fractions[-1] == 1
    assert pa.Table.from_batches(source.batches()) == table
    assert source.head(60_000) == table.slice(0, 60_000)
    assert source.head(0) == table.slice(0, 0)


def test_a_late_repeat_of_the_header_is_skipped_by_every_route(source_of):
    source = source_of(("first,last\n" + "Ann Marie,Lee\n" * MANY) * 3)
    for table in (source.read(), pa.concat_tables(part for part, _ in source.parts())):
        assert table["last"].value_counts().to_pylist() == [{"values": "Lee", "counts": 3 * MANY}]
        assert source.notes == ["Skipped 2 repeats of the header row."]


def test_a_late_accent_settles_the_encoding(source_of):
    source = source_of(b"first,last\n" + b"Ann Marie,Lee\n" * MANY + b"Ana,Jos\xe9")
    assert source.read()["last"][-1].as_py() == "José"
    assert source.notes == ["Read the text as Windows-1252."]


def test_options_replace_detection(source_of):
    assert grid(source_of("имя\nПётр\n".encode("cp1251"), encoding="cp1251").read()) == [["имя"], ["Пётр"]]
    assert grid(source_of("a;b\nx;y\n", delimiter=",").read()) == [["a;b"], ["x;y"]]
    for delimiter in ("tab", "\\t", "\t", "detect"):
        assert source_of("a\tb\nx\ty\n", delimiter=delimiter).schema.names == ["a", "b"]
    assert source_of("a^b\n", "export.001", delimiter="^").schema.names == ["a", "b"]
    assert source_of("a,b\tc\nx,y\tz\n", "people.tsv").schema.names == ["a,b", "c"]


@pytest.mark.parametrize(
    ("contents", "encoding", "message"),
    [
        (CLEAN.encode("cp1252"), "utf-8", "row 2 has a byte that is not valid UTF-8"),
        (b"a\nx\n\x81\n", "windows-1252", "row 3 has a byte that is not valid Windows-1252"),
        ("a\nx\ny".encode("utf-16")[:-1], "utf-16", "row 3 has a byte that is not valid UTF-16"),
        (b"a,b\nx,y\n", "utf-16", "row 1 has a byte that is not valid UTF-16"),
    ],
)
def test_a_given_encoding_is_enforced(source_of, contents, encoding, message):
    assert_refused(lambda: source_of(contents, encoding=encoding).read(), message)


@pytest.mark.parametrize(
    "options", [{"encoding": "klingon"}, {"encoding": "hex"}, *({"delimiter": text} for text in ("", ";;", '"', "§"))]
)
def test_wrong_options_are_refused(options):
    with pytest.raises(ConfigError, match=f"--{next(iter(options))}"):
        ReadOptions(**options)


def test_paths_that_cannot_be_read(tmp_path, source_of):
    assert_refused(lambda: open_source(tmp_path / "absent.csv"), "absent.csv: no such file")
    with pytest.raises(ConfigError, match=r"cannot read \.docx files.*\.parquet"):
        source_of(CLEAN, "people.docx")


CELLS = st.text(st.sampled_from('ab ,;|\t"\r\né\0'), max_size=5)


@settings(
    derandomize=True, deadline=None, max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.integers(1, 4).flatmap(lambda width: st.lists(st.lists(CELLS, min_size=width, max_size=width), min_size=1)))
def test_written_cells_read_back_exactly(tmp_path, rows):
    names = list("wxyz"[: len(rows[0])])
    path = tmp_path / "cells.csv"
    write_table(pa.table(list(map(list, zip(*rows, strict=True))), names), path)
    with path.open(newline="", encoding="utf-8") as file:
        assert list(csv.reader(file)) == [names, *rows]
    kept = [row for row in rows if any(row) or len(row) == 1]
    options = ReadOptions(delimiter="," if len(names) == 1 else None)
    assert grid(open_source(path, options).read()) == [names, *kept]


def test_standard_streams_copy_a_plain_file_without_the_slow_imports():
    script = """
import sys
from samewise.io import open_source, write_table
source = open_source("-")
source.head(1)
write_table(source.read(), "-")
print(source.name, {"pandas", "pyarrow.compute", "clevercsv", "charset_normalizer"} & set(sys.modules), file=sys.stderr)
"""
    result = subprocess.run([sys.executable, "-c", script], input=CLEAN.encode(), capture_output=True, check=True)
    assert result.stdout == CLEAN.encode()
    assert result.stderr.strip() == b"standard input set()"
