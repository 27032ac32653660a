"""A large input is cleaned in parts, with the results of cleaning it whole."""

import json
import os
import random
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import samewise as sw
from click.testing import CliRunner
from samewise.cli import main
from samewise.io import (
    frames,
    open_source,
    origin,
    read_columnar,
    read_json_lines,
    source,
    spool,
    write_parts,
    write_table,
)
from samewise.standardization import tally

pytestmark = pytest.mark.filterwarnings("ignore::samewise.FindingWarning")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def in_parts(monkeypatch):
    """From this call on, every input counts as large."""

    def start(rows=37):
        monkeypatch.setattr(read_columnar, "_BATCH_ROWS", rows)
        monkeypatch.setattr(origin, "_CHUNK_BYTES", rows * 100)
        monkeypatch.setattr(read_json_lines, "_BLOCK_BYTES", rows * 100)
        for module, name in [(source, "PART"), (frames, "SMALL"), (spool, "HELD"), (read_json_lines, "_HELD")]:
            monkeypatch.setattr(module, f"{name}_BYTES", 1)
        monkeypatch.setattr(frames._FileFrame, "loaded", None)  # the whole table is never held

    return start


def clients(count=600):
    """Values are shared across the whole file, and most faults come late in it."""
    dice = random.Random(count)

    def client(row):
        late = row > count * 0.7
        born = f"{dice.randint(1, 12)}/{dice.randint(2, 28)}/{dice.randint(1940, 1999)}"
        return {
            "id": str(row),
            "first_name": dice.choice(["Ana", "Bo", "Jane", "Zoë", "", "Li" * 200, *["MuÃ±o"] * late]),
            "last_name": dice.choice(["Doe", "Diaz-Amato", "Ng", "Okafor", "Ruiz", "Park", "Unknown"]),
            "dob": dice.choice([born, born, "3/4/1970", "", *["1984-03-27", "31067", "3.4.70"] * late]),
            "ssn": dice.choice([f"219-09-{dice.randrange(1, count):04}"] * 9 + ["n/a", "1" * dice.randint(1, 8)]),
            "phone": f"413 555 {dice.randrange(count // 5):04}",
            "email": f"{dice.randrange(count // 4)}{'x' * 60}@example.net",
        }

    return pa.Table.from_pylist(list(map(client, range(count))))


def run(command, status=0, **keywords):
    result = CliRunner().invoke(main, command, catch_exceptions=False, **keywords)
    assert result.exit_code == status, result.output
    return result


def outputs(command, **keywords):
    result = run(command, **keywords)
    return result.stdout, result.stderr, {path.name: path.read_text() for path in Path().glob("out.*")}


COMMANDS = [
    "standardize {} -o out.csv --report out.html",
    "standardize {} -o - --no-screens --threads 1",
    "audit {} --json --report out.html",
    "exchange-keys {} -o out.csv --receiver",
]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", ["in.csv", "in.parquet", "in.jsonl"])
def test_nothing_depends_on_the_size_of_the_parts(in_parts, command, name):
    write_table(clients(), name)
    whole = outputs(command.format(name))
    in_parts()
    assert outputs(command.format(name)) == whole


def test_samples_do_not_depend_on_it_either(in_parts):
    write_table(clients(45_000).drop_columns("email"), "in.parquet")
    whole = outputs(command := "standardize in.parquet -o clean.parquet --report out.html")
    assert "on no placeholder list" in whole[1]
    assert "even sample of 5,000" in whole[2]["out.html"]
    in_parts(3001)
    assert outputs(command) == whole


@pytest.mark.parametrize("deduplicate", [False, True])
def test_screens_reach_across_parts_for_split_values_and_last_digits(in_parts, deduplicate):
    config = sw.plan(table := clients())._config.to_document()
    config["linkage_terms"]["deduplicate"] = deduplicate
    for entry in config["standardization"]:
        if entry["output"] in ("first_name", "phone"):
            entry["steps"].append({"function": "split_on", "params": {"delimiter": "[N5]"}})
    result = sw.plan(table, config).run(table)
    assert {it.name for it in result.summary.fields if it.dropped_by_screen} >= {"ssn", "email"}
    in_parts()
    assert sw.standardize(table.to_reader(11), config, stream=True).read_all() == result.table


def test_a_reader_is_streamed_into_a_reader(in_parts):
    table = clients()
    cleaned, keys, plan = sw.standardize(table), sw.exchange_keys(table), sw.plan(table)
    audit = plan.audit(table)
    assert sw.standardize(pl.from_arrow(table), stream=True).read_all().to_pylist() == cleaned.to_pylist()
    in_parts()
    batches = list(sw.standardize(table.to_reader(50), stream=True))
    assert len(batches) == 12
    assert pa.Table.from_batches(batches) == cleaned
    assert plan.stream(table.to_reader(50)).read_all() == cleaned
    assert plan.audit(table.to_reader(50)) == audit
    assert sw.exchange_keys(table.to_reader(50), stream=True).read_all() == keys
    empty = pa.RecordBatchReader.from_batches(table.schema, [])
    assert sw.standardize(empty, stream=True).read_all().column_names == cleaned.column_names


@pytest.mark.parametrize("command", ["standardize", "exchange-keys"])
@pytest.mark.parametrize("output", ["out.parquet", "-"])
def test_strict_writes_nothing(in_parts, command, output):
    write_table(clients(), "in.csv")
    in_parts()
    result = run(f"{command} in.csv -o {output} --strict", 1)
    assert "strict mode stopped" in result.stderr
    assert (result.stdout, [it.name for it in Path().iterdir()]) == ("", ["in.csv"])
    with pytest.raises(sw.DataError, match="strict mode"):
        sw.standardize("in.csv", stream=True, strict=True)


@pytest.mark.parametrize("output", ["out.csv", "out.jsonl"])
def test_times_and_bytes_are_spelled_as_in_the_whole_column(in_parts, output):
    times = [datetime(2020, 1, 2, hour=row == 90) for row in range(120)]
    columns = {
        "last_name": ["Ng"] * 120,
        "city": times,
        "seen": pa.array(times[::-1], pa.timestamp("ms", "UTC")),
        "days": [it.replace(hour=0) for it in times],
        "hash": [b"ab"] * 119 + [b"\xff"],
        "visits": [[{"at": it}] * (row % 4) or None for row, it in enumerate(times)],
    }
    write_table(pa.table(columns), "in.parquet")
    config = sw.plan("in.parquet")._config.to_document()
    config["standardization"][1]["steps"] = []
    Path("plan.yaml").write_text(json.dumps(config))
    whole = outputs(command := f"standardize in.parquet -o {output} --config plan.yaml")
    assert whole[2][output].count("00:00:00") > 350
    in_parts()
    assert outputs(command) == whole


@pytest.mark.parametrize("output", ["out.arrow", "out.parquet"])
def test_parts_may_have_different_dictionaries(in_parts, output):
    in_parts()
    words = [[], [None], ["a", "b"], ["c", "a", None], ["d"]]
    coded = [pa.array(it, pa.string()).dictionary_encode() for it in words]
    write_parts((pa.table({"x": it, "y": pa.StructArray.from_arrays([it], ["z"])}) for it in coded), output)
    expected = [{"x": word, "y": {"z": word}} for part in words for word in part]
    assert open_source(output).read().to_pylist() == expected
    assert (pl.read_ipc if output == "out.arrow" else pl.read_parquet)(output).to_dicts() == expected


def test_large_json_lines_get_the_types_of_the_whole_file(in_parts):
    early = {"n": 1, "mixed": 7, "long": 2**60 + 1, "none": None, "s": {"a": 1}, "day": "2020-01-02", "flag": True}
    late = {"new": [1], "n": 1.5, "mixed": "x", "long": 0.5, "none": 3, "s": {"b": "c"}, "flag": 2}
    Path("in.jsonl").write_text("".join(f"{json.dumps(it)}\n" for it in [early] * 50 + [late] * 50))
    whole = open_source("in.jsonl").read()
    in_parts(1)
    assert open_source("in.jsonl").read() == whole
    with Path("in.jsonl").open("a") as file:
        file.write("{")
    with pytest.raises(sw.DataError, match="row 101 is not valid JSON"):
        open_source("in.jsonl")


def test_standard_input_is_read_twice_from_a_spool(in_parts):
    write_table(clients(), "in.csv")
    whole = outputs("standardize in.csv -o out.csv")
    in_parts()
    assert outputs("standardize - -o out.csv", input=Path("in.csv").read_bytes()) == whole


def test_a_query_is_run_once(in_parts):
    class Shuffled(source.TableSource):
        is_repeatable = False

        def _scan(self):
            yield from ((batch, 0.0) for batch in self._table.to_batches(40))
            self._table = self._table[::-1]

    whole = sw.standardize(table := clients())
    in_parts()
    assert sw.standardize(Shuffled("the query", table), stream=True).read_all() == whole


def test_a_spool_without_room_is_an_error(in_parts, monkeypatch):
    write_table(clients(), "in.csv")
    in_parts()
    monkeypatch.setattr(spool.tempfile, "tempdir", "absent")
    assert "set TMPDIR" in run("standardize in.csv -o out.csv", 1).stderr
    assert [it.name for it in Path().iterdir()] == ["in.csv"]


@pytest.mark.skipif(sys.platform != "linux", reason="looks at open files in /proc")
def test_a_spool_is_private_and_outlives_no_process(tmp_path):
    command = [sys.executable, "-m", "samewise", "standardize", "-", "-o", "out.csv"]
    (folder := tmp_path / "temporary").mkdir()
    with subprocess.Popen(command, stdin=subprocess.PIPE, env={**os.environ, "TMPDIR": str(folder)}) as child:
        child.stdin.write(b"ssn\n" + b"219-09-9999\n" * (spool.HELD_BYTES // 10))
        child.stdin.flush()
        (file,) = (it for it in Path(f"/proc/{child.pid}/fd").iterdir() if folder in it.readlink().parents)
        assert file.stat().st_size > spool.HELD_BYTES
        assert file.stat().st_mode & 0o077 == 0
        child.kill()
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("name", ["in.csv", "in.parquet"])
def test_a_file_that_changes_between_passes_is_an_error(in_parts, name):
    write_table(clients(), name)
    in_parts()
    reader = sw.standardize(name, stream=True)
    write_table(clients()[::-1], name)
    with pytest.raises(sw.DataError, match="changed while it was being read"):
        reader.read_all()


def test_a_small_file_is_read_once(monkeypatch):
    write_table(clients(), "in.parquet")
    scans = []
    scan = read_columnar.ParquetSource._scan
    monkeypatch.setattr(read_columnar.ParquetSource, "_scan", lambda self: scans.append(self) or scan(self))
    run("standardize in.parquet -o - --strict", 1)
    assert len(scans) == 1


def test_timestamps_are_matched_and_stacked_alike_in_parts(in_parts):
    times = [datetime(1968, 3, 14), datetime(1970, 1, 5), datetime(1968, 3, 14), datetime(1971, 2, 5, 9)] + [None] * 6
    names = ["Ann Lund", "Bo Ng", "Ann Lund", "Cy Po"] + [None] * 6
    write_table(pa.table({"fullname": names, "dob": times, "customstring1": times}), "a.parquet")
    write_table(pa.table({"fullname": names[:1], "dob": ["1968-03-14"], "customstring1": ["1968-03-14"]}), "b.parquet")

    def results():
        found = sw.link("a.parquet", "b.parquet")
        return found.records.to_pylist(), found.pairs.to_pylist()

    records, pairs = whole = results()
    assert records[0]["dob"] == "1968-03-14 00:00:00"
    assert [it["customstring1category"] for it in pairs] == ["Exact"] * 2
    in_parts(2)
    assert results() == whole


def test_the_shapes_of_free_text_are_capped_alike_in_parts(in_parts, monkeypatch):
    monkeypatch.setattr(tally, "MOST_SHAPES", 3)
    dice = random.Random(0)
    values = ["".join(dice.choices("1a-", k=7)) + "a#a#a" for _ in range(500)] + ["12-34"] * 3
    write_table(pa.table({"ssn": values}), "in.parquet")
    whole = outputs("audit in.parquet")
    assert "… (49" in whole[0]
    assert "99-99 (3)" in whole[0]
    in_parts()
    assert outputs("audit in.parquet") == whole


def in_files(table, extension="csv"):
    Path("parts").mkdir()
    write_table(table[400:].select(table.column_names[::-1]), f"parts/c.{extension}")
    write_table(table[:150], f"parts/a.{extension}")
    write_table(table[150:400], f"parts/b.{extension}")
    for name in ["_SUCCESS", f".a.{extension}", f"_b.{extension}", f"d.{extension}.partial"]:
        Path("parts", name).write_text("not data")
    Path(f"parts/e.{extension}").touch()


@pytest.mark.parametrize("command", ["standardize", "dedupe"])
@pytest.mark.parametrize(("given", "extension"), [("parts", "csv"), ("parts/*.parquet", "parquet"), ("**/*l", "jsonl")])
def test_a_folder_or_a_pattern_is_one_input(in_parts, command, given, extension):
    write_table(table := clients(), "whole.csv")
    whole = outputs(f"{command} whole.csv -o out.csv")
    in_files(table, extension)
    in_parts()
    _, summary, files = outputs(f"{command} {given} -o out.csv")
    assert files == whole[2]
    assert summary.startswith("Read 3 files as one input, and skipped 1 empty file.")


def test_files_that_do_not_belong_together_are_refused():
    in_files(table := clients(), "parquet")
    write_table(table.rename_columns({"dob": "born"}), "parts/f.parquet")
    with pytest.raises(sw.DataError, match=r"f\.parquet: .* not those of .*a\.parquet; it lacks 'dob' and adds 'born'"):
        open_source("parts")
    write_table(table.set_column(0, "id", table["id"].cast(pa.int64())), "parts/f.parquet")
    with pytest.raises(sw.DataError, match="the column 'id' is int64, but string in the files before it"):
        open_source("parts")
    write_table(table.set_column(0, "id", pa.nulls(600)), "parts/f.parquet")
    assert open_source("parts").read()["id"].null_count == 600
    make({"parts/g.parquet/part-0.parquet": table})
    for given in ("parts", "parts/*.parquet"):
        with pytest.raises(sw.DataError, match=r"holds the folder 'g\.parquet'"):
            open_source(given)
    assert open_source("parts/**/*.parquet").read().num_rows == 1800
    with pytest.raises(sw.DataError, match="no such file"):
        open_source("parts/*.csv")


def make(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content) if isinstance(content, str) else pq.write_table(content, name)


@pytest.mark.parametrize("log", ["_delta_log/0.json", "metadata/v1.metadata.json", ".hoodie/hoodie.properties"])
@pytest.mark.parametrize("given", ["table", "table/data", "table/data/*", "**/*.parquet"])
def test_a_table_with_a_log_is_refused(log, given):
    make({"table/data/a.parquet": clients(20), f"table/{log}": "{}"})
    with pytest.raises(sw.DataError, match="deleted and replaced rows"):
        open_source(given)


def test_what_is_skipped_is_reported_unless_it_is_litter():
    names = ["a.csv", "_late.csv", "README.md", "_held/b.csv", "Thumbs.db", "_SUCCESS", ".a.csv.crc"]
    make({f"in/{name}": "last_name\nLund\n" for name in names})
    for given, skipped in [("in", ["README.md", "_held", "_late.csv"]), ("in/**/*.csv", ["_held", "_late.csv"])]:
        shown = ", ".join(str(Path("in", it)) for it in skipped)
        assert open_source(given).notes[:2] == ["Read 1 file as one input.", f"Skipped by name: {shown}."]


def test_partition_columns_are_read_from_the_names_of_folders():
    table = pa.table({"name": ["Bo", "Al", "Cy"], "zip": ["01060", "1/2 %", None]})
    pq.write_to_dataset(table, "run=1", partition_cols=["zip"])
    assert (opened := open_source("run=1/**/*.parquet")).read() == table
    assert "Took 'zip' from the names of folders." in opened.notes


@pytest.mark.parametrize("headerless", ["a", "c"])
def test_a_part_without_a_header_is_not_quoted(headerless):
    make({"in/b.csv": "first_name,last_name\nAl,Bo\n", f"in/{headerless}.csv": "Jane,Okafor\nCy,Po\n"})
    with pytest.raises(sw.DataError, match="row of column names") as caught:
        open_source("in")
    assert "Okafor" not in str(caught.value)


def test_parts_may_differ_in_the_case_of_headers_and_in_how_values_are_stored():
    coded = {"Name": pa.array(["Bo"]).dictionary_encode(), "N": pa.array([2]).dictionary_encode()}
    make({"in/a.parquet": pa.table({"name": ["Al"], "n": [1]})})
    write_table(pa.table(coded), "in/b.arrow")
    write_table(pa.table({"NAME": pa.array(["Cy"], pa.string_view()), "n": [3]}), "in/c.arrow")
    assert open_source("in").read().to_pydict() == {"name": ["Al", "Bo", "Cy"], "n": [1, 2, 3]}


def test_a_name_with_brackets_is_a_file_and_not_a_pattern():
    for name, rows in [("a[1].csv", 20), ("a1.csv", 30)]:
        write_table(clients(rows), name)
    assert open_source("a[1].csv").read().num_rows == 20


@pytest.mark.parametrize(
    "command",
    [
        "standardize parts -o parts/a.csv",
        "standardize parts -o parts/new.parquet",
        "standardize parts -o out.csv --report parts/report.html",
        "standardize **/*.csv -o out.csv",
        "audit p*/?.csv -o parts/../parts/z.csv",
        "dedupe parts/*.csv -o parts/new.csv",
    ],
)
def test_an_output_never_is_or_becomes_an_input(command):
    in_files(clients())
    before = {it: it.read_bytes() for it in Path().glob("**/*.*")}
    assert "input" in run(command, 2).stderr
    assert {it: it.read_bytes() for it in Path().glob("**/*.*")} == before


def test_an_output_may_lie_beside_a_pattern_that_it_does_not_fit():
    in_files(clients())
    for _ in range(2):
        run("standardize parts/*.csv -o parts/clean.parquet")
        assert pq.read_metadata("parts/clean.parquet").num_rows == 600
