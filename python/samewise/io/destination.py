"""Where an output goes: it appears whole or not at all, is private to its owner, and never replaces an input."""

import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO, TextIO

from samewise.errors import ConfigError, DataError
from samewise.io.formats import StrPath, is_standard_stream
from samewise.io.listing import is_many, list_files, would_hold
from samewise.io.scratch import scratch_file

# Within `written_together`: each finished file's temporary path, and where it is to go.
_WAITING: ContextVar[list[tuple[Path, StrPath]] | None] = ContextVar("waiting", default=None)


def check_destination(path: StrPath, inputs: Sequence[StrPath] = ()) -> None:
    """Refuse a place that no output can go, whatever its format.

    Raises:
        ConfigError: `path` is one of `inputs`, by any name or link, or would be on the next run.
        DataError: It is a folder, or its folder is missing or cannot be written to.
    """
    identity = _identity(path, sys.stdout)
    many = [source for source in inputs if is_many(source)]
    files = [*inputs, *(file for source in many for file in list_files(source).files)]
    if identity is not None and any(identity == _identity(source, sys.stdin) for source in files):
        raise ConfigError(f"{_name(path)} is also an input, and an input is never overwritten; choose another output")
    if is_stream(path):
        return
    for source in many:
        if would_hold(source, path):
            raise ConfigError(
                f"{_name(path)} would be read as part of the input {os.fspath(source)} on the next run; "
                "write it somewhere else"
            )
    with explaining_failures(path):
        target = _target(path)
        if target.is_dir():
            raise output_error(path, "it is a folder")
        if not target.parent.is_dir():
            raise output_error(path, f"the folder {target.parent} does not exist")
        if not os.access(target.parent, os.W_OK):
            raise output_error(path, f"the folder {target.parent} is not writable")


@contextmanager
def open_destination(path: StrPath, *, durable: bool = False) -> Iterator[BinaryIO]:
    """Open a checked destination. A file takes its name only if the block ends without an error.

    Args:
        durable: Wait until the file and its name are on disk. Such a file does not wait for `written_together`.
    """
    with explaining_failures(path):
        if is_standard_stream(path):
            sys.stdout.flush()
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif is_stream(path):
            with Path(path).open("wb") as stream:
                yield stream
        else:
            target = _target(path)
            # Beside the target, since a rename is atomic only within a file system.
            descriptor, partial = scratch_file(target.parent)
            try:
                with os.fdopen(descriptor, "wb") as stream:
                    yield stream
                    if durable:
                        stream.flush()
                        os.fsync(descriptor)
                if not durable and (waiting := _WAITING.get()) is not None:
                    waiting.append((partial, path))
                    return
                partial.replace(target)
                if durable and os.name == "posix":  # elsewhere a folder cannot be opened, and needs no sync
                    folder = os.open(target.parent, os.O_RDONLY)
                    os.fsync(folder)
                    os.close(folder)
            except BaseException:
                partial.unlink(missing_ok=True)
                raise


@contextmanager
def written_together() -> Iterator[None]:
    """Let the files written in the block take their names only when it ends without an error.

    So a failed run does not leave some outputs of its own beside others of the run before.
    """
    waiting: list[tuple[Path, StrPath]] = []
    token = _WAITING.set(waiting)
    try:
        yield
        for partial, path in waiting:
            with explaining_failures(path):
                partial.replace(_target(path))
    finally:
        _WAITING.reset(token)
        for partial, _ in waiting:
            partial.unlink(missing_ok=True)


def is_stream(path: StrPath) -> bool:
    """Tell whether `path` is standard output, a pipe or a device, which are written to and not replaced."""
    if is_standard_stream(path):
        return True
    with explaining_failures(path):
        return Path(path).is_fifo() or Path(path).is_char_device()


def output_error(path: StrPath, cause: str) -> DataError:
    """Return the error that says why `path` cannot be written."""
    return DataError(f"cannot write {_name(path)}: {cause}")


def _name(path: StrPath) -> str:
    return "standard output" if is_standard_stream(path) else os.fspath(path)


def _target(path: StrPath) -> Path:
    """Follow symbolic links, so that a link stays one and the file behind it is replaced."""
    return Path(os.path.realpath(path))


def _identity(path: StrPath, standard: TextIO) -> tuple[int, int] | None:
    """Identify the regular file behind `path`, or behind the `standard` stream that a shell may have redirected."""
    try:
        status = os.fstat(standard.fileno()) if is_standard_stream(path) else Path(path).stat()
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


@contextmanager
def explaining_failures(path: StrPath) -> Iterator[None]:
    """Turn the system's errors into one that says why `path` cannot be written."""
    try:
        yield
    except BrokenPipeError:
        raise  # the reader has seen enough, as `head` does: a command ends quietly on this
    except OSError as error:
        raise output_error(path, error.strerror or "input/output error") from None
