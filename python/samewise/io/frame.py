"""What the rest of samewise sees of a table, whatever holds it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from samewise import _core
from samewise.io.headers import tidy_header
from samewise.io.source import Progress
from samewise.io.storage import regular, regular_type
from samewise.io.text import as_text
from samewise.io.utf8 import require_utf8

Layout = Sequence[tuple[str, pa.ChunkedArray | str]]
"""The columns of a result by name: each is new, or is the name of an input column that passes through."""


class Frame(ABC):
    names: list[str]
    delimiter: str | None = None
    index_names: Sequence[str] = ()
    is_loaded = True

    @property
    def readable_names(self) -> list[str]:
        """What `column` takes: the named levels of a pandas index, and the columns."""
        return [*self.index_names, *self.names]

    @abstractmethod
    def column(self, name: str) -> pa.ChunkedArray:
        """Return a column whose text is UTF-8, stored as `storage.regular` describes or as string views."""

    def name_for(self, header: str) -> str:
        """Return the name of the column that a config calls `header`. The reader tidies headers; a config does not."""
        return header if header in self.names else tidy_header(header)

    def first_values(self, name: str, count: int) -> list[str]:
        """Return the first `count` values of a column that are not blank, as text."""
        return first_values(self.column(name), count)

    def column_type(self, name: str) -> pa.DataType:
        return self.column(name).type

    def stored_type(self, name: str) -> pa.DataType:
        """Return a column's type in a caller's Arrow table, which `column` may have changed."""
        return self.column_type(name)

    def top(self, name: str, rows: int) -> pa.ChunkedArray:
        return self.column(name).slice(0, rows)

    def loaded(self) -> "Frame":
        """Return a frame whose columns are in memory."""
        return self

    def loaded_if_small(self, progress: Progress | None = None) -> "Frame":
        """As `loaded`, except that a large file is left to be read in parts."""
        return self

    def holding(self, names: Sequence[str]) -> "Frame":
        """Return a frame with at least these columns in memory."""
        return self

    def likely_rows(self) -> int:
        """Exact for a frame in memory."""
        return len(self.column(self.names[0])) if self.names else 0

    def share_of(self, rows: int) -> float:
        """Return about what fraction of the frame `rows` rows are."""
        return min(rows / max(self.likely_rows(), 1), 1)

    def parts(self) -> Iterator["Frame"]:
        """Yield the rows in order, as one frame in memory or more. A file is read again each time."""
        yield self

    def assemble(self, layout: Layout) -> Any:
        """Return a table of the caller's kind, with the input's rows."""
        return self.loaded().assemble(layout)

    def assemble_arrow(self, layout: Layout) -> pa.Table:
        """As `assemble`, but always a PyArrow table."""
        return pa.table({name: self.column(it) if isinstance(it, str) else it for name, it in layout})

    def wrap(self, table: pa.Table) -> Any:
        """Return a table that does not share the input's rows, in the caller's kind."""
        return table

    def _usable(self, name: str, stored: pa.ChunkedArray) -> pa.ChunkedArray:
        """Make a caller's column what `column` promises."""
        require_utf8(stored, name, self.names)
        return stored if pa.types.is_string_view(stored.type) else regular(stored)


class MemoryFrame(Frame):
    """A table in memory. A column is converted and checked when it is first read, and the others never are."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self._columns: dict[str, pa.ChunkedArray] = {}

    def column(self, name: str) -> pa.ChunkedArray:
        if name not in self._columns:
            self._columns[name] = self._usable(name, self._stored(name))
        return self._columns[name]

    @abstractmethod
    def _stored(self, name: str) -> pa.ChunkedArray:
        """Return a column as the caller stores it."""


def usable_type(stored: pa.DataType) -> pa.DataType:
    """Return the type that `Frame.column` gives a column."""
    return stored if pa.types.is_string_view(stored) else regular_type(stored)


def first_values(column: pa.ChunkedArray, count: int) -> list[str]:
    # Spelling a typed column is slow, so the top is tried first.
    values = _core.first_values(as_text(column.slice(0, 4 * count)), count)
    return values if len(values) == count else _core.first_values(as_text(column), count)
