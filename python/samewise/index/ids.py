"""The ids of the records that an index is given."""

import re
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any
from uuid import UUID, uuid4

import pyarrow as pa

from samewise.errors import DataError
from samewise.matching.arrays import text
from samewise.matching.columns import is_attribute
from samewise.matching.ids import is_own_id
from samewise.matching.inputs import Input, require_ids

Id = str | int | UUID
_UNFIT = r"\x00"  # SQLite's JSON functions end a text there


def checked_id(id: object) -> str | int:
    if isinstance(id, Integral) and not isinstance(id, bool):
        return int(id)
    if not isinstance(id, str | UUID):
        raise DataError(f"an id is text or a whole number, not {type(id).__name__}")
    if not str(id).strip() or re.search(rf"[{_UNFIT}\ud800-\udfff]", str(id)):
        raise DataError("an id must not be blank, or hold NUL or half of a character")
    return str(id)


def id_key(record: Mapping[str, Any], usual: str | None, party: str) -> str | None:
    """Return the key that holds a record's id: the one that the index's tables had, or `id`, or the only such key."""
    keys = [key for key in record if isinstance(key, str) and is_own_id(key) and not is_attribute(key, party)]
    named = [*([usual] if usual in record else []), *(key for key in keys if key.lower() == "id")]
    return named[0] if named else keys[0] if len(keys) == 1 and usual is None else None


def new_id() -> str:
    return uuid4().hex


def table_ids(table: Input) -> pa.ChunkedArray:
    import pyarrow.compute as pc

    require_ids([table] if table.rows else [], "an index")
    ids = text(table.frame.column(table.id_column)) if table.id_column else id_column([])
    if pc.any(pc.match_substring_regex(ids, _UNFIT)).as_py():
        raise DataError(f"the id column {table.id_column!r} has an id with a NUL character")
    return ids


def id_column(ids: Iterable[str]) -> pa.ChunkedArray:
    return pa.chunked_array([list(ids)], pa.large_string())
