"""Running a binding's pipelines and then its whole-file rules."""

from dataclasses import dataclass
from dataclasses import field as default

import pyarrow as pa

from samewise import _core
from samewise.io.frames import Frame
from samewise.io.source import Progress
from samewise.standardization.fields import Binding, Field
from samewise.standardization.tally import Tally, Watched
from samewise.standardization.watches import Watch, watches_for


@dataclass
class Cleaned:
    """A field's values, and the counts of what became of its cells.

    Attributes:
        screened: For each whole-file rule, by its reason, the rows that it left without a value.
    """

    field: Field
    values: pa.ChunkedArray
    tally: Tally
    screened: dict[str, int] = default(default_factory=dict)

    @property
    def watched(self) -> dict[Watch, Watched]:
        return dict(zip(watches_for(self.field.type, self.field.steps), self.tally.watched, strict=True))

    def drop(self, drops: _core.Drops, reason: str, threads: int | None) -> None:
        self.values, emptied = drops.mask(self.values, threads)
        self.screened[reason] = emptied


def clean_fields(
    frame: Frame, binding: Binding, *, screens: bool, threads: int | None, progress: Progress | None = None
) -> list[Cleaned]:
    """Return the bound fields, in the order of the terms."""
    cleaned: dict[Field, Cleaned] = {}
    for field in binding.read_fields:
        column = frame.column(frame.name_for(field.column))
        cleaned[field] = Cleaned(field, *field.pipeline._clean(column, threads))
        if progress:
            progress(len(cleaned) / (len(binding.read_fields) + 1))
    # Every rule reads what the pipelines gave, never what another rule left.
    raw = {field: each.values for field, each in cleaned.items()}
    if screens:
        _screen(cleaned, raw, binding, threads)
    for field in binding.fields:
        if (rule := field.null_if_last_name) and binding.last_name:
            values, last_names = cleaned[field].values, raw[binding.last_name]
            drops = _core.beside_last_names(values, rule["values"], last_names, rule["last_names"], threads)
            cleaned[field].drop(drops, "a stand-in beside its last name", threads)
    return [cleaned[field] for field in binding.fields]


def _screen(
    cleaned: dict[Field, Cleaned], raw: dict[Field, pa.ChunkedArray], binding: Binding, threads: int | None
) -> None:
    names, dates = (raw[part] if part else None for part in (binding.first_name, binding.date_of_birth))
    shared = {
        field: _core.shared_values(values, names, dates, limit, threads)
        for field, values in raw.items()
        if (limit := field.max_people_per_value)
    }
    for field in binding.fields:
        if field in shared:
            holders = "one person" if field.max_people_per_value == 1 else f"{field.max_people_per_value} people"
            cleaned[field].drop(shared[field], f"held by more than {holders}", threads)
        if (ssn := binding.ssn_behind.get(field)) and ssn in shared:
            cleaned[field].drop(shared[ssn].same_rows_of(cleaned[field].values), "its SSN is shared", threads)
