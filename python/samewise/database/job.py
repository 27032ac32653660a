"""The results that carry one job id."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from samewise.database.dialect import Dialect
from samewise.database.keyed import KeyedTable
from samewise.database.results import Results
from samewise.errors import ConfigError
from samewise.io.frames import to_frame
from samewise.matching.arrays import text
from samewise.matching.columns import Columns
from samewise.matching.increment import Increment
from samewise.matching.inputs import require_ids
from samewise.matching.matcher import KeyAnalysis, Matcher
from samewise.matching.matches import Matches
from samewise.matching.profile import Profile
from samewise.matching.summary import InputSummary
from samewise.wording import counted, printable

_LONGEST_ID = 200


class Job:
    """Writes results. Each call is one transaction, and replaces the rows that this job had in the tables it writes.

    Attributes:
        notes: Sentences on what the last call wrote.
    """

    def __init__(self, dialect: Dialect, prefix: str, id: str) -> None:
        if not isinstance(id, str) or not 0 < len(id) <= _LONGEST_ID or not id.isprintable():
            raise ConfigError(f"a job's id is printable text of 1 to {_LONGEST_ID} characters")
        self.id = id
        self.notes: list[str] = []
        self._dialect = dialect
        self._prefix = prefix

    def save_cleaned(self, table: Any) -> None:
        """Write what `samewise.standardize` returned."""
        self._replace({"cleaned": [_arrow(table)]})

    def save_analysis(self, analysis: KeyAnalysis) -> None:
        """Write what `samewise.analyze_keys` returned, as three tables."""
        self._replace(
            {
                "key_analysis_profile": [pa.table({"key_profile": [analysis.key_profile]})],
                "key_analysis_report": [_arrow(analysis.report)],
                "key_analysis_top_values": [_arrow(analysis.top_values)],
            }
        )

    def generate_keys(
        self,
        data: Any,
        *,
        matcher: Matcher | None = None,
        id: str | None = None,
        columns: Columns | None = None,
        threads: int | None = None,
    ) -> InputSummary:
        """Write the keys of `matcher.generate_keys`, and return how `data` was read."""
        table, parts = (matcher or Matcher())._key_parts(data, id, columns, threads)
        require_ids([table], "a job")
        self._replace({"keys": (part.set_column(0, "id", text(part["id"])) for part in parts)})
        return InputSummary.of(table)

    def dedupe(self, data: Any, *, matcher: Matcher | None = None, **settings: Any) -> Matches:
        """Run `matcher.dedupe` with `settings`, and write the clusters, the matches, and what increments need."""
        self._check(KeyedTable.KINDS)
        return self._save_matches((matcher or Matcher()).dedupe(data, **settings), settings)

    def link(self, left: Any, right: Any, *, matcher: Matcher | None = None, **settings: Any) -> Matches:
        """As `dedupe`, for `matcher.link`."""
        self._check(KeyedTable.KINDS)
        return self._save_matches((matcher or Matcher()).link(left, right, **settings), settings)

    def increment(
        self,
        *data: Any,
        id: str | Sequence[str | None] | None = None,
        columns: Columns | None = None,
        threads: int | None = None,
    ) -> Increment:
        """Match new or changed rows against this job's records, under its profile, and update its results.

        Args:
            data: One table after `dedupe`. After `link`, the left and the right one, either of which may be `None`.
            id: The default is the full run's.
            columns: Changes to the full run's.
        """
        frames = [None if it is None else to_frame(it).loaded() for it in data]
        with self._results() as results:
            return KeyedTable(results, threads).increment(frames, id, columns)

    def profile(self) -> Profile:
        """Return the profile of this job's full run. With it, real-time calls give the job's keys and scores."""
        with self._results(writes=False) as results:
            return KeyedTable(results, None).profile

    def _save_matches(self, matches: Matches, settings: Mapping[str, Any]) -> Matches:
        require_ids(matches._inputs, "a job")
        with self._results() as results:
            KeyedTable(results, settings.get("threads")).replace(matches, settings.get("one_to_one", False))
        return matches

    def _replace(self, tables: Mapping[str, Iterable[pa.Table]]) -> None:
        with self._results() as results:
            for kind, parts in tables.items():
                results.clear(kind)
                results.add(kind, parts)

    def _check(self, kinds: Iterable[str]) -> None:
        """Refuse, before any long work, a database that is out of reach or a table that is not ours."""
        with self._results(writes=False) as results:
            for kind in kinds:
                results.exists(kind)

    @contextmanager
    def _results(self, writes: bool = True) -> Iterator[Results]:
        task = f"{'write' if writes else 'read'} the results of the job {self.id!r}"
        with self._dialect.transaction(task, writes=writes) as transaction:
            results = Results(transaction, self._prefix, self.id)
            yield results
        written = [f"{counted(rows, 'row')} to {self._prefix}{kind}" for kind, rows in results.added.items() if rows]
        self.notes = [printable(f"The job {self.id!r} wrote {', '.join(written) or 'no rows'}.")] if writes else []

    def __repr__(self) -> str:
        return f"<samewise.database.Job {self.id!r}>"


def _arrow(table: Any) -> pa.Table:
    frame = to_frame(table).loaded()
    return pa.table({name: frame.column(name) for name in frame.readable_names})
