"""An input as a re-openable source of record batches."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence

import pyarrow as pa

Progress = Callable[[float], None]
PART_BYTES = 32 << 20


class Source(ABC):
    """A table that can be read any number of times. Each read raises `DataError` at the first fault it meets.

    Attributes:
        name: What messages call the input.
        schema: The columns of every batch.
        delimiter: What separates the cells, if the input is delimited text.
        is_repeatable: Whether every read gives the same rows in the same order, which a query need not.
        warning: What even a caller who never sees `notes` must be told, which is that files were skipped.
    """

    name: str
    schema: pa.Schema
    delimiter: str | None = None
    is_repeatable = True
    warning: str | None = None

    @property
    def notes(self) -> list[str]:
        """Sentences on what was detected and what was skipped, with no cell values. Complete after a full read."""
        return []

    def batches(self) -> Iterator[pa.RecordBatch]:
        """Yield the rows in order, from the first."""
        return (batch for batch, _ in self._scan() if batch.num_rows)

    def parts(self) -> Iterator[tuple[pa.Table, float]]:
        """Yield the rows in one table or more, each enough to keep all cores busy, with the fraction read so far."""
        batches: list[pa.RecordBatch] = []
        size = 0
        for batch, done in self._scan():
            if size >= PART_BYTES and batch.num_rows:
                yield pa.Table.from_batches(batches, self.schema), done
                batches, size = [], 0
            if batch.num_rows:
                batches.append(batch)
                size += batch.nbytes
        yield pa.Table.from_batches(batches, self.schema), 1.0

    def head(self, rows: int) -> pa.Table:
        """Return the first `rows` rows, reading little more than them."""
        batches = []
        for batch in self.batches():
            batches.append(batch.slice(0, rows))
            rows -= batch.num_rows
            if rows <= 0:
                break
        return pa.Table.from_batches(batches, self.schema)

    def read(self, progress: Progress | None = None) -> pa.Table:
        """Return every row. `progress` is called with the fraction done, and last with 1."""
        batches = []
        for batch, done in self._scan():
            if batch.num_rows:
                batches.append(batch)
            if progress and done < 1:
                progress(done)
        if progress:
            progress(1.0)
        return pa.Table.from_batches(batches, self.schema)

    @abstractmethod
    def _scan(self) -> Iterator[tuple[pa.RecordBatch, float]]:
        """Yield each batch with the fraction of the input read so far."""


class ReaderSource(Source):
    """A caller's reader, which can be read only once."""

    is_repeatable = False

    def __init__(self, reader: pa.RecordBatchReader) -> None:
        self.name, self.schema, self._reader = "the reader", reader.schema.remove_metadata(), reader

    def _scan(self) -> Iterator[tuple[pa.RecordBatch, float]]:
        return ((batch, 0.0) for batch in self._reader)


class TableSource(Source):
    """A source whose rows are already in memory."""

    def __init__(self, name: str, table: pa.Table, notes: Sequence[str] = ()) -> None:
        self.name = name
        self.schema = table.schema
        self._table = table
        self._notes = notes

    @property
    def notes(self) -> list[str]:
        return list(self._notes)

    def _scan(self) -> Iterator[tuple[pa.RecordBatch, float]]:
        return ((batch, 1.0) for batch in self._table.to_batches())
