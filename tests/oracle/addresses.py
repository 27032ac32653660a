"""The steps for addresses: `zip3`, `state_code` and `usps_street_name`."""

import re
from collections import namedtuple

from oracle.data import DIRECTIONALS, STATES, STREET_SUFFIXES
from oracle.text import WHITE_SPACE, ascii_upper, words

Row = namedtuple("Row", "name abbreviation")

STATE_CODES = {form: code for code, names in STATES for form in [code, *names.split(", ")]}
DIRECTIONAL_ROWS = {form: Row(*row) for row in DIRECTIONALS for form in row}
# Reversed, so that the first row to list a form has it.
SUFFIX_ROWS = {
    form: Row(name, abbreviation)
    for name, forms, abbreviation in reversed(STREET_SUFFIXES)
    for form in [name, *forms.split(", "), abbreviation]
}


def zip3(value):
    return value[:3] if re.fullmatch("[0-9]{5}", value) else None


def state_code(value):
    return STATE_CODES.get(value.upper())


def directional(word):
    return DIRECTIONAL_ROWS.get(ascii_upper(word))


def suffix(word):
    return SUFFIX_ROWS.get(ascii_upper(word))


def combined(first, second):
    """The two-letter directional that two words make, if they make one."""
    rows = directional(first), directional(second)
    if all(rows) and rows[0].name in ("NORTH", "SOUTH") and rows[1].name in ("EAST", "WEST"):
        return rows[0].abbreviation + rows[1].abbreviation
    return None


def spelled_out(word):
    row = directional(word) or suffix(word)
    return row.name if row else word


def usps_street_name(value):
    name = words(value, WHITE_SPACE)
    if len(name) >= 2 and (pair := combined(*name[:2])):
        name[:2] = [pair]
    if len(name) >= 3 and (pair := combined(*name[-2:])):
        name[-2:] = [pair]

    def take(position, lookup):
        return [lookup(name.pop(position)).abbreviation] if len(name) >= 2 and lookup(name[position]) else []

    postdirectional = take(-1, directional)
    street_suffix = take(-1, suffix)
    predirectional = take(0, directional)

    if len(name) == 1 or (predirectional and directional(name[0])):
        name[0] = spelled_out(name[0])
    if len(name) > 1 and street_suffix:
        name[-1] = spelled_out(name[-1])
    return " ".join(predirectional + name + street_suffix + postdirectional)
