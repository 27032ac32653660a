"""What will silently cost matches."""

from collections.abc import Sequence
from dataclasses import dataclass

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


def finding_lines(findings: Sequence[Finding]) -> list[str]:
    return ["", "These will cost matches:", *(printable(f"- {finding}") for finding in findings)] if findings else []
