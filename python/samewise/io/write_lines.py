"""Write CSV, TSV and JSON Lines, spelling and compressing batches on all cores."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO

import pyarrow as pa

from samewise import _core
from samewise.io.parallel import ordered_map
from samewise.io.text import as_cells, as_json_cells, is_text
from samewise.io.witnesses import spelled_alike

_BATCH_ROWS = 1 << 14
_MOST_CHUNKS = 16
_GZIP_LEVEL = 4
_GZIP_CONTAINER = 16 + zlib.MAX_WBITS


def write_delimited(
    schema: pa.Schema, parts: Iterable[pa.Table], stream: BinaryIO, delimiter: str, *, compress: bool
) -> Iterator[int]:
    """Write a header and the rows, quoting only where needed. Yields the number of rows in each batch."""
    header = _header(schema.names, delimiter)
    cells = spelled_alike(schema, parts, _for_csv)
    return _write(header, cells, lambda batch: _core.csv_lines(batch, delimiter), stream, compress)


def _for_csv(table: pa.Table) -> pa.Table:
    """Make text of the columns that the core cannot write as they are."""
    columns = [it if _is_written_as_stored(it) else as_cells(pa.table([it], [""]))[0] for it in table.columns]
    return pa.Table.from_arrays(columns, table.column_names)


def _is_written_as_stored(column: pa.ChunkedArray) -> bool:
    if not pa.types.is_dictionary(column.type) or column.type.value_type != pa.string():
        return bool(column.type == pa.int64())
    # Chunks with dictionaries of their own could overflow the indices when they are joined.
    entries = [chunk.dictionary for chunk in column.chunks]
    return all(len(it) <= _BATCH_ROWS and not it.null_count and it.equals(entries[0]) for it in entries)


def write_json_lines(
    schema: pa.Schema, parts: Iterable[pa.Table], stream: BinaryIO, *, compress: bool
) -> Iterator[int]:
    """Write an object a row, with every key. Yields the number of rows in each batch."""
    are_spelled = [not is_text(kind) for kind in schema.types]
    cells = spelled_alike(schema, parts, as_json_cells)
    return _write(b"", cells, lambda batch: _core.json_lines(batch, schema.names, are_spelled), stream, compress)


def _write(
    header: bytes, parts: Iterable[pa.Table], spell: Callable[[pa.RecordBatch], bytes], stream: BinaryIO, compress: bool
) -> Iterator[int]:
    def pack(lines: bytes) -> bytes:
        # Gzip members in a row are one gzip file. These carry no name or time, so equal tables give equal bytes.
        return zlib.compress(lines, _GZIP_LEVEL, _GZIP_CONTAINER) if compress else lines

    stream.write(pack(header))

    def spelled(batches: list[pa.RecordBatch]) -> tuple[int, bytes]:
        return sum(map(len, batches)), pack(b"".join(map(spell, batches)))

    for rows, data in ordered_map(spelled, (task for part in parts for task in _tasks(part))):
        stream.write(data)
        yield rows


def _tasks(table: pa.Table) -> Iterator[list[pa.RecordBatch]]:
    """Cut a table into runs of one length, whatever its chunks. Tiny ones are joined, as each costs a call."""
    for start in range(0, table.num_rows, _BATCH_ROWS):
        rows = table.slice(start, _BATCH_ROWS)
        is_fragmented = any(column.num_chunks > _MOST_CHUNKS for column in rows.columns)
        yield (rows.combine_chunks() if is_fragmented else rows).to_batches()


def _header(names: list[str], delimiter: str) -> bytes:
    # Any delimiter that the reader might detect is quoted, so that the file reads back as it was written.
    def quoted(name: str) -> str:
        return '"' + name.replace('"', '""') + '"' if set(name) & set('",;|\t\r\n') or names == [""] else name

    return f"{delimiter.join(map(quoted, names))}\n".encode()
