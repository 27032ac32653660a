"""From distinct records to the links between them: blocks are counted, and then compared in buckets."""

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samewise import _core
from samewise.matching.stored_keys import REACH
from samewise.spark.frames import bucket, fixed, grouped, mapped, numbered
from samewise.spark.inputs import kernel_for
from samewise.spark.joins import with_counts

_MEMBERS = pa.schema({"row": pa.int64(), "block": pa.int64()})
_PLACED = pa.schema(
    {"block": pa.int64(), "place": pa.string(), "row": pa.int64(), "hash": pa.int64(), "record": pa.binary()}
)
_LINKS = pa.schema({**dict.fromkeys(["a", "b", "hash_a", "hash_b"], pa.int64()), "is_match": pa.bool_()})
_STRETCH = 4096


def unpacked(profile_json: str, rows: pa.Table, left_rows: int | None) -> _core.Prepared:
    """`rows` are sorted by `row`. In a link, those below `left_rows` are the left input's."""
    on_left = None if left_rows is None else pc.sum(pc.less(rows["row"], left_rows), min_count=0).as_py()
    return _core.unpacked(kernel_for(profile_json), rows["record"].cast(pa.binary()), on_left)


def block_members(units: DataFrame, profile_json: str, left_rows: int | None) -> DataFrame:
    """Return `row`, `block` and its `count` for each block that makes a pair. No record moves until that is known."""

    def blocks_of(batch: pa.Table) -> pa.Table:
        found = dict(_core.record_blocks(unpacked(profile_json, batch, None)))
        return pa.table({"row": batch["row"].take(found["at"]), "block": found["block"]})

    members = mapped(units.select("row", "record"), blocks_of, _MEMBERS)
    blocks = members.groupBy("block").agg(
        F.count("*").alias("count"), F.min("row").alias("low"), F.max("row").alias("high")
    )
    pairs = F.col("count") > 1 if left_rows is None else (F.col("low") < left_rows) & (F.col("high") >= left_rows)
    return fixed(with_counts(members, blocks.where(pairs).select("block", "count"), ["block"]))


def find_links(units: DataFrame, members: DataFrame, profile_json: str, left_rows: int | None) -> DataFrame:
    """Return each link once: the rows `a` and `b`, their records' hashes, and `is_match`."""
    is_oversized = F.col("count") > _core.MAX_BLOCK
    counts = dict(map(tuple, members.groupBy(is_oversized).count().collect()))
    placed = members.join(units, "row")
    blocks = placed.where(~is_oversized).select("block", "row", "hash", "record")
    if counts.get(True):
        blocks = blocks.unionByName(_stretches(placed.where(is_oversized), profile_json))

    def compare(rows: pa.Table) -> pa.Table:
        rows = rows.sort_by("row")
        found = dict(_core.block_links(unpacked(profile_json, rows, left_rows), rows["block"]))
        ends = [rows[name].take(found[end]) for name in ("row", "hash") for end in "ab"]
        return pa.table([*ends, found["is_match"]], _LINKS)

    return fixed(grouped(blocks, bucket("block", sum(counts.values())), compare, _LINKS).distinct())


def _stretches(oversized: DataFrame, profile_json: str) -> DataFrame:
    """Sort oversized blocks across all tasks, and cut them into short ones that overlap by a window's reach."""

    def with_places(batch: pa.Table) -> pa.Table:
        return batch.append_column("place", pa.array(_core.places(unpacked(profile_json, batch, None)), pa.string()))

    placed = mapped(oversized.select("block", "row", "hash", "record"), with_places, _PLACED)
    ranked, _ = numbered(placed.orderBy("block", "place", "row").drop("place"), "rank")
    stretches = F.array_distinct(F.array(*(F.floor((F.col("rank") + it) / _STRETCH) for it in (0, REACH))))
    cut = ranked.withColumn("stretch", F.explode(stretches))
    # The sign tells the kernel to keep to the window, however short the stretch.
    return cut.select(
        F.xxhash64("block", "stretch").bitwiseOR(F.lit(-(1 << 63))).alias("block"), "row", "hash", "record"
    )
