"""Which files a folder or a glob pattern stands for."""

import glob
import os
from fnmatch import fnmatch
from itertools import takewhile
from pathlib import Path, PurePath

from samewise.errors import DataError
from samewise.io.formats import StrPath, is_standard_stream

# Markers such as _SUCCESS, hidden files, Excel's lock files, and files that are still being written.
_SKIPPED_STARTS = (".", "_", "~$")
_SKIPPED_ENDS = (".partial", ".part", ".tmp", ".crdownload", "._copying_", "~")


def is_many(path: StrPath) -> bool:
    """Tell whether `path` is a folder or a pattern. A file's own name is never a pattern."""
    if is_standard_stream(path):
        return False
    return os.path.isdir(path) or (_has_wildcard(os.fspath(path)) and not os.path.lexists(path))  # noqa: PTH112


def files_of(path: StrPath) -> list[Path]:
    """Return the files of a folder or a pattern, in the order of their names."""
    name = os.fspath(path)
    if not (folder := Path(path)).is_dir():
        folders, last = _split(path)
        found = [it for folder in folders for it in _entries(folder) if fnmatch(it.name, last) and not it.is_dir()]
    elif inner := [it for it in _entries(folder) if it.is_dir()]:
        raise DataError(
            f"{name}: this folder holds the folder {min(inner).name!r}; "
            f"say which files to read with a pattern in quotes, such as '{folder / '**' / '*.parquet'}'"
        )
    else:
        found = _entries(folder)
    # A file that links lead to twice is still one file.
    ordered = sorted(found, key=lambda it: it.parts)
    first_names = {os.path.realpath(it): it for it in reversed(ordered)}
    return sorted(first_names.values(), key=lambda it: it.parts)


def would_hold(path: StrPath, file: StrPath) -> bool:
    """Tell whether `file`, once it exists, would be one of `files_of(path)`."""
    folders, last = ([Path(path)], "*") if Path(path).is_dir() else _split(path)
    real_folders = set(map(os.path.realpath, folders))
    return any(
        os.path.realpath(it.parent) in real_folders and fnmatch(it.name, last) and not _is_skipped(it.name)
        for it in (Path(file), Path(os.path.realpath(file)))
    )


def _split(pattern: StrPath) -> tuple[list[Path], str]:
    """Return the folders that a pattern looks in, and the pattern for the names in them."""
    whole = PurePath(pattern)
    whole = whole / "*" if whole.name == "**" else whole
    if Path(whole.parent).is_dir():
        return [Path(whole.parent)], whole.name
    fixed = len(list(takewhile(lambda part: not _has_wildcard(part), whole.parts)))
    folders = map(Path, glob.glob(f"{whole.parent}{os.sep}", recursive=True))  # noqa: PTH207
    # Whether ** alone matches the current folder depends on the Python release.
    here = [Path()] * (whole.parent.parts == ("**",))
    return [it for it in {*here, *folders} if not any(map(_is_skipped, it.parts[fixed:]))], whole.name


def _entries(folder: Path) -> list[Path]:
    try:
        return [it for it in folder.iterdir() if not _is_skipped(it.name)]
    except OSError as error:
        raise DataError(f"{folder}: cannot be read: {error.strerror or 'input/output error'}") from None


def _has_wildcard(text: str) -> bool:
    return any(mark in text for mark in "*?[")


def _is_skipped(name: str) -> bool:
    return name.startswith(_SKIPPED_STARTS) or name.lower().endswith(_SKIPPED_ENDS)
