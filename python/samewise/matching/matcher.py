"""A compiled profile, and everything that can be done with it."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any, final

import pyarrow as pa

from samewise import _core
from samewise.document import Node, checked_threads
from samewise.errors import ConfigError, DataError
from samewise.io.frames import Frame, to_frame
from samewise.io.source import Progress
from samewise.io.text import as_text
from samewise.matching.columns import Columns, checked_columns, is_attribute
from samewise.matching.inputs import Input, open_frames, read_input, require_attributes, require_overlap
from samewise.matching.matches import SIDE, Matches
from samewise.matching.memory import require_memory
from samewise.matching.options import OptionSource, option_changes, read_options
from samewise.matching.profile import Profile, ProfileSource, changed, compiled
from samewise.matching.records import candidate_ids, record_cells, require_a_column

Record = Mapping[str, Any]
Stages = Callable[[str], Progress | None]
"""Called with the name of each stage as it starts."""

_ROWS_IN_A_PART = 1 << 16


@dataclass(frozen=True)
class KeyAnalysis:
    """Which keys suit a table.

    Attributes:
        key_profile: The recommended methods, encoded, to pass as `key_profile`.
        report: A row for each method that gave any key.
        top_values: Each method's 20 commonest keys. They are personal data.
    """

    key_profile: str
    report: Any
    top_values: Any

    def __repr__(self) -> str:
        return f"KeyAnalysis(key_profile={self.key_profile!r})"


@final
class Matcher:
    """A profile with its options, compiled once. It is immutable, picklable, and safe to share between threads.

    Args:
        party: `individual`, `entity` or `address`. The default is the profile's, or else `individual`.
        profile: See `Profile`. Without one, `dedupe` and `link` adapt the default profile to their input.
        options: Run-profile properties, as a mapping, a path, text or lines. They override the profile.
    """

    __slots__ = ("_calibrates", "_infers_dates", "_profile")

    def __init__(
        self, party: str | None = None, profile: ProfileSource | None = None, options: OptionSource | None = None
    ) -> None:
        self._profile = Profile("default" if profile is None else profile, party)
        if given := read_options(options, self.party):
            self._profile = changed(self._profile, option_changes(given, self._profile.to_dict()))
        self._calibrates = profile is None
        self._infers_dates = "dayfirst" not in given

    @property
    def party(self) -> str:
        return self._profile.party

    @property
    def profile(self) -> Profile:
        return self._profile

    def __repr__(self) -> str:
        return f"<samewise.Matcher for {self.party}>"

    def compare(self, left: Record, right: Record, *, columns: Columns | None = None) -> dict[str, Any]:
        """Compare two records. See `samewise.compare`."""
        require_a_column(checked_columns(columns, self.party), [left, right], self.party)
        return self._compare(left, [right], columns, None, keep_all=True)[0][1]

    def match(
        self, driver: Record, candidates: Any, *, id: str | None = None, columns: Columns | None = None
    ) -> list[dict[str, Any]]:
        """Return the `id` and `compare`'s fields of each candidate that matches `driver` or needs review, best first.

        Args:
            candidates: A list of dicts, or a table. Where they have no id, it is the position from 0.
        """
        day_first = None
        if not isinstance(candidates, list | tuple):
            frame = to_frame(candidates).loaded()
            known = self._input(frame, id, checked_columns(columns, self.party), "the candidates", None)
            names = [*known.columns, *filter(None, [known.id_column])]
            candidates, id = pa.table({name: known.column(name) for name in names}).to_pylist(), known.id_column
            others = [name for name in frame.readable_names if not is_attribute(name, self.party)]
            columns = {**(columns or {}), **{name: None for name in others if name not in known.columns}}
            day_first = birth_date_order([known])
        found = self._compare(driver, candidates, columns, id, keep_all=False, day_first=day_first)
        ids = candidate_ids(candidates, self.party, id)
        found.sort(key=lambda it: (it[1]["decision"] != "match", -it[1]["weight"], str(ids[it[0]])))
        return [{"id": ids[at], **fields} for at, fields in found]

    def keys(self, record: Record, *, columns: Columns | None = None) -> dict[str, list[Any]]:
        """Return the `keyvalues` of one record, strongest first, and their `keypriorities`."""
        cells = record_cells(record, self.party, checked_columns(columns, self.party))
        values, priorities = self._profile._matcher.keys(cells)
        return {"keyvalues": values, "keypriorities": priorities}

    def generate_keys(
        self, data: Any, *, id: str | None = None, columns: Columns | None = None, threads: int | None = None
    ) -> Any:
        """Return a row for each key of each record. See `samewise.generate_keys`."""
        table, parts = self._key_parts(data, id, columns, threads)
        return table.frame.wrap(pa.concat_tables(parts))

    def analyze_keys(
        self, data: Any, *, id: str | None = None, columns: Columns | None = None, threads: int | None = None
    ) -> KeyAnalysis:
        """Try every key method on `data`. See `samewise.analyze_keys`."""
        (table,) = self._inputs([data], id, columns, threads, fewest=1)
        key_profile, report, top_values = self._prepare([table], threads).analyze_keys(threads)
        return KeyAnalysis(key_profile, *(table.frame.wrap(pa.table(dict(it))) for it in (report, top_values)))

    def dedupe(
        self,
        data: Any,
        *,
        id: str | None = None,
        columns: Columns | None = None,
        previous: Any = None,
        decisions: Any = None,
        cluster_column: str = "cluster_id",
        threads: int | None = None,
        stages: Stages | None = None,
    ) -> Matches:
        """Cluster the records of one table. See `samewise.dedupe`."""
        inputs = self._inputs([data], id, columns, threads)
        return self._run(inputs, False, previous, decisions, cluster_column, threads, stages)

    def link(
        self,
        left: Any,
        right: Any,
        *,
        one_to_one: bool = False,
        id: str | Sequence[str | None] | None = None,
        columns: Columns | Sequence[Columns | None] | None = None,
        previous: Any = None,
        decisions: Any = None,
        cluster_column: str = "cluster_id",
        threads: int | None = None,
        stages: Stages | None = None,
    ) -> Matches:
        """Find the records of one table in another. See `samewise.link`."""
        one_to_one = Node(one_to_one, "one_to_one").flag()
        inputs = self._inputs([left, right], id, columns, threads)
        return self._run(inputs, one_to_one, previous, decisions, cluster_column, threads, stages)

    def _compare(
        self,
        driver: Record,
        candidates: Sequence[Record],
        columns: Columns | None,
        id: str | None,
        *,
        keep_all: bool,
        day_first: bool | None = None,
    ) -> list[tuple[int, dict[str, Any]]]:
        given = {**({} if id is None else {id: None}), **checked_columns(columns, self.party)}
        records = [record_cells(record, self.party, given) for record in (driver, *candidates)]
        matcher = self._for(dict(chain.from_iterable(records)), day_first)
        return matcher.compare(records, keep_all)

    def _key_parts(
        self, data: Any, id: str | None, columns: Columns | None, threads: int | None
    ) -> tuple[Input, Iterator[pa.Table]]:
        (table,) = self._inputs([data], id, columns, threads, fewest=1)
        matcher = self._for_inputs([table])

        def parts() -> Iterator[pa.Table]:
            first_row = 0
            for cells, count in table.cell_parts():
                for part in key_parts(matcher.prepare([[(cells, count)]], threads), first_row, threads):
                    yield part.set_column(0, "id", table.ids(part["row"]))
                first_row += count

        return table, parts()

    def _inputs(
        self, tables: Sequence[Any], id: Any, columns: Any, threads: int | None, fewest: int = 2
    ) -> list[Input]:
        """`id` and `columns` are for every table, or are one for each."""
        checked_threads(threads)
        ids = for_each(id, len(tables), "id")
        if isinstance(columns, list | tuple):
            given = [checked_columns(it, self.party) for it in for_each(columns, len(tables), "columns")]
        else:
            given = [checked_columns(columns, self.party)] * len(tables)
        labels = ["the input"] if len(tables) == 1 else ["the left input", "the right input"]
        inputs = [self._input(*it, threads) for it in zip(open_frames(tables, given), ids, given, labels, strict=True)]
        for table in inputs:
            require_attributes(table, fewest)
        if len(inputs) > 1:
            require_overlap(*inputs)
        return inputs

    def _input(self, frame: Frame, id: str | None, given: Columns, label: str, threads: int | None) -> Input:
        return read_input(frame, self.party, id, given, label=label, infer_dates=self._infers_dates, threads=threads)

    def _for(self, attributes: Iterable[str], day_first: bool | None = None) -> _core.Matcher:
        custom = frozenset(attribute for attribute in attributes if attribute.startswith("custom"))
        if not custom and day_first is None:
            return self._profile._matcher
        return _adapted(self._profile._matcher, self._profile._switched_off, custom, day_first)

    def _for_inputs(self, inputs: Sequence[Input]) -> _core.Matcher:
        return self._for((it for table in inputs for it in table.columns.values()), birth_date_order(inputs))

    def _prepare(self, inputs: Sequence[Input], threads: int | None) -> _core.Prepared:
        matcher = self._for_inputs(inputs)
        require_memory(matcher, inputs)
        pa.default_memory_pool().release_unused()  # what reading left behind
        return matcher.prepare([table.cell_parts() for table in inputs], threads)

    def _run(
        self,
        inputs: Sequence[Input],
        one_to_one: bool,
        previous: Any,
        decisions: Any,
        cluster_column: str,
        threads: int | None,
        stages: Stages | None,
    ) -> Matches:
        require_room(inputs, Node(cluster_column, "cluster_column").new_name([SIDE]))
        earlier = None
        if previous is not None:
            # Deferred, because it imports pyarrow.compute.
            from samewise.matching.previous import earlier_ids

            earlier = earlier_ids(previous, inputs, cluster_column)
        decided = None
        if decisions is not None:
            from samewise.matching.decisions import decided_in

            decided = decided_in(decisions, inputs)
        start = stages or (lambda _: None)
        start("preparing")
        prepared = self._prepare(inputs, threads)
        start("matching")
        ids = [None if it.id_column is None else as_text(it.frame.column(it.id_column)) for it in inputs]
        by_row = decided.by_row() if decided else ()
        outcome = _core.Outcome(prepared, None, ids, one_to_one, self._calibrates, threads, by_row)
        none_kept = earlier is not None and 0 < len(earlier[0]) == earlier[0].null_count
        notes = ["No id of this run is in the previous one, so every cluster id is new."] * none_kept
        carried = earlier and outcome.carried_ids(*earlier)
        return Matches(inputs, self._profile, outcome, cluster_column, carried, threads, notes, decided)


def key_parts(prepared: _core.Prepared, first_row: int, threads: int | None) -> Iterator[pa.Table]:
    """Yield `row`, `keyvalue` and `keypriority` for records whose rows count from `first_row`."""
    for start in range(0, len(prepared) or 1, _ROWS_IN_A_PART):
        keys = pa.table(dict(prepared.keys(start, _ROWS_IN_A_PART, threads)))
        if first_row:
            import pyarrow.compute as pc

            keys = keys.set_column(0, "row", pc.add(keys["row"], first_row))
        yield keys


@lru_cache(maxsize=16)
def _adapted(
    matcher: _core.Matcher, switched_off: frozenset[str], custom: frozenset[str], day_first: bool | None
) -> _core.Matcher:
    """Switch on the fuzzy comparison of each custom attribute that has none, and set the order of dates."""
    whole = json.loads(matcher.profile_json())
    comparisons = whole["comparisons"]
    for exact, fuzzy in ((f"{attribute}exact", f"{attribute}fuzzy") for attribute in custom):
        if fuzzy in comparisons and fuzzy not in switched_off and not comparisons.get(exact, {}).get("enabled"):
            comparisons[fuzzy]["enabled"] = True
    if day_first is not None:
        whole["reading"]["day_first"] = day_first
    return compiled(json.dumps(whole))._matcher


def birth_date_order(inputs: Sequence[Input]) -> bool | None:
    """Two records cannot show the order of their dates, so the profile keeps the one that the birth dates had."""
    orders = {it for table in inputs for name, it in table.day_first.items() if table.columns[name] == "dob"}
    return orders.pop() if len(orders) == 1 else None


def for_each(given: Any, tables: int, name: str) -> list[Any]:
    if not isinstance(given, list | tuple):
        return [given] * tables
    if len(given) != tables:
        raise ConfigError(f"{name} has {len(given)} entries; give one for every table, or one for each")
    return list(given)


def require_room(inputs: Sequence[Input], cluster_column: str) -> None:
    for table in inputs:
        if cluster_column in table.frame.names:
            raise DataError(
                f"{table.label} already has a column {cluster_column!r}, which is never overwritten; drop it, "
                "or name the new one with --cluster-column, or cluster_column= in Python"
            )
        if len(inputs) > 1 and SIDE in table.frame.names:
            raise DataError(f"{table.label} already has a column {SIDE!r}, which a link adds; rename it")
