"""A DataFrame's columns mapped to attributes, and its records prepared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from samewise import _core
from samewise.errors import DataError
from samewise.io.frames import Frame, to_frame
from samewise.matching.arrays import cell_text
from samewise.matching.inputs import DATES, Input, date_orders, id_candidates
from samewise.matching.matcher import Matcher
from samewise.matching.serial_dates import holds_serials, is_number
from samewise.spark.frames import mapped, numbered
from samewise.spark.top import Top

ROW = "_samewise_row"
_MOST_SERIALS = 200_000


@dataclass(frozen=True)
class Side:
    """One input.

    Attributes:
        top: The input. Its frame has `ROW`, which counts on from `first_row`.
        reading: How it is read. Its own frame has the columns and no rows, so it can go to the executors.
    """

    top: Top
    first_row: int
    reading: Input

    @property
    def ids(self) -> Column:
        name = self.reading.id_column
        return F.col(ROW) - self.first_row if name is None else self.top.for_arrow(name)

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

        values = (self.top.readable(name).alias(f"_{at}") for at, name in enumerate(names))
        return mapped(self.top.frame.select(F.col(ROW).alias("row"), self.ids.alias("id"), *values), run, schema)


@lru_cache(maxsize=4)
def kernel_for(profile_json: str) -> _core.Matcher:
    """Each executor process compiles a profile once."""
    return _core.Matcher(profile_json)


class _Mapped(Top):
    """Shows `read_input` what it takes to map the columns, and then no rows. Spark judges the ids and the dates."""

    def first_values(self, name: str, count: int) -> list[str]:
        return [value for (value,) in self.filled(name).select(self.as_given(name).cast("string")).take(count)]

    def holding(self, names: Sequence[str]) -> Frame:
        return to_frame(pa.table({name: pa.nulls(0, self.column_type(name)) for name in self.names}))


def read_sides(matcher: Matcher, frames: Sequence[DataFrame], id: Any, columns: Any, fewest: int = 2) -> list[Side]:
    """Everything is judged on all rows, so their order changes nothing."""
    tops = list(map(_Mapped, frames))
    readings = matcher._inputs(tops, id, columns, None, fewest)
    sides: list[Side] = []
    for top, reading, given in zip(tops, readings, id if isinstance(id, list | tuple) else [id] * 2, strict=False):
        first_row = sum(side.reading.rows for side in sides)
        top.frame, rows = numbered(top.frame, ROW, first_row)
        sides.append(Side(top, first_row, _for_all_rows(top, replace(reading, rows=rows), given, matcher)))
    return sides


def _for_all_rows(top: Top, reading: Input, id: str | None, matcher: Matcher) -> Input:
    columns = reading.columns
    candidates = id_candidates(top, columns) if id is None else [str(reading.id_column)]
    id_column = next((name for name in candidates if _distinct_ids(top, name) == reading.rows), None)
    if id is not None and id_column is None:
        raise DataError(f"{reading.label}: the id column {id!r} has missing or repeated ids; every row needs its own")
    dates = [name for name, attribute in columns.items() if attribute in DATES]
    votes = {name: _date_votes(top, name) for name in dates if matcher._infers_dates}
    serial = frozenset(name for name in dates if columns[name] == "dob" and _holds_serials(top, name))
    return replace(reading, id_column=id_column, day_first=date_orders(votes), serial_dates=serial)


def _distinct_ids(top: Top, name: str) -> int:
    return top.filled(name).select(top.for_arrow(name)).distinct().count()


def _holds_serials(top: Top, name: str) -> bool:
    if not any(map(is_number, top.first_values(name, 1))):
        return False
    return holds_serials(top.frame.select(top.readable(name)).distinct().limit(_MOST_SERIALS).toArrow()[0])


def _date_votes(top: Top, name: str) -> list[int]:
    schema = pa.schema(dict.fromkeys(["day", "month", "year"], pa.int64()))

    def count(batch: pa.Table) -> pa.Table:
        return pa.table([[it] for it in _core.date_votes(cell_text(batch[0]), 1)], schema)

    return [it or 0 for it in mapped(top.frame.select(top.readable(name)), count, schema).groupBy().sum().collect()[0]]
