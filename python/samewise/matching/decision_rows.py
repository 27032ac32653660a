"""Errors that point at the rows of a decisions file, by the numbers that a spreadsheet program shows."""

import csv
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from samewise.errors import DataError
from samewise.io import open_source
from samewise.io.formats import Format, format_of
from samewise.synonyms import folded
from samewise.wording import counted

_ROWS_SHOWN = 5


def name_of(source: Any, otherwise: str = "the decisions") -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else otherwise


def refuse_rows(source: Any, rows: pa.Array | pa.ChunkedArray | Sequence[int], fault: str, advice: str = "") -> None:
    """Raise `DataError` if there are any `rows`, which count the records of `source` from 0."""
    if not len(rows):
        return
    places = sorted(set(rows if isinstance(rows, Sequence) else rows.to_pylist()))
    sheet, numbers = _numbered(source)
    is_numbered = len(numbers) > places[-1]
    shown = ", ".join(str(numbers[it] if is_numbered else it + 1) for it in places[:_ROWS_SHOWN])
    listed = f"{shown}{', ...' * (len(places) > _ROWS_SHOWN)}{', counting from 1' * (not is_numbered)}"
    raise DataError(
        f"{name_of(source)}{sheet}: {fault} in {counted(len(places), 'row')} ({listed}){advice and '; '}{advice}"
    )


def _numbered(source: Any) -> tuple[str, list[int]]:
    """Return words for the sheet, and each record's row. The reader skips titles, blank rows and repeated headers."""
    if not isinstance(source, str | os.PathLike) or not Path(source).is_file():
        return "", []
    if delimiter := open_source(source).delimiter:
        # Only the layout matters, and this reads it in any encoding.
        with Path(source).open(encoding="ascii", errors="ignore", newline="") as file:
            try:
                return "", _below_header(csv.reader((line.replace("\0", "") for line in file), delimiter=delimiter))
            except csv.Error:
                return "", []
    if format_of(source) is Format.XLSX:
        from python_calamine import CalamineWorkbook

        with CalamineWorkbook.from_path(os.fspath(source)) as book:
            for name in book.sheet_names:
                cells = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                if numbers := _below_header(cells):
                    return f", sheet {name!r}", numbers
    return "", []


def _below_header(rows: Iterable[Sequence[object]]) -> list[int]:
    numbered = enumerate(rows, 1)
    header = next((row for _, row in numbered if "leftid" in (folded(str(cell)) for cell in row)), None)
    return [number for number, row in numbered if row != header and any(cell != "" for cell in row)]
