"""What became of a field in all the parts of a file. Nothing here depends on where the parts were cut."""

from collections import Counter

import pyarrow as pa

from samewise.standardization.cleaning import Cleaned, Counted


class EvenSample:
    """Runs of consecutive rows, spread evenly over a column whose length is not known in advance."""

    def __init__(self, runs: int, run_rows: int) -> None:
        self._wanted, self._run_rows = runs, run_rows
        self._stride = run_rows
        self._runs: dict[int, list[pa.Array]] = {}
        self._rows = 0
        # Drawing is put off, so that a sample which nobody asks for costs a table in memory nothing.
        self._latest: pa.ChunkedArray | None = None

    def add(self, values: pa.ChunkedArray) -> None:
        self._draw()
        self._latest, self._type = values, values.type

    def values(self) -> pa.ChunkedArray:
        """Return the sample, which is the whole of a short column."""
        if self._latest is not None and not self._rows and len(self._latest) <= self._wanted * self._run_rows:
            return self._latest
        self._draw()
        runs = list(self._runs.values())
        if len(runs) > self._wanted:
            runs = [runs[at * len(runs) // self._wanted] for at in range(self._wanted)]
        pieces = [piece for run in runs for piece in run]
        return pa.chunked_array([pa.concat_arrays(pieces)] if pieces else [], self._type)

    def _draw(self) -> None:
        values, self._latest = self._latest, None
        if values is None:
            return
        first, self._rows = self._rows, self._rows + len(values)
        while self._rows > 2 * self._wanted * self._stride:
            self._stride *= 2
        self._runs = {start: run for start, run in self._runs.items() if start % self._stride == 0}
        for start in range(first - first % self._stride, self._rows, self._stride):
            begin, end = max(start, first), min(start + self._run_rows, self._rows)
            if begin < end:
                # A copy, since a slice would keep its whole part in memory.
                self._runs.setdefault(start, []).append(pa.concat_arrays(values[begin - first : end - first].chunks))


class Total(Counted):
    """A field's counts so far.

    Attributes:
        filled: The rows that have a value.
        filler_sample: Where a filler is first noticed.
        key_sample: The rows whose keys a report builds, since building them all would cost as much as cleaning did.
    """

    def __init__(self, first: Cleaned) -> None:
        self.field, self.tally, self.screened, self.filled = first.field, first.tally, first.screened, 0
        self.filler_sample, self.key_sample = EvenSample(64, 32), EvenSample(40, 125)
        self._take(first.values)

    def add(self, later: Cleaned) -> None:
        self.tally = self.tally.followed_by(later.tally)
        screened = Counter(self.screened)
        screened.update(later.screened)
        self.screened = dict(screened)
        self._take(later.values)

    def _take(self, values: pa.ChunkedArray) -> None:
        self.filled += len(values) - values.null_count
        self.filler_sample.add(values)
        self.key_sample.add(values)
