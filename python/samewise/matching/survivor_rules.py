"""The rules by which a merged record's values are chosen."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from samewise.document import Node
from samewise.errors import ConfigError
from samewise.io.headers import tidy_header
from samewise.matching.columns import require_columns
from samewise.matching.matches import SIDE, SIDES
from samewise.wording import suggestion

ALL = "*"
_KINDS = ("commonest", "newest", "prefer")


class Rule(NamedTuple):
    kind: str = "commonest"
    sources: tuple[str, ...] = ()


class Rules(NamedTuple):
    """A sound call, with columns under the names that the table has."""

    by_column: dict[str, Rule]
    newest: str | None
    source: str | None


def check_rules(
    names: Sequence[str], rules: Mapping[str, str] | None = None, newest: str | None = None, source: str | None = None
) -> Rules:
    """Refuse what `merged_records` would refuse from the headers alone, so that a command can fail before it matches.

    Args:
        names: The input's columns. For a link: those of both sides, and `side`.

    Raises:
        ConfigError: A rule or column is unknown, a rule lacks its column, or no rule uses `newest` or `source`.
    """
    names = list(dict.fromkeys(names))

    def column(name: object, place: str) -> str:
        text = Node(name, place).text()
        require_columns([text], names)
        return text if text in names else tidy_header(text)

    if not isinstance(rules, Mapping | None):
        raise ConfigError('rules must map column names to rules, as in {"Email": "newest"}')
    by_column = {
        ALL if name == ALL else column(name, "rules"): _rule(name, rule) for name, rule in (rules or {}).items()
    }
    kinds = {rule.kind for rule in by_column.values()}
    if source is None and "prefer" in kinds and SIDE in names:
        source = SIDE
        if any(it not in SIDES for rule in by_column.values() for it in rule.sources):
            raise ConfigError(
                "the rule prefer takes left or right, unless --source, or source= in Python, names a column"
            )
    for option, given, kind, example in [("newest", newest, "newest", ""), ("source", source, "prefer", ":A,B")]:
        if given is None and kind in kinds:
            what = "dates" if kind == "newest" else "sources"
            raise ConfigError(
                f"the rule {kind} needs a column of {what}; name it with --{option}, or {option}= in Python"
            )
        if given is not None and kind not in kinds:
            raise ConfigError(
                f'no merge rule uses the {option} column; add --merge-rule "*={kind}{example}", or rules= in Python'
            )
    return Rules(
        by_column,
        None if newest is None else column(newest, "newest"),
        None if source is None else column(source, "source"),
    )


def _rule(column: str, text: object) -> Rule:
    kind, colon, rest = Node(text, f"the merge rule for {column!r}").text().partition(":")
    kind, sources = kind.strip().lower(), [it.strip().lower() for it in rest.split(",")]
    if kind not in _KINDS or (not all(sources) if kind == "prefer" else colon):
        hint = "" if kind in _KINDS else suggestion(kind, _KINDS)
        raise ConfigError(f"the merge rule for {column!r} must be commonest, newest or prefer:A,B{hint}")
    return Rule(kind, tuple(dict.fromkeys(sources)) if colon else ())
