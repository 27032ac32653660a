"""Write xlsx. Every cell is text, so a spreadsheet neither runs it as a formula nor drops its leading zeros."""

import datetime as dt
import io
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook

from samewise import _core
from samewise.io.destination import output_error
from samewise.io.formats import StrPath
from samewise.io.headers import named
from samewise.io.text import as_cells

_MAX_ROWS = 1_048_576
_MAX_COLUMNS = 16_384
_MAX_CELL_LENGTH = 32_767
_BATCH_ROWS = 1 << 12
_SHEET = "xl/worksheets/sheet1.xml"
_DEFLATE_LEVEL = 4
# Not every reader takes zip64, so only a sheet that is near zipfile's limit of 2 GiB uses it.
_ZIP64_BYTES = 2_000_000_000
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
    parts, header_style, cell_style = _blank_workbook(cells, table.schema)
    before, after = re.split(b"(?<=<sheetData>).*(?=</sheetData>)", parts.pop(_SHEET))
    names = _core.sheet_rows(_header(cells), 1, header_style)
    is_huge = sum(len(xml) for _, xml in _rows(cells, cell_style)) > _ZIP64_BYTES
    archive = io.BytesIO()
    with ZipFile(archive, "w", ZIP_DEFLATED, compresslevel=_DEFLATE_LEVEL) as book:
        for name, content in parts.items():
            with book.open(name, "w") as part:  # writestr would record the time
                part.write(content)
        with book.open(_SHEET, "w", force_zip64=is_huge) as sheet:
            sheet.write(before + names)
            for count, xml in _rows(cells, cell_style):
                sheet.write(xml)
                yield count
            sheet.write(after)
    stream.write(archive.getbuffer())


def _blank_workbook(cells: pa.Table, schema: pa.Schema) -> tuple[dict[str, bytes], int, int]:
    """Return the parts of a workbook that is laid out for `cells`, and the styles of a header and of a value.

    XlsxWriter is given no values, since it takes a call for each and spools them to temporary files.
    """
    archive = io.BytesIO()
    with Workbook(archive, {"in_memory": True}) as book:
        book.set_properties({"created": _CREATED})
        sheet = book.add_worksheet()
        _lay_out(sheet, cells, schema)
        bold, text = book.add_format({"num_format": "@", "bold": True}), book.add_format({"num_format": "@"})
        # Two corners give the sheet its size, and the styles their numbers.
        sheet.write_blank(0, 0, None, bold)
        sheet.write_blank(len(cells), len(schema) - 1, None, text if len(cells) else bold)
    with ZipFile(archive) as parts:
        return {name: parts.read(name) for name in parts.namelist()}, bold.xf_index, text.xf_index or 0


def _header(cells: pa.Table) -> pa.RecordBatch:
    return pa.record_batch([pa.array([name]) for name in cells.column_names], cells.column_names)


def _rows(cells: pa.Table, style: int) -> Iterator[tuple[int, bytes]]:
    row = 2
    for batch in cells.to_batches(_BATCH_ROWS):
        yield batch.num_rows, _core.sheet_rows(batch, row, style)
        row += batch.num_rows


def _lay_out(sheet: Any, cells: pa.Table, schema: pa.Schema) -> None:
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(cells), len(schema) - 1)
    for at, (field, column) in enumerate(zip(schema, cells[:_MEASURED_ROWS].columns, strict=True)):
        choices = json.loads((field.metadata or {}).get(_CHOICES, "[]"))
        longest = pc.max(pc.utf8_length(column.cast(pa.large_string()))).as_py() or 0
        sheet.set_column(at, at, min(max(longest, *map(len, [field.name, *choices])) + _PADDING, _MAX_WIDTH))
        if choices and len(cells):
            sheet.data_validation(1, at, len(cells), at, {"validate": "list", "source": choices})


def _check_limits(cells: pa.Table, path: StrPath) -> None:
    """Refuse what a spreadsheet would cut short."""
    advice = "write .csv or .parquet instead"
    if cells.num_rows >= _MAX_ROWS:
        raise output_error(path, f"a sheet holds {_MAX_ROWS - 1:,} rows, not {cells.num_rows:,}; {advice}")
    if cells.num_columns > _MAX_COLUMNS:
        raise output_error(path, f"a sheet holds {_MAX_COLUMNS:,} columns, not {cells.num_columns:,}; {advice}")
    for name, column in zip(cells.column_names, cells.columns, strict=True):
        too_long = pc.greater(pc.utf8_length(column.cast(pa.large_string())), _MAX_CELL_LENGTH)
        index = pc.index(too_long, True).as_py()
        if index >= 0:
            shown = named(name, cells.column_names)
            cause = f"row {index + 2} of {shown} is over the {_MAX_CELL_LENGTH:,} characters that a cell holds"
            raise output_error(path, f"{cause}; {advice}")
