"""What the findings need to know of all the rows, counted by Spark."""

import pickle
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import pairwise

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from samewise.io.frames import Frame
from samewise.spark.frames import grouped
from samewise.spark.inputs import ROW
from samewise.standardization.cleaning import Cleaned
from samewise.standardization.fields import Field
from samewise.standardization.fillers import Suspect, suspect_in
from samewise.standardization.tally import Tally
from samewise.standardization.totals import Total

TALLIES = "tallies"
_MERGED = pa.schema({ROW: pa.int64(), TALLIES: pa.binary()})
_ROWS_MERGED_AT_ONCE = 5_000_000


class Totals:
    """The `Survey` of a DataFrame.

    Args:
        stages: Each field before its rules, and after each of the reasons that it has in `of_no_rows`.
    """

    def __init__(
        self,
        frame: Frame,
        cleaned: DataFrame,
        rows: int,
        of_no_rows: Sequence[Cleaned],
        stages: Mapping[Field, Sequence[Column]],
    ) -> None:
        self.frame, self._cleaned = frame, cleaned
        self._values = {field: last for field, (*_, last) in stages.items()}
        tallies = _tallies(cleaned, rows) if rows else [each.tally for each in of_no_rows]
        (filled,) = cleaned.agg(*(F.array(*map(F.count, stages[each.field])) for each in of_no_rows)).collect()
        sample = self._sample(_sampled_rows(of_no_rows[0], rows))
        self.totals: list[Total] = []
        for each, tally, counts, values in zip(of_no_rows, tallies, filled, sample, strict=True):
            screened = dict(zip(each.screened, (before - after for before, after in pairwise(counts)), strict=True))
            self.totals.append(total := Total(Cleaned(each.field, values, tally, screened)))
            total.filled = counts[-1]

    def suspects(self) -> dict[Field, Suspect]:
        suspects = {total.field: suspect for total in self.totals if (suspect := suspect_in(total))}
        # The value goes as a row and not as a literal, which Spark would show in its query plans and logs.
        for field, suspect in suspects.items():
            value = self._cleaned.sparkSession.createDataFrame(pa.table({"suspect": [suspect.value]})).localCheckpoint()
            holders = self._cleaned.join(F.broadcast(value), self._values[field] == F.col("suspect"), "semi")
            suspect.count, suspect.first_row = holders.agg(F.count("*"), F.min(ROW)).collect()[0]
        return suspects

    def _sample(self, rows: Sequence[int]) -> list[pa.ChunkedArray]:
        wanted = self._cleaned.where(F.expr(f"{ROW} IN ({', '.join(map(str, [-1, *rows]))})"))
        named = (values.alias(str(at)) for at, values in enumerate(self._values.values()))
        return list(wanted.select(ROW, *named).toArrow().sort_by(ROW).columns[1:])


class _RowNumbers:
    """A column of its own row numbers, of which only the slices are ever made."""

    type = pa.int64()

    def __init__(self, rows: int) -> None:
        self._rows = range(rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, part: slice) -> pa.ChunkedArray:
        return pa.chunked_array([self._rows[part]], self.type)


def _sampled_rows(of_no_rows: Cleaned, rows: int) -> list[int]:
    """The rows in which one machine would look for a filler."""
    sample = Total(of_no_rows).filler_sample
    sample.add(_RowNumbers(rows))
    return list(sample.values()[:].to_pylist())


def _tallies(cleaned: DataFrame, rows: int) -> list[Tally]:
    """Merge the batches' tallies in the order of their rows."""

    def merge(batches: pa.Table) -> pa.Table:
        batches = batches.sort_by(ROW)
        by_field = zip(*map(pickle.loads, batches[TALLIES].to_pylist()), strict=True)
        merged = [reduce(Tally.followed_by, it) for it in by_field]
        return pa.table([batches[ROW][:1], [pickle.dumps(merged)]], _MERGED)

    tallies = cleaned.select(ROW, TALLIES).dropna()
    if rows > _ROWS_MERGED_AT_ONCE:
        tallies = grouped(tallies, F.floor(F.col(ROW) / _ROWS_MERGED_AT_ONCE), merge, _MERGED)
    return list(pickle.loads(grouped(tallies, F.lit(0), merge, _MERGED).collect()[0][TALLIES]))
