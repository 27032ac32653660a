"""What one transaction on an index can do."""

import json
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from samewise import _core
from samewise.errors import DataError, DuplicateError, IdError, UnknownIdError
from samewise.index.ids import id_column
from samewise.index.results import Added
from samewise.index.settings import Reading, Settings
from samewise.index.store import IndexStore, Row
from samewise.matching.columns import Columns, checked_columns
from samewise.matching.inputs import Input
from samewise.matching.matcher import Record
from samewise.matching.records import record_cells
from samewise.wording import counted

if TYPE_CHECKING:
    from samewise.matching.increment import Increment

MATCHES_SHOWN = 20
Leaving = Callable[[IndexStore, Sequence[str]], list[Row]]
"""Finds the stored rows that records with these ids replace, or refuses them."""


class Session:
    def __init__(self, connection: sqlite3.Connection, settings: Settings, threads: int | None) -> None:
        self.connection = connection
        self.settings = settings
        self._threads = threads

    @property
    def store(self) -> IndexStore:
        return IndexStore(self.connection, self.settings.kernel, self._threads)

    def search(self, record: Record, columns: Columns | None, limit: int) -> list[dict[str, Any]]:
        store = self.store
        return store.search(store.prepare([self.settings.stored_record(self._cells(record, columns))]), limit)

    def put_record(
        self, id: str | int, record: Record, columns: Columns | None, refuse_duplicate: bool, find_leaving: Leaving
    ) -> Added:
        cells = self._cells(record, columns)
        self._learn(self.settings.reading.after_record(attribute for attribute, _ in cells))
        store = self.store
        leaving = find_leaving(store, [str(id)])
        stored = [self.settings.stored_record(cells)]
        if stored == ["{}"]:
            raise DataError("the record has no value in any attribute")
        new = store.prepare(stored)
        matches = [it for it in store.search(new, MATCHES_SHOWN + 1) if str(it["id"]) != str(id)][:MATCHES_SHOWN]
        if refuse_duplicate and (count := sum(it["decision"] == "match" for it in matches)):
            raise DuplicateError(f"the record matches {counted(count, 'stored record')}, and was not stored", matches)
        id = leaving[0].given_id if leaving else id
        increment = self._match(id_column([str(id)]), new)
        store.write(increment, leaving, stored, new, numbers=isinstance(id, int))
        cluster_id = increment.assignments["cluster_id"][-1].as_py()
        merged = sorted(set(increment.merges["retired_cluster_id"].to_pylist()))
        return Added(id, cluster_id, matches, merged, self.moved(increment, but=str(id)))

    def put_table(
        self,
        table: Input,
        ids: pa.ChunkedArray,
        given: Columns,
        refuse_duplicate: bool,
        find_leaving: Leaving,
        decisions: pa.Table | None,
    ) -> "Increment":
        """`given` are the columns that the caller mapped."""
        self._learn(self.settings.reading.after_table(table, given))
        store = self.store
        leaving = [] if store.is_empty() else find_leaving(store, ids.to_pylist())
        records = self.settings.stored_table(table, self._threads)
        new = store.prepare(records)
        increment = self._match(ids, new, decisions=decisions)
        if decisions is not None:
            store.keep_decisions(decisions)
        if refuse_duplicate:
            _refuse_duplicates(table, ids, increment)
        store.write(increment, leaving, records, new, table.has_number_ids)
        return increment

    def remove(self, ids: Sequence[str]) -> "Increment":
        store = self.store
        leaving, nothing = require_all(store, ids), store.prepare([])
        # After a split, a cluster that a record has left may still be named after it.
        founded = _core.founding_ids(store.prepare([it.record for it in leaving]))
        named_after = id_column(it.id for it in store.in_clusters(founded.to_pylist()))
        increment = self._match(id_column([]), nothing, removed=id_column(ids), touched=named_after)
        store.write(increment, leaving, [], nothing, numbers=False)
        store.forget_decisions(ids)
        return increment

    def moved(self, increment: "Increment", but: str | None = None) -> list[dict[str, Any]]:
        moved = [it for it in increment.moved.to_pylist() if it["id"] != but]
        given = {row.id: row.given_id for row in self.store.with_ids(it["id"] for it in moved)}
        return [{**it, "id": given[it["id"]]} for it in moved]

    def _match(self, ids: pa.ChunkedArray, new: _core.Prepared, **changes: Any) -> "Increment":
        # Deferred, because it imports pyarrow.compute, which a search does without.
        from samewise.matching.increment import match_increment

        return match_increment(self.store, ids, new, **changes, threads=self._threads)

    def _cells(self, record: Record, columns: Columns | None) -> list[tuple[str, str]]:
        party = self.settings.matcher.party
        given = {"cluster_id": None, **self.settings.reading.columns, **checked_columns(columns, party)}
        used = {name: it for name, it in given.items() if isinstance(record, Mapping) and name in record}
        return record_cells(record, party, used)

    def _learn(self, reading: Reading) -> None:
        if reading != self.settings.reading:
            earlier, self.settings = self.settings, Settings(self.settings.matcher, reading)
            self.settings.save(self.connection)
            if self.settings.day_first != earlier.day_first:
                self.store.renew_keys(lambda it: self.settings.stored_record(list(json.loads(it).items())))


def require_none(store: IndexStore, ids: Sequence[str]) -> list[Row]:
    if taken := store.with_ids(ids):
        which = "this id" if len(ids) == 1 else f"{len(taken):,} of these ids"
        raise IdError(f"the index already has {which}; to replace records, pass --replace, or replace=True in Python")
    return []


def require_all(store: IndexStore, ids: Sequence[str]) -> list[Row]:
    rows = store.with_ids(ids)
    if len(rows) < len(ids):
        which = "this id" if len(ids) == 1 else f"{len(ids) - len(rows):,} of these ids"
        raise UnknownIdError(f"the index has no record with {which}")
    return rows


def _refuse_duplicates(table: Input, ids: pa.ChunkedArray, increment: "Increment") -> None:
    import pyarrow.compute as pc

    ids = ids.combine_chunks()
    is_given = pc.field("left_id").isin(ids) | pc.field("right_id").isin(ids)
    # As for one record, a match counts even where the cluster did not take it.
    is_match = pc.field("linked") | pc.field("reason").isin(["fits_another_equally", "clusters_disagree"])
    pairs = increment.all_pairs.filter(is_given & is_match)
    if len(pairs):
        message = f"the input has {counted(len(pairs), 'link')} to stored records or its own; none was stored"
        raise DuplicateError(message, table.frame.wrap(pairs))
