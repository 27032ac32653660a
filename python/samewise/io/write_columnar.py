"""Write Parquet and Arrow IPC, which keep the columns' types."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import pyarrow as pa

_GROUP_ROWS = 1 << 17


def write_parquet(table: pa.Table, stream: BinaryIO) -> Iterator[int]:
    """Write Parquet. Yields the number of rows written so far."""
    from pyarrow.parquet import ParquetWriter

    for position, field in enumerate(table.schema):
        # Polars exports categories as dictionaries of views, which Arrow's Parquet writer does not take.
        if pa.types.is_dictionary(field.type) and pa.types.is_string_view(field.type.value_type):
            kind = pa.dictionary(field.type.index_type, pa.string(), field.type.ordered)
            table = table.set_column(position, field.with_type(kind), table.column(position).cast(kind))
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
