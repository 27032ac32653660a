"""Reading and checking a config's `linkage_terms`.

What only an exchange needs (`date`, `algorithm`, `output`, the keys) may be left out, and is checked if it is there.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from samewise.document import Node
from samewise.errors import ConfigError
from samewise.standardization.defaults import FIELD_TYPES
from samewise.standardization.pipeline import Pipeline
from samewise.standardization.transforms import FUZZY_KINDS, MAX_KEY_WIDTH, MAX_TOTAL_WIDTH, check_bounds, key_width

Terms = dict[str, Any]

MAX_ENTRIES = 256
_MAX_PATTERN_MIB = 256
_SETTINGS = ("version", "identity", "date", "algorithm", "linkage_strategy", "output", "deduplicate", "linkage_keys")
_UNREAD = ("payload", "legal_agreement", "linkage_rule_set")
_CONSTRAINTS = {
    **dict.fromkeys(["first_name", "last_name"], ("allowed_characters", "affixes_allowed")),
    **dict.fromkeys(["date_of_birth", "ssn", "ssn4"], ("valid_only",)),
}


def field_types(terms: Terms) -> dict[str, str]:
    return {field["name"]: field["type"] for field in terms["linkage_fields"]}


def keys_of(terms: Terms) -> list[dict[str, Any]]:
    """A config that is only for cleaning may leave the keys out."""
    return list(terms.get("linkage_keys", []))


def fields_read(keys: Iterable[Mapping[str, Any]]) -> list[str]:
    return list(dict.fromkeys(element["field"] for key in keys for element in key["elements"]))


def condition_fields(keys: Iterable[Mapping[str, Any]]) -> list[str]:
    """Return, for each key that has a condition, the field that a record must lack."""
    return [key["condition"]["missing_field"] for key in keys if "condition" in key]


class StepChecker:
    """Compiles the step lists of one config, whose patterns share a limit."""

    def __init__(self) -> None:
        self._pattern_bytes = 0

    def check(self, node: Node) -> None:
        try:
            self._pattern_bytes += Pipeline(node.value)._compiled.pattern_bytes
        except ConfigError as error:
            raise ConfigError(f"{node.place}: {error}") from None
        if self._pattern_bytes > _MAX_PATTERN_MIB << 20:
            node.refuse(f"the config's patterns compile to more than the limit of {_MAX_PATTERN_MIB} MiB")


def check_terms(node: Node, steps: StepChecker) -> None:
    terms = node.mapping(["linkage_fields"], [*_SETTINGS, *_UNREAD])
    _check_settings(terms)
    types: dict[str, str] = {}
    for item in terms["linkage_fields"].items(1, MAX_ENTRIES):
        field = item.mapping(["name", "type"], ["constraints"])
        name, kind = field["name"].new_name(types), field["type"].choice(FIELD_TYPES, "type")
        types[name] = kind
        if "constraints" in field:
            _check_constraints(field["constraints"], kind)
    if "linkage_keys" in terms:
        _check_keys(terms["linkage_keys"], types, steps)


def _check_settings(terms: dict[str, Node]) -> None:
    for key, pattern, form in [("version", r"\d+\.\d+\.\d+", "1.0.0"), ("date", r"\d{4}-\d\d-\d\d", "2027-01-15")]:
        if key in terms and not re.fullmatch(pattern, str(terms[key].value)):
            terms[key].refuse(f"must be written like {form}")
    for key, allowed in [("algorithm", ("psi", "psi-c")), ("linkage_strategy", ("cascade", "single-pass"))]:
        if key in terms:
            terms[key].choice(allowed)
    output = terms["output"].mapping(["expects_output", "share_with_partner"]) if "output" in terms else {}
    flags = {key: value.flag() for key, value in output.items()}
    if "deduplicate" in terms and terms["deduplicate"].flag():
        if not flags.get("expects_output", True):
            terms["deduplicate"].refuse("true needs output.expects_output to be true")
        if "algorithm" in terms and terms["algorithm"].value == "psi-c":
            terms["deduplicate"].refuse("must be false under the algorithm psi-c, which only counts")


def _check_constraints(node: Node, kind: str) -> None:
    for name, constraint in node.mapping([], ["exclude", *_CONSTRAINTS.get(kind, ())]).items():
        {"exclude": constraint.texts, "allowed_characters": constraint.text}.get(name, constraint.flag)()


def _check_keys(node: Node, types: dict[str, str], steps: StepChecker) -> None:
    widths: dict[str, int] = {}
    advice = "shorten a fuzzy element with substring, or use fewer splits and fuzzy elements"
    for item in node.items(0, MAX_ENTRIES):
        key = item.mapping(["name", "elements"], ["swap", "condition"])
        name = key["name"].new_name(widths)
        _check_key(key, types, steps)
        widths[name] = key_width(item.value)
        if widths[name] > MAX_KEY_WIDTH:
            item.refuse(f"could give a record {widths[name]} strings, and the limit is {MAX_KEY_WIDTH}; {advice}")
    if (total := sum(widths.values())) > MAX_TOTAL_WIDTH:
        node.refuse(f"could give a record {total} strings in all, and the limit is {MAX_TOTAL_WIDTH}; {advice}")


def _check_key(key: dict[str, Node], types: dict[str, str], steps: StepChecker) -> None:
    elements: dict[str, dict[str, Any]] = {}
    for item in key["elements"].items(1, MAX_ENTRIES):
        element = item.mapping(["field"], ["name", "transform", "generate_fuzzy_comparisons"])
        element["field"].choice(types, "field")
        elements[element.get("name", element["field"]).new_name(elements)] = item.value
        if "transform" in element:
            steps.check(element["transform"])
            check_bounds(element["transform"])
        if "generate_fuzzy_comparisons" in element:
            element["generate_fuzzy_comparisons"].choice(FUZZY_KINDS)
    if "swap" in key:
        first, second = (elements[item.choice(elements, "element")] for item in key["swap"].items(2, 2))
        differ = any(
            (first.get(it) or None) != (second.get(it) or None) for it in ("transform", "generate_fuzzy_comparisons")
        )
        if first is second or differ:
            key["swap"].refuse("must name two different elements with the same transform and the same fuzzy kind")
    if "condition" in key:
        missing = key["condition"].mapping(["missing_field"])["missing_field"]
        name = missing.choice(types, "field")
        if types[name] != "date_of_birth" or any(element["field"] == name for element in elements.values()):
            missing.refuse("must be a date_of_birth field that no element of this key reads")
