"""Reviewing from Python and through a spreadsheet."""

import re
import subprocess
import sys

import openpyxl
import pyarrow as pa
import pytest
import samewise as sw
from click.testing import CliRunner
from households import clusters
from reviewing import families, on_disk, outputs, saved, saved_run
from samewise.cli import main
from samewise.review import Review, SettledError

TRIANGLE = ("a1 a2|b1|c1", {"a1 b1": 0.0, "a2 b1": -1.0, "b1 c1": -2.0, "a2 c1": -3.0})


def review_of(folder, *run, **columns):
    return Review(*outputs(*run, **columns), folder / "decisions.csv")


def shown(review, skipping=()):
    pair = review.status(skipping).pair
    return pair and (pair.left.id, pair.right.id)


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def mark(path, marks):
    book = openpyxl.load_workbook(path)
    for row, word in enumerate(marks, 2):
        book.active.cell(row, 1).value = word
    book.save(path)


def test_doubtful_pairs_of_large_clusters_come_first_and_one_stands_for_two_clusters(tmp_path):
    doubtful = {"a b": -4.0, "c d": 0.0, "e1 f": -1.0, "e2 f": 0.0, "g h": 25.0}
    review, order = review_of(tmp_path, "a|b|c|d|e1 e2 e3|f|g|h", doubtful), []
    while pair := shown(review, order):
        order.append(pair)
    assert order == [("e2", "f"), ("c", "d"), ("g", "h"), ("a", "b")]
    assert review.status(order).open == 4
    assert not (tmp_path / "decisions.csv").exists()


@pytest.mark.parametrize("same", [True, False])
def test_what_earlier_decisions_settle_is_not_asked(tmp_path, same):
    review = review_of(tmp_path, *TRIANGLE)
    assert review.status().open == 3
    review.decide("a1", "b1", same=True)
    status = review.status()
    assert (status.open, [it.id for it in status.pair.right.others + status.pair.left.others]) == (1, ["a1", "a2"])
    review.decide("b1", "c1", same=same)
    assert shown(review) is None
    assert review.decide("c1", "a2", same=same) is False
    with pytest.raises(SettledError):
        review.decide("a2", "c1", same=not same)
    review.undo("b1", "a1")
    assert on_disk(tmp_path) == [("b1", "c1", "same" if same else "different")]
    assert shown(review) == ("a1", "b1")


def test_two_differents_settle_nothing_else(tmp_path):
    review = review_of(tmp_path, *TRIANGLE)
    review.decide("a1", "b1", same=False)
    review.decide("b1", "c1", same=False)
    assert shown(review) == ("a2", "c1")


def test_a_large_cluster_is_shown_in_part(tmp_path):
    pair = review_of(tmp_path, " ".join(f"a{n}" for n in range(500)) + "|b", {"a3 b": 0.0}).status().pair
    assert (pair.left.cluster_size, len(pair.left.others), pair.right.others) == (500, 8, [])
    assert "a3" not in [it.id for it in pair.left.others]


def test_decisions_on_records_of_other_runs_are_kept(tmp_path):
    (tmp_path / "decisions.csv").write_text("left_id,right_id,decision\ngone,a1,same\n")
    review = review_of(tmp_path, *TRIANGLE)
    review.decide("a1", "b1", same=False)
    assert on_disk(tmp_path) == [("gone", "a1", "same"), ("a1", "b1", "different")]
    with pytest.raises(sw.UnknownIdError):
        review.decide("gone", "b1", same=True)


@pytest.mark.parametrize("extension", ["csv", "tsv", "parquet", "jsonl", "xlsx"])
def test_a_review_resumes_from_any_format_with_awkward_ids(tmp_path, extension):
    run, path = outputs('007|7|a,"b"|=1;王', {"007 7": 0.0, 'a,"b" =1;王': -1.0}), tmp_path / f"decisions.{extension}"
    Review(*run, path).decide("007", "7", same=True)
    Review(*run, path).undo("007", "7")
    for pair in [("007", "7"), ('a,"b"', "=1;王")]:
        assert shown(Review(*run, path)) == pair
        Review(*run, path).decide(*pair, same=False)
    assert shown(Review(*run, path)) is None


def test_a_file_with_columns_of_its_own_is_not_rewritten(tmp_path):
    (tmp_path / "decisions.csv").write_text("left_id,right_id,decision,note\na1,b1,same,rang them\n")
    with pytest.raises(sw.ConfigError, match=r"'note'.*--import"):
        review_of(tmp_path, *TRIANGLE)


def test_processes_that_share_a_file_lose_nothing(tmp_path):
    ids = [(f"a{n}", f"b{n}") for n in range(120)]
    run = outputs("|".join(id for pair in ids for id in pair), {" ".join(pair): 0.0 for pair in ids})
    _, records, _, pairs, _, decisions = saved(tmp_path, *run, "parquet")
    script = """import sys; from samewise.review import Review
review = Review(*sys.argv[1:4]); print(flush=True); input()
for n in range(int(sys.argv[4]), 120, 2): review.decide(f"a{n}", f"b{n}", same=True)"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    both = [subprocess.Popen([sys.executable, "-c", script, records, pairs, decisions, n], **pipes) for n in "01"]
    for process in both:
        process.stdout.readline()
    for process in both:
        process.stdin.write(b"\n")
        process.stdin.close()
    assert [process.wait() for process in both] == [0, 0]
    assert sorted(on_disk(tmp_path)) == sorted((*pair, "same") for pair in ids)


@pytest.mark.parametrize("extension", ["csv", "parquet", "jsonl", "xlsx", "arrow"])
def test_a_run_in_any_format_gives_the_same_pair(tmp_path, extension):
    matches = sw.dedupe(families())
    _, records, _, pairs, _, decisions = saved(tmp_path, matches.records, matches.pairs, extension)
    status = Review(records, pairs, decisions).status()
    assert status == Review(matches.records, matches.pairs, decisions).status()
    assert status.open >= 5


@pytest.mark.parametrize("rows", [0, 1])
def test_a_run_without_pairs_has_nothing_to_review(tmp_path, rows):
    arguments = saved_run(tmp_path, pa.Table.from_pylist(families()).slice(0, rows))
    assert "Wrote 0 pairs" in command(*arguments, "--export", tmp_path / "sheet.xlsx").stderr
    assert "0 pairs left" in command(*arguments, "--import", tmp_path / "sheet.xlsx").stderr


def test_a_link_tells_its_sides_apart_and_lines_up_their_columns(tmp_path):
    home = {"dob": "1975-06-21", "address1": "14 Alder Close", "postalcode": "NR2 3QT"}
    left = [{"id": 1, "fullname": "Walter Pruitt Jr", **home}, {"id": 2, "fullname": "Ada Voss"}]
    right = [{"id": 2, "Full Name": "Walter Pruitt Sr", **home, "Ward": "Dental"}, {"id": 1, "Full Name": "Ivo Marsh"}]
    matches = sw.link(left, right)
    review = Review(matches.records, matches.pairs, tmp_path / "decisions.csv")
    pair = review.status().pair
    assert (pair.fields[0], pair.left.values[0], pair.right.values[0]) == (
        "fullname / Full Name",
        "Walter Pruitt Jr",
        "Walter Pruitt Sr",
    )
    assert pair.why == "The suffixes name two generations."
    review.export_sheet(tmp_path / "sheet.xlsx")
    header = next(openpyxl.load_workbook(tmp_path / "sheet.xlsx").active.values)
    assert (header[4:6], header[-6]) == (("fullname (left)", "Full Name (right)"), "Ward (right)")
    assert "Ward (left)" not in header
    review.decide(2, 1, same=False)
    assert shown(review) == ("1", "2")
    review.decide(1, 2, same=True)
    assert shown(review) is None
    found = sw.link(left, right, decisions=tmp_path / "decisions.csv").records["cluster_id"].to_pylist()
    assert (found[0] == found[2], len(set(found))) == (True, 3)


def test_row_numbers_are_refused(tmp_path):
    matches = sw.dedupe(pa.Table.from_pylist(families()).drop_columns("id"))
    with pytest.raises(sw.ConfigError, match="row numbers"):
        Review(matches.records, matches.pairs, tmp_path / "decisions.csv")


def test_the_wrong_id_column_is_refused_though_it_has_the_same_values(tmp_path):
    rows = families()
    rows = [{**row, "ref": other["id"]} for row, other in zip(rows, rows[7:] + rows[:7], strict=True)]
    matches = sw.dedupe(rows, id="ref")
    with pytest.raises(sw.DataError, match="do not fit"):
        Review(matches.records, matches.pairs, tmp_path / "decisions.csv")
    assert Review(matches.records, matches.pairs, tmp_path / "decisions.csv", id="ref").status().open >= 5


def test_an_input_is_never_the_decisions_file(tmp_path):
    arguments = saved(tmp_path, *outputs(*TRIANGLE))
    result = command(*arguments[:-1], arguments[3], "--export", tmp_path / "sheet.xlsx")
    assert (result.exit_code, "also an input" in result.stderr) == (2, True)


def test_a_marked_sheet_comes_back_and_a_rerun_honours_it(tmp_path):
    rows, sheet = families(), tmp_path / "sheet.xlsx"
    arguments = saved_run(tmp_path, rows)
    assert command(*arguments, "--export", sheet).exit_code == 0
    header, *lines = openpyxl.load_workbook(sheet).active.values
    assert header[:6] == ("decision", "left_id", "right_id", "score", "firstname (left)", "firstname (right)")
    twins = [line for line in lines if line[1].startswith("00")]
    assert {line[header.index("differences")] for line in twins} == {"firstname"}
    mark(sheet, [{twins[0]: "Same", twins[1]: " no"}.get(line) for line in lines])

    assert f"Added 2 decisions.\n{len(lines) - 2} pairs left" in command(*arguments, "--import", sheet).stderr
    assert "Added 0 decisions" in command(*arguments, "--import", sheet).stderr
    assert on_disk(tmp_path) == [(*twins[0][1:3], "same"), (*twins[1][1:3], "different")]
    found = clusters(sw.dedupe(rows, decisions=tmp_path / "decisions.csv").records)
    assert [found[line[1]] == found[line[2]] for line in twins[:3]] == [True, False, False]


def test_headers_and_cells_stay_text_in_a_sheet(tmp_path):
    columns = {"=1+1": ["=1+1", "@SUM(A1)"], "<script>": ["<script>", "007"]}
    review_of(tmp_path, "=2+2|01", {"=2+2 01": 0.0}, **columns).export_sheet(tmp_path / "sheet.xlsx")
    header, line = openpyxl.load_workbook(tmp_path / "sheet.xlsx").active.rows
    assert {cell.data_type for cell in header + line if cell.value} == {"s"}
    assert [cell.value for cell in line[1:9]] == [
        "=2+2",
        "01",
        "80",
        "=1+1",
        "@SUM(A1)",
        "<script>",
        "007",
        "=1+1, <script>",
    ]


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (("b1", "a1", "different"), "marks the pair the other way in 1 row (2, counting from 1)"),
        (("c1", "b1", "same"), "the other way in 2 rows (1, 2, counting from 1)"),
        (("a1", "secret", "same"), "an id that this run lacks in 1 row (2, counting from 1)"),
        (("a2", "c1", "secret"), "neither same nor different"),
    ],
)
def test_a_faulty_sheet_changes_nothing(tmp_path, row, fault):
    review = review_of(tmp_path, *TRIANGLE)
    review.decide("a1", "b1", same=True)
    sheet = [dict(zip(("left_id", "right_id", "decision"), it, strict=True)) for it in [("b1", "c1", "no"), row]]
    with pytest.raises(sw.DataError, match=re.escape(fault)) as raised:
        review.import_sheet(sheet)
    assert "secret" not in str(raised.value)
    assert on_disk(tmp_path) == [("a1", "b1", "same")]


def test_an_export_is_a_new_workbook(tmp_path):
    review = review_of(tmp_path, *TRIANGLE)
    assert review.export_sheet(tmp_path / "sheet.xlsx") == 3
    with pytest.raises(sw.ConfigError, match="not replaced"):
        review.export_sheet(tmp_path / "sheet.xlsx")
    with pytest.raises(sw.ConfigError, match=r"must end in \.xlsx"):
        review.export_sheet(tmp_path / "sheet.csv")


def test_a_sheet_is_laid_out_for_marking(tmp_path):
    columns = {"name": ["Katherine Lund-Okafor", "KATHERINE LUND-OKAFOR "], "note": ["x" * 500, "y"]}
    review_of(tmp_path, "a|b", {"a b": 0.0}, **columns).export_sheet(tmp_path / "sheet.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "sheet.xlsx").active
    (choice,) = sheet.data_validations.dataValidation
    assert (str(choice.sqref), choice.formula1) == ("A2", '"same,different"')
    assert (sheet.freeze_panes, sheet.auto_filter.ref, sheet["A1"].font.bold) == ("A2", "A1:M2", True)
    assert [int(sheet.column_dimensions[it].width) for it in "AEG"] == [13, 25, 50]
    assert (sheet["I1"].value, sheet["I2"].value) == ("differences", "note")


def test_a_pair_that_is_called_both_is_different_as_in_a_run(tmp_path):
    (tmp_path / "decisions.csv").write_text("left_id,right_id,decision\na1,b1,different\nb1,a1,same\n")
    with pytest.raises(SettledError, match="different"):
        review_of(tmp_path, *TRIANGLE).decide("a1", "b1", same=True)


def test_a_pair_that_a_decision_held_back_says_so(tmp_path):
    records, pairs = outputs("a|b", {"a b": 0.0})
    pairs = pairs.drop_columns("reason").append_column("reason", [["decided_different"]])
    assert Review(records, pairs, tmp_path / "decisions.csv").status().pair.why.startswith("An earlier decision")


@pytest.mark.parametrize("extension", ["csv", "xlsx", "jsonl", "jsonl.gz", "parquet"])
def test_an_import_with_no_marks_leaves_decisions_that_a_run_takes(tmp_path, extension):
    rows, decisions = families(1), tmp_path / f"decisions.{extension}"
    matches = sw.dedupe(rows)
    review = Review(matches.records, matches.pairs, decisions)
    review.export_sheet(tmp_path / "sheet.xlsx")
    assert review.import_sheet(tmp_path / "sheet.xlsx") == 0
    assert sw.dedupe(rows, decisions=decisions).records == matches.records
    assert Review(matches.records, matches.pairs, decisions).status().open == review.status().open


def test_what_had_no_data_to_compare_is_no_difference(tmp_path):
    columns = {"First Name": ["John", "Ann"], "DOB": ["01/01/1900", "03/04/1980"], "City": ["Ely", "Ware"]}
    records, pairs = outputs("a|b", {"a b": 0.0}, **columns)
    pair = pairs.to_pylist()[0] | {"addresscategory": "Conflict", "addressevidence": -1.0}
    pair |= {
        "namecategory": "No data",
        "nameevidence": 0.0,
        "dobresult": "",
        "dobcategory": "No data",
        "dobevidence": 0.0,
    }
    review = Review(records, [pair], tmp_path / "decisions.csv")
    assert review.status().pair.uncompared == ["First Name", "DOB"]
    review.export_sheet(tmp_path / "sheet.xlsx")
    assert (
        dict(zip(*openpyxl.load_workbook(tmp_path / "sheet.xlsx").active.values, strict=True))["differences"] == "City"
    )
