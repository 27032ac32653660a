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
from samewise.matching.decisions import ENDS, decided_pairs, verdict_column
from samewise.matching.ids import id_faults, rows_of
from samewise.matching.inputs import Input
from samewise.matching.matches import SIDE, SIDES
from samewise.wording import counted


def read_labels(inputs: Sequence[Input], truth: str | None, labels: Any) -> _core.Labels:
    """Read the column `truth` of the inputs, or else the table `labels`, in which `truth` may name the column."""
    if labels is None:
        return _entities([text(table.frame.column(table.frame.name_for(str(truth)))) for table in inputs])
    frame = to_frame(labels).loaded()
    if {"left_id", "right_id"} <= set(frame.readable_names):
        return _pairs(inputs, frame, truth)
    return _entities([_by_id(table, frame, side, truth) for table, side in zip(inputs, SIDES, strict=False)])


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


def _pairs(inputs: Sequence[Input], frame: Frame, truth: str | None) -> _core.Labels:
    """Without verdicts, the pairs are all of the true ones. With them, only the listed pairs are scored."""
    name = truth or verdict_column(frame)
    if name is not None and name not in frame.readable_names:
        raise DataError(f"the labels have no column {name!r}; {describe_columns(frame.readable_names)}")
    listed = frame if name is None else to_frame(decided_pairs(frame, ENDS, name, "the labels"))
    left = rows_of(listed.column("left_id"), _all_ids(inputs[0]))
    right = rows_of(listed.column("right_id"), _all_ids(inputs[-1]))
    if unknown := left.null_count + right.null_count:
        raise DataError(f"the labels have {counted(unknown, 'id')} that no record has; name the id column with --id")
    if len(inputs) > 1:
        right = pc.add(right, pa.scalar(inputs[0].rows, right.type))
    return _core.Labels.pairs(left, right, None if name is None else listed.column("same").cast(pa.int32()))


def _all_ids(table: Input) -> pa.ChunkedArray:
    return table.ids(pa.chunked_array([pa.arange(0, table.rows)]))
