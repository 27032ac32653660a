"""Find the table in a grid of cells: its header, below any titles, and its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from samewise.io.headers import is_value, look_like_data, tidy_header
from samewise.io.limits import MAX_COLUMNS, TOO_MANY_COLUMNS
from samewise.io.origin import Origin
from samewise.wording import counted

Row = Sequence[str]

SAMPLE_ROWS = 200

_MAX_TITLE_ROWS = 30
_CAPTION = re.compile(r"^# *\w|^sep=|:( |$)")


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
    used = list(islice((index for index, row in enumerate(rows) if _filled(row)), SAMPLE_ROWS))
    if not used:
        raise origin.error("the file is empty: it has no header row")
    if wide := next((index + 1 for index in used if len(rows[index]) > MAX_COLUMNS), None):
        raise origin.error(f"row {wide} {TOO_MANY_COLUMNS}")
    header = _find_header(rows, used, origin)
    names = [tidy_header(cell) for cell in rows[header]]
    if not any(names):
        raise origin.error(f"row {header + 1} names no column")
    _refuse_repeats(names, header, origin)

    notes = [f"Skipped {counted(header, 'row')} above the header, which is row {header + 1}."] if header else []
    columns = {}
    taken, body = set(names), rows[header + 1 :]
    for position, name in enumerate(names):
        if name:
            columns[position] = name
        elif any(position < len(row) and row[position] for row in body):
            name = f"column_{position + 1}"
            while name in taken:
                name += "_"
            columns[position] = name
            notes.append(f"Column {position + 1} has no header, and is named {name}.")
    if len(columns) < len(names):
        notes.append(f"Skipped {counted(len(names) - len(columns), 'empty column')} with no header.")
    return Layout(header, columns, notes)


def skipped_row_notes(blanks: int, repeats: int) -> list[str]:
    """Report the rows below the header that were skipped, if any were."""
    blank = [f"Skipped {counted(blanks, 'blank row')}."] if blanks else []
    return blank + ([f"Skipped {counted(repeats, 'repeat')} of the header row."] if repeats else [])


def _find_header(rows: Sequence[Row], used: list[int], origin: Origin) -> int:
    """Return the first row that is about as full as those below it. In doubt, no row is taken for a title."""
    # A ragged row must not set the standard, or every row above it would pass for a title.
    usual_length = Counter(len(rows[index]) for index in reversed(used)).most_common(1)[0][0]
    fullest = max(_filled(rows[index]) for index in used if len(rows[index]) == usual_length)
    first = used[0]
    header = next((index for index in used[: _MAX_TITLE_ROWS + 1] if not _may_be_title(rows[index], fullest)), first)
    if header == first:
        return first

    titles, names, below = rows[first:header], rows[header], [rows[index] for index in used if index > header]
    heads_values = any(
        name and is_value(cell) and not is_value(name) for row in below for name, cell in zip(names, row, strict=False)
    )
    if any(map(is_value, names)):
        if not heads_values:
            return first  # the fuller row is data, under a header with gaps or too few cells
    elif (
        heads_values
        or any(not _filled(row) for row in titles)
        or all(map(_is_caption, titles))
        or (below and _filled(names) > 2 and all(_filled(row) == 1 for row in titles))
    ):
        return header
    if len(rows[first]) != len(names):
        return first  # the reader reports the first row that does not fit it
    raise origin.error(
        f"cannot tell whether the header is row {first + 1} or row {header + 1}; "
        "give every column a header, and remove any title above them"
    )


def _may_be_title(row: Row, fullest: int) -> bool:
    filled = _filled(row)
    over_nameless_index = not row[0].strip() and filled == len(row) - 1  # as pandas and R write a header
    if filled >= fullest or over_nameless_index:
        return False
    return 2 * filled <= fullest or _is_caption(row) or any(map(is_value, row))


def _is_caption(row: Row) -> bool:
    """Tell whether `row` reads like `# Clients`, `Exported: Monday` or Excel's `sep=;`."""
    return bool(_CAPTION.search(next(cell for cell in row if cell.strip())))


def _refuse_repeats(names: list[str], header: int, origin: Origin) -> None:
    for name, count in Counter(filter(None, names)).items():
        if count == 1:
            continue
        if look_like_data(names):
            raise origin.error(f"row {header + 1} looks like data, not a header; add a row of column names")
        positions = " and ".join(str(position + 1) for position, other in enumerate(names) if other == name)
        raise origin.error(f"the header {name!r} is repeated in row {header + 1} (columns {positions}); rename one")


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())
