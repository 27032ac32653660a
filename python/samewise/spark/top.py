"""A DataFrame as planning sees it: its headers, its types and its first values."""

import math
from functools import cached_property

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T
from pyspark.sql.pandas.types import to_arrow_type

from samewise.io.frames import Frame, first_values

_TOP_ROWS = 4000
_MOST_VALUES = 500_000
# A typed date has no layout to plan for, and nothing is inferred from the content of a nested column.
_SPELLED = (T.StringType, T.NumericType, T.BinaryType)


class Top(Frame):
    """Only a bounded number of values ever reaches the driver.

    Attributes:
        frame: The input with its columns named by position, since Spark reads syntax into a header and ignores case.
    """

    def __init__(self, frame: DataFrame) -> None:
        self.names = frame.columns
        self.frame = frame.toDF(*(f"in{at}" for at in range(len(self.names))))
        self._types = {field.name: field.dataType for field in frame.schema}

    def as_given(self, name: str) -> Column:
        return F.col(f"in{self.names.index(name)}")

    def readable(self, name: str) -> Column:
        """An instant would reach the kernel in UTC, where a birthday east of Greenwich is the day before."""
        is_instant = isinstance(self._types[name], T.TimestampType)
        return self.as_given(name).cast(T.TimestampNTZType()) if is_instant else self.as_given(name)

    def column_type(self, name: str) -> pa.DataType:
        return to_arrow_type(self._types[name], timezone="UTC")

    def top(self, name: str, rows: int) -> pa.ChunkedArray:
        return self._top[name].slice(0, rows) if name in self._top else pa.chunked_array([], pa.null())

    def first_values(self, name: str, count: int) -> list[str]:
        top = self.top(name, _TOP_ROWS)
        values = first_values(top, count)
        if len(values) == count or len(top) < _TOP_ROWS:
            return values
        filled = self.frame.where(self.as_given(name).cast("string").rlike(r"(?U)[^\s\uFEFF]"))
        return first_values(self._taken(filled, [name])[name], count)

    def column(self, name: str) -> pa.ChunkedArray:
        """Return the values in their proportions and in no order, which settles a tie between layouts of dates."""
        counts = self.frame.groupBy(self.as_given(name).alias("value")).count().dropna()
        values, times = counts.orderBy(F.desc("count"), "value").limit(_MOST_VALUES).toArrow().columns
        share = min(1, _MOST_VALUES / sum(counted := times.to_pylist()))
        return values.take([at for at, count in enumerate(counted) for _ in range(math.ceil(count * share))])

    @cached_property
    def _top(self) -> dict[str, pa.ChunkedArray]:
        return self._taken(self.frame, [name for name in self.names if isinstance(self._types[name], _SPELLED)])

    def _taken(self, frame: DataFrame, names: list[str]) -> dict[str, pa.ChunkedArray]:
        # `limit` may take its rows from any partition. `take` goes in order, and reads no more than it needs.
        rows = frame.select(*map(self.as_given, names)).take(_TOP_ROWS)
        return {it: pa.chunked_array([[row[at] for row in rows]], self.column_type(it)) for at, it in enumerate(names)}
