"""The bytes of an input, as often as they are wanted."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from samewise.errors import DataError
from samewise.io.formats import StrPath, is_standard_stream
from samewise.io.limits import DEFLATED
from samewise.io.spool import Spool

_CHUNK_BYTES = 1 << 21
_GZIP_SIGNATURE = b"\x1f\x8b"
_SIGNATURE_BYTES = 8


class Origin:
    """A file, or the contents of a pipe or standard input, which cannot be read twice and so are spooled.

    Attributes:
        name: What messages call the input.
        size: Its bytes, as they are stored.
        signature: Its first few bytes.
    """

    def __init__(self, path: StrPath) -> None:
        self.name = "standard input" if is_standard_stream(path) else os.fspath(path)
        self._path = Path(path).absolute()
        self._spool: Spool | None = None
        with self._explaining_failures():
            if is_standard_stream(path):
                self._spool = _spooled(sys.stdin.buffer)
            elif self._path.is_dir():
                raise self.error("this is a folder, not a file")
            elif not self._path.is_file():
                with self._path.open("rb") as pipe:
                    self._spool = _spooled(pipe)
            self.size = self._spool.size if self._spool else self._path.stat().st_size
            self._first_version = self._version()
        with self.open() as stream:
            self.signature = stream.read(_SIGNATURE_BYTES)
        if not self.signature:
            raise self.error("the file is empty")

    def error(self, cause: str) -> DataError:
        """Return the error that blames this input for `cause`."""
        return DataError(f"{self.name}: {cause}")

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """Open the bytes as they are stored."""
        with (
            self._unchanged(),
            self._explaining_failures(),
            self._spool.open() if self._spool else self._path.open("rb") as stream,
        ):
            yield stream

    @contextmanager
    def open_for_arrow(self) -> Iterator[pa.NativeFile]:
        """Open the bytes so that Arrow's threads can read a file without the GIL."""
        with (
            self._unchanged(),
            self._explaining_failures(),
            pa.PythonFile(self._spool.open(), "r") if self._spool else pa.OSFile(str(self._path)) as stream,
        ):
            yield stream

    def chunks(self) -> Iterator[tuple[bytes, float]]:
        """Yield the bytes, out of gzip if they are in it, each piece with the fraction read so far."""
        with self.open() as stream:
            for chunk in self._unzipped(stream) if self.signature.startswith(_GZIP_SIGNATURE) else _pieces(stream):
                yield chunk, self.fraction_read(stream)

    def fraction_read(self, stream: BinaryIO) -> float:
        """Tell how far an open stream has come."""
        return stream.tell() / max(self.size, stream.tell(), 1)

    def _version(self) -> tuple[int, ...]:
        if self._spool:
            return ()
        with self._explaining_failures():
            status = self._path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns

    @contextmanager
    def _unchanged(self) -> Iterator[None]:
        """What one pass learned would be wrong for another file, and so would a read that spans a change."""
        self._require_first_version()
        yield
        self._require_first_version()

    def _require_first_version(self) -> None:
        if self._version() != self._first_version:
            raise self.error("the file changed while it was being read; run again once it is complete")

    def _unzipped(self, stream: BinaryIO) -> Iterator[bytes]:
        import gzip
        import zlib

        try:
            with gzip.GzipFile(fileobj=stream) as unzipped:
                for piece in _pieces(unzipped):
                    if unzipped.tell() > DEFLATED.allowance(stream.tell()):
                        raise self.error(DEFLATED.refusal("if it is meant to, unpack it first"))
                    yield piece
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise self.error("the gzip data is damaged or cut short") from None

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise self.error("no such file") from None
        except OSError as error:
            raise self.error(f"cannot be read: {error.strerror or 'input/output error'}") from None


def _spooled(stream: BinaryIO) -> Spool:
    spool = Spool()
    for piece in _pieces(stream):
        spool.append(piece)
    return spool


def _pieces(stream: BinaryIO | io.BufferedIOBase) -> Iterator[bytes]:
    while chunk := stream.read(_CHUNK_BYTES):
        yield chunk
