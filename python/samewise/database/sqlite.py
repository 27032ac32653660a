"""SQLite, in which a value has a type and a column has none."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
from adbc_driver_manager import dbapi

from samewise.database.dialect import INPUT, Dialect, Reading, Transaction
from samewise.errors import ConfigError, DataError, SamewiseError

_WAIT_MILLISECONDS = 300_000
_WRONG_CALL = re.compile(r"no such (table|column|function): [^\n]*|ambiguous column name|syntax error|incomplete input")
_FAULT = re.compile(
    "database is locked|database or disk is full|file is not a database|database disk image is malformed|"
    "attempt to write a readonly database|disk I/O error|constraint failed|failed to open|too many columns"
)
# By the one type that a column's values have: its Arrow type, and a value of it.
_UNMIXED = {"integer": (pa.int64(), "0"), "real": (pa.float64(), "0.0"), "blob": (pa.binary(), "x'00'")}
_AS_TEXT = """CASE WHEN typeof({0}) = 'blob' THEN lower(hex({0}))
    WHEN typeof({0}) = 'real' AND {0} = CAST({0} AS INTEGER) THEN CAST(CAST({0} AS INTEGER) AS TEXT)
    ELSE CAST({0} AS TEXT) END"""


class SQLite(Dialect):
    holds_nul = True

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise DataError(f"{path}: there is no such SQLite file")
        self._path = path.resolve()

    @property
    def files(self) -> list[str]:
        return [str(self._path)]

    def folded(self, name: str) -> str:
        return name.encode().lower().decode()

    def connect(self, writes: bool) -> dbapi.Connection:
        from adbc_driver_sqlite.dbapi import connect

        return connect(f"{self._path.as_uri()}?mode={'rw' if writes else 'ro'}", autocommit=True)

    def beginning(self, writes: bool) -> list[str]:
        return [f"PRAGMA busy_timeout = {_WAIT_MILLISECONDS}", "BEGIN IMMEDIATE" if writes else "BEGIN"]

    def explain(self, error: Exception) -> tuple[type[SamewiseError], str]:
        message = str(error).partition("\nquery: ")[0]
        if "Failed to prepare" in message and (found := _WRONG_CALL.search(message)):
            return ConfigError, found[0]
        found = _FAULT.search(message)
        return DataError, found[0] if found else "SQLite gave an error, which is not shown since it may quote a value"

    def reading(self, transaction: Transaction, with_input: str, fields: pa.Schema) -> Reading:
        """The driver guesses types from the first rows, and rounds numbers in a column that also holds text."""
        columns = [f"c{at}" for at in range(len(fields))]
        survey = ", ".join(f"group_concat(DISTINCT nullif(typeof({it}), 'null'))" for it in columns)
        found = transaction.row(f"{with_input} SELECT {survey} FROM {INPUT}")
        types, examples = zip(*(_UNMIXED.get(it, (pa.string(), "''")) for it in found), strict=True)
        values = [it if kind in _UNMIXED else _AS_TEXT.format(it) for it, kind in zip(columns, found, strict=True)]
        # A first row of examples leaves it nothing to guess.
        return Reading(f"SELECT {', '.join(examples)} UNION ALL SELECT {', '.join(values)} FROM {INPUT}", [*types], 1)

    def column_type(self, kind: pa.DataType) -> tuple[str, pa.DataType] | None:
        if pa.types.is_boolean(kind) or (pa.types.is_integer(kind) and kind != pa.uint64()):
            return "INTEGER", pa.int64()
        if pa.types.is_floating(kind):
            return "REAL", pa.float64()
        return ("BLOB", pa.binary()) if kind in (pa.binary(), pa.large_binary()) else None

    def columns(self, transaction: Transaction, table: str) -> dict[str, str]:
        found = transaction.fetch("SELECT name, upper(type) AS type FROM pragma_table_info($1)", table)
        return {row["name"]: row["type"] for row in found.to_pylist()}

    def has_constraint(self, transaction: Transaction, table: str, constraint: str) -> bool:
        sql = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = $1 COLLATE NOCASE AND instr(sql, $2)"
        return bool(transaction.fetch(sql, table, f"CONSTRAINT {constraint} CHECK").num_rows)

    def index(self, table: str, columns: Sequence[str]) -> str:
        listed = ", ".join(map(self.quoted, columns))
        return f"CREATE INDEX IF NOT EXISTS {self._index_name(table, columns[0])} ON {self.table(table)} ({listed})"

    def retyping(self, table: str, column: str, kind: str) -> list[str]:
        alter, name = f"ALTER TABLE {self.table(table)}", self.quoted(column)
        unindex = f"DROP INDEX IF EXISTS {self._index_name(table, column)}"
        return [unindex, f"{alter} DROP COLUMN {name}", f"{alter} ADD {name} {kind}"]

    def _index_name(self, table: str, column: str) -> str:
        return self.quoted(f"{table}_by_{column}")

    def among(self, values: pa.ChunkedArray) -> tuple[str, Any]:
        return "IN (SELECT value FROM json_each($2))", json.dumps(values.to_pylist(), ensure_ascii=False)
