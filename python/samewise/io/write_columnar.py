"""Write Parquet and Arrow IPC, which keep the columns' types."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import pyarrow as pa

_GROUP_ROWS = 1 << 17


def write_parquet(table: pa.Table, stream: BinaryIO) -> Iterator[int]:
    """Write Parquet. Yields the number of rows written so far."""
    from pyarrow.parquet import ParquetWriter

    schema = pa.schema(map(_without_views, table.schema), table.schema.metadata)
    if schema != table.schema:
        table = table.cast(schema)
    return _write_groups(table, ParquetWriter(stream, table.schema))


def write_arrow(table: pa.Table, stream: BinaryIO) -> Iterator[int]:
    """Write an Arrow IPC file. Yields the number of rows written so far."""
    # The format allows a column only one dictionary.
    return _write_groups(table.unify_dictionaries(), pa.ipc.new_file(stream, table.schema))


def _write_groups(table: pa.Table, writer: Any) -> Iterator[int]:
    with writer:
        for start in range(0, table.num_rows, _GROUP_ROWS):
            group = table.slice(start, _GROUP_ROWS)
            writer.write_table(group)
            yield start + group.num_rows


def _without_views(field: pa.Field) -> pa.Field:
    """Replace the view types that Polars exports, which Arrow's Parquet writer refuses once they are nested."""
    kind = field.type
    if pa.types.is_string_view(kind):
        kind = pa.large_string()
    elif pa.types.is_binary_view(kind):
        kind = pa.large_binary()
    elif pa.types.is_dictionary(kind) and pa.types.is_string_view(kind.value_type):
        kind = pa.dictionary(kind.index_type, pa.string(), kind.ordered)
    elif pa.types.is_struct(kind):
        kind = pa.struct(map(_without_views, kind))
    elif pa.types.is_list(kind):
        kind = pa.list_(_without_views(kind.value_field))
    elif pa.types.is_large_list(kind):
        kind = pa.large_list(_without_views(kind.value_field))
    return field.with_type(kind)
