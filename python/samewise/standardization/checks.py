"""The checks behind the findings. They read the tally of the cleaning pass and small samples, never a whole column."""

import re
from collections import Counter
from collections.abc import Iterator

import pyarrow as pa

from samewise.standardization import watches
from samewise.standardization.cleaning import Cleaned
from samewise.standardization.defaults import DEFAULT_DATE_FORMAT, step
from samewise.standardization.fields import Field
from samewise.standardization.findings import Finding
from samewise.standardization.pipeline import Pipeline
from samewise.standardization.repairs import is_century_step
from samewise.standardization.summary import FieldSummary
from samewise.wording import counted

_MOST_LOST = 0.1

# The share of a column past which one value is implausible, if it also stands far above the next few.
_FILLER_SHARES = {
    **dict.fromkeys(["date_of_birth", "ssn", "phone_number", "email_address"], 0.01),
    **dict.fromkeys(["first_name", "last_name"], 0.08),
    "street_name": 0.15,
}
_FILLER_FEWEST = 10
_FILLER_LEAD = 5
_SAMPLE_RUNS, _RUN_ROWS = 64, 32

# These match shapes, in which 9 is a digit and A a word.
_DAY_NUMBER = re.compile(r"9{5}(\.9+)?")
_DATE = re.compile(r"(A,? )?(9{1,4}[-/. ]9{1,2}[-/. ]9{1,4}|9{8}|9{1,4}A?[-/. ]*A[-/., ]*9{2}|A[-/. ]+99?A?[-/., ]+99)")
_ALLOW_REPAIRS = "Run without a config or --spec-only, which adds the steps that read them"


def field_findings(cleaned: Cleaned, *, is_unsettled: bool, century_is_given: bool) -> Iterator[Finding]:
    yield from _watched(cleaned)
    if cleaned.field.type == "date_of_birth":
        yield from _unread_dates(cleaned)
        yield from _guessed_dates(cleaned, is_unsettled, century_is_given)
    yield from _filler(cleaned)
    yield from _loss(cleaned)


def _watched(cleaned: Cleaned) -> Iterator[Finding]:
    for watch, seen in cleaned.watched.items():
        count = seen.kept + seen.dropped
        if watch.remedy and count and seen.first_row is not None:
            message = f"{counted(count, 'value')} {watch.description}, first in record {seen.first_row + 1:,}"
            yield Finding(watch.kind, cleaned.field.column, count, message, watch.remedy)


def _parse_step(field: Field) -> tuple[int | None, str]:
    """Return the place of the step that parses dates, and the layout that it reads."""
    for at, each in enumerate(field.steps):
        if each["function"] == "parse_date":
            return at, each.get("params", {}).get("input_format", DEFAULT_DATE_FORMAT)
    return None, DEFAULT_DATE_FORMAT


def _unread_dates(cleaned: Cleaned) -> Iterator[Finding]:
    field = cleaned.field
    at, layout = _parse_step(field)
    if at is None:
        return
    shapes = Counter(cleaned.tally.dropped[at])
    if count := sum(count for shape, count in shapes.items() if _DAY_NUMBER.fullmatch(shape)):
        message = f"{counted(count, 'value')} dropped that look like a spreadsheet's day numbers"
        yield Finding("day_numbers", field.column, count, message, "Format the cells as dates, and export again")

    # A value in the column's own layout that the calendar lacks is a typing error, unless the other order reads it.
    own = re.compile(re.sub("MM|DD", "99?", re.escape(layout)).replace("Y", "9"))
    others = Counter({it: n for it, n in shapes.items() if _DATE.match(it) and not own.fullmatch(it)})
    exchanged = watches.DAY_FIRST if layout.startswith("MM") else watches.MONTH_FIRST
    count = others.total() + _in_own_layout(cleaned, exchanged, others) * (not layout.startswith("YY"))
    if not count:
        return
    examples = ", ".join(shape for shape, _ in others.most_common(3)) or "day and month the other way round"
    message = f"{counted(count, 'date')} dropped for not being {layout} ({examples})"
    if count > cleaned.tally.rows - cleaned.values.null_count:
        yield Finding("unread_dates", field.column, count, message, f"{_ALLOW_REPAIRS}, or give --date-format")
    else:
        yield Finding("mixed_date_layouts", field.column, count, message, "Bring the column to one layout")


def _in_own_layout(cleaned: Cleaned, watch: watches.Watch, others: Counter[str]) -> int:
    """Count the dropped cells that `watch` matched, less those that may be among `others` already."""
    numeric = sum(count for shape, count in others.items() if re.match("99?[-/. ]9", shape))
    return max(cleaned.watched[watch].dropped - numeric, 0)


def _guessed_dates(cleaned: Cleaned, is_unsettled: bool, century_is_given: bool) -> Iterator[Finding]:
    field, seen = cleaned.field, cleaned.watched
    if is_unsettled and not seen[watches.DAY_FIRST].kept and not seen[watches.MONTH_FIRST].kept:
        count = cleaned.tally.rows - cleaned.values.null_count
        message = f"{counted(count, 'date')} read as {_parse_step(field)[1]}, with none to show which is the day"
        remedy = "Say which with --date-format, as in DD/MM/YYYY or MM/DD/YYYY"
        yield Finding("ambiguous_dates", field.column, count, message, remedy)
    is_repaired = any(map(is_century_step, field.steps))
    count = seen[watches.TWO_DIGIT_YEAR].kept + seen[watches.TWO_DIGIT_YEAR].dropped * (not is_repaired)
    if count and not (is_repaired and century_is_given):
        message = f"{counted(count, 'date')} with a two-digit year, which "
        if is_repaired:
            message, remedy = f"{message}may be a century out", "Export four digits, or give --latest-birth-year"
        else:
            message, remedy = f"{message}these steps drop or read as 1969 to 2068", "Export four digits"
        yield Finding("two_digit_years", field.column, count, message, remedy)


def _filler(cleaned: Cleaned) -> Iterator[Finding]:
    field, values = cleaned.field, cleaned.values
    if field.type not in _FILLER_SHARES or not pa.types.is_string(values.type):
        return
    stride = max(len(values) // _SAMPLE_RUNS, _RUN_ROWS)
    sample = [it for start in range(0, len(values), stride) for it in values.slice(start, _RUN_ROWS).to_pylist() if it]
    # 1 January is a filler that the specification already keeps out of the keys.
    ranked = Counter(it for it in sample if field.type != "date_of_birth" or not it.endswith("0101")).most_common(5)
    share = _FILLER_SHARES[field.type]
    if not ranked or ranked[0][1] < max(_FILLER_FEWEST, share * len(sample)):
        return
    if len(ranked) > 1 and ranked[0][1] < _FILLER_LEAD * ranked[-1][1]:
        return
    suspect = ranked[0][0]
    count = Pipeline([step("null_if", value=suspect)]).apply(values).null_count - values.null_count
    if count >= share * (len(values) - values.null_count):
        first = next(row for row, value in enumerate(values, 1) if value.as_py() == suspect)
        message = f"{counted(count, 'record')} with one value that is on no placeholder list, first in record {first:,}"
        remedy = "If it is a filler, add it to the field's last null_if in a saved plan"
        yield Finding("frequent_filler", field.column, count, message, remedy)


def _loss(cleaned: Cleaned) -> Iterator[Finding]:
    summary = FieldSummary.of(cleaned)
    lost = summary.dropped_by_step + summary.dropped_by_screen
    if lost > _MOST_LOST * (lost + summary.kept):
        message = f"{lost:,} of {counted(lost + summary.kept, 'value')} dropped, chiefly: {next(iter(summary.reasons))}"
        remedy = "Check the column's type and its source; samewise audit shows what each step and screen dropped"
        yield Finding("heavy_loss", cleaned.field.column, lost, message, remedy)
