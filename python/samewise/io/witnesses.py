"""Spell each part of a column as the whole column is spelled.

Timestamps show their time if any has one, and bytes are hexadecimal if any are not text. A row that forces such a
choice is a witness. A part that is spelled behind the witnesses of all parts comes out as it would in the whole.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

import pyarrow as pa

from samewise.io.spool import SpooledSource
from samewise.io.storage import as_lists, holds_type, with_items


def needs_witnesses(kind: pa.DataType) -> bool:
    binary = (pa.types.is_binary, pa.types.is_large_binary, pa.types.is_binary_view, pa.types.is_fixed_size_binary)
    return holds_type(kind, lambda it: any(test(it) for test in (pa.types.is_timestamp, *binary)))


def witnesses(table: pa.Table) -> pa.Table:
    """Return a few rows of `table` that are spelled with the same choices as all of it."""
    from samewise.io.render import whole

    rows = {row for column in table.columns if needs_witnesses(column.type) for row in _witnesses(whole(column))}
    return pa.concat_tables([table.schema.empty_table(), *(table.slice(row, 1) for row in sorted(rows))])


def with_summary(
    parts: Iterable[pa.Table], summarize: Callable[[pa.Table], pa.Table]
) -> Iterator[tuple[pa.Table, int]]:
    """Yield each part behind a few rows that `summarize` draws from all of them, with the number of those rows.

    Two parts or more wait in a spool until the last has been seen.
    """
    rest = iter(parts)
    first = list(islice(rest, 2))
    if len(first) == 1:
        yield first[0], 0
        return
    summary = first[0].schema.empty_table()

    def seen(parts: Iterable[pa.Table]) -> Iterator[pa.Table]:
        nonlocal summary
        for part in parts:
            summary = summarize(pa.concat_tables([summary, part]))
            yield part

    for part, _ in SpooledSource("the output", summary.schema, seen(chain(first, rest))).parts():
        yield pa.concat_tables([summary, part]), summary.num_rows


def spelled_alike(
    schema: pa.Schema, parts: Iterable[pa.Table], spell: Callable[[pa.Table], pa.Table]
) -> Iterator[pa.Table]:
    """Yield `spell(part)` for each part, with the choices that `spell` would make for them all."""
    if not any(map(needs_witnesses, schema.types)):
        return map(spell, parts)
    return (spell(part).slice(extra) for part, extra in with_summary(parts, witnesses))


def _witnesses(values: pa.Array) -> list[int]:
    from samewise.io import render

    if not needs_witnesses(values.type):
        return []
    values = render.plain(values)
    if pa.types.is_timestamp(values.type):
        return _first_failing(values, lambda it: render.are_midnights(render.wall_clocks(it)))
    if pa.types.is_large_binary(values.type):
        return _first_failing(values, _is_utf8)
    if pa.types.is_struct(values.type):
        return [row for member in values.flatten() for row in _witnesses(member)]
    if pa.types.is_nested(values.type):
        items = (lists := as_lists(values)).flatten()
        ends = with_items(lists, items).offsets[1:]
        return [bisect_right(ends, item, key=lambda end: end.as_py()) for item in _witnesses(items)]
    return []


def _first_failing(values: pa.Array, all_pass: Callable[[pa.Array], bool]) -> list[int]:
    if all_pass(values):
        return []
    start, end = 0, len(values)
    while end - start > 1:
        middle = (start + end) // 2
        start, end = (middle, end) if all_pass(values[start:middle]) else (start, middle)
    return [start]


def _is_utf8(values: pa.Array) -> bool:
    try:
        values.cast(pa.large_string())
    except pa.ArrowInvalid:
        return False
    return True
