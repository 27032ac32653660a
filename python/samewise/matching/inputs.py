"""A caller's table or record, as the kernels take it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa

from samewise import _core
from samewise.document import Node
from samewise.errors import ConfigError, DataError
from samewise.io.frames import Frame, to_frame
from samewise.io.headers import describe_columns
from samewise.io.text import as_text
from samewise.matching.arrays import cell_text, plain
from samewise.matching.columns import (
    Columns,
    is_attribute,
    map_columns,
    require_columns,
    subject_of,
)
from samewise.matching.ids import id_faults, is_own_id
from samewise.matching.serial_dates import as_dates, holds_serials

Cells = list[tuple[str, pa.ChunkedArray, bool | None]]
"""Each column's attribute, its text, and whether its dates are day-first."""

DATES = ("dob", "customdate1", "customdate2", "customdate3")


@dataclass(frozen=True)
class Input:
    """A table with its columns mapped. Of a large file, only the ids and the dates are in memory.

    Attributes:
        label: What messages call it.
        columns: The attribute of each column that is matched on.
        id_column: `None` if rows are known by their numbers.
        day_first: For each column of dates whose values tell, whether the day comes before the month.
        serial_dates: The columns of dates that are a spreadsheet's numbers of days.
    """

    label: str
    party: str
    frame: Frame
    rows: int
    columns: dict[str, str]
    id_column: str | None
    day_first: dict[str, bool]
    serial_dates: frozenset[str]

    def cells(self, part: Frame | None = None) -> Cells:
        """Return the text of each mapped column in a part of the table, or else in all of it."""
        frame = part or self.frame.loaded()
        return [
            (it, cell_text(self.column(name, frame)), self.day_first.get(name)) for name, it in self.columns.items()
        ]

    def cell_parts(self) -> Iterator[tuple[Cells, int]]:
        return ((self.cells(part), part.likely_rows()) for part in self.frame.parts())

    def column(self, name: str, part: Frame | None = None) -> pa.ChunkedArray:
        """Return a column as matching reads it."""
        values = (part or self.frame).column(name)
        return as_dates(values) if name in self.serial_dates else values

    @property
    def subjects(self) -> set[str]:
        """What it has to compare, whatever the layout: `name`, `address`, `dob`, `phone` and so on."""
        return {subject_of(it) for it in self.columns.values() if it not in ("title", "suffix", "gender")}

    @property
    def has_number_ids(self) -> bool:
        return self.id_column is None or bool(pa.types.is_integer(self.frame.column_type(self.id_column)))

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
        require_columns([Node(id, "id").text()], frame.readable_names)
        id = frame.name_for(id)
    frame = frame.loaded_if_small()
    given = given if id is None else {id: None, **given}
    columns = _mapped(frame, party, given)
    ids = id_candidates(frame, columns) if id is None else [id]
    dates = [name for name, attribute in columns.items() if attribute in DATES]
    frame = frame.holding([*ids, *dates])
    if id is None:
        id = next((name for name in ids if not id_faults(frame.column(name), threads)), None)
    elif faults := id_faults(frame.column(id), threads):
        raise DataError(f"{label}: the id column {id!r} has {faults}; every row needs an id of its own")
    votes = {name: _core.date_votes(cell_text(frame.column(name)), threads) for name in dates if infer_dates}
    serial = frozenset(name for name in dates if columns[name] == "dob" and holds_serials(frame.column(name)))
    return Input(label, party, frame, frame.likely_rows(), columns, id, date_orders(votes), serial)


def id_candidates(frame: Frame, columns: Columns) -> list[str]:
    return [name for name in frame.readable_names if name not in columns and is_own_id(name)]


def date_orders(votes: Mapping[str, Sequence[int]]) -> dict[str, bool]:
    return {name: order for name, counts in votes.items() if (order := _core.day_first(counts)) is not None}


def _mapped(frame: Frame, party: str, given: Columns) -> dict[str, str]:
    """An empty column does not displace a filled one, as `Mailing Street` would `Billing Street`."""

    def without(blank: Sequence[str]) -> dict[str, str]:
        names = [name for name in frame.readable_names if name not in blank]
        return map_columns(names, party, given, lambda name: _holds_titles(frame.column(name)))

    columns = without([])
    named = [name for name in frame.readable_names if name not in given and is_attribute(name, party)]
    if all(name in columns for name in named):
        return columns
    filled = without([name for name in named if not frame.first_values(name, 1)])
    return filled if filled.keys() - columns.keys() else columns


def open_frames(tables: Sequence[Any], given: Sequence[Columns]) -> list[Frame]:
    """Open tables that share `given`, or have one each. A column that is named must be in a table that it is for."""
    frames = [to_frame(table) for table in tables]
    for columns in given:
        names = [
            name for frame, its in zip(frames, given, strict=True) if its is columns for name in frame.readable_names
        ]
        if names:
            require_columns(columns, list(dict.fromkeys(names)))
    return frames


def require_attributes(table: Input, fewest: int) -> None:
    """Refuse a table with fewer than `fewest` attributes, unless one of them can identify a record by itself."""
    found = set(table.columns.values()) - {"title", "suffix", "gender", "country"}
    alone = {"fullname", "name", "email", "nationalidnumber", "taxnumber", "vatnumber", "website", "fulladdress"}
    if table.frame.names and len(found) < fewest and not found & {*alone, "address1", "uid1", "uid2", "uid3"}:
        example = {"individual": "Surname=lastname", "entity": "Firm=name", "address": "Line 1=address1"}[table.party]
        recognised = f"only {', '.join(sorted(set(table.columns.values())))}" if table.columns else "nothing"
        raise DataError(
            f"{table.label}: too few usable columns for the party {table.party!r}: the headers name {recognised}; "
            f'{describe_columns(table.frame.names)}. Map them with --column "{example}", or columns= in Python'
        )


def require_ids(inputs: Sequence[Input], what: str) -> None:
    for table in inputs:
        if table.id_column is None:
            raise ConfigError(
                f"{what} refers to records by id, but {table.label} has only row numbers, which change between runs; "
                "name a column with --id, or id= in Python"
            )


def require_overlap(left: Input, right: Input) -> None:
    if left.columns and right.columns and not left.subjects & right.subjects:
        raise DataError(
            f"the two inputs have nothing to compare: the left has {', '.join(sorted(left.subjects))}, and the right "
            f'{", ".join(sorted(right.subjects))}. Map columns with --column "COLUMN=ATTRIBUTE", or columns= in Python'
        )


def _holds_titles(column: pa.ChunkedArray) -> bool:
    import pyarrow.compute as pc

    words = pc.utf8_lower(pc.utf8_trim(plain(as_text(column)), " ."))
    titles = pc.is_in(words, pa.array(_core.word_list("titles"), words.type))
    return bool(2 * pc.sum(titles, min_count=0).as_py() > pc.sum(pc.not_equal(words, ""), min_count=0).as_py())
