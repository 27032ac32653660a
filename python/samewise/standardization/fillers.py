"""One value that fills too much of a column. It is noticed in a sample, and only then counted."""

from collections import Counter
from dataclasses import dataclass
from dataclasses import field as default

import pyarrow as pa

from samewise.io.literals import text_scalar
from samewise.standardization.findings import Finding
from samewise.standardization.totals import Total
from samewise.wording import counted

# The share of a column past which one value is implausible, if it also stands far above the next few.
_SHARES = {
    **dict.fromkeys(["date_of_birth", "ssn", "phone_number", "email_address"], 0.01),
    **dict.fromkeys(["first_name", "last_name"], 0.08),
    "street_name": 0.15,
}
_FEWEST = 10
_LEAD = 5


@dataclass
class Suspect:
    """A value that may be a filler, and its count in the parts that it has been shown."""

    total: Total
    value: str = default(repr=False)
    count: int = 0
    first_row: int | None = None
    rows: int = 0

    def count_in(self, values: pa.ChunkedArray) -> None:
        # Deferred, because few runs have a suspect.
        import pyarrow.compute as pc

        value = text_scalar(self.value)
        count = pc.sum(pc.equal(values, value), min_count=0).as_py()
        if count and self.first_row is None:
            self.first_row = self.rows + values.index(value).as_py()
        self.count += count
        self.rows += len(values)

    def findings(self) -> list[Finding]:
        field = self.total.field
        if self.first_row is None or self.count < _SHARES[field.type] * self.total.filled:
            return []
        records = counted(self.count, "record")
        message = f"{records} with one value that is on no placeholder list, first in record {self.first_row + 1:,}"
        remedy = "If it is a filler, add it to the field's last null_if in a saved plan"
        return [Finding("frequent_filler", field.column, self.count, message, remedy)]


def suspect_in(total: Total) -> Suspect | None:
    kind = total.field.type
    if kind not in _SHARES or not pa.types.is_string((values := total.filler_sample.values()).type):
        return None
    sample = list(filter(None, values.to_pylist()))
    # 1 January is a filler that the specification already keeps out of the keys.
    ranked = Counter(it for it in sample if kind != "date_of_birth" or not it.endswith("0101")).most_common(5)
    if not ranked or ranked[0][1] < max(_FEWEST, _SHARES[kind] * len(sample)):
        return None
    if len(ranked) > 1 and ranked[0][1] < _LEAD * ranked[-1][1]:
        return None
    return Suspect(total, ranked[0][0])
