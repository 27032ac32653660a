"""Finding the values that too many people hold. Spark brings a value's holders together, and the kernel judges."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from samewise import _core
from samewise.spark.frames import bucket, fixed, grouped
from samewise.spark.inputs import ROW
from samewise.spark.joins import can_broadcast, with_counts

_SHARED = pa.schema({"screen": pa.int32(), "value": pa.string()})
_VALUE = ["screen", "value"]


class Screen(NamedTuple):
    """`members` is a cleaned field as an array, whether or not it is split."""

    members: Column
    limit: int
    output: str


def with_shared(frame: DataFrame, screens: Sequence[Screen], name: Column, date: Column) -> DataFrame:
    """Add each screen's `output`: the values of a row that it drops, or null. Rows keep their order."""

    def sightings(at: int) -> DataFrame:
        value = F.explode(screens[at].members).alias("value")
        return frame.select(ROW, F.lit(at).alias("screen"), value, name.alias("name"), date.alias("date"))

    seen = reduce(lambda a, b: a.union(b), map(sightings, range(len(screens))))
    limits = [screen.limit for screen in screens]
    limit = F.get(F.array(*map(F.lit, limits)), "screen")

    # Most values are on too few rows to matter, and of those only a hash is shuffled.
    seen = seen.withColumn("key", F.xxhash64(*_VALUE))
    counts = seen.groupBy("screen", "key").count().where(F.col("count") > limit)
    suspects = fixed(with_counts(seen, counts, ["screen", "key"]).drop("count"))
    shared = _shared(_witnesses(suspects, max(limits)), limits, suspects.count())
    rows_of_value = suspects.groupBy(*_VALUE).count().join(shared, _VALUE, "semi")

    lists = (F.collect_list(F.when(F.col("screen") == at, F.col("value"))) for at in range(len(screens)))
    named = (unless_empty(it).alias(screen.output) for it, screen in zip(lists, screens, strict=True))
    drops = fixed(with_counts(suspects, rows_of_value, _VALUE).groupBy(ROW).agg(*named))
    if can_broadcast(drops):
        return frame.join(F.broadcast(drops), ROW, "left")
    return fixed(frame.join(drops, ROW, "left").orderBy(ROW))


def unless_empty(members: Column) -> Column:
    return F.when(F.size(members) > 0, members)


def _witnesses(suspects: DataFrame, limit: int) -> DataFrame:
    """Keep no more holders of a value than it takes to judge it.

    Holders who differ, and have the same parts, are different people. So more than `limit` of one kind settle it.
    Spark applies such a limit before it shuffles.
    """
    holders = suspects.select(*_VALUE, "name", "date").distinct()
    kind = Window.partitionBy(*_VALUE, F.isnull("name"), F.isnull("date")).orderBy("name", "date")
    return holders.withColumn("place", F.row_number().over(kind)).where(F.col("place") <= limit + 1).drop("place")


def _shared(witnesses: DataFrame, limits: Sequence[int], rows: int) -> DataFrame:
    def judge(holders: pa.Table) -> pa.Table:
        found = []
        for at, limit in enumerate(limits):
            part = holders.filter(pc.field("screen") == at)
            kept, _ = _core.shared_values(part["value"], part["name"], part["date"], limit, 1).mask(part["value"], 1)
            found.append(part.filter(kept.is_null()).select(_VALUE))
        return pa.concat_tables(found)

    return grouped(witnesses, bucket("value", rows), judge, _SHARED)
