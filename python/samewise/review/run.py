"""The two outputs of `dedupe` or `link`, joined again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from samewise.errors import ConfigError, DataError
from samewise.io.frames import Frame, first_values, to_frame
from samewise.io.headers import describe_columns
from samewise.matching.arrays import chained, plain, text
from samewise.matching.columns import Columns, checked_columns, map_columns, subject_of
from samewise.matching.decision_marks import ENDS, records_of
from samewise.matching.ids import id_faults, is_own_id, rows_of
from samewise.matching.matches import SIDE, SIDES

Ids = str | Sequence[str | None] | None
_PAIR_COLUMNS = [*ENDS, "matchscore", "weight", "reason", "linked"]


@dataclass(frozen=True)
class Side:
    """The records that one end of a pair can name. After `dedupe`, both ends have them all.

    Attributes:
        start: The row of its first record.
        columns: Those in which it has any value, without the id.
    """

    start: int
    id_column: str
    ids: pa.ChunkedArray
    columns: list[str]


@dataclass(frozen=True)
class Field:
    """A column of each side, shown together, and the name of the comparison that reads them, if one does."""

    name: str
    columns: tuple[str, str]
    comparison: str | None


class Run:
    """A run's records as text, and the pairs that it did not link.

    Attributes:
        clusters: A number for the cluster of each row.
        sizes: The rows in each cluster.
        pairs: With `left_row` and `right_row`.
    """

    def __init__(self, records: Any, pairs: Any, id: Ids, columns: Columns | None, cluster_column: str) -> None:
        found, listed = to_frame(records).loaded(), to_frame(pairs).loaded()
        _require(found, [cluster_column], "the records lack", "-o")
        _require(listed, _PAIR_COLUMNS, "the pairs lack", "--pairs")
        self.is_link = _is_link(found, cluster_column)
        self.party = _party(listed.names)
        added = {cluster_column, SIDE} if self.is_link else {cluster_column}
        self.records = pa.table({name: text(found.column(name)) for name in found.readable_names if name not in added})
        self.clusters = text(found.column(cluster_column)).fill_null("").combine_chunks().dictionary_encode().indices
        # Clusters are numbered in the order in which they first appear, which is how they are counted.
        self.sizes = pc.value_counts(self.clusters).field("counts")
        self._by_cluster, self._ends = pc.sort_indices(self.clusters), pc.cumulative_sum(self.sizes)

        given = checked_columns(columns, self.party)
        named = [id] if id is None or isinstance(id, str) else list(id)
        if not 1 <= len(named) <= 1 + self.is_link:
            raise ConfigError("id names one column, or after a link one for each side")
        lefts = pc.sum(pc.equal(text(found.column(SIDE)), SIDES[0])).as_py() if self.is_link else len(self.records)
        left = self._side(0, lefts, named[0], given)
        right = self._side(lefts, len(self.records) - lefts, named[-1], given) if self.is_link else left
        self.sides = (left, right)
        own = self.sides[: 1 + self.is_link]
        self.inputs = records_of([(to_frame(self.records.slice(it.start, len(it.ids))), it.id_column) for it in own])
        self.fields = self._fields(given)
        self.pairs = self._unlinked(listed)

    def rows_of(self, left_ids: pa.ChunkedArray, right_ids: pa.ChunkedArray) -> list[pa.ChunkedArray]:
        """Return the rows of each end of some pairs, with null for an id that the run lacks."""
        left, right = self.sides
        if self.is_link:
            return [rows_of(left_ids, left.ids), pc.add(rows_of(right_ids, right.ids), right.start)]
        both = rows_of(chained(text(left_ids), text(right_ids)), left.ids)
        return [both[: len(left_ids)], both[len(left_ids) :]]

    def looks_one_to_one(self) -> bool:
        """Tell whether this is a link in which no cluster has two records of one side."""
        parts = (self.clusters.slice(side.start, len(side.ids)) for side in self.sides)
        return self.is_link and all(len(pc.unique(it)) == len(it) for it in parts)

    def rows_in(self, cluster: int) -> pa.Array:
        end = self._ends[cluster].as_py()
        return self._by_cluster[end - self.sizes[cluster].as_py() : end]

    def side_of(self, row: int) -> int:
        return int(self.is_link and row >= self.sides[1].start)

    def id_of(self, row: int) -> str:
        side = self.sides[self.side_of(row)]
        return str(side.ids[row - side.start].as_py())

    def values_of(self, row: int) -> list[str]:
        """Return the record's value in each field."""
        return [self.records[field.columns[self.side_of(row)]][row].as_py() or "" for field in self.fields]

    def _side(self, start: int, rows: int, id: str | None, given: Columns) -> Side:
        records = self.records.slice(start, rows)
        names = records.column_names
        if id is None:
            mapped = map_columns(names, self.party, given)
            id = next((it for it in names if it not in mapped and is_own_id(it) and not id_faults(records[it])), None)
            if id is None:
                raise ConfigError(
                    "decisions refer to records by id, and row numbers change between runs; name the run's id column "
                    "with --id, or id= in Python. If it had none, add one and run it again"
                )
        elif id not in names:
            raise ConfigError(f"the records have no column {id!r}; {describe_columns(names)}")
        elif faults := id_faults(records[id]):
            raise DataError(f"the records' id column {id!r} has {faults}")
        return Side(start, id, records[id], [it for it in names if it != id and first_values(records[it], 1)])

    def _fields(self, given: Columns) -> list[Field]:
        """Two inputs may each have a header of their own for one attribute."""
        left, right = (side.columns for side in self.sides)
        left_attributes, right_attributes = (map_columns(names, self.party, given) for names in (left, right))
        unpaired = [name for name in right if name not in left]
        fields = []
        for name in left:
            attribute = None if name in right else left_attributes.get(name)
            if other := next((it for it in unpaired if attribute and right_attributes.get(it) == attribute), None):
                unpaired.remove(other)
            comparison = subject_of(left_attributes[name]) if name in left_attributes else None
            fields.append(Field(f"{name} / {other}" if other else name, (name, other or name), comparison))
        return [*fields, *(Field(name, (name, name), None) for name in unpaired)]

    def _unlinked(self, listed: Frame) -> pa.Table:
        """The pairs must fit the clusters, or the wrong people would be shown."""
        rows = self.rows_of(*map(listed.column, ENDS))
        is_linked = pc.equal(pc.utf8_lower(text(listed.column("linked"))), "true")
        fits = pc.equal(is_linked, pc.equal(*(self.clusters.take(it) for it in rows)))
        if not pc.all(fits.fill_null(False), min_count=0).as_py():
            raise DataError(
                "the pairs do not fit the records; give the two outputs of one run, "
                "and name the id column that it used with --id, or id= in Python"
            )
        is_open = pc.invert(is_linked)
        explaining = [name for name in listed.names if name.endswith(("result", "category", "evidence"))]
        columns = {name: text(listed.column(name)) for name in [*ENDS, "reason"]}
        columns |= {name: listed.column(name) for name in ["matchscore", "weight", *explaining]}
        kept = {name: plain(it).filter(is_open) for name, it in columns.items()}
        for name in ["matchscore", "weight", *(it for it in explaining if it.endswith("evidence"))]:
            kept[name] = _numbers(kept[name], name)
        return pa.table({**kept, "left_row": rows[0].filter(is_open), "right_row": rows[1].filter(is_open)})


def _require(frame: Frame, names: Sequence[str], fault: str, option: str) -> None:
    if missing := next((name for name in names if name not in frame.readable_names), None):
        raise DataError(
            f"{fault} the column {missing!r}; give what dedupe or link wrote to {option}; "
            + describe_columns(frame.names)
        )


def _is_link(records: Frame, cluster_column: str) -> bool:
    """An input of `dedupe` may have a `side` of its own. A link's is its left rows, and then its right."""
    if SIDE not in records.names or records.names.index(SIDE) != records.names.index(cluster_column) - 1:
        return False
    runs = pc.run_end_encode(text(records.column(SIDE)).combine_chunks())
    return tuple(runs.values[:3].to_pylist()) == SIDES


def _party(pair_columns: Sequence[str]) -> str:
    if {"dobresult", "accountnameresult"} & set(pair_columns):
        return "individual"
    return "entity" if "nameresult" in pair_columns else "address"


def _numbers(column: pa.ChunkedArray, name: str) -> pa.ChunkedArray:
    try:
        return column.cast(pa.float64()).fill_null(0.0)
    except pa.ArrowInvalid:
        raise DataError(f"the pairs' column {name!r} has a value that is not a number") from None
