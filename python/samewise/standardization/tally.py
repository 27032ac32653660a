"""What a pipeline did to a column, as the kernel counted it. It holds no values."""

import json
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

    @property
    def dropped_by_step(self) -> list[int]:
        return [sum(shapes.values()) for shapes in self.dropped]
