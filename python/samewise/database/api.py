"""A database, as a place to read from and to write to."""

import os
from pathlib import Path

from samewise.database.dialect import Dialect
from samewise.database.job import Job
from samewise.database.postgresql import PostgreSQL
from samewise.database.source import QuerySource
from samewise.database.sqlite import SQLite
from samewise.document import Node
from samewise.errors import ConfigError
from samewise.io import Source

_SQLITE = "sqlite:///"


class Database:
    """A SQLite file or a PostgreSQL database. It holds no connection: each read and each write opens its own.

    Args:
        url: `postgresql://user@host/name`, `sqlite:///staging.db`, or the `Path` of a SQLite file, which must exist.
        schema: The PostgreSQL schema of the input tables and the results. The default is the connection's.
        prefix: What the name of each result table starts with.
    """

    def __init__(self, url: str | os.PathLike[str], *, schema: str | None = None, prefix: str = "samewise_") -> None:
        self._dialect = _dialect_of(url, schema)
        self._prefix = prefix

    @property
    def files(self) -> list[str]:
        """The files that hold the database, if it is SQLite. No output may replace them."""
        return self._dialect.files

    def table(self, name: str) -> Source:
        """Open a table or view by its exact name, without quotes. Every samewise call takes the result as data."""
        try:
            return QuerySource(self._dialect, f"SELECT * FROM {self._dialect.table(name)}", f"the table {name!r}")
        except ConfigError as error:
            if isinstance(self._dialect, PostgreSQL) and "." in str(name):
                raise ConfigError(f"{error}; a table's schema goes in --schema, or schema= in Python") from None
            raise

    def query(self, sql: str) -> Source:
        """Open the rows of one `SELECT`, which runs read-only and may run more than once."""
        return QuerySource(self._dialect, Node(sql, "the query").text().rstrip("; \t\r\n"), "the query")

    def job(self, id: str) -> Job:
        """Return what writes the result rows that carry `id`."""
        return Job(self._dialect, self._prefix, id)

    def __repr__(self) -> str:
        return f"<samewise.database.Database in {type(self._dialect).__name__}>"


def _dialect_of(url: object, schema: str | None) -> Dialect:
    if isinstance(url, str) and url.startswith(("postgresql://", "postgres://")):
        return PostgreSQL(url, schema)
    if isinstance(url, str) and url.startswith(_SQLITE):
        url = Path(url.removeprefix(_SQLITE))
    if not isinstance(url, os.PathLike):
        # What was given may hold a password.
        raise ConfigError("a database's URL looks like postgresql://user@host/name or sqlite:///staging.db")
    if schema is not None:
        raise ConfigError("SQLite has no schemas; leave the schema out")
    return SQLite(Path(url))
