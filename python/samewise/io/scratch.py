"""Temporary files that have a name. It says whose they are, so that a later run can delete those of a killed one."""

import os
import platform
import re
import shutil
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from pathlib import Path

_SUFFIX = ".partial"
_NAME = re.compile(r"\.samewise-(?P<machine>[0-9a-f]{8})-(?P<process>[0-9]{1,10})-\w+\.partial")
# Whether a process of another machine still runs cannot be known.
_SECONDS_UNTIL_ABANDONED = 7 * 24 * 3600


def scratch_file(parent: Path) -> tuple[int, Path]:
    """Make a file that only its owner can read, and return its descriptor and path."""
    _delete_abandoned(parent)
    descriptor, name = tempfile.mkstemp(_SUFFIX, _prefix(), parent)
    return descriptor, Path(name)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield a folder that only its owner can enter."""
    _delete_abandoned(parent)
    with tempfile.TemporaryDirectory(_SUFFIX, _prefix(), parent, ignore_cleanup_errors=True) as name:
        yield Path(name)


def _prefix() -> str:
    return f".samewise-{_machine()}-{os.getpid()}-"


@cache
def _machine() -> str:
    """Identify the processes whose ids this one can see. Containers may share a host's name, and not its ids."""
    namespace = os.path.realpath("/proc/self/ns/pid").rpartition(":")[2]
    return f"{zlib.crc32(os.fsencode(platform.node() + namespace)):08x}"


@lru_cache  # once for a folder, since listing one of many outputs for each of them would be slow
def _delete_abandoned(parent: Path) -> None:
    with suppress(OSError), os.scandir(parent) as entries:
        for entry in entries:
            if name := _NAME.fullmatch(entry.name):
                _delete_if_abandoned(entry, name)


def _delete_if_abandoned(entry: os.DirEntry[str], name: re.Match[str]) -> None:
    from psutil import pid_exists

    with suppress(OSError, OverflowError):  # it is another user's, or another run was quicker
        if name["machine"] == _machine():
            is_abandoned = not pid_exists(int(name["process"]))
        else:
            is_abandoned = time.time() - entry.stat(follow_symlinks=False).st_mtime > _SECONDS_UNTIL_ABANDONED
        if is_abandoned:
            (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.path)
