"""Which given names that are near in spelling are two names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Set
from functools import cache
from itertools import combinations

LONGEST_ENDING = 3
VOWELS = "AEIOUY"
LIKE_SOUNDS = ["CKQ", "CSZX", "GJ", "HJX", "BVW", "FV", "DT"]
# Endings that are silent, or that make a pet name of the same name: Sarah, Anne, Annie.
IDLE_ENDING = re.compile(r"H$|(?<=.[^AEIOU])(E|EE|EY|IE|I|Y)$")


def misspellings(names: Iterable[str]) -> set[tuple[str, str]]:
    """Pairs that are equal once one or both lose a letter, or their last vowels."""
    groups = defaultdict(set)
    for name in names:
        for key in [name, *(name[:at] + name[at + 1 :] for at in range(len(name)))]:
            groups[key].add(name)
        groups[name.rstrip(VOWELS) + "-"].add(name)
    return {pair for group in groups.values() for pair in combinations(sorted(group), 2)}


def extensions(names: Set[str]) -> set[tuple[str, str]]:
    """Pairs of which one is the other with an ending: Leon and Leonie."""
    return {(name[:-cut], name) for name in names for cut in range(1, LONGEST_ENDING + 1) if name[:-cut] in names}


@cache
def _telling_vowels(name: str) -> tuple[frozenset[str], str]:
    """The vowels of the first syllable, and the one that ends the name. Those between are spelled in many ways."""
    first = re.search(f"[{VOWELS}]+", name)
    last = IDLE_ENDING.sub("", name)[-1]
    return frozenset(first[0].replace("Y", "I") if first else ""), last if last in "AOU" else ""


def vowels_differ(a: str, b: str) -> bool:
    """True of Jon and Jan, or Diana and Diane, and not of Neil and Neal, or Darren and Darrin."""
    (first_a, last_a), (first_b, last_b) = _telling_vowels(a), _telling_vowels(b)
    return first_a.isdisjoint(first_b) or last_a != last_b


def consonant_differs(a: str, b: str) -> bool:
    """True of Ming and Ping, and not of Carim and Karim."""
    changes = [{x, y} for x, y in zip(a, b, strict=False) if x != y]
    return (
        len(a) == len(b)
        and len(changes) == 1
        and not any(changes[0] <= set(it) for it in LIKE_SOUNDS)
        and changes[0].isdisjoint(VOWELS)
    )
