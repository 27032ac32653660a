"""A reviewer's decisions that two records are the same or different, and the file that keeps them."""

import os
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from samewise.errors import DataError
from samewise.io import write_parts
from samewise.io.formats import StrPath
from samewise.io.frames import Frame, to_frame
from samewise.io.headers import describe_columns
from samewise.matching.arrays import are_missing, text
from samewise.matching.ids import rows_of
from samewise.matching.inputs import Input, require_ids
from samewise.synonyms import folded
from samewise.wording import counted

FORMAT = 1
ENDS = ["left_id", "right_id"]
SCHEMA = pa.schema({"left_id": pa.large_string(), "right_id": pa.large_string(), "same": pa.bool_()})
_VERSION_COLUMN = "samewise_decisions"
_VERDICT_COLUMNS = ("decision", "label", "match", "is_match", "same")
_SAME = ["same", "s", "yes", "y", "true", "1", "match"]
_DIFFERENT = ["different", "d", "no", "n", "false", "0", "no_match"]
_UNDECIDED = ["", "skip", "?", "unsure", "review"]
_ROWS_SHOWN = 5


def read_decisions(source: Any) -> pa.Table:
    """Return the decided pairs of a file or a table, in `SCHEMA`. Rows without a decision are passed over."""
    frame = to_frame(source).loaded()
    if not frame.names:
        return SCHEMA.empty_table()
    where = os.fspath(source) if isinstance(source, str | os.PathLike) else "the decisions"
    ends, verdict = [column_named(frame, [end]) for end in ENDS], verdict_column(frame)
    if verdict is None or None in ends:
        raise DataError(f"{where}: decisions need left_id, right_id and decision; {describe_columns(frame.names)}")
    return decided_pairs(frame, [str(end) for end in ends], verdict, where)


def decided_pairs(frame: Frame, ends: Sequence[str], verdict: str, where: str) -> pa.Table:
    if {"matchscore", "linked"} <= set(frame.names) and verdict == "decision":
        raise DataError(
            f"{where}: these are a run's pairs, and `decision` is the run's own; "
            "mark them in a new column `label`, or use samewise review"
        )
    if _VERSION_COLUMN in frame.names:
        versions = set(pc.unique(text(frame.column(_VERSION_COLUMN))).to_pylist()) - {None, ""}
        if versions - {str(FORMAT)}:
            raise DataError(f"{where}: this release reads decisions of format {FORMAT} only")
    words = pc.utf8_lower(pc.utf8_trim_whitespace(text(frame.column(verdict)).fill_null("")))
    found = pc.index_in(words, value_set=pa.array([*_SAME, *_DIFFERENT, *_UNDECIDED], words.type))
    _refuse(found.is_null(), f"{where}: the column {verdict!r} is neither same nor different (or yes or no)")
    is_decided = pc.less(found, len(_SAME) + len(_DIFFERENT))
    ids = [text(frame.column(end)).fill_null("") for end in ends]
    _refuse(pc.and_(is_decided, pc.or_(*(pc.equal(it, "") for it in ids))), f"{where}: an id is missing")
    return pa.table([*ids, pc.less(found, len(_SAME))], SCHEMA).filter(is_decided)


def write_decisions(decisions: pa.Table, path: StrPath) -> None:
    """Replace the file with a table in `SCHEMA`. It is whole and on disk when this returns."""
    write_parts(
        [_spelled(decisions).append_column(_VERSION_COLUMN, pa.repeat(FORMAT, len(decisions)))], path, durable=True
    )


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
    decided = Decided(read_decisions(source), left, right, inputs[0].rows if len(inputs) > 1 else 0)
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


def listed_rows(is_listed: pa.ChunkedArray) -> str:
    rows = pc.indices_nonzero(is_listed)
    shown = ", ".join(str(row + 1) for row in rows[:_ROWS_SHOWN].to_pylist())
    return f"{counted(len(rows), 'row')} ({shown}{', ...' * (len(rows) > _ROWS_SHOWN)}, counting from 1)"


def _refuse(is_wrong: pa.ChunkedArray, fault: str) -> None:
    if pc.any(is_wrong).as_py():
        raise DataError(f"{fault} in {listed_rows(is_wrong)}")
