"""What a pipeline did to a column, as the kernel counted it. It holds no values."""

import heapq
import json
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

MOST_SHAPES = 5000
_OTHER_SHAPES = "…"


class Watched(NamedTuple):
    """The raw cells that a watched pattern matched. `first_row` counts from 0."""

    kept: int
    dropped: int
    first_row: int | None


@dataclass(frozen=True)
class Tally:
    """Counts of cells.

    Attributes:
        blank: Cells that were null, or blank and then dropped.
        oversized: Cells past the limit on length.
        dropped: For each step, the shapes (`999-99-9999`) of the other cells that it dropped, with their counts.
            Past `MOST_SHAPES`, the rest count as one.
    """

    rows: int
    blank: int
    oversized: int
    dropped: list[dict[str, int]]
    watched: list[Watched]

    @classmethod
    def from_json(cls, text: str) -> "Tally":
        counts = json.loads(text)
        dropped, watched = list(map(_capped, counts["dropped"])), [Watched(**each) for each in counts["watched"]]
        return cls(**{**counts, "dropped": dropped, "watched": watched})

    def followed_by(self, later: "Tally") -> "Tally":
        """Return the tally of these rows and then those of `later`. Shapes stay in the order of their text."""

        def both(ours: Watched, theirs: Watched) -> Watched:
            later_row = None if theirs.first_row is None else self.rows + theirs.first_row
            first_row = later_row if ours.first_row is None else ours.first_row
            return Watched(ours.kept + theirs.kept, ours.dropped + theirs.dropped, first_row)

        shapes = (Counter(ours) + Counter(theirs) for ours, theirs in zip(self.dropped, later.dropped, strict=True))
        return Tally(
            rows=self.rows + later.rows,
            blank=self.blank + later.blank,
            oversized=self.oversized + later.oversized,
            dropped=list(map(_capped, shapes)),
            watched=list(map(both, self.watched, later.watched)),
        )

    @property
    def dropped_by_step(self) -> list[int]:
        return [sum(shapes.values()) for shapes in self.dropped]


def _capped(shapes: dict[str, int]) -> dict[str, int]:
    """Free text has ever more shapes, so only the simplest are kept: those with the fewest signs other than digits.

    One that is kept of all the rows is kept of any part of them, so its count is exact however they were grouped. That
    would not hold for the commonest.
    """
    if len(shapes) > MOST_SHAPES:
        ranked = ((len(it) - it.count("9"), it) for it in shapes if it != _OTHER_SHAPES)
        kept = Counter({it: shapes[it] for _, it in heapq.nsmallest(MOST_SHAPES, ranked)})
        shapes = kept + Counter({_OTHER_SHAPES: sum(shapes.values()) - kept.total()})
    return dict(sorted(shapes.items()))
