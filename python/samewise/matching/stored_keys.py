"""The hashed keys by which a store finds the candidates of new records.

A key becomes *crowded* when more than `MAX_BLOCK` records share it. Its entries from then on have a *place*, which
sorts as a batch sorts an oversized block. A look-up reads the entries without a place, and the window around its own
place among the others, so it is bounded whatever the key.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Protocol, TypeVar

from samewise import _core

REACH = _core.WINDOW // 2
"""How many entries a window takes on either side of a place."""

_ENTRIES_A_QUERY = 1 << 16
Holders = TypeVar("Holders", covariant=True)


class KeyTable(Protocol[Holders]):
    """A store's entries. `Holders` is however it lists records, of which any may come several times."""

    def unplaced(self, keys: list[int]) -> Holders:
        """Return the records that have one of `keys` without a place."""

    def count_unplaced(self, keys: list[int]) -> Mapping[int, int]:
        """Return how many of those each key has."""

    def crowded(self, keys: list[int]) -> set[int]:
        """Return those of `keys` that are crowded."""

    def nearest(self, spots: list[tuple[int, str]]) -> Holders:
        """Return the records within `REACH` of each key and place."""


class RecordKeys:
    """The keys of some prepared records, which are numbered from 0.

    Attributes:
        entries: 64-bit integers, in sorted pairs of a key and a record's number.
    """

    def __init__(self, records: _core.Prepared, threads: int | None) -> None:
        self._records = records
        entries, self._crowded_alone = _core.key_hashes(records, threads)
        self.entries = memoryview(entries).cast("q")
        self._keys, self._numbers = self.entries[::2], self.entries[1::2]

    def __len__(self) -> int:
        return len(self._keys)

    @cached_property
    def places(self) -> list[str]:
        return _core.places(self._records)

    def met_in(self, table: KeyTable[Holders]) -> Iterator[Holders]:
        """Yield the stored records that any of these is to be compared with."""
        for part in self._parts():
            keys = list(dict.fromkeys(part))
            yield table.unplaced(keys)
            if crowded := table.crowded(keys):
                spots = {(key, self.places[self._numbers[at]]) for key in crowded for at in self.span(key)}
                yield table.nearest(sorted(spots))

    def crowded_in(self, table: KeyTable[object] | None) -> list[int]:
        """Return the keys whose entries need a place when they join `table`, or an empty one, in rising order."""
        if table is None:
            return self._crowded_alone
        crowded: set[int] = set()
        for part in self._parts():
            sizes = Counter(part)
            keys = list(sizes)
            sizes.update(table.count_unplaced(keys))
            crowded.update(table.crowded(keys), (key for key, size in sizes.items() if size > _core.MAX_BLOCK))
        return sorted(crowded)

    def span(self, key: int) -> range:
        """Return the positions of a key's entries."""
        return range(bisect_left(self._keys, key), bisect_right(self._keys, key))

    def _parts(self) -> Iterator[list[int]]:
        """Yield the key of each entry. No key is in two parts."""
        start = 0
        while start < len(self):
            stop = bisect_right(self._keys, self._keys[min(start + _ENTRIES_A_QUERY, len(self)) - 1])
            yield self._keys[start:stop].tolist()
            start = stop
