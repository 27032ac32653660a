"""Which column feeds which attribute."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache

from samewise import _core
from samewise.errors import ConfigError
from samewise.io.headers import describe_columns, look_like_data, suggest_column, tidy_header
from samewise.synonyms import ATTRIBUTE_OF_TYPE, MAIN_KINDS, OTHER_KINDS, Header, folded, known_headers, read_header
from samewise.wording import suggestion

Columns = Mapping[str, str | None]
"""Attributes by column name. `None`, `ignore` or `other` leaves a column out."""

PARTIES = ("individual", "entity", "address")
_LEFT_OUT = ("ignore", "other")
_KINDS = [*MAIN_KINDS, *OTHER_KINDS]
_NAME_PARTS = {"title", "firstname", "middlename", "lastname", "fullname", "suffix"}
_STREETS = {"address1", "streetname", "fulladdress"}
# The kernels read a whole name or address only where its parts are blank.
_PARTS_OF = {"fullname": ("firstname", "middlename", "lastname"), "fulladdress": ("address1", "streetname")}
# Words for a name, which mean one half of it only beside the other half.
_BARE_NAMES = {"name", "nom", "nombre", "nome", "naam", *map(folded, ["имя", "όνομα", "名前", "이름", "الاسم"])}
_SECOND_SURNAMES = ("segundoapellido", "apellidomaterno")


@cache
def attributes(party: str) -> dict[str, bool]:
    """Return the party's attributes, each with whether several columns of it are alternatives."""
    return dict(_core.attributes(party))


def attribute_named(name: object, party: str) -> str:
    """Return the attribute that a caller means by its own name, a semantic type's or an everyday one."""
    if not isinstance(name, str):
        raise ConfigError(f"an attribute is named by text, not by {type(name).__name__}")
    if found := _header(name, party):
        return found.attribute
    raise ConfigError(unknown_attribute(name, party))


def unknown_attribute(name: str, party: str, among: Sequence[str] = ()) -> str:
    if owner := next((other for other in PARTIES if _header(name, other)), None):
        return f"{name!r} is an attribute of the party {owner!r}, and not of {party!r}"
    if look_like_data([name, *among]):
        return "an attribute's name looks like data, so it is not shown"
    hint = suggestion(name, attributes(party)) or suggestion(folded(name), known_headers(party), cutoff=0.85)
    return f"unknown attribute {name!r}{hint or ' (docs/matching.md lists them)'}"


def checked_columns(columns: Columns | None, party: str) -> dict[str, str | None]:
    if not isinstance(columns, Mapping | None):
        raise ConfigError('columns must map column names to attributes, as in {"Surname": "lastname"}')
    for column, name in (columns or {}).items():
        is_unknown = isinstance(name, str) and name not in _LEFT_OUT and not is_attribute(name, party)
        if is_unknown and column in attributes(party) and not suggestion(str(name), attributes(party), cutoff=0.8):
            raise ConfigError(f'{unknown_attribute(str(name), party)}; the column comes first: "Surname=lastname"')
    return {
        str(column): None if name is None or name in _LEFT_OUT else attribute_named(name, party)
        for column, name in (columns or {}).items()
    }


def require_columns(wanted: Iterable[str], names: Sequence[str]) -> None:
    for column in wanted:
        if column not in names and tidy_header(column) not in names:
            raise ConfigError(
                f"there is no column {column!r}{suggest_column(column, names)}; {describe_columns(names)}"
            )


def map_columns(
    names: Sequence[str], party: str, given: Columns, holds_titles: Callable[[str], bool] = lambda _: True
) -> dict[str, str]:
    """Return the attribute of each column that has one, in the order in which columns are joined.

    Args:
        given: Checked columns. They replace those that would be inferred for the same attribute, except alternatives.
        holds_titles: Whether a column named `Title` has the likes of Mrs, and not jobs.
    """
    given = {column if column in names else tidy_header(column): it for column, it in given.items()}
    mapped = {column: attribute for column, attribute in given.items() if attribute and column in names}
    settled = {attribute for attribute in mapped.values() if not attributes(party)[attribute]}
    settled |= {part for whole in settled for part in _PARTS_OF.get(whole, ())}
    headers = {name: found for name in names if name not in given and (found := _header(name, party))}
    headers = {name: it for name, it in headers.items() if folded(name) != "title" or holds_titles(name)}
    headers = _one_address(_one_name(_birth_day(headers), mapped.values()), mapped.values())

    ranked = sorted(headers, key=lambda name: (_KINDS.index(headers[name].kind), _is_second_best(name, headers)))
    first_of = {headers[name].attribute: name for name in reversed(ranked)}
    for name, (attribute, _) in headers.items():
        first = first_of[attribute]
        is_next_part = attribute in _PARTS_OF["fullname"] and _continues(name, first, names)
        if attribute not in settled and (name == first or is_next_part or attributes(party)[attribute]):
            mapped[name] = attribute
    return mapped


def is_attribute(name: str, party: str) -> bool:
    return _header(name, party) is not None


def subject_of(attribute: str) -> str:
    """Return what an attribute is a part of, or else itself."""
    if attribute in _NAME_PARTS or attribute == "subname":
        return "name"
    return "address" if attribute in attributes("address") else "dob" if attribute.startswith("dob") else attribute


def _header(name: str, party: str) -> Header | None:
    attribute = ATTRIBUTE_OF_TYPE.get(name) or folded(name)
    return Header(attribute) if attribute in attributes(party) else read_header(name, party)


def _without_number(name: str) -> str:
    return folded(name).rstrip("0123456789")


def _continues(name: str, first: str, names: Sequence[str]) -> bool:
    """`Surname 2` goes on from `Surname 1` if it comes next. Further along, it is a second person's."""
    is_numbered_alike = _without_number(name) == _without_number(first)
    between = names[names.index(first) : names.index(name)]
    is_next = is_numbered_alike and all(_without_number(it) == _without_number(first) for it in between)
    return is_next or folded(name) in _SECOND_SURNAMES


def _is_second_best(name: str, headers: Collection[str]) -> bool:
    """`Vendor` beside `Vendor Name` is a code, and `Name` beside `Company` is a person."""
    others = set(map(folded, headers))
    is_contact = folded(name) in ("name", "fullname") and bool(others & {"company", "companyname"})
    return is_contact or f"{folded(name)}name" in others


def _birth_day(headers: dict[str, Header]) -> dict[str, Header]:
    """`Birth Day` beside `Birth Month` is the day alone."""
    if not any(it.attribute == "dobmonth" for it in headers.values()):
        return headers
    return {name: Header("dobday") if folded(name).endswith("birthday") else it for name, it in headers.items()}


def _one_name(headers: dict[str, Header], given: Collection[str]) -> dict[str, Header]:
    """Keep one of several names, such as a billing and a shipping one. `Name` beside `Surname` is the first name."""
    parts = {name: it for name, it in headers.items() if it.attribute in _NAME_PARTS}
    kind = min((it.kind for it in parts.values()), key=_KINDS.index, default="")
    kept = {name: it for name, it in headers.items() if name not in parts or it.kind == kind}
    if any(it.attribute == "fullname" and folded(name) not in _BARE_NAMES for name, it in kept.items()):
        parts = {name: it for name, it in parts.items() if it.attribute == "fullname"}
    for name in [name for name in kept if name in parts and folded(name) in _BARE_NAMES]:
        halves = {*given, *(it.attribute for other, it in kept.items() if other != name)} & {"firstname", "lastname"}
        if not halves:
            kept[name] = Header("fullname")
        elif halves == {"lastname"} and kept[name].attribute == "fullname":
            kept[name] = Header("firstname")
    return kept


def _one_address(headers: dict[str, Header], given: Collection[str]) -> dict[str, Header]:
    """Keep the columns of one address: the most telling kind that has a street, and plain ones that complete it."""
    kinds: dict[str, set[str]] = {}
    if any(it.kind == "address1" for it in headers.values()):
        # Where parts are named `Address 1: City`, a plain `Address 2` is another address and no second line.
        headers = {name: it for name, it in headers.items() if folded(name) not in ("address1", "address2", "address3")}
    for attribute, kind in headers.values():
        if attribute in attributes("address"):
            kinds.setdefault(kind, set()).add(attribute)
    ranked = sorted(kinds, key=lambda kind: (kind in OTHER_KINDS, not kinds[kind] & _STREETS, _KINDS.index(kind)))
    chosen = ranked[:1]
    for kind in ranked[1:]:
        lone_street = kind in OTHER_KINDS and not (kinds[chosen[0]] | set(given)) & _STREETS and kinds[kind] & _STREETS
        completes = (kind in MAIN_KINDS or lone_street) and not kinds[kind] & kinds[chosen[0]]
        if len(chosen) == 1 and "" in (kind, chosen[0]) and completes:
            chosen.append(kind)
    kept = {name: it for name, it in headers.items() if it.attribute not in attributes("address") or it.kind in chosen}

    # A plain `Address` is the first line beside a city or postal code, and otherwise all of it.
    for name in [name for name, it in kept.items() if it.attribute == "address1" and _is_plain_address(name)]:
        others = {*given, *(it.attribute for other, it in kept.items() if other != name)}
        if others & {"address1", "streetname"} or not others & {"address2", "city", "postalcode"}:
            kept[name] = Header("fulladdress", kept[name].kind)
    return kept


def _is_plain_address(name: str) -> bool:
    return folded(name).endswith("address") and "street" not in folded(name)
