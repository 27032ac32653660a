"""Decisions whose ids were mangled, or now name other people."""

import openpyxl
import pytest
import samewise as sw
from samewise.review import Review
from test_decisions import ROWS, groups, said
from test_index import ANN, BOB

HOME = {"dob": "1975-06-21", "address1": "14 Alder Close", "postalcode": "NR2 3QT"}
JUNIOR, SENIOR = ({"fullname": f"Walter Pruitt {it}", **HOME} for it in ("Jr", "Sr"))
LEFT = [{"id": "1", "ref": "2", **JUNIOR}, {"id": "2", "ref": "1", **ANN}]
RIGHT = [{"id": "2", "ref": "1", **SENIOR}, {"id": "1", "ref": "2", **BOB}]


def review_of(matches, folder, **options):
    return Review(matches.records, matches.pairs, folder / "decisions.csv", **options)


@pytest.fixture(params=["decisions.csv", "sheet.xlsx"])
def decided(request, tmp_path):
    """A file that calls the two Pruitts the same."""
    review = review_of(sw.link(LEFT, RIGHT), tmp_path)
    review.export_sheet(tmp_path / "sheet.xlsx")
    book = openpyxl.load_workbook(tmp_path / "sheet.xlsx")
    book.active["A2"] = "same"
    book.save(tmp_path / "sheet.xlsx")
    assert review.import_sheet(tmp_path / "sheet.xlsx") == 1
    return tmp_path / request.param


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        (lambda it: sw.link(RIGHT, LEFT, decisions=it), "other way round"),
        (lambda it: sw.evaluate(RIGHT, LEFT, labels=it), "other way round"),
        (lambda it: review_of(sw.link(RIGHT, LEFT), it.parent), "other way round"),
        (lambda it: sw.link(LEFT, RIGHT, id="ref", decisions=it), "by the column 'id', and this run by 'ref'"),
        (lambda it: sw.dedupe(LEFT, decisions=it), "made after link"),
    ],
)
def test_decisions_that_would_merge_strangers_are_refused(decided, run, cause):
    with pytest.raises(sw.DataError, match=cause):
        run(decided)


def test_corrected_records_and_a_renamed_id_column_keep_their_decisions(decided):
    corrected = [[{**row, "phone": "413 555 0147"} for row in rows[:1]] + rows[1:] for rows in (LEFT, RIGHT)]
    renamed = [{"Client ID" if name == "id" else name: it for name, it in row.items()} for row in LEFT]
    for inputs in (corrected, (renamed, RIGHT)):
        assert [it["reason"] for it in sw.link(*inputs, decisions=decided).pairs.to_pylist()] == ["decided_same"]


def test_a_sheet_with_one_column_sorted_is_refused_by_its_own_rows(tmp_path):
    rows = [{"id": id, **it} for id, it in zip("abcd", [JUNIOR, SENIOR, JUNIOR, SENIOR], strict=True)]
    rows[2:] = [{**it, "fullname": it["fullname"].replace("Walter Pruitt", "Ivo Marsh"), "dob": ""} for it in rows[2:]]
    review, path = review_of(sw.dedupe(rows), tmp_path), tmp_path / "sheet.xlsx"
    review.export_sheet(path)
    book = openpyxl.load_workbook(path)
    sheet = book.active
    sheet.title, sheet["A2"], sheet["A3"] = "Pairs", "same", "same"
    sheet["C2"], sheet["C3"] = sheet["C3"].value, sheet["C2"].value
    sheet.insert_rows(3)
    sheet.insert_rows(1, 2)
    sheet["A1"] = "Reviewed in May"
    book.save(path)
    for use in (review.import_sheet, lambda it: sw.dedupe(rows, decisions=it)):
        with pytest.raises(sw.DataError, match=r"sheet 'Pairs': .* 2 rows \(4, 6\); a column was sorted"):
            use(path)


@pytest.mark.parametrize(("own", "written"), [("007", "7"), ("7", "007"), ("7", "7.0"), ("123456789012", "1.23E+11")])
def test_an_id_that_a_spreadsheet_changed_is_refused(tmp_path, own, written):
    (tmp_path / "said.csv").write_text(f"left_id,right_id,decision\na,d,same\n\n{written},b,different\n")
    with pytest.raises(sw.DataError, match=r"leading zeros.* 1 row \(4\)"):
        sw.dedupe([*ROWS, {"id": own, **ANN}], decisions=tmp_path / "said.csv")


def test_a_version_may_have_become_a_float():
    assert groups(sw.dedupe(ROWS, decisions=[{**said("a=d")[0], "samewise_decisions": "1.0"}])) == ["abcd"]


def test_same_does_not_part_exact_copies():
    rows = [{"id": id, **it} for id, it in zip("abcd", [JUNIOR, JUNIOR, SENIOR, SENIOR], strict=True)]
    assert groups(sw.dedupe(rows)) == ["ab", "cd"]
    assert groups(sw.dedupe(rows, decisions=said("a=c"))) == ["abcd"]
    names = ["Sam Pruitt", "Sam Pruitt", "Samuel Pruitt", "Samantha Pruitt"]
    rows = [{"id": id, "fullname": name, **HOME} for id, name in zip("abcd", names, strict=True)]
    assert groups(sw.dedupe(rows, decisions=said("a=c"))) == ["abc", "d"]


def test_after_a_one_to_one_link_a_record_gets_one_partner(tmp_path):
    inputs = [{"id": "a", **ANN}], [{"id": id, **ANN} for id in "xy"]
    matches = sw.link(*inputs, one_to_one=True)
    review = review_of(matches, tmp_path)
    with pytest.raises(sw.DataError, match="same as two others"):
        review.import_sheet(said("a=x", "a=y"))
    review.decide("a", "x", same=True)
    assert (review.status().open, review_of(matches, tmp_path, one_to_one=False).status().open) == (0, 1)
    with pytest.raises(sw.DataError, match="earlier decisions"):
        review.decide("a", "y", same=True)
    assert groups(sw.link(*inputs, one_to_one=True, decisions=tmp_path / "decisions.csv")) == ["ax", "y"]


def test_evaluate_notes_absent_and_contradictory_labels():
    notes = " ".join(sw.evaluate(ROWS, labels=said("a=b", "b=c", "a/c", "a=x", "y/z")).summary.notes)
    assert "Skipped 2 labelled pairs" in notes
    assert "join 1 pair labelled different" in notes
    assert "contradict" not in repr(sw.evaluate(ROWS, labels=said("a=b", "a/d")).summary)
    with pytest.raises(sw.DataError, match="no labelled pair"):
        sw.evaluate(ROWS, labels=said("a=x"))


def test_without_links_there_is_no_precision():
    evaluation = sw.evaluate(ROWS, labels=said("a=d"))
    assert (evaluation.score.precision, evaluation.score.recall) == (None, 0)
    assert "1.0000" not in repr(evaluation)
    assert "100" not in evaluation._repr_html_().split("Precision and recall")[1].split("</table>")[0]


@pytest.mark.parametrize(("header", "is_id"), [("CustNo", True), ("Customer #", True), ("Contact Nr", False)])
def test_a_short_name_for_a_number_is_an_id(header, is_id):
    assert (sw.dedupe([{header: "1", **ANN}, {header: "2", **BOB}]).summary.inputs[0].id == header) is is_id
