"""The fingerprint of a plan or a config, by which two parties can tell that they clean alike."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from samewise.errors import ConfigError, DataError
from samewise.exchange.canonical import Form, form_of
from samewise.exchange.codes import FORMAT, NO_FIELD, code_of_type, digest
from samewise.exchange.handoff_notes import code_of_field, handed_off
from samewise.standardization.config import Config, ConfigSource, load_config
from samewise.standardization.defaults import FIELD_TYPES, Step
from samewise.standardization.fields import first_column
from samewise.standardization.plan import Plan
from samewise.standardization.planning import pipeline_of_field
from samewise.standardization.terms import Terms, fields_read
from samewise.wording import text_table

if TYPE_CHECKING:
    from samewise.exchange.agreement import Agreement

FORMAT_KEY = "samewise_fingerprint"
UNSETTLED = (
    "the order of day and month is unsettled; give --date-format (in Python, date_format=), such as DD/MM/YYYY, "
    "when the plan is made"
)


@dataclass(frozen=True, eq=False, repr=False)
class Fingerprint:
    """How each type of field is cleaned, as codes that hold no data and no column name.

    Two are equal when they have the same types with the same codes. One that lacks a code equals none, not even itself.

    Attributes:
        codes: The code of each type, or `None` for a date whose order of day and month is unsettled.
    """

    codes: dict[str, str | None]
    # A file holds neither of these.
    _forms: dict[str, list[Form]] = field(default_factory=dict)
    _terms: Terms | None = None

    @property
    def types(self) -> set[str]:
        return set(self.codes)

    @property
    def code(self) -> str | None:
        """The code of all the types together, if each has one."""
        return None if None in self.codes.values() else digest(self.codes)

    def compare(self, partner: "Fingerprint | ConfigSource") -> "Agreement":
        """Compare the types that both have. `partner` is a fingerprint, a file of one, or a config."""
        from samewise.exchange.agreement import agreement_of
        from samewise.exchange.partner import read_partner

        return agreement_of(self, read_partner(partner))

    def to_json(self) -> str:
        """Return the file to send to a partner.

        Raises:
            DataError: A date has no code.
        """
        self._check_settled()
        return json.dumps({FORMAT_KEY: FORMAT, "code": self.code, "types": self.codes}, indent=2) + "\n"

    def _check_settled(self) -> None:
        if self.code is None:
            raise DataError(f"date_of_birth has no code, since {UNSETTLED}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fingerprint) and self.code is not None and self.codes == other.codes

    def __hash__(self) -> int:
        return hash(self.code)

    def __repr__(self) -> str:
        rows = [[kind, code or "none: day and month are unsettled"] for kind, code in self.codes.items()]
        return text_table(["type", "code"], [*rows, ["overall", self.code or "none"]])


def fingerprint_of_plan(plan: Plan) -> Fingerprint:
    return _fingerprint(plan._config, {it.name: it.steps for it in plan.fields}, plan.unsettled_dates)


def fingerprint_of_config(source: ConfigSource | Config) -> Fingerprint:
    """Fingerprint a config without its file. If it has no `metadata`, every field is taken to have a column."""
    config = load_config(source)
    plan = Plan(config, screens=True, threads=None)
    bound = set(config.field_types) if config.metadata is None else {it.name for it in plan.fields}
    if config.standardization is None and first_column(config.metadata or [], "ssn"):
        bound |= {name for name, kind in config.field_types.items() if kind == "ssn4"}
    if not bound:
        raise ConfigError("no linkage field of the config is bound to a column")
    return _fingerprint(config, {name: pipeline_of_field(config, name).steps for name in bound}, plan.unsettled_dates)


def _fingerprint(config: Config, steps: Mapping[str, list[Step]], unsettled: Collection[str]) -> Fingerprint:
    types = config.field_types
    # Where fields of one type differ, it matters which is which. The keys tell them apart whatever their names.
    names = [name for name in dict.fromkeys([*fields_read(config.keys), *types]) if name in steps]
    codes: dict[str, str | None] = {}
    forms = {}
    for kind in FIELD_TYPES:
        of_type = {name: form_of(kind, steps[name]) for name in names if types[name] == kind}
        field_codes = [code_of_field(config, name, form, unsettled) for name, form in of_type.items()]
        if field_codes := [code for code in field_codes if code != NO_FIELD]:
            codes[kind] = code_of_type(field_codes)
            if not any(handed_off(config, name) for name in of_type):
                forms[kind] = list(of_type.values())
    return Fingerprint(codes, forms, config.terms)
