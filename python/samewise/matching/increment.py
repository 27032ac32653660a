"""Matching new or changed records against stored ones, wherever those are kept.

No decision of a run looks beyond a connected component of its links. So an increment finds the components that its
records touch, and runs those again with them. That gives what a full run would, at the cost of those components.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc

from samewise import _core
from samewise.matching.arrays import are_missing, chained, text
from samewise.matching.decisions import ENDS, SCHEMA, Decided, contradiction_notes, overlaid
from samewise.matching.matches import pair_parts
from samewise.wording import counted


@dataclass(frozen=True)
class Stored:
    """Some of a store's records. Ids and cluster ids are text, and component ids are 64-bit integers."""

    ids: pa.ChunkedArray
    cluster_ids: pa.ChunkedArray
    component_ids: pa.ChunkedArray
    records: _core.Prepared


class Store(Protocol):
    """Records as they were before the increment. Every call is a look-up by an index."""

    def candidates(self, new: _core.Prepared) -> Stored:
        """Return the records that share a key with one of `new`. Of an oversized block, the nearest will do."""

    def components_of(self, ids: pa.ChunkedArray) -> pa.ChunkedArray:
        """Return the component ids of those of `ids` that are stored."""

    def members(self, component_ids: pa.ChunkedArray) -> Stored:
        """Return every record of these components, each once."""

    def used(self, cluster_ids: pa.ChunkedArray) -> pa.ChunkedArray:
        """Return those of `cluster_ids` that a stored record has."""

    def decisions_of(self, ids: pa.ChunkedArray) -> pa.Table:
        """Return the stored decisions with either end among `ids`."""


@dataclass(frozen=True)
class _Run:
    """A batch run over `rows`, which in a link has the left ones first."""

    rows: pa.Table
    outcome: _core.Outcome
    decided: Decided
    left_rows: int
    threads: int | None

    def pairs(self) -> pa.Table:
        ids = self.rows["id"].combine_chunks()
        return pa.concat_tables(pair_parts(self.outcome, ids.take, ids[self.left_rows :].take, self.threads))


class Increment:
    """What is to change in a store.

    Attributes:
        assignments: A row for each record that was run, the stored ones first (in a link, the left ones before that):
            `id`, `cluster_id`, `component_id`, `is_given` (false for a record that was only touched), and
            `earlier_cluster_id` and `earlier_component_id`, which are null for a new id.
    """

    def __init__(self, assignments: pa.Table, run: _Run, earlier_run: Callable[[], _Run], decisions: pa.Table) -> None:
        self.assignments = assignments
        self._run = run
        self._earlier_run = earlier_run
        self._decisions = decisions

    @cached_property
    def all_pairs(self) -> pa.Table:
        """The pairs among `assignments`. They replace every earlier pair of those records and of the removed."""
        return self._run.pairs()

    @cached_property
    def pairs(self) -> pa.Table:
        """The pairs that are news: those of a given record, and others that are new or have a new outcome."""
        given = self.assignments.filter(pc.field("is_given"))["id"]
        is_given = pc.or_(*(pc.is_in(self.all_pairs[end], value_set=given) for end in ENDS))
        return self.all_pairs.filter(
            pc.or_(is_given, are_missing(self.all_pairs, self._earlier_pairs, [*ENDS, "decision", "linked"]))
        )

    @cached_property
    def withdrawn(self) -> pa.Table:
        """The `left_id` and `right_id` of the earlier pairs that are no longer listed."""
        return self._earlier_pairs.filter(are_missing(self._earlier_pairs, self.all_pairs, ENDS)).select(ENDS)

    @cached_property
    def _earlier_pairs(self) -> pa.Table:
        return self._earlier_run().pairs()

    @cached_property
    def moved(self) -> pa.Table:
        """The stored records whose cluster id changed: `id`, `earlier_cluster_id` and `cluster_id`."""
        return self.assignments.filter(_HAS_MOVED).select(["id", "earlier_cluster_id", "cluster_id"])

    @cached_property
    def merges(self) -> pa.Table:
        """Each `retired_cluster_id`, which no record has any more, and the `cluster_id` that took its records."""
        retired = self.moved.filter(
            ~pc.field("earlier_cluster_id").isin(self.assignments["cluster_id"].combine_chunks())
        )
        merges = retired.group_by(["earlier_cluster_id", "cluster_id"], use_threads=False).aggregate([])
        return merges.rename_columns(["retired_cluster_id", "cluster_id"])

    @cached_property
    def contradictions(self) -> pa.Table:
        """As `Matches.contradictions`, among the records that were run."""
        return self._run.decided.contradictions(self.assignments["cluster_id"])

    def __str__(self) -> str:
        given = self.assignments.filter(pc.field("is_given"))
        new = given["earlier_cluster_id"].null_count
        stored = self.assignments["earlier_cluster_id"].drop_null().combine_chunks()
        joined = given.filter(pc.field("earlier_cluster_id").is_null() & pc.field("cluster_id").isin(stored))
        counts = (
            f"{counted(new, 'new record')}, of which {len(joined):,} joined a stored cluster, and "
            f"{len(given) - new:,} replaced. {counted(len(self.merges), 'cluster')} merged into another, and "
            f"{counted(len(self.moved), 'stored record')} changed cluster."
        )
        return "\n".join([counts, *self._decision_notes(), *contradiction_notes(self.contradictions)])

    def _decision_notes(self) -> list[str]:
        """A mistyped id would otherwise go unnoticed."""
        if not len(self._decisions):
            return []
        decided = Decided(self._decisions, self.assignments["id"], self.assignments["id"], 0)
        absent = f", and kept {decided.absent:,} until their records arrive" if decided.absent else ""
        return [f"Took {counted(len(decided), 'decision')}{absent}."]


_HAS_MOVED = pc.field("earlier_cluster_id") != pc.field("cluster_id")


def match_increment(
    store: Store,
    ids: pa.ChunkedArray,
    new: _core.Prepared,
    *,
    removed: pa.ChunkedArray | None = None,
    touched: pa.ChunkedArray | None = None,
    decisions: pa.Table | None = None,
    is_left: Callable[[pa.ChunkedArray], pa.ChunkedArray] | None = None,
    threads: int | None = None,
) -> Increment:
    """Work out what adding the records `new`, or replacing those that have their `ids`, does to `store`.

    Args:
        removed: The ids of records that leave.
        touched: The ids of other stored records, whose components are run again too.
        decisions: New ones, which the store is to keep too.
        is_left: For a link, which of some ids are the left side's. The two sides' ids must differ.
    """
    ids = text(ids)
    leaving = ids if removed is None else chained(ids, text(removed))
    candidates = store.candidates(new)
    reached = candidates.component_ids
    if len(reached):
        reached = reached.take(_core.reached_rows(new, candidates.records, threads))
    given = SCHEMA.empty_table() if decisions is None else decisions
    # A decision may have waited for its record, and may join two that share no key.
    waiting = pa.concat_tables([store.decisions_of(ids).filter(pc.field("same")), given])
    named = chained(leaving, waiting["left_id"], waiting["right_id"], *([] if touched is None else [touched]))
    own = store.components_of(_distinct(named))
    members = store.members(_distinct(chained(reached, own)))
    stored_decisions = store.decisions_of(chained(text(members.ids), ids))

    def run(rows: pa.Table, decisions: pa.Table) -> _Run:
        left_rows = None
        if is_left is not None:
            on_left = is_left(rows["id"])
            left_rows = pc.sum(on_left, min_count=0).as_py()
            rows = pa.concat_tables([rows.filter(on_left), rows.filter(pc.invert(on_left))])
        is_all_new = len(rows) and not len(members.ids) and is_left is None
        records = new if is_all_new else _core.joined(members.records, new, rows["row"], left_rows)
        sides = [rows["id"]] if left_rows is None else [rows["id"][:left_rows], rows["id"][left_rows:]]
        decided = Decided(decisions, rows["id"], rows["id"], 0)
        outcome = _core.Outcome(records, None, sides, False, False, threads, decided.by_row())
        return _Run(rows, outcome, decided, left_rows or 0, threads)

    rows = _rows_to_run(members, ids)
    now = run(
        rows.filter(pc.field("is_given") | ~pc.field("id").isin(leaving.combine_chunks())),
        overlaid(stored_decisions, given),
    )
    earlier = text(members.cluster_ids)
    claims = _claims(now.rows) if removed is None else _untraceable(_claims(now.rows), removed, members)
    clusters = _unused(text(now.outcome.carried_ids(claims, earlier)), now.rows["id"], earlier, store)
    assignments = now.rows.drop_columns("row").append_column("cluster_id", clusters)
    assignments = assignments.append_column("component_id", now.outcome.component_ids())
    return Increment(assignments, now, lambda: run(rows.slice(0, len(earlier)), stored_decisions), given)


def _rows_to_run(members: Stored, ids: pa.ChunkedArray) -> pa.Table:
    stored_ids = text(members.ids)
    stored = pa.table({"earlier_cluster_id": text(members.cluster_ids), "earlier_component_id": members.component_ids})
    rows = pa.concat_tables([stored, stored.take(pc.index_in(ids, value_set=stored_ids))])
    numbers = pa.arange(0, len(rows)).cast(pa.int32())
    rows = rows.add_column(0, "id", chained(stored_ids, ids)).append_column("row", numbers)
    return rows.append_column("is_given", pc.greater_equal(numbers, len(stored)))


def _claims(rows: pa.Table) -> pa.ChunkedArray:
    """A record that is edited into somebody else must not take the cluster's id from those that stay."""
    earlier = rows["earlier_cluster_id"]
    held = earlier.filter(pc.invert(rows["is_given"]))
    return pc.if_else(pc.and_(rows["is_given"], pc.is_in(earlier, value_set=held)), None, earlier)


def _untraceable(claims: pa.ChunkedArray, removed: pa.ChunkedArray, members: Stored) -> pa.ChunkedArray:
    """A cluster's id is a hash of one record, and would confirm a guess at it. So it stays only if that record does."""
    is_removed = pc.is_in(text(members.ids), value_set=text(removed))
    founded = text(_core.founding_ids(members.records))
    bereft = chained(text(members.cluster_ids).filter(is_removed), founded.filter(is_removed))
    founders = founded.filter(pc.invert(is_removed))
    is_traceable = pc.and_(pc.is_in(claims, value_set=bereft), pc.invert(pc.is_in(claims, value_set=founders)))
    return pc.if_else(is_traceable, None, claims)


def _unused(clusters: pa.ChunkedArray, ids: pa.ChunkedArray, earlier: pa.ChunkedArray, store: Store) -> pa.ChunkedArray:
    """A new id comes from content, which an untouched cluster may once have had too. Such an id is drawn again."""
    fresh = _distinct(clusters.filter(pc.invert(pc.is_in(clusters, value_set=earlier))))
    while len(taken := text(store.used(fresh))):
        salts = ids.take(pc.index_in(taken, value_set=clusters))
        drawn = (
            f"{cluster}{salt}".encode() for cluster, salt in zip(taken.to_pylist(), salts.to_pylist(), strict=True)
        )
        fresh = pa.chunked_array([[blake2b(it, digest_size=8).hexdigest() for it in drawn]], clusters.type)
        clusters = pc.coalesce(fresh.take(pc.index_in(clusters, value_set=taken)), clusters)
    return clusters


def _distinct(values: pa.ChunkedArray) -> pa.ChunkedArray:
    return pa.chunked_array([pc.unique(values)])
