"""What differs between databases, and a transaction that hides it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa
from adbc_driver_manager import Error, dbapi

from samewise.errors import ConfigError, DataError, SamewiseError

INPUT = "samewise_input"
"""What a query's rows are called while they are read. Their columns are `c0`, `c1` and so on."""


@dataclass(frozen=True)
class Reading:
    """How to read an input's columns without loss.

    Attributes:
        select: A `SELECT` from `INPUT`.
        skipped: How many of its first rows are not the input's.
    """

    select: str
    types: list[pa.DataType]
    skipped: int = 0


class Dialect(ABC):
    """One database. `schema` is `None` for the connection's own."""

    schema: str | None = None
    holds_nul: bool

    @property
    def files(self) -> list[str]:
        return []

    def quoted(self, name: str) -> str:
        if not isinstance(name, str) or not name or "\0" in name:
            raise ConfigError("the name of a table, schema or column must be text, not empty, and without NUL")
        return '"' + name.replace('"', '""') + '"'

    def table(self, name: str) -> str:
        return ".".join(self.quoted(part) for part in (self.schema, name) if part is not None)

    def folded(self, name: str) -> str:
        """Return what two names share if the database takes them for one."""
        return name

    @contextmanager
    def transaction(self, task: str, *, writes: bool) -> Iterator["Transaction"]:
        """Commit if the block ends well. Writers take turns. Errors say `cannot {task}`, and hold no values."""
        # Closing the connection discards whatever was not committed.
        with self.explained(task, Error), self.connect(writes) as connection, connection.cursor() as cursor:
            transaction = Transaction(self, cursor, task)
            for statement in self.beginning(writes):
                transaction.run(statement)
            yield transaction
            transaction.run("COMMIT")

    @contextmanager
    def explained(self, task: str, *kinds: type[Exception]) -> Iterator[None]:
        try:
            yield
        except kinds as error:
            kind, reason = self.explain(error)
            raise kind(f"cannot {task}: {reason}") from None

    @abstractmethod
    def connect(self, writes: bool) -> dbapi.Connection: ...

    @abstractmethod
    def beginning(self, writes: bool) -> list[str]: ...

    @abstractmethod
    def explain(self, error: Exception) -> tuple[type[SamewiseError], str]:
        """Say what went wrong. A driver's own message may quote a cell or a password."""

    @abstractmethod
    def reading(self, transaction: "Transaction", with_input: str, fields: pa.Schema) -> Reading:
        """Choose how to read `INPUT`, which `with_input` defines and whose types the driver takes for `fields`."""

    @abstractmethod
    def column_type(self, kind: pa.DataType) -> tuple[str, pa.DataType] | None:
        """Return the SQL type that holds `kind` and the Arrow type to load it from, or `None` if it goes as text."""

    @abstractmethod
    def columns(self, transaction: "Transaction", table: str) -> dict[str, str]:
        """Return a table's SQL types by column, or nothing if there is no such table."""

    @abstractmethod
    def has_constraint(self, transaction: "Transaction", table: str, constraint: str) -> bool: ...

    @abstractmethod
    def index(self, table: str, columns: Sequence[str]) -> str:
        """Return the statement that makes an index, unless it is there."""

    @abstractmethod
    def retyping(self, table: str, column: str, kind: str) -> list[str]:
        """Return the statements that give a column without values another SQL type."""

    @abstractmethod
    def among(self, values: pa.ChunkedArray) -> tuple[str, Any]:
        """Return the SQL that tests the column before it for one of `values`, and that SQL's parameter `$2`."""


class Transaction:
    def __init__(self, dialect: Dialect, cursor: dbapi.Cursor, task: str) -> None:
        self.dialect = dialect
        self._cursor = cursor
        # A fault in a stream of rows comes as one of these. Outside the driver's calls, they are not the database's.
        self._streaming = partial(dialect.explained, task, pa.ArrowException, OSError)

    def run(self, sql: str, *parameters: Any) -> None:
        with self._streaming():
            self._cursor.execute(sql, parameters or None)

    def fetch(self, sql: str, *parameters: Any) -> pa.Table:
        self.run(sql, *parameters)
        with self._streaming():
            return self._cursor.fetch_arrow_table()

    def fetch_for_each(self, sql: str, parameters: pa.Table) -> pa.Table:
        """Run `sql` for each row of `parameters`, and return all that it gave."""
        with self._streaming():
            self._cursor.execute(sql, parameters)
            return self._cursor.fetch_arrow_table()

    def row(self, sql: str, *parameters: Any) -> list[Any]:
        return [column[0].as_py() for column in self.fetch(sql, *parameters).columns]

    def batches(self, sql: str) -> Iterator[pa.RecordBatch]:
        self.run(sql)
        with self._streaming():
            yield from self._cursor.fetch_record_batch()

    def append(self, table: str, rows: pa.Table) -> None:
        with self._streaming():
            loaded = self._cursor.adbc_ingest(table, rows, mode="append", db_schema_name=self.dialect.schema)
        if loaded != rows.num_rows:
            raise DataError(f"the table {table!r} took {loaded:,} of {rows.num_rows:,} rows, so nothing was written")
