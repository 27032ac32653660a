"""Score the name-only profile on labelled pairs of names, beside RapidFuzz. `accuracy.py` runs this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import labelled
import pyarrow.parquet as pq
import samewise as sw
import timing
from labelled import LABEL, SOURCE, Score
from rapidfuzz import fuzz, utils

NAME = "opensanctions_name_pairs"
NAME_ATTRIBUTES = {"individual": "fullname", "entity": "name"}
PARTS = {"All": (0, 1), "Even, used in development": (0,), "Odd, not used": (1,)}
LEGEND = f"""\
The name-only profile on {NAME}, firing on `match`. A label says that a screening tool should fire,
and some are model-labelled. RapidFuzz is the token-sort ratio of the names in lower case without punctuation, at the
threshold that is best for the pairs of that row."""


@dataclass(frozen=True)
class Pair:
    number: int
    should_fire: bool
    fires: bool
    similarity: float


def judged_pairs() -> list[Pair]:
    table = pq.read_table(labelled.shared(f"datasets/{NAME}.parquet"))
    rows = table.sort_by([("pair_id", "ascending"), (SOURCE, "ascending")]).to_pylist()
    matchers = {party: sw.Matcher(party, "name-only") for party in NAME_ATTRIBUTES}
    pairs = []
    for left, right in zip(rows[::2], rows[1::2], strict=True):
        party = "individual" if left["schema"] == "Person" else "entity"
        result = matchers[party].compare(*({NAME_ATTRIBUTES[party]: row["name"]} for row in (left, right)))
        similarity = fuzz.token_sort_ratio(left["name"], right["name"], processor=utils.default_process)
        number = int(left["pair_id"].removeprefix("p"))
        pairs.append(Pair(number, left[LABEL] == right[LABEL], result["decision"] == "match", similarity))
    return pairs


def score(pairs: Sequence[Pair], fires: Callable[[Pair], bool]) -> Score:
    fired = [pair.should_fire for pair in pairs if fires(pair)]
    return Score(len(fired), sum(pair.should_fire for pair in pairs), sum(fired))


def best_baseline(pairs: Sequence[Pair]) -> tuple[float, Score]:
    def at(threshold: float) -> Score:
        return score(pairs, lambda pair: pair.similarity >= threshold)

    best = max(sorted({pair.similarity for pair in pairs}), key=lambda threshold: at(threshold).f1)
    return best, at(best)


def report() -> list[str]:
    """Print both sides' scores, and return the parts on which ours is not ahead."""
    print(f"\n{LEGEND}\n")
    widths = [25, 5, 17, 9, 6, 6]
    timing.print_header(["Pairs", "Count", "Matcher", "Precision", "Recall", "F1"], widths)
    every_pair, missed = judged_pairs(), []
    for part, remainders in PARTS.items():
        pairs = [pair for pair in every_pair if pair.number % 2 in remainders]
        ours = score(pairs, lambda pair: pair.fires)
        threshold, theirs = best_baseline(pairs)
        timing.print_row([part, len(pairs), "samewise", *ours.cells()], widths)
        timing.print_row([part, len(pairs), f"RapidFuzz at {threshold:.1f}", *theirs.cells()], widths)
        if ours.f1 <= theirs.f1:
            missed.append(f"name pairs ({part.lower()})")
    return missed
