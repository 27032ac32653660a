"""The cases that ship with samewise, as requests of the worker's protocol with the replies that they should get."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, Literal

from samewise.standardization.builtin_terms import terms_for

Source = Literal["specification", "reference", "samewise"]
Basis = Literal["stated", "derived", "run", "transcribed", "notes", "random"]

_DERIVED_SSN4 = "ssn4_from_ssn"
# When the reference's code was run for the vectors, these steps were copies written from reading later revisions.
_TRANSCRIBED = {
    "squash_spaces",
    "replace_separators_with_spaces",
    "remove_accents",
    "remove_affixes",
    "substring",
    "zip3",
    "state_code",
    "usps_street_name",
}


@dataclass(frozen=True)
class Case:
    """A request, and the result that it should have unless it should be `refused`.

    Attributes:
        source: Whose behaviour is expected.
        basis: How that is known.
    """

    group: str
    name: str
    source: Source
    basis: Basis
    function: str
    params: dict[str, Any]
    result: Any = None
    refused: bool = False


def shipped_cases() -> list[Case]:
    """Return every case under `vectors/`. No expected value comes from running samewise."""
    return [*_default_steps(), *_pipelines(), *_steps(), *_column_names(), *_requests()]


def full_terms(fields: dict[str, str]) -> dict[str, Any]:
    """Return terms for fields given as name and type, with all that the reference requires."""
    return terms_for(fields, [{"name": "all", "elements": [{"field": name} for name in fields]}])


def _text(name: str) -> str:
    return (files("samewise.conformance") / "vectors" / name).read_text(encoding="utf-8")


def _lines(name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    lines = enumerate(_text(name).split("\n"), 1)
    return ((f"{name}:{number}", json.loads(line)) for number, line in lines if line.strip())


def _default_steps() -> Iterator[Case]:
    for name, pipeline in json.loads(_text("spec-pipelines.json")).items():
        held, kind = ("ssn", "ssn4") if name == _DERIVED_SSN4 else (name, name)
        column = {"name": "column", "type": held, "role": "linkage", "is_payload": False}
        params = {"metadata": [column], "terms": full_terms({"field": kind})}
        result = [{"output": "field", "input": "column", **pipeline}]
        about: tuple[Source, Basis] = "specification", "stated"
        yield Case("default steps", f"{name} transformation", *about, "get_default_standardization", params, result)
        if name == kind:
            yield Case("default steps", name, *about, "default_steps_for_type", {"type": name}, pipeline["steps"])


def _pipelines() -> Iterator[Case]:
    defaults = json.loads(_text("spec-pipelines.json"))

    def params(vector: dict[str, Any]) -> dict[str, Any]:
        steps = defaults[vector["type"]]["steps"]
        if "input_format" in vector:
            layout = {"input_format": vector["input_format"]}
            steps = [{**it, "params": it["params"] | layout} if it["function"] == "parse_date" else it for it in steps]
        return {"steps": steps, "inputs": [vector["input"]]}

    for name, it in _lines("spec-examples.jsonl"):
        yield Case("worked examples", name, "specification", "stated", "run_pipeline", params(it), [it["output"]])
    for name, it in _lines("default-pipelines.jsonl"):
        yield _from_reference("default pipelines", name, params(it), it["output"])


def _steps() -> Iterator[Case]:
    for name, it in _lines("steps.jsonl"):
        params = {"steps": it["steps"], "inputs": [it.get("input", "")]}
        if it.get("refused"):
            # Some of the reference's checks were transcribed, and the vectors do not say which check refused a step.
            yield Case("refused steps", name, "reference", "transcribed", "run_pipeline", params, refused=True)
        else:
            yield _from_reference("steps", name, params, it["output"])


def _from_reference(group: str, name: str, params: dict[str, Any], output: Any) -> Case:
    basis: Basis = "transcribed" if any(step["function"] in _TRANSCRIBED for step in params["steps"]) else "run"
    return Case(group, name, "reference", basis, "run_pipeline", params, [output])


def _column_names() -> Iterator[Case]:
    for kind, names in json.loads(_text("spec-column-names.json")).items():
        role = "identifier" if kind == "identifier" else "linkage"
        for name in names:
            result = [{"name": name, "type": kind, "role": role, "is_payload": False}]
            for mode in ("declared_only", "direct"):
                params = {"column_names": [name], "mode": mode}
                yield Case(
                    "column names", f"{name}, {mode}", "specification", "stated", "infer_metadata", params, result
                )


def _requests() -> Iterator[Case]:
    return (Case(**case) for _, case in _lines("requests.jsonl"))
