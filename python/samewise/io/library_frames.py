"""The tables of Python, Polars and pandas, which are converted to Arrow a column at a time."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any

import pyarrow as pa

from samewise.errors import DataError
from samewise.io.columns import is_instance, to_column
from samewise.io.frame import Layout, MemoryFrame


class ColumnsFrame(MemoryFrame):
    """Python values by column name."""

    def __init__(self, columns: Mapping[Any, Any]) -> None:
        super().__init__([str(name) for name in columns])
        self._values = {str(name): list(it) if isinstance(it, Iterator) else it for name, it in columns.items()}
        self._arrow = {name: to_column(values, keep_zones=True) for name, values in self._values.items()}
        if len(lengths := sorted({len(column) for column in self._arrow.values()})) > 1:
            raise DataError(f"the columns differ in length, from {lengths[0]:,} to {lengths[-1]:,} values")

    def _stored(self, name: str) -> pa.ChunkedArray:
        stored = self._arrow[name]
        return to_column(self._values[name]) if pa.types.is_timestamp(stored.type) else stored

    def assemble(self, layout: Layout) -> Any:
        return pa.table({name: self._arrow[it] if isinstance(it, str) else it for name, it in layout})


class PolarsFrame(MemoryFrame):
    def __init__(self, frame: Any) -> None:
        self._is_lazy = is_instance(frame, "polars", "LazyFrame")
        self._frame = frame.collect() if self._is_lazy else frame
        super().__init__(self._frame.columns)

    def _stored(self, name: str) -> pa.ChunkedArray:
        return to_column(self._frame[name])

    def top(self, name: str, rows: int) -> pa.ChunkedArray:
        return self._usable(name, to_column(self._frame[name].head(rows)))

    def _usable(self, name: str, stored: pa.ChunkedArray) -> pa.ChunkedArray:
        """Polars has checked its text."""
        return stored if pa.types.is_string_view(stored.type) else super()._usable(name, stored)

    def assemble(self, layout: Layout) -> Any:
        new = pa.table({name: column for name, column in layout if not isinstance(column, str)})
        converted = sys.modules["polars"].from_arrow(new, rechunk=False)
        series = {name: self._frame[it] if isinstance(it, str) else converted[name] for name, it in layout}
        return self._as_given(sys.modules["polars"].DataFrame(series))

    def wrap(self, table: pa.Table) -> Any:
        return self._as_given(sys.modules["polars"].from_arrow(table, rechunk=False))

    def _as_given(self, frame: Any) -> Any:
        return frame.lazy() if self._is_lazy else frame


class PandasFrame(MemoryFrame):
    """Only the columns that are read are converted, so the others keep their dtype, and the index stays."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame
        super().__init__([str(label) for label in frame.columns])
        self._labels = dict(zip(self.names, frame.columns, strict=True))
        self.index_names = [it for it in frame.index.names if isinstance(it, str) and it not in self._labels]

    def _stored(self, name: str) -> pa.ChunkedArray:
        if name in self.index_names:
            return to_column(self._frame.index.get_level_values(name).to_series())
        return to_column(self._frame[self._labels[name]])

    def top(self, name: str, rows: int) -> pa.ChunkedArray:
        return self._usable(name, to_column(self._frame[self._labels[name]].iloc[:rows]))

    def assemble(self, layout: Layout) -> Any:
        # A repeated index label would make pandas join rows, so they are placed by position.
        plain = self._frame.reset_index(drop=True)
        series = {
            self._labels.get(name, name): plain[self._labels[it]] if isinstance(it, str) else it.to_pandas()
            for name, it in layout
        }
        result = sys.modules["pandas"].DataFrame(series, copy=False).set_axis(self._frame.index)
        if result.columns.nlevels == self._frame.columns.nlevels:
            result.columns.names = self._frame.columns.names
        return result

    def wrap(self, table: pa.Table) -> Any:
        frame = table.to_pandas()
        # Whole numbers with gaps would become floats, which round a long id.
        for name, column in zip(table.column_names, table.columns, strict=True):
            if pa.types.is_integer(column.type) and column.null_count:
                nullable = sys.modules["pandas"].api.types.pandas_dtype(str(column.type).title().replace("Ui", "UI"))
                frame[name] = column.to_pandas(types_mapper={column.type: nullable}.get)
        return frame


def transposed(rows: Sequence[dict[Any, Any]]) -> dict[Any, list[Any]]:
    names: dict[Any, Any] = {}
    for row in rows:
        names |= row
    return {name: list(map(dict.get, rows, repeat(name))) for name in names}
