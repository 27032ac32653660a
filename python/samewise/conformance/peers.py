"""Asking an implementation over the worker's protocol: this installation, or another program."""

import json
import os
import queue
import shlex
import subprocess
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from samewise import worker
from samewise.errors import ConfigError

Command = str | Sequence[str]

BROKE_DOWN = "broke down"
_EXIT_SECONDS = 2
_SHOWN_BYTES = 200


@dataclass(frozen=True)
class Reply:
    """A result, or an error's code and message. The code `BROKE_DOWN` stands for no usable reply at all."""

    result: Any = None
    error: str | None = None
    message: str = ""


class _Breakdown(Exception):
    """The peer crashed, hung or wrote something other than a reply."""


class Peer(ABC):
    """An implementation.

    Attributes:
        breakdowns: How many requests have had no usable reply.
    """

    def __init__(self) -> None:
        self.breakdowns = 0
        self._requests = 0

    def ask(self, function: str, params: dict[str, Any]) -> Reply:
        self._requests += 1
        request = {"protocol": worker.PROTOCOL, "id": self._requests, "function": function, "params": params}
        try:
            return _read_reply(self._exchange(worker.encode(request)), self._requests)
        except _Breakdown as breakdown:
            self.breakdowns += 1
            self.close(patience=0)
            return Reply(error=BROKE_DOWN, message=str(breakdown))

    @abstractmethod
    def close(self, patience: float = _EXIT_SECONDS) -> None:
        """End the peer. A later request starts it again."""

    @abstractmethod
    def _exchange(self, request: bytes) -> bytes: ...


class Installed(Peer):
    def close(self, patience: float = _EXIT_SECONDS) -> None:
        """It runs in this process."""

    def _exchange(self, request: bytes) -> bytes:
        return worker.answer(request)


class Program(Peer):
    """A command that speaks the protocol on its standard streams. It is run directly, and not by a shell."""

    def __init__(self, command: Command, timeout: float) -> None:
        super().__init__()
        self._arguments = _arguments(command)
        self._timeout = min(timeout, threading.TIMEOUT_MAX)
        self._running: _Process | None = None

    def close(self, patience: float = _EXIT_SECONDS) -> None:
        if self._running:
            self._running.end(patience)
            self._running = None

    def _exchange(self, request: bytes) -> bytes:
        self._running = self._running or _Process(self._arguments)
        return self._running.exchange(request, self._timeout)


class _Process:
    """A thread does the writing and reading, since either can block and Windows cannot poll a pipe."""

    def __init__(self, arguments: Command) -> None:
        # A file, where a pipe would fill and stop a peer that logs a lot.
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._process = subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log)
        except OSError as error:
            self._log.close()
            raise ConfigError(f"--command cannot be started: {error.strerror}") from None
        self._requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._relay, daemon=True).start()

    def exchange(self, request: bytes, timeout: float) -> bytes:
        self._requests.put(request)
        try:
            line = self._replies.get(timeout=timeout)
        except queue.Empty:
            raise _Breakdown(f"no reply within {timeout:g} s; does it flush after each line?") from None
        if line:
            return line
        try:
            ending = f"exited with status {self._process.wait(_EXIT_SECONDS)}"
        except subprocess.TimeoutExpired:
            ending = "closed its output"
        raise _Breakdown(f"{ending} before replying{self._last_words()}")

    def end(self, patience: float) -> None:
        self._requests.put(None)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(patience)
        self._process.kill()
        self._process.wait()
        self._log.close()

    def _relay(self) -> None:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        with suppress(OSError), replies, requests:
            for request in iter(self._requests.get, None):
                # A peer that has gone may still have left a line to read.
                with suppress(OSError):
                    requests.write(request)
                    requests.flush()
                self._replies.put(replies.readline(worker.MAX_LINE_BYTES))

    def _last_words(self) -> str:
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _SHOWN_BYTES))
        words = " ".join(self._log.read().decode(errors="replace").split())
        return f"; its standard error ends: {words}" if words else ""


def _arguments(command: Command) -> Command:
    # Windows takes a command line whole, and its backslashes are not escapes.
    if isinstance(command, str) and os.name != "nt":
        try:
            command = shlex.split(command)
        except ValueError:
            raise ConfigError("--command has a quote or a backslash that is never closed") from None
    if not command:
        raise ConfigError('--command is empty; give a program, as in --command "node worker.mjs"')
    return command


def _read_reply(line: bytes, request_id: int) -> Reply:
    try:
        reply = json.loads(line)
    except (ValueError, RecursionError):
        shown = line[:_SHOWN_BYTES].decode(errors="replace").strip()
        raise _Breakdown(f"wrote a line that is not JSON (logs belong on standard error): {shown}") from None
    if not isinstance(reply, dict) or reply.get("protocol") != worker.PROTOCOL:
        raise _Breakdown(f'the reply is not an object with "protocol": {worker.PROTOCOL}')
    if reply.get("id") != request_id:
        raise _Breakdown("the reply does not have the request's id")
    error = reply.get("error")
    if isinstance(error, dict) and isinstance(error.get("code"), str):
        return Reply(error=error["code"], message=str(error.get("message", "")))
    if error is not None or "result" not in reply:
        raise _Breakdown("the reply has neither a result nor an error with a code")
    return Reply(reply["result"])
