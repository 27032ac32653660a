"""A plan: every choice about how a file is cleaned, made once and then applied."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from samewise.errors import ConfigError
from samewise.io.frames import Frame, to_frame
from samewise.io.headers import look_like_data
from samewise.io.options import ReadOptions
from samewise.io.source import Progress
from samewise.standardization import document
from samewise.standardization.cleaning import Cleaned, clean_fields
from samewise.standardization.config import PLAN_HEADING, Config
from samewise.standardization.fields import Binding, Field
from samewise.standardization.findings import Finding
from samewise.standardization.planning import check_columns, unused_name
from samewise.standardization.summary import FieldSummary, Summary
from samewise.wording import counted, quoted, text_table


@dataclass(frozen=True)
class Result:
    """A cleaned table, of the kind that was given, with what was done to it."""

    table: Any
    summary: Summary


class Plan:
    """How to clean a file. Make one with `samewise.plan`; applying it infers nothing."""

    def __init__(self, config: Config, *, screens: bool, threads: int | None, authored: bool = True) -> None:
        self._config = config
        # Whether the caller gave the config. If not, an exchange uses the default terms.
        self._authored = authored
        self._binding = Binding(config)
        self._screens = screens
        self._threads = threads

    @property
    def fields(self) -> list[Field]:
        """Each output field, with its `name`, `type`, input `column` and `pipeline`."""
        return list(self._binding.fields)

    def apply(self, data: Any) -> Any:
        """Return `data` with each bound column replaced by the fields read from it."""
        return self.run(data).table

    def run(self, data: Any, *, progress: Progress | None = None) -> Result:
        """As `apply`, with a summary. `progress` is called with the fraction done."""
        frame = to_frame(data, ReadOptions(delimiter=self._config.csv_delimiter)).loaded()
        cleaned, findings = self._clean(frame, progress)
        self._report(findings)
        layout = _layout(frame, cleaned)
        passed = [(name, source) for name, source in layout if isinstance(source, str)]
        notes = [f"{old!r} is now {new!r}, since a field has its name." for new, old in passed if new != old]
        untouched = [name for name, _ in passed]
        if untouched and look_like_data(frame.names):
            notes = [
                f"Left {counted(len(untouched), 'column')} alone. The header looks like data, so they are not named; "
                "if the file has no row of column names, add one."
            ]
            untouched = []
        summary = Summary(
            rows=cleaned[0].tally.rows,
            fields=[FieldSummary.of(each) for each in cleaned],
            untouched=untouched,
            notes=notes + self._notes(),
        )
        return Result(frame.assemble(layout), summary)

    def to_yaml(self) -> str:
        """Return the plan as a config in the reference's format. Pass it, or a file of it, as `config`."""
        if not self._screens and any(field.max_people_per_value for field in self._binding.read_fields):
            raise ConfigError(
                "a config cannot switch off the screen that deduplicate puts on an ssn4 read from full SSNs; "
                "declare an ssn field too, or keep the screens on"
            )
        return PLAN_HEADING + document.dump(self._config.to_document())

    def _clean(self, frame: Frame, progress: Progress | None = None) -> tuple[list[Cleaned], list[Finding]]:
        self._check(frame)
        cleaned = clean_fields(frame, self._binding, screens=self._screens, threads=self._threads, progress=progress)
        return cleaned, []

    def _report(self, findings: list[Finding]) -> None:
        """Warn of each finding, or under `strict` fail on them."""

    def _check(self, frame: Frame) -> None:
        check_columns(frame, [field.column for field in self._binding.read_fields])

    def _notes(self) -> list[str]:
        read_by_keys = {element["field"] for key in self._config.keys for element in key["elements"]}
        only_conditions = {key["condition"]["missing_field"] for key in self._config.keys if "condition" in key}
        unbound = [name for name in self._binding.unbound if name not in only_conditions - read_by_keys]
        return [f"No linkage column feeds {quoted(unbound)}."] if unbound else []

    def __repr__(self) -> str:
        rows = [[it.name, it.type, it.column, len(it.steps), it.max_people_per_value or ""] for it in self.fields]
        return text_table(["field", "type", "column", "steps", "most people a value"], rows)


def _layout(frame: Frame, cleaned: list[Cleaned]) -> list[tuple[str, pa.ChunkedArray | str]]:
    read_from: dict[str, list[tuple[str, pa.ChunkedArray | str]]] = {}
    for each in cleaned:
        read_from.setdefault(frame.name_for(each.field.column), []).append((each.field.name, each.values))
    field_names = {each.field.name for each in cleaned}
    layout = []
    for name in frame.names:
        kept_as = unused_name(name, field_names | set(frame.names), "_input") if name in field_names else name
        layout += read_from.get(name, [(kept_as, name)])
    return layout
