"""The one door by which tables come in: any file or table as a `Frame`."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import pyarrow as pa

from samewise.errors import DataError
from samewise.io.columns import is_instance
from samewise.io.frame import Frame, Layout, MemoryFrame, first_values, usable_type
from samewise.io.headers import look_like_data
from samewise.io.options import ReadOptions
from samewise.io.reader import open_source
from samewise.io.source import Progress, ReaderSource, Source
from samewise.io.spool import SpooledSource
from samewise.warn import warn
from samewise.wording import quoted

__all__ = ["Frame", "Layout", "first_values", "to_frame"]

SMALL_BYTES = 256 << 20
"""Up to this, holding a table costs little and saves reading it again."""


def to_frame(data: Any, options: ReadOptions | None = None, *, whole: bool = False) -> Frame:
    """Accept a path, a list of dicts, a dict of columns, or a PyArrow, Polars, pandas or DuckDB table.

    A large reader is spooled, unless the `whole` input is wanted in memory.
    """
    if isinstance(data, str | os.PathLike):
        data = open_source(data, options or ReadOptions())
        if data.warning:
            warn(f"{data.name}: {data.warning}")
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


def _frame_for(data: Any) -> Frame:
    if isinstance(data, Source):
        return _FileFrame(data)
    # Deferred, since the command reads only files.
    from samewise.io.library_frames import ColumnsFrame, PandasFrame, PolarsFrame, transposed

    if is_instance(data, "pyspark.sql", "DataFrame") or is_instance(data, "pyspark.pandas", "DataFrame"):
        raise TypeError(
            "this would collect a Spark DataFrame onto the driver; use samewise.spark, "
            "or pass its toArrow() if it fits on one machine"
        )
    if is_instance(data, "pandas", "DataFrame"):
        return PandasFrame(data)
    if is_instance(data, "polars", "DataFrame") or is_instance(data, "polars", "LazyFrame"):
        return PolarsFrame(data)
    if is_instance(data, "duckdb", "DuckDBPyRelation"):
        return _DuckDBFrame(pa.table(data))
    if isinstance(data, pa.Table):
        return _ArrowFrame(data)
    if hasattr(data, "__arrow_c_stream__") and pa.types.is_struct((rows := pa.chunked_array(data)).type):
        return _ArrowFrame(pa.Table.from_arrays(rows.flatten(), schema=pa.schema(rows.type)))
    if isinstance(data, Sequence) and not isinstance(data, bytes):
        kinds = set(map(type, data))
        if all(issubclass(kind, Mapping) for kind in kinds):
            return ColumnsFrame(transposed(data if kinds == {dict} else list(map(dict, data))))
    if isinstance(data, Mapping):
        return ColumnsFrame(data)
    raise TypeError(
        f"expected a path, a list of dicts, or a PyArrow, Polars, pandas or DuckDB table, not {type(data).__name__}"
    )


class _ArrowFrame(MemoryFrame):
    def __init__(self, table: pa.Table) -> None:
        super().__init__(table.column_names)
        self._table = table

    def _stored(self, name: str) -> pa.ChunkedArray:
        return self._table.column(name)

    def column_type(self, name: str) -> pa.DataType:
        return usable_type(self.stored_type(name))

    def stored_type(self, name: str) -> pa.DataType:
        return self._table.field(name).type

    def top(self, name: str, rows: int) -> pa.ChunkedArray:
        return self._usable(name, self._stored(name).slice(0, rows))

    def likely_rows(self) -> int:
        return self._table.num_rows if self.names else 0

    def assemble(self, layout: Layout) -> Any:
        return self.wrap(self.assemble_arrow(layout))

    def assemble_arrow(self, layout: Layout) -> pa.Table:
        schema = self._table.schema
        fields = [schema.field(it).with_name(name) if isinstance(it, str) else (name, it.type) for name, it in layout]
        columns = [self._stored(it) if isinstance(it, str) else it for _, it in layout]
        return pa.Table.from_arrays(columns, schema=pa.schema(fields))


class _DuckDBFrame(_ArrowFrame):
    def wrap(self, table: pa.Table) -> Any:
        return sys.modules["duckdb"].from_arrow(table)


class _FileFrame(Frame):
    """A file, of which no more is read or held than is asked for."""

    is_loaded = False

    def __init__(self, source: Source, held: Frame | None = None, likely_rows: int | None = None) -> None:
        self.names = source.schema.names
        self.delimiter = source.delimiter
        self._source = source
        self._held = held
        self._likely_rows = likely_rows

    def column(self, name: str) -> pa.ChunkedArray:
        return (self._held if self._held and name in self._held.names else _ArrowFrame(self._read([name]))).column(name)

    def column_type(self, name: str) -> pa.DataType:
        return usable_type(self._source.schema.field(name).type)

    def top(self, name: str, rows: int) -> pa.ChunkedArray:
        return self._usable(name, self._source.head(rows)[name])

    def first_values(self, name: str, count: int) -> list[str]:
        values: list[str] = []
        for batch in self._source.batches():
            values += first_values(self._usable(name, pa.chunked_array([batch.column(name)])), count - len(values))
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
        return _FileFrame(self._source, _ArrowFrame(held), held.num_rows)

    def likely_rows(self) -> int:
        return self._read([]).num_rows if self._likely_rows is None else self._likely_rows

    def parts(self) -> Iterator[Frame]:
        return (_ArrowFrame(table) for table, _ in self._source.parts())

    def _read(self, names: Sequence[str]) -> pa.Table:
        batches = [batch.select(names) for batch in self._source.batches()]
        return pa.Table.from_batches(batches, pa.schema(map(self._source.schema.field, names)))
