"""Read Parquet and Arrow IPC, whose columns keep their types."""

import struct
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from samewise.io.arrow_size import declared_bytes, decoded_bytes
from samewise.io.headers import named
from samewise.io.limits import COLUMNAR, MAX_COLUMNS, TOO_MANY_COLUMNS
from samewise.io.origin import Origin
from samewise.io.source import Source
from samewise.io.utf8 import is_quickly_shown_utf8

_BATCH_ROWS = 1 << 16
_BATCH_BYTES = 128 << 20


class _ColumnarSource(Source):
    _format: str

    def __init__(self, origin: Origin) -> None:
        self.name = origin.name
        self._origin = origin
        with self._open() as stream:
            self.schema = self._read_schema(stream)
            names = self.schema.names
        if len(names) > MAX_COLUMNS:
            raise origin.error(f"it {TOO_MANY_COLUMNS}")
        for name, count in Counter(names).items():
            if count > 1:
                raise origin.error(f"the column name {named(name, self.schema.names)} is repeated; rename one")

    def _scan(self) -> Iterator[tuple[pa.RecordBatch, float]]:
        decoded = 0
        with self._open() as stream:
            for batch, done in self._read_batches(stream):
                self._validate(batch)
                decoded += sum(map(decoded_bytes, batch.columns))
                self._check_unpacked(decoded)
                yield batch, done

    def _validate(self, batch: pa.RecordBatch) -> None:
        """The kernels trust offsets and UTF-8, which neither format's reader checks."""
        batch.validate(full=True)

    def _check_unpacked(self, size: int) -> None:
        if size > COLUMNAR.allowance(self._origin.size):
            advice = "if it is meant to, write it without compression and dictionaries"
            raise self._origin.error(COLUMNAR.refusal(advice))

    @contextmanager
    def _open(self) -> Iterator[pa.NativeFile]:
        with self._origin.open_for_arrow() as stream:
            try:
                yield stream
            except MemoryError:
                raise
            except (pa.ArrowException, OSError, UnicodeError, struct.error):
                # Arrow's own message may quote the data.
                raise self._origin.error(f"this is not {self._format} file, or it is damaged or cut short") from None

    @abstractmethod
    def _read_schema(self, stream: pa.NativeFile) -> pa.Schema: ...

    @abstractmethod
    def _read_batches(self, stream: pa.NativeFile) -> Iterator[tuple[pa.RecordBatch, float]]: ...


class ParquetSource(_ColumnarSource):
    """A Parquet file."""

    _format = "a Parquet"

    def _read_schema(self, stream: pa.NativeFile) -> pa.Schema:
        from pyarrow.parquet import ParquetFile

        return ParquetFile(stream).schema_arrow

    def _validate(self, batch: pa.RecordBatch) -> None:
        for column in batch.columns:
            # Here Arrow has made the offsets itself.
            if not is_quickly_shown_utf8(pa.chunked_array([column])):
                column.validate(full=True)

    def _read_batches(self, stream: pa.NativeFile) -> Iterator[tuple[pa.RecordBatch, float]]:
        from pyarrow.parquet import ParquetFile

        from samewise.io.parquet_size import most_row_bytes

        file = ParquetFile(stream, buffer_size=1 << 16, pre_buffer=False)  # or a whole group would be held
        rows = 0
        # A group at a time: Arrow cannot make one batch of nested dictionaries from two groups.
        for group in range(file.num_row_groups):
            row_bytes = most_row_bytes(stream, file.metadata, group, self._check_unpacked)
            batch_rows = min(_BATCH_BYTES // row_bytes + 1, _BATCH_ROWS)
            for batch in file.iter_batches(batch_rows, row_groups=[group]):
                rows += batch.num_rows
                yield batch, rows / max(file.metadata.num_rows, 1)


class ArrowSource(_ColumnarSource):
    """Arrow IPC, as a file (which is also Feather 2) or as a saved stream."""

    _format = "an Arrow IPC"

    def _read_schema(self, stream: pa.NativeFile) -> pa.Schema:
        self._check_unpacked(declared_bytes(stream, has_footer=self._has_footer))
        stream.seek(0)
        return (pa.ipc.open_file if self._has_footer else pa.ipc.open_stream)(stream).schema

    def _read_batches(self, stream: pa.NativeFile) -> Iterator[tuple[pa.RecordBatch, float]]:
        if self._has_footer:
            file = pa.ipc.open_file(stream)
            for index in range(file.num_record_batches):
                yield file.get_batch(index), (index + 1) / file.num_record_batches
        else:
            for batch in pa.ipc.open_stream(stream):
                yield batch, self._origin.fraction_read(stream)

    @property
    def _has_footer(self) -> bool:
        return self._origin.signature.startswith(b"ARROW1")
