"""One application of a plan, whose output can be had a part at a time."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from samewise.io.frames import Frame, Layout
from samewise.io.headers import look_like_data
from samewise.io.source import Progress
from samewise.standardization.cleaning import Cleaned
from samewise.standardization.planning import unused_name
from samewise.standardization.summary import FieldSummary, Summary
from samewise.wording import counted

if TYPE_CHECKING:
    from samewise.standardization.plan import Plan, Result


class Run:
    """The cleaned rows of an input. Its findings are reported after the last part."""

    def __init__(self, plan: "Plan", frame: Frame, progress: Progress | None = None) -> None:
        self._plan = plan
        self._passes = plan._passes(frame, progress)
        self._sources: list[tuple[str, str | None]] = []

    @property
    def names(self) -> list[str]:
        """The columns of the output, once a part has been made."""
        return [name for name, _ in self._sources]

    def layouts(self) -> Iterator[tuple[Frame, Layout]]:
        for part, cleaned in self._passes.parts():
            layout = output_layout(part, cleaned)
            self._sources = [(name, it if isinstance(it, str) else None) for name, it in layout]
            yield part, layout
        self._findings = self._plan._findings(self._passes)
        self._plan._report(self._findings)

    def parts(self) -> Iterator[pa.Table]:
        """Yield one or more tables, each made only when asked for."""
        return (part.assemble_arrow(layout) for part, layout in self.layouts())

    def result(self, table: Any = None) -> "Result":
        """Say what was done, once the parts have ended."""
        from samewise.standardization.plan import Result

        totals, header = self._passes.totals, self._passes.frame.names
        passed = [(name, source) for name, source in self._sources if source is not None]
        notes = [f"{old!r} is now {new!r}, since a field has its name." for new, old in passed if new != old]
        untouched = [name for name, _ in passed]
        if untouched and look_like_data(header):
            notes = [
                f"Left {counted(len(untouched), 'column')} alone. The header looks like data, so they are not named; "
                "if the file has no row of column names, add one."
            ]
            untouched = []
        summary = Summary(
            rows=totals[0].tally.rows,
            fields=[FieldSummary.of(each) for each in totals],
            untouched=untouched,
            notes=notes + self._plan._notes(),
            findings=self._findings,
        )
        return Result(table, summary, self._findings, self._plan, header, totals)


def rehearse(parts: Iterable[pa.Table]) -> None:
    """Make the parts and discard them, so that `strict` fails before any goes where it cannot be taken back."""
    deque(parts, maxlen=0)


def as_reader(parts: Iterator[pa.Table]) -> pa.RecordBatchReader:
    first = next(parts)
    batches = (batch for part in chain([first], parts) for batch in part.to_batches() if batch.num_rows)
    return pa.RecordBatchReader.from_batches(first.schema, batches)


def output_layout(frame: Frame, cleaned: list[Cleaned]) -> list[tuple[str, pa.ChunkedArray | str]]:
    read_from: dict[str, list[tuple[str, pa.ChunkedArray | str]]] = {}
    for each in cleaned:
        read_from.setdefault(frame.name_for(each.field.column), []).append((each.field.name, each.values))
    field_names = {each.field.name for each in cleaned}
    taken, layout = field_names | set(frame.names), []
    for name in frame.names:
        kept_as = unused_name(name, taken, "_input") if name in field_names and name not in read_from else name
        taken.add(kept_as)
        layout += read_from.get(name, [(kept_as, name)])
    return layout
