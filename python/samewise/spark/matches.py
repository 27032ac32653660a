"""What `dedupe` and `link` return on Spark. Components are clustered when a result is first asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import NullType

from samewise import _core
from samewise.io.text import is_text
from samewise.matching.matches import SIDE, SIDES, pair_parts, stacked_schema
from samewise.matching.profile import Profile, compiled
from samewise.spark.frames import conformed, fixed
from samewise.spark.inputs import ROW, Side, kernel_for
from samewise.spark.links import unpacked
from samewise.spark.spelling import spelled, text_behind


@dataclass(frozen=True)
class Clustering:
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
        self, sides: Sequence[Side], rows: DataFrame, links: DataFrame, clustering: Clustering, cluster_column: str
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
