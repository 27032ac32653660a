"""`dedupe`, `link` and `generate_keys` on Spark."""

from collections.abc import Sequence
from functools import reduce

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samewise import _core
from samewise.document import Node
from samewise.errors import DataError
from samewise.matching.api import keying_matcher
from samewise.matching.columns import Columns
from samewise.matching.matcher import Matcher, key_parts, require_room
from samewise.matching.matches import SIDE, SIDES
from samewise.matching.options import OptionSource
from samewise.matching.profile import ProfileSource
from samewise.spark.calibration import calibrated
from samewise.spark.components import components, with_components
from samewise.spark.frames import bucket, fixed
from samewise.spark.inputs import Side, read_sides
from samewise.spark.links import block_members, find_links
from samewise.spark.matches import Clustering, Matches
from samewise.spark.spelling import witnesses_of

_PACKED = {"row": pa.int64(), "record": pa.binary(), "hash": pa.int64(), "differs_from_copies": pa.bool_()}


def generate_keys(
    data: DataFrame,
    party: str | None = None,
    key_profile: str | None = None,
    *,
    id: str | None = None,
    columns: Columns | None = None,
    profile: ProfileSource | None = None,
    options: OptionSource | None = None,
) -> DataFrame:
    """As `samewise.generate_keys`."""
    matcher = keying_matcher(party, key_profile, profile, options)
    (side,) = read_sides(matcher, [data], id, columns, fewest=1)

    def keys_of(records: _core.Prepared, batch: pa.Table) -> pa.Table:
        keys = pa.concat_tables(key_parts(records, 0, 1))
        return keys.append_column("id", batch["id"].take(keys["row"]))

    schema = pa.schema({"id": side.id_type, "keyvalue": pa.string(), "keypriority": pa.int64()})
    return side.with_records(matcher._for_inputs([side.reading]).profile_json(), keys_of, schema)


def dedupe(
    data: DataFrame,
    party: str | None = None,
    *,
    id: str | None = None,
    columns: Columns | None = None,
    profile: ProfileSource | None = None,
    options: OptionSource | None = None,
    cluster_column: str = "cluster_id",
) -> Matches:
    """As `samewise.dedupe`. Under one `profile` the two give the same clusters, cluster ids and pairs."""
    matcher = Matcher(party, profile, options)
    return _run(matcher, read_sides(matcher, [data], id, columns), False, cluster_column)


def link(
    left: DataFrame,
    right: DataFrame,
    party: str | None = None,
    one_to_one: bool = False,
    *,
    id: str | Sequence[str | None] | None = None,
    columns: Columns | Sequence[Columns | None] | None = None,
    profile: ProfileSource | None = None,
    options: OptionSource | None = None,
    cluster_column: str = "cluster_id",
) -> Matches:
    """As `samewise.link`."""
    matcher, one_to_one = Matcher(party, profile, options), Node(one_to_one, "one_to_one").flag()
    return _run(matcher, read_sides(matcher, [left, right], id, columns), one_to_one, cluster_column)


def _run(matcher: Matcher, sides: Sequence[Side], one_to_one: bool, cluster_column: str) -> Matches:
    readings = [side.reading for side in sides]
    require_room(readings, Node(cluster_column, "cluster_column").new_name([SIDE]))
    _require_room_in_any_case(sides, cluster_column)
    profile_json, rows = matcher._for_inputs(readings).profile_json(), sum(it.rows for it in readings)
    left_rows = readings[0].rows if len(sides) > 1 else None
    parts = (_packed(side, name, profile_json) for side, name in zip(sides, SIDES, strict=False))
    records = fixed(reduce(lambda left, right: left.unionByName(right, allowMissingColumns=True), parts))

    # Copies are set aside until the end, so that a million of them cost what one does.
    is_left = F.col("row") < (left_rows or 0)
    apart = F.when(F.col("differs_from_copies") | F.lit(one_to_one), F.col("row"))
    copies = records.groupBy("hash", "record", is_left, apart).agg(F.min("row").alias("row"))
    units = fixed(copies.select("row", "hash", "record"))

    members = None
    if matcher._calibrates:
        profile_json, members = calibrated(records, rows, units, profile_json, left_rows, one_to_one)
    if members is None:
        members = block_members(units, profile_json, left_rows)
    links = find_links(units, members, profile_json, left_rows)

    # Vertices are hashes, which brings every copy of a record to one task.
    labels = fixed(components(links.select(F.col("hash_a").alias("a"), F.col("hash_b").alias("b"))))
    bucketed = [
        with_components(frame, end, labels).withColumn("bucket", bucket("component", rows))
        for frame, end in [(records, "hash"), (links, "hash_a")]
    ]
    leftovers = _leftovers(links, readings[0].rows, readings[1].rows) if one_to_one else None
    fronts = [None if it.reading.id_column is None else witnesses_of(it.top.frame, it.ids, it.id_type) for it in sides]
    clustering = Clustering(profile_json, left_rows, fronts, leftovers)
    return Matches(sides, bucketed[0], bucketed[1], clustering, cluster_column)


def _require_room_in_any_case(sides: Sequence[Side], cluster_column: str) -> None:
    added = [cluster_column, *[SIDE] * (len(sides) > 1)]
    for at, new in enumerate(added):
        for name in [*added[:at], *(name for side in sides for name in side.top.names)]:
            if name.lower() == new.lower():
                raise DataError(
                    f"Spark ignores case, so it cannot tell the column {name!r} from {new!r}, which the result adds; "
                    "rename it"
                )


def _packed(side: Side, name: str, profile_json: str) -> DataFrame:
    def pack(records: _core.Prepared, batch: pa.Table) -> pa.Table:
        return pa.table({"row": batch["row"], f"{name}_id": batch["id"], **dict(_core.packed(records))})

    return side.with_records(profile_json, pack, pa.schema({**_PACKED, f"{name}_id": side.id_type}))


def _leftovers(links: DataFrame, left_rows: int, right_rows: int) -> list[list[int]]:
    matched = links.where("is_match").agg(F.count_distinct(F.least("a", "b")), F.count_distinct(F.greatest("a", "b")))
    return [[rows - it, rows] for rows, it in zip([left_rows, right_rows], matched.collect()[0], strict=True)]
