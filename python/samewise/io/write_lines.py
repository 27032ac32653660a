"""Write CSV, TSV and JSON Lines, spelling and compressing batches on all cores."""

import zlib
from collections.abc import Callable, Iterator
from typing import BinaryIO

import pyarrow as pa

from samewise import _core
from samewise.io.parallel import ordered_map
from samewise.io.text import as_cells

_BATCH_ROWS = 1 << 14
_GZIP_LEVEL = 4
_GZIP_CONTAINER = 16 + zlib.MAX_WBITS


def write_delimited(table: pa.Table, stream: BinaryIO, delimiter: str, *, compress: bool) -> Iterator[int]:
    """Write a header and the rows, quoting only where needed. Yields the number of rows written so far."""
    header = _header(table.column_names, delimiter)
    return _write(header, as_cells(table), lambda batch: _core.csv_lines(batch, delimiter), stream, compress)


def write_json_lines(table: pa.Table, stream: BinaryIO, *, compress: bool) -> Iterator[int]:
    """Write an object a row, with every key. Yields the number of rows written so far."""
    from samewise.io.render import render_json_lines

    return _write(b"", pa.table([render_json_lines(table)], ["line"]), _joined, stream, compress)


def _joined(batch: pa.RecordBatch) -> bytes:
    """Return the text of a batch's one large_string column, which Arrow already stores end to end."""
    lines = batch.column(0)
    _, offsets, data = lines.buffers()
    bounds = memoryview(offsets).cast("q")
    return bytes(data[bounds[lines.offset] : bounds[lines.offset + len(lines)]])


def _write(
    header: bytes, table: pa.Table, spell: Callable[[pa.RecordBatch], bytes], stream: BinaryIO, compress: bool
) -> Iterator[int]:
    def pack(lines: bytes) -> bytes:
        # Gzip members in a row are one gzip file. These carry no name or time, so equal tables give equal bytes.
        return zlib.compress(lines, _GZIP_LEVEL, _GZIP_CONTAINER) if compress else lines

    stream.write(pack(header))
    written = 0
    batches = [batch for batch in table.to_batches(_BATCH_ROWS) if batch.num_rows]
    for batch, data in zip(batches, ordered_map(lambda batch: pack(spell(batch)), batches), strict=True):
        stream.write(data)
        written += batch.num_rows
        yield written


def _header(names: list[str], delimiter: str) -> bytes:
    # Any delimiter that the reader might detect is quoted, so that the file reads back as it was written.
    def quoted(name: str) -> str:
        return '"' + name.replace('"', '""') + '"' if set(name) & set('",;|\t\r\n') or names == [""] else name

    return f"{delimiter.join(map(quoted, names))}\n".encode()
