"""Ordinary steps that go in front of a default pipeline, to undo how a program saved a whole column.

They bring a value to the spelling that the specification reads, so the result is what a clean file would give.
"""

import re
from collections.abc import Sequence

from samewise.standardization.defaults import Step, replace

LATEST_BIRTH_YEAR = 2030
"""A two-digit birth year is read as the latest year up to this one. A constant, since cleaning reads no clock."""

# Three zeros after a comma are thousands.
ZERO_DECIMALS = r"(?:\.0+|,00?)"
NUMERIC_TYPES = ("ssn", "ssn4", "phone_number", "zip_code", "unit", "date_of_birth")
WHOLE_NUMBER = replace(rf"^\s*(\d+){ZERO_DECIMALS}\s*$", "$1")

_CLOCK = r"\d\d?(?::\d\d(?::\d\d(?:[.,:]\d+)?)?|\.\d\d\.\d\d(?:\.\d+)?)"
_HALF_OF_DAY = "[ \u00a0\u202f]?(?:[AP]\\.?M\\.?)?"
_ZONE = r" ?(?:Z|[+-][\d:]+)? ?(?:UTC|GMT|[A-Z]{1,2}[SD]T)?"
WITHOUT_TIME = replace(rf"(?i)(\d)(?:T|:|,? +){_CLOCK}{_HALF_OF_DAY}{_ZONE}\s*$", "$1")
LOST_ZERO = replace(r"^\s*(\d{7})\s*$", "0$1")

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = r"(?i)^\s*(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?"
_DAY, _MONTH, _YEAR = r"(\d\d?)(?:st|nd|rd|th)?", "([a-z]{3,9})", r"(\d{4}|\d\d)"
MONTH_NAMES = [
    replace(rf"{_WEEKDAY}{_DAY}[-/. ]*{_MONTH}[-/., ]*{_YEAR}\s*$", "$2/$1/$3"),
    replace(rf"{_WEEKDAY}{_MONTH}[-/. ]*{_DAY}[-/., ]+{_YEAR}\s*$", "$1/$2/$3"),
    replace(rf"{_WEEKDAY}(\d{{4}})[-/. ]{_MONTH}[-/. ]{_DAY}\s*$", "$2/$3/$1"),
    *(
        replace(f"(?i)^(?:{'|'.join(dict.fromkeys([name, name[:4], name[:3]]))})/", f"{number}/")
        for number, name in enumerate(_MONTHS.split(), 1)
    ),
]
"""These leave a date as `MM/DD/YYYY` or `MM/DD/YY`."""
ONLY_MONTH_NAMES = replace(r"^\s*\d+/\d+/\d+\s*$")
"""Before those, this empties a date in digits, which would be read month-first whatever its order."""

_AROUND_YEAR = r"\((?:\\d\\d\??|\\?[-/. ])*\)"
_CENTURY_PATTERN = re.compile(rf"\^\\s\*{_AROUND_YEAR}\((?:\d\[\d-\d\]\|?)+\){_AROUND_YEAR}\\s\*\$")


def century_steps(date_format: str, latest_birth_year: int) -> list[Step]:
    """Return the steps that give the two-digit years of `date_format` their century."""
    digits = r"\d\d?" if re.search("[^YMD]", date_format) else r"\d\d"
    before, after = (
        "".join(digits if part in ("MM", "DD") else re.escape(part) for part in re.split("(MM|DD)", side))
        for side in date_format.split("YY", 1)
    )
    century, last = divmod(latest_birth_year, 100)
    return [
        replace(rf"^\s*({before})({_any_of(years)})({after})\s*$", f"$1{hundreds}$2$3")
        for hundreds, years in [(century, range(last + 1)), (century - 1, range(last + 1, 100))]
        if years
    ]


def _any_of(years: range) -> str:
    decades = range(years[0] // 10, years[-1] // 10 + 1)
    return "|".join(f"{tens}[{max(years[0] - 10 * tens, 0)}-{min(years[-1] - 10 * tens, 9)}]" for tens in decades)


def is_century_step(step: Step) -> bool:
    params = step.get("params", {})
    return bool(
        step["function"] == "replace_regex"
        and _CENTURY_PATTERN.fullmatch(params["pattern"])
        and re.fullmatch(r"\$1(18|19|20)\$2\$3", params.get("replacement", ""))
    )


def without_repairs(field_type: str, steps: Sequence[Step]) -> list[Step]:
    """Return `steps` from the first one that is not exactly a repair for this type."""
    is_date = field_type == "date_of_birth"
    for_dates = [WITHOUT_TIME, LOST_ZERO, ONLY_MONTH_NAMES, *MONTH_NAMES]
    known = [WHOLE_NUMBER] * (field_type in NUMERIC_TYPES) + for_dates * is_date
    for at, step in enumerate(steps):
        if step not in known and not (is_date and is_century_step(step)):
            return list(steps[at:])
    return []


def describe_repairs(field_type: str, steps: Sequence[Step]) -> list[str]:
    """Name what the repairs in front of `steps` undo."""
    repairs = steps[: len(steps) - len(without_repairs(field_type, steps))]
    names = [(WHOLE_NUMBER, "numbers ending in .0"), (WITHOUT_TIME, "times of day"), (LOST_ZERO, "lost leading zeros")]
    described = [name for step, name in [*names, (MONTH_NAMES[0], "month names")] if step in repairs]
    return described + ["two-digit years"] * any(map(is_century_step, repairs))


def changes_most(step: Step, values: Sequence[str]) -> bool:
    """Tell whether a repair is for this column as a whole. A stray cell is left to the specification, and reported."""
    matches = re.compile(step["params"]["pattern"], re.ASCII).search
    numbers = with_numbers(values)
    return 2 * sum(len(value) < 100 and matches(value) is not None for value in numbers) > len(numbers)


def with_numbers(values: Sequence[str]) -> list[str]:
    """Leave out what stands for no value, such as `nan`, `NULL` or `0`, and so says nothing of a column's spelling."""
    return list(filter(re.compile("[1-9]").search, values))
