"""Increments of `keys` and `standardize`."""

import pytest
import samewise as sw
from click.testing import CliRunner
from households import people
from postgres import create_table, execute
from samewise.cli import main
from samewise.database import Database

ROWS = people(80)
CHANGED = [{**ROWS[70], "id": ROWS[0]["id"]}, {**dict.fromkeys(ROWS[1]), "id": ROWS[1]["id"]}, *ROWS[50:]]
BORN = [{"ref": 1, "Kin": "Lund", "dob": "25/12/1950"}, {"ref": 2, "Kin": "Lund", "dob": "30/01/1922"}]


def rows_of(url, table, job):
    return sorted(repr(it[1:]) for it in execute(url, f"SELECT * FROM samewise_{table} WHERE job_id = '{job}'"))


def save_cleaned(job, rows, **options):
    plan = sw.plan(rows, **options)
    job.save_cleaned(plan.apply(rows), plan)


@pytest.mark.parametrize(
    ("command", "settings", "table"),
    [("keys", "--key-profile loose", "keys"), ("standardize", "--no-screens", "cleaned")],
)
def test_an_increment_leaves_what_a_full_run_does(database_url, command, settings, table):
    def run(line, *more):
        done = CliRunner().invoke(main, [command, "--database", database_url, *line.split(), *more])
        assert done.exit_code == 0, done.output

    for name, rows in {"first": ROWS[:50], "changed": CHANGED, "everyone": [*ROWS[2:50], *CHANGED]}.items():
        create_table(database_url, name, rows)
    for job, name in {"a": "first", "other": "first", "full": "everyone"}.items():
        run(f"--table {name} --job {job} {settings}")
    first = rows_of(database_url, table, "other")
    for where in ("TRUE", "TRUE", "FALSE"):
        run("--job a --incremental --id id --query", f"SELECT * FROM changed WHERE {where}")
    assert rows_of(database_url, table, "a") == rows_of(database_url, table, "full") != first
    assert rows_of(database_url, table, "other") == first


def test_columns_and_dates_are_read_as_in_the_full_run(database_url):
    new = [{"ref": 2, "Kin": "Berg", "dob": "03/04/1975"}]
    job, full = map(Database(database_url).job, ["a", "full"])
    for it, rows in [(job, BORN), (full, [BORN[0], *new])]:
        it.generate_keys(rows, id="ref", columns={"Kin": "lastname"})
        save_cleaned(it, rows, types={"Kin": "last_name"})
    job.increment_keys(new)
    assert job.increment_cleaned(new, id="ref").table.to_pylist() == [{"ref": 2, "Kin": "BERG", "dob": "19750403"}]
    for table in ("keys", "cleaned"):
        assert rows_of(database_url, table, "a") == rows_of(database_url, table, "full") != []


@pytest.mark.parametrize(
    ("new", "id", "advice"),
    [
        ([{**BORN[0], "dob": "12/25/1950"}], "ref", "the other way round"),
        ([{**BORN[0], "phone": "413 555 0112"}], "ref", "only one has 'phone'"),
        ([{"ref": 1, "dob": "25/12/1950"}], "ref", "only one has 'Kin'"),
        ([BORN[0], BORN[0]], "ref", "1 repeated id"),
        ([{**BORN[0], "ref": "x"}], "ref", "these rows have TEXT"),
        (BORN[:1], "Kin", "not their id"),
        (BORN[:1], "dob", "not cleaned"),
    ],
)
def test_rows_that_would_be_cleaned_or_stored_wrongly_are_refused(database_url, new, id, advice):
    job = Database(database_url).job("a")
    save_cleaned(job, BORN)
    before = rows_of(database_url, "cleaned", "a")
    with pytest.raises(sw.SamewiseError, match=advice):
        job.increment_cleaned(new, id=id)
    assert rows_of(database_url, "cleaned", "a") == before


def test_an_increment_needs_a_full_run_without_screens(database_url):
    job = Database(database_url).job("a")
    with pytest.raises(sw.DataError, match="run keys with its id first"):
        job.increment_keys(ROWS)
    save_cleaned(job, ROWS)
    with pytest.raises(sw.ConfigError, match="--no-screens"):
        job.increment_cleaned(ROWS[:1], id="id")
    job.save_cleaned(ROWS)
    with pytest.raises(sw.DataError, match="run standardize with its id first"):
        job.increment_cleaned(ROWS[:1], id="id")
