"""The checks behind the findings. They read the tally of the cleaning pass and small samples, never a whole column."""

import re
from collections import Counter
from collections.abc import Iterator

import pyarrow as pa

from samewise.standardization import watches
from samewise.standardization.cleaning import Cleaned
from samewise.standardization.defaults import step
from samewise.standardization.findings import Finding
from samewise.standardization.pipeline import Pipeline
from samewise.standardization.repairs import ONLY_MONTH_NAMES, is_century_step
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
_READ_THEM = "Give their layout with --date-format. Times and month names are read only with no config or --spec-only"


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


def _unread_dates(cleaned: Cleaned) -> Iterator[Finding]:
    field = cleaned.field
    at, layout = watches.parse_step(field.steps)
    if at is None:
        return
    shapes = Counter(cleaned.tally.dropped[at])
    if count := sum(count for shape, count in shapes.items() if _DAY_NUMBER.fullmatch(shape)):
        message = f"{counted(count, 'value')} dropped for looking like a spreadsheet's day numbers"
        yield Finding("day_numbers", field.column, count, message, "Format the cells as dates, and export again")

    # A value in the column's own layout that the calendar lacks is a typing error, unless another order reads it.
    own = re.compile(re.sub("MM|DD", "99?", re.escape(layout)).replace("Y", "9"))
    reordered, own_no_dates = (cleaned.watched[it].dropped for it in watches.layout_watches(layout))
    if ONLY_MONTH_NAMES in field.steps:
        own, layout, reordered, own_no_dates = re.compile(".*A.*"), "written with the month's name", 0, 0
    others = Counter({it: n for it, n in shapes.items() if _DATE.match(it) and not own.fullmatch(it)})
    no_dates = max(cleaned.watched[watches.NO_DATE].dropped - own_no_dates, 0)
    count = max(others.total() - no_dates, 0) + reordered
    if not count:
        return
    examples = [shape for shape, _ in others.most_common(3)] * (count > reordered)
    examples += ["the same shape in another order"] * bool(reordered)
    message = f"{counted(count, 'date')} dropped for not being {layout} ({', '.join(examples)})"
    if reordered and not layout.startswith("YY"):
        message += ", so some that were kept may have day and month the wrong way round"
    if count > cleaned.tally.rows - cleaned.values.null_count:
        yield Finding("unread_dates", field.column, count, message, _READ_THEM)
    else:
        yield Finding("mixed_date_layouts", field.column, count, message, "Bring the column to one layout")


def _guessed_dates(cleaned: Cleaned, is_unsettled: bool, century_is_given: bool) -> Iterator[Finding]:
    field, seen = cleaned.field, cleaned.watched
    # A number over 12 in front may be a year, if years have two digits.
    shows_order = seen[watches.MONTH_FIRST].kept or seen[watches.DAY_FIRST].kept > seen[watches.TWO_DIGIT_YEAR].kept
    if is_unsettled and not shows_order and (count := cleaned.tally.rows - cleaned.values.null_count):
        layout = watches.parse_step(field.steps)[1]
        message = f"{counted(count, 'date')} read as {layout}, with none to show which is the day"
        remedy = "Say which with --date-format, as in DD/MM/YYYY, MM/DD/YYYY or YY/MM/DD"
        yield Finding("ambiguous_dates", field.column, count, message, remedy)
    is_repaired = any(map(is_century_step, field.steps))
    count = seen[watches.TWO_DIGIT_YEAR].kept + seen[watches.TWO_DIGIT_YEAR].dropped * (not is_repaired)
    if count and not (is_repaired and century_is_given):
        message = f"{counted(count, 'date')} with a two-digit year, which "
        if is_repaired:
            message, remedy = f"{message}may be a century out", "Export four digits, or give --latest-birth-year"
        else:
            message += "these steps drop or may misread"
            remedy = "Export four digits. If the whole column is so, give a --date-format such as DDMMYY and no config"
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
