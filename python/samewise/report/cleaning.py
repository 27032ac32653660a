"""The pages of a plan, a cleaning run and an audit."""

from collections.abc import Iterator, Sequence

from samewise.exchange.audit import Audit, Drop, FieldAudit, field_audit, key_coverage
from samewise.report.names import Names
from samewise.report.page import Bar, Cell, Concern, Page, Section, Table, Text, percent, share_bar
from samewise.standardization.fields import Field
from samewise.standardization.findings import Finding
from samewise.standardization.plan import Plan, Result
from samewise.wording import counted

_MOST_SHAPES = 3
_BREAKS = {
    "exclude": "on the list of excluded values",
    "allowed_characters": "with characters that are not allowed",
    "valid_only": "that cannot be valid",
}


def plan_page(plan: Plan) -> Page:
    header = [column["name"] for column in plan._config.metadata or []]
    names = _names(plan, header or [it.column for it in plan.fields])
    rows: list[list[Cell]] = [
        [
            _field(it, names),
            Text(counted(len(it.steps), "step"), remark=" → ".join(step["function"] for step in it.steps)),
            Text(str(it.max_people_per_value or ""), "number"),
        ]
        for it in plan.fields
    ]
    unsettled = [
        Concern(f"{names.quoted(it.column)}: the order of day and month is a guess.", "Give date_format= to the plan.")
        for it in plan.fields
        if it.name in plan.unsettled_dates
    ]
    fields = Section(
        "Fields",
        "Each is read from one column. A value that more people hold than the limit is dropped.",
        [Table(["Field", "Steps", "Most people a value"], rows)],
        notes=[names.reworded(note) for note in plan._notes()],
    )
    headline = f"{counted(len(rows), 'field')} from {counted(len({it.column for it in plan.fields}), 'column')}"
    return Page("Cleaning plan", headline, [], [*names.concerns(), *unsettled], [fields, _fingerprint(plan)], "")


def result_page(result: Result) -> Page:
    rows = result.summary.rows
    sample = {each.field: each.key_sample.values() for each in result._totals}
    keys, linkable = key_coverage(result._plan, sample)
    fields = [field_audit(each, {}) for each in result._totals]
    audit = Audit(rows, linkable, fields, keys, result.findings, result._plan, result._header)
    return _page("Cleaning report", f"{counted(rows, 'record')} cleaned", audit, len(sample[result._plan.fields[0]]))


def audit_page(audit: Audit) -> Page:
    return _page("Audit", audit.headline(), audit, audit.rows)


def _page(kind: str, headline: str, audit: Audit, keyed_rows: int) -> Page:
    """The audit's counts of keys are out of `keyed_rows`."""
    names = _names(audit._plan, audit._header)
    kept, dropped = sum(it.kept for it in audit.fields), sum(drop.count for it in audit.fields for drop in it.drops)
    figures: list[tuple[int | str, str]] = [
        (audit.rows, "records"),
        (percent(kept, kept + dropped), "of values kept"),
        (dropped, "values dropped"),
    ]
    if audit.keys:
        about = "≈ " * (keyed_rows < audit.rows)
        figures.append((about + percent(audit.linkable, keyed_rows), "can build a linkage key"))
    sections = [_completeness(audit, names), _drops(audit, names), _keys(audit, keyed_rows), _fingerprint(audit._plan)]
    return Page(kind, headline, figures, [*names.concerns(), *_concerns(audit, keyed_rows, names)], sections)


def _names(plan: Plan, header: Sequence[str]) -> Names:
    return Names(header, others=[name for it in plan.fields for name in (it.name, it.column)])


def _field(field: Field | FieldAudit, names: Names) -> Text:
    kind = field.type if names.are_hidden or field.name in (field.column, field.type) else f"{field.name}, {field.type}"
    return Text(names.shown(field.column), remark="" if kind == names.shown(field.column) else kind)


def _concerns(audit: Audit, keyed_rows: int, names: Names) -> Iterator[Concern]:
    if not audit.rows:
        yield Concern("The input has no records.", "Check the export that made it.")
        return
    if audit.keys and (lost := keyed_rows - audit.linkable):
        share = percent(lost, keyed_rows)
        who = f"{counted(lost, 'record')} ({share})" if keyed_rows == audit.rows else f"In a sample, {share} of records"
        yield Concern(
            f"{who} can build no linkage key, and so cannot match in an exchange.",
            "Completeness, below, shows which fields are lacking.",
        )
    for column in dict.fromkeys(it.column for it in audit.fields if it.blank == audit.rows):
        yield Concern(f"{names.quoted(column)} is empty.", "Check the export that made it.")
    yield from (_finding(it, names) for it in sorted(audit.findings, key=lambda it: -it.count))
    for it in audit.fields:
        for constraint, count in it.violations.items():
            if count:
                yield Concern(
                    f"{names.quoted(it.column)}: {counted(count, 'kept value')} {_BREAKS[constraint]}.",
                    f"They break the terms' {constraint} constraint, which only counts them and drops none.",
                )


def _finding(finding: Finding, names: Names) -> Concern:
    return Concern(f"{names.quoted(finding.column)}: {finding.message}.", f"{names.reworded(finding.remedy)}.")


def _completeness(audit: Audit, names: Names) -> Section:
    total = audit.rows or 1
    rows: list[list[Cell]] = []
    for it in audit.fields:
        dropped = audit.rows - it.blank - it.kept
        after = Bar(percent(it.kept, total), [("good", it.kept / total), ("doubt", dropped / total)])
        rows.append([_field(it, names), Text(percent(it.kept + dropped, total), "number"), after, dropped, it.blank])
    read = {it.column for it in audit.fields}
    others = [] if names.are_hidden else [name for name in audit._header if name not in read]
    notes = [names.reworded(note) for note in audit._plan._notes()]
    return Section(
        "Completeness",
        "The share of records with a value, before and after cleaning.",
        [Table(["Column", "Before", "After", "Dropped", "Blank"], rows)],
        legend=[("good", "Kept"), ("doubt", "Dropped"), ("plain", "Blank")],
        notes=[*notes, *[f"Left as they were: {names.listed(others)}."] * bool(others)],
    )


def _drops(audit: Audit, names: Names) -> Section:
    rows: list[list[Cell]] = [
        [_field(it, names) if at == 0 else "", _why(drop), _shapes(drop), drop.count]
        for it in audit.fields
        for at, drop in enumerate(it.drops)
    ]
    lead = "In a shape, 9 is a digit, A is a word and ? is any other text." if rows else "No value was dropped."
    return Section("What was dropped", lead, [Table(["Column", "Why", "Commonest shapes", "Values"], rows)])


def _why(drop: Drop) -> Text:
    by = {"step": f"step {drop.step}, {drop.function}", "screen": "whole-file rule", "size": "size limit"}[drop.by]
    return Text(drop.reason, remark=by)


def _shapes(drop: Drop) -> Text:
    return Text(" ".join(f"‹{it}›".replace(" ", "\xa0") for it in list(drop.shapes)[:_MOST_SHAPES]), "code")


def _keys(audit: Audit, keyed_rows: int) -> Section:
    if not audit.keys:
        return Section("Key coverage", "These fields build no linkage key, which matters only for an exchange.")
    counts = [("Any key", audit.linkable), *((key.name, key.records) for key in audit.keys)]
    lead = "A record can match in an exchange only on a linkage key that it can build."
    if keyed_rows < audit.rows:
        lead += f" These shares come from an even sample of {keyed_rows:,} records; samewise audit counts them all."
    rows: list[list[Cell]] = [[name, share_bar(count, keyed_rows), count] for name, count in counts]
    header = ["Linkage key", "Share", "Records" if keyed_rows == audit.rows else "In the sample"]
    return Section("Key coverage", lead, Table(header, rows, marked_row=0).halves())


def _fingerprint(plan: Plan) -> Section:
    fingerprint = plan.fingerprint()
    codes = {"Overall": fingerprint.code, **fingerprint.codes}
    rows: list[list[Cell]] = [
        [kind, Text(code, "code") if code else "None, until the order of day and month is given"]
        for kind, code in codes.items()
    ]
    lead = "A partner with the same code for a type cleans that type as you do. The codes hold no data."
    return Section("Fingerprint", lead, Table(["Type", "Code"], rows, marked_row=0).halves())
