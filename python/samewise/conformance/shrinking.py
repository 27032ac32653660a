"""Cutting a request down to little more than what two implementations disagree on."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from samewise.alcove import run_pipeline

Params = dict[str, Any]
Items = TypeVar("Items", str, list[Any])

_MOST_TRIES = 2000
_LISTS = ("steps", "rows", "values", "column_names")


def shrink(params: Params, disagree: Callable[[Params], bool]) -> Params:
    """Take the first smaller request that still shows a disagreement, until there is none."""
    tries = _MOST_TRIES
    while True:
        for smaller in _smaller(params):
            tries -= 1
            if tries < 0:
                return params
            if disagree(smaller):
                params = smaller
                break
        else:
            return params


def _smaller(params: Params) -> Iterator[Params]:
    for name in _LISTS:
        if name in params:
            yield from ({**params, name: fewer} for fewer in _cuts(params[name]))
    if "steps" in params:
        yield from _from_later_steps(params)
    if "rows" in params:
        yield from _with_less_in_the_table(params)
    for name in ("inputs", "values", "column_names"):
        texts = params.get(name, [])
        for at, text in enumerate(texts):
            yield from ({**params, name: [*texts[:at], shorter, *texts[at + 1 :]]} for shorter in _cuts(text or ""))


def _cuts(items: Items) -> Iterator[Items]:
    """Yield `items` without a run of them, the longest runs first."""
    length = len(items)
    while length:
        for start in range(0, len(items), length):
            yield items[:start] + items[start + length :]
        length //= 2


def _from_later_steps(params: Params) -> Iterator[Params]:
    """Start from what the first steps give, since the step at fault may need them to prepare its input."""
    steps = params["steps"]
    for start in reversed(range(1, len(steps))):
        value = run_pipeline(params["inputs"][0], steps[:start])
        for member in [value] if isinstance(value, str) else value or []:
            yield {"steps": steps[start:], "inputs": [member]}


def _with_less_in_the_table(params: Params) -> Iterator[Params]:
    terms, rows = params["terms"], params["rows"]
    keys, fields = terms["linkage_keys"], terms["linkage_fields"]
    for fewer in filter(None, _cuts(keys)):
        yield {**params, "terms": {**terms, "linkage_keys": fewer}}
    for fewer in filter(None, _cuts(fields)):
        names = {field["name"] for field in fewer}
        left = [key for key in keys if all(element["field"] in names for element in key["elements"])]
        alone = [{"name": "key", "elements": [{"field": fewer[0]["name"]}]}]
        yield {**params, "terms": {**terms, "linkage_fields": fewer, "linkage_keys": left or alone}}
    for column in params.get("metadata", []):
        others = [it for it in params["metadata"] if it is not column]
        without = [{name: cell for name, cell in row.items() if name != column["name"]} for row in rows]
        yield {**params, "metadata": others, "rows": without}
    for at, row in enumerate(rows):
        for name, cell in row.items():
            yield from (
                {**params, "rows": [*rows[:at], {**row, name: it}, *rows[at + 1 :]]} for it in _cuts(cell or "")
            )
