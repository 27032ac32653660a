"""No personal value reaches a message, a log, a traceback, a summary or a report, through any door.

Every input of `planted` goes to every reader, the wrong ones too: people do mix their files up.
"""

import ast
import json
import logging
import random
import sqlite3
import subprocess
import sys
import warnings
from contextlib import closing
from pathlib import Path

import planted
import pytest
import samewise as sw
from planted import EMAIL, IDS, ODD_VALUES, PERSON, ROWS, SSN, TABLE, WORD
from postgres import PASSWORD, create_table, execute
from samewise import alcove
from samewise.database import Database
from samewise.io import open_source, write_table
from samewise.report import page_of
from samewise.review import Review
from serving import client_of, running_server
from witnessing import Witness

TERMS = alcove.get_default_linkage_terms("us")


@pytest.fixture
def witness(tmp_path, monkeypatch, caplog, capfd):
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.DEBUG)
    for of_the_test in ("httpx", "httpcore"):
        logging.getLogger(of_the_test).setLevel(logging.WARNING)
    return Witness()


@pytest.fixture
def assert_discreet(witness, caplog, capfd):
    def check():
        assert any(text.strip() for _, text in witness.heard)
        witness.hear("logged or printed", caplog.text + "".join(capfd.readouterr()))
        if leaks := witness.leaks():
            pytest.fail("\n".join(dict.fromkeys(leaks)), pytrace=False)

    return check


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return planted.write_files(tmp_path_factory.mktemp("planted"))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The files of a sound run."""
    folder = tmp_path_factory.mktemp("run")
    matches = sw.dedupe(TABLE)
    tables = {"people": TABLE, "clusters": matches.records, "pairs": matches.pairs}
    for name, table in tables.items():
        write_table(table, folder / f"{name}.parquet")
    return {name: folder / f"{name}.parquet" for name in tables}


# What goes to a file named said is for passing on, so it is held to the same rule.
COMMANDS = [
    "standardize {it} -o out.xlsx --report said.html",
    "standardize {it} -o out.csv --strict --encoding utf-8",
    "standardize {it} -o out.csv --handoff --payload notes",
    "plan {it} -o out.yaml --type nickname=first_name",
    "standardize {it} --database sqlite:///staging.db --job cleaning",
    "audit {it} -o said.json --report said.html --fail-under 100%",
    "fingerprint {it} -o said.json",
    "exchange-keys {it} -o out.csv",
    "dedupe {it} -o out.csv --pairs out.jsonl --merged out.parquet --report said.html --save-profile said.json",
    "dedupe {it} -o out.csv --id number",
    "link {it} {people} -o out.csv",
    "analyze-keys {it} -o out.json --report said.html",
    "compare {it} {it} -o out.json",
    "index add it.index {it} --replace",
    "dedupe {people} -o out.csv --decisions {it} --contradictions out.jsonl",
    "dedupe {people} -o out.csv --previous {it}",
    "evaluate {people} --labels {it} --report said.html",
    "review {it} --pairs {pairs} --decisions marks.csv --import {it}",
    "review {clusters} --pairs {it} --decisions marks.csv --import {it}",
    "review {clusters} --pairs {pairs} --decisions marks.csv --import {it}",
    "review {clusters} --pairs {pairs} --decisions {it} --export out.csv",
    "standardize {people} -o out.csv --config {it}",
    "fingerprint {people} --partner {it}",
    "dedupe {people} -o out.csv --profile {it}",
    "dedupe {people} -o out.csv --run-profile {it}",
    "index export {it} -o out.csv",
]


@pytest.mark.parametrize("line", COMMANDS)
def test_commands(witness, assert_discreet, files, run, line):
    Path("staging.db").touch()
    sw.Index("it.index").close()
    crashed = [it.name for it in files if "please report" in witness.command(line, it=it, **run).output]
    assert_discreet()
    assert crashed == []


def test_values_given_as_arguments(witness, assert_discreet, run):
    witness.command("index build {people} -o it.index", **run)
    for given in [json.dumps(PERSON)[:-1], json.dumps([PERSON]), json.dumps({SSN: WORD})]:
        witness.command("index search it.index {given}", given=given)
        witness.command("compare {given} {given}", given=given)
    for line in ["remove it.index {id}", "remove it.index {id}", "add it.index {people}"]:
        witness.command(f"index {line}", id=IDS[0], **run)
    assert_discreet()


def test_the_library_on_files(witness, assert_discreet, files):
    for path in files:
        witness.show(path.name, open_source, path)
        witness.show(path.name, sw.standardize, path, stream=True)
        witness.call(path.name, alcove.load_csv_file, path)
        witness.call(path.name, alcove.load_csv_file, path, 20)
    assert_discreet()


def test_the_library_on_frames(witness, assert_discreet, sqlite):
    job = Database(sqlite).job("nightly")
    job.dedupe(TABLE)
    plan, matcher = sw.plan(TABLE), sw.Matcher()
    with sw.Index("it.index") as index:
        for about, data in planted.frames().items():
            for function in (sw.plan, plan.run, plan.audit, matcher.dedupe, matcher.analyze_keys):
                if (result := witness.show(f"{about}, {function.__name__}", function, data)) is not None:
                    witness.hear(about, page_of(result))
            witness.call(about, sw.exchange_keys, data, receiver=True)
            witness.call(about, sw.standardize, data, strict=True)
            witness.call(about, matcher.match, PERSON, data)
            witness.call(about, matcher.dedupe, TABLE, decisions=data)
            witness.call(about, index.add, data, replace=True)
            witness.call(about, job.save_cleaned, data)
            witness.show(about, job.increment, data)
            witness.call(about, alcove.build_standardized_dataset, None, data, None, TERMS)
    assert_discreet()


def test_the_library_on_single_values(witness, assert_discreet, run):
    pipeline, review = sw.Pipeline.default("last_name"), Review(run["clusters"], run["pairs"], "marks.csv")
    with sw.Index.build("it.index", TABLE) as index:
        for about, value in {**ODD_VALUES, "text": WORD, "stored id": IDS[0]}.items():
            for function in (
                pipeline,
                pipeline.apply,
                pipeline.explain,
                sw.infer_date_format,
                alcove.infer_date_format,
            ):
                witness.call(about, function, value)
                witness.call(about, function, [WORD, value])
            witness.call(about, alcove.run_pipeline, value, pipeline.steps)
            witness.call(about, alcove.check_value_constraints, TERMS["linkage_fields"][0], value)
            for record in (value, {**PERSON, "lastname": value}, {**ROWS[1], "id": value}, {EMAIL: value}):
                witness.call(about, sw.compare, record, PERSON)
                witness.call(about, index.search, record)
                witness.call(about, index.update, IDS[2], record)
            witness.call(about, index.add, {**ROWS[1], "id": value}, refuse_duplicate=True)
            witness.call(about, index.get, value)
            witness.call(about, index.remove, value, WORD)
            for same in (True, False):
                witness.call(about, review.decide, value, IDS[1], same)
            witness.call(about, review.undo, value, IDS[1])
        witness.call("duplicates", index.add, [{**ROWS[1], "id": WORD * 2}], refuse_duplicate=True)
        witness.hear("reprs", f"{index!r} {index.summary()} {index.add(ROWS, replace=True)!r} {review!r} {pipeline!r}")
    assert_discreet()


def test_a_key_that_cannot_be_built(witness, assert_discreet):
    terms = {
        **TERMS,
        "linkage_keys": [
            {"name": "long", "elements": [{"field": "last_name", "generate_fuzzy_comparisons": "edit_distances"}]}
        ],
    }
    rows = [{"last_name": WORD * 50}]
    dataset = alcove.build_standardized_dataset(None, rows, None, terms)
    assert witness.call("too long", dataset.key_strings, terms["linkage_keys"][0], True) is None
    assert_discreet()


def test_merging_by_columns_that_do_not_suit(witness, assert_discreet):
    matches = sw.dedupe(TABLE)
    witness.call("newest", matches.merged, {"*": "newest"}, newest="lastname")
    witness.call("source", matches.merged, {"*": "prefer:crm"}, source="lastname")
    assert_discreet()


def test_sqlite(witness, assert_discreet, sqlite):
    with closing(sqlite3.connect(sqlite.removeprefix("sqlite:///"))) as connection, connection:
        connection.execute("CREATE TABLE people (id, firstname, lastname, dob)")
        rows = [(WORD, WORD, WORD, SSN), (WORD, 583629047, b"zqx\xff", 0.5)]
        connection.executemany("INSERT INTO people VALUES (?, ?, ?, ?)", rows)
        connection.execute(f"CREATE TABLE headerless AS SELECT CAST(lastname AS TEXT) AS [{EMAIL}] FROM people")
    database = Database(sqlite)
    queries = [
        "SELECT * FROM people",
        "SELECT * FROM headerless",
        "SELECT json_extract('{}', firstname) AS lastname FROM people",
        "SELECT id, CAST(lastname AS TEXT) AS lastname FROM people",
        f"SELECT * FROM people WHERE lastname = '{WORD}' '{SSN}'",
        f"SELECT * FROM people WHERE lastname = '{WORD}",
    ]
    for at, query in enumerate(queries):
        witness.call(f"query {at}", lambda sql: database.query(sql).read(), query)
        witness.command("dedupe --database {url} --query {sql} --job a", url=sqlite, sql=query)
        witness.heard[-1] = (f"query {at}", witness.heard[-1][1])
    job = database.job("cleaning")
    plan = sw.plan(TABLE, screens=False)
    job.save_cleaned(plan.apply(TABLE), plan)
    for about, rows in {"sound": ROWS, "repeated": ROWS * 2, "more": [{**PERSON, EMAIL: WORD}]}.items():
        witness.show(about, job.increment_cleaned, rows, id="id")
    for value in (1, WORD):
        witness.call("retyped", database.job(str(type(value))).save_cleaned, planted.with_column(EMAIL, value))
    assert_discreet()


def test_postgresql(witness, assert_discreet, postgres):
    def fails(about, function, *arguments):
        assert witness.call(about, function, *arguments) is None, about

    create_table(postgres, "people", ROWS)
    execute(
        postgres,
        f'CREATE TABLE headerless AS SELECT lastname AS "{EMAIL}" FROM people',
        """CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN RAISE NOTICE ''%'', NEW; RAISE EXCEPTION ''%'', NEW; END'""",
    )
    database = Database(postgres)
    for at, value in enumerate(["lastname::int", "lastname::json", "lastname::regclass", f"'{WORD}'::date", f"'{SSN}"]):
        fails(f"query {at}", lambda it: database.query(f"SELECT id, {it} AS lastname FROM people").read(), value)
    for table in ("people", "headerless"):
        witness.command("dedupe --database {url} --table {table} --id ssn --job a", url=postgres, table=table)
    for at, password in enumerate([WORD, f"{WORD}%zz"]):
        fails(f"password {at}", Database(postgres.replace(PASSWORD, password)).table, "people")

    job = database.job("a")
    job.dedupe(TABLE)
    fails("NUL", job.increment, [{**PERSON, "id": "zqx\0"}])
    fails("long id", job.increment, [{**PERSON, "id": WORD + random.Random(1).randbytes(5000).hex()}])
    for at, rule in enumerate(
        [
            "ALTER TABLE samewise_clusters ADD CHECK (id = '') NOT VALID",
            "CREATE TRIGGER tell BEFORE INSERT ON samewise_clusters FOR EACH ROW EXECUTE FUNCTION tell()",
        ]
    ):
        execute(postgres, rule)
        fails(f"rule {at}", job.increment, [PERSON])
    witness.call("long name", job.save_cleaned, planted.with_column(EMAIL * 4, WORD))
    witness.hear("reprs", f"{database!r} {job!r} {job.notes} {database.table('people')!r}")
    assert_discreet()


def test_the_worker(witness, assert_discreet):
    def request(function, **params):
        return json.dumps({"protocol": 1, "function": function, "params": params}).encode()

    odd = [WORD, {WORD: SSN}, [583629047], [{WORD: SSN}], [[WORD]], ["zqx\ud800"], [{EMAIL: [WORD]}], [{"ssn": [SSN]}]]
    requests = [b"zqx", b'"zqx\xff"', planted.lines(PERSON).strip(), request(WORD), request("hello", **{WORD: SSN})]
    for it in odd:
        requests += [
            request("run_pipeline", values=it, steps=[]),
            request("infer_date_format", values=it),
            request("check_value_constraints", field=TERMS["linkage_fields"][0], values=it),
            request("build_standardized_dataset", rows=it, terms=TERMS),
            request("build_key_strings", rows=it, terms=TERMS),
        ]
    worker = [sys.executable, "-m", "samewise", "worker"]
    done = subprocess.run(worker, input=b"\n".join(requests), capture_output=True, check=True)
    for at, (_, reply) in enumerate(zip(requests, done.stdout.splitlines(), strict=True)):
        witness.hear(f"request {at}", str(json.loads(reply).get("error")))
    witness.hear("log", done.stderr.decode())
    assert_discreet()


def test_the_service(witness, assert_discreet):
    sw.Index.build("it.index", TABLE).close()
    records = [ROWS[1], {**ROWS[1], "id": WORD}, {EMAIL: WORD}, {EMAIL: {WORD: SSN}}, WORD, [WORD]]
    records += [
        {**PERSON, "lastname": it} for it in (WORD * 20_000, "zqx\ud800", "zqx\0", 583629047 * 10**30, {SSN: 1})
    ]
    with running_server("--index", "it.index", log="log") as url, client_of(url) as client:
        for at, record in enumerate(records):
            bodies = {
                "standardize": [{"records": [record] * 30}, {"records": [PERSON], "plan": json.dumps(record)}, record],
                "individual/match": [{"driver": record, "candidates": [record] * 2}],
                "individual/keys": [{"record": record}, {"record": PERSON, "options": record}],
                "index/search": [{"record": record}],
                "index/add": [{"record": record, "refuse_duplicate": True}, {"record": record}],
                "index/update": [{"id": it, "record": record} for it in (SSN, IDS[3])],
                "index/get": [{"id": record}],
                "index/remove": [{"id": record}],
                WORD: [record],
            }
            for route, body in ((route, it) for route, each in bodies.items() for it in each):
                for content in (json.dumps(body), json.dumps(body)[:-1]):
                    reply = client.post(f"/v1/{route}", content=content, headers={"content-type": "application/json"})
                    assert reply.status_code < 500
                    said = [reply.json().get(part) for part in ("error", "findings", "notes")]
                    witness.hear(f"record {at} to {route}", f"{said} {reply.headers}")
    witness.hear("log", Path("log").read_text(encoding="utf-8"))
    assert_discreet()


def test_no_error_is_chained_to_one_that_may_quote_a_value():
    """This reaches the handlers that no planted input does."""
    chained = [
        f"{path.name}:{node.lineno}"
        for path in Path(sw.__file__).parent.rglob("*.py")
        for handler in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(handler, ast.ExceptHandler)
        for node in ast.walk(handler)
        if isinstance(node, ast.Raise) and node.exc and not isinstance(node.cause, ast.Constant)
    ]
    assert chained == []


def test_a_command_that_crashes_says_where_and_not_on_what(witness, assert_discreet, run, monkeypatch):
    monkeypatch.setattr(sw, "plan", lambda *_, **__: int(WORD))
    done = witness.command("plan {people}", **run)
    assert (done.exit_code, "ValueError" in done.output, "cleaning_job.py" in done.output) == (1, True, True)
    assert_discreet()


def test_the_witness_notices_each_kind_of_leak(witness):
    def as_context():
        try:
            int(SSN)
        except ValueError:
            raise sw.DataError("not a number")  # noqa: B904

    witness.call("message", int, WORD)
    witness.call("context", as_context)
    witness.call("warning", warnings.warn, EMAIL)
    witness.show("repr", dict, born=PERSON["dob"])
    witness.command("explain last_name {name}", name=WORD)
    assert {leak.split()[0].rstrip(":") for leak in witness.leaks()} == {
        "message",
        "context",
        "warning",
        "repr",
        "explain",
    }
