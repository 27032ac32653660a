"""Find the labelled data and the peers, which are kept outside the repository, and score clusters against labels."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path("../shared")  # from the root of the repository
LABEL = "true_entity"
SOURCE = "source"


def shared(name: str) -> Path:
    return (ROOT / SHARED / name).resolve()


def skips(*names: str) -> bool:
    """Say why the benchmark cannot run, if any of these shared files is absent."""
    absent = [str(SHARED / name) for name in names if not shared(name).is_file()]
    if absent:
        print(f"Skipped: this needs files that are kept outside the repository, and are not at {', '.join(absent)}.")
    return bool(absent)


@dataclass(frozen=True)
class Score:
    """Counts of pairs."""

    found: int
    true: int
    correct: int

    @property
    def precision(self) -> float:
        return self.correct / self.found if self.found else 1.0

    @property
    def recall(self) -> float:
        return self.correct / self.true if self.true else 1.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.found + self.true) if self.found + self.true else 1.0

    def cells(self) -> list[str]:
        return [f"{share:.4f}" for share in (self.precision, self.recall, self.f1)]


def score(table: pa.Table, clusters: pa.Array | pa.ChunkedArray) -> Score:
    """Score a cluster for each row of `table`. If it has sources, only pairs across them count."""
    table = table.append_column("cluster", clusters)

    def within(keys: list[str]) -> int:
        sizes = table.group_by(keys).aggregate([([], "count_all")])["count_all"].to_numpy()
        return int((sizes * (sizes - 1) // 2).sum())

    def pairs(*keys: str) -> int:
        return within([*keys]) - (within([*keys, SOURCE]) if SOURCE in table.column_names else 0)

    return Score(pairs("cluster"), pairs(LABEL), pairs("cluster", LABEL))
