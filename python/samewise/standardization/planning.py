"""Making every choice that a config leaves open, from the headers and the first values."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from samewise.document import Node
from samewise.errors import ConfigError, DataError
from samewise.io.frames import Frame
from samewise.io.headers import describe_columns, suggest_column
from samewise.io.text import is_text
from samewise.standardization import builtin_terms, repairs
from samewise.standardization.column_names import ColumnMetadata, lookup_key, typed_metadata
from samewise.standardization.config import COLUMN_TYPES, Config
from samewise.standardization.date_layout import DateLayout, choose_layout
from samewise.standardization.date_vote import SCANNED_VALUES
from samewise.standardization.fields import (
    GIVEN_CENTURY,
    UNSETTLED_ORDER,
    Binding,
    Field,
    default_field,
    first_column,
    record_date_format,
    recorded_date_format,
    with_note,
)
from samewise.standardization.pipeline import Pipeline, semantic_type

_DATES_ARE_SETTLED = "the config already says how dates are read; edit input_format there instead"

_Planned = tuple[Field, list[str]]
"""A field, and the notes for its column."""


@dataclass(frozen=True)
class Choices:
    """What the caller settled in advance."""

    types: Mapping[str, str]
    date_format: str | None
    spec_only: bool
    screens: bool
    latest_birth_year: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.types, Mapping):
            raise ConfigError("types must be a mapping, such as {'Given Name': 'first_name'}")
        for kind in self.types.values():
            semantic_type(kind, COLUMN_TYPES)
        Node(self.spec_only, "spec_only").flag()
        Node(self.screens, "screens").flag()
        if self.latest_birth_year is not None and self.latest_birth_year not in range(1900, 2100):
            raise ConfigError("the latest birth year must be a whole year from 1900 to 2099")
        if self.date_format is not None and not all(token in str(self.date_format) for token in ("YY", "MM", "DD")):
            raise ConfigError("the date format must have YYYY (or YY), MM and DD in capitals, as in DD/MM/YYYY")


def complete_config(frame: Frame, config: Config | None, choices: Choices) -> Config:
    """Return a config with `metadata` and `standardization`, under which nothing is left to infer."""
    if choices.latest_birth_year is not None and (config or choices.spec_only):
        raise ConfigError("the latest birth year needs added steps, which a config or --spec-only rules out")
    if config is None:
        config = _from_headers(frame, choices)
    else:
        choices = replace(choices, spec_only=True)
        config = _with_metadata(frame, config, choices)
        if config.standardization is None:
            config = _with_defaults(frame, config, choices)
        else:
            config = _with_screen_date_format(frame, config, choices, required=choices.date_format is not None)
    if not choices.screens:
        entries = [{k: v for k, v in it.items() if k != "max_people_per_value"} for it in config.standardization or []]
        config = replace(config, standardization=entries)
    # The reference assumes commas, so only another delimiter needs saying.
    if frame.delimiter not in (None, config.csv_delimiter or ","):
        config = replace(config, csv_delimiter="tab" if frame.delimiter == "\t" else frame.delimiter)
    return config


def pipeline_of_field(config: Config, name: str, date_format: str | None = None) -> Pipeline:
    """Return the pipeline that a config gives a field, as far as that can be told without its file."""
    kind = config.field_types[Node(name).choice(config.field_types, "field")]
    if config.standardization is not None:
        if date_format is not None:
            raise ConfigError(_DATES_ARE_SETTLED)
        return Pipeline(next((it.get("steps", []) for it in config.standardization if it["output"] == name), []))
    from_ssn = kind == "ssn4" and not first_column(config.metadata or [], "ssn4")
    return Pipeline.default(kind, source="ssn" if from_ssn else None, input_format=date_format)


def check_columns(frame: Frame, columns: list[str]) -> None:
    if missing := [name for name in dict.fromkeys(columns) if frame.name_for(name) not in frame.names]:
        described = ", ".join(f"{name!r}{suggest_column(name, frame.names)}" for name in missing)
        raise DataError(f"the config reads {described}, which the input lacks; {describe_columns(frame.names)}")


def unused_name(name: str, taken: set[str], ending: str) -> str:
    while name in taken:
        name += ending
    return name


def _inferred_metadata(frame: Frame, types: Mapping[str, str]) -> list[ColumnMetadata]:
    by_header: dict[str, str] = {}
    for name, kind in types.items():
        alike = [name] if name in frame.names else [it for it in frame.names if lookup_key(it) == lookup_key(str(name))]
        if len(alike) != 1:
            hint = suggest_column(str(name), frame.names)
            raise ConfigError(f"there is no column {name!r} to type{hint}; {describe_columns(frame.names)}")
        if not alike[0] and kind != "other":
            raise ConfigError("a column with no name cannot be typed; give it a name")
        if by_header.setdefault(alike[0], kind) != kind:
            raise ConfigError(f"the column {alike[0]!r} is given two types, under two spellings of its name; keep one")
    # A column that the caller typed as other is listed, so that a saved plan remembers that it was seen.
    declared = {column["name"]: column for column in typed_metadata(frame.names, by_header)}
    for name in by_header.keys() - declared.keys() - {""}:
        declared[name] = ColumnMetadata(name=name, type=by_header[name], role="ignored", is_payload=False)
    return [declared[name] for name in frame.names if name in declared]


def _from_headers(frame: Frame, choices: Choices) -> Config:
    metadata = _inferred_metadata(frame, choices.types)
    ssn = None if first_column(metadata, "ssn4") else first_column(metadata, "ssn")
    fields: list[_Planned] = []
    for column in metadata:
        if column["role"] == "linkage":
            fields.append(_default_field(frame, column["name"], column["type"], column, choices))
        if column is ssn:
            name = unused_name("ssn4", set(frame.names), "_derived")
            fields.append(_default_field(frame, name, "ssn4", column, choices))
    if not fields:
        raise DataError(
            f"no column has a name that says what it holds; {describe_columns(frame.names)}. "
            'Say which is which, as in --type "Given Name=first_name" (in Python, types={"Given Name": "first_name"})'
        )
    return _with_fields(Config(terms_by_header([field for field, _ in fields], frame.names), metadata), fields)


def terms_by_header(fields: list[Field], headers: list[str]) -> dict[str, Any]:
    """Return the built-in terms, for fields that are named after their columns."""
    field_of_type = {field.type: field.name for field in reversed(fields)}
    # A condition may name a date field that no column feeds.
    undated = unused_name("date_of_birth", set(headers), "_absent")
    keys = builtin_terms.builtin_keys(field_of_type, undated)
    return builtin_terms.terms_for({field.name: field.type for field in fields}, keys)


def _with_metadata(frame: Frame, config: Config, choices: Choices) -> Config:
    if config.metadata is None:
        # Both blocks must spell a column alike, or the rules would not find the field that reads it.
        spelled = {frame.name_for(entry["input"]): entry["input"] for entry in config.standardization or []}
        inferred = _inferred_metadata(frame, choices.types)
        return replace(config, metadata=[{**it, "name": spelled.get(it["name"], it["name"])} for it in inferred])
    if choices.types:
        raise ConfigError("the config's metadata already types the columns; edit it there, or leave out the types")
    return config


def _with_defaults(frame: Frame, config: Config, choices: Choices) -> Config:
    metadata = config.metadata or []
    fields = []
    for name, kind in config.field_types.items():
        if column := first_column(metadata, kind) or (first_column(metadata, "ssn") if kind == "ssn4" else None):
            fields.append(_default_field(frame, name, kind, column, choices))
    return _with_screen_date_format(frame, _with_fields(config, fields), choices, required=False)


def _with_fields(config: Config, fields: list[_Planned]) -> Config:
    notes = {field.column: notes for field, notes in fields if notes}
    metadata = [reduce(with_note, notes.get(column["name"], []), column) for column in config.metadata or []]
    return replace(config, metadata=metadata, standardization=[field.to_transformation() for field, _ in fields])


def _with_screen_date_format(frame: Frame, config: Config, choices: Choices, *, required: bool) -> Config:
    """Record the layout of a birth date that the screens read and that no transformation cleans."""
    binding = Binding(config)
    column = first_column(config.metadata or [], "date_of_birth")
    if column is None or binding.date_of_birth in (None, *binding.fields) or recorded_date_format(column):
        if required:
            raise ConfigError(_DATES_ARE_SETTLED)
        return config
    recorded = record_date_format(column, _date_layout(frame, column["name"], choices).format)
    return replace(config, metadata=[recorded if it is column else it for it in config.metadata or []])


def _default_field(frame: Frame, name: str, kind: str, column: ColumnMetadata, choices: Choices) -> _Planned:
    front, date_format, notes = [], None, []
    if kind == "date_of_birth":
        layout = _date_layout(frame, column["name"], choices)
        front, date_format = layout.repairs, layout.format
        notes = [UNSETTLED_ORDER] * (not layout.is_settled) + [GIVEN_CENTURY] * bool(choices.latest_birth_year)
    elif kind in repairs.NUMERIC_TYPES and not choices.spec_only and is_text(frame.column_type(column["name"])):
        values = frame.first_values(column["name"], SCANNED_VALUES)
        front = [repairs.WHOLE_NUMBER] * repairs.changes_most(repairs.WHOLE_NUMBER, values)
    field = default_field(name, kind, column, date_format)
    return replace(field, steps=[*deepcopy(front), *field.steps]), notes


def _date_layout(frame: Frame, column: str, choices: Choices) -> DateLayout:
    check_columns(frame, [column])
    latest_birth_year = None if choices.spec_only else int(choices.latest_birth_year or repairs.LATEST_BIRTH_YEAR)
    return choose_layout(frame, frame.name_for(column), choices.date_format, latest_birth_year)
