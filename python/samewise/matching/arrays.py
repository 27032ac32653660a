"""Columns in the layouts that Arrow's functions and the kernels take."""

import pyarrow as pa

from samewise.io.text import as_text
from samewise.io.witnesses import holds_type


def plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return `column` in a layout that every Arrow function takes."""
    if pa.types.is_dictionary(column.type):
        values = pa.large_string() if pa.types.is_string_view(column.type.value_type) else column.type.value_type
        column = column.cast(pa.dictionary(column.type.index_type, values)).cast(values)
    return column.cast(pa.large_string()) if pa.types.is_string_view(column.type) else column


def text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return plain(as_text(column)).cast(pa.large_string())


def cell_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A cell that is a list holds alternatives."""
    if not (pa.types.is_list(column.type) or pa.types.is_large_list(column.type)):
        return _each_alone(column)
    import pyarrow.compute as pc

    def joined(lists: pa.Array) -> pa.Array:
        items = text(_each_alone(pa.chunked_array([lists.values]))).fill_null("")
        texts = pa.LargeListArray.from_arrays(lists.offsets.cast(pa.int64()), items.combine_chunks())
        return pc.if_else(lists.is_valid(), pc.binary_join(texts, pa.scalar("|", pa.large_string())), None)

    return pa.chunked_array(map(joined, column.chunks), pa.large_string())


def _each_alone(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A midnight is its date whatever the other rows hold, so that it is the same in any part, input or record."""
    if not holds_type(column.type, pa.types.is_timestamp):
        return as_text(column)
    import pyarrow.compute as pc

    return pc.replace_substring_regex(as_text(column), ' 00:00:00("|$)', r"\1")


def are_missing(rows: pa.Table, others: pa.Table, names: list[str]) -> pa.ChunkedArray:
    """Tell which of `rows` have values in the columns `names` that none of `others` has."""
    import pyarrow.compute as pc

    nul = pa.scalar("\0", pa.large_string())
    own, theirs = (pc.binary_join_element_wise(*(text(it[name]) for name in names), nul) for it in (rows, others))
    return pc.invert(pc.is_in(own, value_set=theirs))


def chained(first: pa.ChunkedArray, *others: pa.ChunkedArray) -> pa.ChunkedArray:
    return pa.chunked_array([chunk for column in (first, *others) for chunk in column.chunks], first.type)
