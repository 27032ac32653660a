"""samewise against the specification's worked examples and the output of the reference implementation."""

import json
from collections import defaultdict

import pyarrow as pa
import pytest
import samewise as sw
from oracle import data
from oracle.pipeline import has_split, members

STEP_VECTORS = data.vectors("steps.jsonl")


def default_pipeline(name, input_format=None):
    if name == "ssn4_from_ssn":
        return sw.Pipeline.default("ssn4", source="ssn")
    return sw.Pipeline.default(name, input_format=input_format) if input_format else sw.Pipeline.default(name)


def failures(pipeline, cases):
    """The cases that come out wrong one at a time, in a list or in an Arrow array."""
    inputs = [case["input"] for case in cases]
    columns = zip(pipeline.apply(inputs), pipeline.apply(pa.array(inputs)).to_pylist(), strict=True)
    wrong = []
    for case, (from_list, from_arrow) in zip(cases, columns, strict=True):
        cell = (members(case["output"]) or None) if has_split(pipeline.steps) else case["output"]
        got = (pipeline(case["input"]), from_list, from_arrow)
        if got != (case["output"], cell, cell):
            wrong.append((case, got))
    return wrong


def step_failures(cases):
    by_steps = defaultdict(list)
    for case in cases:
        by_steps[json.dumps(case["steps"])].append(case)
    return [wrong for group in by_steps.values() for wrong in failures(sw.Pipeline(group[0]["steps"]), group)]


def is_refused(steps):
    try:
        sw.Pipeline(steps)
    except sw.ConfigError:
        return True
    return False


@pytest.mark.parametrize("name", data.DEFAULTS)
def test_default_steps_are_the_specifications(name):
    assert default_pipeline(name).steps == data.DEFAULTS[name]["steps"]


@pytest.mark.parametrize("file", ["spec-examples.jsonl", "default-pipelines.jsonl"])
def test_default_pipelines(file):
    groups = defaultdict(list)
    for case in data.vectors(file):
        groups[case["type"], case.get("input_format")].append(case)
    assert {name for name, _ in groups} == set(data.DEFAULTS)
    assert [wrong for key, cases in groups.items() for wrong in failures(default_pipeline(*key), cases)] == []


def test_accepted_steps():
    cases = [case for case in STEP_VECTORS if not case.get("refused")]
    assert cases
    assert step_failures(cases) == []


def test_refused_steps():
    refused = [case["steps"] for case in STEP_VECTORS if case.get("refused")]
    assert refused
    assert [steps for steps in refused if not is_refused(steps)] == []


def test_upstream_vectors(shared):
    cases = data.upstream_vectors(shared)
    assert cases
    assert step_failures(cases) == []


@pytest.mark.parametrize("mode", ["declared", "direct"])
@pytest.mark.parametrize("semantic_type", data.COLUMN_NAMES)
def test_column_names(semantic_type, mode):
    role = "identifier" if semantic_type == "identifier" else "linkage"
    for name in data.COLUMN_NAMES[semantic_type]:
        expected = {"name": name, "type": semantic_type, "role": role, "is_payload": False}
        assert sw.infer_metadata([name], mode=mode) == [expected]
