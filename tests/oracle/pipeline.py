"""Running a list of steps, and the date-format vote that is defined by one."""

import functools
import inspect
import re

from oracle.steps import FUNCTIONS, trim_whitespace
from oracle.text import nfc

DATE_FORMATS = [
    "MM/DD/YYYY",
    "YYYY-MM-DD",
    "YYYYMMDD",
    "MM-DD-YYYY",
    "MM/DD/YY",
    "YYYY/MM/DD",
    "DD/MM/YYYY",
    "DD-MM-YYYY",
]
DATES_SCANNED = 1000


def members(value):
    """A pipeline's value as a list, whichever of its three forms it has."""
    if value is None:
        return []
    return [value] if isinstance(value, str) else value


@functools.cache
def parameter(function, key):
    """The parameter of `function` that a snake_case or camelCase key names, if any."""
    name = re.sub("([A-Z])", r"_\1", key).lower()
    return name if name in list(inspect.signature(function).parameters)[1:] else None


def run_step(step, value):
    function = FUNCTIONS[step["function"]]
    params = {name: given for key, given in step.get("params", {}).items() if (name := parameter(function, key))}
    if value is None and step["function"] != "coalesce":
        return None
    is_set = isinstance(value, list)
    results = [function(member, **params) for member in (value if is_set else [value])]
    if not is_set and not isinstance(results[0], list):
        return results[0]
    return list(dict.fromkeys(member for result in results for member in members(result))) or None


def trace(steps, value):
    """The value after each step."""
    value, history = nfc(value), []
    for step in steps:
        value = run_step(step, value)
        history.append(value)
    return history


def run(steps, value):
    """The cleaned value: a string, `None`, or after a split a list without repeats."""
    return trace(steps, value)[-1] if steps else nfc(value)


def run_column(steps, cells):
    """The cleaned column. A missing cell runs no step, and a pipeline with a split gives lists throughout."""
    results = [None if cell is None else run(steps, cell) for cell in cells]
    return [members(result) or None for result in results] if has_split(steps) else results


def has_split(steps):
    return any(step["function"] == "split_on" for step in steps)


def infer_date_format(cells):
    scanned = [cell for cell in cells if cell is not None and trim_whitespace(cell)][:DATES_SCANNED]
    parsed = {}
    for candidate in DATE_FORMATS:
        steps = [
            {"function": "trim_whitespace"},
            {"function": "remove_non_ascii"},
            {"function": "parse_date", "params": {"input_format": candidate}},
        ]
        parsed[candidate] = {row for row, cell in enumerate(scanned) if run(steps, cell) is not None}
    best = max(DATE_FORMATS, key=lambda candidate: len(parsed[candidate]))  # `max` keeps the earliest of a tie
    return best if 2 * len(parsed[best]) > len(set().union(*parsed.values())) else None
