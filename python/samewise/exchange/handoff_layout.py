"""The columns of a handoff, and the config that reads them back."""

import pyarrow as pa

from samewise.errors import DataError
from samewise.exchange.cells import members_of, to_cells
from samewise.io.headers import tidy_header
from samewise.standardization.column_names import ColumnMetadata
from samewise.standardization.config import Config
from samewise.standardization.pipeline import Pipeline
from samewise.standardization.planning import unused_name
from samewise.standardization.terms import Terms, field_types, keys_of


def lay_out(
    terms: Terms, values: dict[str, pa.ChunkedArray], kept: dict[str, ColumnMetadata], rows: int
) -> tuple[list[tuple[str, pa.ChunkedArray | str]], Config]:
    """Return the identifier, the fields and then the payload, with the config that describes them."""
    types = field_types(terms)
    # A field with no column of its own would be bound to any other of its type.
    shadowed = [name for name in types if name not in values and types[name] in map(types.get, values)]
    values = values | {name: pa.chunked_array([pa.nulls(rows, pa.string())]) for name in shadowed}
    columns: list[tuple[ColumnMetadata, pa.ChunkedArray | str]] = []
    standardization = []

    def add(column: ColumnMetadata, source: pa.ChunkedArray | str) -> str:
        # The reference takes control characters out of a file's headers, and not out of a config's names.
        name = unused_name(tidy_header(column["name"]) or "column", {it["name"] for it, _ in columns}, "_input")
        columns.append(({**column, "name": name}, source))
        return name

    for name, field_values in values.items():
        _check_survives_nfc(terms, name, members_of(field_values))
        cells, steps = to_cells(field_values)
        header = add(ColumnMetadata(name=name, type=types[name], role="linkage", is_payload=False), cells)
        standardization.append({"output": name, "input": header, "steps": steps})
    for name, column in kept.items():
        add(column, name)
    columns.sort(key=lambda it: it[0]["role"] != "identifier")
    return [(it["name"], source) for it, source in columns], Config(terms, [it for it, _ in columns], standardization)


def _check_survives_nfc(terms: Terms, name: str, values: pa.ChunkedArray) -> None:
    """The reference normalizes each cell that it reads. That shows only in a key that does more than join values."""
    is_inspected = any(
        element["field"] == name
        and ("swap" in key or element.get("transform") or "generate_fuzzy_comparisons" in element)
        for key in keys_of(terms)
        for element in key["elements"]
    )
    if is_inspected and not Pipeline([]).apply(values).equals(values):
        raise DataError(
            f"the steps of {name!r} leave values that are not in Unicode NFC, whose keys would change when they are "
            "read back; end those steps with a replace_regex, which normalizes, and have the partner do the same"
        )
