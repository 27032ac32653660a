"""A DataFrame as planning sees it: its headers, its types and its first values."""

import math
from functools import cached_property

import pyarrow as pa
from pyspark.errors import PySparkTypeError
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T
from pyspark.sql.pandas.types import to_arrow_type

from samewise.io.frames import Frame, first_values
from samewise.io.text import is_text

_TOP_ROWS = 4000
_MOST_VALUES = 500_000
_INK = r"(?U)[^\s\uFEFF]"
# A typed date has no layout to plan for, and nothing is inferred from the content of a nested column.
_SPELLED = (T.StringType, T.NumericType, T.BinaryType)


class Top(Frame):
    """Only a bounded number of values ever reaches the driver.

    Attributes:
        frame: The input with its columns named by position, since Spark reads syntax into a header and ignores case.
    """

    def __init__(self, frame: DataFrame) -> None:
        if not isinstance(frame, DataFrame):
            kind = f"{type(frame).__module__}.{type(frame).__name__}".removeprefix("builtins.")
            raise TypeError(f"samewise.spark takes a pyspark.sql.DataFrame, not {kind}")
        self.names = frame.columns
        self.frame = frame.toDF(*(f"in{at}" for at in range(len(self.names))))
        self._types = {field.name: field.dataType for field in frame.schema}

    def as_given(self, name: str) -> Column:
        return F.col(f"in{self.names.index(name)}")

    def readable(self, name: str) -> Column:
        """An instant would reach the kernel in UTC, where a birthday east of Greenwich is the day before."""
        if isinstance(self._types[name], T.TimestampType):
            return self.as_given(name).cast(T.TimestampNTZType())
        return self.for_arrow(name)

    def for_arrow(self, name: str) -> Column:
        """A type that Arrow lacks, such as an interval of months, is text."""
        return self.as_given(name).cast("string") if is_text(self.column_type(name)) else self.as_given(name)

    def spark_type(self, name: str) -> T.DataType:
        return self._types[name]

    def column_type(self, name: str) -> pa.DataType:
        try:
            return to_arrow_type(self._types[name], timezone="UTC")
        except PySparkTypeError:
            return pa.string()

    def filled(self, name: str) -> DataFrame:
        """Return the rows in which a column is not blank."""
        values = self.as_given(name)
        is_float = pa.types.is_floating(self.column_type(name))
        return self.frame.where(
            ~F.isnan(values) & values.isNotNull() if is_float else values.cast("string").rlike(_INK)
        )

    def top(self, name: str, rows: int) -> pa.ChunkedArray:
        return self._top[name].slice(0, rows) if name in self._top else pa.chunked_array([], pa.null())

    def first_values(self, name: str, count: int) -> list[str]:
        top = self.top(name, _TOP_ROWS)
        values = first_values(top, count)
        if len(values) == count or len(top) < _TOP_ROWS:
            return values
        return first_values(self._taken(self.filled(name), [name])[name], count)

    def column(self, name: str) -> pa.ChunkedArray:
        """Return the values in their proportions and in no order, for a vote on what they are."""
        counts = self.frame.groupBy(self.for_arrow(name).alias("value")).count().dropna()
        values, times = counts.orderBy(F.desc("count"), "value").limit(_MOST_VALUES).toArrow().columns
        share = min(1, _MOST_VALUES / (sum(counted := times.to_pylist()) or 1))
        rows = [at for at, count in enumerate(counted) for _ in range(math.ceil(count * share))]
        return values.take(pa.array(rows, pa.int64()))

    @cached_property
    def _top(self) -> dict[str, pa.ChunkedArray]:
        return self._taken(self.frame, [name for name in self.names if isinstance(self._types[name], _SPELLED)])

    def _taken(self, frame: DataFrame, names: list[str]) -> dict[str, pa.ChunkedArray]:
        # `limit` may take its rows from any partition. `take` goes in order, and reads no more than it needs.
        rows = frame.select(*map(self.as_given, names)).take(_TOP_ROWS)
        return {it: pa.chunked_array([[row[at] for row in rows]], self.column_type(it)) for at, it in enumerate(names)}
