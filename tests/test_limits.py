"""Each limit in docs/limits.md refuses what is past it, and lets honest input through."""

import gzip
import json
import random
import subprocess
import sys
import zipfile

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import samewise as sw
import xlsxwriter
from samewise.io import open_source

MIB = 1 << 20
TERMS = "linkage_terms: {linkage_fields: [{name: last_name, type: last_name}]}\n"
ONE_NAME = pa.table({"last_name": ["Okafor"]})


def count_rows(path):
    return sum(batch.num_rows for batch in open_source(path).batches())


def assert_refused(path, cause):
    with pytest.raises(sw.DataError, match=cause):
        count_rows(path)


def step(function, **params):
    return {"function": function, "params": params}


def repeated(rows):
    return pa.DictionaryArray.from_arrays(pa.repeat(0, rows), ["a" * MIB])


def write_arrow(table, path, new=pa.ipc.new_file):
    with new(path, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as file:
        file.write(table)


@pytest.mark.parametrize("extension", ["csv", "jsonl", "arrow", "parquet"])
def test_columns(tmp_path, extension):
    names = [f"c{at}" for at in range(16_385)]
    path = tmp_path / f"wide.{extension}"
    if extension in ("csv", "jsonl"):
        path.write_text(",".join(names) if extension == "csv" else json.dumps(dict.fromkeys(names, 1)))
    else:
        (write_arrow if extension == "arrow" else pq.write_table)(pa.table(dict.fromkeys(names, pa.nulls(0))), path)
    assert_refused(path, "limit of 16,384 columns")


def test_the_most_columns_are_read(tmp_path):
    (path := tmp_path / "wide.csv").write_text(",".join(f"c{at}" for at in range(16_384)) + "\n")
    assert len(open_source(path).schema) == 16_384


@pytest.mark.parametrize(("name", "text"), [("a.csv", "a,b\n{},b\n"), ("a.jsonl", '{{"a": 1}}\n{{"a": "{}"}}\n{{}}\n')])
def test_a_long_row(tmp_path, name, text):
    (path := tmp_path / name).write_text(text.replace("a,b\n", "a,b\nc,d\n").format("a" * 19 * MIB))
    assert_refused(path, "row [23] is longer than the limit of 16 MiB")


def test_gzip(tmp_path):
    (path := tmp_path / "a.csv.gz").write_bytes(
        gzip.compress(b"a,b\n") + gzip.compress((b"a" * 1021 + b",b\n") * 1024) * 1000
    )
    assert_refused(path, "unpacks to more than the limit of 256 MiB")


def test_a_large_gzip_file_streams(tmp_path):
    rng = random.Random(1)
    rows = b"".join(b"%b,%d\n" % (b"a" * 1024, rng.getrandbits(64)) for _ in range(1024))
    (path := tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"a,b\n") + gzip.compress(rows) * 280)
    assert count_rows(path) == 280 * 1024


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": 1}\n{"a": ' + "[" * 100_000 + "]" * 100_000 + "}", "row 2 is nested deeper than the limit of 64"),
        ("".join(f'{{"k{at}": 1}}\n' for at in range(10_000)), "limit of 30,000,000 cells"),
        ('{"a": {}}\n' * 9000 + "".join(f'{{"a": {{"k{at}": 1}}}}\n' for at in range(20_000)), "16,384 columns"),
    ],
    ids=["deep", "sparse", "nested keys"],
)
def test_json_lines(tmp_path, text, cause):
    (path := tmp_path / "a.jsonl").write_text(text)
    assert_refused(path, cause)


def test_brackets_in_text_and_side_by_side_are_not_nesting(tmp_path):
    record = {"a": '"' + "[{" * 100, "b": [[1]] * 100}
    (path := tmp_path / "a.jsonl").write_text(json.dumps(record))
    assert open_source(path).read().to_pylist() == [record]


@pytest.mark.parametrize("last", [{"a": 1.5}, {"a": "x"}, {"b": 2}, {"a": 1, "c": "2020-01-01"}])
def test_json_lines_may_change_after_their_first_rows(tmp_path, last):
    (path := tmp_path / "a.jsonl").write_text('{"a": 1, "c": null}\n' * 5000 + json.dumps(last))
    assert open_source(path).read().to_pylist()[-1].items() >= last.items()


def test_a_far_cell_stops_only_its_own_sheet(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        for name in ("styled", "stray"):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["first_name", "last_name"])
            sheet.write_row(1, 0, ["Mira", "Okafor"])
            sheet.write("XFD1048576", "x" if name == "stray" else None, book.add_format({"bold": True}))
    assert count_rows(path) == 1
    with pytest.raises(sw.DataError, match="'stray' reaches row 1,048,576 and column 16,384, past the limit"):
        open_source(path, sw.io.ReadOptions(sheet="stray"))


@pytest.mark.parametrize("uses", [1, 20_000])
def test_a_shared_string_counts_for_each_use(tmp_path, uses):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["note", *["a" * 32_000] * uses, *["b"] * 20_000])
    if uses == 1:
        assert count_rows(path) == 20_001
    else:
        assert_refused(path, "unpacks to more than the limit")


def test_a_workbook_part(tmp_path):
    with (
        zipfile.ZipFile(path := tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(340):
            part.write(bytes(MIB))
    assert_refused(path, "unpacks to more than the limit")


READ_AND_MEASURE = """
import sys, pyarrow, samewise.io
try:
    for _ in samewise.io.open_source(sys.argv[1]).batches():
        pass
except samewise.DataError as error:
    print(error)
print(pyarrow.default_memory_pool().max_memory())
"""
SHAPES = {
    "flat": lambda values: values,
    "list": lambda values: pa.ListArray.from_arrays([0, len(values)], values),
    "empty list first": lambda values: pa.ListArray.from_arrays([0, 0, len(values)], values),
    "struct": lambda values: pa.StructArray.from_arrays([pa.repeat(1, len(values)), values], ["a", "b"]),
    "null struct first": lambda values: pa.StructArray.from_arrays(
        [values], ["a"], mask=pa.array([True] + [False] * (len(values) - 1))
    ),
    "null first": lambda values: pa.concat_arrays([pa.nulls(1, values.type), values]),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("extension", ["parquet", "arrow"])
def test_a_dictionary_value_counts_for_each_use(tmp_path, extension, shape):
    table, path = pa.table({"note": SHAPES[shape](repeated(1500))}), tmp_path / f"a.{extension}"
    if extension == "arrow":
        write_arrow(table, path)
    else:
        pq.write_table(table, path, store_schema=False, compression="zstd")
    # A process of its own has a peak of its own.
    printed = subprocess.run([sys.executable, "-c", READ_AND_MEASURE, path], capture_output=True, text=True, check=True)
    refusal, peak = printed.stdout.splitlines()
    assert "unpacks to more than the limit of 512 MiB" in refusal
    assert int(peak) < 1000 * MIB


def test_views_of_one_value_count_for_each_use(tmp_path):
    views = pl.Series(["a" * MIB, None]).gather([0, 1] * 1500).to_arrow(compat_level=pl.CompatLevel.newest())
    write_arrow(pa.table({"note": views}), path := tmp_path / "a.arrow")
    assert_refused(path, "unpacks to more than the limit")


@pytest.mark.parametrize("new", [pa.ipc.new_file, pa.ipc.new_stream])
def test_a_compressed_batch_is_refused_before_it_is_read(tmp_path, new):
    write_arrow(pa.table(dict.fromkeys(map(str, range(80)), pa.repeat(0, MIB))), path := tmp_path / "a.arrow", new)
    with pytest.raises(sw.DataError, match="unpacks to more than the limit"):
        open_source(path)


def test_one_long_value_in_a_dictionary_is_read(tmp_path):
    table = pa.table({"note": ["a" * MIB, *["b"] * 5000]})
    pq.write_table(table, path := tmp_path / "a.parquet")
    assert open_source(path).read() == table


def doubling(first, again):
    return ", ".join(
        [f"a0: &a0 {first}", *(f"a{at + 1}: &a{at + 1} {again.replace('*', f'*a{at}')}" for at in range(60))]
    )


ALIASES = {
    "lists": doubling("[b]", "[*, *]"),
    "merges": doubling("{b: c}", "{<<: [*, *]}"),
    "key": doubling("[b]", "[*, *]") + ", *a60 : b",
    "cycle": "a: &a [*a]",
}


@pytest.mark.parametrize("kind", ALIASES)
def test_aliases_everywhere(tmp_path, kind):
    bomb = f"{{{ALIASES[kind]}}}"
    (profile := tmp_path / "profile.yaml").write_text(f"reading: {bomb}")
    (run_profile := tmp_path / "run.properties").write_text(f"variants = {bomb}")
    for load in (
        lambda: sw.standardize(ONE_NAME, config=f"{TERMS}notes: {bomb}"),
        lambda: sw.Profile(profile),
        lambda: sw.Matcher(options={"translations": bomb}),
        lambda: sw.Matcher(options=run_profile),
    ):
        with pytest.raises(sw.ConfigError, match="limit of 1,000,000 values or 32 levels"):
            load()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{TERMS}#{'a' * 4 * MIB}", "limit of 4 MiB"),
        (f"{TERMS}notes: [{'0,' * 250_001}]", "limit of 250,000 values"),
        (json.dumps({"notes": [0] * 1_000_000}), "limit of 1,000,000 values"),
        (f"{TERMS}notes: {'[' * 33}{']' * 33}", "32 levels"),
        (f"{TERMS}notes:\n{'- ' * 100_000}a", "32 levels"),
        (json.dumps({"a" * 1025: 1}), "limit of 1,024 characters"),
    ],
    ids=["bytes", "YAML values", "values", "deep", "very deep", "key"],
)
def test_a_config(text, cause):
    with pytest.raises(sw.ConfigError, match=cause):
        sw.standardize(ONE_NAME, config=text)


@pytest.mark.parametrize(
    ("piece", "count", "cause"),
    [(" ", 65 * MIB, "limit of 64 MiB"), ("#", 5 * MIB, "as YAML .* 4 MiB"), ("[],", 5_000_000, "8,000,000 commas")],
)
def test_a_profile(tmp_path, piece, count, cause):
    (path := tmp_path / "profile.json").write_text(piece * count)
    with pytest.raises(sw.ConfigError, match=cause):
        sw.Profile(path)


def test_a_run_profile():
    with pytest.raises(sw.ConfigError, match="limit of 4 MiB"):
        sw.Matcher(options="dayfirst = Y\n" * 400_000)


def test_a_large_group_of_variants():
    names = [f"Q{at}".translate(str.maketrans("0123456789", "bcdfgklmnp")) for at in range(50_000)]
    pair = [{"first_name": name, "last_name": "Okafor"} for name in (names[11_111], names[-1])]
    assert sw.compare(*pair, options={"variants": [names]})["matchscore"] > sw.compare(*pair)["matchscore"]


LARGE_PATTERN = step("filter_regex", pattern=r"\pL{200}")


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([step("to_upper_case")] * 10_001, "at most 10000"),
        ([step("to_upper_case", **dict.fromkeys("abcdefghijklmnopq", 1))], "at most 16"),
        ([step("pad_left", length=1_000_001)], "from 1 to 1000000"),
        ([step("filter_regex", pattern="a" * 100_001)], "limit of 100000 bytes"),
        ([step("filter_regex", pattern="(a)" * 251)], "250 groups"),
        ([step("filter_regex", pattern="(?:" * 101 + ")" * 101)], "limit of 100"),
        ([step("filter_regex", pattern="(a{100}){11}")], "at most 1000"),
        ([step("filter_regex", pattern=r"\pL{1000}" * 5)], "compiles to more than the limit"),
        ([LARGE_PATTERN] * 1000, "limit of 128 MiB"),
    ],
)
def test_steps(steps, cause):
    with pytest.raises(sw.ConfigError, match=cause):
        sw.Pipeline(steps)


def test_steps_to_explain():
    with pytest.raises(sw.ConfigError, match="limit of 1,000 steps"):
        sw.Pipeline([step("to_upper_case")] * 1001).explain("a")


def config(steps, fields):
    names = [f"f{at}" for at in range(fields)]
    return {
        "linkage_terms": {"linkage_fields": [{"name": it, "type": "last_name"} for it in names]},
        "standardization": [{"output": it, "input": "last_name", "steps": steps} for it in names],
    }


@pytest.mark.parametrize(("fields", "cause"), [(256, "config's patterns .* 256 MiB"), (257, "from 1 to 256")])
def test_the_fields_of_a_config(fields, cause):
    with pytest.raises(sw.ConfigError, match=cause):
        sw.standardize(ONE_NAME, config=config([LARGE_PATTERN], fields))


def test_a_value_past_its_limit_is_dropped():
    assert sw.Pipeline([]).apply(["a" * 8 * MIB, "a" * (8 * MIB + 1)]) == ["a" * 8 * MIB, None]
    assert sw.Pipeline([step("replace_regex", pattern="^.+$", replacement="$&" * 100)] * 9)("a") is None


@pytest.mark.parametrize("threads", [1, 2])
def test_the_growth_of_a_column(threads):
    padding = sw.Pipeline([step("pad_left", length=1_000_000)])
    assert padding.apply(["1"], threads=threads) == ["1".zfill(1_000_000)]
    with pytest.raises(sw.DataError, match="limit of 256 MiB"):
        padding.apply(pa.repeat("1", 200_000), threads=threads)


def test_a_record_whose_splits_multiply_sits_out():
    splitting = config([step("split_on", delimiter=" ")], 8)
    splitting["linkage_terms"]["linkage_keys"] = [{"name": "k", "elements": [{"field": f"f{at}"} for at in range(8)]}]
    table = pa.table({"last_name": [" ".join(map(str, range(1000))), "Okafor"]})
    with pytest.warns(sw.FindingWarning):
        keys = sw.exchange_keys(table, config=splitting)
    assert len(keys) == 1
