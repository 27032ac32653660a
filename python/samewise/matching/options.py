"""Options, under a run profile's property names, as changes to a profile."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from typing import Any, TypeAlias

from samewise import document
from samewise.document import Node
from samewise.errors import ConfigError
from samewise.io.headers import named
from samewise.matching.columns import PARTIES
from samewise.matching.merging import flag
from samewise.matching.thresholds import refuse_score
from samewise.wording import suggestion

OptionSource: TypeAlias = Mapping[str, Any] | str | os.PathLike[str] | Iterable[str]

_SCOPE = re.compile(r"phase\.([^.]*)\.process\.([^.]*)\.")
_WHERE_LISTED = "; docs/profiles.md lists the options"
_OTHER_SECTIONS = ("phase.", "stageddata.", "resultsbook.")


def read_options(source: OptionSource | None, party: str, *, repeats: bool = True) -> dict[str, Any]:
    """Return options by their short names, from a mapping, or a run profile as a path, its text or its lines.

    Args:
        repeats: Whether a later value may replace an earlier one, as it does in a run profile.
    """
    if isinstance(source, os.PathLike) or (isinstance(source, str) and "=" not in source):
        source = document.read_text(source)
    if not isinstance(source, Iterable | None):
        raise ConfigError(f"options are a mapping, or a run profile's path or lines, not {type(source).__name__}")
    options: dict[str, Any] = {}
    for name, value in source.items() if isinstance(source, Mapping) else _properties(source or ()):
        name = str(name).replace("\\", "").strip().lower()
        if scope := _SCOPE.match(name):
            if party not in scope[0] and any(other in scope[0] for other in PARTIES):
                continue
            name = name[scope.end() :]
        elif name.startswith(_OTHER_SECTIONS):
            continue
        if not repeats and options.get(name, value) != value:
            raise ConfigError(f"the option {named(name)} takes one value, and was given different ones")
        options[name] = value
    return options


def _properties(source: Iterable[str]) -> Iterator[tuple[str, str]]:
    text = source if isinstance(source, str) else "\n".join(map(str, source))
    document.check_size(text, what="the run profile")
    for number, line in enumerate(re.sub(r"\\\r?\n\s*", "", text).splitlines(), 1):
        name, equals, value = line.strip().partition("=")
        if name and not name.startswith(("#", "!")):
            if not equals:
                raise ConfigError(f"line {number} of the options is not written as NAME = VALUE")
            yield name, value.strip()


def option_changes(options: Mapping[str, Any], whole: Mapping[str, Any]) -> dict[str, Any]:
    """Return what `options` change in the profile `whole`."""
    changes: dict[str, Any] = {}

    def change(path: str, value: Any) -> None:
        *parents, key = path.split(".")
        reduce(lambda section, name: section.setdefault(name, {}), parents, changes)[key] = value

    known = _paths(whole)
    for name, value in options.items():
        node = Node(value.strip() if isinstance(value, str) else value, name)
        if name not in known:
            raise ConfigError(f"unknown option {named(name)}{suggestion(name, known) or _WHERE_LISTED}")
        path, read = known[name]
        if slot := re.fullmatch(r"(\w+)\.(\w+)\[(\d)\]", path):
            section, key, at = slot.groups()
            changes.setdefault(section, {}).setdefault(key, list(whole[section][key]))[int(at)] = read(node)
        elif path == "reading.variants":
            change(path, [*whole["reading"]["variants"], *read(node)])
        elif path:
            change(path, read(node))
    return changes


def _paths(whole: Mapping[str, Any]) -> dict[str, tuple[str, Any]]:
    """Return each option's place in a profile, and what reads its value."""
    paths: dict[str, tuple[str, Any]] = {
        "keyprofile": ("keys.profile", Node.text),
        "uselegacykeygen": ("keys.legacy", flag),
        "clusterlevel": ("keys.cluster_level", _whole_number),
        "generateallkeys": ("", flag),  # key analysis always does
        "matchthreshold": ("thresholds.match", _threshold),
        "reviewthreshold": ("thresholds.review", _threshold),
        "languages": ("reading.languages", _languages),
        "variants": ("reading.variants", _variants),
        "translations": ("reading.translations", _translations),
        "dayfirst": ("reading.day_first", flag),
        "latestbirthyear": ("reading.latest_birth_year", _whole_number),
    }
    for at in range(len(whole["keys"]["custom_strings"])):
        paths[f"customstring{at + 1}key"] = (f"keys.custom_strings[{at}]", flag)
        paths[f"customstring{at + 1}type"] = (f"reading.custom_types[{at}]", _custom_type)
    for at in range(len(whole["keys"]["custom_dates"])):
        paths[f"customdate{at + 1}key"] = (f"keys.custom_dates[{at}]", flag)
    for name, comparison in whole["comparisons"].items():
        paths[f"overallscore.{name}.enabled"] = (f"comparisons.{name}.enabled", flag)
        paths[f"overallscore.{name}.weighting"] = (f"comparisons.{name}.weighting", _number)
        for code in (rule["code"] for rule in comparison["rules"]):
            paths[f"overallscore.{name}.{code.lower()}.enabled"] = (f"comparisons.{name}.rules.{code}.enabled", flag)
            paths[f"overallscore.{name}.{code.lower()}.score"] = (f"comparisons.{name}.rules.{code}.score", _number)
    return paths


def _number(node: Node) -> float:
    return (
        float(str(node.value))
        if re.fullmatch(r"[-+]?(\d+(\.\d*)?|\.\d+)", str(node.value))
        else node.refuse("must be a number")
    )


def _threshold(node: Node) -> float:
    bits = _number(node)
    refuse_score(Node(bits, node.place))
    return bits


def _whole_number(node: Node) -> int:
    return Node(_number(node), node.place).positive_integer()


def _custom_type(node: Node) -> str:
    return Node(node.text().lower(), node.place).choice(("text", "identifier"), "type")


def _structured(node: Node) -> Node:
    """On a command line or in a run profile, lists and mappings are written as YAML."""
    value = document.parse(node.value) if isinstance(node.value, str) else node.value
    return Node(document.plain_copy(value, snake_case=False), node.place)


def _languages(node: Node) -> list[str]:
    names = re.findall(r"\w+", node.value) if isinstance(node.value, str) else _structured(node).texts()
    return [name.lower() for name in names if name.lower() != "latin"]


def _variants(node: Node) -> list[list[str]]:
    """Groups of names, or a mapping from a standard name to its variant or variants."""
    node = _structured(node)
    if not isinstance(node.value, dict):
        return [group.texts() for group in node.items()]
    groups = node.mapping([], None).items()
    return [[name, *([it.value] if isinstance(it.value, str) else it.texts())] for name, it in groups]


def _translations(node: Node) -> dict[str, str]:
    return {name: entry.text() for name, entry in _structured(node).mapping([], None).items()}
