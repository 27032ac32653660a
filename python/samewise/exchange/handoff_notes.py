"""The notes in a handoff's config that say how its cells were cleaned, and the code of a field that may have one."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from samewise.exchange.canonical import Form, form_of
from samewise.exchange.codes import CODE, NO_CODE, NO_FIELD, code_of, digest
from samewise.standardization.config import Config
from samewise.standardization.fields import Field, with_note
from samewise.standardization.plan import Plan

_HANDOFF_NOTE = re.compile(rf"\[cleaned: ({CODE}|{NO_CODE}|{NO_FIELD}); read back: ({CODE})\]")


def with_source_codes(handed: Config, plan: Plan, sources: Mapping[str, Field]) -> Config:
    """Note in a handoff's config the code of each field of `plan` that filled it, by its name in the handoff.

    The config's own steps only read the cells back, and would agree with those of any other handoff.
    """
    notes = {}
    for entry in handed.standardization or []:
        kind, cleaned = handed.field_types[entry["output"]], NO_FIELD
        if source := sources.get(entry["output"]):
            cleaned = code_of_field(plan._config, source.name, form_of(kind, source.steps), plan.unsettled_dates)
        notes[entry["input"]] = f"cleaned: {cleaned}; read back: {code_of(kind, form_of(kind, entry['steps']))}"
    metadata = [with_note(it, notes[it["name"]]) if it["name"] in notes else it for it in handed.metadata or []]
    return replace(handed, metadata=metadata)


def code_of_field(config: Config, name: str, form: Form, unsettled: Collection[str]) -> str:
    own = NO_CODE if name in unsettled else code_of(config.field_types[name], form)
    if not (note := handed_off(config, name)):
        return own
    cleaned, read_back = note.groups()
    return cleaned if own == read_back or cleaned in (NO_CODE, NO_FIELD) else digest([cleaned, own])


def handed_off(config: Config, name: str) -> re.Match[str] | None:
    column = next((entry["input"] for entry in config.standardization or [] if entry["output"] == name), None)
    return _HANDOFF_NOTE.search(
        next((it.get("description", "") for it in config.metadata or [] if it["name"] == column), "")
    )
