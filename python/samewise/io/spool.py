"""Somewhere to keep what must be read again and may not fit in memory."""

import io
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, BinaryIO

import pyarrow as pa

from samewise.errors import DataError
from samewise.io.source import Source

HELD_BYTES = 64 << 20


class Spool:
    """Bytes that threads can add to and read. Past `HELD_BYTES` they are in a private temporary file.

    The system deletes that file when it is closed, however the process ends.
    """

    def __init__(self) -> None:
        self.size = 0
        self._file = tempfile.SpooledTemporaryFile(HELD_BYTES, prefix="samewise-")  # noqa: SIM115
        self._lock = threading.Lock()
        self.close = weakref.finalize(self, _discard, self._file)

    def append(self, data: bytes | pa.Buffer) -> range:
        """Add `data`, and return where it is."""
        with self._alone():
            self._file.seek(start := self.size)
            self.size += self._file.write(data)
            return range(start, self.size)

    def read(self, place: range) -> bytes:
        with self._alone():
            self._file.seek(place.start)
            return self._file.read(len(place))

    def open(self) -> BinaryIO:
        """Return a stream with a position of its own."""
        return io.BufferedReader(_Cursor(self))

    @contextmanager
    def _alone(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except OSError as error:
            raise DataError(
                f"cannot keep a temporary file: {error.strerror or 'input/output error'}; "
                "set TMPDIR to a folder with more room"
            ) from None


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # on a full disk, closing fails to flush bytes that nobody will read
        file.close()


class _Cursor(io.RawIOBase):
    def __init__(self, spool: Spool) -> None:
        self._spool, self._at = spool, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = max(offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._at, io.SEEK_END: self._spool.size}[whence], 0)
        return self._at

    def readinto(self, buffer: Any) -> int:
        data = self._spool.read(range(self._at, self._at + len(buffer)))
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)


class SpooledSource(Source):
    """Tables that could be had only once, kept so that they can be read again."""

    def __init__(self, name: str, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
        self.name, self.schema, self.rows = name, schema, 0
        self._spool = Spool()
        self._places = []
        for table in tables:
            # A stream of its own for each table, since their dictionaries may differ.
            with pa.ipc.new_stream(sink := pa.BufferOutputStream(), schema) as writer:
                writer.write_table(table)
            self._places.append(self._spool.append(sink.getvalue()))
            self.rows += table.num_rows

    def _scan(self) -> Iterator[tuple[pa.RecordBatch, float]]:
        for place in self._places:
            for batch in pa.ipc.open_stream(self._spool.read(place)):
                yield batch, place.stop / self._spool.size
