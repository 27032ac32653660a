"""Column names: how a file's are tidied, and when a message may show them."""

import re
from collections.abc import Sequence

from samewise.wording import counted, quoted, suggestion

_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]")
_YEAR = re.compile(r"(19|20)\d\d")
# Values with too many letters for `is_value`: XXX-XX-4471, March 14, 1968, 14-Mar-68, 42 Maple Street, C10012.
_LETTERED_VALUE = re.compile(r"(?i)[x*]{2}[- ]?\d{4}|\b\d\d?,? \d{4}|\d[- ]?[a-z]{3,9}[- ]?\d\d|^\d+ \w+ \w|\d{5}")


def tidy_header(cell: str) -> str:
    """Return the name that a header cell of a file gives its column."""
    return _INVISIBLE.sub("", cell).strip()


def is_value(cell: str) -> bool:
    """Tell whether `cell` is a number, date, code or email address, which a column's name is not. A year may be."""
    cell = cell.strip()
    mostly_digits = sum(map(str.isdigit, cell)) > sum(map(str.isalpha, cell))
    return "@" in cell[1:] or (mostly_digits and not cell[0].isalpha() and not _YEAR.fullmatch(cell))


def look_like_data(names: Sequence[str]) -> bool:
    """Tell whether `names` may be somebody's record, as they are when a file has no header."""
    # pandas labels columns with their positions.
    return any(name != str(at) and (is_value(name) or _LETTERED_VALUE.search(name)) for at, name in enumerate(names))


def named(name: str, among: Sequence[str] = ()) -> str:
    """Quote a name that came from an input, unless it, or the header that it is `among`, may be somebody's record."""
    if not (look_like_data([name]) or look_like_data(among)):
        return repr(name)
    return f"(number {among.index(name) + 1})" if name in among else "(not shown)"


def all_named(names: Sequence[str]) -> str:
    """List names that came from an input, or count them if they may be somebody's record."""
    return counted(len(names), "column") if look_like_data(names) else quoted(names)


def describe_columns(names: Sequence[str]) -> str:
    """Return the clause with which an error lists an input's columns."""
    if look_like_data(names):
        return "the header looks like data, so it is not shown; if the file has no row of column names, add one"
    return f"the columns are {quoted(names)}" if names else "the input has no columns"


def suggest_column(name: str, names: Sequence[str]) -> str:
    return "" if look_like_data(names) else suggestion(name, names)
