"""The SQLite file behind an index: its format, its transactions and its failures."""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from samewise.errors import DataError, StorageError
from samewise.io.formats import StrPath

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"SAME")
_LOCK_SECONDS = 30
_WRITE_CACHE_KB = 256 << 10
_MAPPED_BYTES = 1 << 40  # SQLite lowers it to what it was built to allow
_SCHEMA = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "INSERT INTO settings VALUES ('unerased', '')",
    """CREATE TABLE records (
        row INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, id_is_number INTEGER NOT NULL,
        cluster_id TEXT NOT NULL, component_id INTEGER NOT NULL, record TEXT NOT NULL)""",
    """CREATE TABLE keys (
        key INTEGER NOT NULL, place TEXT NOT NULL, row INTEGER NOT NULL,
        PRIMARY KEY (key, place, row)) WITHOUT ROWID""",
    """CREATE TABLE decisions (
        left_id TEXT NOT NULL, right_id TEXT NOT NULL, same INTEGER NOT NULL,
        PRIMARY KEY (left_id, right_id, same)) WITHOUT ROWID""",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)
_INDEXES = (
    "CREATE INDEX records_by_cluster ON records (cluster_id)",
    "CREATE INDEX records_by_component ON records (component_id)",
    "CREATE INDEX decisions_by_right ON decisions (right_id)",
)
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk failed or is full",
    sqlite3.SQLITE_BUSY: f"another program has kept it locked for {_LOCK_SECONDS} seconds",
    sqlite3.SQLITE_READONLY: "it or its folder cannot be written to",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened",
    sqlite3.SQLITE_NOTADB: "it is not a samewise index",
    sqlite3.SQLITE_CORRUPT: "it is damaged",
}
# Closing any descriptor of a file drops this process's locks on it, so none may be taken while one is being made.
_CREATING = threading.Lock()

Fill = Callable[[sqlite3.Connection], None]


class IndexFile:
    """Connections to one index. Any number of threads and processes may read while one writes."""

    def __init__(self, path: StrPath, fill: Fill | None) -> None:
        """Open the file. With `fill`, which writes its settings and any first records, make it if it is missing."""
        self.name = os.fspath(path)
        self._path = Path(path).absolute()
        self._idle: list[sqlite3.Connection] | None = []
        self._process = os.getpid()
        self._turn = threading.Lock()
        if fill is not None:
            self._touch()
        elif not self._path.exists():
            raise DataError(f"{self.name}: no such index")
        try:
            self._open(fill)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def transaction(self, *, writes: bool = False) -> Iterator[sqlite3.Connection]:
        """A write takes the lock before it reads, so what it checked still holds when it commits."""
        with self._connection() as connection, self._turn if writes else nullcontext():
            connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            with connection:
                yield connection

    def erase(self) -> None:
        """Write the file afresh and empty its log, if anything was removed since that was last done.

        `secure_delete` is not enough: when SQLite moves a row between pages, it can leave a copy in the unused middle
        of the old one.
        """
        try:
            with self._connection() as connection, self._turn:
                (removals,) = connection.execute("SELECT value FROM settings WHERE name = 'unerased'").fetchone()
                if not removals:
                    return
                connection.execute("VACUUM")
                if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    raise StorageError(f"{self.name}: another program is still reading it")
                connection.execute("UPDATE settings SET value = '' WHERE name = 'unerased' AND value = ?", [removals])
        except StorageError as error:
            raise StorageError(f"{error}, so removed records are out of the index but not erased; try again") from None

    @staticmethod
    def note_removal(connection: sqlite3.Connection) -> None:
        connection.execute("UPDATE settings SET value = hex(randomblob(8)) WHERE name = 'unerased'")

    def close(self) -> None:
        idle, self._idle = self._idle, None
        for connection in idle or []:
            connection.close()

    def _touch(self) -> None:
        """SQLite would let anyone read the file. Its log takes the file's permissions."""
        try:
            with _CREATING, suppress(FileExistsError):
                os.close(os.open(self._path, os.O_CREAT | os.O_EXCL, 0o600))
        except OSError as error:
            raise StorageError(f"{self.name}: {error.strerror}") from None

    def _open(self, fill: Fill | None) -> None:
        with self.transaction() as connection:
            is_new = _is_empty(connection)
        with self.transaction(writes=is_new) as connection:
            if fill is not None and _is_empty(connection):
                for statement in _SCHEMA:
                    connection.execute(statement)
                # Before the indexes and the write-ahead log, through which every page would be written twice.
                fill(connection)
                for statement in _INDEXES:
                    connection.execute(statement)
            if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise StorageError(f"{self.name}: {_CAUSES[sqlite3.SQLITE_NOTADB]}")
            if (found := connection.execute("PRAGMA user_version").fetchone()[0]) != FORMAT:
                raise StorageError(f"{self.name}: it has format {found}, and this release reads format {FORMAT}")
        with self._connection() as connection:
            try:
                connection.execute("PRAGMA journal_mode = WAL")
            except sqlite3.OperationalError as error:
                # This does not wait for a lock. Whoever holds it is opening the new file too, and will make the change.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        if (idle := self._idle) is None:
            raise StorageError(f"{self.name}: the index is closed")
        if self._process != os.getpid():
            raise StorageError(f"{self.name}: SQLite's locks do not survive a fork; open the index in each process")
        try:
            connection = self._take(idle)
            try:
                yield connection
            finally:
                if self._idle is None:
                    connection.close()
                else:
                    self._idle.append(connection)
        except sqlite3.Error as error:
            cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, _CAUSES[sqlite3.SQLITE_CORRUPT])
            raise StorageError(f"{self.name}: {cause}") from None

    def _take(self, idle: list[sqlite3.Connection]) -> sqlite3.Connection:
        with suppress(IndexError):
            return idle.pop()
        with _CREATING:
            connection = sqlite3.connect(
                f"{self._path.as_uri()}?mode=rw", _LOCK_SECONDS, isolation_level=None, check_same_thread=False, uri=True
            )
        connection.executescript(
            # Temporary files would hold personal data outside the index.
            "PRAGMA secure_delete = ON; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY;"
            f"PRAGMA cache_size = -{_WRITE_CACHE_KB}; PRAGMA mmap_size = {_MAPPED_BYTES}; PRAGMA journal_size_limit = 0"
        )
        return connection


def _is_empty(connection: sqlite3.Connection) -> bool:
    return connection.execute("SELECT 1 FROM sqlite_schema").fetchone() is None
