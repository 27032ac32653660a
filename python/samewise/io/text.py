"""Columns of any type as the text that a person would read."""

import pyarrow as pa

LARGEST_EXACT_FLOAT = 2.0**53


def is_text(kind: pa.DataType) -> bool:
    """Tell whether `kind` is a string type, or a dictionary of one."""
    if pa.types.is_dictionary(kind):
        kind = kind.value_type
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind))


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return `column` as text. Nulls stay null, and a column that is text already comes back untouched.

    Whole numbers are their digits (`2057`, never `2057.0`), no number has an exponent, and NaN is missing. Dates
    are `YYYY-MM-DD`. Timestamps are their wall-clock time, or the date alone if the whole column is midnights.
    Bytes are read as UTF-8, with U+FFFD for those that do not fit. Lists, structs and maps are JSON.
    """
    if is_text(column.type):
        return column
    # Deferred, because it imports pyarrow.compute.
    from samewise.io.render import render_text

    return render_text(column)


def as_cells(table: pa.Table) -> pa.Table:
    """Return `table` as plain string columns, for a format that has no types. Bytes that are not text become hex."""
    return pa.Table.from_arrays([_cells(column) for column in table.columns], table.column_names)


def as_json_cells(table: pa.Table) -> pa.Table:
    """Return `table` as plain string columns. Those that were not text are spelled as JSON."""
    return pa.Table.from_arrays([_json_cells(column) for column in table.columns], table.column_names)


def _json_cells(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if is_text(column.type):
        return _cells(column)
    from samewise.io.render import render_json

    return render_json(column)


def _cells(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if is_text(column.type) and not pa.types.is_dictionary(column.type):
        return column
    from samewise.io.render import render_cells

    return render_cells(column)
