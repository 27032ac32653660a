"""A review of one run."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from samewise.document import Node
from samewise.errors import ConfigError, DataError, UnknownIdError
from samewise.io import write_table
from samewise.io.formats import Format, StrPath, format_of
from samewise.matching.columns import Columns
from samewise.matching.decision_marks import marks
from samewise.matching.decisions import ENDS, MARKED, SCHEMA
from samewise.review.ledger import Ledger
from samewise.review.pair import Pair
from samewise.review.queue import Clusters, Groups, Queue
from samewise.review.run import Ids, Run
from samewise.review.sheet import new_marks, side_by_side

Id = str | int


class SettledError(DataError):
    """Earlier decisions say the opposite of this one."""


@dataclass(frozen=True)
class Status:
    """Where a review stands.

    Attributes:
        open: The pairs that are still to be decided, skipped ones included.
        pair: The most useful of those that were not skipped, if there is one.
    """

    same: int
    different: int
    open: int
    pair: Pair | None


class Review:
    """The pairs that a run left for a person, and the file that keeps what the person decides.

    Several processes may share that file. One `Review` is for one thread at a time.

    Args:
        records: The `records` of `dedupe` or `link`, as a table or a path.
        pairs: The same run's `pairs`.
        decisions: The file's path. It is made by the first decision or import.
        id: The run's id column, or after a link one for each side. Default: inferred, as the run infers it.
        columns: Attributes by column, to show two columns of a link together where their headers do not tell.
        one_to_one: Whether a record that is the same as one can be the same as no other. Default: true after a link
            in which no cluster has two records of one side.
    """

    def __init__(
        self,
        records: Any,
        pairs: Any,
        decisions: StrPath,
        *,
        id: Ids = None,
        columns: Columns | None = None,
        cluster_column: str = "cluster_id",
        one_to_one: bool | None = None,
    ) -> None:
        self._run = Run(records, pairs, id, columns, cluster_column)
        if one_to_one and not self._run.is_link:
            raise ConfigError("one-to-one needs the outputs of a link")
        self.one_to_one = self._run.looks_one_to_one() if one_to_one is None else Node(one_to_one, "one_to_one").flag()
        files = [it for it in (records, pairs) if isinstance(it, str | os.PathLike)]
        self._ledger = Ledger(decisions, files, self._run.inputs)
        self._queue = Queue(self._run)
        # Finding an id reads every record, so each is found once. None is for an id that this run lacks.
        self._cluster_of: tuple[dict[str, int | None], ...] = ({}, {})

    def status(self, skipping: Iterable[Sequence[Id]] = ()) -> Status:
        """Return the counts and the next pair, passing over the clusters of each `(left_id, right_id)` given."""
        decisions = self._ledger.read()
        groups = self._groups(decisions)
        skipped = [[str(left), str(right)] for left, right in skipping]
        passed = self._clusters(*([it[end] for it in skipped] for end in (0, 1)))
        places, count = self._queue.open(groups, self._partners(decisions), passed)
        pair = None
        if len(places):
            (listed,) = self._queue.pairs.slice(places[0].as_py(), 1).to_pylist()
            pair = Pair.of(self._run, groups, listed)
            for known, side in zip(self._cluster_of, ("left", "right"), strict=True):
                known[listed[f"{side}_id"]] = self._run.clusters[listed[f"{side}_row"]].as_py()
        same = pc.sum(decisions["same"], min_count=0).as_py()
        return Status(same, len(decisions) - same, count, pair)

    def decide(self, left_id: Id, right_id: Id, *, same: bool) -> bool:
        """Put a decision on disk. Return false, and write nothing, if earlier ones already say as much.

        Raises:
            SettledError: They say the opposite.
            UnknownIdError: The run has no such record.
        """
        ids = [str(left_id)], [str(right_id)]
        same = Node(same, "same").flag()
        if not (found := self._clusters(*ids)):
            raise UnknownIdError("the run has no record with one of these ids")
        with self._ledger.locked() as decisions:
            # What only the run has joined, a person may still confirm or part.
            is_one_cluster = found[0][0] == found[0][1]
            earlier = decisions.filter(self._about(decisions, left_id, right_id))["same"].to_pylist()
            if earlier:
                verdict: bool | None = all(earlier)  # as in a run, different holds where a pair is called both
            elif any(id in self._partners(decisions)[end].to_pylist() for end, (id,) in zip(ENDS, ids, strict=True)):
                verdict = False
            else:
                verdict = None if is_one_cluster else self._groups(decisions).verdict(found[0])
            if verdict is None:
                self._add(decisions, pa.table([*ids, [same]], SCHEMA))
            elif verdict != same:
                raise SettledError(f"earlier decisions say that these are {'the same' if verdict else 'different'}")
        return verdict is None

    def undo(self, left_id: Id, right_id: Id) -> None:
        """Take the decision on two records out of the file, if it has one."""
        with self._ledger.locked() as decisions:
            kept = decisions.filter(pc.invert(self._about(decisions, left_id, right_id)))
            if len(kept) < len(decisions):
                self._ledger.write(kept)

    def export_sheet(self, path: StrPath) -> int:
        """Write the open pairs to a new xlsx file, most useful first, and return their number."""
        if format_of(path) is not Format.XLSX:
            raise ConfigError(
                f"{os.fspath(path)}: the name must end in .xlsx; a spreadsheet program would run the formulas in a "
                "text file, and drop the leading zeros of its ids"
            )
        if Path(path).exists() or os.path.realpath(path) == os.path.realpath(self._ledger.path):
            raise ConfigError(f"{os.fspath(path)} may hold somebody's marks, so it is not replaced; choose a new name")
        decisions = self._ledger.read()
        places, count = self._queue.open(self._groups(decisions), self._partners(decisions))
        write_table(side_by_side(self._run, self._queue.pairs.take(places)), path)
        return count

    def import_sheet(self, sheet: Any) -> int:
        """Add the marks of a sheet, as a path or a table, to the decisions. Return how many were new."""
        with self._ledger.locked() as decisions:
            new = new_marks(self._run, sheet, decisions, self._partners(decisions) if self.one_to_one else None)
            if len(new):
                self._add(decisions, new)
        self.make_file()
        return len(new)

    def make_file(self) -> None:
        """Write an empty decisions file if there is none, so that a run can be given it though nothing is decided."""
        with self._ledger.locked() as decisions:
            if not Path(self._ledger.path).exists():
                self._ledger.write(decisions)

    def _add(self, decisions: pa.Table, new: pa.Table) -> None:
        marked = pa.table([*new.select(SCHEMA.names).columns, *marks(new, self._run.inputs).values()], MARKED)
        self._ledger.write(pa.concat_tables([decisions, marked]))

    def _partners(self, decisions: pa.Table) -> pa.Table:
        """Return the decisions that use up their two records."""
        if not self.one_to_one:
            return decisions.slice(0, 0)
        same = decisions.filter(decisions["same"])
        left, right = (self._found(side, same[end].to_pylist()) for side, end in enumerate(ENDS))
        return same.filter(pa.array([None not in it for it in zip(left, right, strict=True)], pa.bool_()))

    def _about(self, decisions: pa.Table, left_id: Id, right_id: Id) -> pa.ChunkedArray:
        def has(*ids: Id) -> pa.ChunkedArray:
            return pc.and_(*(pc.equal(decisions[end], str(id)) for end, id in zip(ENDS, ids, strict=True)))

        return has(left_id, right_id) if self._run.is_link else pc.or_(has(left_id, right_id), has(right_id, left_id))

    def _groups(self, decisions: pa.Table) -> Groups:
        same, different = (decisions.filter(pc.equal(decisions["same"], it)) for it in (True, False))
        return Groups(*(self._clusters(*(it[end].to_pylist() for end in ENDS)) for it in (same, different)))

    def _clusters(self, left_ids: list[str], right_ids: list[str]) -> list[Clusters]:
        """Return the clusters of the pairs whose records are both in this run."""
        ends = zip(self._found(0, left_ids), self._found(1, right_ids), strict=True)
        return [(left, right) for left, right in ends if left is not None and right is not None]

    def _found(self, end: int, ids: list[str]) -> list[int | None]:
        """Return the cluster of each id at one end of a pair."""
        known, side = self._cluster_of[end], self._run.sides[end]
        if new := [id for id in ids if id not in known]:
            rows = pc.indices_nonzero(pc.is_in(side.ids, pa.array(new, side.ids.type)))
            clusters = self._run.clusters.slice(side.start).take(rows).to_pylist()
            known |= dict.fromkeys(new) | dict(zip(side.ids.take(rows).to_pylist(), clusters, strict=True))
        return [known[id] for id in ids]
