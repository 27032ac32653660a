"""A caller's table or record, as the kernels take it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa

from samewise import _core
from samewise.errors import DataError
from samewise.io.frames import Frame, to_frame
from samewise.io.headers import describe_columns
from samewise.io.text import as_text
from samewise.matching.columns import (
    Columns,
    map_columns,
    require_columns,
)
from samewise.synonyms import is_identifier
from samewise.wording import counted

_ROWS_SHOWN = 5
_DATES = ("dob", "customdate1", "customdate2", "customdate3")


@dataclass(frozen=True)
class Input:
    """A table in memory, with its columns mapped.

    Attributes:
        label: What messages call it.
        columns: The attribute of each column that is matched on.
        id_column: `None` if rows are known by their numbers.
        day_first: For each column of dates whose values tell, whether the day comes before the month.
    """

    label: str
    frame: Frame
    rows: int
    columns: dict[str, str]
    id_column: str | None
    day_first: dict[str, bool]

    def cells(self) -> list[tuple[str, pa.ChunkedArray, bool | None]]:
        return [(it, _text(self.frame.column(name)), self.day_first.get(name)) for name, it in self.columns.items()]

    def ids(self, rows: pa.ChunkedArray) -> pa.ChunkedArray:
        """Return the ids of the rows with these numbers."""
        return rows if self.id_column is None else self._ids.take(rows)

    @cached_property
    def _ids(self) -> pa.ChunkedArray:
        # Taking rows from chunks joins them each time.
        return plain(self.frame.column(str(self.id_column))).combine_chunks()


def read_input(
    frame: Frame, party: str, id: str | None, given: Columns, *, label: str, infer_dates: bool, threads: int | None
) -> Input:
    """Map the columns of `frame`, which is read only once the call is known to be sound."""
    if id is not None:
        require_columns([id], frame.names)
        id = frame.name_for(id)
    frame = frame.loaded()
    rows = len(frame.column(frame.names[0])) if frame.names else 0
    given = given if id is None else {id: None, **given}
    columns = map_columns(frame.names, party, given, lambda name: _holds_titles(frame.column(name)))
    if id is None:
        candidates = (name for name in frame.names if name not in columns and _is_own_id(name))
        id = next((name for name in candidates if not id_faults(frame.column(name), threads)), None)
    elif faults := id_faults(frame.column(id), threads):
        raise DataError(f"{label}: the id column {id!r} has {faults}; every row needs an id of its own")
    dates = [name for name, attribute in columns.items() if attribute in _DATES and infer_dates]
    orders = {name: _core.day_first(as_text(frame.column(name)), threads) for name in dates}
    return Input(label, frame, rows, columns, id, {name: it for name, it in orders.items() if it is not None})


def open_frames(tables: Sequence[Any], given: Sequence[Columns]) -> list[Frame]:
    """Open tables that share `given`, or have one each. A column that is named must be in a table that it is for."""
    frames = [to_frame(table) for table in tables]
    for columns in given:
        names = [name for frame, its in zip(frames, given, strict=True) if its is columns for name in frame.names]
        if names:
            require_columns(columns, list(dict.fromkeys(names)))
    return frames


def require_attributes(table: Input, party: str, fewest: int) -> None:
    """Refuse a table with fewer than `fewest` attributes, unless one of them can identify a record by itself."""
    found = set(table.columns.values()) - {"title", "suffix", "gender", "country"}
    alone = {"fullname", "name", "email", "nationalidnumber", "taxnumber", "vatnumber", "website", "fulladdress"}
    if table.frame.names and len(found) < fewest and not found & {*alone, "address1", "uid1", "uid2", "uid3"}:
        example = {"individual": "Surname=lastname", "entity": "Firm=name", "address": "Line 1=address1"}[party]
        recognised = f"only {', '.join(sorted(set(table.columns.values())))}" if table.columns else "nothing"
        raise DataError(
            f"{table.label}: too few usable columns for the party {party!r}: the headers name {recognised}; "
            f'{describe_columns(table.frame.names)}. Map them with --column "{example}", or columns= in Python'
        )


def id_faults(column: pa.ChunkedArray, threads: int | None = 1) -> str:
    """Describe the missing and repeated ids, if there are any."""
    faults = zip(("missing id", "repeated id"), _core.id_faults(as_text(column), _ROWS_SHOWN, threads), strict=True)
    return " and ".join(
        f"{counted(count, fault)} (row{'s' * (count > 1)} {', '.join(str(row + 1) for row in rows)}"
        f"{', ...' * (count > len(rows))}, counting from 1)"
        for fault, (count, rows) in faults
        if count
    )


def plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return `column` in a layout that every Arrow function takes."""
    if pa.types.is_dictionary(column.type):
        values = pa.large_string() if pa.types.is_string_view(column.type.value_type) else column.type.value_type
        column = column.cast(pa.dictionary(column.type.index_type, values)).cast(values)
    return column.cast(pa.large_string()) if pa.types.is_string_view(column.type) else column


def _is_own_id(name: str) -> bool:
    return is_identifier(name) and not name.startswith("cluster_id")


def _text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A cell that is a list holds alternatives."""
    if not (pa.types.is_list(column.type) or pa.types.is_large_list(column.type)):
        return as_text(column)
    import pyarrow.compute as pc

    def joined(lists: pa.Array) -> pa.Array:
        items = plain(as_text(pa.chunked_array([lists.values]))).cast(pa.large_string()).fill_null("")
        texts = pa.LargeListArray.from_arrays(lists.offsets.cast(pa.int64()), items.combine_chunks())
        return pc.if_else(lists.is_valid(), pc.binary_join(texts, pa.scalar("|", pa.large_string())), None)

    return pa.chunked_array(map(joined, column.chunks), pa.large_string())


def _holds_titles(column: pa.ChunkedArray) -> bool:
    import pyarrow.compute as pc

    words = pc.utf8_lower(pc.utf8_trim(plain(as_text(column)), " ."))
    titles = pc.is_in(words, pa.array(_core.word_list("titles"), words.type))
    return bool(2 * pc.sum(titles, min_count=0).as_py() > pc.sum(pc.not_equal(words, ""), min_count=0).as_py())
