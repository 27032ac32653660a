"""Pairs as the rows of a spreadsheet, and the marks that come back in one."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from samewise.matching.arrays import text
from samewise.matching.decision_marks import CHECK, ROW, checks, require_fit
from samewise.matching.decision_marks import marks as record_marks
from samewise.matching.decision_rows import refuse_rows
from samewise.matching.decisions import ENDS, MARKED, read_marked
from samewise.matching.matches import SIDES
from samewise.review.pair import NO_DATA, explained
from samewise.review.run import Run

_TEXT = pa.large_string()


def side_by_side(run: Run, pairs: pa.Table) -> pa.Table:
    """Return a row for each pair, with an empty `decision` and each field's two values in adjacent columns."""
    from samewise.io.write_workbook import field_with_choices  # the page needs no XlsxWriter

    values: dict[str, pa.ChunkedArray] = {}
    differences = pa.repeat(pa.scalar("", _TEXT), len(pairs))
    for field in run.fields:
        ends = [
            (end, name) for end, name, side in zip(SIDES, field.columns, run.sides, strict=True) if name in side.columns
        ]
        both = {f"{name} ({end})": run.records[name].take(pairs[f"{end}_row"]).fill_null("") for end, name in ends}
        values |= both
        if len(both) < len(SIDES):
            continue
        left, right = (pc.utf8_lower(pc.utf8_trim_whitespace(it)) for it in both.values())
        differs = pc.and_(pc.not_equal(left, right), pc.not_equal(pc.min_element_wise(left, right), ""))
        category, evidence = (f"{field.comparison}{it}" for it in ("category", "evidence"))
        if category in pairs.column_names and evidence in pairs.column_names:
            is_silent = pc.and_(pc.equal(text(pairs[category]).fill_null(""), NO_DATA), pc.equal(pairs[evidence], 0))
            differs = pc.and_not(differs, is_silent)
        differences = pc.if_else(differs, _joined([differences, pa.scalar(field.name, _TEXT)], ", "), differences)
    reasons = pairs["reason"].fill_null("").combine_chunks().dictionary_encode()
    sentences = pa.array([explained(it, run.party) for it in reasons.dictionary.to_pylist()], _TEXT)
    sheet = pa.table(
        {
            **{end: pairs[end] for end in ENDS},
            "score": pairs["matchscore"],
            **values,
            "differences": pc.utf8_slice_codeunits(differences, len(", ")),
            "why": sentences.take(reasons.indices),
            **record_marks(pairs, run.inputs),
            CHECK: checks(*(pairs[end] for end in ENDS)),
        }
    )
    return sheet.add_column(0, field_with_choices("decision", ["same", "different"]), pa.nulls(len(pairs), _TEXT))


def new_marks(run: Run, sheet: Any, known: pa.Table, partners: pa.Table | None) -> pa.Table:
    """Return the decisions of `sheet` that `known` lacks. Refuse it whole if any is of another run or is opposed.

    If each record can have one partner only, `partners` are the pairs that `known` has made.
    """
    marks = read_marked(sheet)
    if not len(marks):
        return marks

    def keys(table: pa.Table) -> pa.ChunkedArray:
        ends = [table[end] for end in ENDS]
        return _joined(ends if run.is_link else [pc.min_element_wise(*ends), pc.max_element_wise(*ends)], "\0")

    def refuse(is_wrong: pa.ChunkedArray, fault: str, advice: str = "") -> None:
        refuse_rows(sheet, marks[ROW].filter(is_wrong), fault, f"nothing was imported{advice and '. '}{advice}")

    require_fit(marks, run.inputs, sheet)
    rows = run.rows_of(*(marks[end] for end in ENDS))
    refuse(pc.or_(*(it.is_null() for it in rows)), "there is an id that this run lacks")
    both, marked = pa.concat_tables([known, marks.select(MARKED.names)]), keys(marks)
    same, different = (keys(both.filter(pc.equal(both["same"], it))) for it in (True, False))
    refuse(
        pc.and_(pc.is_in(marked, same), pc.is_in(marked, different)),
        "another row or the decisions file marks the pair the other way",
        "Correct one of the two",
    )
    if partners is not None:
        paired = pa.concat_tables([partners.select(ENDS), marks.filter(marks["same"]).select(ENDS)])
        paired = paired.take(pc.index_in(pc.unique(keys(paired)), keys(paired)))
        refuse(
            pc.and_(marks["same"], pc.or_(*(pc.is_in(marks[end], _repeated(paired[end])) for end in ENDS))),
            "a record is the same as two others",
            "A one-to-one link would take neither: keep one, or give --no-one-to-one",
        )
    return marks.take(pc.index_in(pc.unique(marked.filter(pc.invert(pc.is_in(marked, keys(known))))), marked))


def _repeated(ids: pa.ChunkedArray) -> pa.Array:
    counts = pc.value_counts(ids)
    return counts.field("values").filter(pc.greater(counts.field("counts"), 1))


def _joined(parts: Sequence[Any], separator: str) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(*parts, pa.scalar(separator, _TEXT))
