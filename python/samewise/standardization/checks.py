"""The checks behind the findings. They read the tally of the cleaning pass, never a column."""

import re
from collections import Counter
from collections.abc import Iterator

from samewise.standardization import watches
from samewise.standardization.fillers import Suspect
from samewise.standardization.findings import Finding
from samewise.standardization.repairs import ONLY_MONTH_NAMES, is_century_step
from samewise.standardization.summary import FieldSummary
from samewise.standardization.totals import Total
from samewise.wording import counted

_MOST_LOST = 0.1

# These match shapes, in which 9 is a digit and A a word.
_DAY_NUMBER = re.compile(r"9{5}(\.9+)?")
_DATE = re.compile(r"(A,? )?(9{1,4}[-/. ]9{1,2}[-/. ]9{1,4}|9{8}|9{1,4}A?[-/. ]*A[-/., ]*9{2}|A[-/. ]+99?A?[-/., ]+99)")
_READ_THEM = "Give their layout with --date-format. Times and month names are read only with no config or --spec-only"


def field_findings(
    total: Total, suspect: Suspect | None, *, is_unsettled: bool, century_is_given: bool
) -> Iterator[Finding]:
    yield from _watched(total)
    if total.field.type == "date_of_birth":
        yield from _unread_dates(total)
        yield from _guessed_dates(total, is_unsettled, century_is_given)
    if suspect:
        yield from suspect.findings()
    yield from _loss(total)


def _watched(total: Total) -> Iterator[Finding]:
    for watch, seen in total.watched.items():
        count = seen.kept + seen.dropped
        if watch.remedy and count and seen.first_row is not None:
            message = f"{counted(count, 'value')} {watch.description}, first in record {seen.first_row + 1:,}"
            yield Finding(watch.kind, total.field.column, count, message, watch.remedy)


def _unread_dates(total: Total) -> Iterator[Finding]:
    field = total.field
    at, layout = watches.parse_step(field.steps)
    if at is None:
        return
    shapes = Counter(total.tally.dropped[at])
    if count := sum(count for shape, count in shapes.items() if _DAY_NUMBER.fullmatch(shape)):
        message = f"{counted(count, 'value')} dropped for looking like a spreadsheet's day numbers"
        yield Finding("day_numbers", field.column, count, message, "Format the cells as dates, and export again")

    # A value in the column's own layout that the calendar lacks is a typing error, unless another order reads it.
    own = re.compile(re.sub("MM|DD", "99?", re.escape(layout)).replace("Y", "9"))
    reordered, own_no_dates = (total.watched[it].dropped for it in watches.layout_watches(layout))
    if ONLY_MONTH_NAMES in field.steps:
        own, layout, reordered, own_no_dates = re.compile(".*A.*"), "written with the month's name", 0, 0
    others = Counter({it: n for it, n in shapes.items() if _DATE.match(it) and not own.fullmatch(it)})
    no_dates = max(total.watched[watches.NO_DATE].dropped - own_no_dates, 0)
    count = max(others.total() - no_dates, 0) + reordered
    if not count:
        return
    examples = [shape for shape, _ in others.most_common(3)] * (count > reordered)
    examples += ["the same shape in another order"] * bool(reordered)
    message = f"{counted(count, 'date')} dropped for not being {layout} ({', '.join(examples)})"
    if reordered and not layout.startswith("YY"):
        message += ", so some that were kept may have day and month the wrong way round"
    if count > total.filled:
        yield Finding("unread_dates", field.column, count, message, _READ_THEM)
    else:
        yield Finding("mixed_date_layouts", field.column, count, message, "Bring the column to one layout")


def _guessed_dates(total: Total, is_unsettled: bool, century_is_given: bool) -> Iterator[Finding]:
    field, seen = total.field, total.watched
    # A number over 12 in front may be a year, if years have two digits.
    shows_order = seen[watches.MONTH_FIRST].kept or seen[watches.DAY_FIRST].kept > seen[watches.TWO_DIGIT_YEAR].kept
    if is_unsettled and not shows_order and (count := total.filled):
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


def _loss(total: Total) -> Iterator[Finding]:
    summary = FieldSummary.of(total)
    lost = summary.dropped_by_step + summary.dropped_by_screen
    if lost > _MOST_LOST * (lost + summary.kept):
        message = f"{lost:,} of {counted(lost + summary.kept, 'value')} dropped, chiefly: {next(iter(summary.reasons))}"
        remedy = "Check the column's type and its source; samewise audit shows what each step and screen dropped"
        yield Finding("heavy_loss", total.field.column, lost, message, remedy)
