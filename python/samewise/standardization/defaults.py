"""The default pipelines. They are a protocol: any change here changes what two parties hash."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

from samewise._core import word_list

Step = dict[str, Any]
"""A step as the specification writes it. Here, one that can drop a value also has a `reason`, for summaries."""

DEFAULT_DATE_FORMAT = "MM/DD/YYYY"
MAX_PEOPLE_PER_VALUE = {"ssn": 1, "phone_number": 5, "email_address": 5}
NULL_IF_LAST_NAME = {"first_name": {"values": ["JOHN", "JANE"], "last_names": ["DOE"]}}


def step(function: str, reason: str | None = None, **params: Any) -> Step:
    return {"function": function, **({"params": params} if params else {}), **({"reason": reason} if reason else {})}


def replace(pattern: str, replacement: str = "") -> Step:
    return step("replace_regex", pattern=pattern, replacement=replacement)


def _plain(*functions: str) -> list[Step]:
    return [step(function) for function in functions]


def _keep(pattern: str, otherwise: str) -> Step:
    return step("filter_regex", otherwise, pattern=pattern)


def _placeholders(values: list[str]) -> Step:
    return step("null_if", "a placeholder", values=values)


def _no_filler_run(pattern: str) -> list[Step]:
    return [replace(pattern), step("null_if", "a run of 9s or 0s", value="")]


_DASHES = r"\-\x{2010}-\x{2014}\x{2212}"
_ONLY_DIGITS = rf"^[0-9 {_DASHES}]*$"
_DIGITS = [replace("[^0-9]"), step("null_if", "no digits", value="")]
_SSN_FILLERS = [_placeholders(word_list("ssn_placeholders")), *_no_filler_run(r"^(?:\d*9{7}|0{0,2}[1-9]\d*0{7})\d*$")]
_SSN4_START = [
    step("trim_whitespace"),
    _keep(rf"{_ONLY_DIGITS}|(?:[0-9][ {_DASHES}]*){{4}}$", "does not end in four digits"),
    *_DIGITS,
]
_SSN4_END = [
    step("pad_left", length=4),
    step("extract_regex", pattern=r"(\d{4})$"),
    _keep(r"^\d{4}$", "not four digits"),
    step("null_if", "one digit four times", values=[digit * 4 for digit in "0123456789"]),
]

_UNACCENTED = _plain("trim_whitespace", "squash_spaces", "remove_accents")
_UPPER_ASCII = _plain("remove_non_ascii", "to_upper_case")
_TIDY = _plain("squash_spaces", "trim_whitespace")
_NAME = [
    *_UNACCENTED,
    step("replace_separators_with_spaces"),
    *_UPPER_ASCII,
    *_plain("remove_affixes", "remove_punctuation"),
    *_TIDY,
    _keep("[A-Z]", "no Latin letter"),
    step("null_if", "only a title", values=[title.upper() for title in word_list("titles")]),
]
_PLACE_START = [*_UNACCENTED, replace(r"[\-\x{2010}-\x{2015}\x{2212}]", " "), *_UPPER_ASCII, step("remove_punctuation")]
_PLACE_END = [*_TIDY, _keep("[A-Z0-9]", "no letter or digit left")]

_UNITS_WITH_IDENTIFIER = (
    "APARTMENT|APT|BUILDING|BLDG|DEPARTMENT|DEPT|FLOOR|FL|HANGAR|HANGER|HNGR|KEY|LOT|PIER|ROOM|RM|SLIP|SPACE|SPC|STOP|"
    "SUITE|STE|TRAILER|TRLR|UNIT"
)
_UNITS_ALONE = {
    "BASEMENT": "BSMT",
    "FRONT": "FRNT",
    "LOBBY": "LBBY",
    "LOWER": "LOWR",
    "OFFICE": "OFC",
    "PENTHOUSE": "PH",
    "REAR": "REAR",
    "SIDE": "SIDE",
    "UPPER": "UPPR",
}


def _designator(spellings: str, replacement: str) -> Step:
    words = f"(?:{spellings})" if "|" in spellings else spellings
    return replace(rf"\b{words}(?:\b|([0-9]))", replacement)


_PIPELINES: dict[str, list[Step]] = {
    "ssn": [
        step("trim_whitespace"),
        _keep(_ONLY_DIGITS, "masked, or not only digits"),
        *_DIGITS,
        step("pad_left", length=9),
        _keep(r"^\d{9}$", "over nine digits"),
        _keep("^0{0,2}[1-9]", "a fragment, or area 000"),
        _keep("^(?:[0-578]|6[0-57-9]|66[0-57-9])", "an area never issued"),
        _keep(r"^\d{3}(?:[1-9]\d|\d[1-9])", "group 00"),
        _keep(r"[1-9]\d{0,3}$", "serial 0000"),
        *_SSN_FILLERS,
    ],
    "ssn4": [*_SSN4_START, *_SSN4_END],
    "first_name": [*_NAME, _placeholders(word_list("name_placeholders") + word_list("first_name_placeholders"))],
    "last_name": [*_NAME, _keep("^.{2,}$", "one letter"), _placeholders(word_list("name_placeholders"))],
    "date_of_birth": [
        *_plain("trim_whitespace", "remove_non_ascii"),
        step("parse_date", input_format=DEFAULT_DATE_FORMAT, output_format="YYYYMMDD"),
        _keep("^(?:19|[2-9])", "before 1900"),
        _placeholders(word_list("date_placeholders")),
    ],
    "phone_number": [
        *_plain("trim_whitespace", "remove_non_ascii"),
        replace("[^0-9]"),
        replace(r"^1(\d{10})$", "$1"),
        _keep(r"^\d{10}$", "not ten digits"),
        *_no_filler_run(r"^\d*(?:9{7}|0{7})\d*$"),
    ],
    "email_address": [
        *_plain("trim_whitespace", "remove_non_ascii", "to_lower_case"),
        _keep(r"^[^\s@]+@[^\s@]+\.[^\s@]+$", "not shaped like an address"),
    ],
    "street_number": [
        step("trim_whitespace"),
        step("extract_regex", "starts with no number", pattern="^0*([1-9][0-9]*)"),
    ],
    "street_name": [
        *_PLACE_START,
        *_PLACE_END,
        step("usps_street_name"),
        _placeholders(word_list("address_placeholders")),
    ],
    "unit": [
        *_UNACCENTED,
        *_UPPER_ASCII,
        _designator(_UNITS_WITH_IDENTIFIER, "$1"),
        *(_designator("|".join(dict.fromkeys(forms)), f"{forms[1]} $1") for forms in _UNITS_ALONE.items()),
        step("remove_punctuation"),
        replace(r"\b(?:NUMBER|NUM|NO)(?: +([A-Z]*[0-9])|([0-9]))", "$1$2"),
        *_PLACE_END,
        _placeholders([*word_list("address_placeholders"), "NA"]),
    ],
    "city": [*_PLACE_START, *_PLACE_END, _placeholders(word_list("address_placeholders"))],
    "zip_code": [
        replace("[^0-9]"),
        step("substring", "no digits", start=1, length=5),
        step("null_if", "no digits", value=""),
        step("pad_left", length=5),
        _keep("^0{0,2}[1-9]", "a fragment, or starts with 000"),
        _placeholders(word_list("zip_placeholders")),
    ],
    "state": [
        *_plain("trim_whitespace", "squash_spaces"),
        *_UPPER_ASCII,
        step("remove_punctuation"),
        *_TIDY,
        step("state_code", "no US state or territory"),
    ],
    "county": [*_PLACE_START, replace(r"^COUNTY OF |\bCOUNTY\b"), *_PLACE_END],
}
_SSN4_FROM_SSN = [*_SSN4_START, step("pad_left", length=9), *_SSN_FILLERS, *_SSN4_END]

FIELD_TYPES = tuple(_PIPELINES)


def default_steps(field_type: str, *, from_ssn: bool = False, date_format: str | None = None) -> list[Step]:
    """Return a fresh copy of a default step list."""
    steps = [_as_written(each) for each in (_SSN4_FROM_SSN if from_ssn else _PIPELINES[field_type])]
    for each in steps:
        if each["function"] == "parse_date" and date_format is not None:
            each["params"]["input_format"] = date_format
    return steps


def drop_reason(field_type: str, dropping: Mapping[str, Any], before: Sequence[Mapping[str, Any]]) -> str | None:
    """Say why a step drops a value, if it is one of the type's default steps or an edited list of placeholders."""
    if dropping["function"] == "parse_date":
        return f"no date in the layout {dropping.get('params', {}).get('input_format', DEFAULT_DATE_FORMAT)}"
    known = _SSN4_FROM_SSN if field_type == "ssn4" else _PIPELINES[field_type]
    alike = [(at, each) for at, each in enumerate(known) if "reason" in each and _as_written(each) == dropping]
    # The same step can stand twice in a pipeline; the one before it tells which this is.
    alike.sort(key=lambda found: list(before[-1:]) != [_as_written(known[found[0] - 1])])
    if alike:
        return str(alike[0][1]["reason"])
    return "a listed value" if dropping["function"] == "null_if" else None


def _as_written(annotated: Step) -> Step:
    return {key: deepcopy(value) for key, value in annotated.items() if key != "reason"}
