"""Fetches and unpacks source packages with their registries' own clients, once each."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

DATA = Path(__file__).parents[2] / "rust" / "matching" / "data"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "samewise-reference-data"


def pypi(name: str, version: str, *, sdist: bool = False) -> Path:
    """The folder of an unpacked wheel, or of the source distribution if there is no wheel or `sdist` is set."""

    def fetch(scratch: Path) -> Path:
        only_source = ["--no-binary", name] if sdist else []
        _run(scratch, sys.executable, "-m", "pip", "download", "-q", "--no-deps", *only_source, f"{name}=={version}")
        (archive,) = scratch.iterdir()
        is_wheel = archive.suffix == ".whl"
        shutil.unpack_archive(archive, scratch / "files", "zip" if is_wheel else None)
        return scratch / "files" if is_wheel else next((scratch / "files").iterdir())

    return _cached(f"{name}-{version}", fetch)


def debian(name: str) -> Path:
    """The root of an unpacked Debian package."""

    def fetch(scratch: Path) -> Path:
        _run(scratch, "apt-get", "download", "-qq", name)
        _run(scratch, "dpkg-deb", "-x", next(scratch.glob("*.deb")).name, "files")
        return scratch / "files"

    return _cached(name, fetch)


def crate(name: str, version: str) -> Path:
    """The folder of an unpacked crate."""

    def fetch(scratch: Path) -> Path:
        _run(scratch, "cargo", "init", "-q", "--vcs", "none", "--name", "scratch")
        _run(scratch, "cargo", "add", "-q", f"{name}@={version}")
        _run(scratch, "cargo", "vendor", "-q")
        return scratch / "vendor" / name

    return _cached(f"{name}-{version}", fetch)


def _cached(key: str, fetch: Callable[[Path], Path]) -> Path:
    folder = CACHE / key
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            fetch(Path(scratch)).rename(folder)
    return folder


def _run(folder: Path, *command: str) -> None:
    subprocess.run(command, cwd=folder, check=True)
