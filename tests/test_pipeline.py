"""`Pipeline` as a Python object: containers, copies, processes, threads and signals."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import samewise as sw

LAST_NAME = sw.Pipeline.default("last_name")
SPLIT = sw.Pipeline([{"function": "split_on", "params": {"delimiter": " "}}])
RAW, CLEAN = ["Díaz Jr.", "x", None], ["DIAZ", None, None]


def run_script(script):
    """The time limit only turns a hang into a failure."""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize("make", [list, pa.array, lambda raw: pa.chunked_array([raw[:1], raw[1:]]), pl.Series])
def test_a_column_comes_back_as_its_own_kind(make):
    cleaned = LAST_NAME.apply(make(RAW))
    assert type(cleaned) is type(make(RAW))
    assert pa.array(cleaned).to_pylist() == CLEAN


def test_a_series_keeps_its_name_and_index():
    cleaned = LAST_NAME.apply(pd.Series(RAW, index=[4, 4, 1], name="surname"))
    assert (cleaned.name, list(cleaned.index), pa.array(cleaned).to_pylist()) == ("surname", [4, 4, 1], CLEAN)
    assert LAST_NAME.apply(pl.Series("surname", RAW)).name == "surname"


@pytest.mark.parametrize("values", [[], [None], ["A"], ["A B"]])
def test_a_split_always_gives_lists(values):
    assert SPLIT.apply(pa.array(values, pa.string())).type == pa.list_(pa.string())


@pytest.mark.parametrize("column", ["Smith", b"Smith", {"a": 1}, 5, pa.table({"a": [1]})])
def test_what_is_no_column_is_refused(column):
    with pytest.raises(TypeError, match="expected one column"):
        LAST_NAME.apply(column)


def test_one_value_may_be_typed():
    assert sw.Pipeline.default("zip_code")(2057.0) == "02057"
    assert sw.Pipeline.default("zip_code")(float("nan")) is None
    assert sw.Pipeline.default("date_of_birth")(date(1984, 3, 7)) == "19840307"


def test_unknown_params_do_not_disturb_a_typed_date():
    pipeline = sw.Pipeline([{"function": "parse_date", "params": {"function": "x", "output_format": "DD.MM.YYYY"}}])
    assert pipeline(date(1984, 3, 7)) == "07.03.1984"


@pytest.mark.parametrize(("kind", "value"), [("last_name", "Díaz Jr."), ("ssn", "x"), ("date_of_birth", date.max)])
def test_explain_lists_every_step_and_ends_at_the_result(kind, value):
    pipeline = sw.Pipeline.default(kind)
    explained = pipeline.explain(value)
    assert [it.function for it in explained] == [it["function"] for it in pipeline.steps]
    assert explained[-1].value == pipeline(value)


def test_editing_the_steps_changes_no_existing_pipeline():
    steps = LAST_NAME.steps
    steps[-1]["params"]["values"].append("DIAZ")
    edited = sw.Pipeline(steps)
    steps.clear()
    assert (edited("Díaz"), LAST_NAME("Díaz"), sw.Pipeline.default("last_name")("Díaz")) == (None, "DIAZ", "DIAZ")
    assert len(edited.steps) == len(LAST_NAME.steps)


def test_a_pipeline_applies_no_whole_file_rule():
    assert sw.Pipeline.default("first_name").apply(["John"]) == ["JOHN"]


def test_a_null_cell_runs_no_step():
    steps = [{"function": "null_if", "params": {"value": ""}}, {"function": "coalesce", "params": {"default": "?"}}]
    assert sw.Pipeline(steps).apply([None, ""]) == [None, "?"]


def test_a_cut_surrogate_pair_becomes_the_replacement_character():
    assert sw.Pipeline([{"function": "substring", "params": {"start": 1, "length": 2}}])("a😀") == "a\ufffd"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sw.Pipeline("to_upper_case"), "steps must be a list"),
        (lambda: sw.Pipeline([{"function": "upper"}]), "step 1: unknown function .*to_upper_case"),
        (lambda: sw.Pipeline([{"function": "null_if", "params": {"values": {"a"}}}]), "only mappings, lists"),
        (lambda: sw.Pipeline.default("surname"), "unknown type 'surname'.* use ssn, ssn4"),
        (lambda: sw.Pipeline.default(None), "unknown type 'None'"),
        (lambda: sw.Pipeline.default("city", source="ssn"), "source: only ssn4"),
        (lambda: sw.Pipeline.default("city", input_format="YYYYMMDD"), "input_format: only date_of_birth"),
        (lambda: LAST_NAME.apply(RAW, threads=0), "threads: must be a whole number of at least 1"),
    ],
)
def test_a_wrong_call_says_what_is_allowed(make, message):
    with pytest.raises(sw.ConfigError, match=message):
        make()


@pytest.mark.parametrize("pipeline", [LAST_NAME, SPLIT, sw.Pipeline([])])
def test_a_pipeline_can_be_pickled(pipeline):
    copy = pickle.loads(pickle.dumps(pipeline))
    assert (copy, hash(copy), copy.apply(RAW)) == (pipeline, hash(pipeline), pipeline.apply(RAW))


def test_threads_can_share_a_fresh_pipeline():
    pipeline = sw.Pipeline.default("last_name")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(pipeline.apply, [RAW * 2000] * 8)) == [CLEAN * 2000] * 8


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_can_use_threads_after_its_parent_did():
    script = """
import os, samewise as sw
rows = {"last_name": ["Díaz Jr."] * 100_000, "ssn": ["021-47-3816"] * 100_000}
expected = sw.standardize(rows, threads=2)
if os.fork() == 0:
    os._exit(0 if sw.standardize(rows, threads=2).equals(expected) else 1)
print(os.wait()[1])
"""
    assert run_script(script) == "0"


@pytest.mark.parametrize("threads", [1, 2])
def test_a_long_call_releases_the_gil_and_stops_on_ctrl_c(threads):
    # The column repeats one chunk, so it is endless work in little memory. Only another Python thread can end it,
    # and that thread waits until the work is well under way.
    script = f"""
import signal, threading, time, pyarrow as pa, samewise as sw
signal.signal(signal.SIGINT, signal.default_int_handler)
pipeline = sw.Pipeline([*[{{"function": "remove_accents"}}] * 10, {{"function": "zip3"}}])
column = pa.chunked_array([pa.array(["é中" * 20] * 2_000)] * 200_000)

def interrupt(start):
    while time.process_time() < start + 0.3:
        time.sleep(0.01)
    signal.raise_signal(signal.SIGINT)

threading.Thread(target=interrupt, args=[time.process_time()]).start()
try:
    pipeline.apply(column, threads={threads})
except KeyboardInterrupt:
    print("stopped", pipeline.apply(["02057"]))
"""
    assert run_script(script) == "stopped ['020']"


@pytest.mark.parametrize("holder", [list, tuple, set, iter, dict.fromkeys, pa.array, pd.Series, pl.Series])
def test_many_values_are_not_taken_for_one(holder):
    pipeline = sw.Pipeline.default("last_name")
    for call in (pipeline, pipeline.explain):
        with pytest.raises(TypeError, match=r"expected one value, .* use pipeline\.apply") as caught:
            call(holder(["Smith", "Jones"]))
        assert "Smith" not in str(caught.value)
    assert [pipeline(it) for it in (b"Smith", pa.scalar("Smith"), pa.scalar(b"Smith"))] == ["SMITH"] * 3
