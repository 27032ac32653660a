"""What every job does with DataFrames: running a kernel on them, fixing their rows, and numbering those."""

from collections.abc import Callable, Iterator
from itertools import accumulate

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

ROWS_IN_A_BUCKET = 50_000
_PARTITION_SHIFT = 33  # of `monotonically_increasing_id`


def mapped(frame: DataFrame, kernel: Callable[[pa.Table], pa.Table], schema: pa.Schema) -> DataFrame:
    """Run `kernel` on each batch."""

    def run(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield from conformed(kernel(pa.table(batch)), schema).to_batches()

    return frame.mapInArrow(run, from_arrow_schema(schema))


def grouped(frame: DataFrame, key: Column, kernel: Callable[[pa.Table], pa.Table], schema: pa.Schema) -> DataFrame:
    """Run `kernel` on each group. There should be few, so `key` is usually a `bucket`."""
    groups = frame.withColumn("_group", key).groupBy("_group")
    return groups.applyInArrow(lambda table: conformed(kernel(table), schema), from_arrow_schema(schema))


def conformed(table: pa.Table, schema: pa.Schema) -> pa.Table:
    return table.select(schema.names).cast(schema)


def bucket(key: Column | str, rows: int) -> Column:
    """Spread about `rows` rows over groups of many keys each, since a call costs far more than a row."""
    return F.pmod(F.xxhash64(key), F.lit(rows // ROWS_IN_A_BUCKET + 8))


def fixed(frame: DataFrame) -> DataFrame:
    """Compute `frame` once and keep it, on reliable storage if `spark.checkpoint.dir` names any."""
    is_reliable = frame.sparkSession.conf.get("spark.checkpoint.dir", None)
    return frame.checkpoint() if is_reliable else frame.localCheckpoint()


def numbered(frame: DataFrame, name: str, first: int = 0) -> tuple[DataFrame, int]:
    """Return `frame` with its rows counted in a new column, and how many there are. No shuffle is needed."""
    frame = fixed(frame.withColumn(name, F.monotonically_increasing_id()))
    partition = F.shiftright(F.col(name), _PARTITION_SHIFT).cast("int")
    sizes = dict(map(tuple, frame.groupBy(partition).count().collect()))
    starts = list(accumulate((sizes.get(at, 0) for at in range(max(sizes, default=0) + 1)), initial=first))
    start = F.get(F.lit(starts).cast("array<long>"), partition)
    return frame.withColumn(name, start + F.col(name) % (1 << _PARTITION_SHIFT)), starts[-1] - first
