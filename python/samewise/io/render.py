"""Spell typed Arrow columns as text or as JSON, a column at a time."""

import json
from collections.abc import Callable, Iterable
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

from samewise.io.literals import null_like, text_scalar
from samewise.io.storage import as_lists, regular_array, with_items
from samewise.io.text import LARGEST_EXACT_FLOAT

_TEXT = pa.large_string()
_LARGEST_EXACT = text_scalar(str(LARGEST_EXACT_FLOAT)).cast(pa.float64())


def render_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Spell `column` as `samewise.io.text.as_text` describes."""
    return pa.chunked_array([_text(whole(column))])


def render_cells(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Spell `column` for a file: as `render_text` does, but losing no bytes."""
    return pa.chunked_array([_text(_hex_unless_utf8(whole(column)))])


def render_json(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Spell each value of `column` as JSON."""
    return pa.chunked_array([_json(whole(column))])


def _json(values: pa.Array) -> pa.Array:
    """Spell each value as JSON. A missing one, NaN and the infinities are the text `null`."""
    values = plain(values)
    kind = values.type
    if pa.types.is_struct(kind):
        spelled = _json_objects(values)
    elif pa.types.is_nested(kind):
        spelled = _json_arrays(values)
    elif pa.types.is_floating(kind):
        spelled = _text(_only_where(pc.is_finite(values.cast(pa.float64())), values))
    elif pa.types.is_integer(kind) or pa.types.is_decimal(kind) or pa.types.is_boolean(kind):
        spelled = _text(values)
    else:
        spelled = _json_strings(_text(_hex_unless_utf8(values)))
    return pc.coalesce(spelled, _constant("null"))


def _hex_unless_utf8(values: pa.Array) -> pa.Array:
    """Turn bytes that are not text, such as hashes, into hexadecimal."""
    if not pa.types.is_large_binary(values.type):
        return values
    try:
        return values.cast(_TEXT)
    except pa.ArrowInvalid:
        return _spell_each(values, bytes.hex)


def _only_where(is_kept: pa.Array, values: pa.Array) -> pa.Array:
    return pc.if_else(is_kept, values, null_like(values))


def _constant(text: str) -> pa.Scalar:
    return text_scalar(text).cast(_TEXT)


def _concatenate(*parts: pa.Array | str) -> pa.Array:
    """Join text columns and constants row by row. A row is null if any of its parts is."""
    typed = [_constant(part) if isinstance(part, str) else part for part in (*parts, "")]
    return pc.binary_join_element_wise(*typed)


def whole(column: pa.ChunkedArray) -> pa.Array:
    """Make one array, because how timestamps and bytes are spelled depends on the rest of their column."""
    return pa.concat_arrays([plain(chunk) for chunk in column.chunks or [pa.nulls(0, column.type)]])


def plain(values: pa.Array) -> pa.Array:
    """Return `values` in the one type that their kind is spelled from."""
    values = regular_array(values)
    kind = values.type
    if isinstance(kind, pa.UuidType):
        return _spell_each(values, str)
    if isinstance(kind, pa.Bool8Type):
        return values.storage.cast(pa.bool_())
    if isinstance(kind, pa.BaseExtensionType):
        return plain(values.storage)
    if pa.types.is_dictionary(kind):
        return plain(values.dictionary).take(values.indices)
    if pa.types.is_string(kind):
        return values.cast(_TEXT)
    if pa.types.is_binary(kind) or pa.types.is_fixed_size_binary(kind):
        return values.cast(pa.large_binary())
    if pa.types.is_float16(kind):
        return values.cast(pa.float32())
    if pa.types.is_union(kind):
        return _spell_each(values, str)
    return values


def _text(values: pa.Array) -> pa.Array:
    kind = values.type
    if pa.types.is_floating(kind):
        return _floats(values)
    if pa.types.is_decimal(kind):
        return pc.replace_substring_regex(_without_exponents(values.cast(_TEXT)), r"\.0+$", "")
    if pa.types.is_timestamp(kind):
        return _timestamps(values)
    if pa.types.is_time(kind):
        return _without_idle_fraction(values.cast(_TEXT))
    if pa.types.is_duration(kind):
        return _concatenate(values.cast(_TEXT), f" {kind.unit}")
    if pa.types.is_interval(kind):
        return _spell_each(values, lambda span: f"{span.months} months {span.days} days {span.nanoseconds} ns")
    if pa.types.is_large_binary(kind):
        return _decoded(values)
    if pa.types.is_nested(kind):
        return _only_where(values.is_valid(), _json(values))
    return values.cast(_TEXT)


def _floats(values: pa.Array) -> pa.Array:
    wide = values.cast(pa.float64())
    whole = pc.and_(pc.equal(wide, pc.floor(wide)), pc.less_equal(pc.abs(wide), _LARGEST_EXACT))
    digits = _only_where(whole, wide).cast(pa.int64()).cast(_TEXT)
    others = _only_where(pc.invert(pc.or_(whole, pc.is_nan(wide))), values).cast(_TEXT)
    return pc.coalesce(digits, _without_exponents(others))


def _without_exponents(numbers: pa.Array) -> pa.Array:
    return _respell_matches(numbers, "[eE]", lambda number: format(Decimal(number), "f"))


def wall_clocks(timestamps: pa.Array) -> pa.Array:
    return timestamps if timestamps.type.tz is None else pc.local_timestamp(timestamps)


def are_midnights(timestamps: pa.Array) -> bool:
    return bool(timestamps.equals(pc.floor_temporal(timestamps, unit="day")))


def _timestamps(values: pa.Array) -> pa.Array:
    values = wall_clocks(values)
    if are_midnights(values):
        return values.cast(pa.date32()).cast(_TEXT)
    return _without_idle_fraction(values.cast(_TEXT))


def _without_idle_fraction(times: pa.Array) -> pa.Array:
    """Drop the zeros that end a fraction of a second, so that the storage unit does not show."""
    return pc.replace_substring_regex(times, r"(\.\d*[1-9])0+$|\.0+$", r"\1")


def _decoded(values: pa.Array) -> pa.Array:
    try:
        return values.cast(_TEXT)
    except pa.ArrowInvalid:
        return _spell_each(values, lambda value: value.decode(errors="replace"))


def _json_strings(text: pa.Array) -> pa.Array:
    escaped = _respell_matches(text, r'["\\\x00-\x1f]', lambda value: _json_string(value)[1:-1])
    return _concatenate('"', escaped, '"')


def _json_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _json_objects(structs: pa.Array) -> pa.Array:
    members = _json_members([field.name for field in structs.type], map(_json, structs.flatten()))
    return _only_where(structs.is_valid(), _concatenate("{", *members, "}"))


def _json_members(keys: list[str], values: Iterable[pa.Array]) -> list[pa.Array | str]:
    parts: list[pa.Array | str] = []
    for key, value in zip(keys, values, strict=True):
        parts += [f"{',' if parts else ''}{_json_string(key)}:", value]
    return parts


def _json_arrays(lists: pa.Array) -> pa.Array:
    lists = as_lists(lists)
    items = with_items(lists, _json(lists.flatten()))
    return _concatenate("[", pc.binary_join(items, _constant(",")), "]")


def _respell_matches(text: pa.Array, pattern: str, respell: Callable[[str], str]) -> pa.Array:
    """Send the few values that match `pattern` through Python, and leave the rest as they are."""
    matches = pc.match_substring_regex(text, pattern)
    if not matches.true_count:
        return text
    return pc.replace_with_mask(text, matches, _spell_each(text.filter(matches), respell))


def _spell_each(values: pa.Array, spell: Callable[..., str]) -> pa.Array:
    return pa.array([None if value is None else spell(value) for value in values.to_pylist()], _TEXT)
