"""`dedupe`, `link` and `generate_keys` on Spark."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import NullType

from samewise import _core
from samewise.document import Node
from samewise.errors import DataError
from samewise.io.text import is_text
from samewise.matching.api import keying_matcher
from samewise.matching.columns import Columns
from samewise.matching.matcher import Matcher, key_parts, require_room
from samewise.matching.matches import SIDE, SIDES, pair_parts, stacked_schema
from samewise.matching.options import OptionSource
from samewise.matching.profile import Profile, ProfileSource, compiled
from samewise.spark.calibration import calibrated
from samewise.spark.components import components, with_components
from samewise.spark.frames import bucket, conformed, fixed
from samewise.spark.inputs import ROW, Side, kernel_for, read_sides
from samewise.spark.links import block_members, find_links, unpacked
from samewise.spark.spelling import spelled, text_behind, witnesses_of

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
) -> "Matches":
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
) -> "Matches":
    """As `samewise.link`."""
    matcher, one_to_one = Matcher(party, profile, options), Node(one_to_one, "one_to_one").flag()
    return _run(matcher, read_sides(matcher, [left, right], id, columns), one_to_one, cluster_column)


@dataclass(frozen=True)
class _Clustering:
    """What an executor needs to cluster a bucket of whole components.

    Attributes:
        id_witnesses: For each side, or `None` if it has no ids.
    """

    profile_json: str
    left_rows: int | None
    id_witnesses: Sequence[pa.ChunkedArray | None]
    leftovers: Sequence[Sequence[int]] | None

    def run(self, rows: pa.Table, links: pa.Table) -> tuple[_core.Outcome, list[pa.ChunkedArray]]:
        """Return the outcome for `rows`, which are sorted, and each side's ids."""
        on_left = len(rows) if self.left_rows is None else len(rows.filter(pc.field("row") < self.left_rows))
        parts = zip(SIDES[: len(self.id_witnesses)], [rows[:on_left], rows[on_left:]], strict=False)
        ids = [part[f"{side}_id"] for side, part in parts]
        ends = [pc.index_in(links[end], value_set=rows["row"]).cast(pa.int64()) for end in "ab"]
        texts = [
            None if front is None else text_behind(front, it) for it, front in zip(ids, self.id_witnesses, strict=True)
        ]
        return _core.clustered(unpacked(self.profile_json, rows, self.left_rows), ends, texts, self.leftovers), ids


class Matches:
    """The clusters that a run found, and the pairs behind them, as DataFrames. See `samewise.Matches`."""

    def __init__(
        self, sides: Sequence[Side], rows: DataFrame, links: DataFrame, clustering: _Clustering, cluster_column: str
    ) -> None:
        """`rows` and `links` have the `bucket` of their component."""
        self._sides = sides
        self._groups = rows.groupBy("bucket").cogroup(links.groupBy("bucket"))
        self._clustering = clustering
        self._cluster_column = cluster_column

    @cached_property
    def records(self) -> DataFrame:
        """The input with `cluster_id`. After `link`: the left rows and then the right, with `side`."""
        schema = pa.schema({ROW: pa.int64(), "cluster": pa.string()})
        clusters = self._by_bucket(
            lambda outcome, rows, _: pa.table([rows["row"], outcome.cluster_ids()], schema.names), schema
        )
        top = self._sides[0].top
        frame, names = (top.frame, top.names) if len(self._sides) == 1 else _stacked(self._sides)
        return frame.join(fixed(clusters), ROW).orderBy(ROW).drop(ROW).toDF(*names, self._cluster_column)

    @cached_property
    def pairs(self) -> DataFrame:
        """The `match` and `review` pairs, in no order."""

        def pairs_of(outcome: _core.Outcome, _: Any, ids: list[pa.ChunkedArray]) -> pa.Table:
            return pa.concat_tables(pair_parts(outcome, ids[0].take, ids[-1].take, 1))

        nothing = _core.Outcome(kernel_for(self._clustering.profile_json).prepare([[]], 1), None, [], False, False, 1)
        no_ids = [pa.chunked_array([], side.id_type) for side in self._sides]
        return self._by_bucket(pairs_of, pairs_of(nothing, None, no_ids).schema)

    @cached_property
    def profile(self) -> Profile:
        return compiled(self._clustering.profile_json)

    def _by_bucket(self, result: Callable[[_core.Outcome, pa.Table, Any], pa.Table], schema: pa.Schema) -> DataFrame:
        clustering = self._clustering

        def run(rows: pa.Table, links: pa.Table) -> pa.Table:
            rows = rows.sort_by("row")
            outcome, ids = clustering.run(rows, links)
            return conformed(result(outcome, rows, ids), schema)

        return self._groups.applyInArrow(run, from_arrow_schema(schema))

    def __repr__(self) -> str:
        return f"<samewise.spark.Matches of {sum(side.reading.rows for side in self._sides):,} rows>"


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
    clustering = _Clustering(profile_json, left_rows, fronts, leftovers)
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


def _stacked(sides: Sequence[Side]) -> tuple[DataFrame, list[str]]:
    """Return the rows of both sides with `ROW`, and the other columns' names, which Spark would confuse by case."""
    schema = stacked_schema([side.reading for side in sides])

    def column(side: Side, field: pa.Field) -> Column:
        top, name = side.top, field.name
        if name not in top.names:
            return F.lit(None)
        kinds = {it.top.spark_type(name) for it in sides if name in it.top.names} - {NullType()}
        if len(kinds) > 1 and is_text(field.type):
            return spelled(top.frame, top.readable(name), top.column_type(name))
        return top.as_given(name)

    left, right = (
        side.top.frame.select(
            ROW, *(column(side, it).alias(f"out{at}") for at, it in enumerate(schema)), F.lit(label).alias(SIDE)
        )
        for side, label in zip(sides, SIDES, strict=True)
    )
    return left.union(right), [*schema.names, SIDE]
