"""Patterns that the cleaning pass looks for in raw cells. They ride in its automaton, so they cost almost nothing."""

from typing import NamedTuple

from samewise.standardization.defaults import FIELD_TYPES, Step
from samewise.standardization.repairs import DECIMAL_NUMBER, NUMERIC_TYPES, WHOLE_NUMBER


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
    r"^\s*\d(?:[.,]\d+)?[eE]\+\d+\s*$",
    ("ssn", "ssn4", "phone_number", "zip_code", "street_number", *_DATES),
    "in scientific notation, which loses digits",
    _AS_TEXT,
)
_DECIMAL = Watch(
    "decimal_numbers",
    DECIMAL_NUMBER,
    NUMERIC_TYPES,
    "ending in .0, and so dropped or misread",
    f"{_AS_TEXT}. A whole column of them is repaired when there is no config or --spec-only",
)
DAY_FIRST = Watch("day_first", rf"^\s*{_OVER_12}(?:[-/. ]{_UP_TO_12}[-/. ]\d\d|(?:0[1-9]|1[0-2])\d{{4}}\s*$)", _DATES)
MONTH_FIRST = Watch("month_first", rf"^\s*{_UP_TO_12}(?:[-/. ]{_OVER_12}[-/. ]\d\d|{_OVER_12}\d{{4}}\s*$)", _DATES)
TWO_DIGIT_YEAR = Watch(
    "two_digit_year", r"^\s*(?:(?:\d\d?|[A-Za-z]+)[-/. ]+(?:\d\d?|[A-Za-z]+)[-/., ]+\d\d|\d{6})(?:\s|$)", _DATES
)
_WATCHES = (
    MANY_LINES,
    SCIENTIFIC,
    _DECIMAL,
    DAY_FIRST,
    MONTH_FIRST,
    TWO_DIGIT_YEAR,
    Watch(
        "short_zip_plus_4",
        r"^\s*\d{3,4}-?\d{4}(?:\.0+)?\s*$",
        ("zip_code",),
        "like a ZIP+4 that lost its leading zero, and so read as another ZIP",
        _AS_TEXT,
    ),
    Watch(
        "double_encoding",
        rf"[ÂÃÄÅÐÑ]{_MISREAD_BYTE}|[áâ]{_MISREAD_BYTE}{{2}}|\x{{FFFD}}",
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
    return [it for it in _WATCHES if field_type in it.types and not (it is _DECIMAL and WHOLE_NUMBER in steps)]
