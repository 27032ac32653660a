"""Laying a caller's changes over a whole profile."""

import heapq
import re
from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any, NoReturn

from samewise.document import Node
from samewise.io.headers import named
from samewise.wording import suggestion

_FLAGS = {"y": True, "yes": True, "true": True, "n": False, "no": False, "false": False}
_OPEN_MAPPINGS = re.compile(r"reading\.translations|parts(\.\w+)?")
_NEW_GUARD = ("because", "when")
_NEW_RULE = ("name", "category", "score", "when")


def flag(node: Node) -> bool:
    """Read a boolean, or a run profile's `Y` or `N`."""
    found = _FLAGS.get(str(node.value).strip().lower())
    return node.refuse("must be Y or N, or true or false") if found is None else found


def merged(old: Any, new: Node) -> Any:
    if isinstance(old, bool):
        return flag(new)
    if isinstance(old, int | float) and (isinstance(new.value, bool) or not isinstance(new.value, int | float)):
        new.refuse("must be a number")
    if isinstance(old, dict) and not new.place.endswith(".when"):
        entries = _entries(new)
        for key in entries:
            if key not in old and not _OPEN_MAPPINGS.fullmatch(new.place):
                _refuse_unknown(new, "comparison" if new.place == "comparisons" else "key", key, old)
        merged_entries = old | {key: merged(old.get(key), entry) for key, entry in entries.items()}
        if new.place == "thresholds" and "review" not in entries:
            merged_entries["review"] = min(merged_entries["review"], merged_entries["match"])
        return merged_entries
    if new.place.endswith(".rules"):
        return _merged_rules(old, new)
    if new.place == "guards":
        # A guard has no switch of its own, so one that is not enabled is taken out.
        guards = _merged_rows([{**it, "enabled": True} for it in old], new, "name", "guard", _NEW_GUARD)
        return [it for it in guards if flag(Node(it.pop("enabled", True), f"guards.{it['name']}.enabled"))]
    return new.value


def _entries(node: Node) -> dict[str, Node]:
    return node.mapping([], None) if isinstance(node.value, dict) else node.refuse("must be a mapping")


def _merged_rules(rules: list[dict[str, Any]], new: Node) -> list[dict[str, Any]]:
    """A new rule goes where its code sorts: N205 comes after N200."""
    rows = _merged_rows(rules, new, "code", "rule", required=_NEW_RULE)
    code = itemgetter("code")
    return list(heapq.merge(rows[: len(rules)], sorted(rows[len(rules) :], key=code), key=code))


def _merged_rows(
    rows: list[dict[str, Any]], new: Node, key: str, what: str, required: Sequence[str]
) -> list[dict[str, Any]]:
    """Merge rows that are given as a list, or as a mapping by their `key`. New ones come last."""
    if isinstance(new.value, dict):
        named = list(_entries(new).items())
    else:
        named = [(row.mapping([key], None)[key].text(), row) for row in new.items()]
    by_key = {row[key]: row for row in rows}
    for name, row in named:
        if name in by_key:
            by_key[name] = merged(by_key[name], row)
        elif _entries(row).keys() >= set(required):
            by_key[name] = {key: name, **row.value}
            Node(by_key[name][key], f"{row.place}.{key}").text()
        else:
            _refuse_unknown(new, what, name, by_key, f"; a new one needs {', '.join(required)}")
    return list(by_key.values())


def _refuse_unknown(node: Node, what: str, name: str, known: Mapping[str, Any], hint: str = "") -> NoReturn:
    node.refuse(f"unknown {what} {named(name)}{suggestion(name, known)}{hint}")
