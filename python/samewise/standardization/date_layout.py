"""Choosing how a column of birth dates is read: the specification's vote, and the spellings that it does not know."""

import re
from dataclasses import dataclass

from samewise.io.frames import Frame
from samewise.standardization import repairs
from samewise.standardization.date_vote import CANDIDATES, SCANNED_VALUES, parsing_steps, vote
from samewise.standardization.defaults import DEFAULT_DATE_FORMAT, Step
from samewise.standardization.pipeline import ISO_DATE, Pipeline, holds_dates

# In tie-break order. Where dots are the custom, so is the day first.
_FURTHER_FORMATS = (
    *("DD.MM.YYYY", "MM.DD.YYYY", "YYYY.MM.DD", "MM DD YYYY", "DD MM YYYY", "YYYY MM DD", "MMDDYYYY", "DDMMYYYY"),
    *("DD/MM/YY", "MM-DD-YY", "DD-MM-YY", "DD.MM.YY", "MM.DD.YY"),
)


@dataclass(frozen=True)
class DateLayout:
    """Steps to put in front of the default pipeline, and its `input_format`.

    Attributes:
        is_settled: False if the values fit day-first as well as month-first, so that the order is a guess.
    """

    repairs: list[Step]
    format: str
    is_settled: bool = True

    @property
    def parser(self) -> Pipeline:
        return Pipeline([*self.repairs, *parsing_steps(self.format)])

    def count_read(self, values: list[str]) -> int:
        parse = self.parser
        return sum(parse(value) is not None for value in values)

    def exchanged(self) -> "DateLayout":
        """The same layout with day and month in each other's place."""
        return DateLayout(self.repairs, re.sub("MM|DD", lambda it: "DD" if it[0] == "MM" else "MM", self.format))


def choose_layout(frame: Frame, column: str, given: str | None, latest_birth_year: int | None) -> DateLayout:
    """Decide from the first values. Without a `latest_birth_year` there are no repairs, only the vote."""
    if holds_dates(frame.column_type(column)):
        return DateLayout([], ISO_DATE)
    values = frame.first_values(column, SCANNED_VALUES)
    layout = DateLayout([], given or vote(values).format or DEFAULT_DATE_FORMAT)
    if latest_birth_year is not None:
        layout = _repaired(layout, values, given, latest_birth_year)
    if given or layout.format.startswith("YY") or repairs.MONTH_NAMES[0] in layout.repairs:
        return layout
    if not 0 < layout.count_read(values) <= layout.exchanged().count_read(values):
        return layout
    if latest_birth_year is not None and len(values) == SCANNED_VALUES:
        # A sorted file can begin with a thousand days of 12 or less.
        unread, unread_exchanged = (
            it.parser.apply(frame.column(column)).null_count for it in (layout, layout.exchanged())
        )
        if unread != unread_exchanged:
            return layout if unread < unread_exchanged else layout.exchanged()
    return DateLayout(layout.repairs, layout.format, is_settled=False)


def _repaired(voted: DateLayout, values: list[str], given: str | None, latest_birth_year: int) -> DateLayout:
    """Return the layout that reads most of the column, if the vote's does not."""
    dated = [value for value in values if re.search("[1-9]", value)]
    best, most = voted, voted.count_read(dated)
    # A day-first column is also read in part as month-first, so only a near-complete reading ends the search.
    if most < 0.95 * len(dated):
        for layout in _other_layouts(dated, given):
            if (read := layout.count_read(dated)) > max(most, len(dated) // 2):
                best, most = layout, read
    if "YYYY" in best.format:
        return best
    century = repairs.century_steps(best.format, latest_birth_year)
    return DateLayout([*best.repairs, *century], best.format.replace("YY", "YYYY"))


def _other_layouts(values: list[str], given: str | None) -> list[DateLayout]:
    front = [step for step in (repairs.WHOLE_NUMBER, repairs.WITHOUT_TIME) if repairs.changes_most(step, values)]
    alike = [it for it in (*CANDIDATES, *_FURTHER_FORMATS) if given is None or _order(it) == _order(given)]
    # Two layouts that the vote knows and cannot choose between are a mixed column, which no repair mends.
    formats = [it for it in [*filter(None, [given]), *alike] if front or given or it not in CANDIDATES]
    numeric = [DateLayout(front + [repairs.LOST_ZERO] * (it in ("MMDDYYYY", "DDMMYYYY")), it) for it in formats]
    if 2 * sum(re.search("[A-Za-z]{3}", value) is not None for value in values) <= len(values):
        return numeric
    return numeric + [DateLayout([*front, *repairs.MONTH_NAMES], it) for it in ("MM/DD/YYYY", "MM/DD/YY")]


def _order(date_format: str) -> list[str]:
    return sorted("YMD", key=date_format.find)
