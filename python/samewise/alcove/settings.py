"""The functions that make or check metadata, terms and transformations. They read no values."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any

import pyarrow as pa

from samewise.alcove.arguments import Document, Documents, binding_for, config_for, text_column
from samewise.document import Node
from samewise.errors import ConfigError, DataError
from samewise.exchange.terms import Verdict, default_terms, verdicts
from samewise.io.frames import to_frame
from samewise.standardization import column_names as inference
from samewise.standardization.builtin_terms import all_terms
from samewise.standardization.column_names import ColumnMetadata
from samewise.standardization.config import Config
from samewise.standardization.defaults import FIELD_TYPES, Step, default_steps
from samewise.standardization.planning import Choices, complete_config

_ANY_TERMS = {"linkage_fields": [{"name": "ssn", "type": "ssn"}]}


def infer_metadata(
    column_names: Iterable[str], sanitized_positions: Sequence[int] | None = None, mode: str = "declared_only"
) -> list[ColumnMetadata]:
    """Type columns by their names.

    Args:
        column_names: The headers, in order.
        sanitized_positions: Ignored. The specification infers from the names alone.
        mode: `declared_only` (or `declaredOnly`) leaves out what it cannot type; `direct` lists it as payload.
    """
    is_direct = Node(mode, "mode").choice(("declared_only", "declaredOnly", "declared", "direct")) == "direct"
    return inference.infer_metadata(_names(column_names), "direct" if is_direct else "declared")


def get_default_linkage_terms(identity: str | None, metadata: Documents | None = None) -> dict[str, Any]:
    """Return the built-in terms: all of them, or the keys and fields that the columns of `metadata` can supply."""
    terms = all_terms() if metadata is None else default_terms(config_for(_ANY_TERMS, metadata).metadata or [])
    return terms if identity is None else {"identity": Node(identity, "identity").text(), **terms}


def default_steps_for_type(type: str, date_input_format: str | None = None) -> list[Step]:
    """Return the default steps of a field type. Only `date_of_birth` reads `date_input_format`."""
    return default_steps(Node(type).choice(FIELD_TYPES, "type"), date_format=_layout(date_input_format))


def get_default_standardization(
    metadata: Documents, terms: Document, date_input_format: str | None = None
) -> list[dict[str, Any]]:
    """Return a default transformation for each field that binds to a column, in the order of the terms."""
    config = completed(config_for(terms, metadata), {}, _layout(date_input_format))
    return deepcopy(config.standardization or [])


def decide_linkage_terms_verdict(
    columns: Iterable[str], terms: Document, standardization: Documents | None = None, metadata: Documents | None = None
) -> dict[str, Verdict]:
    """Grade each linkage key, by name, for a file with these columns: `satisfiable`, `unsatisfiable` or `dead`."""
    names = _names(columns)
    config = completed(config_for(terms, metadata, standardization), dict.fromkeys(names, text_column([], "")))
    return verdicts(config.terms, [field.name for field in binding_for(config).fields if field.column in names])


def validate_standardization_against_terms(standardization: Documents, terms: Document) -> list[str]:
    """Return a message for each transformation that is not valid under `terms`, and none if all are."""
    fields = {"linkage_fields": config_for(terms).terms["linkage_fields"]}

    def fault(entries: Documents) -> str | None:
        try:
            config_for(fields, standardization=entries)
        except ConfigError as error:
            return str(error)
        return None

    if (first := fault(standardization)) is None:
        return []
    alone = [fault([entry]) for entry in standardization] if isinstance(standardization, list | tuple) else []
    placed = [message.replace("[0]", f"[{at}]", 1) for at, message in enumerate(alone) if message]
    # Two entries for one output are a fault only together.
    return list(dict.fromkeys([first, *placed]))


def completed(config: Config, columns: dict[str, pa.ChunkedArray], date_format: str | None = None) -> Config:
    """Infer what `config` leaves out, as the specification does. A column that is not given has no values."""
    rows = max(map(len, columns.values()), default=0)
    absent = dict.fromkeys(named_columns(config), pa.chunked_array([pa.nulls(rows, pa.string())]))
    if config.metadata is None:
        config = config_for(config.terms, inference.infer_metadata(columns), config.standardization)
    choices = Choices(types={}, date_format=date_format, spec_only=True, screens=True)
    return complete_config(to_frame(pa.table(absent | columns)), config, choices)


def named_columns(config: Config) -> list[str]:
    linked = [column["name"] for column in config.metadata or [] if column["role"] == "linkage"]
    return [*linked, *(entry["input"] for entry in config.standardization or [])]


def _names(column_names: Iterable[str]) -> list[str]:
    names: list[str] = text_column(column_names, "column names").to_pylist()
    for at, name in enumerate(names):
        if name is None:
            raise DataError(f"column {at + 1} has no name")
    return names


def _layout(date_input_format: str | None) -> str | None:
    return None if date_input_format is None else Node(date_input_format, "date_input_format").text()
