"""`samewise worker`, as another program sees it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from samewise import alcove
from samewise.worker import MAX_LINE_BYTES

SAMEWISE = [sys.executable, "-m", "samewise"]
UPPER = [{"function": "to_upper_case"}]
SECRET = "287-65-4321"


def request(function, **params):
    return json.dumps({"protocol": 1, "id": "mine", "function": function, "params": params}).encode()


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    """One worker serves every test, so each also shows that it goes on, and replies before its input ends."""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*SAMEWISE, "worker"], cwd=tmp_path_factory.mktemp("worker"), **pipes) as worker:

        def ask(line):
            worker.stdin.write(line + b"\n")
            worker.stdin.flush()
            return json.loads(worker.stdout.readline().decode("ascii"))

        yield ask
        assert worker.communicate(timeout=60) == (b"", b"")
        assert worker.returncode == 0


def test_hello_lists_every_function_of_the_drop_in(ask):
    hello = ask(request("hello"))["result"]
    assert set(hello["functions"]) == {"hello", *filter(str.islower, alcove.__all__)}
    assert (hello["implementation"], hello["unicode"]) == ("samewise", "17.0")


def test_a_batch_of_values(ask):
    reply = ask(request("run_pipeline", steps=UPPER, inputs=["zoë\u2028", None, "", "\ud83d"]))
    assert reply == {"protocol": 1, "id": "mine", "result": ["ZOË\u2028", None, "", "\ufffd"]}
    assert ask(request("run_pipeline", steps=UPPER, inputs=[]))["result"] == []
    assert ask(request("run_pipeline", steps=UPPER, inputs=[None]))["result"] == [None]


def test_a_set_of_one_differs_from_text(ask):
    steps = [
        {"function": "split_on", "params": {"delimiter": "-"}},
        {"function": "null_if", "params": {"value": "x"}},
        {"function": "coalesce", "params": {"default": "none"}},
    ]
    assert ask(request("run_pipeline", steps=steps, inputs=["a-x", "x"]))["result"] == [["a"], "none"]


def test_from_a_file_to_key_strings(ask, tmp_path):
    def call(function, **params):
        return ask(request(function, **params))["result"]

    (tmp_path / "in.csv").write_text("firstName,lastName,dob\nZoë,Li,1984-03-07\nUnknown,Li,\n", encoding="utf-8")
    file = call("load_csv_file", file=str(tmp_path / "in.csv"))
    metadata = call("infer_metadata", columnNames=file["header"])
    terms = call("get_default_linkage_terms", identity="Clinic", metadata=metadata)
    vote = call("infer_date_format_with_counts", values=[row["dob"] for row in file["rows"]])
    steps = call("get_default_standardization", metadata=metadata, terms=terms, dateInputFormat=vote["format"])
    assert call("validate_standardization_against_terms", standardization=steps, terms=terms) == []
    assert set(call("decide_linkage_terms_verdict", columns=file["header"], terms=terms).values()) == {"satisfiable"}

    table = {"rows": file["rows"], "metadata": metadata, "terms": terms, "standardization": steps}
    assert call("build_standardized_dataset", **table)["first_name"] == [["ZOE"], []]
    assert call("build_key_strings", **table, isReceiver=True)["LN + FN + DOB"] == [["LIZOE19840307"], None]
    flagged = call("check_value_constraints", field=terms["linkage_fields"][0], values=["ZOE", "R2", None])
    assert flagged == [[], ["allowed_characters"], []]


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        (f"{SECRET},Li".encode(), "bad_request", "not JSON"),
        (f'["{SECRET}"]'.encode(), "bad_request", "must be an object"),
        (f'"{SECRET}\xe9"'.encode("latin-1"), "bad_request", "not UTF-8"),
        (b'{"protocol": 1, "id": NaN}', "bad_request", "no NaN"),
        (b'{"protocol": 1, "id": 1e999}', "bad_request", "id must be"),
        (b"[" * 100_000, "bad_request", "nested too deeply"),
        (b'{"function": "hello"}', "wrong_protocol", "protocol 1"),
        (b'{"protocol": 2, "function": "hello"}', "wrong_protocol", "protocol 1"),
        (b'{"protocol": 1, "function": "hello", "params": []}', "bad_request", "params an object"),
        (request(SECRET), "unsupported", "run_pipeline"),
        (request("run_pipeline", steps=[], **{SECRET: 1}), "bad_request", "run_pipeline takes inputs, steps"),
        (request("run_pipeline", steps=[], inputs=SECRET), "bad_data", "must be a list"),
        (request("run_pipeline", steps=[], inputs=["", [SECRET]]), "bad_data", "value 2 is list"),
        (request("run_pipeline", steps=[{"function": "shout"}], inputs=[SECRET]), "refused", "shout"),
        (request("build_key_strings", rows=[{"ssn": SECRET}], terms={}), "refused", "linkage_fields is required"),
        (request("load_csv_file", file="-"), "bad_data", "no such file"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_bad_line_gets_an_error_without_its_values(ask, line, code, words):
    reply = ask(line)
    assert reply["error"]["code"] == code
    assert words in reply["error"]["message"]
    assert reply["id"] == ("mine" if b'"mine"' in line else None)
    assert SECRET not in str(reply)


def test_a_line_past_the_limit_gets_one_reply(ask):
    assert "smaller batches" in ask(b"x" * (MAX_LINE_BYTES + 9))["error"]["message"]
    assert ask(request("hello"))["id"] == "mine"


def test_blank_lines_a_byte_order_mark_and_crlf_are_allowed(ask):
    assert (
        ask(b"\n \r\n\xef\xbb\xbf" + request("infer_date_format", values=["19840307"]) + b"\r")["result"] == "YYYYMMDD"
    )


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_node_example():
    example = Path(__file__).parents[1] / "examples" / "node" / "clean.mjs"
    done = subprocess.run(["node", example, *SAMEWISE], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == [
        '["MUNOZ",null]',
        '{"first_name":[["ZOE"],[]],"last_name":[["DIAZ AMATO"],["DOE"]],"date_of_birth":[["19840307"],["19571231"]]}',
        '[["DIAZ AMATOZOE19840307"],null]',
        "refused",
    ]
