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
    *("DD. MM. YYYY", "DD/MM/YY", "MM-DD-YY", "DD-MM-YY", "DD.MM.YY", "MM.DD.YY"),
)
_UNSEPARATED = ("MMDDYYYY", "DDMMYYYY")


@dataclass(frozen=True)
class DateLayout:
    """Steps to put in front of the default pipeline, and its `input_format`.

    Attributes:
        is_settled: False if the values fit another order of day, month and year as well, so that this one is a guess.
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

    def in_order(self, *parts: str) -> "DateLayout":
        """The same separators between other parts."""
        return DateLayout(self.repairs, re.sub("Y+|MM|DD", "{}", self.format).format(*parts))

    def with_century(self, latest_birth_year: int | None) -> "DateLayout":
        if latest_birth_year is None or "YYYY" in self.format:
            return self
        century = repairs.century_steps(self.format, latest_birth_year)
        return DateLayout([*self.repairs, *century], self.format.replace("YY", "YYYY"))


def choose_layout(frame: Frame, column: str, given: str | None, latest_birth_year: int | None) -> DateLayout:
    """Decide from the first values. Without a `latest_birth_year` there are no repairs, only the vote."""
    if holds_dates(frame.column_type(column)):
        return DateLayout([], ISO_DATE)
    values = frame.first_values(column, SCANNED_VALUES)
    written = DateLayout([], given or vote(values).format or DEFAULT_DATE_FORMAT)
    if latest_birth_year is not None:
        written = _repaired(written, repairs.with_numbers(values), given)
    layout = written.with_century(latest_birth_year)
    if given or layout.format.startswith("YY") or repairs.MONTH_NAMES[0] in layout.repairs:
        return layout

    first, second, year = re.findall("Y+|MM|DD", written.format)
    # Among children, 09-03-17 is as likely to begin with its year as to end with it.
    orders = [(second, first, year), *[(year, "MM", "DD")] * (year == "YY")]
    rivals = [written.in_order(*order).with_century(latest_birth_year) for order in orders]
    read = layout.count_read(values)
    rivals = [it for it in rivals if 0 < read <= it.count_read(values)]
    if rivals and latest_birth_year is not None and len(values) == SCANNED_VALUES:
        # A sorted file can begin with a thousand days of 12 or less.
        layouts = [layout, *rivals]
        by_part = [[it.parser.apply(part.column(column)).null_count for it in layouts] for part in frame.parts()]
        unread = list(zip(layouts, map(sum, zip(*by_part, strict=True)), strict=True))
        layout, *rivals = (it for it, count in unread if count == min(count for _, count in unread))
    return DateLayout(layout.repairs, layout.format, is_settled=not rivals)


def _repaired(voted: DateLayout, values: list[str], given: str | None) -> DateLayout:
    """Return the layout that reads most of the column, if the vote's does not."""
    best, most = voted, voted.count_read(values)
    # A day-first column is also read in part as month-first, so only a near-complete reading ends the search.
    if most < 0.95 * len(values):
        for layout in _other_layouts(values, given):
            if (read := layout.count_read(values)) > max(most, len(values) // 2):
                best, most = layout, read
    return best


def _other_layouts(values: list[str], given: str | None) -> list[DateLayout]:
    front = [step for step in (repairs.WHOLE_NUMBER, repairs.WITHOUT_TIME) if repairs.changes_most(step, values)]
    alike = [it for it in (*CANDIDATES, *_FURTHER_FORMATS) if given is None or _order(it) == _order(given)]
    # Six digits show that days are not padded either, and then 1121984 is two dates.
    if 20 * _count_matching(r"^\s*\d{6}\b", values) > len(values):
        alike = [it for it in alike if it not in _UNSEPARATED]
    # Two layouts that the vote knows and cannot choose between are a mixed column, which no repair mends.
    formats = [it for it in [*filter(None, [given]), *alike] if front or given or it not in CANDIDATES]
    numeric = [DateLayout(front + [repairs.LOST_ZERO] * (it in _UNSEPARATED), it) for it in formats]
    if 2 * _count_matching("[A-Za-z]{3}", values) <= len(values):
        return numeric
    if given is None or _order(given) != _order(DEFAULT_DATE_FORMAT):
        front = [*front, repairs.ONLY_MONTH_NAMES]
    return numeric + [DateLayout([*front, *repairs.MONTH_NAMES], it) for it in ("MM/DD/YYYY", "MM/DD/YY")]


def _count_matching(pattern: str, values: list[str]) -> int:
    return sum(re.search(pattern, value) is not None for value in values)


def _order(date_format: str) -> list[str]:
    return sorted("YMD", key=date_format.find)
