"""Files on which a matcher could compare every row with every other, made from ordinary ones for `dedupe.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from labelled import LABEL

ID = "record_id"
LEGEND = """\
Each input is run at a tenth of its rows and at all of them. Named is whether the summary names the column at fault.
Growth is that of the time or memory before it."""


@dataclass(frozen=True)
class Case:
    title: str
    rows: int
    spoil: Callable[[pa.Table], pa.Table]
    named: str  # a column that the summary must name
    least_f1: float = 1.0

    def write(self, ordinary: Path, path: Path) -> None:
        pq.write_table(self.spoil(pq.read_table(ordinary)), path)


def replaced(table: pa.Table, name: str, column: pa.Array | pa.ChunkedArray) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, column)


def prevailing(name: str, table: pa.Table) -> pa.Table:
    value = table[name].drop_null()[0].as_py()
    values = [value if row % 10 else own for row, own in enumerate(table[name].to_pylist())]
    return replaced(table, name, pa.array(values))


def blank(table: pa.Table) -> pa.Table:
    blanks = {name: pa.repeat("", len(table)) for name in table.column_names}
    return pa.table({**blanks, ID: table[ID], LABEL: table[ID]})


def one_person(differing: str | None, table: pa.Table) -> pa.Table:
    """Repeat the first complete row. In the column `differing`, each copy has another person's value."""
    copies = replaced(table.drop_null().take([0] * len(table)), ID, table[ID])
    return copies if differing is None else replaced(copies, differing, table[differing])


CASES = (
    # Nine rows in ten lose that column's evidence, so some misses are due.
    *(
        Case(f"One {name} on 90% of rows", 500_000, partial(prevailing, name), name, least_f1=0.9)
        for name in ("phone", "last_name", "street_address")
    ),
    Case("Blank rows", 500_000, blank, "last_name"),
    Case("One person, identical", 100_000, partial(one_person, None), "last_name"),
    *(
        Case(f"One person, differing in {name}", 100_000, partial(one_person, name), "last_name")
        for name in ("phone", "email", "street_address")
    ),
)
