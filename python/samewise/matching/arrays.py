"""Columns in the layouts that Arrow's functions and the kernels take."""

import pyarrow as pa

from samewise.io.storage import holds_type, regular, with_items
from samewise.io.text import as_text


def plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return `column` in a layout that every Arrow function takes."""
    column = regular(column)
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column


def text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return plain(as_text(column)).cast(pa.large_string())


def cell_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A cell that is a list holds alternatives."""
    if not isinstance(column.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType) or pa.types.is_map(
        column.type
    ):
        return _each_alone(column)
    import pyarrow.compute as pc

    def joined(lists: pa.Array) -> pa.Array:
        items = text(_each_alone(pa.chunked_array([lists.flatten()]))).fill_null("")
        return pc.binary_join(with_items(lists, items.combine_chunks()), pa.scalar("|", pa.large_string()))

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
