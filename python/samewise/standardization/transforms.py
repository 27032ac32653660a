"""What can be told of a key element's transform without data: its bounds, its width, and whether it is dead."""

import re
from collections.abc import Mapping, Sequence
from math import prod
from typing import Any

from samewise import _core
from samewise.document import Node
from samewise.standardization.defaults import DEFAULT_DATE_FORMAT, Step

SPLIT_WIDTH = 20
MAX_KEY_WIDTH = 1024
MAX_TOTAL_WIDTH = 5120

_MAX_STEPS = 256
_MAX_TEXT = 1000
_MAX_LIST = 4096
_MAX_PAD = 256
_MAX_DATE_FORMAT = 256
_MAX_PATTERN_SIZE = 1000
_MAX_FUZZY_LENGTH = 128
_SOUNDEX_LENGTH = 4

_PATTERN_PARAM = {
    "split_on": "delimiter",
    **dict.fromkeys(["replace_regex", "extract_regex", "filter_regex"], "pattern"),
}
_DATE_WIDTHS = {"adjacent_years": 3, "adjacent_days": 3, "day_month_swaps": 2}
FUZZY_KINDS = ("transpositions", "edit_distances", *_DATE_WIDTHS)


def check_bounds(transform: Node) -> None:
    """Refuse valid steps that are too large for a key. A party's own cleaning has none of these bounds."""
    for item in transform.items(0, _MAX_STEPS):
        function, params = item.value["function"], item.value.get("params", {})
        for name, value in params.items():
            if cause := _excess(function, name, value):
                item.refuse(f"in a key's transform, {name} {cause}")


def _excess(function: str, name: str, value: Any) -> str | None:
    if isinstance(value, list):
        return f"may have at most {_MAX_LIST} entries" if len(value) > _MAX_LIST else None
    if (function, name) == ("pad_left", "length") and value > _MAX_PAD:
        return f"may be at most {_MAX_PAD}"
    if not isinstance(value, str):
        return None
    is_date_format = function == "parse_date" and name in ("input_format", "output_format")
    if _units(value) > (most := _MAX_DATE_FORMAT if is_date_format else _MAX_TEXT):
        return f"may have at most {most} characters"
    if (function, name, value) == ("parse_date", "output_format", ""):
        return "must not be empty"
    if _PATTERN_PARAM.get(function) == name and _core.weighted_size(value) > _MAX_PATTERN_SIZE:
        return f"may have a compiled size of at most {_MAX_PATTERN_SIZE}; use fewer repeats or groups"
    return None


def key_width(key: Mapping[str, Any]) -> int:
    """Return the most strings that one record is meant to give for a key."""
    return prod(map(_element_width, key["elements"]))


def _element_width(element: Mapping[str, Any]) -> int:
    steps = element.get("transform", [])
    length = _guaranteed_length(steps)
    widths = {"transpositions": length * (length - 1) // 2 + 1, "edit_distances": length + 1, **_DATE_WIDTHS}
    parts = SPLIT_WIDTH if any(step["function"] == "split_on" for step in steps) else 1
    return parts * widths.get(element.get("generate_fuzzy_comparisons", ""), 1)


def _guaranteed_length(steps: Sequence[Step]) -> int:
    length = _MAX_FUZZY_LENGTH
    for step in steps:
        params = step.get("params", {})
        match step["function"]:
            case "substring" if params.get("length", 0) > 0:
                length = int(params["length"])
            case "phonetic":
                length = _SOUNDEX_LENGTH
            case "parse_date":
                length = _units(params.get("output_format", "YYYYMMDD"))
            case "pad_left":
                length = max(length, int(params["length"]))
            case "null_if" | "filter_regex":
                pass
            case _:
                length = _MAX_FUZZY_LENGTH
    return min(length, _MAX_FUZZY_LENGTH)


def is_dead(steps: Sequence[Step]) -> bool:
    """Tell whether a transform drops every value, whatever the data."""
    dead = False
    for step in steps:
        function, params = step["function"], step.get("params", {})
        revives = function == "coalesce" and "default" in params
        dead = (dead or _drops_everything(function, params)) and not revives
    return dead


def _drops_everything(function: str, params: Mapping[str, Any]) -> bool:
    if function == "parse_date":
        tokens = re.findall("YYYY|YY|MM|DD", params.get("input_format", DEFAULT_DATE_FORMAT))
        return {token[0] for token in tokens} != set("YMD")
    if function == "substring":
        start, length = params.get("start", 0), params.get("length", 0)
        # A negative length counts from the end only if it reaches back past the beginning.
        ends_before_start = length < 0 and (start == -1 or start + length > 0)
        return bool(not start or not length or ends_before_start)
    return False


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
