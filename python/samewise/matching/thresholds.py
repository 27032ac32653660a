"""Telling a threshold, which is a weight, from a `matchscore` that was given in its place."""

from samewise.document import Node

# A score passes 99 at 10 bits, so nobody means so many bits. More than 100 is plainly not a score.
_SCORES = (40, 100)


def refuse_score(threshold: Node) -> None:
    if isinstance(threshold.value, int | float) and _SCORES[0] <= threshold.value <= _SCORES[1]:
        threshold.refuse(
            f"a threshold is a weight in bits, and {threshold.value:g} looks like a matchscore; "
            "for a score of 80 give -2, for 90 give 1, for 95 give 4, and for 99 give 10"
        )
