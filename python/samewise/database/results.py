"""The result tables, and one job's rows in them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from samewise.database.dialect import Transaction
from samewise.errors import DataError
from samewise.io.headers import named
from samewise.io.text import as_cells
from samewise.matching.arrays import plain

JOB_ID = "job_id"
TEXT = pa.large_string()
_NUMBERS = ("component_id", "keyhash")
# No index starts with the job's id, which a planner with old statistics would take for a short cut.
_INDEXES = {
    "keys": [["keyvalue", JOB_ID], ["id", JOB_ID]],
    "clusters": [["id", JOB_ID], ["cluster_id", JOB_ID], ["component_id", JOB_ID]],
    "matches": [["left_id", JOB_ID], ["right_id", JOB_ID]],
    "merges": [["retired_cluster_id", JOB_ID]],
    "decisions": [["left_id", JOB_ID], ["right_id", JOB_ID]],
    "cluster_keys": [["keyhash", JOB_ID, "place"], ["id", JOB_ID]],
    "crowded_keys": [["keyhash", JOB_ID]],
}

Among = tuple[str, pa.ChunkedArray]
"""An indexed column, and the values that it may have."""


class Results:
    """One job's rows, within one transaction. A `kind` is the name of a table without its prefix."""

    def __init__(self, transaction: Transaction, prefix: str, job: str) -> None:
        self._transaction = transaction
        self._dialect = transaction.dialect
        self._prefix = prefix
        self._job = job
        self.added: Counter[str] = Counter()

    def exists(self, kind: str) -> bool:
        """Tell whether the table is there. One that samewise did not make for this purpose is an error."""
        name = self._prefix + kind
        if self._dialect.has_constraint(self._transaction, name, _mark(kind)):
            return True
        if self._dialect.columns(self._transaction, name):
            raise DataError(
                f"the table {name!r} is not a samewise result, and is never overwritten; "
                "name the results differently with --prefix, or prefix= in Python"
            )
        return False

    def clear(self, kind: str) -> None:
        if self.exists(kind):
            self._transaction.run(f"DELETE FROM {self._table(kind)} WHERE {JOB_ID} = $1", self._job)

    def add(self, kind: str, parts: Iterable[pa.Table]) -> None:
        """Add one or more tables of the same columns."""
        name, is_new = self._prefix + kind, not self.exists(kind)
        if is_new:
            mark = f"CONSTRAINT {_mark(kind)} CHECK ({JOB_ID} <> '')"
            self._transaction.run(f"CREATE TABLE {self._table(kind)} ({JOB_ID} TEXT NOT NULL {mark})")
        rows = 0
        for part in parts:
            columns = self._fitted(kind, part, rows)
            if part.num_rows:
                self._transaction.append(name, pa.table({JOB_ID: pa.repeat(self._job, part.num_rows), **columns}))
            rows += part.num_rows
        # Indexing loaded rows is several times as fast as loading indexed ones.
        for indexed in _INDEXES.get(kind, []) if is_new else []:
            self._transaction.run(self._dialect.index(name, indexed))
        self.added[kind] += rows

    def select(self, kind: str, columns: Sequence[str], among: Among | None = None, also: str = "TRUE") -> pa.Table:
        """`columns` and the condition `also` are samewise's own SQL."""
        where, parameters = self._where(among)
        sql = f"SELECT {', '.join(columns)} FROM {self._table(kind)} WHERE {where} AND {also}"
        found = self._transaction.fetch(sql, *parameters)
        return found.cast(pa.schema((name, pa.int64() if name in _NUMBERS else TEXT) for name in columns))

    def count(self, kind: str, among: Among, also: str) -> dict[Any, int]:
        """Return how many rows have each of the values that any has."""
        (column, _), (where, parameters) = among, self._where(among)
        sql = f"SELECT {column}, count(*) FROM {self._table(kind)} WHERE {where} AND {also} GROUP BY {column}"
        return dict(zip(*(it.to_pylist() for it in self._transaction.fetch(sql, *parameters).columns), strict=True))

    def only_row(self, kind: str, columns: Sequence[str]) -> dict[str, str] | None:
        return next(iter(self.select(kind, columns).to_pylist()), None) if self.exists(kind) else None

    def replace_by(self, kind: str, rows: pa.Table, id: str) -> None:
        """Add `rows` in place of those with their values in the user's column `id`."""
        if not rows.num_rows:
            return
        where, parameters = self._where((id, self._fitted(kind, rows.select([id]), 0)[id]))
        self._transaction.run(self._dialect.index(self._prefix + kind, [id, JOB_ID]))
        stored = f"FROM {self._table(kind)} WHERE {where}"
        repeated = f"SELECT 1 {stored} GROUP BY {self._dialect.quoted(id)} HAVING count(*) > 1 LIMIT 1"
        if self._transaction.fetch(repeated, *parameters).num_rows:
            raise DataError(f"several of the job's rows share a value of {id!r}, so it is not their id")
        self._transaction.run(f"DELETE {stored}", *parameters)
        self.add(kind, [rows])

    def nearest(self, kind: str, spots: pa.Table, count: int) -> pa.ChunkedArray:
        """Return the ids of `count` rows on either side of each `keyhash` and `place` of `spots`."""
        select = f"SELECT id FROM {self._table(kind)} WHERE {JOB_ID} = $1 AND keyhash = $2"
        sql = f"""SELECT id FROM ({select} AND place >= $3 ORDER BY place LIMIT {count}) AS later UNION ALL
            SELECT id FROM ({select} AND place < $3 ORDER BY place DESC LIMIT {count}) AS earlier"""
        parameters = spots.add_column(0, JOB_ID, pa.repeat(self._job, len(spots)))
        return self._transaction.fetch_for_each(sql, parameters)[0].cast(TEXT)

    def update(self, kind: str, column: str, value: str) -> None:
        self._transaction.run(f"UPDATE {self._table(kind)} SET {column} = $1 WHERE {JOB_ID} = $2", value, self._job)

    def delete(self, kind: str, among: Among, also: str = "TRUE") -> None:
        where, parameters = self._where(among)
        self._transaction.run(f"DELETE FROM {self._table(kind)} WHERE {where} AND {also}", *parameters)

    def _where(self, among: Among | None) -> tuple[str, list[object]]:
        if among is None:
            return f"{JOB_ID} = $1", [self._job]
        column, values = among
        if not len(values):
            return "FALSE", []
        if not pa.types.is_integer(values.type):
            self._refuse_nul(column, values, 0)
        test, parameter = self._dialect.among(pc.unique(values))
        # Given the bare column, a planner may walk the whole of another index to find the job's rows.
        job = JOB_ID if column == "keyhash" else f"{JOB_ID} || ''"
        return f"{job} = $1 AND {self._dialect.quoted(column)} {test}", [self._job, parameter]

    def _table(self, kind: str) -> str:
        return self._dialect.table(self._prefix + kind)

    def _fitted(self, kind: str, part: pa.Table, rows_before: int) -> dict[str, pa.ChunkedArray]:
        """Return the columns as the driver loads them, having added those that the table lacks."""
        table, folded = self._prefix + kind, self._dialect.folded
        present = {folded(name): it for name, it in self._dialect.columns(self._transaction, table).items()}
        taken, columns = {JOB_ID}, {}
        for name, column in zip(part.column_names, part.columns, strict=True):
            if folded(name) in taken:
                raise DataError(
                    f"the table {table!r} cannot have a second column {named(name)}; rename it in the input"
                )
            taken.add(folded(name))
            wanted, values = self._loadable(name, column, rows_before)
            if folded(name) not in present:
                self._transaction.run(f"ALTER TABLE {self._table(kind)} ADD {self._dialect.quoted(name)} {wanted}")
            elif values.null_count == len(values):
                continue
            elif present[folded(name)] != wanted:
                self._retype(kind, name, present[folded(name)], wanted)
            columns[name] = values
        return columns

    def _retype(self, kind: str, name: str, present: str, wanted: str) -> None:
        table = self._prefix + kind
        filled = f"SELECT 1 FROM {self._table(kind)} WHERE {self._dialect.quoted(name)} IS NOT NULL LIMIT 1"
        if self._transaction.fetch(filled).num_rows:
            raise DataError(
                f"the column {named(name)} of the table {table!r} holds {present}, and these rows have {wanted}; "
                "convert it, or give the job tables of its own with --prefix, or prefix= in Python"
            )
        for statement in self._dialect.retyping(table, name, wanted):
            self._transaction.run(statement)

    def _loadable(self, name: str, column: pa.ChunkedArray, rows_before: int) -> tuple[str, pa.ChunkedArray]:
        column = plain(column)
        if typed := self._dialect.column_type(column.type):
            # Only a timestamp can lose anything: its nanoseconds.
            return typed[0], column.cast(options=pc.CastOptions(typed[1], allow_time_truncate=True))
        cells = as_cells(pa.table({name: column}))[0]
        self._refuse_nul(name, cells, rows_before)
        return "TEXT", cells

    def _refuse_nul(self, name: str, cells: pa.ChunkedArray, rows_before: int) -> None:
        if not self._dialect.holds_nul and (row := pc.index(pc.match_substring(cells, "\0"), True).as_py()) >= 0:
            raise DataError(
                f"the column {named(name)} holds a NUL character (row {rows_before + row + 1:,}, counting from 1), "
                "which PostgreSQL cannot store; nothing was written"
            )


def _mark(kind: str) -> str:
    """The constraint by which a result table is known. Unlike a list of names, it goes when the table is dropped."""
    return f"samewise_result_{kind}"
