"""Pairs as the rows of a spreadsheet, and the marks that come back in one."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from samewise.errors import DataError
from samewise.io.frames import to_frame
from samewise.matching.arrays import text
from samewise.matching.decisions import ENDS, column_named, listed_rows, read_decisions
from samewise.matching.matches import SIDES
from samewise.review.pair import explained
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
        }
    )
    return sheet.add_column(0, field_with_choices("decision", ["same", "different"]), pa.nulls(len(pairs), _TEXT))


def new_marks(run: Run, sheet: Any, known: pa.Table) -> pa.Table:
    """Return the decisions of `sheet` that `known` lacks. Refuse it whole if any is of another run or is opposed."""
    frame = to_frame(sheet).loaded()
    marks = read_decisions(frame)
    if not len(marks):
        return marks

    def keys(table: pa.Table) -> pa.ChunkedArray:
        ends = [table[end] for end in ENDS]
        return _joined(ends if run.is_link else [pc.min_element_wise(*ends), pc.max_element_wise(*ends)], "\0")

    def refuse(is_wrong: pa.ChunkedArray, fault: str) -> None:
        if pc.any(is_wrong).as_py():
            listed = pa.table({end: text(frame.column(str(column_named(frame, [end])))) for end in ENDS})
            rows = listed_rows(pc.is_in(keys(listed), keys(marks).filter(is_wrong)))
            raise DataError(f"nothing was imported: below its header, the sheet has {rows} {fault}")

    rows = run.rows_of(*(marks[end] for end in ENDS))
    refuse(pc.or_(*(it.is_null() for it in rows)), "with an id that this run lacks")
    both, marked = pa.concat_tables([known, marks]), keys(marks)
    same, different = (keys(both.filter(pc.equal(both["same"], it))) for it in (True, False))
    refuse(
        pc.and_(pc.is_in(marked, same), pc.is_in(marked, different)),
        "that another row or the decisions file marks the other way; correct one of the two",
    )
    return marks.take(pc.index_in(pc.unique(marked.filter(pc.invert(pc.is_in(marked, keys(known))))), marked))


def _joined(parts: Sequence[Any], separator: str) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(*parts, pa.scalar(separator, _TEXT))
