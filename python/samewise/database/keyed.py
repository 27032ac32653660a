"""A job's clusters, with all that matching further rows against them needs."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from samewise import _core
from samewise.database import key_table
from samewise.database.decision_table import DecisionTable
from samewise.database.full_run import FullRun
from samewise.database.key_table import JobKeys
from samewise.database.results import Results
from samewise.database.sides import chained, of_side, sides_of, tag, tagged, tagged_rows
from samewise.errors import ConfigError
from samewise.io.frames import Frame
from samewise.matching.arrays import text
from samewise.matching.columns import Columns
from samewise.matching.ids import rows_of
from samewise.matching.increment import Increment, Stored, match_increment
from samewise.matching.inputs import Input
from samewise.matching.matcher import for_each
from samewise.matching.matches import SIDE, SIDES, Matches
from samewise.matching.profile import Profile
from samewise.matching.stored_decisions import decisions_for
from samewise.matching.stored_keys import RecordKeys

_STORED = [SIDE, "id", "cluster_id", "component_id", "matched_values"]
_MERGES = ["retired_cluster_id", "cluster_id"]


class KeyedTable:
    """The `Store` of one job. In a link, its ids are tagged with their side."""

    _REPLACED = ("profiles", "clusters", "matches", "merges")
    KINDS = (*_REPLACED, *key_table.KINDS, "decisions")

    def __init__(self, results: Results, threads: int | None) -> None:
        self._results = results
        self._threads = threads
        self._keys = JobKeys(results)

    def replace(self, matches: Matches, one_to_one: bool, decisions: pa.Table, keeps_ids: bool) -> None:
        """Store a full run and the `decisions` that it was given. With `keeps_ids`, it takes the stored cluster ids."""
        inputs = matches._inputs
        earlier, merges = self._earlier(inputs)
        for kind in self._REPLACED:
            self._results.clear(kind)
        self._results.add("profiles", [FullRun.row(matches.profile, inputs, one_to_one)])
        ids, values, records = self._prepared(dict(zip(self._sides, inputs, strict=True)))
        had = earlier["cluster_id"].take(rows_of(ids, earlier["id"]))
        if keeps_ids and len(earlier):
            matches._carried_ids = matches._outcome.carried_ids(had, earlier["cluster_id"])
        clusters = text(matches._cluster_ids())
        self._add_clusters(ids, clusters, matches._component_ids(), values)
        self._results.add("matches", (_with_ids(it, text) for it in matches._pair_parts()))
        moves = pa.concat_tables([merges, pa.table([had, clusters], _MERGES).drop_null()])
        moves = moves.filter(pc.invert(pc.is_in(moves[0], value_set=clusters)))
        self._results.add("merges", [moves.group_by(_MERGES, use_threads=False).aggregate([])])
        self._decisions.add(decisions)
        self._keys.replace(RecordKeys(records, self._threads), ids)

    def increment(self, frames: Sequence[Frame | None], id: Any, columns: Columns | None, source: Any) -> Increment:
        """`source` holds decisions, or is `None`."""
        if self._run.one_to_one:
            raise ConfigError("a one-to-one link has no increments; run it in full")
        if len(frames) != len(self._sides):
            raise ConfigError(f"the job is a {'link of two inputs' if self._is_link else 'dedupe of one input'}")
        inputs = {
            self._sides[at]: self._run.read(at, frame, its_id, columns, self._threads)
            for at, (frame, its_id) in enumerate(zip(frames, for_each(id, len(frames), "id"), strict=True))
            if frame is not None and frame.names
        }
        id_columns = [
            {usual, str(inputs[side].id_column) if side in inputs else usual}
            for side, usual in zip(self._sides, self._run.id_columns, strict=True)
        ]
        decisions = decisions_for(source, id_columns)
        ids, values, records = self._prepared(inputs)

        if not self._run.has_current_keys:
            self._renew_keys()
        is_left = (lambda ids: pc.starts_with(ids, tag(SIDES[0]))) if self._is_link else None
        given = self._decisions.tagged(decisions)
        increment = match_increment(self, ids, records, decisions=given, is_left=is_left, threads=self._threads)
        self._apply(increment, ids, values)
        self._keys.update(RecordKeys(records, self._threads), ids)
        self._decisions.add(decisions)
        return increment

    @cached_property
    def profile(self) -> Profile:
        return self._run.profile

    def decisions_of(self, ids: pa.ChunkedArray) -> pa.Table:
        return self._decisions.touching(text(ids))

    def candidates(self, new: _core.Prepared) -> Stored:
        return self._stored(self._by_id(chained(RecordKeys(new, self._threads).met_in(self._keys)), _STORED))

    def components_of(self, ids: pa.ChunkedArray) -> pa.ChunkedArray:
        return self._by_id(ids, [SIDE, "id", "component_id"])["component_id"]

    def members(self, component_ids: pa.ChunkedArray) -> Stored:
        return self._stored(self._results.select("clusters", _STORED, ("component_id", component_ids)))

    def used(self, cluster_ids: pa.ChunkedArray) -> pa.ChunkedArray:
        found = self._results.select("clusters", ["cluster_id"], ("cluster_id", cluster_ids))
        return pa.chunked_array([pc.unique(found[0])])

    @cached_property
    def _run(self) -> FullRun:
        return FullRun.load(self._results, "profiles", "dedupe or link")

    @property
    def _sides(self) -> Sequence[str]:
        return sides_of(len(self._run.id_columns))

    @property
    def _is_link(self) -> bool:
        return len(self._sides) > 1

    @property
    def _decisions(self) -> DecisionTable:
        return DecisionTable(self._results, self._sides)

    def _renew_keys(self) -> None:
        """Make them again from the stored values. The clusters stay as they are."""
        stored = self._stored(self._results.select("clusters", _STORED))
        self._keys.replace(RecordKeys(stored.records, self._threads), stored.ids)
        self._results.update("profiles", "keys_version", _core.KEYS_VERSION)

    def _earlier(self, inputs: Sequence[Input]) -> tuple[pa.Table, pa.Table]:
        """Return the stored `id` and `cluster_id`, and the merges, unless `inputs` are known by other ids."""
        run = FullRun.find(self._results, "profiles")
        if run and run.id_columns == [it.id_column for it in inputs]:
            rows = self._results.select("clusters", [SIDE, "id", "cluster_id"])
            ids = tagged_rows(rows, sides_of(len(inputs)))
            return pa.table({"id": ids, "cluster_id": rows["cluster_id"]}), self._results.select("merges", _MERGES)
        if run and len(DecisionTable(self._results, sides_of(len(run.id_columns))).all()):
            raise ConfigError(
                f"the job's decisions are about the ids in {' and '.join(map(repr, run.id_columns))}, and this run "
                "has other id columns; give it another job id, or delete the job's rows from the table of decisions"
            )
        none = chained([])
        return pa.table({"id": none, "cluster_id": none}), pa.table([none, none], _MERGES)

    def _prepared(self, inputs: dict[str, Input]) -> tuple[pa.ChunkedArray, pa.ChunkedArray, _core.Prepared]:
        """Return the tagged ids of `inputs` by side, their values as they are stored, and their records."""
        tables = [(table.cells(), table.rows) for table in inputs.values()]
        ids = (tagged(side, text(it.frame.column(str(it.id_column)))) for side, it in inputs.items())
        values = (_core.stored_records(*table, self._threads) for table in tables)
        return (
            chained(ids),
            chained(values),
            self.profile._matcher.prepare([[it] for it in tables] or [[]], self._threads),
        )

    def _by_id(self, ids: pa.ChunkedArray, columns: Sequence[str]) -> pa.Table:
        return pa.concat_tables(
            self._results.select("clusters", columns, ("id", of_side(side, ids)), f"{SIDE} = '{side}'")
            for side in self._sides
        )

    def _stored(self, rows: pa.Table) -> Stored:
        records = self.profile._matcher.prepare_stored(rows["matched_values"].to_pylist(), self._threads)
        return Stored(tagged_rows(rows, self._sides), rows["cluster_id"], rows["component_id"], records)

    def _apply(self, increment: Increment, given_ids: pa.ChunkedArray, given_values: pa.ChunkedArray) -> None:
        has_changed = (pc.field("cluster_id") != pc.field("earlier_cluster_id")) | (
            pc.field("component_id") != pc.field("earlier_component_id")
        )
        changed = increment.assignments.filter(pc.field("is_given") | has_changed)
        kept = self._by_id(changed.filter(~pc.field("is_given"))["id"], [SIDE, "id", "matched_values"])
        at = pc.index_in(changed["id"], value_set=chained([given_ids, tagged_rows(kept, self._sides)]))
        values = chained([given_values, kept["matched_values"]]).take(at)
        for side in self._sides:
            self._results.delete("clusters", ("id", of_side(side, changed["id"])), f"{SIDE} = '{side}'")
        self._add_clusters(changed["id"], changed["cluster_id"], changed["component_id"], values)

        # Both records of a pair are in one component, so its left id is enough to find it.
        self._results.delete("matches", ("left_id", of_side(self._sides[0], increment.assignments["id"])))
        self._results.add("matches", [_with_ids(increment.all_pairs, self._untagged)])
        # A split can bring a retired id back into use.
        self._results.delete("merges", ("retired_cluster_id", changed["cluster_id"]))
        self._results.add("merges", [increment.merges])

    def _add_clusters(self, ids: pa.ChunkedArray, *others: pa.ChunkedArray) -> None:
        sides = pc.replace_substring_regex(ids, "(?s):.*", "") if self._is_link else pa.repeat("", len(ids))
        self._results.add("clusters", [pa.table([sides, self._untagged(ids), *others], _STORED)])

    def _untagged(self, ids: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.replace_substring_regex(ids, "^[^:]*:", "", max_replacements=1) if self._is_link else ids


def _with_ids(pairs: pa.Table, respelled: Callable[[pa.ChunkedArray], pa.ChunkedArray]) -> pa.Table:
    for at, name in enumerate(["left_id", "right_id"]):
        pairs = pairs.set_column(at, name, respelled(pa.chunked_array(pairs[name])))
    return pairs
