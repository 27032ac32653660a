"""One HTTP connection. Uvicorn's fast protocol reads headers without limit, and loses the body of an upgrade."""

import asyncio
from http import HTTPStatus

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from samewise.service.protection import Refusal

MOST_HEADER_BYTES = 64 << 10
MOST_HEADER_SECONDS = 30


class Connection(HttpToolsProtocol):
    """The limits hold for all that is not body: the request line, the headers and a chunked body's trailers."""

    _header_bytes = 0
    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        self._end_headers()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        while data:
            if not (room := MOST_HEADER_BYTES - self._header_bytes):
                limit = f"larger than the limit of {MOST_HEADER_BYTES >> 10} KiB"
                return self._refuse(Refusal(431, "too_large", limit, "headers"))
            piece, data = data[:room], data[room:]
            self._header_bytes += len(piece)
            try:
                self.parser.feed_data(piece)
            except httptools.HttpParserUpgrade as upgrade:
                if self.parser.get_method() == b"CONNECT":
                    return self._refuse(Refusal(405, "no_route", "method not allowed; /docs lists the routes"))
                # Java's client offers HTTP/2 by default. The parser stops there, so read it again without the offer.
                data = self._head_without_upgrade() + piece[upgrade.args[0] :] + data
                self.parser = httptools.HttpRequestParser(self)
            except httptools.HttpParserError:
                return self._refuse(Refusal(400, "not_http", "this is not a valid HTTP request"))
        if self._header_bytes:
            self._start_timer()
        return None

    def timeout_keep_alive_handler(self) -> None:
        """This comes a while after each reply. Only a new request puts it off, and not the rest of a refused body."""
        if self._timer is None and self.cycle.response_complete:
            super().timeout_keep_alive_handler()
        elif not self.transport.is_closing():
            self.timeout_keep_alive_task = self.loop.call_later(
                self.timeout_keep_alive, self.timeout_keep_alive_handler
            )

    def on_headers_complete(self) -> None:
        self._end_headers()
        if not self.parser.should_upgrade():
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._end_headers()
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._end_headers()
        if not self.parser.should_upgrade():
            super().on_message_complete()

    def _head_without_upgrade(self) -> bytes:
        line = b"%s %s HTTP/%s" % (self.parser.get_method(), self.url, self.parser.get_http_version().encode())
        return b"\r\n".join([line, *(b"%s: %s" % it for it in self.headers if it[0] != b"upgrade"), b"\r\n"])

    def _start_timer(self) -> None:
        if self._timer is None:
            refusal = Refusal(408, "too_slow", f"took more than {MOST_HEADER_SECONDS} seconds to arrive", "headers")
            self._timer = self.loop.call_later(MOST_HEADER_SECONDS, self._refuse, refusal)

    def _end_headers(self) -> None:
        self._header_bytes = 0
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    def _refuse(self, refusal: Refusal) -> None:
        reply = refusal.response({"connection": "close"})
        line = f"HTTP/1.1 {reply.status_code} {HTTPStatus(reply.status_code).phrase}".encode()
        self.transport.write(b"\r\n".join([line, *(b"%s: %s" % it for it in reply.raw_headers), b"", reply.body]))
        self.transport.close()
