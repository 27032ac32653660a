"""Write xlsx. Every cell is text, so a spreadsheet neither runs it as a formula nor drops its leading zeros."""

import datetime as dt
import io
import json
import tempfile
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from samewise.io.destination import output_error
from samewise.io.formats import StrPath
from samewise.io.text import as_cells

_MAX_ROWS = 1_048_576
_MAX_COLUMNS = 16_384
_MAX_CELL_LENGTH = 32_767
_BATCH_ROWS = 1 << 12
_MEASURED_ROWS, _MAX_WIDTH = 1000, 50
# Room for the button of a filter.
_PADDING = 4
_CHOICES = b"samewise.choices"
# The format wants a date, and the clock would make equal tables differ.
_CREATED = dt.datetime(2000, 1, 1)


def field_with_choices(name: str, choices: Sequence[str]) -> pa.Field:
    """Return a text field whose cells offer `choices` in a drop-down list."""
    return pa.field(name, pa.large_string(), metadata={_CHOICES: json.dumps(choices)})


def write_workbook(table: pa.Table, stream: BinaryIO, path: StrPath) -> Iterator[int]:
    """Write one sheet with a header. Yields the number of rows in each batch."""
    cells = as_cells(table)
    _check_limits(cells, path)
    archive = io.BytesIO()
    # XlsxWriter spools the rows to files, and would leave them behind on a failure.
    with tempfile.TemporaryDirectory(prefix="samewise-", ignore_cleanup_errors=True) as scratch:
        book = Workbook(archive, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        book.set_properties({"created": _CREATED})
        sheet = book.add_worksheet()
        text = book.add_format({"num_format": "@"})
        _lay_out(sheet, cells, table.schema)
        _write_row(sheet, 0, cells.column_names, book.add_format({"num_format": "@", "bold": True}))
        written = 0
        for batch in cells.to_batches(_BATCH_ROWS):
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                written += 1
                _write_row(sheet, written, row, text)
            yield batch.num_rows
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps
    stream.write(archive.getbuffer())


def _lay_out(sheet: Any, cells: pa.Table, schema: pa.Schema) -> None:
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(cells), len(schema) - 1)
    for at, (field, column) in enumerate(zip(schema, cells[:_MEASURED_ROWS].columns, strict=True)):
        choices = json.loads((field.metadata or {}).get(_CHOICES, "[]"))
        longest = pc.max(pc.utf8_length(column.cast(pa.large_string()))).as_py() or 0
        sheet.set_column(at, at, min(max(longest, *map(len, [field.name, *choices])) + _PADDING, _MAX_WIDTH))
        if choices and len(cells):
            sheet.data_validation(1, at, len(cells), at, {"validate": "list", "source": choices})


def _write_row(sheet: Any, row: int, cells: Sequence[str | None], text: Any) -> None:
    for column, cell in enumerate(cells):
        if not cell:
            continue
        if cell.startswith("<r>") and cell.endswith("</r>"):
            # XlsxWriter would copy such a string into the sheet as markup. In pieces, it is escaped.
            sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:], text)
        else:
            sheet.write_string(row, column, cell, text)


def _check_limits(cells: pa.Table, path: StrPath) -> None:
    """Refuse what XlsxWriter would cut short without a word."""
    advice = "write .csv or .parquet instead"
    if cells.num_rows >= _MAX_ROWS:
        raise output_error(path, f"a sheet holds {_MAX_ROWS - 1:,} rows, not {cells.num_rows:,}; {advice}")
    if cells.num_columns > _MAX_COLUMNS:
        raise output_error(path, f"a sheet holds {_MAX_COLUMNS:,} columns, not {cells.num_columns:,}; {advice}")
    for name, column in zip(cells.column_names, cells.columns, strict=True):
        too_long = pc.greater(pc.utf8_length(column.cast(pa.large_string())), _MAX_CELL_LENGTH)
        index = pc.index(too_long, True).as_py()
        if index >= 0:
            cause = f"row {index + 2} of {name!r} is over the {_MAX_CELL_LENGTH:,} characters that a cell holds"
            raise output_error(path, f"{cause}; {advice}")
