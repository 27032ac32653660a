"""An index's table of keys. An entry without a place has an empty one."""

import json
import sqlite3
from collections.abc import Sequence
from itertools import chain, repeat

from samewise.matching.stored_keys import REACH, RecordKeys

_ENTRIES_A_STATEMENT = 400
_UNPLACED = "FROM json_each(?) CROSS JOIN keys ON keys.key = value AND place = ''"
_COUNTS = "SELECT value, (SELECT count(*) FROM keys WHERE keys.key = value AND place = '') FROM json_each(?)"
_CROWDED = "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM keys WHERE keys.key = value AND place > '')"
_NEAREST = " UNION ALL ".join(
    f"SELECT * FROM (SELECT row FROM keys WHERE key = ?1 AND {side} LIMIT {REACH})"
    for side in ("place > '' AND place < ?2 ORDER BY place DESC", "place = ?2", "place > ?2 ORDER BY place")
)


class IndexKeys:
    """It is a `KeyTable`, which lists records by their rows."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def unplaced(self, keys: list[int]) -> list[int]:
        (rows,) = self._ask(f"SELECT json_group_array(row) {_UNPLACED}", keys).fetchone()
        return list(json.loads(rows))

    def count_unplaced(self, keys: list[int]) -> dict[int, int]:
        return dict(self._ask(_COUNTS, keys))

    def crowded(self, keys: list[int]) -> set[int]:
        return {key for (key,) in self._ask(_CROWDED, keys)}

    def nearest(self, spots: list[tuple[int, str]]) -> list[int]:
        return list(chain.from_iterable(row for spot in spots for row in self._connection.execute(_NEAREST, spot)))

    def insert(self, keys: RecordKeys, first_row: int) -> None:
        """Store the keys of records whose rows count on from `first_row`."""
        is_empty = self._connection.execute("SELECT 1 FROM keys LIMIT 1").fetchone() is None
        done = 0
        for key in keys.crowded_in(None if is_empty else self):
            span = keys.span(key)
            self._insert_unplaced(keys.entries[2 * done : 2 * span.start], first_row)
            placed = sorted((keys.places[at], first_row + at) for at in keys.entries[1::2][span.start : span.stop])
            self._connection.executemany("INSERT INTO keys VALUES (?, ?, ?)", ((key, *it) for it in placed))
            done = span.stop
        self._insert_unplaced(keys.entries[2 * done :], first_row)

    def delete(self, keys: RecordKeys, rows: Sequence[int]) -> None:
        """Take them out, by key, since the table has no order by row. `rows` are where the records are stored."""
        entries = zip(keys.entries[::2], keys.entries[1::2], strict=True)
        self._connection.executemany(
            "DELETE FROM keys WHERE key = ? AND place IN ('', ?) AND row = ?",
            ((key, keys.places[at], rows[at]) for key, at in entries),
        )

    def clear(self) -> None:
        self._connection.execute("DELETE FROM keys")

    def _insert_unplaced(self, entries: memoryview, first_row: int) -> None:
        # Sorted, and many to a statement, they load several times as fast.
        for start in range(0, len(entries), 2 * _ENTRIES_A_STATEMENT):
            part = entries[start : start + 2 * _ENTRIES_A_STATEMENT].tolist()
            values = ", ".join(repeat("(?, ?)", len(part) // 2))
            self._connection.execute(
                f"INSERT INTO keys SELECT column1, '', column2 + ? FROM (VALUES {values})", [first_row, *part]
            )

    def _ask(self, query: str, keys: list[int]) -> sqlite3.Cursor:
        return self._connection.execute(query, [json.dumps(keys)])
