"""A caller's single records, as the kernels take them."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from samewise.errors import ConfigError, DataError
from samewise.io.columns import to_column, value_text
from samewise.matching.columns import Columns, is_attribute, map_columns, require_columns, unknown_attribute
from samewise.matching.ids import id_faults
from samewise.synonyms import is_identifier


def record_cells(record: Mapping[str, Any], party: str, given: Columns) -> list[tuple[str, str]]:
    """Return the attributes of one record, with their values as text."""
    if type(record) is not dict and not isinstance(record, Mapping):
        raise TypeError(f"a record is a dict of attributes, not {type(record).__name__}")
    columns = _record_columns(tuple(record), party, tuple(given.items()))
    return [(attribute, it if type(it := record[key]) is str else _cell_text(it)) for key, attribute in columns]


def require_a_column(given: Columns, records: Sequence[Mapping[str, Any]], party: str) -> None:
    """Refuse a mapping that fits no key while some key is unread. A sparse record may lack some of its columns."""
    if not (mapped := [column for column, attribute in given.items() if attribute]):
        return
    keys = list(dict.fromkeys(str(key) for record in records if isinstance(record, Mapping) for key in record))
    if not set(mapped) & set(keys) and not all(
        it in given or is_attribute(it, party) or is_identifier(it) for it in keys
    ):
        require_columns(mapped, keys)


# Records that leave their empty fields out come in many layouts.
@lru_cache(maxsize=2048)
def _record_columns(
    keys: tuple[Any, ...], party: str, given: tuple[tuple[str, str | None], ...]
) -> list[tuple[Any, str]]:
    key_of = {str(key): key for key in keys}
    # With columns named, the record is a row of some table, and may hold anything else.
    for name in [] if any(attribute for _, attribute in given) else key_of:
        if not (is_attribute(name, party) or is_identifier(name) or (name, None) in given):
            raise ConfigError(f"{unknown_attribute(name, party, list(key_of))}; to leave it out, map it to 'ignore'")
    return [(key_of[name], attribute) for name, attribute in map_columns(list(key_of), party, dict(given)).items()]


def _cell_text(value: Any) -> str:
    """A list holds alternatives."""
    if value is None:
        return ""
    return "|".join(map(_cell_text, value)) if isinstance(value, list | tuple) else value_text(value) or ""


def candidate_ids(records: Sequence[Mapping[str, Any]], party: str, id: str | None) -> Sequence[Any]:
    """Return the values of `id`, or of the first identifier that is unique and complete, or else the positions."""
    if not records:
        return []
    inferred = (key for key in records[0] if is_identifier(str(key)) and not is_attribute(str(key), party))
    for key in inferred if id is None else [id]:
        ids = [record.get(key) for record in records]
        if _are_plainly_distinct(ids) or not (faults := id_faults(to_column(list(ids)))):
            return ids
        if id is not None:
            raise DataError(f"the candidates' {id!r} has {faults}; every candidate needs an id of its own")
    return range(len(records))


def _are_plainly_distinct(ids: list[Any]) -> bool:
    """Tell the usual case without Arrow: all are whole numbers, or all are text that is not blank."""
    kinds = set(map(type, ids))
    return (kinds == {int} or (kinds == {str} and all(map(str.strip, ids)))) and len(set(ids)) == len(ids)
