"""Exchange keys from cleaned fields. The core builds the strings; this turns names into positions and back."""

import json
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import pyarrow as pa

from samewise import _core
from samewise.document import Node, checked_threads
from samewise.errors import DataError
from samewise.io.literals import text_array
from samewise.standardization.findings import Finding
from samewise.standardization.terms import StepChecker, Terms, check_terms, field_types, fields_read, keys_of
from samewise.standardization.transforms import MAX_KEY_WIDTH, SPLIT_WIDTH, key_width
from samewise.warn import warn
from samewise.wording import counted

Values = Mapping[str, pa.ChunkedArray]
"""Cleaned columns of one length, `string` or `list<string>`, by field name. A field that is left out is unbound."""

SCHEMA = pa.schema([("row", pa.int64()), ("key", pa.dictionary(pa.int16(), pa.string())), ("value", pa.string())])


def build_keys(terms: Terms, values: Values, *, receiver: bool = False, threads: int | None = None) -> pa.Table:
    """Return each string as its `row` from 0, its `key` and its `value`, ordered by row and then as the cascade is.

    A key with an unbound field gives nothing. A key with a condition is built for every record, since in one of its
    two rounds a party offers them all. Records that sit a key out raise a `FindingWarning`.

    Raises:
        ConfigError: The terms are not valid.
        DataError: A value is one for which the reference refuses the run.
    """
    builder = KeyBuilder(terms, values, receiver=receiver, threads=threads)
    table = builder.build()
    for finding in sat_out_findings(builder.sat_out):
        warn(str(finding))
    return table


def count_buildable(terms: Terms, values: Values, *, threads: int | None = None) -> dict[str, int]:
    """Return, for each key, the records that give a sender at least one string. Hardly any string is built."""
    return coverage(terms, values, threads=threads)[0]


def coverage(terms: Terms, values: Values, *, threads: int | None = None) -> tuple[dict[str, int], int]:
    """As `count_buildable`, and also the records that can build at least one key."""
    return KeyBuilder(terms, values, receiver=False, threads=threads).count()


class KeyBuilder:
    """Builds the strings of any range of rows, and remembers who sat out."""

    def __init__(
        self, terms: Terms, values: Values, *, receiver: bool, threads: int | None, first_row: int = 0
    ) -> None:
        self._first_row = first_row
        self.rows = max(map(len, values.values()), default=0)
        self._receiver = Node(receiver, "receiver").flag()
        self._threads = checked_threads(threads)
        self._fields = _checked_fields(written := json.dumps(terms))
        self._columns = [_as_field(values.get(name), self.rows) for name in self._fields]
        self._core = _compiled(written, any(pa.types.is_list(column.type) for column in self._columns))
        self._names = [key["name"] for key in keys_of(terms)]
        self.sat_out: Counter[str] = Counter()

    def build(self, start: int = 0, length: int | None = None) -> pa.Table:
        columns = [column.slice(start, length) for column in self._columns]
        try:
            (rows, keys, strings), sat_out = self._core.build(
                columns, self._first_row + start, self._receiver, self._threads
            )
        except _core.KeyRefusal as refusal:
            row, key, cause = refusal.args
            raise DataError(
                f"row {row} (counting from 0) cannot build the key {self._names[key]!r}: {cause}. The reference "
                "refuses the whole run for this; add a cleaning step that drops or shortens such values"
            ) from None
        self.sat_out.update(dict(zip(self._names, sat_out, strict=True)))
        names = text_array(self._names)
        named = [pa.DictionaryArray.from_arrays(chunk, names, safe=False) for chunk in keys.chunks]
        return pa.Table.from_arrays([rows, pa.chunked_array(named, SCHEMA.field("key").type), strings], schema=SCHEMA)

    def count(self) -> tuple[dict[str, int], int]:
        *by_key, any_key = self._core.count(self._columns, self._threads)
        return dict(zip(self._names, by_key, strict=True)), any_key


def sat_out_findings(sat_out: Mapping[str, int]) -> list[Finding]:
    cause = "would give this key more strings than its width allows, and so give none"
    remedy = "Shorten or drop the values that split into many parts"
    return [
        Finding("too_many_strings", name, count, f"{counted(count, 'record')} {cause}", remedy)
        for name, count in sat_out.items()
        if count
    ]


def _as_field(column: pa.ChunkedArray | None, rows: int) -> pa.ChunkedArray:
    if column is None:
        return pa.chunked_array([pa.nulls(rows, pa.string())])
    kind = pa.list_(pa.string()) if pa.types.is_nested(column.type) else pa.string()
    return column if column.type == kind else column.cast(kind)


# Both are cached, for a caller that builds one record at a time.
@lru_cache(maxsize=64)
def _checked_fields(written: str) -> list[str]:
    terms = json.loads(written)
    if keys_of(terms):
        check_terms(Node(terms, "linkage_terms"), StepChecker())
    return fields_read(keys_of(terms))


@lru_cache(maxsize=64)
def _compiled(written: str, cleaning_splits: bool) -> _core.ExchangeKeys:
    terms, fields = json.loads(written), _checked_fields(written)
    positions: dict[str, int] = {}

    def position(element: Mapping[str, Any]) -> int:
        """Elements that are alike share a position, so that the core works each out once a record."""
        compiled = {
            "field": fields.index(element["field"]),
            "transform": element.get("transform", []),
            "fuzzy": element.get("generate_fuzzy_comparisons"),
        }
        return positions.setdefault(json.dumps(compiled, sort_keys=True), len(positions))

    keys = [
        {
            "elements": [position(element) for element in key["elements"]],
            "swap": _swapped_places(key),
            "most_strings": key_width(key) * (SPLIT_WIDTH if cleaning_splits else 1),
        }
        for key in keys_of(terms)
    ]
    types = field_types(terms)
    compiled = {
        "dates": [types[name] == "date_of_birth" for name in fields],
        "elements": [json.loads(element) for element in positions],
        "keys": keys,
        "split_width": SPLIT_WIDTH,
        "most_combinations": MAX_KEY_WIDTH,
    }
    return _core.ExchangeKeys(json.dumps(compiled))


def _swapped_places(key: Mapping[str, Any]) -> list[int] | None:
    identifiers = [element.get("name", element["field"]) for element in key["elements"]]
    return sorted(map(identifiers.index, key["swap"])) if "swap" in key else None
