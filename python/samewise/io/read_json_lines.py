"""Read JSON Lines: one object a line, with a column for each key."""

import io
import json
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from samewise.io.encoding import Text, first_misfit
from samewise.io.json_size import check_cells, check_depth, check_keys
from samewise.io.limits import MAX_ROW_MIB
from samewise.io.origin import Origin
from samewise.io.records import count_lines
from samewise.io.source import Source, TableSource
from samewise.io.witnesses import holds_type

_LARGEST_EXACT_FLOAT = 2.0**53
_HELD_BYTES = 128 << 20
_BLOCK_BYTES = 8 << 20
_HEAD_BYTES = 1 << 15
_LAST = float("inf")


class _RepeatedKeyError(Exception):
    pass


def read_json_lines(origin: Origin, encoding: str | None, *, may_hold: bool) -> Source:
    """Read the whole file, since a key may first appear on its last line. Only a small one is kept."""
    text = Text(origin, encoding)
    data, _, done = next(_blocks(origin, text, _HELD_BYTES)) if may_hold else (b"", 0, None)
    source = _LargeSource(origin, text) if done != _LAST else TableSource(origin.name, _read(data, origin), text.notes)
    if not source.schema.names:
        raise origin.error("the file is empty: it has no object with a key")
    return source


class _LargeSource(Source):
    """A first pass finds the type that each key has in the whole file."""

    def __init__(self, origin: Origin, text: Text) -> None:
        self.name, self._origin, self._text = origin.name, origin, text
        seen: dict[str, dict[pa.DataType, None]] = {}
        too_long_for_floats = set()
        size = 0
        for data, lines_above, _ in _blocks(origin, text, _BLOCK_BYTES):
            table = _read(data, origin, lines_above)
            for name, column in zip(table.column_names, table.columns, strict=True):
                seen.setdefault(name, {})[column.type] = None
                if _is_past_floats(column, pa.types.is_integer):
                    too_long_for_floats.add(name)
            size += len(data)
            check_cells(len(seen), lines_above + table.num_rows, size, origin)
        self.schema = pa.schema((it, _common_type(list(seen[it]), it in too_long_for_floats)) for it in seen)

    @property
    def notes(self) -> list[str]:
        return self._text.notes

    def _scan(self) -> Iterator[tuple[pa.RecordBatch, float]]:
        options = pyarrow.json.ParseOptions(explicit_schema=self.schema, unexpected_field_behavior="error")
        for data, lines_above, done in _blocks(self._origin, self._text, _BLOCK_BYTES):
            try:
                table = pyarrow.json.read_json(pa.BufferReader(data), parse_options=options)
                table.validate(full=True)
            except pa.ArrowException:
                records = _records(data, self._origin, lines_above)
                columns = [_column_of([record.get(it.name) for record in records], it.type) for it in self.schema]
                table = pa.Table.from_arrays(columns, schema=self.schema)
            yield from ((batch, min(done, 1.0)) for batch in table.to_batches())


def _blocks(origin: Origin, text: Text, size: int) -> Iterator[tuple[bytes, int, float]]:
    """Yield runs of whole lines, each with the number of lines above it and the fraction read, which ends `_LAST`."""
    lines_above = 0
    for data, done in _cut(text.chunks(), size):
        if len(data) - data.rfind(b"\n") - 1 > MAX_ROW_MIB << 20:
            row = lines_above + data.count(b"\n") + 1
            raise origin.error(f"row {row} is longer than the limit of {MAX_ROW_MIB} MiB")
        if (misfit := first_misfit(data)) is not None:
            raise origin.error(text.misfit(f"row {lines_above + count_lines(data[:misfit]) + 1}"))
        yield data, lines_above, done
        lines_above += count_lines(data)


def _cut(chunks: Iterator[tuple[bytes, float]], size: int) -> Iterator[tuple[bytes, float]]:
    pending: list[bytes] = []
    held = line = 0
    for chunk, done in chunks:
        held += len(chunk)
        rest = chunk.find(b"\n")
        if line + (len(chunk) if rest < 0 else rest) > MAX_ROW_MIB << 20:
            pending.append(chunk if rest < 0 else chunk[:rest])
            break  # the caller refuses the last line
        line = line + len(chunk) if rest < 0 else len(chunk) - chunk.rfind(b"\n") - 1
        if held > size and (end := chunk.rfind(b"\n") + 1):
            yield b"".join([*pending, chunk[:end]]), done
            pending, held = [chunk[end:]], len(chunk) - end
        else:
            pending.append(chunk)
    yield b"".join(pending), _LAST


def _read(data: bytes, origin: Origin, lines_above: int = 0) -> pa.Table:
    check_depth(data, origin, lines_above)
    if (table := _read_like_head(data, origin)) is not None:
        return table
    check_keys(data, origin)
    if (table := _read_uniform(data)) is not None:
        return table
    records = _records(data, origin, lines_above)
    keys = dict.fromkeys(key for record in records for key in record)
    return pa.table({key: _column([record.get(key) for record in records]) for key in keys})


def _common_type(kinds: list[pa.DataType], too_long_for_floats: bool) -> pa.DataType:
    try:
        common = pa.unify_schemas([pa.schema([("", it)]) for it in kinds], promote_options="permissive").types[0]
    except pa.ArrowException:
        return pa.string()
    is_changed = any(kind not in (common, pa.null()) for kind in kinds)
    return pa.string() if too_long_for_floats and is_changed and holds_type(common, pa.types.is_floating) else common


def _read_like_head(data: bytes, origin: Origin) -> pa.Table | None:
    """Most files show every key and type in their first lines, which saves looking for keys in the rest."""
    head = data[: data.rfind(b"\n", 0, _HEAD_BYTES) + 1]
    if len(data) <= _HEAD_BYTES or (first := _read_uniform(head)) is None:
        return None
    check_keys(data, origin, head)
    options = pyarrow.json.ParseOptions(explicit_schema=first.schema, unexpected_field_behavior="error")
    return _read_uniform(data, options)


def _read_uniform(data: bytes, options: pyarrow.json.ParseOptions | None = None) -> pa.Table | None:
    """Parse with Arrow, which is quick, unless it refuses the file or may have changed a value."""
    if not data.lstrip().startswith(b"{"):
        return None
    try:
        table = pyarrow.json.read_json(pa.BufferReader(data), parse_options=options)
        # Arrow takes strings that look like dates for timestamps, and cannot be told not to.
        schema = pa.schema(_without_timestamps(pa.struct(table.schema)))
        if schema != table.schema:
            options = pyarrow.json.ParseOptions(explicit_schema=schema)
            table = pyarrow.json.read_json(pa.BufferReader(data), parse_options=options)
        table.validate(full=True)
    except pa.ArrowException:
        return None
    return None if any(_is_past_floats(it, pa.types.is_floating) for it in table.columns) else table


def _without_timestamps(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, _without_timestamps(field.type)) for field in kind])
    if pa.types.is_list(kind):
        return pa.list_(_without_timestamps(kind.value_type))
    return pa.string() if pa.types.is_timestamp(kind) else kind


def _is_past_floats(column: pa.ChunkedArray, is_kind: Callable[[pa.DataType], bool]) -> bool:
    """Tell whether any number of that kind is one that a float may round."""
    if pa.types.is_struct(column.type):
        return any(_is_past_floats(it, is_kind) for it in column.flatten())
    if pa.types.is_list(column.type):
        return _is_past_floats(pc.list_flatten(column), is_kind)
    ends = pc.min_max(column).as_py().values() if is_kind(column.type) else []
    return any(abs(end or 0) >= _LARGEST_EXACT_FLOAT for end in ends)


def _records(data: bytes, origin: Origin, lines_above: int) -> list[dict[str, Any]]:
    """Parse a line at a time, which can name a bad row and take a key whose values differ in type."""
    decoder = json.JSONDecoder(object_pairs_hook=_object)
    records = []
    for row, line in enumerate(io.TextIOWrapper(io.BytesIO(data), "utf-8"), lines_above + 1):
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
