"""What a run did, in counts."""

from collections import Counter
from dataclasses import dataclass

from samewise._core import MAX_VALUE_BYTES
from samewise.standardization.cleaning import Counted
from samewise.standardization.defaults import drop_reason
from samewise.standardization.fields import Field
from samewise.standardization.findings import Finding, finding_lines
from samewise.wording import counted, printable, quoted, text_table


@dataclass(frozen=True)
class FieldSummary:
    """The four counts add up to the number of rows.

    Attributes:
        blank: Cells with nothing in them, and so no value.
        reasons: Why the others were dropped, the commonest first.
    """

    name: str
    type: str
    column: str
    kept: int
    blank: int
    dropped_by_step: int
    dropped_by_screen: int
    reasons: dict[str, int]

    @classmethod
    def of(cls, cleaned: Counted) -> "FieldSummary":
        field, tally = cleaned.field, cleaned.tally
        reasons = Counter({f"longer than {MAX_VALUE_BYTES >> 20} MiB": tally.oversized})
        for at, count in enumerate(tally.dropped_by_step):
            if count:
                reasons[step_reason(field, at)] += count
        by_step, by_screen = reasons.total(), sum(cleaned.screened.values())
        kept = tally.rows - tally.blank - by_step - by_screen
        ranked = dict((reasons + Counter(cleaned.screened)).most_common())
        return cls(field.name, field.type, field.column, kept, tally.blank, by_step, by_screen, ranked)


def step_reason(field: Field, at: int) -> str:
    step = field.steps[at]
    return drop_reason(field.type, step, field.steps[:at]) or f"step {at + 1} ({step['function']})"


@dataclass(frozen=True, repr=False)
class Summary:
    """What a run did. It prints as a table, and holds no personal values.

    Attributes:
        untouched: The columns that passed through as they were. Empty if the header looks like somebody's record.
        notes: What was inferred or could not be done.
    """

    rows: int
    fields: list[FieldSummary]
    untouched: list[str]
    notes: list[str]
    findings: list[Finding]

    def __repr__(self) -> str:
        header = ["column", "type", "kept", "blank", "dropped by a step", "by a screen", "chief reason"]
        rows: list[list[str | int]] = [
            [it.name, it.type, it.kept, it.blank, it.dropped_by_step, it.dropped_by_screen, next(iter(it.reasons), "")]
            for it in self.fields
        ]
        left_alone = [f"Left as they were: {quoted(self.untouched)}."] if self.untouched else []
        lines = [text_table(header, rows), "", f"{counted(self.rows, 'row')}.", *left_alone]
        return "\n".join([*lines, *map(printable, self.notes), *finding_lines(self.findings)])
