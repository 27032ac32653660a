"""The routes of a stored index, and generated requests to every route."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest
import samewise as sw
import schemathesis
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from samewise.cli import main
from samewise.matching.columns import attributes
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance
from serving import client_of, running_server

OPTIONS = {"overallscore.address.weighting": 0.5, "keyprofile": "loose"}
BILL = {"firstname": "Bill", "lastname": "Lund", "dob": "1975-06-21", "address1": "14 Alder Close", "city": "Norwich"}
ROUTES = [
    "standardize",
    *(f"{party}/{verb}" for party in ["individual", "entity", "address"] for verb in ["keys", "match"]),
    *(f"index/{verb}" for verb in ["search", "add", "get", "update", "remove"]),
]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("service") / "people.db"
    sw.Index(path, options=OPTIONS).close()
    return path


@pytest.fixture(scope="module")
def url(path):
    with running_server("--index", path) as url:
        yield url


@pytest.fixture
def post(url):
    with client_of(url) as client:
        yield lambda route, **body: client.post(f"/v1/{route}", json=body)


def test_a_record_is_added_found_changed_and_removed(post):
    added = post("index/add", record={**BILL, "id": "C/1 é"}).json()
    assert (added["id"], added["matches"], added["merged"]) == ("C/1 é", [], [])
    assert post("index/get", id="C/1 é").json()["record"]["lastname"] == "Lund"

    william = {**BILL, "firstname": "William"}
    expected = [{"id": "C/1 é", "cluster_id": added["cluster_id"], **sw.compare(william, BILL, options=OPTIONS)}]
    assert post("index/search", record=william).json() == {"matches": expected}
    refused = post("index/add", record=william, refuse_duplicate=True)
    assert (refused.status_code, refused.json()["error"]["code"]) == (409, "duplicate")
    assert refused.json()["matches"] == expected
    taken = post("index/add", record={"id": "C/1 é", "fullname": "Ngozi Okafor"})
    assert (taken.status_code, taken.json()["error"]["code"]) == (409, "id_taken")

    other = post("index/add", record={"fullname": "Tomas Varga"}).json()["id"]
    assert post("index/update", id=other, record=william, refuse_duplicate=True).status_code == 409
    assert post("index/update", id="C/1 é", record={"fullname": "Ngozi Okafor", "dob": "1990-01-30"}).is_success
    assert post("index/search", record=william).json() == {"matches": []}
    assert post("index/remove", id="C/1 é").json() == {"removed": True, "moved": []}
    for gone in [
        post("index/get", id="C/1 é"),
        post("index/remove", id="C/1 é"),
        post("index/update", id="C/1 é", record=BILL),
    ]:
        assert (gone.status_code, gone.json()["error"]["field"]) == (404, "id")
        assert "C/1" not in gone.text


def test_a_bad_attribute_is_laid_at_the_record(post):
    reply = post("index/add", record={**BILL, "shoesize": 44})
    assert (reply.status_code, reply.json()["error"]["field"]) == (422, "record")


def test_a_blank_id_is_laid_at_the_id(post):
    for reply in [post("index/update", id=" ", record=BILL), post("index/get", id=" "), post("index/remove", id=" ")]:
        assert (reply.status_code, reply.json()["error"]["field"]) == (422, "id")


def test_the_stateless_routes_use_the_profile_of_the_index(post):
    keys = post("individual/keys", record=BILL).json()
    assert keys == sw.Matcher(options=OPTIONS).keys(BILL) != sw.Matcher().keys(BILL)
    (found,) = post("individual/match", driver=BILL, candidates=[BILL]).json()["matches"]
    assert found == {"id": 0, **sw.compare(BILL, BILL, options=OPTIONS)}


def test_a_waiting_write_holds_no_search_up(post, path):
    with ThreadPoolExecutor(1) as threads, closing(sqlite3.connect(path)) as other_writer:
        other_writer.execute("BEGIN IMMEDIATE")
        write = threads.submit(post, "index/add", record={"fullname": "Imre Szabo"})
        wait([write], timeout=0.2)
        assert post("index/search", record=BILL).is_success
        assert not write.done()
    assert write.result().is_success


def test_a_missing_index_or_a_second_profile_stops_the_start(path):
    missing = CliRunner().invoke(main, ["serve", "--index", str(path.with_name("absent.db"))])
    assert missing.exit_code == 1
    assert not path.with_name("absent.db").exists()
    second = CliRunner().invoke(main, ["serve", "--index", str(path), "--profile", "default"])
    assert second.exit_code == 2
    assert "two profiles" in second.stderr


def test_clients_adding_one_person_at_once_yield_one_record(tmp_path):
    sw.Index(tmp_path / "people.db").close()
    surnames = ["Okafor", "Lindqvist", "Tanaka", "Moreau", "Kowalski", "Haddad", "Brennan", "Vasquez"]
    people = [
        {"fullname": f"Mira {name}", "dob": f"19{50 + 5 * at}-06-1{at}", "email": f"{name}@example.org"}
        for at, name in enumerate(surnames)
    ]
    together = threading.Barrier(4, timeout=60)

    def add_everyone(url):
        with client_of(url) as client:
            for person in people:
                together.wait()
                yield client.post("/v1/index/add", json={"record": person, "refuse_duplicate": True}).status_code

    # Two clients share each process, and two processes share the file.
    with (
        running_server("--index", tmp_path / "people.db") as one,
        running_server("--index", tmp_path / "people.db") as other,
        ThreadPoolExecutor(4) as threads,
    ):
        statuses = list(threads.map(list, map(add_everyone, [one, one, other, other])))
    assert [sorted(it) for it in zip(*statuses, strict=True)] == [[200, 409, 409, 409]] * len(people)
    with sw.Index(tmp_path / "people.db") as index:
        assert len(index) == len(people)


@pytest.fixture(scope="module")
def schema(url):
    """The server's own schema, with real names in records and options so that requests get past the first check."""
    with client_of(url) as client:
        document = client.get("/openapi.json").json()
    assert sorted(document["paths"]) == sorted(["/healthz", *(f"/v1/{it}" for it in ROUTES)])
    options = ["keyprofile", "variants", "translations", "matchthreshold", "languages", "overallscore.name.weighting"]
    for route in ROUTES:
        party = route.partition("/")[0].replace("index", "individual").replace("standardize", "individual")
        body = document["paths"][f"/v1/{route}"]["post"]["requestBody"]["content"]["application/json"]["schema"]
        for name, field in body["properties"].items():
            if name in ("record", "driver", "records", "candidates"):
                field.get("items", field)["propertyNames"] = {"enum": ["id", *attributes(party)]}
            elif name == "options":
                field["anyOf"][0]["propertyNames"] = {"enum": options}
    return schemathesis.openapi.from_dict(document)


@pytest.mark.parametrize("route", ROUTES)
def test_schemathesis_finds_no_server_error(url, schema, route):
    operation = schema[f"/v1/{route}"]["POST"]
    statuses = set()

    @settings(max_examples=settings.default.max_examples // 4, suppress_health_check=list(HealthCheck))
    @given(operation.as_strategy() | operation.as_strategy(generation_mode=schemathesis.GenerationMode.NEGATIVE))
    def ask(case):
        checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
        statuses.add(case.call_and_validate(base_url=url, checks=checks).status_code)

    ask()
    assert statuses & {200, 404}
