"""Read JSON Lines: one object a line, with a column for each key."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

from samewise.io.encoding import Text
from samewise.io.json_size import Lines, check_cells, check_depth
from samewise.io.json_tables import is_past_floats, parsed, parsed_as
from samewise.io.limits import MAX_ROW_MIB
from samewise.io.origin import Origin
from samewise.io.parallel import ahead
from samewise.io.records import count_lines
from samewise.io.source import Source
from samewise.io.storage import holds_type
from samewise.io.utf8 import first_misfit

_HELD_BYTES = 256 << 20
_BLOCK_BYTES = 8 << 20


class JsonLinesSource(Source):
    """Opening it reads the whole file, since a key may first appear on its last line. Only a small table is kept."""

    def __init__(self, origin: Origin, encoding: str | None, *, may_hold: bool) -> None:
        self.name, self._origin, self._text = origin.name, origin, Text(origin, encoding)
        seen: dict[str, dict[pa.DataType, None]] = {}
        too_long_for_floats = set()
        held: list[pa.Table] = []
        size = table_bytes = 0
        for lines, done in self._blocks():
            table = parsed(lines, origin)
            for name, column in zip(table.column_names, table.columns, strict=True):
                seen.setdefault(name, {})[column.type] = None
                if is_past_floats(column, pa.types.is_integer):
                    too_long_for_floats.add(name)
            size, table_bytes = size + len(lines.data), table_bytes + table.nbytes
            check_cells(len(seen), lines.above + table.num_rows, size, origin)
            may_hold = may_hold and table_bytes <= _HELD_BYTES * done
            held = [*held, table] if may_hold else []
        if not seen:
            raise origin.error("the file is empty: it has no object with a key")
        self.schema = pa.schema((it, _common_type(list(seen[it]), it in too_long_for_floats)) for it in seen)
        # Values of a type that has changed since are read again, as the whole file's type spells them.
        is_settled = all(seen[it.name].keys() <= {it.type, pa.null()} for it in self.schema)
        self._table = pa.concat_tables(held, promote_options="default") if held and is_settled else None

    @property
    def notes(self) -> list[str]:
        return self._text.notes

    def _scan(self) -> Iterator[tuple[pa.RecordBatch, float]]:
        tables: Iterable[tuple[pa.Table, float]]
        if self._table is None:
            tables = ((parsed_as(self.schema, lines, self._origin), done) for lines, done in self._blocks())
        else:
            tables = [(self._table, 1.0)]
        return ((batch, done) for table, done in tables for batch in table.to_batches())

    def _blocks(self) -> Iterator[tuple[Lines, float]]:
        return ahead(_blocks(self._origin, self._text), pa.cpu_count())


def _blocks(origin: Origin, text: Text) -> Iterator[tuple[Lines, float]]:
    """Yield runs of whole lines, each with the fraction read."""
    above = 0
    for data, done in _cut(text.chunks(), _BLOCK_BYTES):
        count = count_lines(data)
        if len(data) - data.rfind(b"\n") - 1 > MAX_ROW_MIB << 20:
            raise origin.error(f"row {above + count + 1} is longer than the limit of {MAX_ROW_MIB} MiB")
        if (misfit := first_misfit(data)) is not None:
            raise origin.error(text.misfit(f"row {above + count_lines(data[:misfit]) + 1}"))
        lines = Lines(data, above, count)
        check_depth(lines, origin)
        yield lines, done
        above += count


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
            yield b"".join([*pending, memoryview(chunk)[:end]]), done
            pending, held = [chunk[end:]], len(chunk) - end
        else:
            pending.append(chunk)
    yield b"".join(pending), 1.0


def _common_type(kinds: list[pa.DataType], too_long_for_floats: bool) -> pa.DataType:
    try:
        common = pa.unify_schemas([pa.schema([("", it)]) for it in kinds], promote_options="permissive").types[0]
    except pa.ArrowException:
        return pa.string()
    is_changed = any(kind not in (common, pa.null()) for kind in kinds)
    return pa.string() if too_long_for_floats and is_changed and holds_type(common, pa.types.is_floating) else common
