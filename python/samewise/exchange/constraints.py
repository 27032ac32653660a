"""The constraints of a linkage field. They only count cleaned values, and never drop or change one."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from samewise.errors import ConfigError
from samewise.io.literals import text_array
from samewise.io.parallel import ordered_map
from samewise.standardization.defaults import step
from samewise.standardization.pipeline import Pipeline

_PART_ROWS = 1 << 17
_NEVER_ISSUED = {"ssn": r"^(?:(?:000|666|9\d\d)\d{6}|\d{3}00\d{4}|\d{5}0000)$", "ssn4": "^0000$"}
# A ] that ended the class early would leave a pattern that compiles, and finds almost nothing.
_CLASS_BODY = re.compile(r"\]?(?:\\.|\[:\^?[a-z]+:\]|[^\]\\])*+", re.DOTALL)
_calendar_date = Pipeline([step("parse_date", input_format="YYYYMMDD")])


def violations(field: Mapping[str, Any], value: str) -> list[str]:
    """Name the constraints that a cleaned value breaks. `field` is an entry of `linkage_fields`.

    >>> violations({"type": "ssn", "constraints": {"exclude": ["900112222"], "valid_only": True}}, "900112222")
    ['exclude', 'valid_only']
    """
    return [name for name, count in count_violations(field, pa.chunked_array([text_array([value])])).items() if count]


def count_violations(field: Mapping[str, Any], values: pa.ChunkedArray, threads: int | None = None) -> dict[str, int]:
    """Count the values that break each constraint that is checked. Each member of a split value counts."""
    if pa.types.is_list(values.type):
        values = pc.list_flatten(values)
    # Arrow runs a kernel on one thread, so each gets a part of the column.
    parts = [values.slice(start, _PART_ROWS) for start in range(0, len(values) or 1, _PART_ROWS)]
    spread = map if threads == 1 or len(parts) == 1 else ordered_map
    return {
        name: sum(pc.sum(it).as_py() or 0 for it in spread(flags, parts)) for name, flags in _checks(field, threads)
    }


def _checks(field: Mapping[str, Any], threads: int | None) -> Iterator[tuple[str, Callable[[Any], Any]]]:
    # Arrow's kernels and not pipelines, which would judge the NFC form of a value and not the value itself.
    constraints, kind = field.get("constraints", {}), field["type"]
    if excluded := constraints.get("exclude"):
        yield "exclude", lambda values: pc.is_in(values, text_array(excluded))
    if (allowed := constraints.get("allowed_characters")) is not None:
        yield "allowed_characters", lambda values: _has_other_characters(values, allowed, field.get("name", kind))
    if constraints.get("valid_only") and kind == "date_of_birth":
        yield "valid_only", lambda values: _is_no_date(values, threads)
    elif constraints.get("valid_only") and kind in _NEVER_ISSUED:
        yield "valid_only", lambda values: pc.match_substring_regex(values, _NEVER_ISSUED[kind])


def _has_other_characters(values: pa.ChunkedArray, allowed: str, name: str) -> pa.ChunkedArray:
    with suppress(pa.ArrowInvalid):
        if _CLASS_BODY.fullmatch(allowed):
            return pc.match_substring_regex(values, f"[^{allowed}]" if allowed else "(?s).")
    raise ConfigError(
        f"field {name!r}: allowed_characters must be what stands between [ and ] in a pattern, such as 'A-Z '"
    )


def _is_no_date(values: pa.ChunkedArray, threads: int | None) -> pa.ChunkedArray:
    eight_digits = values.filter(pc.match_substring_regex(values, r"^\d{8}$"))
    return _calendar_date.apply(eight_digits, threads=threads).is_null()
