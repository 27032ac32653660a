"""PostgreSQL."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import Any, cast

import pyarrow as pa
from adbc_driver_manager import Error, dbapi

from samewise.database.dialect import INPUT, Dialect, Reading, Transaction
from samewise.errors import ConfigError, DataError, SamewiseError
from samewise.io.headers import named

_LONGEST_NAME = 63
_WRITERS_LOCK = int.from_bytes(b"samewise")
_DATES = {"date", "timestamp", "timestamptz"}
# The driver gives other types as their bytes on the wire, or as something else: money as cents.
_READ_AS_THEY_ARE = {"bool", "int2", "int4", "int8", "float4", "float8", "text", "bytea", "_text", "_varchar", *_DATES}

_CONNECTION_FAULTS = {
    "password authentication failed": "the user or the password is wrong",
    "no password supplied": "the server needs a password",
    "does not exist": "the database or the user does not exist",
    "Connection refused": "nothing listens at that host and port",
    "could not translate host name": "the host is unknown",
    "timeout expired": "the server did not answer in time",
    "pg_hba.conf": "the server does not admit this client",
    "SSL": "no encrypted connection could be agreed",
}
# The server's messages for these name only tables, columns, schemas and functions.
_NAMING_STATES = {"42P01", "42703", "42702", "42883", "42501", "42809", "3F000", "25006"}
_STATE_CLASSES = {
    "08": "the connection was lost",
    "22": "a value does not fit its type",
    "23": "a constraint was violated",
    "40": "the transaction collided with another",
    "53": "the server is out of disk space, memory or connections",
    "54": "a value or a row is too large",
    "55": "a table is in use",
    "57": "the server cancelled the work",
}


class PostgreSQL(Dialect):
    holds_nul = False

    def __init__(self, url: str, schema: str | None) -> None:
        self._url = url
        self.schema = schema

    def quoted(self, name: str) -> str:
        quoted = super().quoted(name)
        if len(name.encode()) > _LONGEST_NAME:
            # The server would cut it short, and so might mean another table or column.
            raise ConfigError(f"the name {named(name)} is longer than the {_LONGEST_NAME} bytes that PostgreSQL allows")
        return quoted

    def connect(self, writes: bool) -> dbapi.Connection:
        from adbc_driver_postgresql.dbapi import connect

        try:
            return cast(dbapi.Connection, connect(self._url, autocommit=True))
        except Error as error:
            known = (reason for sign, reason in _CONNECTION_FAULTS.items() if sign in str(error))
            reason = next(known, "check the URL, in which a password's punctuation must be percent-encoded")
        raise DataError(f"cannot connect to PostgreSQL: {reason}")

    def beginning(self, writes: bool) -> list[str]:
        text = "SET client_encoding = 'UTF8'"
        if not writes:
            return [text, "BEGIN READ ONLY", "SET LOCAL DateStyle = ISO"]
        return [
            text,
            # A writer that waited for its turn must see the rows of the one before.
            "BEGIN ISOLATION LEVEL READ COMMITTED",
            f"DO 'BEGIN PERFORM pg_advisory_xact_lock({_WRITERS_LOCK}); END'",
            # Statistics lag behind a job's rows, and an increment must not scan them.
            "SET LOCAL enable_seqscan = off",
            "SET LOCAL jit = off",
        ]

    def explain(self, error: Exception) -> tuple[type[SamewiseError], str]:
        state = getattr(error, "sqlstate", None) or ""
        if state in _NAMING_STATES:
            details = dict(getattr(error, "details", []))
            return ConfigError, details.get(b"PG_DIAG_MESSAGE_PRIMARY", state.encode()).decode(errors="replace")
        if state.startswith(("42", "0A")):
            return ConfigError, f"it is not one valid SELECT (SQLSTATE {state})"
        reason = _STATE_CLASSES.get(state[:2], "PostgreSQL gave an error, not shown since it may quote a value")
        return DataError, f"{reason} (SQLSTATE {state})" if state else reason

    def reading(self, transaction: Transaction, with_input: str, fields: pa.Schema) -> Reading:
        kinds = {f"c{at}": field.metadata[b"POSTGRESQL:type"].decode() for at, field in enumerate(fields)}
        # Arrow has no infinite dates, so a column that holds one is read as text.
        if dates := [column for column, kind in kinds.items() if kind in _DATES]:
            survey = ", ".join(f"bool_or(NOT isfinite({it}))" for it in dates)
            found = transaction.row(f"{with_input} SELECT {survey} FROM {INPUT}")
            kinds |= {column: "infinite" for column, is_infinite in zip(dates, found, strict=True) if is_infinite}
        values = [_value(column, kind) for column, kind in kinds.items()]
        types = [it.type if value in kinds else pa.string() for it, value in zip(fields, values, strict=True)]
        return Reading(f"SELECT {', '.join(values)} FROM {INPUT}", types)

    def column_type(self, kind: pa.DataType) -> tuple[str, pa.DataType] | None:
        if pa.types.is_integer(kind) and kind != pa.uint64():
            return "BIGINT", pa.int64()
        if pa.types.is_floating(kind):
            return "DOUBLE PRECISION", pa.float64()
        if pa.types.is_date(kind):
            return "DATE", pa.date32()
        if pa.types.is_timestamp(kind):
            return f"TIMESTAMP {'WITH' if kind.tz else 'WITHOUT'} TIME ZONE", pa.timestamp("us", kind.tz and "UTC")
        if pa.types.is_boolean(kind):
            return "BOOLEAN", kind
        return ("BYTEA", pa.binary()) if kind in (pa.binary(), pa.large_binary()) else None

    def columns(self, transaction: Transaction, table: str) -> dict[str, str]:
        sql = """SELECT attname::text AS name, upper(format_type(atttypid, atttypmod)) AS type FROM pg_attribute
            WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped"""
        return {row["name"]: row["type"] for row in transaction.fetch(sql, self.table(table)).to_pylist()}

    def has_constraint(self, transaction: Transaction, table: str, constraint: str) -> bool:
        sql = "SELECT 1 FROM pg_constraint WHERE conrelid = to_regclass($1) AND conname = $2"
        return bool(transaction.fetch(sql, self.table(table), constraint).num_rows)

    def index(self, table: str, columns: Sequence[str]) -> str:
        # The table's and the column's names together may be too long for one.
        name = "samewise_" + blake2b(f"{table}\0{columns[0]}".encode(), digest_size=8).hexdigest()
        return f"CREATE INDEX IF NOT EXISTS {name} ON {self.table(table)} ({', '.join(map(self.quoted, columns))})"

    def retyping(self, table: str, column: str, kind: str) -> list[str]:
        return [f"ALTER TABLE {self.table(table)} ALTER {self.quoted(column)} TYPE {kind} USING NULL"]

    def among(self, values: pa.ChunkedArray) -> tuple[str, Any]:
        return "= ANY($2)", values.to_pylist()


def _value(column: str, kind: str) -> str:
    if kind == "numeric":
        # Whole numbers are their digits and NaN is missing, as in any typed column.
        return f"regexp_replace(nullif({column}, 'NaN')::text, '[.]0+$', '')"
    return column if kind in _READ_AS_THEY_ARE else f"{column}::text"
