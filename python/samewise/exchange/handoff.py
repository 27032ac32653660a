"""A cleaned file, and the config under which the reference takes it as it is."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from dataclasses import field as default
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from samewise import document
from samewise.errors import ConfigError, DataError
from samewise.exchange.terms import check_satisfiable, restricted, scope_of, terms_of
from samewise.io import check_destination, check_output, write_table, write_text
from samewise.io.destination import is_stream, written_together
from samewise.io.formats import Format, StrPath, format_of, is_gzip
from samewise.io.frames import Frame, to_frame
from samewise.io.headers import describe_columns, look_like_data, suggest_column
from samewise.io.source import Progress
from samewise.standardization.column_names import ColumnMetadata, typed_metadata
from samewise.standardization.config import Config
from samewise.standardization.fields import Field
from samewise.standardization.findings import Finding
from samewise.standardization.plan import Plan
from samewise.standardization.summary import FieldSummary, Summary
from samewise.standardization.terms import Terms, field_types, keys_of
from samewise.wording import counted, quoted

if TYPE_CHECKING:
    from samewise.exchange.fingerprint import Fingerprint

_HEADING = (
    "# For a file that samewise has already cleaned. Fill in the connection, and keep the standardization block:\n"
    "# without it the values are cleaned again, and without its null_if an empty cell matches as a value.\n"
)


@dataclass(frozen=True)
class Handoff:
    """A table of the kind that was given, the config that goes with it, and what was done."""

    table: Any = default(repr=False)
    summary: Summary
    _config: Config

    @property
    def config(self) -> dict[str, Any]:
        return self._config.to_document()

    def to_yaml(self) -> str:
        """Return the config, for a comma-separated file of `table`."""
        return _yaml(self._config)

    def write(self, path: StrPath, *, inputs: Sequence[StrPath] = (), progress: Progress | None = None) -> Path:
        """Write the table to `path` and the config beside it, both or neither, and return the config's path."""
        beside = config_path(path, inputs)
        config = replace(self._config, csv_delimiter="tab" if format_of(path) is Format.TSV else None)
        frame = to_frame(self.table)
        table = pa.table({name: frame.column(name) for name in frame.names})
        with written_together():
            write_text(_yaml(config), beside, inputs=inputs)
            write_table(table, path, inputs=inputs, progress=progress)
        return beside


def config_path(path: StrPath, inputs: Sequence[StrPath] = ()) -> Path:
    """Return where the config of a handoff to `path` goes. Refuse now if either file could not be written."""
    if is_stream(path) or is_gzip(path) or format_of(path) not in (Format.CSV, Format.TSV):
        raise ConfigError(
            f"a handoff is a plain delimited file with a config beside it, which {os.fspath(path)} cannot be; "
            "name a file that ends in .csv or .tsv"
        )
    beside = Path(path).with_suffix(".alcove.yaml")
    check_output(path, inputs)
    check_destination(beside, inputs)
    return beside


def handoff(
    plan: Plan,
    data: Any,
    payload: Collection[str] = (),
    partner: "Fingerprint | None" = None,
    *,
    progress: Progress | None = None,
) -> Handoff:
    """Clean `data` into a table that holds only its identifier, its linkage fields and `payload`.

    The keys that the reference builds from the result are those that `exchange_keys` builds from `data`.

    Args:
        plan: How to clean it, and under which terms it is exchanged.
        data: As for `standardize`.
        payload: The columns that the partner is to be sent, as they are in `data`. By default there are none.
        partner: The partner's fingerprint. Only the keys that both can build are kept, and a field that the partner
            cleans differently is a finding.
        progress: Called with the fraction done.

    Raises:
        ConfigError: A payload column is not in `data`, or the terms allow none.
        DataError: The reference would refuse the terms for this file, or could not read a value back.
    """
    # Deferred, because every run of standardize imports this module.
    from samewise.exchange.handoff_layout import lay_out
    from samewise.exchange.handoff_notes import with_source_codes

    frame = plan._load(data)
    partner_types = None if partner is None else partner.types
    terms, bound = _agreed_terms(plan, partner_types)
    kept = _kept_columns(plan, frame, payload)
    _check_algorithm(terms, bound, has_payload=bool(payload))
    passes = plan._passes(frame.loaded(), progress)
    ((_, cleaned),) = passes.parts()
    findings = plan._findings(passes, scope_of(plan, bound, kept, partner_types))
    by_name = {each.field.name: each for each in cleaned}
    fields = [replace(FieldSummary.of(by_name[field.name]), name=name) for name, field in bound.items()]
    if partner is not None:
        findings += _disagreements(plan, partner, fields)
    plan._report(findings)

    rows = len(cleaned[0].values)
    values = {name: by_name[field.name].values for name, field in bound.items()}
    layout, config = lay_out(terms, values, kept, rows)
    read = {*kept, *(frame.name_for(field.column) for field in bound.values())}
    summary = Summary(
        rows=rows,
        fields=fields,
        untouched=[],
        notes=_notes(config, [name for name in frame.names if name not in read], frame.names),
        findings=findings,
    )
    return Handoff(frame.assemble(layout), summary, with_source_codes(config, plan, bound))


def quick_exchange_notes(names: Sequence[str]) -> list[str]:
    """Say which of a cleaned file's columns the reference would send to the partner, if it ran with no config."""
    sent = [column["name"] for column in typed_metadata(list(names), {}, direct=True) if column["is_payload"]]
    note = f"Alcove's quick exchange would send {_named(sent, names)} to your partner; --handoff prevents that."
    return [note] if sent else []


def _agreed_terms(plan: Plan, partner_types: Collection[str] | None) -> tuple[Terms, dict[str, Field]]:
    terms, bound = terms_of(plan)
    if partner_types is not None and keys_of(terms):
        terms = restricted(terms, {field.type for field in bound.values()}.intersection(partner_types))
        if not keys_of(terms):
            raise DataError("you and the partner have no linkage key in common; samewise fingerprint shows the types")
        bound = {name: bound[name] for name in field_types(terms) if name in bound}
    check_satisfiable(terms, bound)
    return terms, bound


def _disagreements(plan: Plan, partner: "Fingerprint", fields: list[FieldSummary]) -> list[Finding]:
    """An unsettled date has no code to compare, and a finding of its own."""
    ours = plan.fingerprint()
    differing = {kind for kind in ours.compare(partner).differences if ours.codes[kind] and partner.codes[kind]}
    message, remedy = "that the partner cleans by other steps", "samewise fingerprint --partner shows how they differ"
    return [
        Finding("partner_differs", it.column, it.kept, f"{counted(it.kept, 'value')} of a type {message}", remedy)
        for it in fields
        if it.type in differing
    ]


def _kept_columns(plan: Plan, frame: Frame, payload: Collection[str]) -> dict[str, ColumnMetadata]:
    """Return the metadata of the columns that pass through, by their names in the input."""
    if isinstance(payload, str):
        raise TypeError("payload must be a list of column names, not one name")
    identifiers = {frame.name_for(it["name"]) for it in plan._config.metadata or [] if it["role"] == "identifier"}
    sent = [frame.name_for(name) for name in payload]
    for name in sent:
        if name not in frame.names or not name:
            hint = suggest_column(name, frame.names)
            raise ConfigError(f"there is no column {name!r} to send as payload{hint}; {describe_columns(frame.names)}")
    return {
        name: ColumnMetadata(name=name, type="identifier", role="identifier", is_payload=name in sent)
        if name in identifiers
        else ColumnMetadata(name=name, type="other", role="payload", is_payload=True)
        for name in frame.names
        if name in identifiers or name in sent
    }


def _check_algorithm(terms: Terms, bound: dict[str, Field], *, has_payload: bool) -> None:
    splits = any(step["function"] == "split_on" for field in bound.values() for step in field.steps)
    if terms.get("algorithm") == "psi-c" and (has_payload or splits):
        raise ConfigError(
            "the algorithm psi-c only counts, and allows no payload and no split_on in a field's cleaning"
        )


def _notes(config: Config, left_out: list[str], headers: Sequence[str]) -> list[str]:
    columns = config.metadata or []
    sent = [column["name"] for column in columns if column["is_payload"]]
    notes = [f"The terms have {counted(len(config.keys), 'linkage key')}."]
    notes.append(f"Payload for the partner: {_named(sent, headers) if sent else 'none'}.")
    if left_out:
        notes.append(f"Left out: {_named(left_out, headers)}.")
    if not any(column["role"] == "identifier" for column in columns):
        notes.append('No column identifies the records; to keep one, type it, as in --type "Case=identifier".')
    return notes


def _named(columns: list[str], headers: Sequence[str]) -> str:
    return counted(len(columns), "column") if look_like_data(headers) else quoted(columns)


def _yaml(config: Config) -> str:
    return _HEADING + document.dump(config.to_document())
