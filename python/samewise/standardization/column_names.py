"""Semantic types, roles and payload defaults from column names."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal, NotRequired, TypedDict

from samewise.document import Node
from samewise.errors import DataError


class ColumnMetadata(TypedDict):
    name: str
    type: str
    role: str
    is_payload: bool
    description: NotRequired[str]


def _joined(*names: str) -> list[str]:
    """Each name, with and without its separators."""
    return [spelling for name in names for spelling in (name, name.replace("_", ""))]


def _numbered(*words: str) -> list[str]:
    return _joined(*(f"{word}_{ending}" for word in words for ending in ("number", "no", "num", "nbr")))


_SSN_WORDS = ("ssn", "social", "social_security", "soc_sec")
_PHONE_KINDS = ("cell", "mobile", "home", "work", "business", "office", "day", "evening", "primary", "alt", "alternate")
_PHONE_WORDS = (
    "phone",
    "telephone",
    "tel",
    "cell",
    "mobile",
    *(f"{kind}_phone" for kind in (*_PHONE_KINDS, "contact")),
)
_UNIT_WORDS = ("unit", "apartment", "apt")
_NAMES = {
    "ssn": _joined(*_SSN_WORDS) + _numbered(*_SSN_WORDS, "ss"),
    "ssn4": ["ssn4"],
    "first_name": _joined("first_name", "fname"),
    "last_name": _joined("last_name", "lname"),
    "date_of_birth": _joined("date_of_birth", "dob"),
    "identifier": ["identifier", "id"],
    "phone_number": _joined(*_PHONE_WORDS) + _numbered(*_PHONE_WORDS),
    "email_address": _joined("email_address", "email"),
    "street_number": _numbered("street", "house", "address"),
    "street_name": _joined("street_name"),
    "unit": _joined(*_UNIT_WORDS) + _numbered(*_UNIT_WORDS),
    "city": _joined("city", "city_name"),
    "zip_code": _joined("zip_code", "zip", "zip_5"),
    "state": _joined("state", "state_code", "state_name"),
    "county": _joined("county", "county_name"),
}
TYPE_BY_KEY = {name: semantic_type for semantic_type, names in _NAMES.items() for name in names}
_IDENTIFIER_KEYS = {"clientid", "personid", "personalid", "patientid", "recordid", "memberid", "mrn"}

# JavaScript's whitespace, which is not Python's.
_SEPARATORS = re.compile("[\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff._-]+")


def lookup_key(name: str) -> str:
    """Fold a header as the specification does: `SSN #` becomes `ssn_number`."""
    folded = _SEPARATORS.sub("_", name.lower().replace("#", "_number_"))
    return _trim_end(_trim_end(folded)[::-1])[::-1]


def _trim_end(text: str) -> str:
    end = len(text)
    while end and not text[end - 1].isalnum():
        end -= 1
    return text[:end]


def _is_identifier(key: str) -> bool:
    return key.endswith("_id") or key in _IDENTIFIER_KEYS


def _is_record_number(name: str, key: str) -> bool:
    if key in TYPE_BY_KEY or key in ("yes_no", "yesno", "number") or _is_identifier(key):
        return False
    return key.endswith(("_no", "number")) or bool(re.search(r"[a-z]No\Z", _trim_end(name)))


def infer_metadata(names: Iterable[str], mode: Literal["declared", "direct"] = "declared") -> list[ColumnMetadata]:
    """Type columns by their names, exactly as the specification's table and identifier rules do.

    >>> infer_metadata(["SSN #", "Notes"])
    [{'name': 'SSN #', 'type': 'ssn', 'role': 'linkage', 'is_payload': False}]

    Args:
        names: The headers, in order.
        mode: `declared` leaves out the columns that it cannot type. `direct` lists them as payload, to be sent.
    """
    if isinstance(names, str):
        raise TypeError("expected a list of column names, not one name")
    names = list(names)
    if not all(isinstance(name, str) for name in names):
        raise TypeError("column names must be text")
    if "" in names:
        raise DataError(f"column {names.index('') + 1} has no name; give it a header")
    return typed_metadata(names, {}, direct=Node(mode, "mode").choice(("declared", "direct")) == "direct")


def typed_metadata(names: list[str], types: Mapping[str, str], *, direct: bool = False) -> list[ColumnMetadata]:
    """As `infer_metadata`, with the types of some columns given."""
    typed = []
    for name in names:
        key = lookup_key(name)
        is_record_number = name not in types and _is_record_number(name, key)
        by_rule = "identifier" if is_record_number or _is_identifier(key) else "other"
        typed.append((name, types.get(name) or TYPE_BY_KEY.get(key, by_rule), is_record_number))
    identifiers = [(name not in types, weak, at) for at, (name, kind, weak) in enumerate(typed) if kind == "identifier"]
    index = min(identifiers)[2] if identifiers else None

    metadata = []
    for at, (name, kind, _) in enumerate(typed):
        role = "identifier" if at == index else {"identifier": "ignored", "other": "payload"}.get(kind, "linkage")
        if direct or role in ("identifier", "linkage"):
            metadata.append(ColumnMetadata(name=name, type=kind, role=role, is_payload=role == "payload"))
    return metadata
