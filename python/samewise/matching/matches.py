"""What `dedupe` and `link` return."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from samewise import _core
from samewise.io.frames import Frame, to_frame
from samewise.io.literals import text_scalar
from samewise.io.witnesses import spelled_alike
from samewise.matching.arrays import plain, text
from samewise.matching.inputs import Input
from samewise.matching.profile import Profile, compiled
from samewise.matching.summary import Summary
from samewise.wording import counted

if TYPE_CHECKING:
    from samewise.matching.decisions import Decided

SIDE = "side"
SIDES = ("left", "right")
_PAIRS_IN_A_PART = 1 << 16
_Ids = Callable[[pa.ChunkedArray], pa.ChunkedArray]


class Matches:
    """The clusters that a run found, and the pairs behind them. Tables are of the kind that was given."""

    def __init__(
        self,
        inputs: Sequence[Input],
        given: Profile,
        outcome: _core.Outcome,
        cluster_column: str,
        cluster_ids: pa.ChunkedArray | None,
        threads: int | None,
        notes: Sequence[str],
        decided: "Decided | None",
    ) -> None:
        self._inputs = inputs
        self._given = given
        self._outcome = outcome
        self._cluster_column = cluster_column
        self._carried_ids = cluster_ids
        self._threads = threads
        self._notes = notes
        self._decided = decided

    @cached_property
    def records(self) -> Any:
        """The input with `cluster_id`. After `link`: the left rows and then the right, with `side`."""
        first = self._inputs[0].frame
        if len(self._inputs) == 1:
            return self._with_clusters(first, self._cluster_ids())
        return first.wrap(pa.concat_tables(self._record_parts()))

    @cached_property
    def pairs(self) -> Any:
        """The `match` and `review` pairs: `left_id`, `right_id`, the fields of `compare`, and `linked`."""
        return self._inputs[0].frame.wrap(pa.concat_tables(self._pair_parts()))

    def merged(
        self, rules: Mapping[str, str] | None = None, *, newest: str | None = None, source: str | None = None
    ) -> Any:
        """Return one record for each cluster, with the ids that it came from. `docs/merged.md` has the rules.

        Args:
            rules: By column, or `*` for the others: `commonest`, `newest` or `prefer:A,B`.
            newest: The column of dates by which a record is the newest.
            source: The column whose values `prefer` names. In a link the default is `side`.
        """
        from samewise.matching.survivors import merged_records

        return self._inputs[0].frame.wrap(merged_records(self, rules=rules, newest=newest, source=source))

    @cached_property
    def profile(self) -> Profile:
        """The profile as this run adapted it. With it, `compare` gives this run's scores."""
        return compiled(self._outcome.profile_json(), self._given._switched_off)

    @cached_property
    def summary(self) -> Summary:
        return Summary.of(self._inputs, self._outcome, self._threads, [*self._notes, *self._decision_notes()])

    @cached_property
    def contradictions(self) -> Any:
        """The decisions that contradict each other: `left_id`, `right_id`, `decision`, and whether it `holds`."""
        return self._inputs[0].frame.wrap(self._contradictions)

    @cached_property
    def _contradictions(self) -> pa.Table:
        from samewise.matching.decisions import Decided

        no_ids = self._decisions["left_id"]
        return (self._decided or Decided(self._decisions[:0], no_ids, no_ids, 0)).contradictions(self._cluster_ids())

    @property
    def _decisions(self) -> pa.Table:
        from samewise.matching.decisions import SCHEMA

        return pa.Table.from_batches([], SCHEMA) if self._decided is None else self._decided.given

    def _decision_notes(self) -> list[str]:
        if self._decided is None:
            return []
        from samewise.matching.decisions import contradiction_notes

        absent = f", and left {self._decided.absent:,} whose records are not here" if self._decided.absent else ""
        return [f"Took {counted(len(self._decided), 'decision')}{absent}.", *contradiction_notes(self._contradictions)]

    def _cluster_ids(self) -> pa.ChunkedArray:
        return self._outcome.cluster_ids() if self._carried_ids is None else self._carried_ids

    def _with_clusters(self, frame: Frame, clusters: pa.ChunkedArray) -> Any:
        return frame.assemble([*((name, name) for name in frame.names), (self._cluster_column, clusters)])

    def _record_parts(self) -> Iterator[pa.Table]:
        """Yield `records` a part at a time, for a link or an input that was a file."""
        clusters = self._cluster_ids()
        for part in self._inputs[0].frame.parts() if len(self._inputs) == 1 else map(to_frame, stacked(self._inputs)):
            yield self._with_clusters(part, clusters[: part.likely_rows()])
            clusters = clusters[part.likely_rows() :]

    def _component_ids(self) -> pa.ChunkedArray:
        return self._outcome.component_ids()

    def _pair_parts(self) -> Iterator[pa.Table]:
        return pair_parts(self._outcome, self._inputs[0].ids, self._inputs[-1].ids, self._threads)

    def __repr__(self) -> str:
        return repr(self.summary)

    def _repr_html_(self) -> str:
        from samewise.report import notebook_html

        return notebook_html(self)


def pair_parts(outcome: _core.Outcome, left_ids: _Ids, right_ids: _Ids, threads: int | None) -> Iterator[pa.Table]:
    for start in range(0, outcome.pair_count or 1, _PAIRS_IN_A_PART):
        (_, left), (_, right), *fields = outcome.pairs(start, _PAIRS_IN_A_PART, threads)
        yield pa.table({"left_id": left_ids(left), "right_id": right_ids(right), **dict(fields)})


def stacked(inputs: Sequence[Input]) -> Iterator[pa.Table]:
    """Yield the parts of both sides of a link, with the same columns and `side`."""
    schema = stacked_schema(inputs)
    return (part for it, side in zip(inputs, SIDES, strict=True) for part in _stacked(it.frame, side, schema))


def stacked_schema(inputs: Sequence[Input]) -> pa.Schema:
    """A column whose types differ between the sides becomes text."""
    kinds: dict[str, set[pa.DataType]] = {}
    for frame in (table.frame for table in inputs):
        for name in frame.readable_names:
            kinds.setdefault(name, set()).add(plain(pa.chunked_array([], frame.column_type(name))).type)
    filled = {name: found - {pa.null()} or found for name, found in kinds.items()}
    return pa.schema((name, found.pop() if len(found) == 1 else pa.large_string()) for name, found in filled.items())


def _stacked(frame: Frame, side: str, schema: pa.Schema) -> Iterator[pa.Table]:
    """A column that this side lacks is null."""
    own = {name: frame.column_type(name) for name in frame.readable_names}

    def conformed(part: pa.Table) -> pa.Table:
        def column(field: pa.Field) -> pa.ChunkedArray:
            if pa.types.is_null(own.get(field.name, pa.null())):
                return pa.nulls(len(part), field.type)
            return values if (values := part[field.name]).type == field.type else text(values)

        return pa.table(list(map(column, schema)), schema).append_column(SIDE, pa.repeat(text_scalar(side), len(part)))

    spelled = pa.schema(it for it in own.items() if schema.field(it[0]).type == pa.large_string())
    parts = (pa.table({name: plain(part.column(name)) for name in own}) for part in frame.parts())
    return spelled_alike(spelled, parts, conformed)
