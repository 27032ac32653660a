"""What adding to an index returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from samewise.matching.inputs import Input
from samewise.matching.summary import InputSummary

if TYPE_CHECKING:
    from samewise.matching.increment import Increment


@dataclass(frozen=True)
class Added:
    """One record, as it was stored.

    Attributes:
        matches: What `search` gave for it just before.
        merged: The ids of the clusters that it brought into another. No record has them any more.
        moved: The other records whose cluster changed: `id`, `earlier_cluster_id` and `cluster_id`.
    """

    id: str | int
    cluster_id: str
    matches: list[dict[str, Any]]
    merged: list[str]
    moved: list[dict[str, Any]]


class AddedRows:
    """A table, as it was stored. Tables are of the kind that was given, and printing this gives a summary."""

    def __init__(self, table: Input, increment: "Increment", cluster_column: str) -> None:
        self._table = table
        self._increment = increment
        self._cluster_column = cluster_column

    @cached_property
    def records(self) -> Any:
        """The input with `cluster_id`."""
        frame, clusters = self._table.frame, self._increment.assignments["cluster_id"]
        given = clusters.slice(len(clusters) - self._table.rows)
        return frame.assemble([*((name, name) for name in frame.names), (self._cluster_column, given)])

    @cached_property
    def pairs(self) -> Any:
        """As `Matches.pairs`, for the input's records, and for stored ones if the pair or its outcome is new."""
        return self._with_ids(self._increment.pairs, "left_id", "right_id")

    @cached_property
    def withdrawn(self) -> Any:
        """The `left_id` and `right_id` of earlier pairs that a full run would no longer list."""
        return self._with_ids(self._increment.withdrawn, "left_id", "right_id")

    @cached_property
    def merges(self) -> Any:
        """Each `retired_cluster_id`, which no record has any more, and the `cluster_id` that took its records."""
        return self._with_ids(self._increment.merges)

    @cached_property
    def moved(self) -> Any:
        """The stored records whose cluster changed, by a merge or a split: `id`, `earlier_cluster_id`, `cluster_id`."""
        return self._with_ids(self._increment.moved, "id")

    @cached_property
    def contradictions(self) -> Any:
        """As `Matches.contradictions`, among the records that this change touched."""
        return self._with_ids(self._increment.contradictions)

    def _with_ids(self, table: pa.Table, *names: str) -> Any:
        """Ids are whole numbers again where the input's are, unless the index also holds others."""
        import pyarrow.compute as pc

        is_whole = pc.match_substring_regex(self._increment.assignments["id"], r"^(0|-?[1-9]\d{0,17})$")
        are_whole = self._table.has_number_ids and pc.all(is_whole, min_count=0).as_py()
        for name in names:
            ids = table[name].cast(pa.int64() if are_whole else pa.string())
            table = table.set_column(table.schema.get_field_index(name), name, ids)
        return self._table.frame.wrap(table)

    def __repr__(self) -> str:
        return f"{InputSummary.of(self._table)}\n{self._increment}"
