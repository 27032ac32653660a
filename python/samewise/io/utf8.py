"""Check that text is UTF-8. Arrow promises that it is, but checks only when asked."""

import struct
from collections.abc import Sequence

import pyarrow as pa

from samewise import _core
from samewise.errors import DataError
from samewise.io.headers import named
from samewise.io.storage import holds_type
from samewise.io.text import is_text

_LONG_CHUNK_ROWS = 1024


def first_misfit(data: bytes) -> int | None:
    """Return the offset of the first byte that is not valid UTF-8, if there is one."""
    if not _is_utf8(pa.py_buffer(data)):
        try:
            data.decode()
        except UnicodeDecodeError as error:
            return error.start
    return None


def require_utf8(column: pa.ChunkedArray, name: str, among: Sequence[str]) -> None:
    """Refuse a column with text, at any depth, that is not UTF-8."""
    if not _is_valid_text(column):
        raise DataError(
            f"the column {named(name, among)} holds text that is not UTF-8; "
            "read its source again with the right encoding"
        )


def _is_valid_text(column: pa.ChunkedArray) -> bool:
    if not holds_type(column.type, is_text):
        return True
    if pa.types.is_dictionary(column.type):
        # Chunks often share one.
        entries = {_identity(it.dictionary): it.dictionary for it in column.chunks}
        return _is_valid_text(pa.chunked_array(entries.values(), column.type.value_type))
    return is_quickly_shown_utf8(column) or _is_valid(column)


def is_quickly_shown_utf8(column: pa.ChunkedArray) -> bool:
    """Check whole chunks, ten times as fast as cells. It fails on other layouts, and on what may lie under a null."""
    is_long = len(column) > _LONG_CHUNK_ROWS * column.num_chunks
    return is_long and column.type in (pa.string(), pa.large_string()) and _core.is_utf8_throughout(column)


def _identity(values: pa.Array) -> tuple[int, ...]:
    return values.offset, len(values), *(it.address for it in values.buffers() if it is not None)


def _is_utf8(data: pa.Buffer) -> bool:
    """Arrow checks without the GIL and without a copy."""
    bounds = pa.py_buffer(struct.pack("2q", 0, data.size))
    return _is_valid(pa.Array.from_buffers(pa.large_string(), 1, [None, bounds, data]))


def _is_valid(values: pa.Array | pa.ChunkedArray) -> bool:
    try:
        values.validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True
