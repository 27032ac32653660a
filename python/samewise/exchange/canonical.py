"""The part of a pipeline that two parties must share, written in one way. It is a protocol: codes are made from it.

Two pipelines with the same form give the same value for any cell that both keep. Whatever cannot be shown to leave
that true stays in the form, since a needless "differs" costs a conversation and a false "agrees" costs matches.
"""

import json
from dataclasses import dataclass, field
from typing import Any

from samewise.standardization.defaults import DEFAULT_DATE_FORMAT, Step, default_steps
from samewise.standardization.pipeline import Pipeline
from samewise.standardization.repairs import without_repairs

# The params that each function reads, with their defaults. The other functions read none.
_PARAMS: dict[str, dict[str, Any]] = {
    "substring": {"start": 0, "length": 0},
    "pad_left": {"length": None, "char": "0"},
    "coalesce": {"default": None},
    "phonetic": {"algorithm": "soundex"},
    "parse_date": {"input_format": DEFAULT_DATE_FORMAT, "output_format": "YYYYMMDD"},
    "replace_regex": {"pattern": None, "replacement": ""},
    "extract_regex": {"pattern": None},
    "filter_regex": {"pattern": None},
    "split_on": {"delimiter": None, "include_original": False},
}
_READ_AS_NFC = ("char", "default", "replacement")
# The core's tables, not Python's, which change with its version.
_nfc = Pipeline([])


@dataclass(frozen=True)
class SharedStep:
    """A step with every param spelled out. `number` is its place, from 1, in the pipeline as it was written."""

    function: str
    params: dict[str, Any]
    number: int = field(compare=False)

    def __str__(self) -> str:
        params = f" {json.dumps(self.params, ensure_ascii=False)}" if self.params else ""
        return f"step {self.number}, {self.function}{params}"


Form = list[SharedStep]


def form_of(field_type: str, steps: list[Step]) -> Form:
    """Return the steps without what the specification lets each party choose."""
    own = without_repairs(field_type, steps)
    form = _without_lists(_spelled_out(own, first=len(steps) - len(own) + 1))
    if field_type == "ssn4":
        form = _as_own_column(form)
    if field_type == "date_of_birth":
        form = _without_layout(form)
    return _without_lists(form, keep_empty_drops=False)


def _spelled_out(steps: list[Step], first: int = 1) -> Form:
    form = [SharedStep(step["function"], _params(step), number) for number, step in enumerate(steps, first)]
    return [step for step in form if step.params not in ({"default": None}, {"values": []})]  # these do nothing


def _params(step: Step) -> dict[str, Any]:
    given = step.get("params", {})
    if step["function"] == "null_if":
        listed = [given["value"]] if "value" in given else given.get("values", [])
        return {"values": sorted({str(_nfc(value)) for value in listed})}
    params = {name: given.get(name, default) for name, default in _PARAMS.get(step["function"], {}).items()}
    return {
        name: _nfc(value) if name in _READ_AS_NFC else int(value) if isinstance(value, float) else value
        for name, value in params.items()
    }


def _without_lists(form: Form, *, keep_empty_drops: bool = True) -> Form:
    """A `null_if` only drops values, unless a later `coalesce` turns them into another."""
    last_coalesce = max((at for at, step in enumerate(form) if step.function == "coalesce"), default=-1)
    return [
        step
        for at, step in enumerate(form)
        if step.function != "null_if" or at < last_coalesce or (keep_empty_drops and step.params["values"] == [""])
    ]


def _as_own_column(form: Form) -> Form:
    """Leave out the steps that an `ssn4` has only when it is read from a full SSN.

    Together they only drop. One of them empties a filler, so they must be found with the drop of that empty value.
    """
    derived, own = (_without_lists(_spelled_out(default_steps("ssn4", from_ssn=it))) for it in (True, False))
    if form[: len(derived)] != derived or any(step.function == "coalesce" for step in form):
        return form
    return [step for at, step in enumerate(form) if at >= len(derived) or step in own]


def _without_layout(form: Form) -> Form:
    """Only the first `parse_date` reads the party's own layout; a later one reads what the pipeline wrote."""
    first = next((step for step in form if step.function == "parse_date"), None)
    # A layout that lacks a part reads no date at all.
    if first is None or not all(part in first.params["input_format"] for part in ("YY", "MM", "DD")):
        return form
    free = SharedStep(first.function, {"output_format": first.params["output_format"]}, first.number)
    return [free if step is first else step for step in form]
