"""The matching commands."""

import csv
import json
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import samewise as sw
from click.testing import CliRunner
from households import SAME, clusters, people
from samewise.cli import main
from samewise.io import write_table

ROWS = people(200)


@pytest.fixture(autouse=True)
def _beside_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table(pa.Table.from_pylist(ROWS).rename_columns({"lastname": "Kin"}), "in.csv")


def run(line, *more, status=0, **settings):
    done = CliRunner().invoke(main, [*line.split(), *more], catch_exceptions=False, **settings)
    assert done.exit_code == status, done.stderr
    return done


def rows(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8-sig").splitlines()))


def test_dedupe_writes_clusters_pairs_and_a_profile_that_repeats_them():
    done = run("dedupe in.csv -o out.parquet --column Kin=lastname --pairs pairs.csv --save-profile saved.yaml")
    expected = sw.dedupe(ROWS)
    assert clusters(pq.read_table("out.parquet")) == clusters(expected.records)
    assert [row["left_id"] for row in rows("pairs.csv")] == expected.pairs["left_id"].to_pylist()
    assert all(part in done.stderr for part in ["Kin", "Not used: 'person'", "200 rows in", "left for review"])
    assert done.stdout == ""
    assert not any(row["lastname"] in done.stderr for row in ROWS)

    run("dedupe in.csv -o again.parquet --column Kin=lastname --profile saved.yaml --previous out.parquet --threads 1")
    assert pq.read_table("again.parquet") == pq.read_table("out.parquet")


def test_link():
    write_table(pa.Table.from_pylist(ROWS[:3]).rename_columns({"id": "ref"}), "few.jsonl")
    run("link in.csv few.jsonl -o out.csv --one-to-one --id id --id ref --column Kin=lastname")
    assert [row["side"] for row in rows("out.csv")] == ["left"] * 200 + ["right"] * 3


def test_evaluate():
    assert "shared no key" in run("evaluate in.csv --truth person --column Kin=lastname").stdout
    report = json.loads(run("evaluate in.csv --truth person --column Kin=lastname --json --threshold 30").stdout)
    assert report["f1"] > 0.95
    assert report["by_threshold"][-1]["recall"] < report["recall"]


def test_keys():
    Path("run.properties").write_text("phase.*.process.*.keyprofile = FNM4PNL8^13\n")
    for choice in ("--key-profile FNM4PNL8^13", "--option keyprofile=FNM4PNL8^13", "--run-profile run.properties"):
        done = run(f"keys - {choice}", input="Surname,Tel\nMann,650 654 2100\n")
        assert done.stdout.splitlines() == ["id,keyvalue,keypriority", "0,FNM4PNL8^MN^65065421,13"]


def test_top_values_go_to_the_output_and_not_to_the_log():
    done = run("analyze-keys in.csv --methods methods.csv --top-values top.csv")
    analysis = json.loads(done.stdout)
    assert analysis["key_profile"] in done.stderr
    assert (len(rows("methods.csv")), len(rows("top.csv"))) == (len(analysis["report"]), len(analysis["top_values"]))
    assert not any(row["keyvalue"] in done.stderr for row in analysis["top_values"] if len(row["keyvalue"]) > 16)


def test_compare_takes_json_a_file_or_standard_input():
    left, right = SAME["nickname"]
    Path("right.json").write_text(json.dumps(right))
    write_table(pa.Table.from_pylist([right]), "right.csv")
    for given in (json.dumps(right), "right.json", "right.csv", "-"):
        assert json.loads(run("compare", json.dumps(left), given, input=json.dumps(right)).stdout) == sw.compare(
            left, right
        )


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("dedupe in.csv -o in.csv", 2, "in.csv"),
        ("dedupe in.csv -o out.csv --pairs ./out.csv", 2, "file of their own"),
        ("dedupe in.csv -o out.csv --save-profile in.csv", 2, "in.csv"),
        ("dedupe in.csv -o out.csv --id person", 1, "repeated ids (rows "),
        ("dedupe in.csv -o out.csv --column Kin=lastnam", 2, "'lastname'"),
        ("dedupe in.csv -o out.csv --option keyprofil=loose", 2, "'keyprofile'"),
        ("dedupe in.csv -o out.csv --party people", 2, "individual"),
        ("dedupe in.csv -o out.csv --cluster-column person", 1, "never overwritten"),
        ("dedupe in.csv -o out.csv --previous in.csv", 1, "no column 'cluster_id'"),
        ("evaluate in.csv", 2, "--truth"),
        ("compare {} in.csv", 2, "RIGHT must be one record"),
    ],
)
def test_a_refusal_writes_nothing(line, status, message):
    assert message in run(line, status=status).stderr
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_each_side_of_a_link_may_be_read_its_own_way():
    book = openpyxl.Workbook()
    for name, row in [("Jan", ["j", "Ann Lund"]), ("Feb", ["f", "Zoë Lund"])]:
        sheet = book.create_sheet(name)
        sheet.append(["id", "fullname"])
        sheet.append(row)
    book.save("r.xlsx")
    run("link r.xlsx r.xlsx --sheet Jan --sheet Feb -o out.csv")
    assert [row["id"] for row in rows("out.csv")] == ["j", "f"]
    run("link r.xlsx r.xlsx --sheet Feb -o out.csv")
    assert [row["id"] for row in rows("out.csv")] == ["f", "f"]

    Path("a.csv").write_text("id,fullname\na,Zoë Lund\n", encoding="utf-8")
    Path("b.csv").write_text("id:fullname\nb:Zoë Lund\n", encoding="cp850")
    run("link a.csv b.csv -o out.csv --encoding= --encoding cp850 --delimiter , --delimiter :")
    assert [row["fullname"] for row in rows("out.csv")] == ["Zoë Lund"] * 2
    assert "given 3 times" in run("link r.xlsx r.xlsx --sheet 1 --sheet 2 --sheet 3 -o -", status=2).stderr
    assert "given 2 times" in run("evaluate r.xlsx --truth id --sheet Jan --sheet Feb", status=2).stderr


def single_valued_options(group=main, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from single_valued_options(command, (*path, name))
        for option in command.params:
            if option.param_type_name == "option" and not (option.multiple or option.is_flag):
                yield [*path, name], option.opts


def test_no_option_drops_one_of_two_values():
    for command, spellings in single_valued_options():
        message = run("", *command, spellings[0], "secret1", f"{spellings[-1]}=secret2", status=2).stderr
        assert f"{spellings[-1]} takes one value" in message
        assert "secret" not in message
    assert "not both" in run("standardize in.csv -o - --screens --no-screens", status=2).stderr
    for options in [
        "--option keyprofile=loose --option KeyProfile=strict",
        "--option keyprofile=loose --key-profile strict",
    ]:
        assert "'keyprofile' takes one value" in run(f"keys in.csv {options}", status=2).stderr
    repeated = run("keys in.csv --id id --id id --option dayfirst=Y --option dayfirst=Y")
    assert repeated.stdout == run("keys in.csv --option dayfirst=Y").stdout


@pytest.mark.parametrize(
    "line",
    [
        "dedupe in.csv -o out.csv --report r.pdf",
        "standardize in.csv -o out.csv --report r.xlsx",
        "dedupe in.csv -o out.csv --save-profile p.csv",
        "evaluate in.csv --truth person -o r.html",
        "audit in.csv -o r.xlsx",
        "plan in.csv -o r.pdf",
        "index build in.csv -o r.parquet",
    ],
)
def test_no_file_is_written_under_another_formats_extension(line):
    assert Path(line).suffix in run(line, status=2).stderr
    assert list(Path().iterdir()) == [Path("in.csv")]
