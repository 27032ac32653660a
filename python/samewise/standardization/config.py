"""Alcove's configuration file, of which a saved plan is one."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from samewise import document
from samewise.document import Node
from samewise.errors import ConfigError
from samewise.io.headers import named
from samewise.io.options import ReadOptions
from samewise.standardization.column_names import ColumnMetadata
from samewise.standardization.defaults import FIELD_TYPES
from samewise.standardization.terms import StepChecker, check_terms, field_types, keys_of
from samewise.wording import suggestion

PLAN_FORMAT = 1
# A comment, because the reference refuses keys that it does not know.
PLAN_HEADING = f"# samewise plan, format {PLAN_FORMAT}\n"

COLUMN_TYPES = (*FIELD_TYPES, "identifier", "other")
_ROLES = ("linkage", "identifier", "payload", "ignored")
_READ_KEYS = ("linkage_terms", "metadata", "standardization", "csv_delimiter")

ConfigSource = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Config:
    """The checked blocks, in snake_case. `None` is a block that was left out, which is not the same as an empty one."""

    terms: dict[str, Any]
    metadata: list[ColumnMetadata] | None = None
    standardization: list[dict[str, Any]] | None = None
    csv_delimiter: str | None = None

    @property
    def field_types(self) -> dict[str, str]:
        return field_types(self.terms)

    @property
    def keys(self) -> list[dict[str, Any]]:
        return keys_of(self.terms)

    def to_document(self) -> dict[str, Any]:
        """The connection is left empty: its settings can hold secrets, and cleaning does not read them."""
        blocks = {
            "connection": {},
            "csv_delimiter": self.csv_delimiter,
            "metadata": self.metadata,
            "standardization": self.standardization,
            "linkage_terms": self.terms,
        }
        return {key: block for key, block in blocks.items() if block is not None}


def load_config(source: ConfigSource | Config) -> Config:
    """Read and check a config, given as a path, a mapping, or YAML text of more than one line."""
    if isinstance(source, Config):
        return source
    if isinstance(source, Mapping):
        return _checked(source)
    if not isinstance(source, str | os.PathLike):
        raise ConfigError(f"config must be a path, a mapping or YAML text, not {type(source).__name__}")
    if isinstance(source, str) and ("\n" in source or source.startswith("{")):
        return _from_text(source)
    text = document.read_text(source)
    try:
        return _from_text(text)
    except ConfigError as error:
        raise ConfigError(f"{os.fspath(source)}: {error}") from None


def _from_text(text: str) -> Config:
    heading = re.match(r"# samewise plan, format (\d{1,9})", text)
    if heading and int(heading[1]) > PLAN_FORMAT:
        raise ConfigError(f"this plan has format {heading[1]}, and this release reads up to {PLAN_FORMAT}; upgrade")
    return _checked(document.parse(text))


def _checked(source: Any) -> Config:
    root = Node(document.plain_copy(source))
    if not isinstance(root.value, dict):
        root.refuse("a config must be a mapping with the key linkage_terms, and may have metadata and standardization")
    blocks = root.mapping([], optional=None)
    for key in blocks:
        # The reference's other blocks are ignored, but a misspelled one of ours would silently bring back the defaults.
        if key not in _READ_KEYS and (nearest := suggestion(key, set(_READ_KEYS) - set(blocks), cutoff=0.85)):
            root.refuse(f"unknown key {named(key)}{nearest}")
    root.mapping(["linkage_terms"], optional=None)
    steps = StepChecker()
    check_terms(blocks["linkage_terms"], steps)
    config = Config(root.value["linkage_terms"], *(root.value.get(key) for key in _READ_KEYS[1:]))
    if "metadata" in blocks:
        _check_metadata(blocks["metadata"])
    if "standardization" in blocks:
        _check_standardization(blocks["standardization"], config.field_types, steps)
    if "csv_delimiter" in blocks:
        _check_delimiter(blocks["csv_delimiter"])
    _check_plain(blocks["linkage_terms"])
    return config


def _check_plain(terms: Node) -> None:
    """The parts of the terms that nothing here reads are still written into a plan or a handoff."""
    try:
        json.dumps(terms.value, allow_nan=False)
    except (TypeError, ValueError):
        terms.refuse("may hold only mappings, lists, text, finite numbers, true, false and null")


def _check_delimiter(node: Node) -> None:
    delimiter = node.text()
    try:
        ReadOptions(delimiter=delimiter)
    except ConfigError:
        raise ConfigError(f"{node.place}: must be one ASCII character other than a quote, or tab, or detect") from None


def _check_metadata(node: Node) -> None:
    names: set[str] = set()
    for item in node.items():
        column = item.mapping(["name", "type", "role", "is_payload"], ["description"])
        names.add(column["name"].new_name(names))
        column["type"].choice(COLUMN_TYPES, "type")
        column["role"].choice(_ROLES, "role")
        column["is_payload"].flag()
        if "description" in column:
            column["description"].text()


def _check_standardization(node: Node, fields: Mapping[str, str], steps: StepChecker) -> None:
    outputs: set[str] = set()
    for item in node.items():
        entry = item.mapping(["output", "input"], ["steps", "max_people_per_value", "null_if_last_name"])
        entry["output"].choice(fields, "linkage field")
        outputs.add(entry["output"].new_name(outputs))
        entry["input"].new_name(())
        if "steps" in entry:
            steps.check(entry["steps"])
        if "max_people_per_value" in entry:
            entry["max_people_per_value"].positive_integer()
        if "null_if_last_name" in entry:
            for names in entry["null_if_last_name"].mapping(["values", "last_names"]).values():
                names.texts()
