"""An index's table of keys.

The entries of an oversized block each have a *place*, which sorts them as a batch run would. A search then reads only
the window around its own place. The entries of other blocks have an empty one.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat

from samewise import _core

_ENTRIES_A_STATEMENT = 400
_KEYS_A_QUERY = 1 << 16
_IS_CROWDED = f"EXISTS (SELECT 1 FROM keys WHERE key = value LIMIT 1 OFFSET {_core.MAX_BLOCK})"
_CROWDED = f"SELECT value FROM json_each(?) WHERE {_IS_CROWDED}"
_IN_BLOCKS = "SELECT row FROM json_each(?) CROSS JOIN keys ON keys.key = value"
_IN_WINDOW = " UNION ALL ".join(
    f"SELECT * FROM (SELECT row FROM keys WHERE key = ?1 AND {side} LIMIT {_core.WINDOW // 2})"
    for side in ("place < ?2 ORDER BY place DESC", "place = ?2", "place > ?2 ORDER BY place")
)
_UNPLACED = "SELECT keys.key, row FROM json_each(?) CROSS JOIN keys ON keys.key = value AND place = ''"


class Keys:
    """The keys of some prepared records, which are numbered from 0."""

    def __init__(self, records: _core.Prepared, threads: int | None) -> None:
        self._records = records
        entries, self._crowded_alone = _core.key_hashes(records, threads)
        self._entries = memoryview(entries).cast("q")

    def rows_met(self, connection: sqlite3.Connection) -> set[int]:
        """Return the stored rows that any of the records is to be compared with."""
        rows: set[int] = set()
        windows: list[tuple[int, int]] = []
        for keys, numbers in self._parts():
            crowded = _crowded(connection, keys)
            rows.update(*connection.execute(_IN_BLOCKS, [json.dumps(list(set(keys) - crowded))]))
            windows += [entry for entry in zip(keys, numbers, strict=True) if entry[0] in crowded] if crowded else []
        places = _core.places(self._records) if windows else []
        for key, place in {(key, places[number]) for key, number in windows}:
            rows.update(*connection.execute(_IN_WINDOW, (key, place)))
        return rows

    def insert(
        self, connection: sqlite3.Connection, first_row: int, prepared: Callable[[list[int]], _core.Prepared]
    ) -> None:
        """Store them for rows that count on from `first_row`. `prepared` gives the records of rising stored rows."""
        was_empty = connection.execute("SELECT 1 FROM keys LIMIT 1").fetchone() is None
        # Sorted, and many to a statement, they load several times as fast.
        for start in range(0, len(self._entries), 2 * _ENTRIES_A_STATEMENT):
            entries = self._entries[start : start + 2 * _ENTRIES_A_STATEMENT].tolist()
            values = ", ".join(repeat("(?, ?)", len(entries) // 2))
            connection.execute(
                f"INSERT INTO keys SELECT column1, '', column2 + ? FROM (VALUES {values})", [first_row, *entries]
            )
        crowded = self._crowded_alone
        if not was_empty:
            crowded = list({key for keys, _ in self._parts() for key in _crowded(connection, keys)})
        if unplaced := connection.execute(_UNPLACED, [json.dumps(crowded)]).fetchall():
            rows = sorted({row for _, row in unplaced})
            places = dict(zip(rows, _core.places(prepared(rows)), strict=True))
            connection.executemany(
                "UPDATE keys SET place = ? WHERE key = ? AND place = '' AND row = ?",
                ((places[row], key, row) for key, row in unplaced),
            )

    def delete(self, connection: sqlite3.Connection, rows: Sequence[int]) -> None:
        """Take them out, by key, since the table has no order by row. `rows` are where the records are stored."""
        places = _core.places(self._records)
        connection.executemany(
            "DELETE FROM keys WHERE key = ? AND place IN ('', ?) AND row = ?",
            ((key, places[at], rows[at]) for key, at in zip(self._entries[::2], self._entries[1::2], strict=True)),
        )

    def _parts(self) -> Iterator[tuple[list[int], Iterable[int]]]:
        for start in range(0, len(self._entries), 2 * _KEYS_A_QUERY):
            entries = self._entries[start : start + 2 * _KEYS_A_QUERY]
            yield entries[::2].tolist(), entries[1::2]


def _crowded(connection: sqlite3.Connection, keys: list[int]) -> set[int]:
    return {key for (key,) in connection.execute(_CROWDED, [json.dumps(list(dict.fromkeys(keys)))])}
