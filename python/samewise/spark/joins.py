"""Joins in which one key may be on most rows."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samewise.spark.frames import fixed

MOST_BROADCAST = 500_000


def can_broadcast(frame: DataFrame) -> bool:
    return frame.count() <= MOST_BROADCAST


def with_counts(rows: DataFrame, counts: DataFrame, on: list[str]) -> DataFrame:
    """Keep the rows that `counts` lists, with its `count`.

    The commonest keys are broadcast, so that none piles up in one task.
    """
    counts = fixed(counts)
    if can_broadcast(counts):
        return rows.join(F.broadcast(counts), on)
    commonest = F.broadcast(fixed(counts.orderBy(F.desc("count")).limit(MOST_BROADCAST)))
    return rows.join(commonest, on).unionByName(rows.join(commonest, on, "anti").join(counts, on))
