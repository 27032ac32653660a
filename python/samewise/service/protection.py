"""What any server of personal data needs in front of it. It wraps any ASGI application, and needs only Starlette."""

import asyncio
import hmac
import ipaddress
import logging
import re
import traceback
from collections.abc import Callable, Mapping
from typing import Any

from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BODY_BYTES = 4 << 20
MOST_BODY_SECONDS = 30

_HOST = re.compile(rb"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?")
_REPLY_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
]
_log = logging.getLogger(__name__)


class Refusal(Exception):
    """A request that is not carried out. `message` and `field` hold none of its values."""

    def __init__(self, status: int, code: str, message: str, field: str | None = None, **others: Any) -> None:
        super().__init__(message)
        self._status = status
        self._content = {"error": {"code": code, "field": field, "message": message}, **others}

    def response(self, headers: Mapping[str, str] | None = None) -> Response:
        challenge = {"www-authenticate": "Bearer"} if self._status == 401 else {}
        return JSONResponse(self._content, self._status, {**challenge, **(headers or {})})


def is_loopback(host: str) -> bool:
    """Tell whether a name or address can only mean this machine. Nothing is looked up."""
    try:
        return host in ("127.0.0.1", "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Protection:
    """Refuse foreign pages, callers without the token and oversized bodies, and keep values out of the log.

    Args:
        loopback: Whether the server listens on loopback, where any page in the user's browser can reach it.
        token: What callers must send as `Authorization: Bearer TOKEN`.
        is_public: Tells which paths need no token.
    """

    def __init__(
        self,
        app: ASGIApp,
        *,
        loopback: bool = True,
        token: str | None = None,
        is_public: Callable[[str], bool] = lambda _: False,
    ) -> None:
        self._app = app
        self._loopback = loopback
        self._token = None if token is None else token.encode()
        self._is_public = is_public

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        has_replied = False

        async def reply(message: Message) -> None:
            nonlocal has_replied
            if message["type"] == "http.response.start":
                has_replied = True
                message = {**message, "headers": [*message.get("headers", ()), *_REPLY_HEADERS]}
            await send(message)

        try:
            headers = dict(scope["headers"])
            self._check(scope["path"], headers)
            body = await _whole_body(headers, receive)
        except Refusal as refusal:
            return await refusal.response()(scope, receive, reply)
        unread = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        try:
            await self._app(scope, replay, reply)
        except asyncio.CancelledError:
            raise
        except BaseException as error:  # a panic in Rust is no Exception
            # Its message, and those chained to it, may quote a record.
            frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
            _log.error("A request failed with %s; please report this.\n%s", type(error).__name__, frames)
            if not has_replied:
                await internal_failure()(scope, receive, reply)
        return None

    def _check(self, path: str, headers: Mapping[bytes, bytes]) -> None:
        if self._loopback:
            _require_own_site(headers)
        if self._token is not None and not self._is_public(path):
            scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer" or not hmac.compare_digest(given.strip(), self._token):
                raise Refusal(401, "unauthorized", "send the server's token, after the word Bearer", "Authorization")


def internal_failure() -> Response:
    return Refusal(500, "internal", "samewise failed; the server's log says where").response()


def _require_own_site(headers: Mapping[bytes, bytes]) -> None:
    """A foreign page shows in `Origin`, or in `Host` if its owner has pointed its name at this machine."""
    host = headers.get(b"host", b"").lower()
    named = _HOST.fullmatch(host)
    if not named or not is_loopback((named[1] or named[2]).decode()):
        raise Refusal(403, "foreign_host", "this server answers only to localhost and loopback addresses", "Host")
    if headers.get(b"origin", b"http://" + host).lower() != b"http://" + host:
        raise Refusal(403, "foreign_origin", "this server answers no other site's pages", "Origin")


async def _whole_body(headers: Mapping[bytes, bytes], receive: Receive) -> bytes:
    """A chunked body declares no length, so the bytes are counted as well."""
    _require_fit(int(headers.get(b"content-length", 0)))
    body = bytearray()
    try:
        async with asyncio.timeout(MOST_BODY_SECONDS):
            while (message := await receive())["type"] == "http.request":
                body += message.get("body", b"")
                _require_fit(len(body))
                if not message.get("more_body"):
                    return bytes(body)
    except TimeoutError:
        raise Refusal(408, "too_slow", f"took more than {MOST_BODY_SECONDS} seconds to arrive", "body") from None
    raise Refusal(400, "incomplete", "the connection closed before its end", "body")


def _require_fit(size: int) -> None:
    if size > MOST_BODY_BYTES:
        raise Refusal(413, "too_large", f"larger than the limit of {MOST_BODY_BYTES >> 20} MiB", "body")
