"""Read JSON Lines: one object a line, with a column for each key."""

import io
import json
from collections import Counter
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from samewise.io.encoding import Text, first_misfit
from samewise.io.origin import Origin
from samewise.io.records import count_lines
from samewise.io.source import Source, TableSource

_LARGEST_EXACT_FLOAT = 2.0**53


class _RepeatedKeyError(Exception):
    pass


def read_json_lines(origin: Origin, encoding: str | None) -> Source:
    """Read the whole file, since a key may first appear on its last line."""
    text = Text(origin, encoding)
    data = b"".join(chunk for chunk, _ in text.chunks())
    misfit = first_misfit(data)
    if misfit is not None:
        raise origin.error(text.misfit(f"row {count_lines(data[:misfit]) + 1}"))
    table = _read_uniform(data)
    if table is None:
        table = _read_mixed(data, origin)
    if not table.num_columns:
        raise origin.error("the file is empty: it has no object with a key")
    return TableSource(origin.name, table, text.notes)


def _read_uniform(data: bytes) -> pa.Table | None:
    """Parse with Arrow, which is quick, unless it refuses the file or may have changed a value."""
    if not data.lstrip().startswith(b"{"):
        return None
    try:
        table = pyarrow.json.read_json(pa.BufferReader(data))
        # Arrow takes strings that look like dates for timestamps, and cannot be told not to.
        schema = pa.schema(_without_timestamps(pa.struct(table.schema)))
        if schema != table.schema:
            options = pyarrow.json.ParseOptions(explicit_schema=schema)
            table = pyarrow.json.read_json(pa.BufferReader(data), parse_options=options)
        table.validate(full=True)
    except pa.ArrowException:
        return None
    return None if any(map(_may_be_rounded, table.columns)) else table


def _without_timestamps(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, _without_timestamps(field.type)) for field in kind])
    if pa.types.is_list(kind):
        return pa.list_(_without_timestamps(kind.value_type))
    return pa.string() if pa.types.is_timestamp(kind) else kind


def _may_be_rounded(column: pa.ChunkedArray) -> bool:
    if pa.types.is_struct(column.type):
        return any(map(_may_be_rounded, column.flatten()))
    if pa.types.is_list(column.type):
        return _may_be_rounded(pc.list_flatten(column))
    return pa.types.is_floating(column.type) and (pc.max(pc.abs(column)).as_py() or 0) >= _LARGEST_EXACT_FLOAT


def _read_mixed(data: bytes, origin: Origin) -> pa.Table:
    """Parse a line at a time, which can name a bad row and take a key whose values differ in type."""
    decoder = json.JSONDecoder(object_pairs_hook=_object)
    records = []
    for row, line in enumerate(io.TextIOWrapper(io.BytesIO(data), "utf-8"), 1):
        if not line.strip():
            continue
        try:
            record = decoder.decode(line)
            if "\\ud" in line.lower():
                json.dumps(record, ensure_ascii=False).encode()  # refuses half of a surrogate pair
        except _RepeatedKeyError as error:
            raise origin.error(f"row {row} repeats the key {error.args[0]!r}") from None
        except (ValueError, RecursionError):
            raise origin.error(f"row {row} is not valid JSON; each line must hold one whole object") from None
        if not isinstance(record, dict):
            raise origin.error(f"row {row} is not a JSON object; each line must hold one whole object")
        records.append(record)
    keys = dict.fromkeys(key for record in records for key in record)
    return pa.table({key: _column([record.get(key) for record in records]) for key in keys})


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise _RepeatedKeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return members


def _column(values: list[Any]) -> pa.Array:
    """Keep the values' type if they share one, and else make them all text."""
    kinds = {type(value) for value in values if value is not None}
    if len(kinds) <= 1 or kinds == {int, float}:
        try:
            return pa.array(values)
        except (pa.ArrowException, OverflowError):
            pass
    return pa.array([_value_text(value) for value in values], pa.string())


def _value_text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
