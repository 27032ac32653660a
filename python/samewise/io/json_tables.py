"""Lines of JSON as a table: by Arrow where that changes no value, and else a line at a time."""

import io
import json
from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from samewise.io.json_size import Lines, check_keys
from samewise.io.origin import Origin
from samewise.io.text import LARGEST_EXACT_FLOAT

_HEAD_BYTES = 1 << 15


class _RepeatedKeyError(Exception):
    pass


def parsed(lines: Lines, origin: Origin) -> pa.Table:
    """Give each key the type that it has in these lines."""
    if (table := _read_like_head(lines, origin)) is not None:
        return table
    check_keys(lines.data, lines, origin)
    if (table := _read_uniform(lines.data)) is not None:
        return table
    records = _records(lines, origin)
    keys = dict.fromkeys(key for record in records for key in record)
    if not keys:  # their rows still count
        return pa.table({"": pa.nulls(len(records))}).select([])
    return pa.table({key: _column([record.get(key) for record in records]) for key in keys})


def parsed_as(schema: pa.Schema, lines: Lines, origin: Origin) -> pa.Table:
    try:
        return _by_arrow(lines.data, schema)
    except pa.ArrowException:
        records = _records(lines, origin)
        columns = [_column_of([record.get(it.name) for record in records], it.type) for it in schema]
        return pa.Table.from_arrays(columns, schema=schema)


def _by_arrow(data: bytes, schema: pa.Schema | None) -> pa.Table:
    others = "infer" if schema is None else "error"
    options = pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior=others)
    table = pyarrow.json.read_json(pa.BufferReader(data), parse_options=options)
    table.validate(full=True)
    return table


def _read_like_head(lines: Lines, origin: Origin) -> pa.Table | None:
    """Most files show every key and type in their first lines, which saves looking for keys in the rest."""
    head = lines.data[: lines.data.rfind(b"\n", 0, _HEAD_BYTES) + 1]
    if len(lines.data) <= _HEAD_BYTES or (first := _read_uniform(head)) is None:
        return None
    check_keys(head, lines, origin)
    return _read_uniform(lines.data, first.schema)


def _read_uniform(data: bytes, schema: pa.Schema | None = None) -> pa.Table | None:
    """Parse with Arrow, which is quick, unless it refuses the file or may have changed a value."""
    if not data.lstrip().startswith(b"{"):
        return None
    try:
        table = _by_arrow(data, schema)
        # Arrow takes strings that look like dates for timestamps, and cannot be told not to.
        schema = pa.schema(_without_timestamps(pa.struct(table.schema)))
        if schema != table.schema:
            table = _by_arrow(data, schema)
    except pa.ArrowException:
        return None
    return None if any(is_past_floats(it, pa.types.is_floating) for it in table.columns) else table


def _without_timestamps(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, _without_timestamps(field.type)) for field in kind])
    if pa.types.is_list(kind):
        return pa.list_(_without_timestamps(kind.value_type))
    return pa.string() if pa.types.is_timestamp(kind) else kind


def is_past_floats(column: pa.ChunkedArray, is_kind: Callable[[pa.DataType], bool]) -> bool:
    """Tell whether any number of that kind is one that a float may round."""
    if pa.types.is_struct(column.type):
        return any(is_past_floats(it, is_kind) for it in column.flatten())
    if pa.types.is_list(column.type):
        return is_past_floats(pc.list_flatten(column), is_kind)
    ends = pc.min_max(column).as_py().values() if is_kind(column.type) else []
    return any(abs(end or 0) >= LARGEST_EXACT_FLOAT for end in ends)


def _records(lines: Lines, origin: Origin) -> list[dict[str, Any]]:
    """Parse a line at a time, which can name a bad row and take a key whose values differ in type."""
    decoder = json.JSONDecoder(object_pairs_hook=_object)
    records = []
    for row, line in enumerate(io.TextIOWrapper(io.BytesIO(lines.data), "utf-8"), lines.above + 1):
        if not line.strip():
            continue
        try:
            record = decoder.decode(line)
            if "\\ud" in line.lower():
                json.dumps(record, ensure_ascii=False).encode()  # refuses half of a surrogate pair
        except _RepeatedKeyError:
            raise origin.error(f"row {row} repeats a key") from None
        except (ValueError, RecursionError):
            raise origin.error(f"row {row} is not valid JSON; each line must hold one whole object") from None
        if not isinstance(record, dict):
            raise origin.error(f"row {row} is not a JSON object; each line must hold one whole object")
        records.append(record)
    return records


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise _RepeatedKeyError  # unnamed, since the keys of an inner object are part of a cell
    return members


def _column(values: list[Any]) -> pa.Array:
    """Keep the values' type if they share one, and else make them all text."""
    kinds = {type(value) for value in values if value is not None}
    if len(kinds) <= 1 or kinds == {int, float}:
        try:
            return pa.array(values)
        except (pa.ArrowException, OverflowError):
            pass
    return _column_of(values, pa.string())


def _column_of(values: list[Any], kind: pa.DataType) -> pa.Array:
    return pa.array(list(map(_value_text, values)) if kind == pa.string() else values, kind)


def _value_text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
