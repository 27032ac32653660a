"""What will silently cost matches."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from samewise.standardization.watches import MANY_LINES
from samewise.wording import printable


@dataclass(frozen=True)
class Finding:
    """One thing that will cost matches. It holds no personal values.

    Attributes:
        kind: A fixed name, such as `ambiguous_dates`. `docs/findings.md` lists them.
        count: The cells that it concerns.
    """

    kind: str
    column: str
    count: int
    message: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.column!r}: {self.message}. {self.remedy}."


@dataclass(frozen=True)
class Scope:
    """What an output uses of its input. A fault in the rest costs no matches, and is no finding.

    Attributes:
        fields: The names of the fields that it reads.
        columns: The columns that it passes through.
        types: Those that it could read, if a column were given one.
    """

    fields: Collection[str]
    columns: Collection[str]
    types: Collection[str]


def concerns_every_column(finding: Finding) -> bool:
    """Rows that a cell has swallowed are lost to all."""
    return finding.kind == MANY_LINES.kind


def finding_lines(findings: Sequence[Finding]) -> list[str]:
    return ["", "These will cost matches:", *(printable(f"- {finding}") for finding in findings)] if findings else []
