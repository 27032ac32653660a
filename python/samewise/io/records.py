"""Where the rows of delimited text begin and end. Arrow parses the data; this serves the header and the errors."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_QUOTED = rb'"(?:[^"]++|"")*+'


class Record(NamedTuple):
    """One row, and the span of its bytes with the line ending."""

    start: int
    end: int
    cells: list[str]


class Syntax:
    """The grammar of text with one delimiter: a quote opens a cell only at its start, and is doubled inside it."""

    def __init__(self, delimiter: str) -> None:
        self.delimiter = delimiter
        self._separator = delimiter.encode()
        stops = re.escape(self._separator) + rb"\r\n"
        padding = b"" if delimiter == " " else b" *"
        self._cell = re.compile(rb'(?:(%b")%b|([^%b]*))(\r\n|[%b]|\Z)' % (_QUOTED, padding, stops, stops))
        self._quoted_cell = re.compile(rb'(?<![^%b])(%b(?:"|\Z))%b' % (stops, _QUOTED, padding))

    def records(self, data: bytes) -> Iterator[Record]:
        """Split `data` into rows. A badly quoted cell is taken as it stands."""
        start = 0
        cells: list[str] = []
        for cell in self._cell.finditer(data):
            if start == len(data):
                return
            quoted, bare, stop = cell.groups()
            cells.append((quoted[1:-1].replace(b'""', b'"') if quoted else bare).decode(errors="replace"))
            if stop != self._separator:
                yield Record(start, cell.end(), cells)
                start, cells = cell.end(), []

    def count_rows(self, data: bytes) -> int:
        """Count the rows that end within `data`."""
        return count_lines(self._quoted_cell.sub(b"_", data) if b'"' in data else data)

    def without_padding(self, data: bytes) -> bytes:
        """Drop the spaces after closing quotes, which Arrow would add to the cell."""
        return self._quoted_cell.sub(rb"\1", data)


def count_lines(data: bytes) -> int:
    """Count the line endings of any kind."""
    # Finding a byte is far quicker than counting it.
    return data.count(b"\n") + (data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else 0)
