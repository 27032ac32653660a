"""The header where it stands again among the rows, as it does after `cat a.csv b.csv`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import reduce

import pyarrow as pa

from samewise.io.headers import tidy_header

REORDERED = "is the header again, with its columns in another order; put each table in a file, and give the folder"

_MARK = "\ufeff"


class ReorderedError(Exception):
    """A row has the header's cells in another order, so the rows below it would be misread."""


class Repeats:
    """Tells the repeats of a `header` from data. A repeat may start with the byte-order mark of its own file."""

    def __init__(self, header: Sequence[str], columns: Mapping[int, str]) -> None:
        self._names = _names(header)
        self._counts = Counter(self._names)
        cells = [header[at] for at in columns]
        self._spellings = [{it, tidy_header(it), _MARK + it, f'{_MARK}"{it}"'} for it in cells]
        self._named = [at for at, it in enumerate(cells) if tidy_header(it)]
        self._signs = {text.encode() for at in self._named for text in (cells[at], tidy_header(cells[at]))}

    def is_repeat(self, row: Sequence[str]) -> bool:
        return _names(row) == self._names

    def is_reordered(self, row: Sequence[str]) -> bool:
        return (names := _names(row)) != self._names and Counter(names) == self._counts

    def dropped(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """Return a batch of the table's columns without the repeats."""
        # A repeat puts a name in every column, so a search of the smallest ones clears almost every batch.
        if not all(map(self._has_a_name, sorted((batch.column(at).buffers()[2] for at in self._named), key=len))):
            return batch
        import pyarrow.compute as pc

        rows, any_name = pa.arange(0, len(batch)), pa.array(set().union(*self._spellings), pa.string())
        for column in batch.columns:
            rows = rows.filter(pc.is_in(column.take(rows), any_name))
            if not len(rows):
                return batch
        suspects = batch.take(rows)
        in_place = (pc.is_in(it, pa.array(own)) for it, own in zip(suspects.columns, self._spellings, strict=True))
        are_repeats = reduce(pc.and_, in_place)
        others = suspects.filter(pc.invert(are_repeats)).to_pydict().values()
        if any(map(self.is_reordered, set(zip(*others, strict=True)))):
            raise ReorderedError
        return batch.filter(pc.invert(pc.is_in(pa.arange(0, len(batch)), rows.filter(are_repeats))))

    def _has_a_name(self, cells: pa.Buffer) -> bool:
        """Looking for the bytes of a name one by one is far quicker than looking for the name."""
        text = cells.to_pybytes()
        return any(all(map(text.__contains__, sign)) and sign in text for sign in self._signs)


def _names(row: Sequence[str]) -> list[str]:
    """Empty cells do not count, since some programs end only the header with a delimiter."""
    return [name for cell in row if (name := tidy_header(cell).strip('"'))]
