"""A DataFrame's columns mapped to attributes, and its records prepared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samewise import _core
from samewise.errors import DataError
from samewise.io.frames import to_frame
from samewise.io.text import as_text
from samewise.matching.inputs import DATES, Input, date_orders, id_candidates
from samewise.matching.matcher import Matcher
from samewise.matching.serial_dates import holds_serials, is_number
from samewise.spark.frames import column, mapped, numbered

ROW = "_samewise_row"
_TOP_ROWS = 10_000
_MOST_SERIALS = 200_000


@dataclass(frozen=True)
class Side:
    """One input.

    Attributes:
        frame: The input with `ROW`, which counts on from `first_row`.
        reading: How it is read. Its own frame has the columns and no rows, so it can go to the executors.
    """

    frame: DataFrame
    first_row: int
    reading: Input

    @property
    def ids(self) -> Any:
        return F.col(ROW) - self.first_row if self.reading.id_column is None else column(self.reading.id_column)

    @property
    def id_type(self) -> pa.DataType:
        return pa.int64() if self.reading.id_column is None else self.reading.frame.column_type(self.reading.id_column)

    def with_records(
        self, profile_json: str, kernel: Callable[[_core.Prepared, pa.Table], pa.Table], schema: pa.Schema
    ) -> DataFrame:
        """Run `kernel` on the prepared records of each batch, and a table of their `row` and `id`."""
        reading, names = self.reading, list(self.reading.columns)

        def run(batch: pa.Table) -> pa.Table:
            cells = reading.cells(to_frame(batch.select(range(2, batch.num_columns)).rename_columns(names)))
            return kernel(kernel_for(profile_json).prepare([[(cells, len(batch))]], 1), batch.select([0, 1]))

        values = (column(name).alias(f"_{at}") for at, name in enumerate(names))
        return mapped(self.frame.select(F.col(ROW).alias("row"), self.ids.alias("id"), *values), run, schema)


@lru_cache(maxsize=4)
def kernel_for(profile_json: str) -> _core.Matcher:
    """Each executor process compiles a profile once."""
    return _core.Matcher(profile_json)


def read_sides(matcher: Matcher, frames: Sequence[DataFrame], id: Any, columns: Any, fewest: int = 2) -> list[Side]:
    """Columns are mapped from the headers and the first rows. Ids and dates are judged on all rows."""
    for frame in frames:
        if not isinstance(frame, DataFrame):
            raise TypeError(f"samewise.spark takes a Spark DataFrame, not {type(frame).__name__}")
    tops = matcher._inputs([frame.limit(_TOP_ROWS).toArrow() for frame in frames], id, columns, None, fewest)
    sides: list[Side] = []
    for frame, top, given in zip(frames, tops, id if isinstance(id, list | tuple) else [id] * 2, strict=False):
        first_row = sum(side.reading.rows for side in sides)
        frame, rows = numbered(frame, ROW, first_row)
        reading = top if rows == top.rows else _for_all_rows(frame, replace(top, rows=rows), given, matcher)
        empty = pa.table({name: pa.array([], top.frame.column_type(name)) for name in top.frame.names})
        sides.append(Side(frame, first_row, replace(reading, frame=to_frame(empty))))
    return sides


def _for_all_rows(frame: DataFrame, top: Input, id: str | None, matcher: Matcher) -> Input:
    candidates = id_candidates(top.frame, top.columns) if id is None else [str(top.id_column)]
    id_column = next((name for name in candidates if _distinct_ids(frame, name) == top.rows), None)
    if id is not None and id_column is None:
        raise DataError(f"{top.label}: the id column {id!r} has missing or repeated ids; every row needs its own")
    dates = [name for name, attribute in top.columns.items() if attribute in DATES]
    votes = {name: _date_votes(frame, name) for name in dates if matcher._infers_dates}
    numeric = [it for it in dates if top.columns[it] == "dob" and all(map(is_number, top.frame.first_values(it, 1)))]
    values = {name: frame.select(column(name)).distinct().limit(_MOST_SERIALS).toArrow()[0] for name in numeric}
    serial = frozenset(name for name in numeric if holds_serials(values[name]))
    return replace(top, id_column=id_column, day_first=date_orders(votes), serial_dates=serial)


def _distinct_ids(frame: DataFrame, name: str) -> int:
    ids = frame.select(column(name).alias("id"))
    return ids.where(F.col("id").cast("string").rlike(r"\S")).distinct().count()


def _date_votes(frame: DataFrame, name: str) -> list[int]:
    schema = pa.schema(dict.fromkeys(["day", "month", "year"], pa.int64()))

    def count(batch: pa.Table) -> pa.Table:
        return pa.table([[it] for it in _core.date_votes(as_text(batch[0]), 1)], schema)

    return list(mapped(frame.select(column(name)), count, schema).groupBy().sum().collect()[0])
