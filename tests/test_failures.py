"""Real commands under Ctrl-C, `kill -9`, a full disk, a closed pipe and a folder that cannot be written to."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pytest
import samewise as sw
from households import people
from samewise.io import open_source, write_table
from samewise.io.spool import HELD_BYTES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals, /proc and /dev/full")

ROWS = pa.Table.from_pylist(people(600)).drop_columns("person")
EARLIER = b"what an earlier run wrote\n"
# The command, which waits at one of Python's audit events, so that a signal finds it at its worst moment.
PAUSING = """
import os, sys, time
from samewise.cli import main

wanted = [sys.argv.pop(1)]

def pause(event, arguments):
    if event in wanted and ".samewise-" in str(arguments[0]):
        wanted.clear()
        os.write(1, b"paused")
        time.sleep(60)

sys.addaudithook(pause)
main()
"""
PAUSING_IN_IMPORT = """
import os, sys, time

def pause(event, arguments):
    if event == "import" and arguments[0] == "pyarrow":
        os.write(1, b"paused")
        time.sleep(60)

sys.addaudithook(pause)
from samewise.cli import main
"""
# Each writes only to names that start with out.
WRITERS = {
    "parquet": "standardize {people} -o out.parquet",
    "xlsx": "standardize {people} -o out.xlsx",
    "handoff": "standardize {people} -o out.csv --handoff",
    "report": "audit {people} -o out.json --report out.html",
    "index": "index build {people} -o new.index",
    "several": "dedupe {people} -o out.jsonl.gz --pairs out.parquet --merged out.xlsx --report out.html",
}
# Between them, these use every writer.
OF_EACH_KIND = [WRITERS[it] for it in ("handoff", "index", "several")]
# The last output of each is one that cannot be written.
SEVERAL = [
    "standardize {people} -o out.csv --report {last}",
    "audit {people} -o out.json --report {last}",
    "dedupe {people} -o out.csv --pairs out.parquet --merged out.xlsx --save-profile out.yaml --report {last}",
    "evaluate {people} --truth email -o out.json --report {last}",
    "analyze-keys {people} -o out.json --methods out.csv --top-values {last}",
    "index export {index} -o out.csv --save-profile {last}",
    "index add {index} {people} --replace -o out.csv --moved {last}",
]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    write_table(ROWS, folder / "people.csv")
    sw.Index.build(folder / "it.index", ROWS[:20]).close()
    return {"people": folder / "people.csv", "index": folder / "it.index", "last": "/dev/full"}


class Place:
    """A folder for outputs and one for temporary files, and commands that run there."""

    def __init__(self, inputs, outputs, temporary):
        self.inputs, self.outputs, self.temporary = inputs, outputs, temporary
        self.earlier = {}

    def put_earlier_outputs(self, line):
        names = [word for word in line.split() if word.startswith("out.")] + ["out.alcove.yaml"] * ("handoff" in line)
        self.earlier = {self.outputs / name: EARLIER for name in names}
        for path in self.earlier:
            path.write_bytes(EARLIER)

    @contextmanager
    def started(self, line, launcher=(sys.executable, "-m", "samewise"), **streams):
        arguments = [word.format(**self.inputs) for word in line.split()]
        environment = {name: it for name, it in os.environ.items() if name != "PYTHONUNBUFFERED"}
        with subprocess.Popen(
            [*launcher, *arguments],
            cwd=self.outputs,
            env={**environment, "TMPDIR": str(self.temporary)},
            umask=0,
            # A shell starts a background job with Ctrl-C ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def run(self, line, given=None, **settings):
        with self.started(line, **settings) as process:
            return ending(process, given)

    def stop(self, line, by):
        """Send a signal when most is at stake: the data is in temporary files, and no output has its name."""
        event = "sqlite3.connect" if "index" in line else "os.rename"
        with self.started(line, (sys.executable, "-c", PAUSING, event)) as process:
            assert process.stdout.read(6) == b"paused", process.stderr.read()
            assert self.leftovers()
            assert [path for path in self.leftovers() if path.stat().st_mode & 0o077] == []
            process.send_signal(by)
            return ending(process)

    def leftovers(self):
        return {*self.outputs.iterdir(), *self.temporary.iterdir()} - set(self.earlier)

    def assert_earlier_outputs_are_whole(self):
        assert {path: path.read_bytes() for path in self.earlier} == self.earlier

    def assert_untouched(self):
        self.assert_earlier_outputs_are_whole()
        assert not self.leftovers()


def ending(process, given=None):
    said = (process.communicate(given, timeout=120)[1] or b"").decode()
    assert not [sign for sign in ("Traceback", "Exception ignored", "please report") if sign in said], said
    return process.returncode, said


def fill(folder, leaving):
    """Use up the disk of `folder`, for as long as the returned file is open."""
    file = (folder / "filler").open("wb", buffering=0)
    (folder / "filler").unlink()
    file.write(bytes(shutil.disk_usage(folder).free - leaving))
    return file


@pytest.fixture
def place(inputs, tmp_path_factory):
    return Place(inputs, tmp_path_factory.mktemp("outputs"), tmp_path_factory.mktemp("temporary"))


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.mark.parametrize("line", OF_EACH_KIND)
def test_ctrl_c_leaves_everything_as_it_was(place, line):
    place.put_earlier_outputs(line)
    assert place.stop(line, signal.SIGINT) == (130, "Interrupted.\n")
    place.assert_untouched()


def test_ctrl_c_during_the_imports_ends_as_a_later_one_does(place):
    with place.started("", (sys.executable, "-c", PAUSING_IN_IMPORT)) as process:
        assert process.stdout.read(6) == b"paused", process.stderr.read()
        process.send_signal(signal.SIGINT)
        assert ending(process) == (130, "Interrupted.\n")


@pytest.mark.parametrize("line", OF_EACH_KIND)
def test_a_killed_run_leaves_private_files_that_the_next_one_deletes(place, line):
    place.put_earlier_outputs(line)
    assert place.stop(line, signal.SIGKILL) == (-signal.SIGKILL, "")
    place.assert_earlier_outputs_are_whole()
    assert place.leftovers()
    write_table(ROWS[:1], place.outputs / "next.csv")
    assert place.leftovers() == {place.outputs / "next.csv"}


def test_what_a_killed_run_leaves_is_not_read_as_input(place):
    place.stop(WRITERS["index"], signal.SIGKILL)
    shutil.copy(place.inputs["people"], place.outputs)
    (folder,) = place.outputs.glob(".samewise-*")
    shutil.copy(place.inputs["people"], folder)
    shutil.copy(place.inputs["people"], folder.with_suffix(".csv.partial"))
    for pattern in ["", "*", "**/*.csv"]:
        assert open_source(place.outputs / pattern).read().num_rows == len(ROWS)


def test_the_files_of_a_run_that_may_still_be_going_are_left_alone(place):
    recent, old = (place.outputs / f".samewise-00000000-999999999-{name}.partial" for name in ("recent", "old"))
    with place.started(WRITERS["parquet"], (sys.executable, "-c", PAUSING, "os.rename")) as process:
        assert process.stdout.read(6) == b"paused"
        running = place.leftovers()
        for of_another_machine in (recent, old):
            of_another_machine.touch()
        os.utime(old, (0, 0))
        write_table(ROWS, place.outputs / "other.csv")
        assert place.leftovers() == {*running, recent, place.outputs / "other.csv"}


@pytest.mark.parametrize("line", WRITERS.values(), ids=WRITERS)
def test_a_full_disk_leaves_everything_as_it_was(place, small_disk, line):
    place.outputs = small_disk
    place.put_earlier_outputs(line)
    with fill(small_disk, leaving=16 << 10):
        status, said = place.run(line)
    assert status == 1
    assert "No space left" in said or "the disk is full" in said
    assert ".partial" not in said
    place.assert_untouched()


@pytest.mark.parametrize("line", SEVERAL, ids=lambda line: line.partition(" {")[0])
def test_no_output_is_replaced_if_the_last_cannot_be_written(place, line):
    place.put_earlier_outputs(line)
    assert place.run(line) == (1, "Error: cannot write /dev/full: No space left on device\n")
    place.assert_untouched()
    with sw.Index(place.inputs["index"]) as index:
        assert len(index) == 20


def test_a_workbook_needs_no_temporary_room(place, small_disk):
    place.temporary = small_disk
    with fill(small_disk, leaving=4 << 10):
        assert place.run(WRITERS["xlsx"])[0] == 0
    assert open_source(place.outputs / "out.xlsx").read().num_rows == len(ROWS)


SPOOLING = "standardize - -o out.csv"


def more_than_is_held():
    return b"first_name,last_name\n" + b"Mira,Lund\n" * (HELD_BYTES // 9)


def test_a_spool_says_that_the_temporary_folder_is_full(place, small_disk):
    place.temporary = small_disk
    place.put_earlier_outputs(SPOOLING)
    status, said = place.run(SPOOLING, more_than_is_held())
    assert (status, "set TMPDIR" in said) == (1, True)
    place.assert_untouched()


@pytest.mark.parametrize(("by", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_spool_is_private_and_goes_with_its_process(place, by, status):
    place.put_earlier_outputs(SPOOLING)
    with place.started(SPOOLING) as process:
        process.stdin.write(more_than_is_held())
        opened = [it for it in Path(f"/proc/{process.pid}/fd").iterdir() if it.readlink().parent == place.temporary]
        assert [(it.stat().st_mode & 0o777, it.stat().st_nlink) for it in opened] == [(0o600, 0)]
        process.send_signal(by)
        assert ending(process)[0] == status
    place.assert_untouched()


PRINTING = [
    "dedupe {people} -o - --pairs out.csv",
    "explain last_name Lund",
    "worker",
    "--version",
]


@pytest.mark.parametrize("line", PRINTING)
def test_a_closed_pipe_ends_a_command_quietly(place, closed_pipe, line):
    place.put_earlier_outputs(line)
    assert place.run(line, b"{}\n", stdout=closed_pipe) == (141, "")
    place.assert_untouched()


@pytest.mark.parametrize("line", PRINTING[:2])
def test_standard_output_on_a_full_disk_is_an_error(place, line):
    place.put_earlier_outputs(line)
    with Path("/dev/full").open("wb") as full:
        status, said = place.run(line, b"{}\n", stdout=full)
    assert (status, "No space left" in said) == (1, True)
    place.assert_untouched()


def test_a_summary_that_nobody_reads_does_not_cost_the_output(place, closed_pipe):
    assert place.run(WRITERS["handoff"], stderr=closed_pipe)[0] == 141
    assert open_source(place.outputs / "out.csv").read().num_rows == len(ROWS)


@pytest.mark.parametrize("line", OF_EACH_KIND[:2])
def test_an_unwritable_folder_is_refused(place, line):
    launcher = [sys.executable, "-m", "samewise"]
    if os.geteuid() == 0:
        launcher = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override", *launcher]
        if not shutil.which("setpriv") or subprocess.run([*launcher[:3], "true"]).returncode:
            pytest.skip("needs setpriv, for root to give up its right to write anywhere")
    place.put_earlier_outputs(line)
    place.outputs.chmod(0o500)
    status, said = place.run(line, launcher=launcher)
    assert (status, "is not writable" in said) == (1, True)
    place.assert_untouched()
