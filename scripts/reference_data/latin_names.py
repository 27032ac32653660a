"""Shares, genders, variants and lookalikes, as the hashed tables that lexicon/table.rs reads."""

import csv
import json
import math
import re
import struct
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache
from itertools import combinations

from xxhash import xxh3_64_intdigest

from . import lookalikes
from . import name_sources as source
from .sources import pypi

VALUE_BITS = 10
CODES_PER_HALVING = 8
CLEAR, CLEAR_WORLDWIDE, LEANING = 0.95, 0.9, 0.8
FEWEST_BIRTHS, COMMON_BIRTHS = 25, 500
# A name in its own right has this share of US births, or this many bearers in the worldwide counts.
ESTABLISHED_SHARE, ESTABLISHED_BEARERS = 5e-5, 3000
FEWEST_BEARERS, LIKE_BEARERS = 500, 32
# How far apart the shares of women are for names of two genders, such as Francis and Frances.
GENDER_GAP = 0.5
# Clear in the US, but usual for the other gender in one of the base locales.
GENDER_VARIES = {"ANDREA", "NICOLA", "SIMONE", "MICHELE", "DANIELE", "GABRIELE", "JOAN", "LAURENCE", "KARI", "CAMILLE"}
SINITIC = re.compile("[ㄅ-ㄩ姓氏¹²³]|^[一-鿿]$")


def build() -> None:
    genders = {None: 0, "M": 1, "F": 2}
    given = {
        _hash(name): _share_code(share) << 2 | genders[gender(name)]
        for name, share in source.given_shares().items()
        if source.given_counts()[name] >= FEWEST_BIRTHS
    }
    _write("given.bin", given)
    _write("family.bin", {_hash(name): _share_code(share) for name, share in source.family_shares().items()})
    spellings = (pair for pair in _wikidata_pairs() if not _lean_apart(*pair))
    pairs = [*_listed_pairs(), *_nickname_pairs(), *spellings]
    variants = {frozenset((a, b)) for a, b in pairs if a != b and not genders_differ(a, b)}
    _write_pairs("variants.bin", variants)
    _write_pairs("lookalikes.bin", set(map(frozenset, _lookalike_pairs())) - variants)


@cache
def _worldwide() -> dict[str, list[float]]:
    """Each name's number of sources, number of bearers and share of women."""
    names = json.loads((pypi("nomquamgender", "0.1.4") / "nomquamgender/name_data.json").read_text(encoding="utf-8"))
    return {name.upper(): values for name, values in names.items()}


@cache
def _female_shares_worldwide() -> dict[str, float]:
    return {name: values[2] for name, values in _worldwide().items()}


def _bearers(name: str) -> float:
    return _worldwide()[name][1] if name in _worldwide() else 0


def _is_established(name: str) -> bool:
    return source.given_shares().get(name, 0) >= ESTABLISHED_SHARE or _bearers(name) >= ESTABLISHED_BEARERS


def _are_names(a: str, b: str) -> bool:
    """A slip of a common name can happen to spell a rare one, so a rare name counts only beside another."""
    fewer, more = sorted(map(_bearers, (a, b)))
    return (_is_established(a) and _is_established(b)) or (fewer >= FEWEST_BEARERS and more <= LIKE_BEARERS * fewer)


def _lean_apart(a: str, b: str) -> bool:
    """Whether one is much more often a woman's name than the other, in the US or worldwide."""
    shares = ([share_of(a), share_of(b)] for share_of in (_female_share, _female_shares_worldwide().get))
    return _are_names(a, b) and any(None not in it and max(it) - min(it) >= GENDER_GAP for it in shares)


def _lookalike_pairs() -> Iterator[tuple[str, str]]:
    known = (
        it for it in {*_worldwide(), *source.given_shares()} if _is_established(it) or _bearers(it) >= FEWEST_BEARERS
    )
    names = {name for name in known if len(name) > 2 and name == source.letters(name)}
    yield from (pair for pair in lookalikes.extensions(names) if _lean_apart(*pair))
    for a, b in lookalikes.misspellings(names):
        sound_apart = lookalikes.vowels_differ(a, b) or lookalikes.consonant_differs(a, b)
        if _lean_apart(a, b) or (sound_apart and _are_names(a, b)):
            yield a, b


def _female_share(name: str) -> float | None:
    count = source.given_counts()[name]
    return source.births()["F"][name] / count if count else None


def gender(name: str) -> str | None:
    """The gender of nearly all US births with this name, unless the rest of the world disagrees."""
    female = _female_share(name)
    if female is None or name in GENDER_VARIES or len(name) < 3:
        return None
    worldwide = _female_shares_worldwide().get(name, female)
    if female >= CLEAR and worldwide >= CLEAR_WORLDWIDE:
        return "F"
    return "M" if 1 - female >= CLEAR and 1 - worldwide >= CLEAR_WORLDWIDE else None


def genders_differ(a: str, b: str, clear: float = CLEAR_WORLDWIDE) -> bool:
    if {gender(a), gender(b)} == {"M", "F"}:
        return True
    shares = [_female_shares_worldwide().get(name, 0.5) for name in (a, b)]
    return max(shares) >= clear and 1 - min(shares) >= clear


def _listed_pairs() -> Iterator[tuple[str, str]]:
    for group in source.listed_groups("given_standard.txt") + source.listed_groups("spellings.txt"):
        yield from combinations(group, 2)
    for short, *names in source.listed_groups("short_forms.txt"):
        yield from ((short, name) for name in names)


def _nickname_pairs() -> Iterator[tuple[str, str]]:
    standard = {name: group[0] for group in source.listed_groups("given_standard.txt") for name in group[1:]}
    with (pypi("nicknames", "1.0.1") / "nicknames/names.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            a, b = source.letters(row["name1"]), source.letters(row["name2"])
            # The source has Bill under Robert too. A short form with a standard one keeps only the names it resembles.
            strays = any(
                short in standard and short[:3] not in other and standard[short][:3] != standard.get(other, other)[:3]
                for short, other in ((a, b), (b, a))
            )
            if not strays:
                yield a, b


def _wikidata_pairs() -> Iterator[tuple[str, str]]:
    counts = source.given_counts()
    for group in source.wikidata_groups():
        # The readings of one Han character in several languages are not one person's names.
        if any(SINITIC.search(name) for name in group):
            continue
        names = [name for name in source.latin_names(group) if len(name) > 2 and name in _female_shares_worldwide()]
        for a, b in combinations(names, 2):
            rarer, commoner = sorted((counts[a], counts[b]))
            if commoner < FEWEST_BIRTHS or genders_differ(a, b, LEANING):
                continue
            # A rare name that differs only in its first letter is left to be compared as a typo.
            if a[1:] == b[1:] and rarer < COMMON_BIRTHS:
                continue
            if SequenceMatcher(None, a, b).ratio() >= (0.6 if a[0] == b[0] else 0.7):
                yield a, b


def _hash(name: str) -> int:
    return xxh3_64_intdigest(name.encode())


def _share_code(share: float) -> int:
    return min(255, round(-math.log2(share) * CODES_PER_HALVING))


def _write_pairs(file_name: str, pairs: set[frozenset[str]]) -> None:
    hashes = (sum(map(_hash, pair)) % 2**64 for pair in pairs)
    _write(file_name, {hashed: hashed % 2**VALUE_BITS for hashed in hashes})


def _write(file_name: str, values: dict[int, int]) -> None:
    slots = [0] * (2 * len(values))
    for hashed, value in sorted(values.items()):
        at = (hashed >> 32) * len(slots) >> 32
        while slots[at]:
            at = (at + 1) % len(slots)
        slots[at] = (hashed % 2**32 >> VALUE_BITS | 1) << VALUE_BITS | value
    (source.NAMES / file_name).write_bytes(struct.pack(f"<{len(slots)}I", *slots))
    print(f"{file_name}: {len(values):,} entries")
