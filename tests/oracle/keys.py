"""The strings of one record for one linkage key."""

import calendar
import itertools
import math
import re

from oracle.pipeline import has_split, members, run_step
from oracle.text import nfc, utf16_length

DATE_WIDTHS = {"adjacent_years": 3, "adjacent_days": 3, "day_month_swaps": 2}


class RefusedError(Exception):
    """The reference would refuse the whole run."""


def distinct(items):
    return list(dict.fromkeys(items))


def transform(steps, value):
    for step in steps:
        before, value = value, run_step(step, value)
        if any(utf16_length(member) > 4096 for member in members(before) + members(value)):
            raise RefusedError
    return members(value)


def days_of(year):
    lengths = [31, 28 + calendar.isleap(year), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31] if 0 <= year <= 9999 else []
    return [f"{year:04}{month:02}{day:02}" for month, last in enumerate(lengths, 1) for day in range(1, last + 1)]


def date_variants(kind, value):
    if not re.fullmatch("[0-9]{8}", value):
        raise RefusedError
    year = int(value[:4])
    days = [*days_of(year - 1), *days_of(year), *days_of(year + 1)]
    if value not in days:
        return []
    at = days.index(value)
    variants = {
        "adjacent_years": [f"{year - 1:04}{value[4:]}", f"{year + 1:04}{value[4:]}"],
        "adjacent_days": days[max(at - 1, 0) : at + 2],
        "day_month_swaps": [value[:4] + value[6:] + value[4:6]],
    }
    return [variant for variant in variants[kind] if variant in days]


def expand(kind, value, receiver):
    if kind is None or not (receiver or kind == "edit_distances"):
        return [value]
    if utf16_length(value) > 128:
        raise RefusedError
    if kind == "edit_distances":
        return [value, *(value[:at] + value[at + 1 :] for at in range(len(value)))]
    if kind == "transpositions":
        pairs = itertools.combinations(range(len(value)), 2)
        return [value, *(value[:i] + value[j] + value[i + 1 : j] + value[i] + value[j + 1 :] for i, j in pairs)]
    return [value, *date_variants(kind, value)]


def guaranteed_length(steps):
    if not steps:
        return 128
    function, params = steps[-1]["function"], steps[-1].get("params", {})
    before = guaranteed_length(steps[:-1])
    length = params.get("length", 0)
    lengths = {
        "substring": length if length > 0 else 128,
        "phonetic": 4,
        "parse_date": utf16_length(params.get("output_format", "YYYYMMDD")),
        "pad_left": max(before, length),
        "null_if": before,
        "filter_regex": before,
    }
    return min(lengths.get(function, 128), 128)


def width(key):
    total = 1
    for element in key["elements"]:
        steps = element.get("transform", [])
        w = guaranteed_length(steps)
        factors = {None: 1, "transpositions": math.comb(w, 2) + 1, "edit_distances": w + 1, **DATE_WIDTHS}
        total *= factors[element.get("generate_fuzzy_comparisons")] * (20 if has_split(steps) else 1)
    return total


def candidates(element, values, is_date, receiver):
    """The candidates of an element, or the refusal that it would cause."""
    values = [value for value in values if not (is_date and re.fullmatch("[0-9]{4}0101", value))]
    kind = element.get("generate_fuzzy_comparisons")
    try:
        transformed = [result for value in values for result in transform(element.get("transform", []), value)]
        return distinct(variant for value in transformed for variant in expand(kind, value, receiver))
    except RefusedError as refusal:
        return refusal


def key_strings(key, types, record, receiver=False, cleaning_splits=False):
    """`record` has each bound field's cleaned value, and `types` each field's type."""
    lists = [
        candidates(it, members(record.get(it["field"])), types[it["field"]] == "date_of_birth", receiver)
        for it in key["elements"]
    ]
    if [] in lists:
        return []
    if any(isinstance(each, RefusedError) for each in lists):
        raise RefusedError
    if math.prod(map(len, lists)) > 1024:
        return []
    swapped = [at for at, it in enumerate(key["elements"]) if it.get("name", it["field"]) in key.get("swap", [])]
    strings = []
    for combination in map(list, itertools.product(*lists)):
        in_order = sorted((combination[at] for at in swapped), key=lambda text: text.encode("utf-16-be"))
        for at, text in zip(swapped, in_order, strict=True):
            combination[at] = text
        strings.append(nfc("".join(combination)))
    return distinct(strings) if len(distinct(strings)) <= width(key) * (20 if cleaning_splits else 1) else []
