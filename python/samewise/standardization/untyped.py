"""Findings about the columns that no field reads, from their headers and first rows."""

import re
from collections.abc import Collection, Iterator

from samewise import _core
from samewise.io.frames import Frame
from samewise.io.headers import look_like_data
from samewise.io.text import is_text
from samewise.standardization.findings import Finding, concerns_every_column
from samewise.standardization.watches import MANY_LINES, SCIENTIFIC
from samewise.synonyms import ATTRIBUTE_OF_TYPE, attribute_of_header, folded, is_about_another
from samewise.wording import counted

_ROWS = 1000
_CONTENT_VALUES = 50
_FEWEST_BIRTH_YEARS_APART = 30
_TYPE_OF_ATTRIBUTE = {attribute: kind for kind, attribute in ATTRIBUTE_OF_TYPE.items()}
_STREET = ("street_number", "street_name")
_COMBINED = {
    "fullname": ("whole names", ("first_name", "last_name")),
    "address1": ("address lines", _STREET),
    "fulladdress": ("whole addresses", _STREET),
}
_CONTENT = {
    "ssn": r"\d{3}-\d\d-\d{4}",
    "email_address": r"[^\s@]{1,64}@[^\s@.]+\.[^\s@]+",
    "phone_number": r"(\+?1[-. ]?)?(\(\d{3}\) ?|\d{3}[-. ])\d{3}[-. ]\d{4}",
    "zip_code": r"\d{5}-\d{4}",
    "date_of_birth": r"\d\d?[-/.]\d\d?[-/.](19|20)\d\d|(19|20)\d\d[-/.]\d\d?[-/.]\d\d?",
}


def untyped_findings(
    frame: Frame,
    columns: list[str],
    rows: int,
    *,
    passed: Collection[str],
    declared: Collection[str],
    typed: Collection[str],
    wanted: Collection[str],
) -> Iterator[Finding]:
    """Check `columns`.

    Args:
        passed: The columns that reach the output.
        declared: The columns that were left out on purpose.
        typed: The types that are read already.
        wanted: The types that the output has a use for.
    """
    may_be_data = look_like_data(frame.names)
    for name in columns:
        attribute = attribute_of_header(name) or ""
        by_header = _TYPE_OF_ATTRIBUTE.get(attribute)
        if folded(name) == "name" and "last_name" in typed and "first_name" not in typed:
            by_header = "first_name"
        # A finding names its column, and only a known header is surely nobody's value.
        if may_be_data and not by_header:
            continue
        top = frame.top(name, _ROWS)
        values = _core.first_values(top, _ROWS) if is_text(top.type) else []
        yield from (it for it in _damage(name, values, len(frame.names)) if name in passed or concerns_every_column(it))
        if name in declared:
            continue
        kind = by_header or (None if is_about_another(name) else _type_of_content(values[:_CONTENT_VALUES], typed))
        if kind in wanted:
            message = f"left as it was, though by its {'header' if by_header else 'content'} it looks like {kind}"
            remedy = f'Type it with --type "{name}={kind}", or as other if it is not for matching'
            yield Finding("untyped_column", name, rows, message, remedy)
        elif not kind and values and attribute in _COMBINED:
            what, parts = _COMBINED[attribute]
            if any(it in wanted and it not in typed for it in parts):
                message = f"left as it was, since by its header it holds {what}, and no type reads those"
                remedy = f'Split it into {" and ".join(parts)}, or give --type "{name}=other" if it is not for matching'
                yield Finding("combined_column", name, rows, message, remedy)


def _damage(name: str, values: list[str], columns: int) -> Iterator[Finding]:
    def holds_rows(value: str) -> bool:
        return any(value.count(mark) >= max(columns, 3) * value.count("\n") - 1 for mark in ",;\t|")

    damaged = {
        MANY_LINES: filter(holds_rows, [value for value in values if "\n" in value]),
        SCIENTIFIC: filter(re.compile(SCIENTIFIC.pattern).match, values),
    }
    for watch, found in damaged.items():
        if count := len(list(found)):
            description = "that may hold other rows" if watch is MANY_LINES else watch.description
            message = f"{counted(count, 'value')} {description}, in the first {_ROWS:,} records"
            yield Finding(watch.kind, name, count, message, watch.remedy)


def _type_of_content(values: list[str], typed: Collection[str]) -> str | None:
    """A second column of phones or dates, under a header that is not known, is seldom the same person's."""
    short = [value.strip() for value in values if len(value) < 300]
    for kind, pattern in _CONTENT.items():
        fitting = list(filter(re.compile(pattern).fullmatch, short))
        if 2 * len(fitting) > len(values) and kind not in typed and (kind != "date_of_birth" or _span_lives(fitting)):
            return kind
    return None


def _span_lives(dates: list[str]) -> bool:
    """Dates of visits or enrolments lie closer together than dates of birth."""
    years = [int(year) for date in dates for year in re.findall(r"\d{4}", date)]
    return max(years) - min(years) >= _FEWEST_BIRTH_YEARS_APART
