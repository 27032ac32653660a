"""What cleaning costs a file: what was dropped and why, and how many records can still be linked."""

import json
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from dataclasses import field as default
from typing import Any, Literal

import pyarrow as pa

from samewise.exchange.keys import coverage
from samewise.exchange.terms import terms_of
from samewise.io.frames import Frame
from samewise.io.source import Progress
from samewise.standardization.cleaning import Counted
from samewise.standardization.fields import Field
from samewise.standardization.findings import Finding
from samewise.standardization.plan import Plan
from samewise.standardization.summary import FieldSummary, step_reason
from samewise.standardization.terms import fields_read, keys_of
from samewise.wording import counted, printable, text_table

FORMAT = 1
MOST_SHAPES = 5


@dataclass(frozen=True)
class Drop:
    """The cells that one step or whole-file rule dropped.

    Attributes:
        step: The step's place in the pipeline, from 1.
        shapes: The commonest shapes of those cells, such as `999-99-9999`, with their counts. Only a step has them.
    """

    by: Literal["step", "screen", "size"]
    step: int | None
    function: str | None
    reason: str
    count: int
    shapes: dict[str, int]


@dataclass(frozen=True)
class FieldAudit:
    """`kept`, `blank` and the counts of `drops` add up to the number of rows.

    Attributes:
        violations: For each constraint that was checked, the kept values that break it.
    """

    name: str
    type: str
    column: str
    kept: int
    blank: int
    drops: list[Drop]
    violations: dict[str, int]


@dataclass(frozen=True)
class KeyAudit:
    """The records that can build a linkage key, and their share of all."""

    name: str
    records: int
    share: float


@dataclass(frozen=True, repr=False)
class Audit:
    """What cleaning costs a file. It prints as a report, and holds no personal values.

    Attributes:
        linkable: The records that can build at least one linkage key.
    """

    rows: int
    linkable: int
    fields: list[FieldAudit]
    keys: list[KeyAudit]
    findings: list[Finding]
    _plan: Plan = default(compare=False)
    _header: list[str] = default(compare=False)

    @property
    def linkable_share(self) -> float:
        """From 0 to 1. It is 0 for a file with no rows, so that an empty export fails a gate."""
        return _share(self.linkable, self.rows)

    def to_dict(self) -> dict[str, Any]:
        totals = {"rows": self.rows, "linkable": self.linkable, "linkable_share": self.linkable_share}
        lists = {name: list(map(asdict, getattr(self, name))) for name in ("fields", "keys", "findings")}
        return {"samewise_audit": FORMAT, **totals, **lists}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2) + "\n"

    def headline(self) -> str:
        if not self.keys:
            return f"{counted(self.rows, 'record')}, and no linkage key that these fields can build"
        share = _percent(self.linkable, self.rows)
        return f"{self.linkable:,} of {counted(self.rows, 'record')} ({share}) can build a linkage key"

    def __repr__(self) -> str:
        fields: list[list[str | int]] = [
            [it.name, it.type, it.kept, it.blank, self.rows - it.kept - it.blank] for it in self.fields
        ]
        drops: list[list[str | int]] = [
            [it.name, f"step {drop.step}" if drop.step else drop.by, drop.count, drop.reason, _shapes(drop)]
            for it in self.fields
            for drop in it.drops
        ]
        broken: list[list[str | int]] = [
            [it.name, name, count] for it in self.fields for name, count in it.violations.items() if count
        ]
        keys: list[list[str | int]] = [
            [key.name, key.records, _percent(key.records, self.rows).rjust(6)] for key in self.keys
        ]
        tables = [
            (["field", "type", "kept", "blank", "dropped"], fields),
            (["field", "dropped by", "cells", "reason", "commonest shapes"], drops),
            (["field", "constraint", "values that break it"], broken),
            (["linkage key", "records", " share"], keys),
        ]
        findings = "\n".join(printable(f"Finding: {finding}") for finding in self.findings)
        parts = [*(text_table(header, rows) for header, rows in tables if rows), findings, f"{self.headline()}."]
        return "\n\n".join(filter(None, parts))

    def _repr_html_(self) -> str:
        from samewise.report import notebook_html

        return notebook_html(self)


def audit_of(plan: Plan, frame: Frame, start: Callable[[str], Progress | None] = lambda _: None) -> Audit:
    """`start` is told when `cleaning` and `auditing` begin, and gives the callback for each."""
    # Deferred, because it imports pyarrow.compute, which a cleaning report does without.
    from samewise.exchange.constraints import count_violations

    passes = plan._passes(frame, start("cleaning"))
    terms, bound = terms_of(plan)
    # As in the reference, a field that no key reads is not checked. Terms with no keys are only for cleaning.
    checked = bound.keys() & fields_read(keys_of(terms)) if keys_of(terms) else bound.keys()
    violations: dict[Field, Counter[str]] = {field: Counter() for field in plan.fields}
    by_key: Counter[str] = Counter()
    linkable = 0
    for _, cleaned in passes.parts(start("auditing")):
        values = {each.field: each.values for each in cleaned}
        for entry in terms["linkage_fields"]:
            if entry["name"] in checked:
                field = bound[entry["name"]]
                violations[field].update(count_violations(entry, values[field], plan._threads))
        counts, any_key = _coverage(plan, values)
        by_key.update(counts)
        linkable += any_key
    rows = passes.totals[0].tally.rows
    fields = [field_audit(each, dict(violations[each.field])) for each in passes.totals]
    return Audit(rows, linkable, fields, _key_audits(by_key, rows), plan._findings(passes), plan, frame.names)


def key_coverage(plan: Plan, values: Mapping[Field, pa.ChunkedArray]) -> tuple[list[KeyAudit], int]:
    """Return the coverage of each linkage key, and the records that can build at least one."""
    by_key, linkable = _coverage(plan, values)
    return _key_audits(by_key, len(values[plan.fields[0]])), linkable


def _coverage(plan: Plan, values: Mapping[Field, pa.ChunkedArray]) -> tuple[dict[str, int], int]:
    terms, bound = terms_of(plan)
    return coverage(terms, {name: values[field] for name, field in bound.items()}, threads=plan._threads)


def _key_audits(by_key: Mapping[str, int], rows: int) -> list[KeyAudit]:
    return [KeyAudit(name, count, _share(count, rows)) for name, count in by_key.items()]


def field_audit(cleaned: Counted, violations: dict[str, int]) -> FieldAudit:
    field, tally, summary = cleaned.field, cleaned.tally, FieldSummary.of(cleaned)
    drops = [Drop("size", None, None, "too long to clean", tally.oversized, {})]
    for at, shapes in enumerate(tally.dropped):
        if shapes:
            # The tally lists shapes in order of their text, which settles ties.
            commonest = dict(Counter(shapes).most_common(MOST_SHAPES))
            function, count = field.steps[at]["function"], sum(shapes.values())
            drops.append(Drop("step", at + 1, function, step_reason(field, at), count, commonest))
    drops += [Drop("screen", None, None, reason, count, {}) for reason, count in cleaned.screened.items()]
    drops = [drop for drop in drops if drop.count]
    return FieldAudit(field.name, field.type, field.column, summary.kept, summary.blank, drops, violations)


def _shapes(drop: Drop, most: int = 3) -> str:
    return ", ".join(f"{shape} ({count:,})" for shape, count in list(drop.shapes.items())[:most])


def _share(count: int, rows: int) -> float:
    return count / rows if rows else 0.0


def _percent(count: int, rows: int) -> str:
    """Rounded down, so that 100% means all, and a share that fails a gate never looks as if it met it."""
    return f"{count * 1000 // max(rows, 1) / 10:.1f}%"
