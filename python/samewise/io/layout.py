"""Find the table in a grid of cells: its header, its columns, and the titles and footers around it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from samewise.io.origin import Origin

Row = Sequence[str]

SAMPLE_ROWS = 200

_MAX_TITLE_ROWS = 30
_MAX_FOOTER_ROWS = 10
_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]")
_YEAR = re.compile(r"(19|20)\d\d")
_TOTAL = re.compile(r"(grand |sub-?)?totals?:?", re.IGNORECASE)
_FOOTNOTE = re.compile(
    r"[*©]|\(?\d[\d,]* (rows?|records?)\b|page \d|end of\b|(sources?|notes?|filters?)\s*:"
    r"|(totals?|generated|exported|printed|created|prepared|report|confidential|copyright)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Layout:
    """Where a table lies in its grid.

    Attributes:
        header: The index of the header row.
        columns: The name of each column that is read, by its position. The others have no header and no values.
        notes: What was skipped or named.
    """

    header: int
    columns: dict[int, str]
    notes: list[str]


def find_layout(rows: Sequence[Row], origin: Origin) -> Layout:
    """Find the header among the first `rows` of a grid, and name the columns."""
    used = [index for index, row in enumerate(rows) if _filled(row)]
    if not used:
        raise origin.error("the file is empty: it has no header row")
    header = _find_header(rows, used[:SAMPLE_ROWS], origin)
    names = [_INVISIBLE.sub("", cell).strip() for cell in rows[header]]
    _refuse_repeats(names, header, origin)

    notes = [f"Skipped {counted(header, 'row')} above the header, which is row {header + 1}."] if header else []
    columns = {}
    for position, name in enumerate(names):
        if name:
            columns[position] = name
        elif any(position < len(row) and row[position] for row in rows[header + 1 :]):
            name = f"column_{position + 1}"
            while name in names:
                name += "_"
            columns[position] = name
            notes.append(f"Column {position + 1} has no header, and is named {name}.")
    if len(columns) < len(names):
        notes.append(f"Skipped {counted(len(names) - len(columns), 'empty column')} with no header.")
    return Layout(header, columns, notes)


def count_footer_rows(rows: Sequence[Row]) -> int:
    """Count the rows of totals and notes that end the data `rows`, with any blank rows among and after them."""
    footer = 0
    found = 0
    for above in range(len(rows) - 1, -1, -1):
        row = rows[above]
        if not any(row):
            footer = len(rows) - above if found else footer
        elif found == _MAX_FOOTER_ROWS or not (is_totals(row) or _is_footnote(row)):
            break
        else:
            found += 1
            # A note counts only below a blank row or the totals: directly below the data, it may be a sparse record.
            footer = len(rows) - above if is_totals(row) and above else footer
    return footer


def is_totals(row: Row) -> bool:
    """Tell whether `row` is the word Total followed by nothing but numbers."""
    label, *sums = [cell.strip() for cell in row if cell.strip()] or [""]
    return len(row) > 1 and bool(_TOTAL.fullmatch(label)) and not any(map(str.isalpha, "".join(sums)))


def blank_row_notes(count: int) -> list[str]:
    """Report the blank rows that were skipped, if any were."""
    return [f"Skipped {counted(count, 'blank row')}."] if count else []


def counted(count: int, noun: str) -> str:
    """Return `1 row` or `1,200 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _find_header(rows: Sequence[Row], used: list[int], origin: Origin) -> int:
    """Return the first row that is about as full as those below it. In doubt, no row is taken for a title."""
    # A ragged row must not set the standard, or every row above it would pass for a title.
    usual_length = Counter(len(rows[index]) for index in reversed(used)).most_common(1)[0][0]
    fullest = max(_filled(rows[index]) for index in used if len(rows[index]) == usual_length)
    first = used[0]
    header = next((index for index in used[: _MAX_TITLE_ROWS + 1] if not _may_be_title(rows, index, fullest)), first)
    if header == first or any(map(_is_value, rows[header])):
        return first

    below = [rows[index] for index in used if index > header]
    set_apart = any(not _filled(row) for row in rows[first:header])
    heads_values = any(name and _is_value(cell) for row in below for name, cell in zip(rows[header], row, strict=False))
    under_captions = _filled(rows[header]) > 2 and all(_filled(row) == 1 for row in rows[first:header])
    if set_apart or heads_values or (under_captions and below):
        return header
    if len(rows[first]) != len(rows[header]):
        return first  # the reader reports the first row that does not fit it
    raise origin.error(
        f"cannot tell whether the header is row {first + 1} or row {header + 1}; "
        "give every column a header, or put a blank row under the title"
    )


def _may_be_title(rows: Sequence[Row], index: int, fullest: int) -> bool:
    row = rows[index]
    if _filled(row) >= fullest:
        return False
    if not row[0].strip() and row[-1].strip() and _filled(row) == len(row) - 1:
        return False  # a header over a dataframe's nameless index
    blank_below = index + 1 < len(rows) and not _filled(rows[index + 1])
    return 2 * _filled(row) <= fullest or blank_below or any(map(_is_value, row))


def _refuse_repeats(names: list[str], header: int, origin: Origin) -> None:
    for name, count in Counter(filter(None, names)).items():
        if count == 1:
            continue
        if any(map(_is_value, names)):
            raise origin.error(f"row {header + 1} looks like data, not a header; add a row of column names")
        positions = " and ".join(str(position + 1) for position, other in enumerate(names) if other == name)
        raise origin.error(f"the header {name!r} is repeated in row {header + 1} (columns {positions}); rename one")


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _is_value(cell: str) -> bool:
    """Tell whether `cell` is a number, date, code or email address, which a column's name is not. A year may be."""
    if _YEAR.fullmatch(cell.strip()):
        return False
    return "@" in cell[1:] or sum(map(str.isdigit, cell)) > sum(map(str.isalpha, cell)) + ("_" in cell) * len(cell)


def _is_footnote(row: Row) -> bool:
    filled = _filled(row)
    return 0 < 2 * filled <= len(row) and filled <= 2 and bool(_FOOTNOTE.match("".join(f"{c} " for c in row).lstrip()))
