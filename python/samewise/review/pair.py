"""One pair, as a reviewer sees it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import pyarrow as pa

from samewise.matching.matches import SIDES
from samewise.matching.profile import Profile
from samewise.review.queue import Groups
from samewise.review.run import Run
from samewise.synonyms import comparison_label

NO_DATA = "No data"
_MOST_OTHERS = 8
_REASONS = {
    "": "The evidence is too weak for a match, and too strong to dismiss.",
    "fits_another_equally": "One of these fits another record about as well.",
    "clusters_disagree": "These two fit, but other records of their clusters do not.",
    "better_partner": "One of these has a better partner.",
    "decided_different": "An earlier decision keeps their clusters apart.",
}


@dataclass(frozen=True, repr=False)
class Record:
    id: str
    values: list[str]


@dataclass(frozen=True, repr=False)
class End(Record):
    """One record of a pair.

    Attributes:
        others: The first few of the other records of its cluster, with those that decisions have joined to it.
        cluster_size: All of them, and itself.
    """

    others: list[Record]
    cluster_size: int


@dataclass(frozen=True)
class Comparison:
    """The rule that one comparison found, and the bits that it gives for or against a match."""

    name: str
    label: str
    rule: str
    category: str
    evidence: float


@dataclass(frozen=True, repr=False)
class Pair:
    """Two records that may be the same.

    Attributes:
        fields: What each record's `values` are.
        uncompared: The fields that matching had no data to compare for, such as a placeholder against a name.
        why: A sentence on why the run did not link them.
    """

    fields: list[str]
    uncompared: list[str]
    left: End
    right: End
    matchscore: int
    why: str
    comparisons: list[Comparison]

    @classmethod
    def of(cls, run: Run, groups: Groups, listed: Mapping[str, Any]) -> "Pair":
        left, right = (_end(run, groups, listed[f"{side}_row"]) for side in SIDES)
        names = [name.removesuffix("evidence") for name in listed if name.endswith("evidence")]
        comparisons = [
            Comparison(
                it,
                comparison_label(it),
                listed.get(f"{it}result") or "",
                listed.get(f"{it}category") or "",
                listed[f"{it}evidence"],
            )
            for it in names
        ]
        why = explained(listed["reason"], run.party)
        silent = {it.name for it in comparisons if it.category == NO_DATA and not it.evidence}
        uncompared = [field.name for field in run.fields if field.comparison in silent]
        return cls(
            [field.name for field in run.fields], uncompared, left, right, int(listed["matchscore"]), why, comparisons
        )

    def __repr__(self) -> str:
        return f"<samewise.review.Pair with a score of {self.matchscore}>"


def explained(reason: str | None, party: str) -> str:
    return _reasons(party).get(reason or "", f"The rule {reason} held them back.")


@cache
def _reasons(party: str) -> dict[str, str]:
    guards = Profile("default", party).to_dict()["guards"]
    return {**{guard["name"]: guard["because"] for guard in guards}, **_REASONS}


def _end(run: Run, groups: Groups, row: int) -> End:
    rows = pa.chunked_array(map(run.rows_in, groups.clusters_with(run.clusters[row].as_py())))
    shown = [it for it in rows[: _MOST_OTHERS + 1].to_pylist() if it != row][:_MOST_OTHERS]
    return End(
        run.id_of(row), run.values_of(row), [Record(run.id_of(it), run.values_of(it)) for it in shown], len(rows)
    )
