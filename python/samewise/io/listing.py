"""Which files a folder or a glob pattern stands for."""

import glob
import os
import re
from fnmatch import fnmatch
from itertools import takewhile
from pathlib import Path, PurePath
from typing import NamedTuple
from urllib.parse import unquote

from samewise.errors import DataError
from samewise.io.formats import Format, StrPath, format_of, is_standard_stream

# Markers, hidden files, lock files and what a desktop leaves behind, none of which is worth a word.
_LITTER = re.compile(
    r"(?is)(\.|~\$|_(committed|started)_).*|_success|_(common_)?metadata|__macosx|thumbs\.db|desktop\.ini"
)
# Names that Hadoop hides, files that are still being written, and documentation.
_SET_ASIDE = re.compile(r"(?is)_.*|.*(\.(partial|part|tmp|crdownload|_copying_|md)|~)|readme(\.(txt|rst|pdf|html))?")
_TABLE_LOGS = {"a Delta": "_delta_log", "an Iceberg": "metadata/*.metadata.json*", "a Hudi": ".hoodie"}
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class Listing(NamedTuple):
    """Both are in the order of their names. `skipped` leaves out markers and hidden files."""

    files: list[Path]
    skipped: list[Path]


def is_many(path: StrPath) -> bool:
    """Tell whether `path` is a folder or a pattern. A file's own name is never a pattern."""
    if is_standard_stream(path):
        return False
    return os.path.isdir(path) or (_has_wildcard(os.fspath(path)) and not os.path.lexists(path))  # noqa: PTH112


def list_files(path: StrPath) -> Listing:
    """Return the files of a folder or a pattern.

    Raises:
        DataError: A folder's files would be passed over, or the files are those of a table with a log.
    """
    name = os.fspath(path)
    folders, hidden, last = _split(path)
    fitting = sorted((it for each in folders for it in _entries(each) if fnmatch(it.name, last)), key=_by_name)
    wanted = [it for it in fitting if not _is_skipped(it.name)]
    inner = [it for it in wanted if it.is_dir()]
    # A file that links lead to twice is still one file.
    files = sorted({os.path.realpath(it): it for it in reversed(wanted) if not it.is_dir()}.values(), key=_by_name)
    _refuse_tables(name, [*inner, *{it.parent for it in files if format_of(it) is Format.PARQUET}])
    read = {folder for it in files for folder in it.parents} if inner else set()
    for folder in inner:
        if folder not in read and not all(_is_skipped(it.name) for it in _entries(folder)):
            raise DataError(
                f"{name}: {folder.parent} holds the folder {folder.name!r}; "
                f"say which files to read with a pattern in quotes, such as '{folder.parent / '**' / '*.parquet'}'"
            )
    skipped = {*hidden, *(it for it in fitting if _is_skipped(it.name))}
    return Listing(files, sorted((it for it in skipped if not _LITTER.fullmatch(it.name)), key=_by_name))


def partition_of(path: StrPath, file: Path) -> dict[str, str | None]:
    """Return the columns that the folders under a pattern's wildcards give a file, as `state=MA` does."""
    named = (part.partition("=") for part in file.parent.parts[_fixed_parts(path) :])
    return {unquote(key): None if it == _NULL_PARTITION else unquote(it) for key, sign, it in named if key and sign}


def would_hold(path: StrPath, file: StrPath) -> bool:
    """Tell whether `file`, once it exists, would be one of the files of `path`."""
    folders, _, last = _split(path)
    real_folders = set(map(os.path.realpath, folders))
    return any(
        os.path.realpath(it.parent) in real_folders and fnmatch(it.name, last) and not _is_skipped(it.name)
        for it in (Path(file), Path(os.path.realpath(file)))
    )


def _split(path: StrPath) -> tuple[list[Path], list[Path], str]:
    """Return the folders that `path` looks in, those that it skips, and the pattern for the names in them."""
    whole = PurePath(path)
    whole = whole / "*" if whole.name == "**" or Path(path).is_dir() else whole
    if Path(whole.parent).is_dir():
        return [Path(whole.parent)], [], whole.name
    fixed = _fixed_parts(whole)
    found = map(Path, glob.glob(f"{whole.parent}{os.sep}", recursive=True))  # noqa: PTH207
    # Whether ** alone matches the current folder depends on the Python release.
    here = [Path()] * (whole.parent.parts == ("**",))
    reached = [it for it in {*here, *found} if not any(map(_is_skipped, it.parts[fixed:-1]))]
    skipped = [it for it in reached if len(it.parts) > fixed and _is_skipped(it.name)]
    return [it for it in reached if it not in skipped], skipped, whole.name


def _fixed_parts(path: StrPath) -> int:
    return len(list(takewhile(lambda part: not _has_wildcard(part), PurePath(path).parts)))


def _refuse_tables(name: str, folders: list[Path]) -> None:
    """Only its log says which of such a table's files, and which of their rows, still count."""
    for folder in sorted({above for it in map(Path.resolve, folders) for above in (it, *it.parents)}):
        for kind, log in _TABLE_LOGS.items():
            if glob.glob(log, root_dir=folder):  # noqa: PTH207
                raise DataError(
                    f"{name}: {folder} is {kind} table, whose files also hold deleted and replaced rows; "
                    "read it with a library for that format, and pass the table or export it"
                )


def _by_name(path: Path) -> tuple[str, ...]:
    return path.parts


def _entries(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())
    except OSError as error:
        raise DataError(f"{folder}: cannot be read: {error.strerror or 'input/output error'}") from None


def _has_wildcard(text: str) -> bool:
    return any(mark in text for mark in "*?[")


def _is_skipped(name: str) -> bool:
    return bool(_LITTER.fullmatch(name) or _SET_ASIDE.fullmatch(name))
