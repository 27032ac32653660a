"""Adapting a profile to a file from a bounded sample, which depends on content and not on order."""

import json
import math

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samewise import _core
from samewise.spark.links import block_members, unpacked

MOST_ROWS = 400_000
SEEDS = 50_000


def calibrated(
    records: DataFrame, rows: int, units: DataFrame, profile_json: str, left_rows: int | None, one_to_one: bool
) -> tuple[str, DataFrame | None]:
    """Return the adapted profile, and `block_members` under it if they had to be found.

    A file of up to `MOST_ROWS` is its own sample, and gets the profile that one machine would give it.
    """

    def adapted(sample: pa.Table, profile_json: str) -> str:
        return _core.Outcome(unpacked(profile_json, sample, left_rows), None, [], one_to_one, True, None).profile_json()

    if rows <= MOST_ROWS:
        return adapted(_collected(records), profile_json), None

    # A fair sample shows which keys suit, but holds almost no duplicates. So the records that it meets are added.
    lot = F.xxhash64("hash")
    seeds, distinct = units.orderBy(lot, "row").limit(SEEDS), units.count()
    fair = _collected(seeds)
    profile_json = _core.profile_with_keys(unpacked(profile_json, fair, left_rows), one_to_one, distinct / len(fair))
    members = block_members(units, profile_json, left_rows)
    whole = members.where(F.col("count") <= _core.MAX_BLOCK)
    met = whole.join(whole.join(seeds, "row", "semi"), "block", "semi").select("row").union(seeds.select("row"))
    sample = _collected(units.join(met, "row", "semi").orderBy(lot, "row").limit(MOST_ROWS))

    profile = json.loads(adapted(sample, profile_json))
    # The sample has this share of the file's true pairs, and a much smaller one of all its pairs.
    true_share, share = 1 - (1 - len(fair) / distinct) ** 2, (len(sample) / distinct) ** 2
    for prior in ("prior", "related_prior"):
        profile[prior] += math.log2(min(1, share / true_share))
    profile["related_prior"] = max(profile["related_prior"], json.loads(profile_json)["related_prior"])
    return json.dumps(profile), members


def _collected(records: DataFrame) -> pa.Table:
    return records.select("row", "record").toArrow().sort_by("row")
