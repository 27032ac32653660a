"""Dates that a spreadsheet has left as numbers of days."""

import re

import pyarrow as pa

from samewise.io.frames import Frame
from samewise.matching.arrays import cell_text, text

_NUMBER = r"^\d{1,5}(\.\d+)?$"
# 31468 may be 03/14/68 without its zero.
_SHORT_DATE = r"^[1-9](0[1-9]|[12]\d|3[01])\d\d(\.|$)"
_SERIAL_OF_1970 = 25_569
# A column's greatest serial is from 1968 to 2036. Days counted from 1960 or 1970, as other programs do, stay lower.
_GREATEST = range(25_000, 50_000)
_LAST_YEAR = 2099  # a number up to this stays as it is, since it may be a year


def date_text(frame: Frame, name: str) -> pa.ChunkedArray:
    """Return a column of dates as text, in ISO form if it plainly holds Excel's serial numbers throughout."""
    column = cell_text(frame.column(name))
    if not all(re.match(_NUMBER, str(it).strip()) for it in frame.first_values(name, 1)):
        return column
    import pyarrow.compute as pc

    cells = pc.utf8_trim_whitespace(text(column))
    cells = pc.if_else(pc.equal(cells, ""), None, cells)
    if not pc.all(pc.match_substring_regex(cells, _NUMBER)).as_py():
        return column
    days = pc.floor(cells.cast(pa.float64())).cast(pa.int32())
    is_serial = pc.greater(days, _LAST_YEAR)
    could_be_dates = pc.all(pc.match_substring_regex(cells.filter(pc.greater(days, 9999)), _SHORT_DATE)).as_py()
    if pc.max(days).as_py() not in _GREATEST or could_be_dates:
        return column
    dates = pc.subtract(days, pa.scalar(_SERIAL_OF_1970, pa.int32())).cast(pa.date32())
    return pc.if_else(is_serial, dates.cast(cells.type), cells)
