"""The cluster ids of an earlier run, row by row."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from samewise.errors import DataError
from samewise.io.frames import Frame, to_frame
from samewise.io.headers import describe_columns
from samewise.matching.arrays import text
from samewise.matching.ids import id_faults, rows_of
from samewise.matching.inputs import Input, require_ids
from samewise.matching.matches import SIDE, SIDES, Matches


def earlier_ids(previous: Any, inputs: Sequence[Input], cluster_column: str) -> tuple[pa.ChunkedArray, pa.ChunkedArray]:
    """Return the cluster id that each row had, or null, and every id that the earlier run used.

    Args:
        previous: The earlier run's `Matches`, or its records as a table or a path.
    """
    require_ids(inputs, "previous")
    if isinstance(previous, Matches):
        require_ids(previous._inputs, "previous")
        previous, cluster_column = previous.records, previous._cluster_column
    frame = to_frame(previous).loaded()
    clusters = _column(frame, cluster_column)
    chunks = []
    for table, side in zip(inputs, SIDES, strict=False):
        ids, theirs = _column(frame, str(table.id_column)), clusters
        if len(inputs) > 1:
            on_side = pc.equal(_column(frame, SIDE), side)
            ids, theirs = ids.filter(on_side), clusters.filter(on_side)
        if faults := id_faults(ids):
            raise DataError(f"the previous run: the id column {table.id_column!r} has {faults}")
        chunks += theirs.take(rows_of(table.frame.column(str(table.id_column)), ids)).chunks
    return pa.chunked_array(chunks, clusters.type), clusters


def _column(frame: Frame, name: str) -> pa.ChunkedArray:
    if name not in frame.readable_names:
        raise DataError(f"the previous run has no column {name!r}; {describe_columns(frame.names)}")
    return text(frame.column(name))
