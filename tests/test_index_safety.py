"""An index under races, crashes and full disks, and what is left of a removed person."""

import multiprocessing
import random
import re
import sqlite3
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
import samewise as sw
from households import people

ROWS = [{name: it for name, it in row.items() if name != "person"} for row in people(3000, repeats=0)]
WRITER = """
import sys, samewise as sw
from households import people
index = sw.Index(sys.argv[1])
for row in people(3000, repeats=0)[len(index):]:
    print(index.add(row, columns={"person": None}).id, flush=True)
"""


def is_intact(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def add_each_once(path, client, barrier):
    barrier.wait()
    with sw.Index(path) as index:
        added = 0
        for row in ROWS[:25]:
            barrier.wait()
            try:
                index.add({**row, "id": f"{client}-{row['id']}"}, refuse_duplicate=True)
                added += 1
            except sw.DuplicateError:
                pass
        return added


def test_two_processes_adding_the_same_people_at_once_yield_one_record_each(tmp_path):
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(2, context) as pool:
        barrier = manager.Barrier(2, timeout=60)
        clients = [pool.submit(add_each_once, tmp_path / "it.index", name, barrier) for name in "ab"]
        assert sum(client.result() for client in clients) == 25
    with sw.Index(tmp_path / "it.index") as index:
        assert len(index) == 25


def test_a_killed_writer_loses_nothing_that_it_acknowledged(tmp_path):
    path, acknowledged = tmp_path / "it.index", []
    for lines in (1, 17, 40):
        command = [sys.executable, "-c", WRITER, path]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parent) as writer:
            acknowledged += [writer.stdout.readline().strip() for _ in range(lines)]
            writer.kill()
            acknowledged += writer.stdout.read().split()
        with sw.Index(path) as index:
            for id in acknowledged:
                assert index.search(ROWS[int(id[1:])])[0]["id"] == id
        assert is_intact(path)


def test_a_full_disk_gives_an_error_and_an_intact_file(small_disk):
    with sw.Index(small_disk / "it.index") as index:
        index.add(ROWS[:50])
        with pytest.raises(sw.StorageError, match="the disk is full"):
            index.add(ROWS[50:])
        assert len(index) == 50
        index.add(ROWS[50])
    assert is_intact(small_disk / "it.index")


def test_a_file_that_cannot_grow_gives_an_error_and_stays_intact(tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with sw.Index(tmp_path / "it.index") as index:
        index.add(ROWS[:50])
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, limits[1]))
        try:
            with pytest.raises(sw.StorageError, match="full"):
                index.add(ROWS[50:])
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert len(index) == 50
        assert index.search(ROWS[7])[0]["id"] == "r7"
    assert is_intact(tmp_path / "it.index")


def test_nothing_of_a_removed_person_is_left_in_the_file_or_its_log(tmp_path):
    def traces():
        held = b"".join(path.read_bytes() for path in tmp_path.iterdir()).lower()
        return {it.decode() for it in re.findall(rb"zq[a-y]{6}z", held)}

    rng = random.Random(1)
    marks = ["zq" + "".join(rng.choices("abcdefghijklmnopqrstuvwxy", k=6)) + "z" for _ in ROWS]
    # One phone makes an oversized block, whose entries hold names too.
    rows = [{**row, "id": it, "lastname": it, "phone": "413 555 0147"} for row, it in zip(ROWS, marks, strict=True)]
    with sw.Index(tmp_path / "it.index") as index:
        for start in range(0, len(rows), 500):
            index.add(rows[start : start + 500])
        index.add([{**row, "city": "Elsewhere"} for row in rows[::7]], replace=True)
        rng.shuffle(marks)
        while marks:
            index.remove(*(marks.pop() for _ in range(250)))
            assert traces() == set(marks)


def test_only_the_owner_can_read_an_index(tmp_path):
    with sw.Index(tmp_path / "it.index") as index:
        index.add(ROWS[0])
        assert {path.name: path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == dict.fromkeys(
            ["it.index", "it.index-wal", "it.index-shm"], 0o600
        )


def test_other_files_and_later_formats_are_refused_and_left_alone(tmp_path):
    (tmp_path / "people.csv").write_text("first,last\n" * 50)
    sw.Index(tmp_path / "later.index").close()
    for name, statement in [("own.db", "CREATE TABLE records (id)"), ("later.index", "PRAGMA user_version = 99")]:
        with closing(sqlite3.connect(tmp_path / name)) as connection:
            connection.execute(statement)
    for name, cause in [("people.csv", "not a samewise"), ("own.db", "not a samewise"), ("later.index", "format 99")]:
        before = (tmp_path / name).read_bytes()
        with pytest.raises(sw.StorageError, match=cause):
            sw.Index(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before
