"""Short codes by which two parties can tell that they clean alike, and the file that carries them."""

import json
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from samewise import document
from samewise.document import Node
from samewise.errors import ConfigError, DataError
from samewise.exchange.canonical import Form, form_of
from samewise.exchange.terms import Terms, fields_read
from samewise.standardization.config import Config, ConfigSource, load_config
from samewise.standardization.defaults import FIELD_TYPES, Step
from samewise.standardization.fields import Field, first_column, with_note
from samewise.standardization.plan import Plan
from samewise.standardization.planning import pipeline_of_field
from samewise.wording import text_table

if TYPE_CHECKING:
    from samewise.exchange.agreement import Agreement

FORMAT = 1
_FORMAT_KEY = "samewise_fingerprint"
# Crockford's base 32 has no I, L, O or U, which are misread.
_READABLE = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", "0123456789ABCDEFGHJKMNPQRSTVWXYZ")
_CODE = "[0-9A-HJKMNP-TV-Z]{4}-[0-9A-HJKMNP-TV-Z]{4}"
_NO_CODE, _NO_FIELD = "unsettled", "nothing"
_HANDOFF_NOTE = re.compile(rf"\[cleaned: ({_CODE}|{_NO_CODE}|{_NO_FIELD}); read back: ({_CODE})\]")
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
        return None if None in self.codes.values() else _digest(self.codes)

    def compare(self, partner: "Fingerprint | ConfigSource") -> "Agreement":
        """Compare the types that both have. `partner` is a fingerprint, a file of one, or a config."""
        from samewise.exchange.agreement import agreement_of

        return agreement_of(self, read_partner(partner))

    def to_json(self) -> str:
        """Return the file to send to a partner.

        Raises:
            DataError: A date has no code.
        """
        self._check_settled()
        return json.dumps({_FORMAT_KEY: FORMAT, "code": self.code, "types": self.codes}, indent=2) + "\n"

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


def read_partner(source: Fingerprint | ConfigSource) -> Fingerprint:
    """Read the file that a partner's `samewise fingerprint -o` wrote, or else the partner's config."""
    if isinstance(source, Fingerprint):
        return source
    if isinstance(source, os.PathLike) or (isinstance(source, str) and "\n" not in source and source[:1] != "{"):
        text = document.read_text(source)
        try:
            return read_partner(text + "\n")
        except ConfigError as error:
            raise ConfigError(f"{os.fspath(source)}: {error}") from None
    content = document.parse(source) if isinstance(source, str) else source
    if isinstance(content, Mapping) and _FORMAT_KEY in content:
        return _from_file(Node(dict(content)))
    if not isinstance(content, Mapping) or not content.keys() & {"linkage_terms", "linkageTerms"}:
        raise ConfigError("neither a fingerprint nor a config; ask for the file that samewise fingerprint -o writes")
    return fingerprint_of_config(source)


def with_source_codes(handed: Config, plan: Plan, sources: Mapping[str, Field]) -> Config:
    """Note in a handoff's config the code of each field of `plan` that filled it, by its name in the handoff.

    The config's own steps only read the cells back, and would agree with those of any other handoff.
    """
    notes = {}
    for entry in handed.standardization or []:
        kind, cleaned = handed.field_types[entry["output"]], _NO_FIELD
        if source := sources.get(entry["output"]):
            cleaned = _field_code(plan._config, source.name, form_of(kind, source.steps), plan.unsettled_dates)
        notes[entry["input"]] = f"cleaned: {cleaned}; read back: {code_of(kind, form_of(kind, entry['steps']))}"
    metadata = [with_note(it, notes[it["name"]]) if it["name"] in notes else it for it in handed.metadata or []]
    return replace(handed, metadata=metadata)


def code_of(field_type: str, form: Form) -> str:
    return _digest([field_type, [[step.function, step.params] for step in form]])


def _digest(content: Any) -> str:
    """Forty bits: enough that no slip goes unseen, and few enough to read aloud."""
    import base64
    import hashlib

    written = json.dumps([FORMAT, content], sort_keys=True, separators=(",", ":"))
    letters = base64.b32encode(hashlib.sha256(written.encode()).digest()[:5]).decode().translate(_READABLE)
    return f"{letters[:4]}-{letters[4:]}"


def _fingerprint(config: Config, steps: Mapping[str, list[Step]], unsettled: Collection[str]) -> Fingerprint:
    types = config.field_types
    # Where fields of one type differ, it matters which is which. The keys tell them apart whatever their names.
    names = [name for name in dict.fromkeys([*fields_read(config.keys), *types]) if name in steps]
    codes: dict[str, str | None] = {}
    forms = {}
    for kind in FIELD_TYPES:
        of_type = {name: form_of(kind, steps[name]) for name in names if types[name] == kind}
        field_codes = [_field_code(config, name, form, unsettled) for name, form in of_type.items()]
        if field_codes := [code for code in field_codes if code != _NO_FIELD]:
            codes[kind] = _type_code(field_codes)
            if not any(_handed_off(config, name) for name in of_type):
                forms[kind] = list(of_type.values())
    return Fingerprint(codes, forms, config.terms)


def _field_code(config: Config, name: str, form: Form, unsettled: Collection[str]) -> str:
    own = _NO_CODE if name in unsettled else code_of(config.field_types[name], form)
    if not (note := _handed_off(config, name)):
        return own
    cleaned, read_back = note.groups()
    return cleaned if own == read_back or cleaned in (_NO_CODE, _NO_FIELD) else _digest([cleaned, own])


def _handed_off(config: Config, name: str) -> re.Match[str] | None:
    column = next((entry["input"] for entry in config.standardization or [] if entry["output"] == name), None)
    return _HANDOFF_NOTE.search(
        next((it.get("description", "") for it in config.metadata or [] if it["name"] == column), "")
    )


def _type_code(field_codes: list[str]) -> str | None:
    if _NO_CODE in field_codes:
        return None
    # A second phone column that is cleaned like the first changes nothing.
    return field_codes[0] if len(set(field_codes)) == 1 else _digest(field_codes)


def _from_file(root: Node) -> Fingerprint:
    version = root.mapping([], optional=None)[_FORMAT_KEY].positive_integer()
    if version != FORMAT:
        raise ConfigError(f"this fingerprint has format {version}, and this release reads {FORMAT}; upgrade")
    entries = root.mapping([_FORMAT_KEY, "code", "types"])
    listed = entries["types"].mapping([], FIELD_TYPES)
    for code in listed.values():
        if not re.fullmatch(_CODE, code.text()):
            code.refuse("must be a code such as 7K2M-9QXD")
    read = Fingerprint({kind: listed[kind].text() for kind in FIELD_TYPES if kind in listed})
    if read.code != entries["code"].text():
        raise ConfigError("the overall code does not fit the others, so the file was changed; ask for it again")
    return read
