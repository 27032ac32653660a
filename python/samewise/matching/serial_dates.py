"""Dates that a spreadsheet has left as numbers of days."""

import re

import pyarrow as pa

from samewise.io.frames import first_values
from samewise.matching.arrays import cell_text, text

_NUMBER = r"^\d{1,5}(\.\d+)?$"
# 31468 may be 03/14/68 without its zero.
_SHORT_DATE = r"^[1-9](0[1-9]|[12]\d|3[01])\d\d(\.|$)"
_SERIAL_OF_1970 = 25_569
# A column's greatest serial is from 1968 to 2036. Days counted from 1960 or 1970, as other programs do, stay lower.
_GREATEST = range(25_000, 50_000)
_LAST_YEAR = 2099  # a number up to this stays as it is, since it may be a year


def holds_serials(column: pa.ChunkedArray) -> bool:
    """Tell whether a column of dates plainly holds Excel's serial numbers throughout. Its distinct values will do."""
    if not all(map(is_number, first_values(cell_text(column), 1))):
        return False
    import pyarrow.compute as pc

    cells = _trimmed(column)
    if not pc.all(pc.match_substring_regex(cells, _NUMBER)).as_py():
        return False
    days = _days(cells)
    could_be_dates = pc.all(pc.match_substring_regex(cells.filter(pc.greater(days, 9999)), _SHORT_DATE)).as_py()
    return pc.max(days).as_py() in _GREATEST and not could_be_dates


def is_number(value: str) -> bool:
    return re.match(_NUMBER, value.strip()) is not None


def as_dates(serials: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return such a column as text, in ISO form."""
    import pyarrow.compute as pc

    cells = _trimmed(serials)
    days = _days(cells)
    dates = pc.subtract(days, pa.scalar(_SERIAL_OF_1970, pa.int32())).cast(pa.date32())
    return pc.if_else(pc.greater(days, _LAST_YEAR), dates.cast(cells.type), cells)


def _trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    import pyarrow.compute as pc

    cells = pc.utf8_trim_whitespace(text(cell_text(column)))
    return pc.if_else(pc.equal(cells, ""), None, cells)


def _days(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    import pyarrow.compute as pc

    return pc.floor(cells.cast(pa.float64())).cast(pa.int32())
