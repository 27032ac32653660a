"""One column, from and to whatever holds it: a list, a Series or an Arrow array."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from samewise.io.text import as_text

_UNCONVERTIBLE = (pa.ArrowException, OverflowError, TypeError, ValueError)


def is_instance(value: object, library: str, kind: str) -> bool:
    """`isinstance` for a library that is not a dependency, without importing it."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, getattr(module, kind))


def to_column(values: Any) -> pa.ChunkedArray:
    """Return `values` as Arrow, copying only what is not Arrow already."""
    if isinstance(values, pa.ChunkedArray):
        return values
    if isinstance(values, pa.Array):
        return pa.chunked_array([values])
    if is_instance(values, "pandas", "Series") or is_instance(values, "pandas", "Index"):
        return _from_values(values)
    if is_instance(values, "polars", "Series") and values.dtype.is_object():
        return _from_values(values.to_list())
    if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        column = pa.chunked_array(values if hasattr(values, "__arrow_c_stream__") else [pa.array(values)])
        if not pa.types.is_struct(column.type):
            return column
    elif isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping):
        return _from_values(values if isinstance(values, list) else list(values))
    raise TypeError(f"expected one column, as a list, a Series or an Arrow array, not {type(values).__name__}")


def like(original: Any, column: pa.ChunkedArray) -> Any:
    """Return `column` in the kind of container that `original` is."""
    if isinstance(original, pa.ChunkedArray):
        return column
    if isinstance(original, pa.Array):
        return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if is_instance(original, "pandas", "Series"):
        return column.to_pandas().set_axis(original.index).rename(original.name)
    if is_instance(original, "polars", "Series"):
        return sys.modules["polars"].Series(original.name, column)
    return column if hasattr(original, "__arrow_c_stream__") else column.to_pylist()


def _from_values(values: Any) -> pa.ChunkedArray:
    try:
        return to_column(pa.array(values, from_pandas=True))
    except _UNCONVERTIBLE:
        return _from_mixed(list(values))


def _from_mixed(values: list[Any]) -> pa.ChunkedArray:
    """Spell a column of mixed types as text, each value as it would be in a column of its own type."""
    rows_by_type: dict[type, list[int]] = {}
    for row, value in enumerate(values):
        rows_by_type.setdefault(type(value), []).append(row)
    for rows in rows_by_type.values():
        alike = [values[row] for row in rows]
        try:
            texts = as_text(to_column(pa.array(alike, from_pandas=True))).to_pylist()
        except _UNCONVERTIBLE:
            texts = [str(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace") for value in alike]
        for row, text in zip(rows, texts, strict=True):
            values[row] = text
    return to_column(pa.array(values, pa.string()))
