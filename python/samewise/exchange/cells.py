"""A cleaned field as CSV cells, with the steps that read exactly the same values back."""

from collections.abc import Iterator
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from samewise.errors import DataError
from samewise.io.literals import text_scalar
from samewise.standardization.defaults import Step, replace, step

_PRIVATE_USE = range(0xE000, 0xF900)
_EMPTY = text_scalar("")


def to_cells(values: pa.ChunkedArray) -> tuple[pa.ChunkedArray, list[Step]]:
    """An empty cell stands for no value, so a value that is empty, and a set of values, each need a mark."""
    steps = [step("null_if", value="")]
    is_set = pa.types.is_list(values.type)
    members = members_of(values)
    marks = _unused_marks(members)
    if is_set:
        separator = next(marks)
        steps.append(step("split_on", delimiter=_literal(separator)))
    if pc.any(pc.equal(members, _EMPTY)).as_py():
        empty = next(marks)
        steps.append(replace(_literal(empty)))
        values = pa.chunked_array([_marking_empty(chunk, empty) for chunk in values.chunks], values.type)
    return pc.binary_join(values, text_scalar(separator)) if is_set else values, steps


def members_of(values: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.list_flatten(values) if pa.types.is_list(values.type) else values


def _unused_marks(members: pa.ChunkedArray) -> Iterator[str]:
    # NFC joins none of these to a neighbour.
    for mark in chain("|~^", map(chr, _PRIVATE_USE)):
        if not pc.any(pc.match_substring(members, mark)).as_py():
            yield mark
    raise DataError("a field holds every character that could mark its values in a cell")


def _literal(mark: str) -> str:
    return f"\\{mark}" if mark.isascii() else rf"\x{{{ord(mark):X}}}"


def _marking_empty(chunk: pa.Array, mark: str) -> pa.Array:
    if not pa.types.is_list(chunk.type):
        return pc.if_else(pc.equal(chunk, _EMPTY), text_scalar(mark), chunk)
    return pa.ListArray.from_arrays(chunk.offsets, _marking_empty(chunk.values, mark), mask=chunk.is_null())
