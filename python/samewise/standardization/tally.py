"""What a pipeline did to a column, as the kernel counted it. It holds no values."""

import json
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple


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
    """

    rows: int
    blank: int
    oversized: int
    dropped: list[dict[str, int]]
    watched: list[Watched]

    @classmethod
    def from_json(cls, text: str) -> "Tally":
        counts = json.loads(text)
        return cls(**{**counts, "watched": [Watched(**each) for each in counts["watched"]]})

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
            dropped=[dict(sorted(it.items())) for it in shapes],
            watched=list(map(both, self.watched, later.watched)),
        )

    @property
    def dropped_by_step(self) -> list[int]:
        return [sum(shapes.values()) for shapes in self.dropped]
