"""The specification's vote on the layout of a date column."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from samewise.io.columns import to_column
from samewise.io.frames import first_values
from samewise.standardization.defaults import default_steps
from samewise.standardization.pipeline import Pipeline

SCANNED_VALUES = 1000
CANDIDATES = (
    "MM/DD/YYYY",
    "YYYY-MM-DD",
    "YYYYMMDD",
    "MM-DD-YYYY",
    "MM/DD/YY",
    "YYYY/MM/DD",
    "DD/MM/YYYY",
    "DD-MM-YYYY",
)


@dataclass(frozen=True)
class Vote:
    """The winning format, if any; how many values were scanned; and how many of them it does not read."""

    format: str | None
    scanned: int
    unparsed: int


def infer_date_format(values: Iterable[Any]) -> str | None:
    """Return the candidate layout that reads most of the first 1,000 non-blank values, or `None` without a majority.

    This is exactly the specification's vote, so a tie between month-first and day-first goes to month-first.

    >>> infer_date_format(["27/03/1958", "01/02/1990"])
    'DD/MM/YYYY'
    """
    return vote(first_values(to_column(values), SCANNED_VALUES)).format


def vote(values: Sequence[str]) -> Vote:
    read = {candidate: {at for at, value in enumerate(values) if parse(value)} for candidate, parse in _parsers()}
    best = max(CANDIDATES, key=lambda candidate: len(read[candidate]))
    has_majority = 2 * len(read[best]) > len(set().union(*read.values()))
    return Vote(best if has_majority else None, len(values), len(values) - has_majority * len(read[best]))


def parsing_steps(date_format: str) -> list[dict[str, Any]]:
    """The default steps up to the parse: a date that a later step drops still votes."""
    steps = default_steps("date_of_birth", date_format=date_format)
    return steps[: [each["function"] for each in steps].index("parse_date") + 1]


@cache
def _parsers() -> list[tuple[str, Pipeline]]:
    return [(candidate, Pipeline(parsing_steps(candidate))) for candidate in CANDIDATES]
