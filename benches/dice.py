"""Seeded random draws, a column at a time, so that no Python runs per row."""

from collections.abc import Callable

import numpy as np
import polars as pl

Edit = Callable[[pl.Series], pl.Series]


class Dice:
    """One stream of random choices. All come from NumPy, so the thread count of Polars changes none."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def ranks(self, size: int, rows: int, flatness: float) -> np.ndarray:
        """Draw positions below `size` by the Zipf-Mandelbrot law: position k has weight 1 / (k + flatness)."""
        weights = 1 / (np.arange(size) + flatness)
        return self.rng.choice(size, rows, p=weights / weights.sum())

    def zipf(self, words: pl.Series, rows: int, flatness: float = 1) -> pl.Series:
        """Draw from `words`, the first most often."""
        return words.gather(self.ranks(len(words), rows, flatness))

    def digits(self, low: int, high: int, rows: int) -> pl.Series:
        """Draw whole numbers from `low` up to but not including `high`, as text."""
        return pl.Series(self.rng.integers(low, high, rows)).cast(pl.String)

    def vary(self, values: pl.Series, *edits: tuple[float, Edit]) -> pl.Series:
        """Apply each edit to its share of `values`. No value gets more than one."""
        lots = np.searchsorted(np.cumsum([share for share, _ in edits]), self.rng.random(len(values)), side="right")
        varied = values.clone()
        for lot, (_, edit) in enumerate(edits):
            rows = np.flatnonzero(lots == lot)
            if len(rows):
                varied.scatter(rows, edit(values.gather(rows)))
        return varied

    def instead(self, words: pl.Series, flatness: float = 1) -> Edit:
        """An edit that replaces a value with one of `words`."""
        return lambda values: self.zipf(words, len(values), flatness)

    def before(self, words: pl.Series, separator: str = " ") -> Edit:
        """An edit that puts one of `words` before a value."""
        return lambda values: self.zipf(words, len(values)) + separator + values

    def after(self, words: pl.Series, separator: str = " ") -> Edit:
        """An edit that puts one of `words` after a value."""
        return lambda values: values + separator + self.zipf(words, len(values))
