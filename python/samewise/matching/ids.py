"""The ids by which records are known."""

import pyarrow as pa

from samewise import _core
from samewise.io.text import as_text
from samewise.matching.arrays import text
from samewise.synonyms import is_identifier
from samewise.wording import counted

_ROWS_SHOWN = 5


def id_faults(column: pa.ChunkedArray, threads: int | None = 1) -> str:
    """Describe the missing and repeated ids, if there are any."""
    faults = zip(("missing id", "repeated id"), _core.id_faults(as_text(column), _ROWS_SHOWN, threads), strict=True)
    return " and ".join(
        f"{counted(count, fault)} (row{'s' * (count > 1)} {', '.join(str(row + 1) for row in rows)}"
        f"{', ...' * (count > len(rows))}, counting from 1)"
        for fault, (count, rows) in faults
        if count
    )


def rows_of(ids: pa.ChunkedArray, among: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return the position of each id, or null. Ids are compared as text, since a CSV file has lost their types."""
    import pyarrow.compute as pc

    return pc.index_in(text(ids), value_set=text(among), skip_nulls=True)


def is_own_id(name: str) -> bool:
    return is_identifier(name) and not name.startswith("cluster_id")
