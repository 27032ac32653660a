"""Bad requests, limits, tokens, foreign pages and the log."""

import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import samewise as sw
from click.testing import CliRunner
from samewise.cli import main
from samewise.service.protection import MOST_BODY_BYTES, Protection
from serving import client_of, running_server

SECRET = "Quillfeather"
TOKEN = "a-token-for-these-tests"
PERSON = {"firstname": "Ada", "lastname": SECRET}
KEYS, MATCH, CLEAN = "/v1/individual/keys", "/v1/individual/match", "/v1/standardize"


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("service") / "log"


@pytest.fixture(scope="module")
def client(log):
    with (
        running_server(env={"SAMEWISE_TOKEN": TOKEN}, log=log) as url,
        client_of(url, headers={"Authorization": f"Bearer {TOKEN}"}) as client,
    ):
        yield client


def refusal(reply, status):
    assert reply.status_code == status, reply.text
    assert SECRET.lower() not in reply.text.lower()
    return reply.json()["error"]


def with_record(text):
    return f'{{"record": {{"firstname": "{SECRET}", "lastname": {text}}}}}'.encode()


PADDING_PLAN = (
    sw.plan([PERSON]).to_yaml().replace('"trim_whitespace"', '"pad_left", params: {length: 1000000, char: "A"}')
)
BAD_REQUESTS = [
    (KEYS, b"", "body"),
    (KEYS, SECRET.encode(), "body"),
    (KEYS, b'{"record": "\xff"}', "body"),
    (KEYS, [PERSON], "body"),
    (KEYS, with_record("[" * 100_000), "body"),
    (KEYS, with_record("9" * 100_000), "body"),
    *[
        (KEYS, with_record(value), "record.lastname")
        for value in [
            *["NaN", "-Infinity", "1e999", "9" * 30, "[" * 300 + "]" * 300, json.dumps([SECRET] * 21)],
            *[f'"{SECRET}\\ud800"', f'"{SECRET}\\u0000"', f'"{SECRET * 84}"', f'{{"a": "{SECRET}"}}'],
        ]
    ],
    (KEYS, {}, "record"),
    (KEYS, {"record": SECRET}, "record"),
    (KEYS, {"record": {"\ud800": SECRET}}, "record"),
    (KEYS, {"record": {SECRET * 20: 1}}, "record"),
    (KEYS, {"record": {"shoesize": SECRET}}, "record"),
    (KEYS, {"record": {f"{SECRET}@example.org": 1}}, "record"),
    (KEYS, {"record": {f"{SECRET}@example.org": {}}}, "record.*"),
    (KEYS, {"record": {f"phone{at}": SECRET for at in range(101)}}, "record"),
    (KEYS, {"record": {"phone": ["1", f"{SECRET}\0"]}}, "record.phone[1]"),
    (KEYS, {"record": PERSON, "extra": SECRET}, "extra"),
    (KEYS, {"record": PERSON, "\ud800": SECRET}, "body"),
    (KEYS, {"record": PERSON, "columns": {"lastname": SECRET}}, "columns"),
    *[
        (KEYS, {"record": PERSON, "options": options}, "options")
        for options in [
            *[{name: SECRET} for name in ["keyprofile", "customstring1type", "languages", "dayfirst", "nosuch"]],
            *[{"variants": it} for it in [f"[[{SECRET}, a]]", [SECRET], [[f"{SECRET}\ud800", "a"]]]],
            *[{"matchthreshold": it} for it in [float("nan"), 10**400, [SECRET]]],
            {"keyprofile": f"{SECRET}^'\"`"},
            {"latestbirthyear": 2**40},
            {"variants": [[SECRET, "a"]] * 10_000},
        ]
    ],
    (MATCH, {"driver": {"shoesize": SECRET}, "candidates": [PERSON]}, "driver"),
    (MATCH, {"driver": PERSON, "candidates": [PERSON, {"shoesize": SECRET}]}, "candidates[1]"),
    (MATCH, {"driver": PERSON, "candidates": [PERSON, SECRET]}, "candidates[1]"),
    (MATCH, {"driver": PERSON, "candidates": [{**PERSON, "id": SECRET}] * 2}, "candidates"),
    (MATCH, {"driver": PERSON, "candidates": [PERSON, {**PERSON, "id": 0}]}, "candidates"),
    (MATCH, {"driver": PERSON, "candidates": [PERSON] * 1001}, "candidates"),
    (CLEAN, {"records": [PERSON] * 10_001}, "records"),
    (CLEAN, {"records": [{f"name{at}": SECRET} for at in range(101)]}, "records"),
    (CLEAN, {"records": [{"shoesize": SECRET}]}, "records"),
    (CLEAN, {"records": [PERSON], "types": {"lastname": SECRET}}, "types"),
    (CLEAN, {"records": [PERSON], "types": {"absent": "last_name"}}, "types"),
    (CLEAN, {"records": [PERSON], "date_format": SECRET}, "date_format"),
    (CLEAN, {"records": [PERSON], "plan": f"linkage_terms: [{SECRET}"}, "plan"),
    (CLEAN, {"records": [PERSON], "plan": "linkage_terms: \ud800"}, "plan"),
    (CLEAN, {"records": [PERSON] * 10_000, "plan": PADDING_PLAN}, "plan"),
    (CLEAN, {"records": [PERSON, {"last\0name": SECRET}]}, "records[1].*"),
]


@pytest.mark.parametrize(("route", "body", "field"), BAD_REQUESTS, ids=range(len(BAD_REQUESTS)))
def test_a_bad_request_is_told_its_field_and_no_value(client, route, body, field):
    reply = client.post(route, content=body if isinstance(body, bytes) else json.dumps(body))
    assert refusal(reply, 422)["field"] == field


def test_a_request_cannot_name_a_file_on_the_server(client, tmp_path):
    (tmp_path / "options").write_text("keyprofile = loose\n")
    (tmp_path / "plan.yaml").write_text(sw.plan([PERSON]).to_yaml())
    for route, body, field, name in [
        (KEYS, {"record": PERSON}, "options", "options"),
        (CLEAN, {"records": [PERSON]}, "plan", "plan.yaml"),
    ]:
        there, absent = (
            refusal(client.post(route, json={**body, field: str(tmp_path / it)}), 422) for it in (name, "x")
        )
        assert there == absent
        assert there["field"] == field


@pytest.mark.parametrize(
    "rest",
    [
        b"Content-Length: %d\r\n\r\n" % (MOST_BODY_BYTES + 1),
        b"Transfer-Encoding: chunked\r\n\r\n" + (b"10000\r\n" + b" " * 0x10000 + b"\r\n") * 65,
    ],
    ids=["declared", "chunked"],
)
def test_a_large_body_is_refused_before_it_ends(client, rest):
    with socket.create_connection((client.base_url.host, client.base_url.port), timeout=20) as connection:
        connection.sendall(
            f"POST {KEYS} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n".encode() + rest
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_body_may_reach_the_limit(client):
    body = json.dumps({"record": PERSON}).encode().ljust(MOST_BODY_BYTES)
    assert client.post(KEYS, content=iter([body[:9], body[9:]])).status_code == 200
    assert refusal(client.post(KEYS, content=body + b" "), 413)["field"] == "body"


def test_health_is_answered_during_a_slow_request(client):
    plan = sw.plan([PERSON]).to_yaml() + f"unread: [{'1, ' * 10_000}]\n"  # YAML is slow to parse
    with ThreadPoolExecutor(1) as threads:
        slow = threads.submit(client.post, CLEAN, json={"records": [PERSON], "plan": plan})
        answered = 0
        while not slow.done():
            answered += client.get("/healthz").is_success
    assert slow.result().status_code == 200
    assert answered > 5


@pytest.mark.parametrize("given", ["", "Bearer", f"Bearer {TOKEN}x", f"Bearer {TOKEN[:-1]}", TOKEN, b"Bearer \xe9"])
def test_only_health_and_the_page_go_without_the_token(client, given):
    reply = client.post(KEYS, json={"record": PERSON}, headers={"Authorization": given})
    assert refusal(reply, 401)["field"] == "Authorization"
    assert reply.headers["www-authenticate"] == "Bearer"
    for path in ["/healthz", "/docs", "/openapi.json"]:
        assert client.get(path, headers={"Authorization": given}).status_code == 200


def test_the_token_may_be_in_a_file(tmp_path):
    (tmp_path / "token").write_text(f"{TOKEN}\n")
    with running_server("--token-file", tmp_path / "token") as url, client_of(url) as client:
        assert client.post(KEYS, json={"record": PERSON}).status_code == 401
        assert client.post(KEYS, json={"record": PERSON}, headers={"Authorization": f"bearer {TOKEN}"}).is_success


@pytest.mark.parametrize(
    ("host", "token", "message"),
    [
        ("0.0.0.0", None, "needs a token"),
        ("::", None, "needs a token"),
        ("", None, "needs a token"),
        ("127.0.0.1", "", "at least 16"),
        ("127.0.0.1", SECRET, "at least 16"),
    ],
)
def test_the_server_refuses_to_start_unprotected(host, token, message, tmp_path):
    # With the index missing, no port would be opened even if the token were not checked.
    arguments = ["serve", "--host", host, "--index", str(tmp_path / "absent")]
    result = CliRunner().invoke(main, arguments, env={"SAMEWISE_TOKEN": token})
    assert result.exit_code == 2
    assert message in result.stderr
    assert SECRET not in result.stderr


def test_a_port_in_use_is_a_clear_error(client):
    result = CliRunner().invoke(main, ["serve", "--port", str(client.base_url.port)])
    assert result.exit_code == 2
    assert "cannot listen on port" in result.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[
            ("Host", it)
            for it in ["site.example", "localhost.site.example", "127.0.0.1.site.example", "a@localhost", ""]
        ],
        *[("Origin", it) for it in ["http://site.example", "null", "http://127.0.0.1:1", ""]],
    ],
)
def test_a_foreign_page_is_refused(client, name, value):
    assert refusal(client.post(KEYS, json={"record": PERSON}, headers={name: value}), 403)["field"] == name


@pytest.mark.parametrize("host", ["localhost", "LocalHost:9000", "127.0.0.1:8000", "[::1]:8000"])
def test_the_servers_own_page_is_answered(client, host):
    reply = client.post(KEYS, json={"record": PERSON}, headers={"Host": host, "Origin": f"http://{host}"})
    assert reply.status_code == 200
    assert reply.headers["cache-control"] == "no-store"


def test_the_log_holds_nothing_of_any_request(client, log):
    assert refusal(client.get(f"/v1/{SECRET}?name={SECRET}"), 404)["code"] == "no_route"
    assert refusal(client.get(KEYS), 405)["code"] == "no_route"
    assert client.post(CLEAN, json={"records": [{**PERSON, "dob": "03/04/1980"}]}).json()["findings"]
    assert [line.split()[0] for line in log.read_text().splitlines()] == ["Listening"]


def test_a_crash_is_logged_without_its_message(caplog):
    async def crashing(scope, receive, send):
        try:
            int((await receive())["body"])
        except ValueError as error:
            raise RuntimeError(scope["path"]) from error

    async def ask():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(Protection(crashing))) as client:
            return await client.post(f"http://localhost/{SECRET}", content=SECRET)

    assert refusal(asyncio.run(ask()), 500)["code"] == "internal"
    (logged,) = [it.getMessage() for it in caplog.records if it.name.startswith("samewise")]
    assert "RuntimeError" in logged
    assert "in crashing" in logged
    assert SECRET not in logged
