"""A job's clusters, with all that matching further rows against them needs."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from samewise import _core
from samewise.database.key_table import KeyTable
from samewise.database.results import TEXT, Results
from samewise.errors import ConfigError, DataError
from samewise.io.frames import Frame
from samewise.matching.arrays import text
from samewise.matching.columns import Columns, require_columns
from samewise.matching.increment import Increment, Stored, match_increment
from samewise.matching.inputs import Input, require_ids
from samewise.matching.matcher import Matcher, _for_each
from samewise.matching.matches import SIDE, SIDES, Matches
from samewise.matching.profile import Profile, compiled

_STORED = [SIDE, "id", "cluster_id", "component_id", "matched_values"]


class KeyedTable:
    """The `Store` of one job. The two sides of a link may share ids, so there an id is tagged, as in `left:7`."""

    KINDS = ("profiles", "clusters", "matches", "merges", "cluster_keys", "crowded_keys")

    def __init__(self, results: Results, threads: int | None) -> None:
        self._results = results
        self._threads = threads
        self._keys: KeyTable

    def replace(self, matches: Matches, one_to_one: bool) -> None:
        """Store a full run."""
        for kind in self.KINDS:
            self._results.clear(kind)
        inputs = matches._inputs
        run = {
            "keys_version": _core.KEYS_VERSION,
            "key_profile": matches.profile.key_profile,
            "profile": matches.profile._matcher.profile_json(),
            "reading": json.dumps({"one_to_one": one_to_one, "inputs": list(map(_how_read, inputs))}),
        }
        self._results.add("profiles", [pa.Table.from_pylist([run])])
        ids, values, records = self._prepared(dict(zip(self._sides, inputs, strict=True)))
        self._add_clusters(ids, matches._cluster_ids(), matches._component_ids(), values)
        self._results.add("matches", (_with_ids(it, text) for it in matches._pair_parts()))
        self._results.add("merges", [pa.table(dict.fromkeys(["retired_cluster_id", "cluster_id"], pa.array([], TEXT)))])
        KeyTable(self._results, ids, records, self._threads).add()

    def increment(self, frames: Sequence[Frame | None], id: Any, columns: Columns | None) -> Increment:
        if self._run["keys_version"] != _core.KEYS_VERSION:
            raise DataError("the job's keys were made by another version of samewise; run it in full again")
        if self._reading["one_to_one"]:
            raise ConfigError("a one-to-one link has no increments; run it in full")
        if len(frames) != len(self._sides):
            raise ConfigError(f"the job is a {'link of two inputs' if self._is_link else 'dedupe of one input'}")
        given = zip(self._sides, frames, self._reading["inputs"], _for_each(id, len(frames), "id"), strict=True)
        inputs = {side: self._input(it, how, id, columns) for side, it, how, id in given if it is not None and it.names}
        ids, values, records = self._prepared(inputs)

        self._keys = KeyTable(self._results, ids, records, self._threads)
        is_left = (lambda tagged: pc.starts_with(tagged, _tag(SIDES[0]))) if self._is_link else None
        increment = match_increment(self, ids, records, is_left=is_left, threads=self._threads)
        self._apply(increment, ids, values)
        return increment

    @cached_property
    def profile(self) -> Profile:
        return compiled(self._run["profile"])

    def candidates(self, new: _core.Prepared) -> Stored:
        return self._stored(self._by_id(self._keys.look_up(), _STORED))

    def components_of(self, ids: pa.ChunkedArray) -> pa.ChunkedArray:
        return self._by_id(ids, [SIDE, "id", "component_id"])["component_id"]

    def members(self, component_ids: pa.ChunkedArray) -> Stored:
        return self._stored(self._results.select("clusters", _STORED, ("component_id", component_ids)))

    def used(self, cluster_ids: pa.ChunkedArray) -> pa.ChunkedArray:
        found = self._results.select("clusters", ["cluster_id"], ("cluster_id", cluster_ids))
        return pa.chunked_array([pc.unique(found[0])])

    @cached_property
    def _run(self) -> dict[str, str]:
        columns = ["keys_version", "profile", "reading"]
        found = self._results.select("profiles", columns).to_pylist() if self._results.exists("profiles") else []
        if not found:
            raise DataError("the job has no full run in this database; run dedupe or link with its id first")
        return dict(found[0])

    @cached_property
    def _reading(self) -> Any:
        return json.loads(self._run["reading"])

    @property
    def _is_link(self) -> bool:
        return len(self._reading["inputs"]) > 1

    @property
    def _sides(self) -> Sequence[str]:
        return SIDES if self._is_link else [""]

    def _input(self, frame: Frame, how: Any, id: str | None, columns: Columns | None) -> Input:
        """Read new rows as the full run's were. A few rows cannot show what a column holds, or the order of dates."""
        names = frame.readable_names
        known = {name: attribute for name, attribute in how["columns"].items() if name in names}
        given = {name: it for name, it in (columns or {}).items() if name in names or not self._is_link}
        if id is None:
            require_columns([id := how["id"]], names)
        (table,) = Matcher(profile=self.profile)._inputs([frame], id, {**known, **given}, self._threads)
        require_ids([table], "an increment")
        if missing := sorted(set(how["subjects"]) - table.subjects):
            raise DataError(f"the new rows have no column for {', '.join(missing)}, which the full run matched on")
        return replace(table, day_first={**table.day_first, **how["day_first"]})

    def _prepared(self, inputs: dict[str, Input]) -> tuple[pa.ChunkedArray, pa.ChunkedArray, _core.Prepared]:
        """Return the tagged ids of `inputs` by side, their values as they are stored, and their records."""
        tables = [(table.cells(), table.rows) for table in inputs.values()]
        ids = (_tagged(side, text(it.frame.column(str(it.id_column)))) for side, it in inputs.items())
        values = (_core.stored_records(*table, self._threads) for table in tables)
        return _chained(ids), _chained(values), self.profile._matcher.prepare(tables or [([], 0)], self._threads)

    def _by_id(self, ids: pa.ChunkedArray, columns: Sequence[str]) -> pa.Table:
        return pa.concat_tables(
            self._results.select("clusters", columns, ("id", _of_side(side, ids)), f"{SIDE} = '{side}'")
            for side in self._sides
        )

    def _stored(self, rows: pa.Table) -> Stored:
        records = self.profile._matcher.prepare_stored(rows["matched_values"].to_pylist(), self._threads)
        return Stored(self._ids_of(rows), rows["cluster_id"], rows["component_id"], records)

    def _ids_of(self, rows: pa.Table) -> pa.ChunkedArray:
        return _joined(rows[SIDE], ":", rows["id"]) if self._is_link else rows["id"]

    def _apply(self, increment: Increment, given_ids: pa.ChunkedArray, given_values: pa.ChunkedArray) -> None:
        has_changed = (pc.field("cluster_id") != pc.field("earlier_cluster_id")) | (
            pc.field("component_id") != pc.field("earlier_component_id")
        )
        changed = increment.assignments.filter(pc.field("is_given") | has_changed)
        kept = self._by_id(changed.filter(~pc.field("is_given"))["id"], [SIDE, "id", "matched_values"])
        at = pc.index_in(changed["id"], value_set=_chained([given_ids, self._ids_of(kept)]))
        values = _chained([given_values, kept["matched_values"]]).take(at)
        for side in self._sides:
            self._results.delete("clusters", ("id", _of_side(side, changed["id"])), f"{SIDE} = '{side}'")
        self._add_clusters(changed["id"], changed["cluster_id"], changed["component_id"], values)

        # Both records of a pair are in one component, so its left id is enough to find it.
        self._results.delete("matches", ("left_id", _of_side(self._sides[0], increment.assignments["id"])))
        self._results.add("matches", [_with_ids(increment.all_pairs, self._untagged)])
        self._results.add("merges", [increment.merges])
        self._results.delete("cluster_keys", ("id", given_ids))
        self._keys.add()

    def _add_clusters(self, ids: pa.ChunkedArray, *others: pa.ChunkedArray) -> None:
        sides = pc.replace_substring_regex(ids, "(?s):.*", "") if self._is_link else pa.repeat("", len(ids))
        self._results.add("clusters", [pa.table([sides, self._untagged(ids), *others], _STORED)])

    def _untagged(self, ids: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.replace_substring_regex(ids, "^[^:]*:", "", max_replacements=1) if self._is_link else ids


def _how_read(table: Input) -> dict[str, Any]:
    unused = [name for name in table.frame.readable_names if name not in table.columns]
    columns = {**table.columns, **dict.fromkeys(unused)}
    return {"id": table.id_column, "columns": columns, "subjects": sorted(table.subjects), "day_first": table.day_first}


def _with_ids(pairs: pa.Table, respelled: Any) -> pa.Table:
    for at, name in enumerate(["left_id", "right_id"]):
        pairs = pairs.set_column(at, name, respelled(pa.chunked_array(pairs[name])))
    return pairs


def _tag(side: str) -> str:
    return side and f"{side}:"


def _tagged(side: str, ids: pa.ChunkedArray) -> pa.ChunkedArray:
    return _joined(_tag(side), ids) if side else ids


def _of_side(side: str, tagged: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return the ids of one side, without their tag."""
    return pc.utf8_slice_codeunits(tagged.filter(pc.starts_with(tagged, _tag(side))), len(_tag(side)))


def _joined(*parts: pa.ChunkedArray | str) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(*(pa.scalar(it, TEXT) if isinstance(it, str) else it for it in (*parts, "")))


def _chained(columns: Iterable[pa.ChunkedArray]) -> pa.ChunkedArray:
    return pa.chunked_array([chunk for column in columns for chunk in text(column).chunks], TEXT)
