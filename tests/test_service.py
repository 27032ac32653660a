"""The stateless routes of a real server give what the library gives."""

import subprocess
import sys

import pytest
import samewise as sw
from hypothesis import given
from hypothesis import strategies as st
from samewise.io.columns import to_column
from samewise.io.text import as_text
from samewise.matching.records import record_cells
from serving import client_of, running_server

HOME = {"address1": "14 Alder Close", "postalcode": "NR2 3QT"}
BILL = {"firstname": "Bill", "lastname": "Lund", "dob": "1975-06-21", "phone": "01603 555012", **HOME}
PEOPLE = [
    {**BILL, "id": "a"},
    {**BILL, "id": "b", "firstname": "William"},
    {**BILL, "id": "c", "firstname": "Wiliam", "phone": None},
    {"id": "d", "firstname": "Ngozi", "lastname": "Okafor", "dob": "1990-01-30"},
    {"id": "e", "firstname": "Ngozi", "lastname": "Okafor", "dob": "1990-01-30", "phone": "020 7946 0321"},
]


@pytest.fixture(scope="module")
def client():
    with running_server() as url, client_of(url) as client:
        yield client


def answer(client, route, **body):
    return client.post(f"/v1/{route}", json=body).raise_for_status().json()


def test_every_example_on_the_openapi_page_works(client):
    routes = {path: it["post"] for path, it in client.get("/openapi.json").json()["paths"].items() if "post" in it}
    assert len(routes) == 7
    for path, route in routes.items():
        reply = client.post(path, json=route["requestBody"]["content"]["application/json"]["example"])
        assert all(it for name, it in reply.raise_for_status().json().items() if name != "findings"), path


def test_the_openapi_page_loads_only_from_the_server(client):
    page = client.get("/docs").text
    assert "//" not in page
    files = [part for part in page.split('"') if part.startswith("/docs/static/")]
    assert [client.get(file).status_code for file in files] == [200] * 3


def test_matches_have_the_fields_of_compare(client):
    matches = answer(client, "individual/match", driver=BILL, candidates=PEOPLE)["matches"]
    assert {it["id"]: it for it in matches} == {it["id"]: {"id": it["id"], **sw.compare(BILL, it)} for it in PEOPLE[:3]}
    assert [it["weight"] for it in matches] == sorted((it["weight"] for it in matches), reverse=True)


def test_a_body_too_large_for_the_event_loop_gives_the_same(client):
    candidates = [{**PEOPLE[at % 5], "id": at} for at in range(1000)]
    reply = answer(client, "individual/match", driver=BILL, candidates=candidates)
    assert reply == {"matches": sw.Matcher().match(BILL, candidates)}


def test_workers_under_a_saved_profile_give_the_scores_of_dedupe(tmp_path):
    run = sw.dedupe(PEOPLE, options={"overallscore.phone.weighting": 0.4})
    run.profile.save(tmp_path / "profile.yaml")
    by_id = {it["id"]: it for it in PEOPLE}
    assert len(run.pairs) >= 3
    with running_server("--profile", tmp_path / "profile.yaml", "--workers", 2) as url, client_of(url) as client:
        for pair in run.pairs.to_pylist():
            left, right = by_id[pair["left_id"]], by_id[pair["right_id"]]
            (found,) = answer(client, "individual/match", driver=left, candidates=[right])["matches"]
            assert found.pop("id") == right["id"]
            assert found == {name: pair[name] for name in found}


@pytest.mark.parametrize("key_profile", ["strict", "loose"])
def test_keys_are_those_of_a_batch_run(client, key_profile):
    reply = answer(client, "individual/keys", record=BILL, options={"keyprofile": key_profile})
    batch = sw.generate_keys([BILL], key_profile=key_profile).to_pydict()
    assert sorted(zip(reply["keyvalues"], reply["keypriorities"], strict=True)) == sorted(
        zip(batch["keyvalue"], batch["keypriority"], strict=True)
    )


def test_options_hold_for_their_request_alone(client):
    # More sets than the server keeps compiled, and then the first again.
    weightings = [{"overallscore.phone.weighting": it / 40} for it in [*range(1, 41), 1]]
    for options in [{"overallscore.phone.enabled": "N"}, None, *weightings, {}]:
        reply = answer(client, "individual/match", driver=BILL, candidates=[PEOPLE[1]], options=options)
        assert reply["matches"] == [{"id": "b", **sw.compare(BILL, PEOPLE[1], options=options)}]


def test_fields_may_have_the_callers_names(client):
    driver = {"Who": "Bill Lund", "Notes": "new", "dob": "1975-06-21", **HOME}
    candidates = [{**driver, "Ref": 7}]
    reply = answer(
        client, "individual/match", driver=driver, candidates=candidates, id="Ref", columns={"Who": "fullname"}
    )
    assert [(it["id"], it["namecategory"]) for it in reply["matches"]] == [(7, "Exact")]


def test_no_candidates_and_no_records_are_no_error(client):
    assert answer(client, "individual/match", driver=BILL, candidates=[]) == {"matches": []}
    assert answer(client, "standardize", records=[])["records"] == []


@given(st.none() | st.booleans() | st.integers() | st.floats())
def test_a_json_value_is_read_as_it_is_in_a_table(value):
    expected = as_text(to_column([value]))[0].as_py() or ""
    assert record_cells({"customstring1": value}, "individual", {}) == [("customstring1", expected)]


def test_standardize_says_that_it_saw_only_the_request(client):
    records = [{"id": 7, "Given": " zoë ", "ZIP": 2057}, {"id": 8, "Given": None, "ZIP": 90210}]
    reply = answer(client, "standardize", records=records, types={"Given": "first_name"})
    assert reply["records"] == sw.standardize(records, types={"Given": "first_name"}).to_pylist()
    assert reply["records"][0] == {"id": 7, "Given": "ZOE", "ZIP": "02057"}
    assert "screens saw only this request" in reply["notes"][0]
    assert "inferred from this request alone" in reply["notes"][1]


def test_a_saved_plan_settles_what_one_record_cannot(client):
    whole = [{"Last Name": "Lund", "DOB": dob} for dob in ["03/04/1980", "25/12/1971", "30/01/1990"]]
    alone = answer(client, "standardize", records=whole[:1])
    assert [it["kind"] for it in alone["findings"]] == ["ambiguous_dates"]
    planned = answer(client, "standardize", records=whole[:1], plan=sw.plan(whole).to_yaml())
    assert planned["records"] == sw.standardize(whole).to_pylist()[:1] != alone["records"]
    assert planned["findings"] == []
    assert not any("inferred" in note for note in planned["notes"])


def test_without_the_extra_the_command_says_how_to_install_it():
    script = "import sys; sys.modules['uvicorn'] = None; from samewise.cli import main; main(['serve'])"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert 'pip install "samewise[service]"' in done.stderr
