"""Choose the delimiter of a text table."""

import re
from itertools import dropwhile, islice

from samewise.io.origin import Origin

_NAMES = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "pipes"}
_SAMPLE_BYTES = 1 << 17
_SAMPLE_LINES = 50
_SAMPLE_LINE_LENGTH = 500
_QUOTED_CELL = re.compile(r'(?<![^,\t;|\r\n])"(?:[^"]++|"")*+(?:"|\Z)')
_LINE = re.compile(r"[^\r\n]+")


def detect_delimiter(sample: bytes, usual: str, origin: Origin) -> str:
    """Choose among comma, tab, semicolon and pipe. `usual` is the extension's own, which a single column gets."""
    text = sample[:_SAMPLE_BYTES].decode(errors="replace")
    candidates = _candidates(_first_lines(_QUOTED_CELL.sub("_", text)))
    if usual == "\t" and usual in candidates:
        return usual
    if len(candidates) < 2:
        return candidates[0] if candidates else usual

    from clevercsv import Detector

    lines = [line[:_SAMPLE_LINE_LENGTH] for line in _first_lines(text)]
    dialect = Detector().detect("\n".join(lines), delimiters=candidates)
    if dialect is None or dialect.delimiter not in candidates:
        choices = " or ".join(_NAMES[character] for character in candidates)
        raise origin.error(f"cannot tell whether {choices} separate the cells; say which with --delimiter")
    return str(dialect.delimiter)


def delimiter_notes(delimiter: str) -> list[str]:
    """Name the delimiter, unless it is the comma."""
    return [] if delimiter == "," else [f"Cells are separated by {_NAMES.get(delimiter, repr(delimiter))}."]


def _first_lines(text: str) -> list[str]:
    return [line[0] for line in islice(_LINE.finditer(text), _SAMPLE_LINES)]


def _candidates(rows: list[str]) -> list[str]:
    """List the characters that could be the delimiter, so that the library is asked only when there is a choice."""
    # A delimiter is in every row; or, under a title or among ragged rows, in most; or at least in the header.
    return (
        [character for character in _NAMES if rows and all(character in row for row in rows)]
        or [character for character in _NAMES if _recurs(character, rows)]
        or [character for character in _NAMES if rows and character in rows[0]]
    )


def _recurs(character: str, rows: list[str]) -> bool:
    from_first_use = list(dropwhile(lambda row: character not in row, rows))
    return sum(character in row for row in from_first_use) > max(1, len(from_first_use) // 2)
