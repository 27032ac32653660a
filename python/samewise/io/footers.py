"""The totals and notes that a report puts below its data."""

import re
from collections.abc import Sequence

from samewise.io.layout import Row

_MAX_FOOTER_ROWS = 10
_TOTAL = re.compile(r"(grand |sub-?)?totals?:?", re.IGNORECASE)
_FOOTNOTE = re.compile(
    r"[*©]|\(?\d[\d,]* (rows?|records?)\b|page \d|end of\b|(sources?|notes?|filters?)\s*:"
    r"|(totals?|generated|exported|printed|created|prepared|report|confidential|copyright)\b",
    re.IGNORECASE,
)


def count_footer_rows(rows: Sequence[Row]) -> int:
    """Count the rows of totals and notes that end the data `rows`, with the blank rows among them."""
    footer = 0
    are_notes: list[bool] = []
    for count, row in enumerate(reversed(rows[-_MAX_FOOTER_ROWS:]), 1):
        if not any(row) or is_totals(row):
            # A report's name, or its company's, is known for a note only by the notes around it.
            if 2 * sum(are_notes) < len(are_notes):
                break
            footer, are_notes = count, []
        elif _is_footnote(row) or (len(row) > 2 and row[0] and not any(row[1:])):
            are_notes.append(_is_footnote(row))
        else:
            break
        # A note joins the footer only below a blank row or the totals. Directly below the data, it may be a record.
    return footer if any(map(any, rows[len(rows) - footer :])) else 0


def is_totals(row: Row) -> bool:
    """Tell whether `row` is the word Total followed by nothing but numbers."""
    label, *sums = [cell.strip() for cell in row if cell.strip()] or [""]
    return len(row) > 1 and bool(_TOTAL.fullmatch(label)) and not any(map(str.isalpha, "".join(sums)))


def _is_footnote(row: Row) -> bool:
    cells = [cell.strip() for cell in row if cell.strip()]
    return 0 < len(cells) <= min(2, len(row) // 2) and bool(_FOOTNOTE.match(cells[0]))
