"""Stored records and their keys, for applications that have no key table of their own."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, Self, final

import pyarrow as pa

from samewise import _core
from samewise.document import Node
from samewise.errors import ConfigError, DataError, UnknownIdError
from samewise.index.building import build
from samewise.index.file import FORMAT, IndexFile
from samewise.index.ids import Id, checked_id, id_key, new_id, table_ids
from samewise.index.results import Added, AddedRows
from samewise.index.session import MATCHES_SHOWN, Session, require_all, require_none
from samewise.index.settings import Reading, Settings, save_first_settings, save_setting, setting, stored_matcher
from samewise.index.store import IndexStore
from samewise.io.formats import StrPath
from samewise.io.frames import to_frame
from samewise.io.headers import all_named
from samewise.matching.columns import Columns, attributes, checked_columns
from samewise.matching.inputs import Input
from samewise.matching.matcher import Matcher, Record, require_room
from samewise.matching.options import OptionSource
from samewise.matching.profile import Profile, ProfileSource, compiled
from samewise.wording import counted

__all__ = ["Added", "AddedRows", "Index"]


@final
class Index:
    """Records, their keys, their clusters and a profile, in one SQLite file. Threads and processes may share it.

    Args:
        path: The file, which is made if it is missing.
        party, profile, options: As for `Matcher`. A new index keeps them, so an existing one needs none.
        create: If false, a missing file is an error.

    Raises:
        StorageError: Here and in any method, if the file cannot be read or written.
    """

    def __init__(
        self,
        path: StrPath,
        party: str | None = None,
        profile: ProfileSource | None = None,
        options: OptionSource | None = None,
        *,
        create: bool = True,
    ) -> None:
        fill = None
        if create:
            wanted = Matcher(party, profile, options)
            fill = partial(save_first_settings, profile=wanted.profile, reading=Reading.first(wanted))
        self._file = IndexFile(path, fill)
        self._known: tuple[str, Settings] | None = None
        try:
            with self._file.transaction() as connection:
                self._matcher = stored_matcher(connection)
            self._require(party, profile, options)
        except BaseException:
            self.close()
            raise

    @classmethod
    def build(
        cls,
        path: StrPath,
        data: Any,
        party: str | None = None,
        *,
        id: str | None = None,
        columns: Columns | None = None,
        profile: ProfileSource | None = None,
        options: OptionSource | None = None,
        decisions: Any = None,
        threads: int | None = None,
    ) -> "Index":
        """Make a new index of a table. Without a `profile`, the default one is adapted to it, as `dedupe` does."""
        build(path, data, Matcher(party, profile, options), id, columns, decisions, threads)
        return cls(path, create=False)

    @property
    def party(self) -> str:
        return self._matcher.party

    @property
    def profile(self) -> Profile:
        """With it, `compare` and `dedupe` give this index's scores."""
        with self._session() as session:
            return compiled(session.settings.kernel.profile_json(), self._matcher.profile._switched_off)

    def search(
        self, record: Record, *, limit: int = MATCHES_SHOWN, columns: Columns | None = None
    ) -> list[dict[str, Any]]:
        """Return the stored records that match `record` or need review, best first.

        Each has its `id`, its `cluster_id` and the fields of `compare`.
        """
        limit = Node(limit, "limit").positive_integer()
        with self._session(searches=True) as session:
            return session.search(record, columns, limit)

    def get(self, id: Id) -> dict[str, Any]:
        """Return the `id`, the `cluster_id` and the attributes that are stored for `id`."""
        with self._session() as session:
            (row,) = require_all(session.store, [str(checked_id(id))])
        return {"id": row.given_id, "cluster_id": row.cluster_id, **json.loads(row.record)}

    def records(self) -> pa.Table:
        """Return every record, in the order of their last change, as `get` does."""
        with self._session() as session:
            return session.store.table(attributes(self.party))

    def add(
        self,
        data: Any,
        *,
        refuse_duplicate: bool = False,
        replace: bool = False,
        id: str | None = None,
        columns: Columns | None = None,
        decisions: Any = None,
        cluster_column: str = "cluster_id",
        threads: int | None = None,
        before_commit: Callable[[AddedRows], object] | None = None,
    ) -> Any:
        """Store one record, which is a dict, or a table, and cluster it with what is there. All is stored, or nothing.

        Args:
            refuse_duplicate: Raise `DuplicateError` if a record matches another. Nothing can come between that check
                and the write.
            replace: A record whose id is stored replaces that one. Otherwise it raises `IdError`.
            id: The key or column that holds the id. One record without an id is given one. A table needs its own.
            decisions: As for `dedupe`, with a table. They are kept, and replace earlier ones of the same pairs.
            before_commit: With a table, called with the result, to save it. If it raises, nothing is stored.

        Returns:
            `Added` for one record, and `AddedRows` for a table.
        """
        Node(refuse_duplicate, "refuse_duplicate").flag()
        leaving = IndexStore.with_ids if Node(replace, "replace").flag() else require_none
        if not isinstance(data, Mapping):
            table, given = self._table(data, id, columns, threads)
            ids = table_ids(table)
            require_room([table], Node(cluster_column, "cluster_column").new_name([]))
            decided = None if decisions is None else self._decisions(decisions, table)
            with self._session(writes=True, threads=threads) as session:
                increment = session.put_table(table, ids, given, refuse_duplicate, leaving, decided)
                added = AddedRows(table, increment, cluster_column)
                try:
                    if before_commit:
                        before_commit(added)
                    return added
                except sqlite3.Error as error:
                    # It is from a database of the caller's, and within this block would be taken for the index's.
                    session.connection.rollback()
                    failure = error
            raise failure
        if decisions is not None:
            raise ConfigError("decisions come with a table, which may be empty: index.add([], decisions=...)")
        if id is not None and id not in data:
            raise ConfigError("id names the key that holds the record's id, and the record has no such key")
        with self._session(writes=True) as session:
            key = id or id_key(data, session.settings.reading.id_column, self.party)
            own = new_id() if key is None or data[key] is None else checked_id(data[key])
            columns = {**(columns or {}), **({key: None} if key else {})}
            return session.put_record(own, data, columns, refuse_duplicate, leaving)

    def update(
        self, id: Id, record: Record, *, refuse_duplicate: bool = False, columns: Columns | None = None
    ) -> Added:
        """Replace the whole record `id`, and renew its keys and its cluster."""
        own = checked_id(id)
        with self._session(writes=True) as session:
            usual = session.settings.reading.id_column
            key = id_key(record, usual, self.party) if isinstance(record, Mapping) else None
            if key is not None and record[key] is not None and str(record[key]) != str(own):
                raise DataError(f"the record's {key!r} is not the id that is updated, and an id cannot be changed")
            return session.put_record(own, record, columns, refuse_duplicate, require_all)

    def remove(self, *ids: Id, erase: bool = True) -> list[dict[str, Any]]:
        """Take records out, and leave nothing of them in the file or its log.

        Args:
            erase: Erasing writes the whole file again. To do that once for many removals, pass false and call `erase`.

        Returns:
            The other records whose cluster changed, as `Added.moved`.
        """
        wanted = list({str(checked_id(id)) for id in ids})
        try:
            with self._session(writes=True, threads=None) as session:
                moved = session.moved(session.remove(wanted))
                self._file.note_removal(session.connection)
        except UnknownIdError:
            if erase:
                self.erase()  # an earlier call for these ids may have been cut short
            raise
        if erase:
            self.erase()
        return moved

    def erase(self) -> None:
        """Leave nothing in the file or its log of the records that were removed."""
        self._file.erase()

    def summary(self) -> str:
        """Say how much is stored, and which columns were left out."""
        with self._session() as session:
            store = session.store
            counts = f"{counted(len(store), 'record')} in {counted(store.cluster_count(), 'cluster')}."
        reading = session.settings.reading
        left_out = [name for name, it in reading.columns.items() if not it and name != reading.id_column]
        return counts + (f" Not stored: {all_named(left_out)}." if left_out else "")

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        with self._session() as session:
            return len(session.store)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<samewise.Index {self._file.name!r} for {self.party}, format {FORMAT}>"

    def _require(self, party: str | None, profile: ProfileSource | None, options: OptionSource | None) -> None:
        if party not in (None, self.party):
            raise ConfigError(f"{self._file.name} is an index for the party {self.party!r}, and not {party!r}")
        if profile is None and not options:
            return
        wanted = Matcher(self.party, self._matcher.profile if profile is None else profile, options).profile
        if wanted not in (self._matcher.profile, self.profile):
            raise ConfigError(
                f"{self._file.name} was made with another profile or other options, which its keys and clusters "
                "follow; open it without them, or build a new index from its records"
            )

    @contextmanager
    def _session(self, *, writes: bool = False, searches: bool = False, threads: int | None = 1) -> Iterator[Session]:
        """A process of another release may have written since the last one, so each that uses keys checks them."""
        with self._file.transaction(writes=writes) as connection:
            if not (writes or searches) or _has_fresh_keys(connection):
                yield Session(connection, self._settings(connection), threads)
                return
        # In a transaction of its own, so that a refused record does not undo it.
        with self._file.transaction(writes=True) as connection:
            self._freshen_keys(connection)
        with self._file.transaction(writes=True) as connection:
            self._freshen_keys(connection)
            yield Session(connection, self._settings(connection), threads)

    def _freshen_keys(self, connection: sqlite3.Connection) -> None:
        if not _has_fresh_keys(connection):
            IndexStore(connection, self._settings(connection).kernel, None).renew_keys()
            save_setting(connection, "keys_version", _core.KEYS_VERSION)

    def _settings(self, connection: sqlite3.Connection) -> Settings:
        reading, known = setting(connection, "reading"), self._known
        if known is None or known[0] != reading:
            known = self._known = reading, Settings(self._matcher, Reading(**json.loads(reading)))
        return known[1]

    def _table(self, data: Any, id: str | None, columns: Columns | None, threads: int | None) -> tuple[Input, Columns]:
        """Read a table as the earlier ones were, where it has their columns. Return `columns` too, checked."""
        frame, given = to_frame(data), checked_columns(columns, self.party)
        with self._session() as session:
            reading = session.settings.reading
        id = id or (reading.id_column if reading.id_column in frame.readable_names else None)
        usual = {name: it for name, it in reading.columns.items() if name in frame.readable_names}
        (table,) = self._matcher._inputs([frame], id, {**usual, **given}, threads)
        return table, given

    def _decisions(self, source: Any, table: Input) -> pa.Table:
        from samewise.matching.stored_decisions import decisions_for

        with self._session() as session:
            usual = session.settings.reading.id_column
        # An export calls its ids `id`.
        return decisions_for(source, [[usual, table.id_column or usual, "id"] if usual else []])


def _has_fresh_keys(connection: sqlite3.Connection) -> bool:
    return setting(connection, "keys_version") == _core.KEYS_VERSION
