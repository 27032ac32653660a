"""A reviewer's decisions, which last from one run of a job to the next."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from samewise.database.results import Among, Results
from samewise.database.sides import chained, of_side, tagged
from samewise.matching.arrays import text
from samewise.matching.decisions import ENDS, SCHEMA, overlaid

KIND = "decisions"


class DecisionTable:
    """One job's decisions. Tables are in `SCHEMA`, with ids untagged unless a method says otherwise."""

    def __init__(self, results: Results, sides: Sequence[str]) -> None:
        self._results = results
        self._end_sides = dict(zip(ENDS, (sides[0], sides[-1]), strict=True))

    def all(self) -> pa.Table:
        return self._select(None) if self._results.exists(KIND) else SCHEMA.empty_table()

    def touching(self, tagged_ids: pa.ChunkedArray) -> pa.Table:
        """Return the decisions with either end among `tagged_ids`, tagged."""
        left, right = (self._select((end, of_side(side, tagged_ids))) for end, side in self._end_sides.items())
        return overlaid(self.tagged(left), self.tagged(right))

    def tagged(self, decisions: pa.Table) -> pa.Table:
        ends = (tagged(side, decisions[end]) for end, side in self._end_sides.items())
        return pa.table([*ends, decisions["same"]], SCHEMA)

    def overruled(self, earlier: pa.Table, given: pa.Table) -> pa.Table:
        """Return `given`, after those of `earlier` that are about other pairs."""
        both = overlaid(self.tagged(earlier), self.tagged(given))
        return pa.table([*(of_side(side, both[end]) for end, side in self._end_sides.items()), both["same"]], SCHEMA)

    def add(self, given: pa.Table) -> None:
        """Store `given` in place of the decisions about the same pairs."""
        if self._results.exists(KIND):
            among = ("left_id", chained(given[end] for end in ENDS))
            given = self.overruled(self._select(among), given)
            self._results.delete(KIND, among)
        words = pc.if_else(given["same"], "same", "different")
        self._results.add(KIND, [given.select(ENDS).append_column("decision", words)])

    def _select(self, among: Among | None) -> pa.Table:
        found = self._results.select(KIND, [*ENDS, "decision"], among).sort_by([(end, "ascending") for end in ENDS])
        return pa.table([*found.select(ENDS).columns, pc.equal(found["decision"], "same")], SCHEMA)


def between(decisions: pa.Table, left_ids: pa.ChunkedArray, right_ids: pa.ChunkedArray) -> pa.Table:
    left, right = (pc.is_in(decisions[end], text(ids)) for end, ids in zip(ENDS, (left_ids, right_ids), strict=True))
    return decisions.filter(pc.and_(left, right))
