"""The stateless routes: a record's keys, and its matches among the caller's candidates."""

import json
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI

import samewise as sw
from samewise.matching.columns import checked_columns
from samewise.matching.options import read_options
from samewise.service import bodies, replies
from samewise.service.routing import blaming, by_size, in_thread, post

_MOST_MATCHERS = 32
# As text these would be read as YAML, whose aliases can stand for far more than a request may hold.
_STRUCTURED = ("variants", "translations")
_HOME = {"address1": "14 Alder Close", "city": "Norwich", "postalcode": "NR2 3QT"}
EXAMPLES = {
    "individual": (
        {"firstname": "Bill", "lastname": "Lund", "dob": "1975-06-21", **_HOME},
        {"id": "C17", "firstname": "William", "lastname": "Lund", "dob": "1975-06-21", **_HOME},
    ),
    "entity": ({"name": "Lund Joinery Ltd", **_HOME}, {"id": "A4", "name": "Lund Joinery Limited", **_HOME}),
    "address": ({**_HOME, "address1": "14 Alder Cl"}, {"id": "P9", **_HOME}),
}
"""For each party, a new record and a stored one that it matches."""


class Matchers:
    """A profile, compiled with each of the sets of options that were last asked for. Only the event loop uses it."""

    def __init__(self, profile: sw.Profile) -> None:
        self._profile = profile
        self._plain = sw.Matcher(profile=profile)
        self._by_options: dict[str, sw.Matcher] = {}

    async def with_options(self, options: Mapping[str, Any] | None) -> sw.Matcher:
        """`options` must be a mapping, since the library would take text for a path on the server."""
        if not options:
            return self._plain
        key = json.dumps(options)
        if (matcher := self._by_options.pop(key, None)) is None:
            matcher = await in_thread(lambda: self._compile(options))
        self._by_options[key] = matcher
        if len(self._by_options) > _MOST_MATCHERS:
            del self._by_options[next(iter(self._by_options))]
        return matcher

    def _compile(self, options: Mapping[str, Any]) -> sw.Matcher:
        with blaming("options", options):
            for name, value in read_options(options, self._profile.party).items():
                if name in _STRUCTURED and isinstance(value, str):
                    raise sw.ConfigError(f"{name}: must be a list or an object, and not text")
            return sw.Matcher(profile=self._profile, options=options)


def add_routes(app: FastAPI, profile: sw.Profile) -> None:
    matchers = Matchers(profile)
    new, stored = EXAMPLES[profile.party]

    @post(app, f"{profile.party}/match", bodies.Match, replies.Matches, {"driver": new, "candidates": [stored]})
    async def match(body: bodies.Match, size: int) -> Any:
        """Score candidates against a driver

        Returns the candidates that match or need review, best first. Nothing is stored.
        """
        matcher = await matchers.with_options(body.options)
        return {"matches": await by_size(lambda: _match(matcher, body), size)}

    @post(app, f"{profile.party}/keys", bodies.Keys, replies.Keys, {"record": new, "options": {"keyprofile": "loose"}})
    async def keys(body: bodies.Keys, size: int) -> Any:
        """Generate a record's keys

        Stored records that share a key with it are its candidates. Nothing is stored.
        """
        matcher = await matchers.with_options(body.options)
        return await by_size(lambda: _keys(matcher, body), size)


def _keys(matcher: sw.Matcher, body: bodies.Keys) -> Any:
    _check_columns(matcher, body)
    with blaming("record"):
        return matcher.keys(body.record, columns=body.columns)


def _match(matcher: sw.Matcher, body: bodies.Match) -> Any:
    _check_columns(matcher, body)
    # Named, faulty ids are refused. Inferred, they would give way to positions, which the caller would take for ids.
    id = "id" if body.id is None and any("id" in it for it in body.candidates) else body.id
    with blaming("candidates"):
        try:
            return matcher.match(body.driver, body.candidates, id=id, columns=body.columns)
        except sw.ConfigError:
            for at, record in enumerate([body.driver, *body.candidates]):
                with blaming(f"candidates[{at - 1}]" if at else "driver"):
                    matcher.match(record, [], id=id, columns=body.columns)
            raise


def _check_columns(matcher: sw.Matcher, body: bodies.Matching) -> None:
    if body.columns:
        with blaming("columns", body.columns):
            checked_columns(body.columns, matcher.party)
