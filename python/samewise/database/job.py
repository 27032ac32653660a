"""The results that carry one job id."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from samewise.database.cleaned import arrow, increment_cleaned, replace_cleaned
from samewise.database.decision_table import DecisionTable, between
from samewise.database.dialect import Dialect
from samewise.database.full_run import FullRun
from samewise.database.keyed import KeyedTable
from samewise.database.results import Results
from samewise.database.sides import chained, sides_of
from samewise.document import checked_threads
from samewise.errors import ConfigError, DataError
from samewise.io.frames import to_frame
from samewise.matching.arrays import text
from samewise.matching.columns import Columns
from samewise.matching.decision_marks import records_in, require_fit
from samewise.matching.decisions import SCHEMA, read_marked
from samewise.matching.increment import Increment
from samewise.matching.inputs import require_ids
from samewise.matching.matcher import KeyAnalysis, Matcher
from samewise.matching.matches import Matches
from samewise.matching.profile import Profile, compiled
from samewise.matching.summary import InputSummary
from samewise.standardization.plan import Plan, Result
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

    def save_cleaned(self, table: Any, plan: Plan | None = None) -> None:
        """Write what `samewise.standardize` or `plan.apply` returned. `increment_cleaned` needs the `plan`."""
        with self._results() as results:
            replace_cleaned(results, table, plan)

    def increment_cleaned(self, data: Any, *, id: str, strict: bool = False, threads: int | None = None) -> Result:
        """Clean new or changed rows by the saved plan, in place of this job's rows with their values of `id`.

        Raises:
            ConfigError: The plan has screens, which need every row.
        """
        frame = to_frame(data).loaded()
        with self._results() as results:
            return increment_cleaned(results, frame, id, strict, checked_threads(threads))

    def save_analysis(self, analysis: KeyAnalysis) -> None:
        """Write what `samewise.analyze_keys` returned, as three tables."""
        self._replace(
            {
                "key_analysis_profile": [pa.table({"key_profile": [analysis.key_profile]})],
                "key_analysis_report": [arrow(analysis.report)],
                "key_analysis_top_values": [arrow(analysis.top_values)],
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
        matcher = matcher or Matcher()
        table, parts = matcher._key_parts(data, id, columns, threads)
        require_ids([table], "a job")
        run = FullRun.row(compiled(matcher._for_inputs([table]).profile_json()), [table])
        self._replace({"keys": (part.set_column(0, "id", text(part["id"])) for part in parts), "keys_profile": [run]})
        return InputSummary.of(table)

    def increment_keys(
        self, data: Any, *, id: str | None = None, columns: Columns | None = None, threads: int | None = None
    ) -> InputSummary:
        """Write the keys of new or changed rows as `generate_keys` last did, in place of those that their ids had."""
        frame = to_frame(data).loaded()
        with self._results() as results:
            run = FullRun.load(results, "keys_profile", "keys")
            if not run.has_current_keys:
                # Only the keys are stored, and not the values to make them from.
                raise DataError("the job's keys were made by another version of samewise; run it in full again")
            table = run.read(0, frame, id, columns, threads)
            records = run.profile._matcher.prepare([table.cell_parts()], threads)
            (_, rows), *keys = records.keys(0, table.rows, threads)
            results.delete("keys", ("id", text(frame.column(str(table.id_column)))))
            results.add("keys", [pa.table({"id": text(table.ids(rows)), **dict(keys)})])
        return InputSummary.of(table)

    def dedupe(self, data: Any, *, matcher: Matcher | None = None, **settings: Any) -> Matches:
        """Run `matcher.dedupe` with `settings`, and write the clusters, the matches, and what increments need.

        The job's cluster ids are kept unless there is a `previous`. Its decisions hold, and `decisions` add to them.
        """
        return self._match((matcher or Matcher()).dedupe, [data], **settings)

    def link(self, left: Any, right: Any, *, matcher: Matcher | None = None, **settings: Any) -> Matches:
        """As `dedupe`, for `matcher.link`."""
        return self._match((matcher or Matcher()).link, [left, right], **settings)

    def increment(
        self,
        *data: Any,
        id: str | Sequence[str | None] | None = None,
        columns: Columns | None = None,
        decisions: Any = None,
        threads: int | None = None,
    ) -> Increment:
        """Match new or changed rows against this job's records, under its profile, and update its results.

        Args:
            data: One table after `dedupe`. After `link`, the left and the right one, either of which may be `None`.
            id: The default is the full run's.
            columns: Changes to the full run's.
            decisions: A file or table of decisions. They are stored, in place of those about the same pairs.
        """
        frames = [None if it is None else to_frame(it).loaded() for it in data]
        with self._results() as results:
            return KeyedTable(results, threads).increment(frames, id, columns, decisions)

    def profile(self) -> Profile:
        """Return the profile of this job's full run. With it, real-time calls give the job's keys and scores."""
        with self._results(writes=False) as results:
            return KeyedTable(results, None).profile

    def _match(self, run: Callable[..., Matches], data: list[Any], decisions: Any = None, **settings: Any) -> Matches:
        marked = None if decisions is None else read_marked(decisions)
        given = SCHEMA.empty_table() if marked is None else marked.select(SCHEMA.names)
        with self._results(writes=False) as results:
            # Refuse a table that is not ours before any long work.
            for kind in KeyedTable.KINDS:
                results.exists(kind)
            table = DecisionTable(results, sides_of(len(data)))
            stored, earlier = table.all(), FullRun.find(results, "profiles")
        if earlier and len(stored):
            # Stored decisions wait for records that are absent, where given ones would be taken for a mistake.
            data = [to_frame(it).loaded() for it in data]
            ids = [
                it.column(name) if name in it.readable_names else chained([])
                for it, name in zip(data, earlier.id_columns, strict=False)
            ]
            stored = between(stored, ids[0], ids[-1])
        in_force = table.overruled(stored, given)
        matches = run(*data, decisions=in_force if len(in_force) else None, **settings)
        require_ids(matches._inputs, "a job")
        if marked is not None:
            require_fit(marked, records_in(matches._inputs), decisions)
        with self._results() as results:
            keyed = KeyedTable(results, settings.get("threads"))
            keyed.replace(matches, settings.get("one_to_one", False), given, settings.get("previous") is None)
        return matches

    def _replace(self, tables: Mapping[str, Iterable[pa.Table]]) -> None:
        with self._results() as results:
            for kind, parts in tables.items():
                results.clear(kind)
                results.add(kind, parts)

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
