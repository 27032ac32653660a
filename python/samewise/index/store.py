"""An index's records, within one transaction."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain, count, repeat
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from samewise import _core
from samewise.index.keys import IndexKeys
from samewise.matching.stored_keys import RecordKeys

if TYPE_CHECKING:
    from samewise.matching.increment import Increment, Stored

_COLUMNS = "row, id, id_is_number, cluster_id, component_id, record"
_INSERT = "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)"
_NAMES_ANY = "left_id IN (SELECT value FROM json_each(?1)) OR right_id IN (SELECT value FROM json_each(?1))"


class Row(NamedTuple):
    row: int
    id: str
    id_is_number: int
    cluster_id: str
    component_id: int
    record: str

    @property
    def given_id(self) -> str | int:
        """Ids are compared as text, and a whole number comes back as one."""
        return int(self.id) if self.id_is_number else self.id


class IndexStore:
    """It is the `Store` that an increment is matched against."""

    def __init__(self, connection: sqlite3.Connection, matcher: _core.Matcher, threads: int | None) -> None:
        self._connection = connection
        self._matcher = matcher
        self._threads = threads
        self._keys = IndexKeys(connection)

    def __len__(self) -> int:
        return int(self._connection.execute("SELECT count(*) FROM records").fetchone()[0])

    def cluster_count(self) -> int:
        return int(self._connection.execute("SELECT count(DISTINCT cluster_id) FROM records").fetchone()[0])

    def is_empty(self) -> bool:
        return not self._last_row()

    def prepare(self, records: Sequence[str]) -> _core.Prepared:
        return self._matcher.prepare_stored(records, self._threads)

    def search(self, record: _core.Prepared, limit: int) -> list[dict[str, Any]]:
        rows = self._met(record)
        ranked = _core.ranked_matches(record, self.prepare([it[-1] for it in rows]), min(limit, len(rows)))
        found = ((Row(*rows[at]), fields) for at, fields in ranked)
        return [{"id": row.given_id, "cluster_id": row.cluster_id, **fields} for row, fields in found]

    def with_ids(self, ids: Iterable[str]) -> list[Row]:
        return list(map(Row._make, self._where("id", ids)))

    def in_clusters(self, cluster_ids: Iterable[str]) -> list[Row]:
        return list(map(Row._make, self._where("cluster_id", cluster_ids)))

    def table(self, attributes: Iterable[str]) -> pa.Table:
        """Return every record, with a column for each of `attributes` that any has."""
        import pyarrow.json

        _, ids, are_numbers, clusters, _, records = _columns(self._all())
        names = pa.schema((name, pa.string()) for name in attributes)
        lines = pa.BufferReader("\n".join(records or ["{}"]).encode())
        values = pyarrow.json.read_json(lines, parse_options=pyarrow.json.ParseOptions(names))
        filled = {name: values[name] for name in names.names if values[name].null_count < len(values)}
        id_column = pa.array(ids, pa.string())
        with suppress(pa.ArrowInvalid):  # more digits than 64 bits hold
            id_column = id_column.cast(pa.int64()) if ids and all(are_numbers) else id_column
        return pa.table({"id": id_column, "cluster_id": pa.array(clusters, pa.string()), **filled})

    def candidates(self, new: _core.Prepared) -> "Stored":
        return self._stored([] if self.is_empty() else self._met(new))

    def components_of(self, ids: pa.ChunkedArray) -> pa.ChunkedArray:
        return self._look_up("component_id", "id", ids, pa.int64())

    def members(self, component_ids: pa.ChunkedArray) -> "Stored":
        return self._stored(self._where("component_id", component_ids.to_pylist()))

    def used(self, cluster_ids: pa.ChunkedArray) -> pa.ChunkedArray:
        return self._look_up("cluster_id", "cluster_id", cluster_ids, pa.string())

    def decisions_of(self, ids: pa.ChunkedArray) -> pa.Table:
        from samewise.matching.decisions import SCHEMA

        found = []
        if self._connection.execute("SELECT 1 FROM decisions").fetchone():
            found = self._connection.execute(
                f"SELECT * FROM decisions WHERE {_NAMES_ANY}", [_json(ids.to_pylist())]
            ).fetchall()
        return pa.table(list(zip(*found, strict=True)), SCHEMA.names).cast(SCHEMA) if found else SCHEMA.empty_table()

    def keep_decisions(self, decisions: pa.Table) -> None:
        """Each replaces the stored decision of its pair."""
        run, (left, right, same) = self._connection.executemany, _lists(decisions, *decisions.column_names)
        run("DELETE FROM decisions WHERE left_id = ? AND right_id = ?", zip(left + right, right + left, strict=True))
        run("INSERT OR IGNORE INTO decisions VALUES (?, ?, ?)", zip(left, right, same, strict=True))

    def forget_decisions(self, ids: Sequence[str]) -> None:
        self._connection.execute(f"DELETE FROM decisions WHERE {_NAMES_ANY}", [_json(ids)])

    def write(
        self, increment: "Increment", leaving: Sequence[Row], records: Sequence[str], new: _core.Prepared, numbers: bool
    ) -> None:
        """Apply `increment`, whose given rows are `records`, prepared as `new`. `numbers` if their ids are."""
        import pyarrow.compute as pc

        run = self._connection.executemany
        keys = RecordKeys(self.prepare([it.record for it in leaving]), self._threads)
        self._keys.delete(keys, [it.row for it in leaving])
        run("DELETE FROM records WHERE row = ?", ((it.row,) for it in leaving))

        rows, field = increment.assignments, pc.field
        differs = [field(name) != field(f"earlier_{name}") for name in ("cluster_id", "component_id")]
        changed = rows.filter(~field("is_given") & (differs[0] | differs[1]))
        values = zip(*_lists(changed, "cluster_id", "component_id", "id"), strict=True)
        run("UPDATE records SET cluster_id = ?, component_id = ? WHERE id = ?", values)
        self.insert(rows.filter(field("is_given")), records, new, numbers)

    def insert(self, assigned: pa.Table, records: Sequence[str], prepared: _core.Prepared, numbers: bool) -> None:
        """Add `records`, with the `id`, `cluster_id` and `component_id` that each is `assigned`."""
        first_row = self._last_row() + 1
        ids, *clusters = _lists(assigned, "id", "cluster_id", "component_id")
        self._connection.executemany(_INSERT, zip(count(first_row), ids, repeat(int(numbers)), *clusters, records))
        self._keys.insert(RecordKeys(prepared, self._threads), first_row)

    def renew_keys(self, respelled: Callable[[str], str] = str) -> None:
        """Keys are stored for rows in a run, so the rows are numbered afresh."""
        rows: list[Any] = [(at, *row[1:-1], respelled(row[-1])) for at, row in enumerate(self._all(), 1)]
        self._keys.clear()
        self._connection.execute("DELETE FROM records")
        self._connection.executemany(_INSERT, rows)
        self._keys.insert(RecordKeys(self.prepare([it[-1] for it in rows]), self._threads), 1)

    def _all(self) -> list[Any]:
        return self._connection.execute(f"SELECT {_COLUMNS} FROM records ORDER BY row").fetchall()

    def _met(self, records: _core.Prepared) -> list[Any]:
        return self._where("row", set(chain.from_iterable(RecordKeys(records, self._threads).met_in(self._keys))))

    def _where(self, column: str, values: Iterable[Any]) -> list[Any]:
        query = f"SELECT {_COLUMNS} FROM records WHERE {column} IN (SELECT value FROM json_each(?)) ORDER BY row"
        return self._connection.execute(query, [_json(values)]).fetchall()

    def _look_up(self, wanted: str, column: str, values: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
        at = Row._fields.index(wanted)
        found = set() if self.is_empty() else {row[at] for row in self._where(column, values.to_pylist())}
        return pa.chunked_array([sorted(found)], kind)

    def _stored(self, rows: list[Any]) -> "Stored":
        from samewise.matching.increment import Stored

        _, ids, _, clusters, components, records = _columns(rows)
        texts = (pa.chunked_array([it], pa.large_string()) for it in (ids, clusters))
        return Stored(next(texts), next(texts), pa.chunked_array([components], pa.int64()), self.prepare(records))

    def _last_row(self) -> int:
        return int(self._connection.execute("SELECT ifnull(max(row), 0) FROM records").fetchone()[0])


def _json(values: Iterable[Any]) -> str:
    return json.dumps(list(values), ensure_ascii=False)


def _columns(rows: list[Any]) -> Iterable[tuple[Any, ...]]:
    return zip(*rows, strict=True) if rows else repeat((), len(Row._fields))


def _lists(table: pa.Table, *names: str) -> list[list[Any]]:
    return [table[name].to_pylist() for name in names]
