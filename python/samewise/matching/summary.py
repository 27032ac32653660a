"""What a run did, in counts."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields

from samewise import _core
from samewise.io.headers import look_like_data
from samewise.matching.inputs import Input
from samewise.matching.notes import input_notes, run_notes
from samewise.wording import counted, printable, quoted, text_table


@dataclass(frozen=True, repr=False)
class InputSummary:
    """How one table was read.

    Attributes:
        id: The column of ids, or `None` for row numbers.
        columns: The attribute of each column that was matched on.
        unused: The other columns. Empty if the header looks like somebody's record.
        day_first: For each column of dates whose values tell, whether the day comes before the month.
    """

    label: str
    rows: int
    id: str | None
    columns: dict[str, str]
    unused: list[str]
    day_first: dict[str, bool]

    @classmethod
    def of(cls, table: Input) -> "InputSummary":
        names = [] if look_like_data(table.frame.names) else table.frame.names
        unused = [name for name in names if name not in table.columns and name != table.id_column]
        return cls(table.label, table.rows, table.id_column, dict(table.columns), unused, dict(table.day_first))

    def __repr__(self) -> str:
        order = {None: "", True: " (day first)", False: " (month first)"}
        rows = [[name, it + order[self.day_first.get(name)]] for name, it in self.columns.items()]
        ids = "their numbers from 0" if self.id is None else repr(self.id)
        heading = printable(f"{self.label.capitalize()} has {counted(self.rows, 'row')}, known by {ids}.")
        unused = [f"Not used: {quoted(self.unused)}."] if self.unused else []
        return "\n".join([heading, text_table(["column", "read as"], rows), *unused, ""])


@dataclass(frozen=True, repr=False)
class Summary:
    """What a run did. It prints as a report, and holds no personal values.

    Attributes:
        distinct_records: The rows that differ once they are prepared.
        blank_rows: Rows with no usable value. Each is a cluster of its own.
        linked_pairs: The listed pairs that are in one cluster.
        review_pairs: The listed pairs that are not, and need a person's decision.
        ties: Of those, the pairs with a record that fits another about equally.
        households: False if almost no relatives were found, so that the guards for them were lifted.
        notes: Sentences on what is unusual in the input.
    """

    inputs: list[InputSummary]
    rows: int
    distinct_records: int
    blank_rows: int
    compared_pairs: int
    clusters: int
    largest_cluster: int
    linked_pairs: int
    review_pairs: int
    ties: int
    households: bool
    notes: list[str]

    @classmethod
    def of(
        cls, inputs: Sequence[Input], outcome: _core.Outcome, threads: int | None, notes: Sequence[str] = ()
    ) -> "Summary":
        counts = json.loads(outcome.summary_json())
        notes = [*input_notes(inputs, threads), *run_notes(inputs, counts), *notes]
        named = {field.name: counts[field.name] for field in fields(cls) if field.name not in ("inputs", "notes")}
        return cls(list(map(InputSummary.of, inputs)), notes=notes, **named)

    def __repr__(self) -> str:
        ties = f", {self.ties:,} of them for a tie" if self.ties else ""
        largest = f" of up to {self.largest_cluster:,}" if self.rows else ""
        lines = [
            f"{counted(self.rows, 'row')} in {counted(self.clusters, 'cluster')}{largest}.",
            f"{counted(self.compared_pairs, 'pair')} compared, {self.linked_pairs:,} linked, "
            f"{self.review_pairs:,} left for review{ties}.",
        ]
        return "\n".join([*map(repr, self.inputs), *lines, *map(printable, self.notes)])
