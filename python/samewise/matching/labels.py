"""What is known to be the same, from a column or a file, by row."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from samewise import _core
from samewise.errors import DataError
from samewise.io.frames import Frame, to_frame
from samewise.io.headers import describe_columns
from samewise.matching.arrays import text
from samewise.matching.decision_marks import records_in, require_fit
from samewise.matching.decisions import ENDS, decided_pairs, verdict_column
from samewise.matching.ids import id_faults, rows_of
from samewise.matching.inputs import Input
from samewise.matching.joined import Joined
from samewise.matching.matches import SIDE, SIDES
from samewise.wording import counted


def read_labels(inputs: Sequence[Input], truth: str | None, labels: Any) -> tuple[_core.Labels, list[str]]:
    """Read the column `truth` of the inputs, or else the table `labels`, in which `truth` may name the column.

    The labels come with notes on those that were skipped or contradict each other.
    """
    if labels is None:
        return _entities([text(table.frame.column(table.frame.name_for(str(truth)))) for table in inputs]), []
    frame = to_frame(labels).loaded()
    if {"left_id", "right_id"} <= set(frame.readable_names):
        return _pairs(inputs, frame, truth, labels)
    return _entities([_by_id(table, frame, side, truth) for table, side in zip(inputs, SIDES, strict=False)]), []


def _entities(parts: list[pa.ChunkedArray]) -> _core.Labels:
    """A record with a blank label is left out of the score."""
    labels = pc.utf8_trim_whitespace(pa.chunked_array([it for part in parts for it in part.chunks], pa.large_string()))
    present = pc.unique(labels.filter(pc.not_equal(labels, "")))
    if not len(present):
        raise DataError("no record has a label")
    return _core.Labels.entities(pc.index_in(labels, value_set=present, skip_nulls=True))


def _by_id(table: Input, frame: Frame, side: str, truth: str | None) -> pa.ChunkedArray:
    id = table.id_column if table.id_column in frame.readable_names else "id"
    others = [truth] if truth else [name for name in frame.readable_names if name not in (id, SIDE)]
    if id not in frame.readable_names or len(others) != 1 or others[0] not in frame.readable_names:
        raise DataError(
            "the labels need an id column and one other, which --truth may name, or else left_id and right_id; "
            + describe_columns(frame.readable_names)
        )
    ids, values = text(frame.column(id)), text(frame.column(others[0]))
    if SIDE in frame.readable_names:
        on_side = pc.equal(text(frame.column(SIDE)), side)
        ids, values = ids.filter(on_side), values.filter(on_side)
    if faults := id_faults(ids):
        raise DataError(f"the labels have {faults}; if two inputs share ids, add a column 'side' of left or right")
    return values.take(rows_of(_all_ids(table), ids))


def _pairs(inputs: Sequence[Input], frame: Frame, truth: str | None, source: Any) -> tuple[_core.Labels, list[str]]:
    """Without verdicts, the pairs are all of the true ones. With them, only the listed pairs are scored."""
    name = truth or verdict_column(frame)
    if name is not None and name not in frame.readable_names:
        raise DataError(f"the labels have no column {name!r}; {describe_columns(frame.readable_names)}")
    if name is None:
        listed = pa.table({end: frame.column(end) for end in ENDS})
    else:
        listed = decided_pairs(frame, ENDS, name, source)
        if all(table.id_column is not None for table in inputs):
            require_fit(listed, records_in(inputs), source)
    left, right = rows_of(listed["left_id"], _all_ids(inputs[0])), rows_of(listed["right_id"], _all_ids(inputs[-1]))
    if len(inputs) > 1:
        right = pc.add(right, pa.scalar(inputs[0].rows, right.type))
    pairs = pa.table({"left": left, "right": right} | ({} if name is None else {"same": listed["same"]})).drop_null()
    absent = len(listed) - len(pairs)
    if absent and not len(pairs):
        raise DataError("no labelled pair is of two records of this run; name the id column with --id")
    notes = [f"Skipped {counted(absent, 'labelled pair')} whose records are not here."] * bool(absent)
    if name is not None and (opposed := _opposed(pairs)):
        notes.append(
            f"The labels contradict each other: those that say same join {counted(opposed, 'pair')} labelled "
            "different, so no run can score in full. --decisions with --contradictions lists them."
        )
    verdicts = None if name is None else pairs["same"].cast(pa.int32())
    return _core.Labels.pairs(pairs["left"], pairs["right"], verdicts), notes


def _opposed(pairs: pa.Table) -> int:
    same, different = (pairs.filter(pc.field("same") == it).drop_columns("same").to_pydict() for it in (True, False))
    joined = Joined(zip(*same.values(), strict=True))
    return sum(joined.group(left) == joined.group(right) for left, right in zip(*different.values(), strict=True))


def _all_ids(table: Input) -> pa.ChunkedArray:
    return table.ids(pa.chunked_array([pa.arange(0, table.rows)]))
