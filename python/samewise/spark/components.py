"""The connected components of a graph that may fit on no one machine."""

from itertools import count

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samewise import _core
from samewise.spark.frames import fixed, grouped

_LABELS = pa.schema({"end": pa.int64(), "component": pa.int64()})
MOST_EDGES_IN_A_TASK = 2_000_000


def components(edges: DataFrame) -> DataFrame:
    """Return each `end` of the edges from `a` to `b`, with a `component` that is one of the ends connected to it.

    Each round merges every vertex into the neighbour that comes first in a random order. That shrinks the graph by a
    constant share whatever its shape, so even one long chain takes few rounds. One task then finishes it.
    """
    rounds = []
    for round in count():
        edges = fixed(edges.where("a != b").distinct())
        if edges.count() <= MOST_EDGES_IN_A_TASK:
            break
        ends = [(a, b) for a in "ab" for b in "ab"]
        near = edges.select(
            F.inline(F.array(*(F.struct(F.col(a).alias("end"), F.col(b).alias("near")) for a, b in ends)))
        )
        merged = fixed(near.groupBy("end").agg(F.min_by("near", F.xxhash64("near", F.lit(round))).alias("component")))
        rounds.append(merged)
        edges = _renamed(_renamed(edges, "a", merged), "b", merged)

    labels = grouped(edges, F.lit(0), lambda it: pa.table(dict(_core.components(it["a"], it["b"]))), _LABELS)
    for merged in reversed(rounds):
        labels = fixed(_renamed(merged, "component", labels))
    return labels


def _renamed(frame: DataFrame, name: str, labels: DataFrame) -> DataFrame:
    """Replace the values of a column with their components, where they have one."""
    labels = labels.select(F.col("end").alias(name), F.col("component").alias("_label"))
    return frame.join(labels, name, "left").withColumn(name, F.coalesce("_label", name)).drop("_label")


def with_components(frame: DataFrame, end: str, labels: DataFrame) -> DataFrame:
    """Add `component` for the column `end`. A vertex without edges is its own."""
    return _renamed(frame.withColumn("component", F.col(end)), "component", labels)
