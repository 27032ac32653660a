"""A real `samewise serve` or `samewise review` process, on a free port of loopback."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

SECONDS_TO_START = 60


@contextmanager
def running_server(*arguments, env=None, log=None):
    """Yield the server's URL once it answers. `env` is added to its environment, and its output goes to `log`."""
    with listening(["serve", "--port", "0", *arguments], env=env, log=log) as (_, url):
        httpx.get(f"{url}/healthz", timeout=SECONDS_TO_START, trust_env=False).raise_for_status()
        yield url


@contextmanager
def listening(arguments, env=None, log=None):
    """Yield a `samewise` process, and the URL that it prints."""
    command = [sys.executable, "-m", "samewise", *map(str, arguments)]
    inherited = {name: value for name, value in os.environ.items() if name != "SAMEWISE_TOKEN"}
    with tempfile.TemporaryDirectory() as folder:
        log = Path(log or Path(folder, "log"))
        with log.open("wb") as output:
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env={**inherited, **(env or {})}
            )
        try:
            yield process, _announced_url(process, log)
        finally:
            process.terminate()
            process.wait()


def client_of(url, **settings):
    """A client that no proxy in the environment diverts."""
    return httpx.Client(base_url=url, timeout=60, trust_env=False, **settings)


def _announced_url(process, log):
    deadline = time.monotonic() + SECONDS_TO_START
    while not (found := re.search(r"(http://\S+) ", log.read_text(encoding="utf-8"))):
        assert process.poll() is None and time.monotonic() < deadline, log.read_text(encoding="utf-8")
        time.sleep(0.02)
    return found[1]
