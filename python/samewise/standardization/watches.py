"""Patterns that the cleaning pass looks for in raw cells. They ride in its automaton, so they cost almost nothing."""

import re
from typing import NamedTuple

from samewise.standardization.defaults import DEFAULT_DATE_FORMAT, FIELD_TYPES, Step
from samewise.standardization.repairs import NUMERIC_TYPES, WHOLE_NUMBER, ZERO_DECIMALS


class Watch(NamedTuple):
    """With a remedy, any match is a finding. Without one, it is evidence for a check."""

    kind: str
    pattern: str
    types: tuple[str, ...]
    description: str = ""
    remedy: str = ""


_NAMES = ("first_name", "last_name")
_WORDS = (*_NAMES, "email_address", "street_name", "unit", "city", "county")
_DATES = ("date_of_birth",)
_AS_TEXT = "Export the column again, formatted as text"
# What Windows-1252 or Latin-1 makes of a UTF-8 continuation byte.
_MISREAD_BYTE = r"[\x{80}-\x{BF}€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
# The same in lower case; what Mac Roman makes of UTF-8; and the marks for a letter that an encoding lacked.
_OTHERWISE_GARBLED = r"ã[¡¤§¨©\x{AD}±³¶¼]|√[^\x{0}-\x{7F}]|‚Ä|\x{FFFD}|[A-Za-z]\?+[A-Za-z]"
_OVER_12, _UP_TO_12 = r"(?:1[3-9]|2\d|3[01])", "(?:0?[1-9]|1[0-2])"

MANY_LINES = Watch(
    "many_lines",
    r"\n.*\n|\r[^\n]+\r",
    FIELD_TYPES,
    "of three or more lines",
    "Look there for a stray quote, which joins the rows that follow it into one cell",
)
SCIENTIFIC = Watch(
    "scientific_notation",
    r"^\s*\d(?:[.,]\d+[eE]\+?|[eE]\+)\d+\s*$",
    ("ssn", "ssn4", "phone_number", "zip_code", "street_number", *_DATES),
    "in scientific notation, which loses digits",
    _AS_TEXT,
)
_DECIMAL = Watch(
    "decimal_numbers",
    rf"^\s*\d+(?:,\d{{3}})*{ZERO_DECIMALS}\s*$",
    NUMERIC_TYPES,
    "ending in .0, and so dropped or misread",
    f"{_AS_TEXT}. A whole column of them is repaired when there is no config or --spec-only",
)
DAY_FIRST = Watch("day_first", rf"^\s*{_OVER_12}(?:[-/. ]{_UP_TO_12}[-/. ]\d\d|(?:0[1-9]|1[0-2])\d{{4}}\s*$)", _DATES)
MONTH_FIRST = Watch("month_first", rf"^\s*{_UP_TO_12}(?:[-/. ]{_OVER_12}[-/. ]\d\d|{_OVER_12}\d{{4}}\s*$)", _DATES)
# No day or month is 0 or 99, so 00/00/00 has no year to guess.
_UP_TO_31 = r"(?:0?[1-9]|[1-3]\d)"
_BEFORE_YEAR = rf"(?:\d\d?|[A-Za-z]+)[-/. ]+{_UP_TO_31}[-/., ]+|\d\d?[-/. ]*[A-Za-z]{{3,9}}[-/., ]*"
TWO_DIGIT_YEAR = Watch("two_digit_year", rf"^\s*(?:{_BEFORE_YEAR}|\d\d(?:0[1-9]|[1-3]\d))\d\d(?:[\s:]|$)", _DATES)
NO_DATE = Watch("no_date", r"^\s*(?:[09]{1,4}[-/. ](?:00?|99)[-/. ][09]{1,4}|0{8}|9{8})(?:[ T][0:.]+)?\s*$", _DATES)
_WATCHES = (
    MANY_LINES,
    SCIENTIFIC,
    _DECIMAL,
    DAY_FIRST,
    MONTH_FIRST,
    TWO_DIGIT_YEAR,
    NO_DATE,
    Watch(
        "short_zip_plus_4",
        rf"^\s*\d{{3,4}} ?[-–]? ?\d{{4}}{ZERO_DECIMALS}?\s*$",
        ("zip_code",),
        "like a ZIP+4 that lost its leading zero, and so read as another ZIP",
        _AS_TEXT,
    ),
    Watch(
        "double_encoding",
        rf"[ÂÃÄÅÐÑ]{_MISREAD_BYTE}|[áâ]{_MISREAD_BYTE}{{2}}|{_OTHERWISE_GARBLED}",
        _WORDS,
        "garbled by a wrong encoding, as when ñ has become Ã±",
        "Export the file again as UTF-8, or give its true --encoding",
    ),
    Watch(
        "html_entities",
        r"&(?:[A-Za-z]{2,8}|#\d{2,6}|#[xX][[:xdigit:]]{2,5});",
        _WORDS,
        "with an HTML entity such as &#39;, which is read as letters or digits",
        "Decode them before cleaning",
    ),
    Watch(
        "non_latin_names",
        r"[^\P{L}\p{Latin}\p{Common}]",
        _NAMES,
        "with letters that are not Latin, which the default steps delete",
        "Agree on a Latin spelling with the other party, and supply that",
    ),
)


def watches_for(field_type: str, steps: list[Step]) -> list[Watch]:
    fixed = [it for it in _WATCHES if field_type in it.types and not (it is _DECIMAL and WHOLE_NUMBER in steps)]
    return [*fixed, *layout_watches(parse_step(steps)[1])] if field_type in _DATES else fixed


def parse_step(steps: list[Step]) -> tuple[int | None, str]:
    """Return the place of the step that parses dates, and the layout that it reads."""
    for at, each in enumerate(steps):
        if each["function"] == "parse_date":
            return at, each.get("params", {}).get("input_format", DEFAULT_DATE_FORMAT)
    return None, DEFAULT_DATE_FORMAT


def layout_watches(layout: str) -> tuple[Watch, Watch]:
    """Watch for two kinds of cell in the shape of `layout`: a date in another order, and a `NO_DATE`."""
    if layout == "YYYYMMDD":
        reordered = r"(?:0[1-9]|[12]\d|3[01]){2}(?:19|20)\d\d"
    else:
        reordered = _spelled(layout, year=r"\d", month=_OVER_12, day=_UP_TO_12)
    no_date = _spelled(layout, year="[09]", month="(?:00?|99)", day="(?:00?|99)")
    return Watch("reordered", rf"^\s*{reordered}\s*$", _DATES), Watch("own_no_date", rf"^\s*{no_date}\s*$", _DATES)


def _spelled(layout: str, *, year: str, month: str, day: str) -> str:
    parts = {"Y": year, "MM": month, "DD": day}
    return re.sub("(?s)MM|DD|.", lambda it: parts.get(it[0]) or rf"\x{{{ord(it[0]):X}}}", layout)
