"""One column, from and to whatever holds it: a list, a Series or an Arrow array."""

import sys
from collections.abc import Iterable, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from itertools import compress
from numbers import Real
from typing import Any

import pyarrow as pa

from samewise.io.text import LARGEST_EXACT_FLOAT, as_text, is_text

_UNCONVERTIBLE = (pa.ArrowException, OverflowError, TypeError, ValueError)
_POLARS_ONLY = ("Object", "Int128", "UInt128")


def is_instance(value: object, library: str, kind: str) -> bool:
    """`isinstance` for a library that is not a dependency, without importing it."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, getattr(module, kind))


def to_column(values: Any, *, keep_zones: bool = False) -> pa.ChunkedArray:
    """Return `values` as Arrow, copying only what is not Arrow already.

    An Arrow column has one time zone. Times from several keep their wall clocks, or with `keep_zones` their instants.
    """
    if isinstance(values, pa.ChunkedArray):
        return values
    if isinstance(values, pa.Array):
        return pa.chunked_array([values])
    if any(is_instance(values, *kind) for kind in [("pandas", "Series"), ("pandas", "Index"), ("numpy", "ndarray")]):
        return _from_values(values, keep_zones)
    if is_instance(values, "polars", "Series") and str(values.dtype) in _POLARS_ONLY:
        return _from_values(values.to_list(), keep_zones)
    if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        column = pa.chunked_array(values if hasattr(values, "__arrow_c_stream__") else [pa.array(values)])
        if not pa.types.is_struct(column.type) or is_instance(values, "polars", "Series"):
            return column
    elif isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping):
        return _from_values(values if isinstance(values, list) else list(values), keep_zones)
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


def value_text(value: Any) -> str | None:
    """Return what `as_text` makes of one value. The usual kinds skip Arrow, which takes a hundred times as long."""
    if value is None or isinstance(value, str):
        return value
    if type(value) in (int, bool, date):
        return str(value).lower()
    if type(value) is float and value != value:
        return None
    if type(value) is float and abs(value) <= LARGEST_EXACT_FLOAT:
        return str(int(value)) if value.is_integer() else format(Decimal(repr(value)), "f")
    text: str | None = as_text(to_column([value]))[0].as_py()
    return text


def _from_values(values: Any, keep_zones: bool) -> pa.ChunkedArray:
    try:
        column = to_column(pa.array(values, from_pandas=True))
        if pa.types.is_nested(column.type):
            column.validate(full=True)  # Arrow takes any bytes for text once they follow text in a list
    except _UNCONVERTIBLE:
        return _from_mixed(list(values))
    if is_text(column.type) or str(getattr(values, "dtype", "object")) != "object":
        return column
    # Arrow forces later objects into the type of the first: after a date, the number 5 would be 6 January 1970.
    present = list(compress(values, column.is_valid().to_pylist())) if column.null_count else values
    families = set(map(_family, set(map(type, present))))
    has_zones = not keep_zones and any(hasattr(it, "tzinfo") for it in families)
    is_mixed = len(families) > 1 or (has_zones and len(set(map(_zone, present))) > 1)
    return _from_mixed(list(values)) if is_mixed else column


def _family(kind: type) -> type:
    """Group the types that Arrow converts together without harm."""
    return next((family for family in (bool, Real, datetime, dict, list) if issubclass(kind, family)), kind)


def _zone(value: Any) -> str:
    return str(getattr(value, "tzinfo", None))


def _wall_clock(value: Any) -> datetime | None:
    if is_instance(value, "numpy", "datetime64"):
        value = value.astype("datetime64[us]").item()
    if isinstance(value, datetime):
        return value.replace(tzinfo=None) if value == value else None
    return datetime.combine(value, time()) if isinstance(value, date) else None


def _is_missing(value: Any) -> bool:
    if sys.modules.get("pandas") and (value is sys.modules["pandas"].NA or value is sys.modules["pandas"].NaT):
        return True
    return value is None or (isinstance(value, float) and value != value)


def _from_mixed(values: list[Any]) -> pa.ChunkedArray:
    """Dates and times stay typed. Any other mixture is text, each value as it would be in a column of its own type."""
    if all(_is_missing(value) or _wall_clock(value) for value in values):
        return to_column(pa.array(map(_wall_clock, values), pa.timestamp("us")))
    rows_by_type: dict[tuple[type, str], list[int]] = {}
    for row, value in enumerate(values):
        if value is not None and not (type(value) is str and value.isascii()):
            rows_by_type.setdefault((type(value), _zone(value)), []).append(row)
    for rows in rows_by_type.values():
        alike = [values[row] for row in rows]
        try:
            texts = as_text(to_column(pa.array(alike, from_pandas=True))).to_pylist()
        except _UNCONVERTIBLE:
            texts = [str(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace") for value in alike]
        for row, text in zip(rows, texts, strict=True):
            values[row] = text
    return to_column(pa.array(values, pa.string()))
