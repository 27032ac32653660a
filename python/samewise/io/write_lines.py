"""Write CSV, TSV and JSON Lines, spelling and compressing batches on all cores."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO

import pyarrow as pa

from samewise import _core
from samewise.io.parallel import ordered_map
from samewise.io.text import as_cells
from samewise.io.witnesses import spelled_alike

_BATCH_ROWS = 1 << 14
_GZIP_LEVEL = 4
_GZIP_CONTAINER = 16 + zlib.MAX_WBITS


def write_delimited(
    schema: pa.Schema, parts: Iterable[pa.Table], stream: BinaryIO, delimiter: str, *, compress: bool
) -> Iterator[int]:
    """Write a header and the rows, quoting only where needed. Yields the number of rows in each batch."""
    header = _header(schema.names, delimiter)
    cells = spelled_alike(schema, parts, as_cells)
    return _write(header, cells, lambda batch: _core.csv_lines(batch, delimiter), stream, compress)


def write_json_lines(
    schema: pa.Schema, parts: Iterable[pa.Table], stream: BinaryIO, *, compress: bool
) -> Iterator[int]:
    """Write an object a row, with every key. Yields the number of rows in each batch."""
    from samewise.io.render import render_json_lines

    lines = spelled_alike(schema, parts, lambda part: pa.table([render_json_lines(part)], ["line"]))
    return _write(b"", lines, _joined, stream, compress)


def _joined(batch: pa.RecordBatch) -> bytes:
    """Return the text of a batch's one large_string column, which Arrow already stores end to end."""
    lines = batch.column(0)
    _, offsets, data = lines.buffers()
    bounds = memoryview(offsets).cast("q")
    return bytes(data[bounds[lines.offset] : bounds[lines.offset + len(lines)]])


def _write(
    header: bytes, parts: Iterable[pa.Table], spell: Callable[[pa.RecordBatch], bytes], stream: BinaryIO, compress: bool
) -> Iterator[int]:
    def pack(lines: bytes) -> bytes:
        # Gzip members in a row are one gzip file. These carry no name or time, so equal tables give equal bytes.
        return zlib.compress(lines, _GZIP_LEVEL, _GZIP_CONTAINER) if compress else lines

    stream.write(pack(header))
    batches = (batch for part in parts for batch in part.to_batches(_BATCH_ROWS) if batch.num_rows)
    for rows, data in ordered_map(lambda batch: (batch.num_rows, pack(spell(batch))), batches):
        stream.write(data)
        yield rows


def _header(names: list[str], delimiter: str) -> bytes:
    # Any delimiter that the reader might detect is quoted, so that the file reads back as it was written.
    def quoted(name: str) -> str:
        return '"' + name.replace('"', '""') + '"' if set(name) & set('",;|\t\r\n') or names == [""] else name

    return f"{delimiter.join(map(quoted, names))}\n".encode()
