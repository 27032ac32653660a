"""Opening a port, and running an ASGI application on it."""

import os
import re
import socket
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from samewise import document
from samewise.errors import ConfigError
from samewise.service.connection import Connection
from samewise.service.protection import is_loopback

TOKEN_VARIABLE = "SAMEWISE_TOKEN"
_SHORTEST_TOKEN = 16
_SECONDS_TO_FINISH = 10


def read_token(host: str, file: str | None) -> str | None:
    """Return the token in `file`, or else in the environment. Only loopback may go without."""
    token = os.environ.get(TOKEN_VARIABLE) if file is None else document.read_text(file)
    if token is None:
        if not is_loopback(host):
            raise ConfigError(
                f"other machines can reach {host!r}, so it needs a token; set {TOKEN_VARIABLE} or give --token-file"
            )
        return None
    if not re.fullmatch(f"[!-~]{{{_SHORTEST_TOKEN},}}", token.strip()):
        raise ConfigError(
            f"{file or TOKEN_VARIABLE}: a token has at least {_SHORTEST_TOKEN} ASCII characters and no spaces; "
            'make one with: python -c "import secrets; print(secrets.token_urlsafe())"'
        )
    return token.strip()


def listen(host: str, port: int) -> socket.socket:
    """Open a port, or any free one for 0. Callers wait in its queue until `run` answers them."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise ConfigError(f"cannot listen on port {port} of {host!r}: {error.strerror}") from None
    # Connections inherit this. Without it a reply's body waits 40 ms for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(make_app: Callable[[], ASGIApp], listener: socket.socket, workers: int = 1) -> None:
    """Serve until a signal. With several workers `make_app` is pickled, and called in each process."""
    config = uvicorn.Config(
        make_app,
        factory=True,
        workers=workers,
        http=Connection,
        ws="none",
        access_log=False,  # callers may put anything in a path or a query
        log_level="warning",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        # One worker may accept a whole pool of connections. As they are renewed, the idler workers take them.
        limit_connection_max_age=None if workers == 1 else 1,
    )
    if workers == 1:
        uvicorn.Server(config).run([listener])
    else:
        Multiprocess(config, sockets=[listener]).run()
