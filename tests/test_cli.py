"""The command, run as a real process."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import samewise as sw

COMMAND = [sys.executable, "-m", "samewise"]
PEOPLE = Path(__file__).parents[1] / "examples" / "people.csv"
HEADER, RECORD = "first_name,ssn\n", "Winifred,021-47-3816\n"

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs terminals, signals and limits")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, status=0, **settings):
    done = subprocess.run([*COMMAND, *arguments], capture_output=True, encoding="utf-8", timeout=120, **settings)
    assert done.returncode == status, done.stderr
    return done


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def refusal(*arguments, status, **settings):
    """Return the one line of a failed run, which must change no file and show nobody's values."""
    before = files()
    done = run(*arguments, status=status, **settings)
    assert (done.stdout, files()) == ("", before)
    assert re.fullmatch(r"Error: .*\n", done.stderr)
    assert not re.search("Winifred|3816", done.stderr)
    return done.stderr


def test_a_file_is_cleaned_as_the_library_cleans_it_and_summarized():
    done = run("standardize", PEOPLE, "-o", "out.parquet", "--threads", "1")
    assert pq.read_table("out.parquet").equals(sw.standardize(PEOPLE))
    assert done.stdout == ""
    lines = [re.split(" {2,}", line) for line in done.stderr.splitlines()]
    assert lines[0] == ["column", "type", "kept", "blank", "dropped by a step", "by a screen", "chief reason"]
    assert ["Phone", "phone_number", "53", "0", "2", "7", "held by more than 5 people"] in lines
    assert "62 rows.\nLeft as they were: 'Client ID', 'Program'.\n" in done.stderr


def test_every_csv_cell_is_text():
    text = "last_name,zip,code\nNULL,02057,007\nNA,,NA\nnan,00501,\n"
    done = run("standardize", "-", "-o", "-", input=text)
    assert done.stdout == "last_name,zip,code\nNULL,02057,007\nNA,,NA\nNAN,00501,\n"


def test_an_empty_cell_enters_its_pipeline_as_empty_text():
    Path("alcove.yaml").write_text(
        "linkage_terms: {linkage_fields: [{name: z, type: zip_code}]}\n"
        'standardization: [{output: z, input: " zip", steps: [{function: pad_left, params: {length: 2}}]}]\n'
    )
    assert run("standardize", "-", "-o", "-", "--config", "alcove.yaml", input="id, zip\n1,\n").stdout == "id,z\n1,00\n"


def test_parquet_keeps_the_types_of_other_columns():
    pq.write_table(pa.table({"zip": [2057.0], "visits": pa.array([3], pa.int8())}), "in.parquet")
    run("standardize", "in.parquet", "-o", "out.parquet")
    assert pq.read_table("out.parquet").equals(pa.table({"zip": ["02057"], "visits": pa.array([3], pa.int8())}))


def test_a_header_alone_gives_the_full_schema():
    run("standardize", "-", "-o", "out.parquet", input=HEADER)
    assert pq.read_schema("out.parquet") == pa.schema(dict.fromkeys(["first_name", "ssn", "ssn4"], pa.string()))


def test_a_saved_plan_stands_for_the_options():
    Path("in.csv").write_text("a=b:dob:ssn\nluz:01/02/1990:597148203\nmateo:01/02/1990:597148203\n")
    options = ["--type", "a=b=first_name", "--date-format", "DD/MM/YYYY", "--no-screens", "--delimiter", ":"]
    run("plan", "in.csv", "-o", "plan.yaml", *options)
    direct = run("standardize", "in.csv", "-o", "-", *options)
    planned = run("standardize", "in.csv", "-o", "-", "--config", "plan.yaml")
    assert direct.stdout == "a=b,dob,ssn,ssn4\nLUZ,19900201,597148203,8203\nMATEO,19900201,597148203,8203\n"
    assert (planned.stdout, planned.stderr) == (direct.stdout, direct.stderr)


def test_a_plan_goes_to_standard_output_by_default():
    assert run("plan", PEOPLE).stdout == sw.plan(PEOPLE).to_yaml()


def test_explain_shows_each_step_and_why_a_value_is_dropped():
    kept, dropped = run("explain", "ssn", "21-47-3816", "900-12-3456").stdout.strip().split("\n\n")
    assert kept.endswith('"021473816"')
    assert re.findall(r"(\d+) +(\w+) +null +dropped: (.*)", dropped) == [("8", "filter_regex", "an area never issued")]


def test_explain_reads_a_config():
    Path("plan.yaml").write_text(sw.plan({"Born": ["27/03/1958"]}, types={"Born": "date_of_birth"}).to_yaml())
    assert run("explain", "--config", "plan.yaml", "Born", "01/02/1990").stdout.strip().endswith('"19900201"')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param(None, "in.csv: .*no such file", id="missing"),
        pytest.param("", "in.csv: the file is empty", id="empty"),
        pytest.param(HEADER + RECORD + "Winifred\n" + RECORD, "in.csv: row 3 has 1 cell", id="short row"),
        pytest.param(HEADER + RECORD * 2 + "Winifred,3816,x\n", "in.csv: row 4 has 3 cells", id="long row"),
        pytest.param(HEADER + RECORD * 50_000 + 'x,"' + RECORD * 3, "row 50,?002 .*never closed", id="open quote"),
        pytest.param("Given,Family\nWinifred,Lee\n", "the columns are 'Given', 'Family'.*--type", id="untyped"),
        pytest.param(RECORD + "Ann,583-62-9047\n", "the header looks like data.*add one", id="no header"),
    ],
)
def test_a_bad_file_gets_one_line_and_an_earlier_output_survives(text, message):
    if text is not None:
        Path("in.csv").write_text(text)
    Path("out.csv").write_text("earlier")
    assert re.search(message, refusal("standardize", "in.csv", "-o", "out.csv", status=1), re.IGNORECASE)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["standardize", "in.csv", "-o", "./in.csv"], "an input is never overwritten"),
        (["plan", "in.csv", "-o", "in.csv"], "an input is never overwritten"),
        (["standardize", "in.csv", "-o", "out.doc"], "cannot tell the format"),
        (["standardize", "in.csv", "-o", "out.csv", "--type", "ssn=number"], "unknown type 'number'"),
        (["standardize", "absent.csv", "-o", "out.csv", "--config", "bad.yaml"], "bad.yaml: linkage_terms:"),
        (["explain", "surname", "Winifred"], "unknown type 'surname'"),
    ],
)
def test_a_wrong_call_exits_with_2(arguments, message):
    Path("in.csv").write_text(HEADER + RECORD)
    Path("bad.yaml").write_text("linkage_terms: {}\n")
    assert message in refusal(*arguments, status=2)


def test_control_characters_in_a_header_do_not_reach_the_terminal():
    pq.write_table(pa.table({"zip\x1b": ["2057"], "note\x1b[2J": ["x"]}), "in.parquet")
    shown = run("standardize", "in.parquet", "-o", "out.csv").stderr
    assert "\x1b" not in shown
    assert r"note\x1b[2J" in shown


@posix_only
def test_a_failed_write_leaves_no_partial_file():
    import resource

    def allow_only_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    line = refusal("standardize", PEOPLE, "-o", "out.csv", status=1, preexec_fn=allow_only_small_files)
    assert "cannot write out.csv" in line


@posix_only
def test_a_terminal_gets_a_progress_bar_and_then_the_summary():
    import termios

    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    shown = b""
    with subprocess.Popen([*COMMAND, "standardize", PEOPLE, "-o", "out.csv"], stderr=theirs) as process:
        os.close(theirs)
        with suppress(OSError):  # how Linux says that the other end has closed
            while data := os.read(ours, 4096):
                shown += data
    os.close(ours)
    assert process.returncode == 0
    assert re.search(r"reading .*%\|.*cleaning .*%\|.*writing .*\r +\rcolumn .*62 rows", shown.decode(), re.DOTALL)


@posix_only
@pytest.mark.parametrize("arguments", [["standardize", PEOPLE, "-o", "-"], ["explain", "city", "Ware"]])
def test_a_closed_pipe_ends_the_command_quietly(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, *arguments], stdout=writing, stderr=subprocess.PIPE, timeout=120)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@posix_only
def test_ctrl_c_ends_the_command_with_one_line():
    with subprocess.Popen(
        [*COMMAND, "standardize", "-", "-o", "out.csv"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits SIG_IGN
    ) as process:
        # This is more than a pipe holds, so the command is reading by the time that it is written.
        process.stdin.write((HEADER + RECORD * 100_000).encode())
        process.send_signal(signal.SIGINT)
        _, shown = process.communicate(timeout=120)
    assert (process.returncode, shown, files()) == (130, b"Interrupted.\n", {})


def test_a_record_on_standard_input_is_utf_8_whatever_the_locale():
    record = '{"fullname": "Zoë Muñoz"}'
    piped = run("compare", "-", record, input=f"\ufeff{record}", env={**os.environ, "PYTHONIOENCODING": "cp1252"})
    assert json.loads(piped.stdout) == sw.compare(json.loads(record), json.loads(record))


def test_commands_import_nothing_slow_that_they_do_not_need():
    script = """
import sys
from samewise.cli import main

def print_loaded(*endings):
    print([name for name in sys.modules if name.endswith(endings)])

def run(*arguments, output="out.csv"):
    main([*arguments, sys.argv[1], "-o", output], standalone_mode=False)

print_loaded("samewise.worker", ".alcove", ".conformance", "exchange.fingerprint")
import samewise.worker
run("standardize", "--report", "out.html")
run("exchange-keys")
run("dedupe")
run("link", sys.argv[1])
print_loaded("pyarrow.compute")
run("audit", output="out.txt")
run("dedupe", "--pairs", "pairs.csv")
run("link", sys.argv[1], "--pairs", "pairs.jsonl")
run("keys")
run("index", "build", output="out.index")
run("standardize", "--handoff")
print_loaded("pandas")
"""
    done = subprocess.run([sys.executable, "-c", script, PEOPLE], capture_output=True, text=True, timeout=120)
    assert done.stdout.split() == ["[]"] * 3, done.stderr
