"""A real PostgreSQL server for the tests, on loopback, with a password."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

PASSWORD = "hunter-2-secret"


def _programs():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), *filter(None, [shutil.which("initdb")])]
    if not found:
        pytest.skip("needs a PostgreSQL server's programs, such as Debian's package postgresql")
    return Path(found[-1]).resolve().parent


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_postgres():
    """Yield the URL of a new server, up to the name of a database."""
    programs, port = _programs(), _free_port()
    # PostgreSQL refuses to run as root, and pytest's own folders are closed to other users.
    user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="samewise-postgres-") as folder:

        def run(program, *arguments):
            done = subprocess.run(
                [programs / program, "-D", "data", *arguments], cwd=folder, user=user, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stdout + done.stderr

        Path(folder, "password").write_text(PASSWORD)
        if user:
            for path in (folder, Path(folder, "password")):
                shutil.chown(path, user)
        run("initdb", "-U", "tester", "--pwfile=password", "--auth=scram-sha-256", "-E", "UTF8", "--locale=C", "-N")
        with Path(folder, "data", "postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses='127.0.0.1'\nport={port}\nunix_socket_directories=''\nfsync=off\n")
        run("pg_ctl", "-w", "-l", "log", "start")
        try:
            yield f"postgresql://tester:{PASSWORD}@127.0.0.1:{port}"
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")


def execute(url, *statements):
    """Run statements as an application would, each committed, and return the rows of the last."""
    if url.startswith("sqlite:"):
        import sqlite3
        from contextlib import closing

        with closing(sqlite3.connect(url.removeprefix("sqlite:///"), isolation_level=None)) as connection:
            return [connection.execute(it).fetchall() for it in statements][-1]
    from adbc_driver_postgresql import dbapi

    with dbapi.connect(url, autocommit=True) as connection, connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
        return cursor.fetchall() if cursor.description else []


def create_table(url, name, rows):
    """Load a list of dicts into a new table."""
    import pyarrow as pa
    from adbc_driver_postgresql import dbapi as postgresql
    from adbc_driver_sqlite import dbapi as sqlite

    is_sqlite = url.startswith("sqlite:")
    opened = sqlite.connect(Path(url.removeprefix("sqlite:///")).as_uri()) if is_sqlite else postgresql.connect(url)
    with opened as connection:
        with connection.cursor() as cursor:
            cursor.adbc_ingest(name, pa.Table.from_pylist(rows))
        connection.commit()
