"""A decisions file that several processes may be changing."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from filelock import FileLock, Timeout

from samewise.errors import ConfigError, DataError
from samewise.io import check_output, open_source
from samewise.io.destination import is_stream, output_error
from samewise.io.formats import StrPath
from samewise.io.headers import all_named
from samewise.matching.decision_marks import Records, require_fit
from samewise.matching.decisions import FILE_COLUMNS, MARKED, has_no_lines, read_marked, write_decisions

_SECONDS_TO_WAIT = 10


class Ledger:
    def __init__(self, path: StrPath, inputs: Sequence[StrPath], records: Sequence[Records]) -> None:
        if is_stream(path):
            raise ConfigError("decisions are kept in a file, not a stream")
        check_output(path, inputs)
        self.path = path
        self._records = records
        self._file = Path(os.path.realpath(path))
        # The file itself is replaced by each change, so it cannot hold the lock.
        self._lock = FileLock(self._file.with_name(f".{self._file.name}.lock"), _SECONDS_TO_WAIT, mode=0o600)
        self._bytes = b""
        self._decisions = MARKED.empty_table()
        self.read()

    def read(self) -> pa.Table:
        """Return the decisions as they are now."""
        # Parsing reads the file again, and it may have changed in between.
        while (content := self._content()) != self._bytes:
            self._decisions = self._parse() if content else MARKED.empty_table()
            self._bytes = content
        return self._decisions

    @contextmanager
    def locked(self) -> Iterator[pa.Table]:
        """Yield the decisions, which no other review changes until the block ends."""
        try:
            self._lock.acquire()
        except Timeout:
            raise output_error(self.path, "another review keeps it locked") from None
        except OSError as error:
            raise output_error(self.path, error.strerror or "it cannot be locked") from None
        try:
            yield self.read()
        finally:
            self._lock.release()

    def write(self, decisions: pa.Table) -> None:
        """Replace the decisions, within `locked`."""
        decisions = decisions.combine_chunks()
        write_decisions(decisions, self.path)
        self._bytes, self._decisions = self._content(), decisions

    def _content(self) -> bytes:
        try:
            return self._file.read_bytes()
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise DataError(f"cannot read {os.fspath(self.path)}: {error.strerror}") from None

    def _parse(self) -> pa.Table:
        decisions = read_marked(self.path)
        names = [] if has_no_lines(self.path) else open_source(self.path).schema.names
        if others := [name for name in names if name not in FILE_COLUMNS]:
            raise ConfigError(
                f"a review would rewrite {os.fspath(self.path)} without {all_named(others)}; "
                "give another file as --decisions, and take these in with --import"
            )
        require_fit(decisions, self._records, self.path)
        return decisions.select(MARKED.names)
