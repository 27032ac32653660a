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
from samewise.matching.arrays import text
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
    if {"matchscore", "linked"} <= set(frame.names) and verdict == "decision":
        raise DataError(
            f"{where}: these are a run's pairs, and `decision` is the run's own; "
            "mark them in a new column `label`, or use samewise review"
        )
    return decided_pairs(frame, [str(end) for end in ends], verdict, where)


def decided_pairs(frame: Frame, ends: Sequence[str], verdict: str, where: str) -> pa.Table:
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
    marks = {
        "decision": pc.if_else(decisions["same"], "same", "different"),
        _VERSION_COLUMN: pa.repeat(FORMAT, len(decisions)),
    }
    write_parts([pa.table({**{end: decisions[end] for end in ENDS}, **marks})], path, durable=True)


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
