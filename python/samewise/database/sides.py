"""The two sides of a link may share ids, so there an id is tagged, as in `left:7`. A dedupe's one side is `""`."""

from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from samewise.database.results import TEXT
from samewise.matching import arrays
from samewise.matching.arrays import text
from samewise.matching.matches import SIDE, SIDES


def sides_of(inputs: int) -> Sequence[str]:
    return SIDES if inputs > 1 else [""]


def tag(side: str) -> str:
    return side and f"{side}:"


def tagged(side: str, ids: pa.ChunkedArray) -> pa.ChunkedArray:
    return _joined(tag(side), ids) if side else ids


def tagged_rows(rows: pa.Table, sides: Sequence[str]) -> pa.ChunkedArray:
    """Return the ids of stored rows, each of which has its `side`."""
    return _joined(rows[SIDE], ":", rows["id"]) if len(sides) > 1 else rows["id"]


def of_side(side: str, ids: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return the ids of one side, without their tag."""
    return pc.utf8_slice_codeunits(ids.filter(pc.starts_with(ids, tag(side))), len(tag(side)))


def _joined(*parts: pa.ChunkedArray | str) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(*(pa.scalar(it, TEXT) if isinstance(it, str) else it for it in (*parts, "")))


def chained(columns: Iterable[pa.ChunkedArray]) -> pa.ChunkedArray:
    return arrays.chained(pa.chunked_array([], TEXT), *map(text, columns))
