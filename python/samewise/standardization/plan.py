"""A plan: every choice about how a file is cleaned, made once and then applied."""

from dataclasses import dataclass
from dataclasses import field as default
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from samewise import document
from samewise.errors import ConfigError, DataError
from samewise.io.frames import Frame, to_frame
from samewise.io.options import ReadOptions
from samewise.io.source import Progress
from samewise.standardization.checks import field_findings
from samewise.standardization.config import PLAN_HEADING, Config
from samewise.standardization.defaults import FIELD_TYPES
from samewise.standardization.fields import GIVEN_CENTURY, UNSETTLED_ORDER, Binding, Field, has_note
from samewise.standardization.findings import Finding, Scope, concerns_every_column
from samewise.standardization.passes import Passes, Survey
from samewise.standardization.planning import check_columns
from samewise.standardization.repairs import describe_repairs
from samewise.standardization.run import Run, as_reader, rehearse
from samewise.standardization.summary import Summary
from samewise.standardization.terms import condition_fields, fields_read
from samewise.standardization.totals import Total
from samewise.standardization.untyped import untyped_findings
from samewise.warn import warn
from samewise.wording import counted, printable, quoted, text_table

if TYPE_CHECKING:
    from samewise.exchange.audit import Audit
    from samewise.exchange.fingerprint import Fingerprint


@dataclass(frozen=True)
class Result:
    """A cleaned table, of the kind that was given, with what was done to it."""

    table: Any = default(repr=False)
    summary: Summary
    findings: list[Finding]
    # For a report, which then need not clean again.
    _plan: "Plan" = default(repr=False, compare=False)
    _header: list[str] = default(repr=False, compare=False)
    _totals: list[Total] = default(repr=False, compare=False)


class Plan:
    """How to clean a file. Make one with `samewise.plan`; applying it infers nothing."""

    def __init__(
        self, config: Config, *, screens: bool, threads: int | None, authored: bool = True, strict: bool = False
    ) -> None:
        self._config = config
        # Whether the caller gave the config. If not, an exchange uses the default terms.
        self._authored = authored
        self._binding = Binding(config)
        self._screens = screens
        self._threads = threads
        self._strict = strict

    @property
    def fields(self) -> list[Field]:
        """Each output field, with its `name`, `type`, input `column` and `pipeline`."""
        return list(self._binding.fields)

    @property
    def unsettled_dates(self) -> set[str]:
        """The date fields whose values fit more than one order of day and month, with nothing given to say which."""
        return {it.name for it in self.fields if it.type == "date_of_birth" and self._has_note(it, UNSETTLED_ORDER)}

    def apply(self, data: Any) -> Any:
        """Return `data` with each bound column replaced by the fields read from it."""
        return self.run(data).table

    def run(self, data: Any, *, progress: Progress | None = None) -> Result:
        """As `apply`, with a summary. `progress` is called with the fraction done."""
        run = Run(self, self._load(data), progress)
        ((frame, layout),) = run.layouts()
        return run.result(frame.assemble(layout))

    def stream(self, data: Any) -> pa.RecordBatchReader:
        """As `apply`, in batches. A large file or reader is never held whole, and the screens still see all of it."""
        run = Run(self, self._open(data))
        if self._strict:
            rehearse(run.parts())
        return as_reader(run.parts())

    def audit(self, data: Any) -> "Audit":
        """Report what cleaning drops from `data`, and how many of its records can build each linkage key."""
        from samewise.exchange.audit import audit_of

        report = audit_of(self, self._open(data))
        self._report(report.findings)
        return report

    def fingerprint(self) -> "Fingerprint":
        """Return codes that equal a partner's if the two of you give every kept value the same form."""
        from samewise.exchange.fingerprint import fingerprint_of_plan

        return fingerprint_of_plan(self)

    def to_yaml(self) -> str:
        """Return the plan as a config in the reference's format. Pass it, or a file of it, as `config`."""
        if not self._screens and any(field.max_people_per_value for field in self._binding.read_fields):
            raise ConfigError(
                "a config cannot switch off the screen that deduplicate puts on an ssn4 read from full SSNs; "
                "declare an ssn field too, or keep the screens on"
            )
        return PLAN_HEADING + document.dump(self._config.to_document())

    def _load(self, data: Any) -> Frame:
        return to_frame(data, ReadOptions(delimiter=self._config.csv_delimiter), whole=True)

    def _open(self, data: Any) -> Frame:
        return to_frame(data, ReadOptions(delimiter=self._config.csv_delimiter)).loaded_if_small()

    def _passes(self, frame: Frame, progress: Progress | None = None) -> Passes:
        self._check(frame)
        return Passes(frame, self._binding, screens=self._screens, threads=self._threads, progress=progress)

    def _findings(self, passes: Survey, scope: Scope | None = None) -> list[Finding]:
        frame, suspects = passes.frame, passes.suspects()
        scope = scope or Scope({it.name for it in self.fields}, set(frame.names), FIELD_TYPES)
        # Fields that read one column would each report its faults.
        found: dict[tuple[str, str], Finding] = {}
        for each in passes.totals:
            is_unsettled, is_given = (self._has_note(each.field, note) for note in (UNSETTLED_ORDER, GIVEN_CENTURY))
            suspect = suspects.get(each.field)
            for finding in field_findings(each, suspect, is_unsettled=is_unsettled, century_is_given=is_given):
                if each.field.name in scope.fields or concerns_every_column(finding):
                    found.setdefault((finding.column, finding.kind), finding)
        read = {frame.name_for(field.column) for field in self._binding.read_fields}
        untyped = untyped_findings(
            frame,
            [name for name in frame.names if name not in read],
            passes.totals[0].tally.rows,
            passed=scope.columns,
            wanted=scope.types,
            declared={frame.name_for(column["name"]) for column in self._config.metadata or []},
            typed={field.type for field in self.fields},
        )
        return [*found.values(), *untyped]

    def _report(self, findings: list[Finding]) -> None:
        """Warn of each finding, or under `strict` fail on them."""
        if findings and self._strict:
            listed = "".join(f"\n- {finding}" for finding in findings)
            raise DataError(f"strict mode stopped at {counted(len(findings), 'finding')}:{listed}")
        for finding in findings:
            warn(str(finding))

    def _has_note(self, field: Field, note: str) -> bool:
        return any(column["name"] == field.column and has_note(column, note) for column in self._config.metadata or [])

    def _check(self, frame: Frame) -> None:
        check_columns(frame, [field.column for field in self._binding.read_fields])

    def _notes(self) -> list[str]:
        only_conditions = set(condition_fields(self._config.keys)).difference(fields_read(self._config.keys))
        unbound = [name for name in self._binding.unbound if name not in only_conditions]
        notes = [f"No linkage column feeds {quoted(unbound)}."] if unbound else []
        repaired = {field.column: describe_repairs(field.type, field.steps) for field in self.fields}
        return notes + [f"{name!r}: added steps read its {' and '.join(it)}." for name, it in repaired.items() if it]

    def __repr__(self) -> str:
        rows = [[it.name, it.type, it.column, len(it.steps), it.max_people_per_value or ""] for it in self.fields]
        table = text_table(["field", "type", "column", "steps", "most people a value"], rows)
        guessed = [f"The order of day and month in {name!r} is a guess." for name in sorted(self.unsettled_dates)]
        return "\n".join([table, *map(printable, [*self._notes(), *guessed])])

    def _repr_html_(self) -> str:
        from samewise.report import notebook_html

        return notebook_html(self)
