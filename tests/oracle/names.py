"""The steps for personal names: `remove_affixes` and `phonetic`."""

from oracle.data import SUFFIXES, TITLES
from oracle.text import JS_SPACE, ascii_upper, is_letter_or_number, words

TITLE_WORDS = {title.upper() + end for title in TITLES for end in ("", ".")}
SUFFIX_WORDS = {suffix.upper() + end for suffix in SUFFIXES for end in ("", ".", ",", ".,")}
SOUNDS = {"BFPV": "1", "CGJKQSXZ": "2", "DT": "3", "L": "4", "MN": "5", "R": "6", "AEIOUYHW": ""}
SOUNDEX_DIGITS = {letter: digit for letters, digit in SOUNDS.items() for letter in letters}


def count_words(parts):
    return sum(any(map(is_letter_or_number, part)) for part in parts)


def without_joined_title(word):
    head, _, rest = word.partition(".")
    is_title = ascii_upper(head.replace("ſ", "s")) in TITLE_WORDS
    return rest if is_title and rest and is_letter_or_number(rest[0]) else word


def remove_affixes(value):
    parts = words(value, JS_SPACE)
    while count_words(parts) >= 2 and ascii_upper(parts[0]) in TITLE_WORDS:
        del parts[0]
    if parts:
        parts[0] = without_joined_title(parts[0])
    while count_words(parts) >= 2 and ascii_upper(parts[-1]) in SUFFIX_WORDS:
        del parts[-1]
    return " ".join(parts)


def phonetic(value, algorithm="soundex"):
    letters = [char for char in value.upper() if "A" <= char <= "Z"]
    if not letters:
        return None
    code, previous = letters[0], SOUNDEX_DIGITS[letters[0]]
    for letter in letters[1:]:
        if letter in "HW":
            continue
        if SOUNDEX_DIGITS[letter] != previous:
            code += SOUNDEX_DIGITS[letter]
        previous = SOUNDEX_DIGITS[letter]
    return (code + "000")[:4]
