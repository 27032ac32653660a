"""Running a binding's pipelines and then its whole-file rules."""

from collections.abc import Mapping
from dataclasses import dataclass
from dataclasses import field as default

import pyarrow as pa

from samewise import _core
from samewise.io.frames import Frame
from samewise.io.source import Progress
from samewise.standardization.fields import Binding, Field
from samewise.standardization.tally import Tally, Watched
from samewise.standardization.watches import Watch, watches_for


class Counted:
    """The counts of what became of a field's cells.

    Attributes:
        screened: For each whole-file rule, by its reason, the rows that it left without a value.
    """

    field: Field
    tally: Tally
    screened: dict[str, int]

    @property
    def watched(self) -> dict[Watch, Watched]:
        return dict(zip(watches_for(self.field.type, self.field.steps), self.tally.watched, strict=True))


@dataclass
class Cleaned(Counted):
    """A field's values, with their counts."""

    field: Field
    values: pa.ChunkedArray
    tally: Tally
    screened: dict[str, int] = default(default_factory=dict)

    def drop(self, drops: _core.Drops, reason: str, threads: int | None) -> None:
        self.values, emptied = drops.mask(self.values, threads)
        self.screened[reason] = emptied


def clean_fields(frame: Frame, binding: Binding, *, screens: bool, threads: int | None) -> list[Cleaned]:
    """Return the bound fields of a frame in memory, in the order of the terms."""
    cleaned = run_pipelines({it: frame.column(frame.name_for(it.column)) for it in binding.read_fields}, threads)
    apply_rules(cleaned, binding, screens=screens, threads=threads)
    return [cleaned[field] for field in binding.fields]


def run_pipelines(
    columns: Mapping[Field, pa.ChunkedArray], threads: int | None, progress: Progress | None = None
) -> dict[Field, Cleaned]:
    cleaned: dict[Field, Cleaned] = {}
    for field, column in columns.items():
        cleaned[field] = Cleaned(field, *field.pipeline._clean(column, threads))
        if progress:
            progress(len(cleaned) / (len(columns) + 1))
    return cleaned


def apply_rules(
    cleaned: dict[Field, Cleaned],
    binding: Binding,
    *,
    screens: bool,
    threads: int | None,
    shared: Mapping[Field, _core.SharedValues] | None = None,
) -> None:
    """Apply the whole-file rules to `cleaned`. For a part of a file, `shared` has what the screens found."""
    # Every rule reads what the pipelines gave, never what another rule left.
    raw = {field: each.values for field, each in cleaned.items()}
    drops = _shared_drops(raw, binding, shared, threads) if screens else {}
    for field in filter(cleaned.__contains__, binding.fields):
        each = cleaned[field]
        if field in drops:
            holders = "one person" if field.max_people_per_value == 1 else f"{field.max_people_per_value} people"
            each.drop(drops[field], f"held by more than {holders}", threads)
        if (ssn := binding.ssn_behind.get(field)) and ssn in drops:
            each.drop(drops[ssn].same_rows_of(each.values), "its SSN is shared", threads)
        if (rule := field.null_if_last_name) and binding.last_name:
            last_names = raw[binding.last_name]
            stand_ins = _core.beside_last_names(each.values, rule["values"], last_names, rule["last_names"], threads)
            each.drop(stand_ins, "a stand-in beside its last name", threads)


def _shared_drops(
    raw: dict[Field, pa.ChunkedArray],
    binding: Binding,
    shared: Mapping[Field, _core.SharedValues] | None,
    threads: int | None,
) -> dict[Field, _core.Drops]:
    if shared is not None:
        return {field: shared[field].drops(values, threads) for field, values in raw.items() if field in shared}
    names, dates = (raw[part] if part else None for part in (binding.first_name, binding.date_of_birth))
    return {
        field: _core.shared_values(values, names, dates, limit, threads)
        for field, values in raw.items()
        if (limit := field.max_people_per_value)
    }
