"""Write Parquet and Arrow IPC, which keep the columns' types."""

from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import pyarrow as pa

from samewise.io.witnesses import holds_type, with_summary

_GROUP_ROWS = 1 << 17
_GROUP_BYTES = 256 << 20


def write_parquet(schema: pa.Schema, parts: Iterable[pa.Table], stream: BinaryIO) -> Iterator[int]:
    """Write Parquet. Yields the number of rows in each group."""
    from pyarrow.parquet import ParquetWriter

    plain = pa.schema(map(without_views, schema), schema.metadata)
    return _write_groups(
        (part if plain == schema else part.cast(plain) for part in parts), ParquetWriter(stream, plain)
    )


def write_arrow(schema: pa.Schema, parts: Iterable[pa.Table], stream: BinaryIO) -> Iterator[int]:
    """Write an Arrow IPC file. Yields the number of rows in each group."""
    if any(holds_type(kind, pa.types.is_dictionary) for kind in schema.types):
        # The format allows a column only one dictionary, which comes before its rows. One row carries it.
        behind_all = with_summary(parts, lambda table: table.unify_dictionaries().slice(0, 1))
        parts = (part.unify_dictionaries().slice(extra) for part, extra in behind_all)
    return _write_groups(parts, pa.ipc.new_file(stream, schema))


def _write_groups(parts: Iterable[pa.Table], writer: Any) -> Iterator[int]:
    with writer:
        for group in _groups(parts):
            writer.write_table(group)
            yield group.num_rows


def _groups(parts: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Cut the rows into groups of one size, wherever the parts end, unless they are too wide to wait in memory."""
    waiting: list[pa.Table] = []
    for part in parts:
        rows = pa.concat_tables([*waiting, part])
        while rows.num_rows >= _GROUP_ROWS:
            yield rows.slice(0, _GROUP_ROWS)
            rows = rows.slice(_GROUP_ROWS)
        waiting = [rows] if rows.num_rows else []
        if waiting and rows.nbytes > _GROUP_BYTES:
            yield waiting.pop()
    yield from waiting


def without_views(field: pa.Field) -> pa.Field:
    """Replace the view types that Polars exports, which Arrow's Parquet writer refuses once they are nested."""
    kind = field.type
    if pa.types.is_string_view(kind):
        kind = pa.large_string()
    elif pa.types.is_binary_view(kind):
        kind = pa.large_binary()
    elif pa.types.is_dictionary(kind) and pa.types.is_string_view(kind.value_type):
        kind = pa.dictionary(kind.index_type, pa.string(), kind.ordered)
    elif pa.types.is_struct(kind):
        kind = pa.struct(map(without_views, kind))
    elif pa.types.is_list(kind):
        kind = pa.list_(without_views(kind.value_field))
    elif pa.types.is_large_list(kind):
        kind = pa.large_list(without_views(kind.value_field))
    return field.with_type(kind)
