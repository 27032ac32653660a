"""Which pairs still need a person, and in what order."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from samewise.matching.decisions import ENDS
from samewise.matching.joined import Joined
from samewise.review.run import Run

Clusters = tuple[int, int]
# A guard or a tie held back any pair that weighs more, so its weight overstates how sure it is.
_SUREST_WEIGHT = 2.0


class Groups:
    """A run's clusters as the decisions have joined and parted them. A group is known by one of its clusters."""

    def __init__(self, same: Iterable[Clusters], different: Iterable[Clusters]) -> None:
        joined = Joined(same)
        self._group = joined.group
        self._joined = pa.array(list(joined.parents), pa.int64())
        self._groups = pa.array([self._group(it) for it in list(joined.parents)], pa.int64())
        self._apart = self.keys_of(different)

    def verdict(self, pair: Clusters) -> bool | None:
        """Tell whether two clusters are the same, or `None` if nothing settles it."""
        if self._group(pair[0]) == self._group(pair[1]):
            return True
        return False if pc.is_in(self.keys_of([pair]), self._apart)[0].as_py() else None

    def clusters_with(self, cluster: int) -> list[int]:
        group = self._group(cluster)
        return [group, *self._joined.filter(pc.equal(self._groups, group)).to_pylist()]

    def open_keys(self, left: pa.Array, right: pa.Array) -> pa.Array:
        """Return a number for the two groups of each pair of clusters, or null where they are settled."""
        left, right = (pc.coalesce(self._groups.take(pc.index_in(it, self._joined)), it) for it in (left, right))
        keys = _keys(left, right)
        return pc.if_else(pc.or_(pc.equal(left, right), pc.is_in(keys, self._apart)), None, keys)

    def keys_of(self, pairs: Iterable[Clusters]) -> pa.Array:
        groups = [(self._group(left), self._group(right)) for left, right in pairs]
        return _keys(*(pa.array([it[end] for it in groups], pa.int64()) for end in (0, 1)))


class Queue:
    """The unlinked pairs, most useful first: the doubt in a pair, times the records that it would join."""

    def __init__(self, run: Run) -> None:
        ends = [run.clusters.take(run.pairs[f"{side}_row"].combine_chunks()) for side in ("left", "right")]
        odds = pc.power(2.0, pc.min_element_wise(run.pairs["weight"], _SUREST_WEIGHT))
        doubt = pc.divide(odds, pc.power(pc.add(odds, 1.0), 2))
        ranked = run.pairs.append_column("use", pc.multiply(doubt, pc.add(*(run.sizes.take(it) for it in ends))))
        order = pc.sort_indices(ranked, [("use", "descending"), *((end, "ascending") for end in ENDS)])
        self.pairs = run.pairs.take(order).combine_chunks()
        self._ends = [it.take(order).cast(pa.int64()) for it in ends]

    def open(self, groups: Groups, partners: pa.Table, skipped: Iterable[Clusters] = ()) -> tuple[pa.Array, int]:
        """Return the place of one pair for each two groups that are open and not skipped, and a count with those.

        The records of the pairs `partners` can have no other.
        """
        keys = groups.open_keys(*self._ends)
        is_taken = pc.or_(*(pc.is_in(self.pairs[end].combine_chunks(), partners[end]) for end in ENDS))
        keys = pc.if_else(is_taken, None, keys)
        distinct = pc.unique(keys.drop_null())
        wanted = distinct.filter(pc.invert(pc.is_in(distinct, groups.keys_of(skipped))))
        return pc.index_in(wanted, keys), len(distinct)


def _keys(left: pa.Array, right: pa.Array) -> pa.Array:
    return pc.add(pc.shift_left(pc.min_element_wise(left, right), 32), pc.max_element_wise(left, right))
