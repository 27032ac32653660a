"""samewise against the specification's worked examples and the output of the reference implementation."""

import json
from collections import defaultdict

import pyarrow as pa
import pytest
import samewise as sw
from oracle import data
from oracle.pipeline import has_split, members
from samewise import conformance

CASES = conformance.shipped_cases()


def assert_pipelines_give(vectors):
    """Each `(steps, input, output)` holds for one value, for a list and for an Arrow array."""
    by_steps = defaultdict(list)
    for steps, given, output in vectors:
        by_steps[json.dumps(steps)].append((given, output))
    assert by_steps
    for steps, pairs in by_steps.items():
        pipeline = sw.Pipeline(json.loads(steps))
        inputs, outputs = map(list, zip(*pairs, strict=True))
        cells = [members(output) or None for output in outputs] if has_split(pipeline.steps) else outputs
        assert list(map(pipeline, inputs)) == outputs, steps
        assert pipeline.apply(inputs) == pipeline.apply(pa.array(inputs)).to_pylist() == cells, steps


def test_every_way_to_run_a_pipeline_gives_the_vectors():
    cases = [case for case in CASES if case.function == "run_pipeline" and not case.refused]
    assert_pipelines_give((case.params["steps"], *case.params["inputs"], *case.result) for case in cases)


def test_upstream_vectors(shared):
    assert_pipelines_give((case["steps"], case["input"], case["output"]) for case in data.upstream_vectors(shared))


@pytest.mark.parametrize("name", data.DEFAULTS)
def test_default_pipelines_have_the_specifications_steps(name):
    pipeline = sw.Pipeline.default("ssn4", source="ssn") if name == "ssn4_from_ssn" else sw.Pipeline.default(name)
    assert pipeline.steps == data.DEFAULTS[name]["steps"]


def test_the_public_inference_gives_the_vectors():
    for case in CASES:
        if case.function == "infer_metadata":
            mode = case.params["mode"].removesuffix("_only")
            assert sw.infer_metadata(case.params["column_names"], mode=mode) == case.result
        elif case.function == "infer_date_format":
            assert sw.infer_date_format(case.params["values"]) == case.result
