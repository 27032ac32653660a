"""Read a worksheet. Every cell becomes text, as in the same table saved as CSV."""

import datetime as dt
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from samewise.errors import ConfigError
from samewise.io.footers import count_footer_rows
from samewise.io.layout import Row, find_layout, skipped_row_notes
from samewise.io.origin import Origin
from samewise.io.repeats import REORDERED, ReorderedError, Repeats
from samewise.io.source import Source, TableSource
from samewise.io.text import LARGEST_EXACT_FLOAT
from samewise.io.workbook_size import DAMAGED, WorkbookSize
from samewise.wording import counted, quoted

# Spreadsheets show this many digits, and so hide the error of binary arithmetic.
_SIGNIFICANT_DIGITS = 15


def read_workbook(origin: Origin, wanted: str | int | None) -> Source:
    """Read the sheet that is `wanted`, or else the first visible one that holds a table."""
    with origin.open() as stream:
        size = WorkbookSize(origin, stream)
        try:
            with CalamineWorkbook.from_filelike(stream) as book:
                sheet, note = _choose_sheet(book, wanted, origin, size)
                cells = sheet.to_python(skip_empty_area=False)
                texts = list(map(_column_text, zip(*cells, strict=True)))
        except CalamineError:
            raise origin.error(DAMAGED) from None
    rows = list(zip(*texts, strict=True))
    if not any(map(any, rows)):
        raise origin.error(f"the sheet {sheet.name!r} is empty")
    table, notes = _table_in(rows, texts, origin)
    return TableSource(origin.name, table, [note, *notes])


def _table_in(rows: Sequence[Row], columns: Sequence[Sequence[str]], origin: Origin) -> tuple[pa.Table, list[str]]:
    """Return the table that a sheet holds, with notes on what lies around and within it."""
    layout = find_layout(rows, origin)
    start = layout.header + 1
    end = len(rows) - count_footer_rows(rows[start:])
    batch = pa.record_batch(
        {name: pa.array(columns[at][start:end], pa.string()) for at, name in layout.columns.items()}
    )
    is_filled = list(map(any, rows[start:end]))
    filled = batch if all(is_filled) else batch.filter(is_filled)
    repeats = Repeats(rows[layout.header], layout.columns)
    try:
        kept = repeats.dropped(filled)
    except ReorderedError:
        row = next(number for number, it in enumerate(rows, 1) if repeats.is_reordered(it))
        raise origin.error(f"row {row} {REORDERED}") from None
    notes = [*layout.notes, *skipped_row_notes(len(batch) - len(filled), len(filled) - len(kept))]
    if end < len(rows):
        footer = counted(sum(map(any, rows[end:])), "footer row")
        notes.append(f"Skipped {footer} below the data, which ends at row {end}.")
    return pa.Table.from_batches([kept]), notes


def _choose_sheet(
    book: CalamineWorkbook, wanted: str | int | None, origin: Origin, size: WorkbookSize
) -> tuple[CalamineSheet, str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]

    def load(name: str) -> CalamineSheet:
        size.check_sheet(name)
        return book.get_sheet_by_name(name, load_merged_cells=False)

    if wanted is not None:
        sheet = load(_sheet_name(names, str(wanted), origin))
        return sheet, f"Read the sheet {sheet.name!r}."

    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    chosen = None
    for sheet in map(load, visible or names):
        if chosen is None or _table_likeness(sheet) > _table_likeness(chosen):
            chosen = sheet
        if all(_table_likeness(chosen)):
            break
    if chosen is None:
        raise origin.error("the workbook has no worksheet")
    others = [name for name in names if name != chosen.name]
    alternatives = f" and not {quoted(others)}; --sheet chooses another" if others else ""
    return chosen, f"Read the sheet {chosen.name!r}{alternatives}."


def _table_likeness(sheet: CalamineSheet) -> tuple[bool, bool, bool]:
    """Rank a table above a cover sheet's lines of text, and those above nothing."""
    return sheet.height > 0, sheet.width > 1, sheet.height > 1


def _sheet_name(names: list[str], wanted: str, origin: Origin) -> str:
    by_position = {str(position): name for position, name in enumerate(names, 1)}
    by_name = {name.casefold(): name for name in names}
    name = (by_position | by_name).get(wanted.casefold())
    if name is None:
        raise ConfigError(f"{origin.name} has no sheet {wanted!r}; give --sheet one of {quoted(names)}")
    return name


def _column_text(cells: Sequence[Any]) -> Sequence[str]:
    """If any date has a time of day, all are given one, so that the column has one layout."""
    kinds = set(map(type, cells))
    if kinds == {str}:
        return cells
    if dt.datetime in kinds and any(it.time() != dt.time.min for it in cells if isinstance(it, dt.datetime)):
        days = (dt.datetime.combine(it, dt.time.min) if type(it) is dt.date else it for it in cells)
        return [str(it) if isinstance(it, dt.datetime) else _cell_text(it) for it in days]
    return list(map(_cell_text, cells))


def _cell_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float):
        if cell.is_integer() and 0 < cell < LARGEST_EXACT_FLOAT:
            return str(int(cell))
        return format(Decimal(repr(cell) if cell.is_integer() else f"{cell:.{_SIGNIFICANT_DIGITS}g}").normalize(), "f")
    if isinstance(cell, dt.datetime) and cell.time() == dt.time.min:
        return str(cell.date())
    return str(cell)
