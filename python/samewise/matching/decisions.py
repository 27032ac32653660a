"""A reviewer's decisions that two records are the same or different, and the file that keeps them."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from samewise.errors import DataError
from samewise.io import write_parts
from samewise.io.formats import Format, StrPath, format_of
from samewise.io.frames import Frame, to_frame
from samewise.io.headers import describe_columns
from samewise.matching.arrays import are_missing, text
from samewise.matching.decision_marks import CHECK, MARKS, ROW, checks, records_in, require_fit
from samewise.matching.decision_marks import ENDS as ENDS
from samewise.matching.decision_rows import name_of, refuse_rows
from samewise.matching.ids import rows_of
from samewise.matching.inputs import Input, require_ids
from samewise.synonyms import folded
from samewise.wording import counted

FORMAT = 1
SCHEMA = pa.schema({"left_id": pa.large_string(), "right_id": pa.large_string(), "same": pa.bool_()})
MARKED = pa.schema([*SCHEMA, *((name, pa.large_string()) for name in MARKS)])
_VERSION_COLUMN = "samewise_decisions"
FILE_COLUMNS = [*ENDS, "decision", *MARKS, CHECK, _VERSION_COLUMN]
_VERDICT_COLUMNS = ("decision", "label", "match", "is_match", "same")
_SAME = ["same", "s", "yes", "y", "true", "1", "1.0", "match"]
_DIFFERENT = ["different", "d", "no", "n", "false", "0", "0.0", "no_match"]
_UNDECIDED = ["", "skip", "?", "unsure", "review"]


def read_decisions(source: Any) -> pa.Table:
    """Return the decided pairs of a file or a table, in `SCHEMA`. Rows without a decision are passed over."""
    return read_marked(source).select(SCHEMA.names)


def read_marked(source: Any) -> pa.Table:
    """As `read_decisions`, in `MARKED` and with each one's `ROW`."""
    frame = to_frame([] if has_no_lines(source) else source).loaded()
    if not frame.names:
        return MARKED.empty_table().append_column(ROW, pa.array([], pa.int64()))
    ends, verdict = [column_named(frame, [end]) for end in ENDS], verdict_column(frame)
    if verdict is None or None in ends:
        needs = "decisions need left_id, right_id and decision"
        raise DataError(f"{name_of(source)}: {needs}; {describe_columns(frame.names)}")
    return decided_pairs(frame, [str(end) for end in ends], verdict, source)


def has_no_lines(source: Any) -> bool:
    """JSON Lines has no header, so a review with no decisions leaves what any other reader refuses as empty."""
    if isinstance(source, str | os.PathLike) and format_of(source) is Format.JSON_LINES and Path(source).is_file():
        with suppress(OSError), pa.input_stream(os.fspath(source)) as stream:  # the reader explains a fault
            return not stream.read(1)
    return False


def decided_pairs(frame: Frame, ends: Sequence[str], verdict: str, source: Any) -> pa.Table:
    """`frame` was read from `source`."""

    def cells(name: str) -> pa.ChunkedArray:
        is_given = name in frame.readable_names
        return text(frame.column(name) if is_given else pa.chunked_array([pa.nulls(len(rows))])).fill_null("")

    where, rows = name_of(source), pa.arange(0, frame.likely_rows())
    if {"matchscore", "linked"} <= set(frame.names) and verdict == "decision":
        raise DataError(
            f"{where}: these are a run's pairs, and `decision` is the run's own; "
            "mark them in a new column `label`, or use samewise review"
        )
    versions = pc.replace_substring_regex(pc.unique(pc.utf8_trim_whitespace(cells(_VERSION_COLUMN))), r"[.,]0+$", "")
    if set(versions.to_pylist()) - {"", str(FORMAT)}:
        raise DataError(f"{where}: this release reads decisions of format {FORMAT} only")
    words = pc.utf8_lower(pc.utf8_trim_whitespace(cells(verdict)))
    found = pc.index_in(words, value_set=pa.array([*_SAME, *_DIFFERENT, *_UNDECIDED], words.type))
    refuse_rows(
        source, pc.filter(rows, found.is_null()), f"the column {verdict!r} is neither same nor different (or yes or no)"
    )
    columns = [*map(cells, ends), pc.less(found, len(_SAME)), *map(cells, MARKS), rows, cells(CHECK)]
    table = pa.table(columns, [*MARKED.names, ROW, CHECK]).filter(pc.less(found, len(_SAME) + len(_DIFFERENT)))
    refuse_rows(source, table.filter((pc.field(ENDS[0]) == "") | (pc.field(ENDS[1]) == ""))[ROW], "an id is missing")
    checked = table.filter(pc.field(CHECK) != "")
    refuse_rows(
        source,
        checked[ROW].filter(pc.not_equal(checked[CHECK], checks(*checked.select(ENDS).columns))),
        "the two ids are not those that were written together",
        "a column was sorted by itself, or ids lost their leading zeros. Go back to an earlier copy; "
        f"or if you changed the ids on purpose, clear their {CHECK}",
    )
    return table.drop_columns(CHECK)


def write_decisions(decisions: pa.Table, path: StrPath) -> None:
    """Replace the file with a table in `MARKED`. It is whole and on disk when this returns."""
    added = [*decisions.select(MARKS).columns, checks(*decisions.select(ENDS).columns)]
    columns = [*_spelled(decisions).columns, *added, pa.repeat(FORMAT, len(decisions))]
    write_parts([pa.table(columns, FILE_COLUMNS)], path, durable=True)


def overlaid(earlier: pa.Table, later: pa.Table) -> pa.Table:
    """Return both tables' decisions. A later one replaces an earlier one of its pair, in either order."""
    turned = later.rename_columns([*ENDS[::-1], "same"]).select(SCHEMA.names)
    return pa.concat_tables([earlier.filter(are_missing(earlier, pa.concat_tables([later, turned]), ENDS)), later])


class Decided:
    """The decisions whose two records are in a run.

    Attributes:
        given: All of the decisions.
        absent: How many of those name a record that the run lacks.
    """

    def __init__(self, decisions: pa.Table, left_ids: pa.ChunkedArray, right_ids: pa.ChunkedArray, offset: int) -> None:
        """`offset` is the row of the run at which `right_ids` start."""
        if not len(decisions):
            left_ids = right_ids = decisions["left_id"]  # spares hashing every id
        rows = [rows_of(decisions["left_id"], left_ids), pc.add(rows_of(decisions["right_id"], right_ids), offset)]
        table = decisions.append_column("left", rows[0]).append_column("right", rows[1]).drop_null()
        self._table = table.sort_by([(name, "ascending") for name in SCHEMA.names])
        self.given = decisions
        self.absent = len(decisions) - len(table)

    def __len__(self) -> int:
        return len(self._table)

    def by_row(self) -> list[tuple[int, int, bool]]:
        return list(zip(*self._table.select(["left", "right", "same"]).to_pydict().values(), strict=True))

    def contradictions(self, clusters: pa.ChunkedArray) -> pa.Table:
        """Return each decision that `clusters` break, and the decisions of `different` that stood in its way."""
        left, right = (text(clusters.take(self._table[end])) for end in ("left", "right"))
        between = pa.table({"low": pc.min_element_wise(left, right), "high": pc.max_element_wise(left, right)})
        holds = pc.equal(pc.equal(left, right), self._table["same"])
        is_involved = pc.invert(are_missing(between, between.filter(pc.invert(holds)), ["low", "high"]))
        table = _spelled(self._table).append_column("holds", holds)
        return table.filter(pc.and_(is_involved, pc.invert(pc.and_(holds, self._table["same"]))))


def decided_in(source: Any, inputs: Sequence[Input]) -> Decided:
    require_ids(inputs, "a decision")
    left, right = (table.frame.column(str(table.id_column)) for table in (inputs[0], inputs[-1]))
    marked = read_marked(source)
    require_fit(marked, records_in(inputs), source)
    decided = Decided(marked.select(SCHEMA.names), left, right, inputs[0].rows if len(inputs) > 1 else 0)
    if decided.absent and not len(decided):
        sides = ", and check the order of the inputs" if len(inputs) > 1 else ""
        raise DataError(f"no decision is about two records of this run; name the id column with --id{sides}")
    return decided


def contradiction_notes(contradictions: pa.Table) -> list[str]:
    broken = contradictions.filter(~pc.field("holds")).num_rows
    note = (
        f"{counted(broken, 'decision')} could not be honoured, since other decisions say otherwise, and those records "
        "stay apart. --contradictions FILE, or .contradictions in Python, lists them."
    )
    return [note] if broken else []


def _spelled(decisions: pa.Table) -> pa.Table:
    return decisions.select(ENDS).append_column("decision", pc.if_else(decisions["same"], "same", "different"))


def column_named(frame: Frame, names: Sequence[str]) -> str | None:
    """Return the column with the first of `names` that any has, whatever its case and spacing."""
    return next((it for name in names for it in frame.readable_names if folded(it) == folded(name)), None)


def verdict_column(frame: Frame) -> str | None:
    """In a run's own pairs, `decision` is the run's, so a column that a person added comes first."""
    return column_named(frame, _VERDICT_COLUMNS[::-1] if "matchscore" in frame.names else _VERDICT_COLUMNS)
