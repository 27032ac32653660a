"""Refuse JSON Lines whose table would be out of all proportion to its text, before that table is built."""

import re
from itertools import accumulate
from typing import NamedTuple

from samewise.io.limits import MAX_COLUMNS, TOO_MANY_COLUMNS
from samewise.io.origin import Origin

_MAX_DEPTH = 64
_FREE_CELLS = 30_000_000
_CELLS_PER_BYTE = 8
_PIECE_BYTES = 1 << 20

_CHARACTERS = rb'(?:[^"\\\n]++|\\.)*+'
_KEY = re.compile(rb'[{,]\s*+"(%b)"\s*+:' % _CHARACTERS)
_STRING = re.compile(rb'"%b"?' % _CHARACTERS)
_STEPS = {**dict.fromkeys(b"[{", 1), **dict.fromkeys(b"]}", -1)}
_NOT_OPENING = bytes(set(range(256)) - set(b"[{\n"))
_NOT_BRACKETS = bytes(set(range(256)) - set(_STEPS))
_AS_SQUARE = bytes.maketrans(b"{", b"[")


class Lines(NamedTuple):
    """Whole lines of a file, with the number above them and their own."""

    data: bytes
    above: int
    length: int


def check_depth(lines: Lines, origin: Origin) -> None:
    """Arrow's parser recurses with no limit of its own."""
    if b"[" * (_MAX_DEPTH + 1) not in lines.data.translate(_AS_SQUARE, _NOT_OPENING):
        return
    for row, line in enumerate(lines.data.split(b"\n"), lines.above + 1):
        brackets = _STRING.sub(b"", line).translate(None, _NOT_BRACKETS)
        if max(accumulate(map(_STEPS.__getitem__, brackets)), default=0) > _MAX_DEPTH:
            raise origin.error(f"row {row} is nested deeper than the limit of {_MAX_DEPTH} levels")


def check_keys(text: bytes, lines: Lines, origin: Origin) -> None:
    """Each of `lines` gets a cell for every key in `text`, at any depth."""
    keys: set[bytes] = set()
    start = 0
    while start < len(text) and len(keys) <= MAX_COLUMNS:
        end = text.find(b"\n", start + _PIECE_BYTES) + 1 or len(text)
        keys.update(_KEY.findall(text, start, end))
        start = end
    check_cells(len(keys), lines.length, len(lines.data), origin)


def check_cells(keys: int, rows: int, size: int, origin: Origin) -> None:
    advice = "a key should name a column, and not hold a value"
    if keys > MAX_COLUMNS:
        raise origin.error(f"it {TOO_MANY_COLUMNS}; {advice}")
    if keys * rows > _FREE_CELLS + _CELLS_PER_BYTE * size:
        raise origin.error(
            f"{keys:,} keys on {rows:,} rows are past the limit of {_FREE_CELLS:,} cells "
            f"plus {_CELLS_PER_BYTE} for each byte; {advice}"
        )
