"""Reading SQLite and PostgreSQL, and writing results to them."""

import csv
import datetime
import json
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pytest
import samewise as sw
from click.testing import CliRunner
from households import clusters, people
from postgres import PASSWORD, create_table, execute
from samewise.cli import main
from samewise.database import Database
from samewise.io import write_table

ROWS = people(120)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SAMEWISE_DATABASE", raising=False)


@pytest.fixture
def url(database_url):
    create_table(database_url, "people", ROWS)
    return database_url


def run(url, line, *more, status=0):
    done = CliRunner().invoke(main, [*line.split(), *more], catch_exceptions=False, env={"SAMEWISE_DATABASE": url})
    assert done.exit_code == status, done.stderr
    assert PASSWORD not in done.output
    return done


def refusal(kind, call):
    """Return all that Python would print of the error."""
    with pytest.raises(kind) as caught:
        call()
    return "".join(traceback.format_exception(caught.value.with_traceback(None)))


def test_standardize_writes_what_it_would_to_a_file(url):
    done = run(url, "standardize --table people --job a")
    expected = sw.standardize(ROWS)
    found = Database(url).table("samewise_cleaned").read()
    assert found.to_pylist() == [{"job_id": "a", **row} for row in expected.to_pylist()]
    assert "120 rows to samewise_cleaned" in done.stderr


def test_keys_and_their_analysis(url):
    assert run(url, "keys --table people --job a --key-profile loose").stdout == ""
    expected = sw.generate_keys(ROWS, key_profile="loose").to_pylist()
    found = execute(url, "SELECT id, keyvalue, keypriority FROM samewise_keys")
    assert sorted(found) == sorted(tuple(row.values()) for row in expected)

    run(url, "analyze-keys --job a --query", "SELECT * FROM people -- all of them\n;")
    analysis = sw.analyze_keys(ROWS)
    assert execute(url, "SELECT * FROM samewise_key_analysis_profile") == [("a", analysis.key_profile)]
    for name in ("report", "top_values"):
        found = Database(url).table(f"samewise_key_analysis_{name}").read().drop_columns("job_id")
        assert found.to_pylist() == getattr(analysis, name).to_pylist() != []


def test_dedupe_gives_the_clusters_and_pairs_of_a_file(url):
    run(url, "dedupe --table people --job a -o out.csv")
    expected = sw.dedupe(ROWS)
    assert dict(execute(url, "SELECT id, cluster_id FROM samewise_clusters")) == clusters(expected.records)
    found = Database(url).table("samewise_matches").read().drop_columns("job_id")
    assert found.to_pylist() == expected.pairs.to_pylist() != []
    assert len(list(csv.DictReader(Path("out.csv").read_text().splitlines()))) == len(ROWS)
    assert Database(url).job("a").profile() == expected.profile


@pytest.mark.parametrize("inputs", ["--table people right.csv", "left.csv --right-table others"])
def test_link_mixes_a_table_and_a_file(url, inputs):
    others = [{**row, "id": f"r{at}"} for at, row in enumerate(ROWS[50:70])]
    create_table(url, "others", others)
    write_table(pa.Table.from_pylist(ROWS), "left.csv")
    write_table(pa.Table.from_pylist(others), "right.csv")
    run(url, f"link {inputs} --job a")
    expected = sw.link(ROWS, others).records.select(["side", "id", "cluster_id"]).to_pylist()
    found = execute(url, "SELECT side, id, cluster_id FROM samewise_clusters")
    assert sorted(found) == sorted(tuple(row.values()) for row in expected)


def test_a_table_is_data_for_any_call_and_reading_writes_nothing(url):
    source = Database(url).table("people")
    assert source.head(3).to_pylist() == ROWS[:3]
    assert sw.standardize(source) == sw.standardize(ROWS)
    assert json.loads(run(url, "analyze-keys --table people").stdout)["key_profile"]
    for sql in ["DELETE FROM people RETURNING *", "SELECT 1; DELETE FROM people"]:
        run(url, "keys --query", sql, status=2)
    assert execute(url, "SELECT count(*) FROM people") == [(120,)]


def test_a_rerun_replaces_its_own_rows_and_no_others(url):
    database = Database(url)
    database.job("it's a").dedupe(ROWS)
    database.job("b").dedupe([{"id": 1, "name": "Acme Ltd"}, {"id": 2, "name": "Acme"}], matcher=sw.Matcher("entity"))
    others = execute(url, "SELECT * FROM samewise_matches WHERE job_id = 'b'")
    database.job("it's a").dedupe(ROWS[:30])
    counts = "SELECT job_id, count(*) FROM samewise_clusters GROUP BY 1 ORDER BY 1"
    assert execute(url, counts) == [("b", 2), ("it's a", 30)]
    assert execute(url, "SELECT * FROM samewise_matches WHERE job_id = 'b'") == others != []


def test_runs_at_once_leave_one_copy_of_each_job(url):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda job: Database(url).job(job).dedupe(ROWS), "aaabbb"))
    counts = "SELECT job_id, count(*) FROM samewise_clusters GROUP BY 1 ORDER BY 1"
    assert execute(url, counts) == [("a", 120), ("b", 120)]


def test_a_failure_in_the_last_table_leaves_the_earlier_results(url):
    job = Database(url).job("a")
    analysis = sw.analyze_keys(ROWS)
    job.save_analysis(analysis)
    clashing = sw.KeyAnalysis("other", analysis.report[:1], pa.table({"job_id": ["x"]}))
    assert "second column 'job_id'" in refusal(sw.DataError, lambda: job.save_analysis(clashing))
    assert execute(url, "SELECT key_profile FROM samewise_key_analysis_profile") == [(analysis.key_profile,)]
    assert execute(url, "SELECT count(*) FROM samewise_key_analysis_report") == [(len(analysis.report),)]


@pytest.mark.parametrize(("command", "table"), [("dedupe", "matches"), ("keys", "keys"), ("standardize", "cleaned")])
def test_a_table_that_is_not_a_result_is_never_written(url, command, table):
    run(url, f"{command} --table people --job a")
    execute(url, f"DROP TABLE samewise_{table}", f"CREATE TABLE samewise_{table} AS SELECT 'a' AS job_id")
    assert "is not a samewise result" in run(url, f"{command} --table people --job a", status=1).stderr
    assert execute(url, f"SELECT * FROM samewise_{table}") == [("a",)]


def test_cleaned_rows_can_be_cleaned_again_and_keep_their_own_job_id(url):
    run(url, "standardize --table people --job a")
    run(url, "standardize --table samewise_cleaned --job b")
    counts = "SELECT job_id, job_id_input, count(*) FROM samewise_cleaned GROUP BY 1, 2 ORDER BY 1"
    assert execute(url, counts) == [("a", None, 120), ("b", "a", 120)]


def test_a_column_without_values_takes_another_type(database_url):
    database = Database(database_url)
    database.job("other").save_cleaned({"zip": ["01060"], "n": [None]})
    for value in [None, 7, "007"]:
        database.job("a").save_cleaned({"n": [value], "zip": ["02057"]})
        assert execute(database_url, "SELECT zip, n FROM samewise_cleaned ORDER BY 1") == [
            ("01060", None),
            ("02057", value),
        ]


def test_a_table_named_with_its_schema_gets_a_hint(postgres):
    create_table(postgres, "people", ROWS)
    assert "--schema" in run(postgres, "keys --table public.people", status=2).stderr
    assert "--schema" not in run(postgres, "keys --table peeple", status=2).stderr


def test_a_fault_outside_the_database_is_not_blamed_on_it_and_writes_nothing(database_url, monkeypatch):
    job = Database(database_url).job("a")
    job.dedupe(ROWS[:20])
    monkeypatch.setattr("samewise.database.key_table.JobKeys.update", lambda *_: pa.array([1, b"x", 0.5], pa.int8()))
    with pytest.raises(pa.ArrowException):
        job.increment(ROWS[20:30])
    assert execute(database_url, "SELECT count(*) FROM samewise_clusters") == [(20,)]


def test_an_output_never_replaces_the_sqlite_file(sqlite):
    create_table(sqlite, "people", ROWS)
    run(sqlite, "analyze-keys --table people -o", sqlite.removeprefix("sqlite:///"), status=2)
    assert execute(sqlite, "SELECT count(*) FROM people") == [(120,)]


def test_names_are_quoted(url):
    name, column = 'Odd "Table"; DROP TABLE people; --', "Kin\", $1 ? 'x"
    create_table(url, name, [{"select": 1, column: "Lund Jr."}])
    run(url, "standardize --job a --table", name, "--type", f"{column}=last_name", "--prefix", 'My "')
    assert Database(url).table('My "cleaned').read().to_pylist() == [{"job_id": "a", "select": 1, column: "LUND"}]
    job = Database(url, prefix="$1 'x\".").job("a")
    job.dedupe(ROWS[:50])
    assert len(job.increment(ROWS[50:]).assignments) >= 70


def test_a_schema_holds_the_input_and_the_results(postgres):
    create_table(postgres, "people", ROWS)
    execute(postgres, 'CREATE SCHEMA "My.""S"', 'ALTER TABLE people SET SCHEMA "My.""S"')
    run(postgres, "dedupe --table people --job a --schema", 'My."S')
    assert execute(postgres, 'SELECT count(*) FROM "My.""S".samewise_clusters') == [(120,)]
    assert execute(postgres, "SELECT * FROM pg_tables WHERE schemaname = 'public'") == []


def test_a_name_that_postgresql_would_cut_short_is_refused(postgres):
    create_table(postgres, "é" * 31, ROWS)
    assert len(Database(postgres).table("é" * 31).read()) == 120
    for call in [
        lambda: Database(postgres).table("é" * 32),
        lambda: Database(postgres, prefix="x" * 60).job("a").dedupe(ROWS),
        lambda: Database(postgres).job("a").save_cleaned({"x" * 64: [1]}),
    ]:
        assert "63 bytes" in refusal(sw.ConfigError, call)


def test_jobs_with_other_columns_share_a_table_unless_a_type_differs(database_url):
    database = Database(database_url)
    database.job("a").save_cleaned({"zip": ["01060"], "n": [1]})
    database.job("b").save_cleaned({"n": [None], "more": [1.5]})
    assert "--prefix" in refusal(sw.DataError, lambda: database.job("c").save_cleaned({"n": ["007"]}))
    assert execute(database_url, "SELECT * FROM samewise_cleaned") == [("a", "01060", 1, None), ("b", None, None, 1.5)]


def test_sqlite_text_after_many_nulls_comes_in_batches_and_in_order(sqlite):
    numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)"
    late = "CASE i WHEN 1 THEN '007' END AS late, CASE i WHEN 1 THEN 0.5 END AS half, NULL AS never"
    source = Database(sqlite).query(f"{numbers} SELECT i, {late} FROM n ORDER BY i DESC")
    assert len(list(source.batches())) > 1
    assert source.read()["i"].to_pylist() == list(range(5000, 0, -1))
    assert source.read().to_pylist()[-1] == {"i": 1, "late": "007", "half": 0.5, "never": None}


def test_sqlite_columns_of_mixed_types_lose_nothing(sqlite):
    values = "(4135550112), (2057.0), (1.5), ('01060'), (9007199254740993), (x'ff00'), (NULL), ('a' || char(0) || 'b')"
    execute(sqlite, "CREATE TABLE t (x)", f"INSERT INTO t VALUES {values}")
    found = Database(sqlite).table("t").read()["x"].to_pylist()
    assert found == ["4135550112", "2057", "1.5", "01060", "9007199254740993", "ff00", None, "a\0b"]
    broken = Database(sqlite).query("SELECT CAST(x'4cff' AS TEXT) AS name")
    assert "'name' holds text that is not UTF-8" in refusal(sw.DataError, broken.read)


def test_postgresql_types_are_read_as_a_person_would(postgres):
    key = "3f268a22-7c74-436e-98af-d224aac46ea7"
    execute(
        postgres,
        """CREATE TABLE t (id uuid, phone numeric(12, 2), big numeric, dob date, until date, lastname char(9),
            ip inet, seen timestamp)""",
        f"""INSERT INTO t VALUES ('{key}', 4135550112, 123456789012345678901234567890.50, '1968-03-14', 'infinity',
            'Lund', '192.0.2.4', '2020-01-02 03:04:05')""",
    )
    seen = datetime.datetime(2020, 1, 2, 3, 4, 5)
    big, born = "123456789012345678901234567890.50", datetime.date(1968, 3, 14)
    (row,) = Database(postgres).table("t").read().to_pylist()
    assert list(row.values()) == [key, "4135550112", big, born, "infinity", "Lund", "192.0.2.4/32", seen]
    run(postgres, "standardize --table t --job a")
    expected = sw.standardize({"phone": ["4135550112"], "dob": ["1968-03-14"]}).to_pylist()[0].values()
    assert execute(postgres, "SELECT phone, dob, seen FROM samewise_cleaned") == [(*expected, seen)]
    run(postgres, "dedupe --table t --job a")
    assert execute(postgres, "SELECT count(*) FROM t JOIN samewise_clusters c ON c.id = t.id::text") == [(1,)]


def test_nul_is_refused_by_postgresql_with_its_place_and_does_not_stop_matching(postgres):
    job = Database(postgres).job("a")
    message = refusal(sw.DataError, lambda: job.save_cleaned({"note": ["", "Quill\0on"]}))
    assert "'note' holds a NUL character (row 2" in message
    assert "Quill" not in message
    assert execute(postgres, "SELECT to_regclass('samewise_cleaned')::text") == [(None,)]
    rows = [{**row, "lastname": row["lastname"] + "\0", "email": "a\0" + (row["email"] or "")} for row in ROWS]
    job.generate_keys(rows)
    job.dedupe(rows[:100])
    job.increment(rows[100:])
    assert execute(postgres, "SELECT count(*) FROM samewise_clusters") == [(120,)]


def test_errors_hold_no_cell(url):
    cast = "json_extract('{}', lastname)" if url.startswith("sqlite") else "lastname::int"
    message = refusal(sw.DataError, lambda: Database(url).query(f"SELECT {cast} FROM people").read())
    assert "cannot read the query" in message
    assert ROWS[0]["lastname"] not in message
    assert "Quillon" not in refusal(sw.ConfigError, lambda: Database(url).query("SELECT 1 FROM people x 'Quillon'"))
    assert "peeple" in run(url, "keys --table peeple", status=2).stderr


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (PASSWORD, PASSWORD + "x", "the user or the password is wrong"),
        (PASSWORD, PASSWORD + "%zz", "percent-encoded"),
        ("/postgres", "/absent", "does not exist"),
        ("postgresql:", "mysql:", "looks like postgresql://"),
    ],
)
def test_errors_hold_no_password(postgres, old, new, reason):
    wrong = new.join(postgres.rsplit(old, 1))
    message = refusal(sw.SamewiseError, lambda: Database(wrong).table("people"))
    assert reason in message
    assert PASSWORD not in message + repr(Database(postgres)) + repr(Database(postgres).job("a"))


def test_a_missing_sqlite_file_is_an_error_and_is_not_created():
    write_table(pa.Table.from_pylist(ROWS), "in.csv")
    assert "no such SQLite file" in run("sqlite:///absent.db", "dedupe in.csv --job a", status=1).stderr
    assert not Path("absent.db").exists()
    assert "not a database" in run("sqlite:///in.csv", "dedupe in.csv --job a", status=1).stderr


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("dedupe --job a", "give one input"),
        ("dedupe in.csv --table people --job a", "give one input"),
        ("link --table people --job a", "give two inputs"),
        ("dedupe --table people", "give --output"),
        ("dedupe --table people --incremental", "needs the --job"),
        ("dedupe --table people --incremental --job a --option keyprofile=loose", "takes no --option"),
        ("keys --table people --incremental --job a --key-profile loose", "takes no --key-profile"),
        ("standardize --table people --incremental --job a", "--id go together"),
        ("standardize --table people --incremental --id id --job a --no-screens", "takes no --screens"),
        ("standardize --table people --job a --handoff", "--handoff writes files"),
        ("keys --job a --query SELECT/**/firstname,lastname/**/FROM/**/people", "only row numbers"),
    ],
)
def test_wrong_calls(sqlite, line, advice):
    create_table(sqlite, "people", ROWS)
    assert advice in run(sqlite, line, status=2).stderr


def test_without_the_extra_files_work_and_a_database_says_what_to_install(sqlite):
    write_table(pa.Table.from_pylist(ROWS), "in.csv")
    script = "import sys; sys.modules['adbc_driver_manager'] = None; from samewise.cli import main; main()"
    command = [sys.executable, "-c", script, "keys", "in.csv", "--database", sqlite]
    assert subprocess.run(command, capture_output=True).returncode == 0
    assert "samewise[database]" in subprocess.run([*command, "--job", "a"], capture_output=True, text=True).stderr
