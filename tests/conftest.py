"""Fixtures and Hypothesis settings for the whole suite.

Property tests are seeded, so a run always tries the same cases. For a long run, raise the number of examples from
its default of 100: `SAMEWISE_EXAMPLES=5000 pytest`.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from postgres import execute, running_postgres

settings.register_profile(
    "seeded",
    max_examples=int(os.environ.get("SAMEWISE_EXAMPLES", "100")),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder beside the repository that holds the specification and the reference's own vectors."""
    path = Path(__file__).resolve().parents[2] / "shared"
    if not (path / "spec").is_dir():
        pytest.skip("needs ../shared, which holds files that are not distributed with samewise")
    return path


@pytest.fixture
def small_disk(tmp_path_factory):
    """An empty folder with room for 1 MiB."""
    folder = tmp_path_factory.mktemp("small")
    mount = ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small file system")
    yield folder
    subprocess.run(["umount", folder], check=True)


@pytest.fixture(scope="session")
def postgres_server():
    with running_postgres() as url:
        yield url


@pytest.fixture
def postgres(postgres_server):
    """The URL of an empty database on a real PostgreSQL server."""
    url = f"{postgres_server}/postgres"
    execute(url, "DROP SCHEMA public CASCADE", "CREATE SCHEMA public")
    return url


@pytest.fixture
def sqlite(tmp_path):
    """The URL of an empty SQLite file."""
    path = tmp_path / "staging #1?.db" if os.name == "posix" else tmp_path / "staging #1.db"
    path.touch()
    return f"sqlite:///{path}"


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def spark():
    import sparking

    session = sparking.session()
    yield session
    session.stop()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests stay in one process, with its servers. Spark's share one, and start first as they take longest."""
    items.sort(key=lambda item: not item.path.name.startswith("test_spark"))
    for item in items:
        item.add_marker(pytest.mark.xdist_group("spark" if item.path.name.startswith("test_spark") else item.path.stem))
