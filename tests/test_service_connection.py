"""What a server does with a request before its headers have ended."""

import json
import socket
from http.client import HTTPResponse

import pytest
import samewise as sw
from samewise.service.connection import MOST_HEADER_BYTES
from serving import client_of, running_server

PERSON = {"firstname": "Ada", "lastname": "Lund", "dob": "1975-06-21"}
HEALTH = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\nCookie: "


@pytest.fixture(scope="module")
def client():
    with running_server() as url, client_of(url) as client:
        yield client


def exchange(client, request):
    with socket.create_connection((client.base_url.host, client.base_url.port), timeout=20) as connection:
        connection.sendall(request)
        with HTTPResponse(connection) as reply:
            reply.begin()
            return reply.status, json.load(reply).get("error", {}).get("field")


def test_headers_may_reach_the_limit_and_no_further(client):
    assert exchange(client, HEALTH.ljust(MOST_HEADER_BYTES - 4, b"a") + b"\r\n\r\n") == (200, None)
    assert exchange(client, HEALTH.ljust(MOST_HEADER_BYTES + 1, b"a")) == (431, "headers")


def test_the_limit_is_for_each_request_of_a_connection(client):
    for _ in range(3):
        assert client.get("/healthz", headers={"Cookie": "a" * (MOST_HEADER_BYTES // 2)}).is_success


@pytest.mark.parametrize("padding", [0, 3 * MOST_HEADER_BYTES])
def test_a_request_that_offers_http2_keeps_its_body(client, padding):
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AAEAAEAA"}
    body = json.dumps({"record": PERSON}).encode() + b" " * padding
    for content in [body, iter([body[:9], body[9:]])]:
        assert client.post("/v1/individual/keys", content=content, headers=offer).json() == sw.Matcher().keys(PERSON)


def test_what_is_not_a_request_is_refused(client):
    assert exchange(client, b"hello\r\n\r\n") == (400, None)
    assert exchange(client, b"CONNECT / HTTP/1.1\r\nHost: localhost\r\n\r\n") == (405, None)


def test_headers_that_never_end_are_given_up_on(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import samewise.service.connection as it\nit.MOST_HEADER_SECONDS = 1\n")
    with running_server(env={"PYTHONPATH": str(tmp_path)}) as url, client_of(url) as client:
        assert exchange(client, b"") == exchange(client, HEALTH) == (408, "headers")


def test_a_connection_stays_open_for_a_slow_request_and_not_for_the_rest_of_a_refused_body(client):
    def status(connection, request):
        connection.sendall(request)
        with HTTPResponse(connection) as reply:
            reply.begin()
            reply.read()
            return reply.status

    address, body = (client.base_url.host, client.base_url.port), json.dumps({"record": PERSON}).encode()
    head = b"POST /v1/individual/keys HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
    with socket.create_connection(address, 20) as slow, socket.create_connection(address, 20) as refused:
        assert status(slow, HEALTH + b"a\r\n\r\n") == 200
        slow.sendall(head % len(body))
        assert status(refused, head % 10**9) == 413
        refused.sendall(b" ")
        assert refused.recv(1) == b""
        assert status(slow, body) == 200
