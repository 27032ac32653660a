"""`samewise conformance` on this installation, on the oracle, on faulty copies of it and on broken programs."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from oracle import data
from samewise import conformance

ORACLE = Path(__file__).parent / "oracle"
SAMEWISE = [sys.executable, "-m", "samewise"]
CASES = conformance.shipped_cases()
UPPER = [{"function": "to_upper_case"}]
LETTERS = [
    conformance.Case(
        "letters", it, "specification", "derived", "run_pipeline", {"steps": UPPER, "inputs": [it]}, [upper]
    )
    for it, upper in zip("abcdef", "ABCDEF", strict=True)
]
PEER = """
import json, sys, time
for line in sys.stdin:
    request = json.loads(line)
    inputs = request["params"].get("inputs", [])
    reply = {"protocol": 1, "id": request["id"], "result": [it.upper() for it in inputs]}
    if request["function"] == "hello":
        reply["result"] = {"functions": ["run_pipeline"]}
    %s
    print(json.dumps(reply), flush=True)
"""


def run(*arguments, command=None):
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    named = ["--command", join(list(map(str, command)))] if command else []
    done = subprocess.run([*SAMEWISE, "conformance", *named, *arguments], capture_output=True, text=True, timeout=300)
    assert "Traceback" not in done.stderr
    return done


def peer(fault="pass"):
    return [sys.executable, "-S", "-c", PEER % fault]


def changed_oracle(folder, module, old, new):
    """The command for a copy of the oracle with one edit."""
    for source in (ORACLE, data.WORDS, data.VECTORS):
        shutil.copytree(source, folder / source.resolve().relative_to(data.ROOT), ignore=lambda *_: ["__pycache__"])
    edited = folder / "tests" / "oracle" / module
    text = edited.read_text(encoding="utf-8")
    assert text.count(old) == 1
    edited.write_text(text.replace(old, new), encoding="utf-8")
    return [sys.executable, str(edited.with_name("worker.py"))]


def statuses(report):
    return [outcome.status for outcome in report.outcomes]


def test_this_installation_passes(tmp_path):
    done = run("--junit", tmp_path / "out.xml", "--no-skips")
    lines = done.stdout.splitlines()
    assert re.fullmatch(r"samewise [\d.]+, Unicode 17\.0", lines[0])
    assert (done.returncode, lines[-1]) == (0, f"OK: {len(CASES):,} passed.")
    root = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert (root.get("tests"), root.get("failures")) == (str(len(root.findall("*/testcase"))), "0")
    assert len(root.findall("*/testcase")) == len(CASES)


def test_every_case_says_where_it_comes_from():
    allowed = {"specification": {"stated", "derived"}, "reference": {"run", "transcribed", "notes"}}
    assert all(case.basis in allowed[case.source] for case in CASES)
    assert len({(case.group, case.name) for case in CASES}) == len(CASES)
    for group in ("column inference", "date inference", "binding", "screens", "last-name rule"):
        assert {case.source for case in CASES if case.group == group} == set(allowed)
    # The reference was only ever run on single values.
    assert {case.function for case in CASES if case.basis in ("run", "transcribed")} == {"run_pipeline"}


def test_the_oracle_passes_what_it_implements():
    done = run("--random", "500", "--seed", "3", command=[sys.executable, ORACLE / "worker.py"])
    assert done.returncode == 0, done.stdout
    skips = dict(map(reversed, re.findall(r"^(\d+) skipped: (.*)", done.stdout, re.MULTILINE)))
    assert skips.keys() == {
        "it does not validate steps or configs",
        "the oracle needs every field to be bound",
        "it does not implement build_key_strings",
    }
    skipped = sum(map(int, skips.values()))
    assert skipped < 150
    assert done.stdout.endswith(f"OK: {len(CASES) + 500 - skipped:,} passed, {skipped} skipped.\n")


def test_one_changed_step_fails_with_a_shrunk_input(tmp_path):
    command = changed_oracle(tmp_path, "steps.py", "value.strip(JS_SPACE)", "value.strip()")
    done = run("--random", "0", "--junit", tmp_path / "out.xml", command=command)
    assert done.returncode == 1
    steps, inputs, expected, got = (
        json.loads(re.search(rf"^  {name} +(.*)", done.stdout, re.MULTILINE)[1])
        for name in ("steps", "inputs", "expected", "got")
    )
    assert steps == [{"function": "trim_whitespace"}]
    # The characters that only one of Python and JavaScript trims.
    assert inputs[0] in list("\x1c\x1d\x1e\x1f\x85\ufeff")
    assert sorted([expected, got]) == [[""], inputs]

    root = ElementTree.parse(tmp_path / "out.xml").getroot()
    failures = root.findall("*/testcase/failure")
    assert f"{len(failures):,} failed" in done.stdout.splitlines()[-1]
    assert root.get("failures") == str(len(failures))
    assert any(failure.text.startswith("Shrunk:") and "As found:" in failure.text for failure in failures)


def test_random_tables_find_a_changed_screen_and_shrink(tmp_path):
    command = changed_oracle(tmp_path, "screens.py", "> limit", ">= limit")
    tables = [case for case in conformance.random_cases(300, 1, CASES) if case.group == "random tables"]
    shrunk = [it.shrunk for it in conformance.check(tables, command).outcomes if it.shrunk]
    smallest = ([{"ssn": "2173816"}], {"ssn": [["002173816"]]}, {"ssn": [[]]})
    assert smallest in [(it.params["rows"], it.expected.result, it.got.result) for it in shrunk]


def test_a_seed_fixes_the_random_cases():
    first, again, other = (conformance.random_cases(200, seed, CASES) for seed in (7, 7, 8))
    assert first == again
    assert [case.params for case in first] != [case.params for case in other]
    assert not any(case.refused for case in first + other)
    assert len({case.group for case in first + other}) == 6


def test_the_worker_passes_as_a_command():
    cases = [case for case in CASES if case.group in ("refused steps", "key strings")]
    assert conformance.check(cases, [*SAMEWISE, "worker"], allow_skips=False).passed


def test_a_missing_function_is_skipped_but_proves_nothing():
    dates = [case for case in CASES if case.group == "date inference"][:1]
    report = conformance.check(LETTERS + dates, peer())
    assert report.passed
    assert "1 skipped: it does not implement infer_date_format" in str(report)
    assert not conformance.check(LETTERS + dates, peer(), allow_skips=False).passed
    assert not conformance.check(dates, peer()).passed


def test_accepting_a_step_that_must_be_refused_fails():
    report = conformance.check([case for case in CASES if case.refused][:1], peer())
    assert '  expected  the error refused\n  got       [""]' in str(report)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("sys.exit('out of cheese')", "exited with status 1 before replying; its standard error ends: out of cheese"),
        ("print('\\x1b[1mready')", "not JSON (logs belong on standard error): \\x1b[1mready"),
        ("reply['id'] = 0", "does not have the request's id"),
        ("reply['protocol'] = 2", '"protocol": 1'),
        ("del reply['result']", "neither a result nor an error"),
        ("reply['error'] = {'code': 'internal', 'message': 'oops'}", "the error internal: oops"),
    ],
)
def test_only_the_input_that_breaks_a_peer_fails(fault, words):
    report = conformance.check(LETTERS, peer(f"if 'c' in inputs: {fault}"))
    assert statuses(report) == ["passed", "passed", "failed", "passed", "passed", "passed"]
    assert words in str(report)
    assert words in ElementTree.fromstring(report.to_junit()).find("*/*/failure").text


def test_a_peer_that_keeps_crashing_is_given_up():
    report = conformance.check(LETTERS, peer("if inputs: sys.exit(3)"))
    assert statuses(report) == ["failed"] * 3 + ["not run"] * 3
    assert "3 not run: it broke down 4 times" in str(report)


def test_a_batch_that_loses_a_result_fails():
    report = conformance.check(LETTERS, peer("if len(inputs) > 1: reply['result'].pop()"))
    assert not report.passed
    assert "a batch of 6 inputs did not get 6 results" in str(report)


def test_a_peer_that_hangs_is_stopped():
    report = conformance.check(LETTERS, peer("time.sleep(3600)"), timeout=0.2)
    assert statuses(report) == ["not run"] * 6
    assert str(report).startswith("FAILED: no case was run, because hello failed: no reply within 0.2 s")
    assert ElementTree.fromstring(report.to_junit()).get("errors") == "6"


def test_a_command_that_cannot_start_is_a_wrong_call(tmp_path):
    done = run("--random", "0", command=[tmp_path / "absent"])
    assert done.returncode == 2
    assert done.stderr.startswith("Error: --command cannot be started")
