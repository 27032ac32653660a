"""Stored records and their keys, for applications that have no key table of their own."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, final

import pyarrow as pa

from samewise import _core
from samewise.document import Node, checked_threads
from samewise.errors import ConfigError, DataError, DuplicateError, IdError, UnknownIdError
from samewise.index.file import FORMAT, IndexFile
from samewise.index.ids import UNFIT, Id, checked_id, id_key, new_id
from samewise.index.results import Added, AddedRows
from samewise.index.settings import Reading, Settings, first_settings, setting, stored_matcher
from samewise.index.store import IndexStore, Row
from samewise.io.formats import StrPath
from samewise.io.frames import to_frame
from samewise.matching.arrays import text
from samewise.matching.columns import Columns, attributes, checked_columns
from samewise.matching.inputs import Input, require_ids
from samewise.matching.matcher import Matcher, Record, require_room
from samewise.matching.options import OptionSource
from samewise.matching.profile import Profile, ProfileSource, compiled
from samewise.matching.records import record_cells
from samewise.wording import counted, quoted

if TYPE_CHECKING:
    from samewise.matching.increment import Increment

__all__ = ["Added", "AddedRows", "Index"]

_FEWEST_ROWS_TO_ADAPT = 1000
_MATCHES_SHOWN = 20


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
        wanted = Matcher(party, profile, options) if create else None
        self._file = IndexFile(path, wanted and first_settings(wanted))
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
        threads: int | None = None,
    ) -> "Index":
        """Make a new index of a table. Without a `profile`, the default one is adapted to it, as `dedupe` does."""
        if Path(path).exists():
            raise DataError(f"{path} exists, and is never overwritten; add to it, or choose another name")
        matcher, data = Matcher(party, profile, options), to_frame(data).loaded()
        (table,) = matcher._inputs([data], id, columns, threads)
        require_ids([table], "an index")
        # What suits a few rows would not suit the file that they grow into.
        if profile is None and table.rows >= _FEWEST_ROWS_TO_ADAPT:
            profile = compiled(matcher._outcome([table], False, threads).profile_json(), matcher.profile._switched_off)
        index = cls(path, party, profile, options)
        try:
            index._add_table(data, id, columns, False, False, None, threads)
        except BaseException:
            index.close()
            Path(path).unlink()
            raise
        return index

    @property
    def party(self) -> str:
        return self._matcher.party

    @property
    def profile(self) -> Profile:
        """With it, `compare` and `dedupe` give this index's scores."""
        with self._transaction() as (_, settings):
            return compiled(settings.kernel.profile_json(), self._matcher.profile._switched_off)

    def search(
        self, record: Record, *, limit: int = _MATCHES_SHOWN, columns: Columns | None = None
    ) -> list[dict[str, Any]]:
        """Return the stored records that match `record` or need review, best first.

        Each has its `id`, its `cluster_id` and the fields of `compare`.
        """
        limit = Node(limit, "limit").positive_integer()
        with self._transaction() as (connection, settings):
            store = IndexStore(connection, settings.kernel, 1)
            return store.search(store.prepare([_core.stored_record(self._cells(record, columns, settings))]), limit)

    def get(self, id: Id) -> dict[str, Any]:
        """Return the `id`, the `cluster_id` and the attributes that are stored for `id`."""
        with self._transaction() as (connection, settings):
            (row,) = _require_all(IndexStore(connection, settings.kernel, 1), [str(checked_id(id))])
        return {"id": row.given_id, "cluster_id": row.cluster_id, **json.loads(row.record)}

    def records(self) -> pa.Table:
        """Return every record, in the order of their last change, as `get` does."""
        with self._transaction() as (connection, settings):
            return IndexStore(connection, settings.kernel, None).table(attributes(self.party))

    def add(
        self,
        data: Any,
        *,
        refuse_duplicate: bool = False,
        replace: bool = False,
        id: str | None = None,
        columns: Columns | None = None,
        cluster_column: str = "cluster_id",
        threads: int | None = None,
    ) -> Any:
        """Store one record, which is a dict, or a table, and cluster it with what is there. All is stored, or nothing.

        Args:
            refuse_duplicate: Raise `DuplicateError` if a record matches another. Nothing can come between that check
                and the write.
            replace: A record whose id is stored replaces that one. Otherwise it raises `IdError`.
            id: The key or column that holds the id. One record without an id is given one. A table needs its own.

        Returns:
            `Added` for one record, and `AddedRows` for a table.
        """
        Node(refuse_duplicate, "refuse_duplicate").flag()
        Node(replace, "replace").flag()
        if not isinstance(data, Mapping):
            name = Node(cluster_column, "cluster_column").new_name([])
            return AddedRows(*self._add_table(data, id, columns, refuse_duplicate, replace, name, threads), name)
        with self._transaction(writes=True) as (connection, settings):
            key = id or id_key(data, settings.reading.id_column, self.party)
            if id is not None and id not in data:
                raise ConfigError("id names the key that holds the record's id, and the record has no such key")
            own = new_id() if key is None or data[key] is None else checked_id(data[key])
            columns = {**(columns or {}), **({key: None} if key else {})}
            return self._put(connection, settings, own, data, columns, refuse_duplicate, _leaving(replace))

    def update(
        self, id: Id, record: Record, *, refuse_duplicate: bool = False, columns: Columns | None = None
    ) -> Added:
        """Replace the whole record `id`, and renew its keys and its cluster."""
        own = checked_id(id)
        with self._transaction(writes=True) as (connection, settings):
            key = id_key(record, settings.reading.id_column, self.party) if isinstance(record, Mapping) else None
            if key is not None and record[key] is not None and str(record[key]) != str(own):
                raise DataError(f"the record's {key!r} is not the id that is updated, and an id cannot be changed")
            return self._put(connection, settings, own, record, columns, refuse_duplicate, _require_all)

    def remove(self, *ids: Id, erase: bool = True) -> pa.Table:
        """Take records out, and leave nothing of them in the file or its log.

        Args:
            erase: Erasing writes the whole file again. To do that once for many removals, pass false and call `erase`.

        Returns:
            The other records whose cluster changed, as `AddedRows.moved`.
        """
        from samewise.matching.increment import match_increment

        wanted = list({str(checked_id(id)) for id in ids})
        try:
            with self._transaction(writes=True) as (connection, settings):
                store = IndexStore(connection, settings.kernel, None)
                leaving, nothing = _require_all(store, wanted), store.prepare([])
                increment = match_increment(store, _column([]), nothing, removed=_column(wanted))
                store.write(increment, leaving, [], nothing, numbers=False)
                self._file.note_removal(connection)
        except UnknownIdError:
            if erase:
                self.erase()  # an earlier call for these ids may have been cut short
            raise
        if erase:
            self.erase()
        return increment.moved

    def erase(self) -> None:
        """Leave nothing in the file or its log of the records that were removed."""
        self._file.erase()

    def summary(self) -> str:
        """Say how much is stored, and which columns were left out."""
        with self._transaction() as (connection, settings):
            store = IndexStore(connection, settings.kernel, 1)
            counts = f"{counted(len(store), 'record')} in {counted(store.cluster_count(), 'cluster')}."
        left_out = [
            name for name, it in settings.reading.columns.items() if not it and name != settings.reading.id_column
        ]
        return counts + (f" Not stored: {quoted(left_out)}." if left_out else "")

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        with self._transaction() as (connection, settings):
            return len(IndexStore(connection, settings.kernel, 1))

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
    def _transaction(self, *, writes: bool = False) -> Iterator[tuple[sqlite3.Connection, Settings]]:
        """Another process, of another release, may have written since the last one, so each checks the keys."""
        with self._file.transaction(writes=writes) as connection:
            reading = setting(connection, "reading")
            known = self._known
            if known is None or known[0] != reading:
                known = self._known = reading, Settings(self._matcher, Reading(**json.loads(reading)))
            is_fresh = setting(connection, "keys_version") == _core.KEYS_VERSION
            if writes and not is_fresh:
                IndexStore(connection, known[1].kernel, None).renew_keys()
                connection.execute("UPDATE settings SET value = ? WHERE name = 'keys_version'", [_core.KEYS_VERSION])
            if writes or is_fresh:
                yield connection, known[1]
                return
        with self._transaction(writes=True) as renewed:
            yield renewed

    def _cells(self, record: Record, columns: Columns | None, settings: Settings) -> list[tuple[str, str]]:
        given = {"cluster_id": None, **settings.reading.columns, **checked_columns(columns, self.party)}
        used = {name: it for name, it in given.items() if isinstance(record, Mapping) and name in record}
        return record_cells(record, self.party, used)

    def _store(
        self, connection: sqlite3.Connection, settings: Settings, reading: Reading, threads: int | None
    ) -> IndexStore:
        if reading != settings.reading:
            settings = Settings(self._matcher, reading)
            settings.save(connection)
        return IndexStore(connection, settings.kernel, threads)

    def _put(
        self,
        connection: sqlite3.Connection,
        settings: Settings,
        id: str | int,
        record: Record,
        columns: Columns | None,
        refuse_duplicate: bool,
        find_leaving: "_Leaving",
    ) -> Added:
        from samewise.matching.increment import match_increment

        cells = self._cells(record, columns, settings)
        store = self._store(connection, settings, settings.reading.after_record(it for it, _ in cells), 1)
        leaving = find_leaving(store, [str(id)])
        stored = [_core.stored_record(cells)]
        new = store.prepare(stored)
        matches = [it for it in store.search(new, _MATCHES_SHOWN + 1) if str(it["id"]) != str(id)][:_MATCHES_SHOWN]
        if refuse_duplicate and (count := sum(it["decision"] == "match" for it in matches)):
            raise DuplicateError(f"the record matches {counted(count, 'stored record')}, and was not stored", matches)
        id = leaving[0].given_id if leaving else id
        increment = match_increment(store, _column([str(id)]), new, threads=1)
        store.write(increment, leaving, stored, new, numbers=isinstance(id, int))
        cluster_id = increment.assignments["cluster_id"][-1].as_py()
        return Added(id, cluster_id, matches, sorted(set(increment.merges["retired_cluster_id"].to_pylist())))

    def _add_table(
        self,
        data: Any,
        id: str | None,
        columns: Columns | None,
        refuse_duplicate: bool,
        replace: bool,
        cluster_column: str | None,
        threads: int | None,
    ) -> tuple[Input, "Increment"]:
        import pyarrow.compute as pc

        from samewise.matching.increment import match_increment

        table, given = self._input(data, id, columns, checked_threads(threads))
        if cluster_column is not None:
            require_room([table], cluster_column)
        ids = text(table.frame.column(table.id_column)) if table.id_column else _column([])
        if pc.any(pc.match_substring_regex(ids, UNFIT)).as_py():
            raise DataError(f"the id column {table.id_column!r} has an id with a NUL character")
        records = self._matcher._stored_records(table, threads).to_pylist()
        with self._transaction(writes=True) as (connection, settings):
            is_first = IndexStore(connection, settings.kernel, 1).is_empty()
            store = self._store(connection, settings, settings.reading.after_table(table, given, is_first), threads)
            leaving = [] if is_first else _leaving(replace)(store, ids.to_pylist())
            new = store.prepare(records)
            increment = match_increment(store, ids, new, threads=threads)
            if refuse_duplicate:
                _refuse_duplicates(table, increment)
            store.write(increment, leaving, records, new, table.has_number_ids)
        return table, increment

    def _input(self, data: Any, id: str | None, columns: Columns | None, threads: int | None) -> tuple[Input, Columns]:
        """A table is read as the earlier ones were, where it has their columns."""
        frame, given = to_frame(data), checked_columns(columns, self.party)
        with self._transaction() as (_, settings):
            reading = settings.reading
        names = frame.readable_names
        id = id or (reading.id_column if reading.id_column in names else None)
        usual = {name: it for name, it in reading.columns.items() if name in names}
        (table,) = self._matcher._inputs([frame], id, {**usual, **given}, threads)
        require_ids([table] if table.rows else [], "an index")
        return table, given


_Leaving = Callable[[IndexStore, Sequence[str]], list[Row]]
"""Finds the stored rows that records with these ids replace."""


def _leaving(replace: bool) -> _Leaving:
    return IndexStore.with_ids if replace else _require_none


def _require_none(store: IndexStore, ids: Sequence[str]) -> list[Row]:
    if taken := store.with_ids(ids):
        which = "this id" if len(ids) == 1 else f"{len(taken):,} of these ids"
        raise IdError(f"the index already has {which}; to replace records, pass --replace, or replace=True in Python")
    return []


def _require_all(store: IndexStore, ids: Sequence[str]) -> list[Row]:
    rows = store.with_ids(ids)
    if len(rows) < len(ids):
        which = "this id" if len(ids) == 1 else f"{len(ids) - len(rows):,} of these ids"
        raise UnknownIdError(f"the index has no record with {which}")
    return rows


def _refuse_duplicates(table: Input, increment: "Increment") -> None:
    import pyarrow.compute as pc

    ids = increment.assignments.filter(pc.field("is_given"))["id"]
    is_given = pc.field("left_id").isin(ids) | pc.field("right_id").isin(ids)
    pairs = increment.pairs.filter(is_given & pc.field("linked"))
    if len(pairs):
        message = f"the input has {counted(len(pairs), 'link')} to stored records or its own; none was stored"
        raise DuplicateError(message, table.frame.wrap(pairs))


def _column(ids: Iterable[str]) -> pa.ChunkedArray:
    return pa.chunked_array([list(ids)], pa.large_string())
