"""The step functions. Each takes one string and the step's parameters, and gives a string, `None` or a list."""

import re
import string
import unicodedata

from oracle import patterns
from oracle.addresses import state_code, usps_street_name, zip3
from oracle.dates import parse_date
from oracle.names import phonetic, remove_affixes
from oracle.text import JS_SPACE, WHITE_SPACE, nfc, utf16_length, utf16_slice

APOSTROPHES = "'\u2018\u2019\u201b\u02bc\uff07"
DASHES = "-\u2010\u2011\u2012\u2013\u2014\u2015\u2212\ufe58\ufe63\uff0d"
SEPARATORS = APOSTROPHES + DASHES + "&/\\_"
_CAPITALS = {"ẞ": "SS", "Æ": "AE", "Œ": "OE", "Þ": "TH", "Ł": "L", "Ø": "O", "\u0110": "D", "\u00d0": "D"}
LETTERS = _CAPITALS | {letter.lower(): spelling.lower() for letter, spelling in _CAPITALS.items()}


def trim_whitespace(value):
    return value.strip(JS_SPACE)


def squash_spaces(value):
    return re.sub(f"[{WHITE_SPACE}]+", " ", value)


def remove_non_ascii(value):
    return "".join(char for char in value if char.isascii())


def remove_punctuation(value):
    return "".join(char for char in value if char not in string.punctuation)


def remove_dashes(value):
    return value.replace("-", "")


def replace_separators_with_spaces(value):
    return "".join(" " if char in SEPARATORS else char for char in value)


def to_upper_case(value):
    return value.upper()


def to_lower_case(value):
    return value.lower()


def remove_accents(value):
    bare = (char for char in unicodedata.normalize("NFD", value) if not "\u0300" <= char <= "\u036f")
    return nfc("".join(LETTERS.get(char, char) for char in bare))


def substring(value, start=0, length=None):
    if start == 0 or length is None:
        return None
    size = utf16_length(value)
    first = start - 1 if start > 0 else max(0, size + start)
    end = first + length
    end = max(0, size + end) if end < 0 else min(end, size)
    return utf16_slice(value, first, end) or None


def pad_left(value, length, char="0"):
    return nfc(char) * (length - utf16_length(value)) + value


def null_if(text, /, value=None, values=()):
    listed = values if value is None else [value]
    return None if nfc(text) in map(nfc, listed) else text


def coalesce(value, default=None):
    """The only step that is also given `None`."""
    return nfc(default) if value is None and default is not None else value


def replace_regex(value, pattern, replacement=""):
    return patterns.replace(pattern, nfc(replacement), nfc(value))


def extract_regex(value, pattern):
    match = patterns.search(pattern, nfc(value))
    if not match:
        return None
    took_part = match.groups() and match[1] is not None
    return (match[1] if took_part else match[0]) or None


def filter_regex(value, pattern):
    return value if patterns.search(pattern, nfc(value)) else None


def split_on(value, delimiter, include_original=False):
    whole = nfc(value)
    parts = [part for part in patterns.split(delimiter, whole) if part]
    if len(parts) < 2:
        return [whole]
    return [whole, *parts] if include_original else parts


FUNCTIONS = {
    function.__name__: function
    for function in (
        coalesce,
        extract_regex,
        filter_regex,
        null_if,
        pad_left,
        parse_date,
        phonetic,
        remove_accents,
        remove_affixes,
        remove_dashes,
        remove_non_ascii,
        remove_punctuation,
        replace_regex,
        replace_separators_with_spaces,
        split_on,
        squash_spaces,
        state_code,
        substring,
        to_lower_case,
        to_upper_case,
        trim_whitespace,
        usps_street_name,
        zip3,
    )
}
