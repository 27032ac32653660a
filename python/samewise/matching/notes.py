"""Sentences on what is unusual in a run's input. They name columns, and never values."""

from collections.abc import Iterator, Sequence
from typing import Any

from samewise import _core
from samewise.io.frames import Frame, first_values
from samewise.io.text import as_text
from samewise.matching.arrays import cell_text
from samewise.matching.ids import id_faults
from samewise.matching.inputs import Input, id_candidates
from samewise.matching.profile import Profile
from samewise.wording import counted, quoted

_FEW_VALUES = ("title", "suffix", "gender", "subadminarea", "adminarea", "country")
_WITH_A_FORM = ("dob", "phone", "email", "website", "nationalidnumber", "taxnumber", "vatnumber")
_FEWEST_ROWS = 20
_MOST_CROWDS = 5
_VALUES_TRIED, _ROWS_TRIED = 50, 2000


def input_notes(inputs: Sequence[Input], threads: int | None) -> Iterator[str]:
    filled = [table for table in inputs if table.rows]
    for table in filled:
        if table.party != "address" and "name" not in table.subjects:
            yield f"In {table.label}, no column is read as a name; check --party, or map one with --column."
        yield from _passed_over_id(table, threads)
        top = next(table.frame.parts())
        yield from _unreadable_columns(table, top)
        yield from _prevailing_values(table, top, threads)
        if alone := sorted(it for it in table.subjects if any(it not in other.subjects for other in filled)):
            yield f"Only {table.label} has {', '.join(alone)}, which cannot link it with the other."


def run_notes(inputs: Sequence[Input], counts: dict[str, Any]) -> Iterator[str]:
    if counts["blank_rows"]:
        columns = quoted(dict.fromkeys(name for table in inputs for name in table.columns))
        yield f"Left unmatched: {counted(counts['blank_rows'], 'row')} with no usable value in {columns}."
    for crowd in [it for it in counts["blocks"] if it["largest"] > _core.MAX_BLOCK][:_MOST_CROWDS]:
        yield f"{crowd['largest']:,} records share one key of {crowd['method']}; each met only its nearest there."
    if not counts["households"]:
        yield "Almost no households were found, so the guards for twins and namesakes were lifted."


def _passed_over_id(table: Input, threads: int | None) -> Iterator[str]:
    names = id_candidates(table.frame, table.columns)
    if table.id_column is None and names:
        faults = id_faults(table.frame.column(names[0]), threads)
        yield f"In {table.label}, {names[0]!r} is not the id, since it has {faults}."


def _unreadable_columns(table: Input, top: Frame) -> Iterator[str]:
    """A value that cannot be read is missing, and so has no data even against itself."""
    matcher = Profile("default", table.party)._matcher
    for name, attribute in table.columns.items():
        if attribute not in _WITH_A_FORM:
            continue
        values = set(first_values(cell_text(table.column(name, top).slice(0, _ROWS_TRIED)), _VALUES_TRIED))
        results = [matcher.compare([[(attribute, value)]] * 2, True)[0][1] for value in values]
        if 2 * sum(it[f"{attribute}category"] == "No data" for it in results) > len(values):
            yield f"In {table.label}, most of the first values in {name!r} cannot be read as {attribute}."


def _prevailing_values(table: Input, top: Frame, threads: int | None) -> Iterator[str]:
    varied = [name for name, it in table.columns.items() if it not in _FEW_VALUES and table.rows >= _FEWEST_ROWS]
    for name in varied:
        rows = _core.prevailing_rows(as_text(top.column(name)), threads)
        if rows and top is not table.frame:  # only then is a large file read again
            rows = _core.prevailing_rows(as_text(table.frame.column(name)), threads)
        if rows:
            yield f"In {table.label}, {rows:,} rows ({rows / table.rows:.0%}) have the same value in {name!r}."
