"""The whole configuration of matching, and the files that it is kept in."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, TypeAlias, final

from samewise import _core, document
from samewise.document import Node
from samewise.errors import ConfigError
from samewise.io import write_text
from samewise.io.formats import StrPath, format_of
from samewise.matching.columns import PARTIES
from samewise.matching.merging import merged
from samewise.matching.thresholds import refuse_score
from samewise.wording import suggestion

SHIPPED = ("default", "name-only")
_KEY_PROFILES = ("strict", "typical", "loose")
_MOST_BYTES = 64 << 20
# Each of these can stand for an object of many times its size, so they are counted before any is made.
_MOST_MARKS = 8_000_000


@final
class Profile:
    """Keys, rules, weights, frequencies and thresholds, checked and complete. It cannot be changed.

    >>> profile = Profile({"comparisons": {"phone": {"weighting": 0.5}}})
    >>> profile.to_dict()["comparisons"]["phone"]["weighting"]
    0.5

    Args:
        source: `default`, `name-only`, or a mapping or the path of a YAML or JSON file. Either may be whole, or hold
            only what it changes in the shipped profile that its `base` names.
        party: Needed only if `source` does not say. The default is `individual`.
    """

    __slots__ = ("_matcher", "_switched_off")
    _matcher: _core.Matcher
    _switched_off: frozenset[str]

    def __new__(cls, source: "ProfileSource" = "default", party: str | None = None) -> "Profile":
        if party is not None:
            _check_party(party)
        profile = source if isinstance(source, Profile) else _load(source, party)
        if party not in (None, profile.party):
            raise ConfigError(f"the profile is for the party {profile.party!r}, and not {party!r}")
        return profile

    @property
    def party(self) -> str:
        return self._matcher.party

    @property
    def key_profile(self) -> str:
        """The key methods with their priorities, encoded."""
        return self._matcher.key_profile()

    def to_dict(self) -> dict[str, Any]:
        """Return a copy as plain data, which may be edited and passed as a profile."""
        return dict(json.loads(self._matcher.profile_json()))

    def to_yaml(self) -> str:
        whole = self.to_dict()
        frequencies = json.dumps(whole.pop("frequencies"))
        return f"{document.dump(whole, width=120)}frequencies: {frequencies}\n"

    def save(self, path: StrPath, *, inputs: Sequence[StrPath] = ()) -> None:
        """Write all of it, as JSON if the name ends in `.json` and otherwise as YAML. `inputs` are never replaced."""
        is_json = os.fspath(path).lower().endswith(".json")
        write_text(self._to_json() if is_json else self.to_yaml(), path, inputs=inputs)

    def _to_json(self) -> str:
        whole = self.to_dict()
        frequencies = json.dumps(whole.pop("frequencies"))
        rest = json.dumps(whole, indent=2, ensure_ascii=False).removesuffix("\n}")
        return f'{rest},\n  "frequencies": {frequencies}\n}}\n'

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Profile) and self._matcher.profile_json() == other._matcher.profile_json()

    def __hash__(self) -> int:
        return hash(self._matcher.profile_json())

    def __reduce__(self) -> tuple[Any, ...]:
        return compiled, (self._matcher.profile_json(), self._switched_off)

    def __repr__(self) -> str:
        return f"<samewise.Profile for {self.party}>"


ProfileSource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any] | Profile


def compiled(whole_json: str, switched_off: frozenset[str] = frozenset()) -> Profile:
    """`switched_off` are comparisons that the caller disabled by name, which mapping a column does not enable."""
    profile = object.__new__(Profile)
    profile._matcher, profile._switched_off = _core.Matcher(whole_json), switched_off
    return profile


def changed(profile: Profile, changes: Mapping[str, Any]) -> Profile:
    return _with_changes(profile.to_dict(), changes, profile._switched_off) if changes else profile


def _check_party(party: object) -> None:
    """The party comes second in most calls, where a second table is an easy mistake."""
    if not isinstance(party, str) or format_of(party):
        given = "a file" if isinstance(party, str) else type(party).__name__
        raise ConfigError(
            f"party must be one of {', '.join(PARTIES)}, not {given}; to match two tables, use link(left, right)"
        )
    Node(party, "party").choice(PARTIES, "party")


@cache
def _shipped(party: str, name: str) -> Profile:
    return compiled(_core.shipped_profile(party, name))


def _load(source: object, party: str | None) -> Profile:
    if isinstance(source, str) and source in SHIPPED:
        return _shipped(party or "individual", source)
    if isinstance(source, Mapping):
        return _from_document(source, party)
    if not isinstance(source, str | os.PathLike):
        raise ConfigError(f"a profile is a name, a path, a mapping or a Profile, not {type(source).__name__}")
    if isinstance(source, str) and re.fullmatch(r"[\w -]*", source) and not os.path.exists(source):  # noqa: PTH110
        if source in _KEY_PROFILES:
            raise ConfigError(
                f"{source!r} is a key profile, and not a profile; give it as the option keyprofile={source}"
            )
        hint = suggestion(source, SHIPPED)
        raise ConfigError(f"unknown profile {source!r}{hint}, and no such file; use {', '.join(SHIPPED)}, or a path")
    text = document.read_text(source, _MOST_BYTES)
    try:
        return _from_document(_parse(text), party)
    except ConfigError as error:
        raise ConfigError(f"{os.fspath(source)}: {error}") from None


def _parse(text: str) -> Any:
    """A large run's frequencies take the YAML reader many seconds, so their line is read as the JSON that it is."""
    if sum(map(text.count, ",[{")) > _MOST_MARKS:
        raise ConfigError(f"past the limit of {_MOST_MARKS:,} commas and opening brackets")
    before, found, last_line = text.rpartition("\nfrequencies: ")
    try:
        frequencies = json.loads(last_line) if found else None
    except (ValueError, RecursionError):
        frequencies = None
    rest = None if frequencies is None else document.parse(before)
    return {**rest, "frequencies": frequencies} if isinstance(rest, dict) else document.parse(text, _MOST_BYTES)


def _from_document(given: Any, party: str | None) -> Profile:
    if not isinstance(given, Mapping):
        raise ConfigError("a profile must be a mapping, with keys such as comparisons and thresholds")
    # Frequencies may outnumber what a document is allowed.
    changes = {
        str(key): it if key == "frequencies" else document.plain_copy(it, snake_case=False) for key, it in given.items()
    }
    party = Node(changes.get("party", party or "individual"), "party").choice(PARTIES, "party")
    base = Node(changes.pop("base", "default"), "base").choice(SHIPPED, "profile")
    shipped = _shipped(party, base).to_dict()
    if changes.get("format", shipped["format"]) != shipped["format"]:
        raise ConfigError(f"format: this version of samewise reads profiles of format {shipped['format']} only")
    if isinstance(thresholds := changes.get("thresholds"), dict):
        for threshold in Node(thresholds, "thresholds").mapping([], None).values():
            refuse_score(threshold)
    if changes.keys() == shipped.keys():
        # What a whole profile leaves out was taken out, so merging only checks its names.
        merged(shipped, Node({**changes, "guards": []}))
        return compiled(_json(changes))
    return _with_changes(shipped, changes, frozenset())


def _with_changes(whole: dict[str, Any], changes: Mapping[str, Any], switched_off: frozenset[str]) -> Profile:
    whole = merged(whole, Node(dict(changes)))
    named = {name for name, comparison in changes.get("comparisons", {}).items() if "enabled" in comparison}
    disabled = {name for name in switched_off | named if not whole["comparisons"][name]["enabled"]}
    return compiled(_json(whole), frozenset(disabled))


def _json(whole: Mapping[str, Any]) -> str:
    try:
        return json.dumps(whole, allow_nan=False)
    except (TypeError, ValueError, RecursionError):
        raise ConfigError("a profile holds only mappings, lists, text, booleans and finite numbers") from None
