"""Scoring clusters against labels."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from numbers import Real
from typing import Any

from samewise import _core
from samewise.errors import ConfigError
from samewise.io.frames import to_frame
from samewise.matching.columns import checked_columns, require_columns
from samewise.matching.detail import Detail
from samewise.matching.matcher import Matcher, Stages
from samewise.matching.profile import changed, compiled
from samewise.matching.summary import Summary
from samewise.wording import text_table

_THRESHOLDS = (-8, -4, -2, 4, 8, 12)


@dataclass(frozen=True)
class Score:
    """The pairs of records within the clusters made at one threshold, against the labelled pairs.

    Attributes:
        threshold: The least weight of a match, in bits.
        precision: `None` if no pair was linked, as `recall` is if none is true, and `f1` if both are.
        shared_no_key: Missed pairs that were never candidates.
        scored_too_low: The other missed pairs, including those that a guard or a tie kept apart.
    """

    threshold: float
    precision: float | None
    recall: float | None
    f1: float | None
    true_links: int
    false_links: int
    shared_no_key: int
    scored_too_low: int

    @classmethod
    def of(cls, threshold: float, found: int, true: int, correct: int, shared_no_key: int) -> "Score":
        precision, recall = correct / found if found else None, correct / true if true else None
        f1 = 2 * correct / (found + true) if found + true else None
        missed = true - correct
        return cls(threshold, precision, recall, f1, correct, found - correct, shared_no_key, missed - shared_no_key)


@dataclass(frozen=True, repr=False)
class Evaluation:
    """It prints as a table.

    Attributes:
        score: At the profile's own threshold.
        by_threshold: At every threshold, rising.
    """

    score: Score
    by_threshold: list[Score]
    summary: Summary
    _detail: Detail = field(compare=False)

    def to_json(self) -> str:
        return json.dumps({**asdict(self.score), "by_threshold": list(map(asdict, self.by_threshold))}, indent=2) + "\n"

    def __repr__(self) -> str:
        header = ["threshold", "precision", "recall", "F1", "true links", "false links"]
        rows: list[list[str | int]] = [
            [
                f"{it.threshold:g}{' (profile)' * (it is self.score)}",
                *("-" if share is None else f"{share:.4f}" for share in (it.precision, it.recall, it.f1)),
                *(it.true_links, it.false_links, it.shared_no_key, it.scored_too_low),
            ]
            for it in self.by_threshold
        ]
        return text_table([*header, "shared no key", "scored too low"], rows)

    def _repr_html_(self) -> str:
        from samewise.report import notebook_html

        return notebook_html(self)


def evaluation_of(
    matcher: Matcher,
    tables: Sequence[Any],
    truth: str | None,
    labels: Any,
    thresholds: Sequence[float] | None,
    one_to_one: bool,
    id: Any,
    columns: Any,
    threads: int | None,
    stages: Stages | None,
) -> Evaluation:
    # Deferred, because it imports pyarrow.compute.
    from samewise.matching.labels import read_labels

    if truth is None and labels is None:
        raise ConfigError("give the labels: a column with --truth, or a file with --labels")
    if one_to_one and len(tables) == 1:
        raise ConfigError("one-to-one needs two inputs")
    wanted = _checked_thresholds(_THRESHOLDS if thresholds is None else thresholds)
    frames = [to_frame(table).loaded() for table in tables]
    if truth is not None and labels is None:
        for frame in frames:
            require_columns([truth], frame.readable_names)
        columns = _hiding(truth, columns, matcher.party)
    inputs = matcher._inputs(frames, id, columns, threads)
    known, notes = read_labels(inputs, truth, labels)

    start = stages or (lambda _: None)
    start("preparing")
    prepared = matcher._prepare(inputs, threads)
    start("matching")
    outcome = _core.Outcome(prepared, None, [], one_to_one, matcher._calibrates, threads)
    start("scoring")
    profile = compiled(outcome.profile_json())
    own = profile.to_dict()["thresholds"]
    score = Score.of(own["match"], *outcome.score(known, threads))
    summary, detail = Summary.of(inputs, outcome, threads, notes), Detail.of(inputs, outcome)
    others = sorted(wanted - {own["match"]})
    moved = [changed(profile, {"thresholds": {"match": threshold}})._matcher for threshold in others]
    counts = outcome.scores_under(moved, one_to_one, known, threads)
    scores = [score, *(Score.of(threshold, *it) for threshold, it in zip(others, counts, strict=True))]
    return Evaluation(score, sorted(scores, key=lambda it: it.threshold), summary, detail)


def _checked_thresholds(thresholds: Any) -> set[float]:
    listed = list(thresholds) if isinstance(thresholds, Iterable) else [thresholds]
    if not all(isinstance(it, Real) and math.isfinite(it) for it in listed):
        raise ConfigError("thresholds must be finite numbers, in bits")
    return set(map(float, listed))


def _hiding(truth: str, columns: Any, party: str) -> Any:
    if isinstance(columns, list | tuple):
        return [_hiding(truth, it, party) for it in columns]
    return {**checked_columns(columns, party), truth: None}
