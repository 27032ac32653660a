"""A file's rows after cleaning, and the key strings built from them."""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import pyarrow as pa

from samewise.alcove.arguments import Document, Documents, binding_for, config_for, text_column
from samewise.alcove.settings import completed, infer_metadata, named_columns
from samewise.errors import DataError
from samewise.exchange.keys import KeyBuilder
from samewise.io.frames import to_frame
from samewise.standardization.cleaning import clean_fields


class StandardizedField:
    """The cleaned values of one linkage field."""

    def __init__(self, column: pa.ChunkedArray) -> None:
        self._column = column

    def get(self, row: int) -> list[str]:
        """Return the values of a row, counted from 0: none if it was dropped, and several after a split."""
        cell = self._cells[_checked_row(row, len(self._column))]
        return [cell] if isinstance(cell, str) else list(cell or [])

    @cached_property
    def _cells(self) -> list[str | list[str] | None]:
        return list(self._column.to_pylist())


class StandardizedDataset:
    """What `build_standardized_dataset` returns.

    Attributes:
        row_count: The number of rows.
        field_names: The fields that are bound to a column, in the order of the terms.
    """

    def __init__(self, terms: dict[str, Any], columns: dict[str, pa.ChunkedArray], row_count: int) -> None:
        self.row_count = row_count
        self.field_names = list(columns)
        self._terms = terms
        self._columns = columns
        self._fields = {name: StandardizedField(column) for name, column in columns.items()}
        self._strings: dict[tuple[str, bool], dict[int, list[str]]] = {}

    def get_field(self, name: str) -> StandardizedField | None:
        """Return a field, or `None` if no column feeds it."""
        return self._fields.get(name)

    def key_strings(self, key: Document, is_receiver: bool = False) -> list[list[str] | None]:
        """As `build_key_strings`, for every row."""
        return list(map(self._build(key, is_receiver).get, range(self.row_count)))

    def _strings_by_row(self, key: Document, is_receiver: bool) -> dict[int, list[str]]:
        """Callers ask row by row, so a key is built for every row at its first use."""
        asked = json.dumps(key, default=dict), is_receiver
        if asked not in self._strings:
            self._strings[asked] = self._build(key, is_receiver)
        return self._strings[asked]

    def _build(self, key: Document, is_receiver: bool) -> dict[int, list[str]]:
        terms = config_for({**self._terms, "linkage_keys": [key]}).terms
        by_row: dict[int, list[str]] = {}
        built = KeyBuilder(terms, self._columns, receiver=is_receiver, threads=None).build()
        for row, value in zip(built["row"].to_pylist(), built["value"].to_pylist(), strict=True):
            by_row.setdefault(row, []).append(value)
        return by_row


def build_standardized_dataset(
    standardization: Documents | None, rows: Iterable[Document], metadata: Documents | None, terms: Document
) -> StandardizedDataset:
    """Bind the fields of `terms` to columns, clean them, and apply the screens and the last-name rule.

    Args:
        standardization: The transformations, or `None` for the defaults. An empty list cleans nothing.
        rows: Text by column name. A cell that is absent or `None` has no value, and runs no step.
        metadata: The columns' types and roles, or `None` to infer them from their names.
        terms: The linkage terms.
    """
    records = _checked_rows(rows)
    if metadata is None:
        metadata = infer_metadata(list(dict.fromkeys(name for record in records for name in record)))
    config = config_for(terms, metadata, standardization)
    columns = {
        name: text_column([record.get(name) for record in records], f"column {name!r}")
        for name in dict.fromkeys(named_columns(config))
    }
    binding = binding_for(completed(config, columns))
    cleaned = clean_fields(to_frame(pa.table(columns)), binding, screens=True, threads=None)
    return StandardizedDataset(config.terms, {each.field.name: each.values for each in cleaned}, len(records))


def build_key_strings(
    key: Document, dataset: StandardizedDataset, row: int, is_receiver: bool = False, key_index: int | None = None
) -> list[str] | None:
    """Return the strings that an exchange hashes for one linkage key and one row, or `None` if it has none.

    `key_index` is ignored: messages name a key by its name.
    """
    strings = dataset._strings_by_row(key, is_receiver).get(_checked_row(row, dataset.row_count))
    return list(strings) if strings else None


def _checked_rows(rows: Iterable[Document]) -> list[Document]:
    if isinstance(rows, Iterable) and not isinstance(rows, str | Mapping):
        records = list(rows)
        if all(isinstance(record, Mapping) for record in records):
            return records
    raise DataError("rows must be a list of mappings from column name to text")


def _checked_row(row: int, row_count: int) -> int:
    if not 0 <= row < row_count:
        raise IndexError(f"there is no row {row}; there are {row_count}, counted from 0")
    return row
