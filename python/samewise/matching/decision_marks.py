"""Whether decisions are about the records that their ids now name.

A review writes a mark beside each id, such as `left:Client ID:3fa9`: its input, its id column, and a digest of its
record. A digest that differs proves nothing, since records get corrected. It counts only with another sign.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple
from zlib import crc32

import pyarrow as pa
import pyarrow.compute as pc

from samewise.errors import DataError
from samewise.io.frames import Frame
from samewise.io.headers import named
from samewise.matching.arrays import chained, plain, text
from samewise.matching.decision_rows import name_of, refuse_rows
from samewise.matching.inputs import Input
from samewise.synonyms import folded, read_header

ENDS = ["left_id", "right_id"]
MARKS = ["left_mark", "right_mark"]
CHECK = "samewise_check"
ROW = "row"
_ONLY_INPUT = "input"
_TEXT = pa.large_string()


class Records(NamedTuple):
    """One input of a run. `place` is `left`, `right`, or for `dedupe` `input`."""

    place: str
    frame: Frame
    id_column: str

    @property
    def ids(self) -> pa.ChunkedArray:
        return text(self.frame.column(self.id_column))

    def digests(self, ids: pa.ChunkedArray) -> dict[str, str]:
        """A digest is too short to give a value away, and ignores columns that say nothing of who this is."""
        others = [name for name in self.frame.readable_names if name != self.id_column]
        telling = [name for name in others if read_header(name) or read_header(name, "entity")]
        found = {}
        for part in self.frame.parts():
            is_wanted = pc.is_in(text(part.column(self.id_column)), ids)
            columns = [plain(part.column(name)).filter(is_wanted) for name in [self.id_column, *(telling or others)]]
            for id, *values in zip(*(text(it).to_pylist() for it in columns), strict=True):
                words = sorted({it.strip().lower() for it in values if it} - {""})
                found[id] = f"{_checksum(words) & 0xFFFF:04x}"
        return found


def records_of(frames: Sequence[tuple[Frame, str]]) -> list[Records]:
    """Take each input with its id column."""
    places = ["left", "right"] if len(frames) > 1 else [_ONLY_INPUT]
    return [Records(place, *it) for place, it in zip(places, frames, strict=True)]


def records_in(inputs: Sequence[Input]) -> list[Records]:
    return records_of([(it.frame, str(it.id_column)) for it in inputs])


def marks(pairs: pa.Table, inputs: Sequence[Records]) -> dict[str, pa.Array]:
    """Return the columns `MARKS` for pairs whose records are all in `inputs`."""
    columns = {}
    for end, name, records in zip(ENDS, MARKS, (inputs[0], inputs[-1]), strict=True):
        digests, origin = records.digests(pairs[end]), f"{records.place}:{records.id_column}"
        columns[name] = pa.array([f"{origin}:{digests[id]}" for id in pairs[end].to_pylist()], _TEXT)
    return columns


def checks(left_ids: pa.ChunkedArray, right_ids: pa.ChunkedArray) -> pa.Array:
    """Return what ties each two ids together. It starts with a letter, so that no spreadsheet takes it for a number."""
    pairs = zip(left_ids.to_pylist(), right_ids.to_pylist(), strict=True)
    return pa.array([f"k{_checksum(pair):08x}" for pair in pairs], _TEXT)


def require_fit(decisions: pa.Table, inputs: Sequence[Records], source: Any) -> None:
    """Refuse decisions, with their `MARKS` and `ROW`, whose ids were mangled or are those of other records."""
    if not len(decisions):
        return
    are_here = []
    for end, records in zip(ENDS, (inputs[0], inputs[-1]), strict=True):
        ids = records.ids
        are_here.append(pc.is_in(decisions[end], ids.filter(pc.is_in(ids, decisions[end]))))
        _refuse_mangled(decisions.filter(pc.invert(are_here[-1])), end, ids, source)
    marked = decisions.filter(pc.and_(*are_here)).filter((pc.field(MARKS[0]) != "") & (pc.field(MARKS[1]) != ""))
    if len(marked):
        _refuse_strangers(marked, inputs, name_of(source))


def _refuse_mangled(absent: pa.Table, end: str, ids: pa.ChunkedArray, source: Any) -> None:
    def bare(ids: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.utf8_ltrim(pc.replace_substring_regex(pc.utf8_trim_whitespace(ids), r"\.0+$", ""), "0")

    if len(absent):
        is_rounded = pc.match_substring_regex(absent[end], r"^\d[.,]\d+[Ee]\+\d+$")
        refuse_rows(
            source,
            absent[ROW].filter(pc.or_(is_rounded, pc.is_in(bare(absent[end]), bare(ids)))),
            f"{end} is a record's id but for leading zeros, spaces, a .0 or rounding",
            "a spreadsheet does that to ids that it takes for numbers. Restore them as text, here or in the input",
        )


def _refuse_strangers(marked: pa.Table, inputs: Sequence[Records], where: str) -> None:
    ids = chained(*marked.select(ENDS).columns)
    digests = [records.digests(ids) for records in inputs]
    # Each record that is as it was counts against a cause, and each that has changed in its way counts for it.
    swapped, origins = 0, Counter[tuple[int, str]]()
    for side, end, name in zip((0, -1), ENDS, MARKS, strict=True):
        for id, mark in zip(marked[end].to_pylist(), marked[name].to_pylist(), strict=True):
            origin, _, digest = mark.rpartition(":")
            is_as_it_was = digests[side][id] == digest
            origins[side, origin] += -1 if is_as_it_was else 1
            swapped += -1 if is_as_it_was else digests[~side].get(id) == digest
    if swapped > 0:
        raise DataError(f"{where}: these decisions were made with the two inputs the other way round; swap the inputs")
    for side, origin in +origins:
        place, _, id_column = origin.partition(":")
        if (place == _ONLY_INPUT) != (len(inputs) == 1):
            run = "dedupe" if place == _ONLY_INPUT else "link"
            raise DataError(f"{where}: these decisions were made after {run}, and their ids name other records here")
        if folded(id_column) != folded(inputs[side].id_column):
            raise DataError(
                f"{where}: these decisions know records by the column {named(id_column)}, and this run by "
                f"{inputs[side].id_column!r}; name the id column with --id"
                + ", and check the order of the inputs"
                * (len(inputs) > 1)
            )


def _checksum(words: Sequence[str]) -> int:
    return crc32("\0".join(words).encode())
