"""Small pieces of the sentences that errors and summaries are made of."""

from collections.abc import Iterable, Sequence

_MOST_LISTED = 40
_LONGEST_COMPARED = 200


def quoted(names: Iterable[str]) -> str:
    """List names for a message, with control characters escaped and a long list cut short."""
    shown = [repr(name) for name in names]
    rest = f" and {len(shown) - _MOST_LISTED} more" if len(shown) > _MOST_LISTED else ""
    return ", ".join(shown[:_MOST_LISTED]) + rest


def suggestion(name: str, known: Iterable[str], cutoff: float = 0.7) -> str:
    """Return ` (did you mean ...?)` for the nearest known name, or nothing if none is near enough to be a slip."""
    from difflib import get_close_matches

    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(name[:_LONGEST_COMPARED].casefold(), by_folded, n=1, cutoff=cutoff)
    return f" (did you mean {by_folded[nearest[0]]!r}?)" if nearest else ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """Escape what a terminal would act on. Headers come from files that other people wrote."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def text_table(header: Sequence[str], rows: Iterable[Sequence[str | int]]) -> str:
    """Lay out rows in columns, with numbers to the right."""
    body = list(rows)
    numeric = [any(isinstance(row[at], int) for row in body) for at in range(len(header))]
    lines = [[f"{cell:,}" if isinstance(cell, int) else printable(cell) for cell in row] for row in [header, *body]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligns = [str.rjust if right else str.ljust for right in numeric]
    return "\n".join(
        "  ".join(align(cell, width) for cell, align, width in zip(line, aligns, widths, strict=True)).rstrip()
        for line in lines
    )
