"""Binding a config's linkage fields to columns and pipelines. Nothing here looks at data."""

import re
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from samewise.standardization import defaults
from samewise.standardization.column_names import ColumnMetadata
from samewise.standardization.config import Config
from samewise.standardization.pipeline import Pipeline
from samewise.standardization.watches import watches_for

UNSETTLED_ORDER = "day and month order is a guess: check input_format, then delete this note"
GIVEN_CENTURY = "latest birth year was given"


@dataclass(frozen=True, eq=False)
class Field:
    """A column as one pipeline reads it, with the whole-file rules that follow."""

    name: str
    type: str
    column: str
    steps: list[defaults.Step]
    max_people_per_value: int | None = None
    null_if_last_name: dict[str, list[str]] | None = None

    @cached_property
    def pipeline(self) -> Pipeline:
        return Pipeline(self.steps, _watches=[watch.pattern for watch in watches_for(self.type, self.steps)])

    def to_transformation(self) -> dict[str, Any]:
        rules = {"max_people_per_value": self.max_people_per_value, "null_if_last_name": self.null_if_last_name}
        stated = {key: rule for key, rule in rules.items() if rule is not None}
        return {"output": self.name, "input": self.column, **stated, "steps": self.steps}


def default_field(name: str, kind: str, column: ColumnMetadata, date_format: str | None = None) -> Field:
    from_ssn = (kind, column["type"]) == ("ssn4", "ssn")
    steps = defaults.default_steps(kind, from_ssn=from_ssn, date_format=date_format)
    rules = defaults.MAX_PEOPLE_PER_VALUE.get(kind), deepcopy(defaults.NULL_IF_LAST_NAME.get(kind))
    return Field(name, kind, column["name"], steps, *rules)


def first_column(metadata: list[ColumnMetadata], kind: str) -> ColumnMetadata | None:
    return next((column for column in metadata if (column["type"], column["role"]) == (kind, "linkage")), None)


def with_note(column: ColumnMetadata, note: str) -> ColumnMetadata:
    """Record a choice for which the reference's format has no key."""
    return {**column, "description": f"{column.get('description', '')} [{note}]".lstrip()}


def has_note(column: ColumnMetadata, note: str) -> bool:
    return f"[{note}]" in column.get("description", "")


def record_date_format(column: ColumnMetadata, date_format: str) -> ColumnMetadata:
    """Note the layout of a date column that only the screens read."""
    return with_note(column, f"dates: {date_format}")


def recorded_date_format(column: ColumnMetadata) -> str | None:
    recorded = re.search(r"\[dates: (.*)\]\Z", column.get("description", ""))
    return recorded[1] if recorded else None


class Binding:
    """The fields of a config that has `metadata` and `standardization`, and the columns that its rules read.

    Attributes:
        fields: The bound fields, in the order of the terms.
        unbound: The names of the others.
        first_name, date_of_birth, last_name: What the whole-file rules read, if the file has such a column.
        ssn_behind: For each `ssn4` field that the SSN screen reaches, the field that is screened.
    """

    def __init__(self, config: Config) -> None:
        self._metadata = config.metadata or []
        self._columns = {column["name"]: column for column in self._metadata}
        self._authored = {entry["output"]: entry for entry in config.standardization or []}
        bound = {name: self._bind(name, kind) for name, kind in config.field_types.items()}
        self.fields = [field for field in bound.values() if field]
        self.unbound = [name for name, field in bound.items() if not field]

        deduplicated = [field for field in self.fields if field.type == "ssn4" and config.terms.get("deduplicate")]
        self.ssn_behind = {field: ssn for field in deduplicated if (ssn := self._ssn_behind(field))}
        screens = any(field.max_people_per_value for field in [*self.fields, *self.ssn_behind.values()])
        self.first_name = self._person_part("first_name") if screens else None
        self.date_of_birth = self._person_part("date_of_birth") if screens else None
        reads_last_name = any(field.null_if_last_name for field in self.fields)
        self.last_name = self._person_part("last_name") if reads_last_name else None

    @property
    def read_fields(self) -> list[Field]:
        """The fields, and then those that are cleaned only for a rule to read."""
        for_rules = [self.first_name, self.date_of_birth, self.last_name, *self.ssn_behind.values()]
        return list(dict.fromkeys([*self.fields, *filter(None, for_rules)]))

    def _bind(self, name: str, kind: str) -> Field | None:
        if entry := self._authored.get(name):
            listed = self._columns.get(entry["input"])
            if listed and listed["role"] != "linkage":
                return None
            limit = int(entry["max_people_per_value"]) if "max_people_per_value" in entry else None
            return Field(name, kind, entry["input"], entry.get("steps", []), limit, entry.get("null_if_last_name"))
        column = first_column(self._metadata, kind)
        return Field(name, kind, column["name"], steps=[]) if column else None

    def _reading(self, column: str, kind: str) -> list[Field]:
        return [field for field in self.fields if (field.column, field.type) == (column, kind)]

    def _person_part(self, kind: str) -> Field | None:
        column = first_column(self._metadata, kind)
        if column is None:
            return None
        authored = (field for field in self._reading(column["name"], kind) if field.name in self._authored)
        steps = defaults.default_steps(kind, date_format=recorded_date_format(column))
        return next(authored, Field(column["name"], kind, column["name"], steps))

    def _ssn_behind(self, ssn4: Field) -> Field | None:
        if declared := self._reading(ssn4.column, "ssn"):
            return declared[0]
        column = self._columns.get(ssn4.column)
        return default_field(ssn4.column, "ssn", column) if column and column["type"] == "ssn" else None
