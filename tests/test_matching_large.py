"""A large file is matched in parts, and one that cannot fit is refused."""

from pathlib import Path

import pyarrow as pa
import pytest
import samewise as sw
from click.testing import CliRunner
from households import people
from samewise.cli import main
from samewise.io import frames, read_columnar, source, write_table

COMMANDS = [
    "dedupe a.parquet -o out.csv --pairs pairs.csv",
    "link a.parquet b.parquet -o out.csv --pairs pairs.csv",
    "keys a.parquet -o out.csv",
]


def outputs(command):
    result = CliRunner().invoke(main, command)
    assert result.exit_code == 0, result.output
    return result.stderr, {path.name: path.read_text() for path in Path().glob("*.csv")}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("ids", [True, False])
def test_the_result_does_not_depend_on_the_size_of_the_parts(tmp_path, monkeypatch, command, ids):
    monkeypatch.chdir(tmp_path)
    # Only the last rows show the order of the dates, and one phone prevails.
    rows = sorted((row for row in people(800) if row["dob"]), key=lambda row: row["dob"][-2:])
    rows = [{**row, "dob": "/".join(row["dob"].split("-")[::-1]), "phone": "413 555 0147"} for row in rows]
    table = pa.Table.from_pylist(rows[:700]).drop_columns([] if ids else ["id"])
    write_table(table, "a.parquet")
    write_table(table[::3].drop_columns("email").set_column(int(ids), "person", [["x"] * 234]), "b.parquet")
    whole = outputs(command)
    monkeypatch.setattr(read_columnar, "_BATCH_ROWS", 50)
    monkeypatch.setattr(source, "PART_BYTES", 1)
    monkeypatch.setattr(frames, "SMALL_BYTES", 1)
    monkeypatch.setattr(frames._FileFrame, "loaded", None)  # the whole table is never held
    assert outputs(command) == whole


def test_a_run_that_cannot_fit_is_refused_and_points_to_spark(monkeypatch):
    monkeypatch.setenv("SAMEWISE_MEMORY_GB", "0.001")
    with pytest.raises(sw.DataError, match=r"5,000 rows needs about .* samewise\.spark"):
        sw.dedupe(people(5000))
    assert sw.dedupe(people(500)).summary.rows == 500
