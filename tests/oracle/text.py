"""The notions of whitespace, letter, case and length that the steps share."""

import re
import string
import unicodedata

_SPACES = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
JS_SPACE = _SPACES + "\ufeff"
WHITE_SPACE = _SPACES + "\x85"

_ASCII_UPPER = str.maketrans(string.ascii_lowercase, string.ascii_uppercase)


def nfc(value):
    return unicodedata.normalize("NFC", value)


def words(value, spaces):
    return re.findall(f"[^{spaces}]+", value)


def is_letter_or_number(char):
    return unicodedata.category(char)[0] in "LN"


def ascii_upper(value):
    return value.translate(_ASCII_UPPER)


def utf16_length(value):
    return len(value.encode("utf-16-le")) // 2


def utf16_slice(value, start, end):
    """Units `start` to `end`. Half of a surrogate pair becomes U+FFFD."""
    units = value.encode("utf-16-le")[2 * start : 2 * end]
    return units.decode("utf-16-le", errors="replace")
