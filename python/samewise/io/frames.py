"""A caller's table behind one interface, and results handed back as the caller's kind of table."""

import os
import re
import sys
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, repeat
from typing import Any

import pyarrow as pa

from samewise import _core
from samewise.errors import DataError
from samewise.io.columns import is_instance, to_column
from samewise.io.headers import look_like_data, tidy_header
from samewise.io.options import ReadOptions
from samewise.io.reader import open_source
from samewise.io.source import Progress, ReaderSource, Source
from samewise.io.spool import SpooledSource
from samewise.io.text import as_text
from samewise.wording import quoted

SMALL_BYTES = 256 << 20
"""Up to this, holding a table costs little and saves reading it again."""

Layout = Sequence[tuple[str, pa.ChunkedArray | str]]
"""The columns of a result by name: each is new, or is the name of an input column that passes through."""


class Frame(ABC):
    names: list[str]
    delimiter: str | None = None
    index_names: Sequence[str] = ()
    is_loaded = True

    @property
    def readable_names(self) -> list[str]:
        """What `column` takes: the named levels of a pandas index, and the columns."""
        return [*self.index_names, *self.names]

    @abstractmethod
    def column(self, name: str) -> pa.ChunkedArray: ...

    def name_for(self, header: str) -> str:
        """Return the name of the column that a config calls `header`. The reader tidies headers; a config does not."""
        return header if header in self.names else tidy_header(header)

    def first_values(self, name: str, count: int) -> list[str]:
        """Return the first `count` values of a column that are not blank, as text."""
        return first_values(self.column(name), count)

    def column_type(self, name: str) -> pa.DataType:
        return self.column(name).type

    def top(self, name: str, rows: int) -> pa.ChunkedArray:
        return self.column(name).slice(0, rows)

    def loaded(self) -> "Frame":
        """Return a frame whose columns are in memory."""
        return self

    def loaded_if_small(self, progress: Progress | None = None) -> "Frame":
        """As `loaded`, except that a large file is left to be read in parts."""
        return self

    def holding(self, names: Sequence[str]) -> "Frame":
        """Return a frame with at least these columns in memory."""
        return self

    def likely_rows(self) -> int:
        """Exact for a frame in memory."""
        return len(self.column(self.names[0])) if self.names else 0

    def share_of(self, rows: int) -> float:
        """Return about what fraction of the frame `rows` rows are."""
        return min(rows / max(self.likely_rows(), 1), 1)

    def parts(self) -> Iterator["Frame"]:
        """Yield the rows in order, as one frame in memory or more. A file is read again each time."""
        yield self

    def assemble(self, layout: Layout) -> Any:
        """Return a table of the caller's kind, with the input's rows."""
        return self.loaded().assemble(layout)

    def assemble_arrow(self, layout: Layout) -> pa.Table:
        """As `assemble`, but always a PyArrow table."""
        return pa.table({name: self.column(it) if isinstance(it, str) else it for name, it in layout})

    def wrap(self, table: pa.Table) -> Any:
        """Return a table that does not share the input's rows, in the caller's kind."""
        return table


def to_frame(data: Any, options: ReadOptions | None = None, *, whole: bool = False) -> Frame:
    """Accept a path, a list of dicts, a dict of columns, or a PyArrow, Polars, pandas or DuckDB table.

    A large reader is spooled, unless the `whole` input is wanted in memory.
    """
    if isinstance(data, str | os.PathLike):
        data = open_source(data, options or ReadOptions())
    if isinstance(data, pa.RecordBatchReader) and not whole:
        data = _FileFrame(ReaderSource(data)).loaded_if_small()
    frame = data if isinstance(data, Frame) else _frame_for(data)
    if repeated := [name for name, count in Counter(frame.names).items() if count > 1]:
        if look_like_data(frame.names):
            raise DataError("two columns have the same name, and the names look like data; give each column a name")
        raise DataError(f"more than one column is named {quoted(repeated)}; rename or drop the others")
    if re.search("[\ud800-\udfff]", "".join(frame.names)):
        raise DataError("a column's name holds half of a character; rename it")
    return frame.loaded() if whole else frame


def first_values(column: pa.ChunkedArray, count: int) -> list[str]:
    # Spelling a typed column is slow, so the top is tried first.
    values = _core.first_values(as_text(column.slice(0, 4 * count)), count)
    return values if len(values) == count else _core.first_values(as_text(column), count)


def _frame_for(data: Any) -> Frame:
    if isinstance(data, Source):
        return _FileFrame(data)
    if is_instance(data, "pyspark.sql", "DataFrame") or is_instance(data, "pyspark.pandas", "DataFrame"):
        raise TypeError(
            "this would collect a Spark DataFrame onto the driver; use samewise.spark, "
            "or pass its toArrow() if it fits on one machine"
        )
    if is_instance(data, "pandas", "DataFrame"):
        return _PandasFrame(data)
    if is_instance(data, "polars", "DataFrame") or is_instance(data, "polars", "LazyFrame"):
        return _PolarsFrame(data)
    if is_instance(data, "duckdb", "DuckDBPyRelation"):
        return _DuckDBFrame(pa.table(data))
    if isinstance(data, pa.Table):
        return _ArrowFrame(data)
    if hasattr(data, "__arrow_c_stream__") and pa.types.is_struct((rows := pa.chunked_array(data)).type):
        return _ArrowFrame(pa.Table.from_arrays(rows.flatten(), schema=pa.schema(rows.type)))
    if isinstance(data, Sequence) and not isinstance(data, bytes):
        kinds = set(map(type, data))
        if all(issubclass(kind, Mapping) for kind in kinds):
            return _ColumnsFrame(_transposed(data if kinds == {dict} else list(map(dict, data))))
    if isinstance(data, Mapping):
        return _ColumnsFrame(data)
    raise TypeError(
        f"expected a path, a list of dicts, or a PyArrow, Polars, pandas or DuckDB table, not {type(data).__name__}"
    )


def _transposed(rows: Sequence[dict[Any, Any]]) -> dict[Any, list[Any]]:
    names: dict[Any, Any] = {}
    for row in rows:
        names |= row
    return {name: list(map(dict.get, rows, repeat(name))) for name in names}


class _ArrowFrame(Frame):
    def __init__(self, table: pa.Table) -> None:
        self.names = table.column_names
        self._table = table

    def column(self, name: str) -> pa.ChunkedArray:
        return self._table.column(name)

    def assemble(self, layout: Layout) -> Any:
        return self.wrap(self.assemble_arrow(layout))

    def assemble_arrow(self, layout: Layout) -> pa.Table:
        schema = self._table.schema
        fields = [schema.field(it).with_name(name) if isinstance(it, str) else (name, it.type) for name, it in layout]
        columns = [self.column(it) if isinstance(it, str) else it for _, it in layout]
        return pa.Table.from_arrays(columns, schema=pa.schema(fields))


class _ColumnsFrame(Frame):
    """Python values by column name."""

    def __init__(self, columns: Mapping[Any, Any]) -> None:
        self.names = [str(name) for name in columns]
        self._values = {str(name): list(it) if isinstance(it, Iterator) else it for name, it in columns.items()}
        self._stored = {name: to_column(values, keep_zones=True) for name, values in self._values.items()}
        if len(lengths := sorted({len(column) for column in self._stored.values()})) > 1:
            raise DataError(f"the columns differ in length, from {lengths[0]:,} to {lengths[-1]:,} values")

    def column(self, name: str) -> pa.ChunkedArray:
        stored = self._stored[name]
        return to_column(self._values[name]) if pa.types.is_timestamp(stored.type) else stored

    def assemble(self, layout: Layout) -> Any:
        return pa.table({name: self._stored[it] if isinstance(it, str) else it for name, it in layout})


class _DuckDBFrame(_ArrowFrame):
    def wrap(self, table: pa.Table) -> Any:
        return sys.modules["duckdb"].from_arrow(table)


class _FileFrame(Frame):
    """A file, of which no more is read or held than is asked for."""

    is_loaded = False

    def __init__(self, source: Source, held: pa.Table | None = None, likely_rows: int | None = None) -> None:
        self.names = source.schema.names
        self.delimiter = source.delimiter
        self._source = source
        self._held = held
        self._likely_rows = likely_rows

    def column(self, name: str) -> pa.ChunkedArray:
        return (self._held if self._held is not None and name in self._held.schema.names else self._read([name]))[name]

    def column_type(self, name: str) -> pa.DataType:
        return self._source.schema.field(name).type

    def top(self, name: str, rows: int) -> pa.ChunkedArray:
        return self._source.head(rows)[name]

    def first_values(self, name: str, count: int) -> list[str]:
        values: list[str] = []
        for batch in self._source.batches():
            values += first_values(to_column(batch.column(name)), count - len(values))
            if len(values) == count:
                break
        return values

    def loaded(self) -> Frame:
        return _ArrowFrame(self._source.read())

    def loaded_if_small(self, progress: Progress | None = None) -> Frame:
        if self._likely_rows is not None:
            return self
        source, parts, size = self._source, [], 0
        reading = source.parts()
        for part, done in reading:
            parts.append(part)
            size += part.nbytes
            # Judged from the fraction read, so that little of a large file is read for nothing.
            if done < 1 and size >= SMALL_BYTES * (done or 1):
                if source.is_repeatable:
                    rows = sum(map(len, parts))
                    return _FileFrame(source, likely_rows=round(rows / done) if done else rows)
                spooled = SpooledSource(source.name, source.schema, chain(parts, (it for it, _ in reading)))
                return _FileFrame(spooled, likely_rows=spooled.rows)
            if progress:
                progress(done)
        return _ArrowFrame(pa.concat_tables(parts))

    def holding(self, names: Sequence[str]) -> Frame:
        held = self._read(names)
        return _FileFrame(self._source, held, held.num_rows)

    def likely_rows(self) -> int:
        return self._read([]).num_rows if self._likely_rows is None else self._likely_rows

    def parts(self) -> Iterator[Frame]:
        return (_ArrowFrame(table) for table, _ in self._source.parts())

    def _read(self, names: Sequence[str]) -> pa.Table:
        batches = [batch.select(names) for batch in self._source.batches()]
        return pa.Table.from_batches(batches, pa.schema(map(self._source.schema.field, names)))


class _PolarsFrame(Frame):
    def __init__(self, frame: Any) -> None:
        self._is_lazy = is_instance(frame, "polars", "LazyFrame")
        self._frame = frame.collect() if self._is_lazy else frame
        self.names = self._frame.columns

    def column(self, name: str) -> pa.ChunkedArray:
        return to_column(self._frame[name])

    def top(self, name: str, rows: int) -> pa.ChunkedArray:
        return to_column(self._frame[name].head(rows))

    def assemble(self, layout: Layout) -> Any:
        new = pa.table({name: column for name, column in layout if not isinstance(column, str)})
        converted = sys.modules["polars"].from_arrow(new, rechunk=False)
        series = {name: self._frame[it] if isinstance(it, str) else converted[name] for name, it in layout}
        return self._as_given(sys.modules["polars"].DataFrame(series))

    def wrap(self, table: pa.Table) -> Any:
        return self._as_given(sys.modules["polars"].from_arrow(table, rechunk=False))

    def _as_given(self, frame: Any) -> Any:
        return frame.lazy() if self._is_lazy else frame


class _PandasFrame(Frame):
    """Only the columns that are read are converted, so the others keep their dtype, and the index stays."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame
        self.names = [str(label) for label in frame.columns]
        self._labels = dict(zip(self.names, frame.columns, strict=True))
        self.index_names = [it for it in frame.index.names if isinstance(it, str) and it not in self._labels]
        self._converted: dict[str, pa.ChunkedArray] = {}

    def column(self, name: str) -> pa.ChunkedArray:
        if name not in self._converted:
            in_index = name in self.index_names
            values = (
                self._frame.index.get_level_values(name).to_series() if in_index else self._frame[self._labels[name]]
            )
            self._converted[name] = to_column(values)
        return self._converted[name]

    def top(self, name: str, rows: int) -> pa.ChunkedArray:
        return to_column(self._frame[self._labels[name]].iloc[:rows])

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
