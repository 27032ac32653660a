"""Write Parquet and Arrow IPC, which keep the columns' types."""

from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import pyarrow as pa

from samewise.io.storage import holds_type, regular, regular_type
from samewise.io.witnesses import with_summary

_GROUP_ROWS = 1 << 17
_GROUP_BYTES = 256 << 20


def write_parquet(schema: pa.Schema, parts: Iterable[pa.Table], stream: BinaryIO) -> Iterator[int]:
    """Write Parquet. Yields the number of rows in each group."""
    from pyarrow.parquet import ParquetWriter

    schema, parts = _regular(schema, parts)
    return _write_groups(parts, ParquetWriter(stream, schema))


def write_arrow(schema: pa.Schema, parts: Iterable[pa.Table], stream: BinaryIO) -> Iterator[int]:
    """Write an Arrow IPC file. Yields the number of rows in each group."""
    if any(holds_type(kind, pa.types.is_dictionary) for kind in schema.types):
        schema, parts = _regular(schema, parts)
        # The format allows a column only one dictionary, which comes before its rows. One row carries it.
        behind_all = with_summary(parts, lambda table: table.unify_dictionaries().slice(0, 1))
        parts = (part.unify_dictionaries().slice(extra) for part, extra in behind_all)
    return _write_groups(parts, pa.ipc.new_file(stream, schema))


def _regular(schema: pa.Schema, parts: Iterable[pa.Table]) -> tuple[pa.Schema, Iterable[pa.Table]]:
    """Arrow can neither unify nor write to Parquet every layout that it can hold."""
    stored = pa.schema((it.with_type(regular_type(it.type)) for it in schema), schema.metadata)
    return stored, (pa.Table.from_arrays(list(map(regular, part.columns)), schema=stored) for part in parts)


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
