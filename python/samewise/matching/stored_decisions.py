"""The decisions that come with an increment.

A store has no raw records by which to check their marks' digests. So the rest of each mark must fit it.
"""

from collections.abc import Collection, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from samewise.errors import DataError
from samewise.io.headers import named
from samewise.matching.decision_marks import MARKS
from samewise.matching.decision_rows import name_of
from samewise.matching.decisions import SCHEMA, read_marked
from samewise.matching.matches import SIDES
from samewise.synonyms import folded


def decisions_for(source: Any, id_columns: Sequence[Collection[str]]) -> pa.Table:
    """Read decisions, and refuse those whose ids name other records here.

    Args:
        id_columns: For each of the store's inputs, the names that its ids have had. Any will do if there are none.
    """
    if source is None:
        return SCHEMA.empty_table()
    marked, is_link = read_marked(source), len(id_columns) > 1
    for name, side, names in zip(MARKS, SIDES, (id_columns[0], id_columns[-1]), strict=True):
        origins = pc.unique(pc.replace_substring_regex(marked[name], ":?[^:]*$", "")).to_pylist()
        for place, _, id_column in (it.partition(":") for it in origins if it):
            if (place != side) if is_link else (place in SIDES):
                fault = f"after {'link' if place in SIDES else 'dedupe'}"
            elif names and folded(id_column) not in map(folded, names):
                fault = f"with the id column {named(id_column)}"
            else:
                continue
            raise DataError(
                f"{name_of(source)}: these decisions were made {fault}, so their ids may name other records here; "
                f"if they name the same ones, clear {' and '.join(MARKS)}"
            )
    return marked.select(SCHEMA.names)
