"""The inputs of `interfaces.py`: ordinary people, and shapes of data that nothing was tuned to."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import people
import polars as pl
import pyarrow as pa
import words
from dice import Dice
from samewise.io import write_table

WIDE_COLUMNS = 300
CHUNK_ROWS = 50
TEXT_WORDS = 40


def arrow(frame: pl.DataFrame) -> pa.Table:
    return frame.rechunk().to_arrow(compat_level=pl.CompatLevel.oldest())


class Inputs:
    """Makes each input when it is first asked for. Files go in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.people = cache(lambda rows: people.generate(rows).rechunk())
        self.table = cache(lambda rows: arrow(self.people(rows)))
        self.file = cache(self._file)

    def with_ids(self, rows: int) -> pa.Table:
        return arrow(self.people(rows).with_row_index("id"))

    def records(self, rows: int) -> list[dict[str, Any]]:
        return self.people(rows).to_dicts()

    def _file(self, rows: int) -> Path:
        path = self.folder / f"people-{rows}.csv"
        write_table(self.with_ids(rows), path)
        return path

    def non_ascii(self, rows: int) -> pa.Table:
        dice = Dice(1)
        first, last = people.first_names(dice, rows, 0.9), people.last_names(dice, rows, 0.9)
        return arrow(self.people(rows).with_columns(first_name=first, last_name=last))

    def free_text(self, rows: int) -> pa.Table:
        """Notes of about 300 characters, typed where a surname and a street belong."""
        dice = Dice(2)
        notes = pl.select(pl.concat_str([dice.zipf(words.STREETS, rows, 50) for _ in range(TEXT_WORDS)], separator=" "))
        return arrow(self.people(rows).with_columns(last_name=notes.to_series(), street_name=notes.to_series()))

    def distinct(self, rows: int) -> pa.Table:
        letters = pl.int_range(pl.len()).cast(pl.String).str.replace_many(list("0123456789"), list("aeioubdkmr"))
        worded = pl.col("first_name", "last_name", "street_name", "city", "county", "unit")
        return arrow(self.people(rows).with_columns(worded.fill_null("") + letters))

    def equal(self, rows: int) -> pa.Table:
        return self.table(1000).drop_null().take(pa.repeat(0, rows))

    def mostly_empty(self, rows: int) -> pa.Table:
        dice, frame = Dice(3), self.people(rows)
        return arrow(frame.select(pl.when(pl.Series(dice.rng.random(rows) < 0.05)).then(it) for it in frame))

    def wide(self, rows: int) -> pa.Table:
        table = self.table(rows)
        others = {f"answer {at}": table["state"] for at in range(WIDE_COLUMNS - table.num_columns)}
        return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | others)

    def tiny_chunks(self, rows: int) -> pa.Table:
        return pa.Table.from_batches(self.table(rows).to_batches(CHUNK_ROWS))

    def typed(self, rows: int) -> pl.DataFrame:
        """Numbers and timestamps, as a warehouse or a spreadsheet gives them."""
        return self.people(rows).with_columns(
            pl.col("ssn", "phone_number").str.replace_all(r"\D", "").cast(pl.Int64, strict=False),
            pl.col("zip_code").str.head(5).cast(pl.Float64, strict=False),
            pl.col("date_of_birth").str.to_datetime("%m/%d/%Y", strict=False),
        )

    def quoted_text(self, rows: int) -> pa.Table:
        """Every row has a cell that a file must escape."""
        return arrow(self.people(rows).with_columns(note=pl.format('Said "{}",\nthen left', "first_name")))

    def pandas_objects(self, rows: int) -> Any:
        return self.people(rows).to_pandas().astype(object)

    def pandas_mixed(self, rows: int) -> Any:
        """As `read_excel` leaves them: numbers and text in one column, and dates as objects."""
        frame = self.pandas_objects(rows)
        frame["zip_code"] = [int(it) if isinstance(it, str) and it.isdecimal() else it for it in frame["zip_code"]]
        frame["date_of_birth"] = self.typed(rows)["date_of_birth"].dt.date().to_list()
        return frame

    def addresses(self, rows: int) -> pa.Table:
        return self.table(rows).select(["street_number", "street_name", "unit", "city", "state", "zip_code"])

    def entities(self, rows: int) -> pa.Table:
        dice, frame = Dice(4), self.people(rows)
        trades = dice.zipf(words.listed("Motors, Dental, Holdings, & Sons, Bakery, Logistics, Roofing, Farms"), rows)
        forms = dice.zipf(words.listed("LLC, Inc., Ltd, Co, Corporation, GmbH"), rows)
        names = frame["last_name"] + " " + trades + " " + forms
        return self.addresses(rows).append_column("name", names.to_arrow())

    def shapes(self) -> dict[str, tuple[Callable[[int], Any], int]]:
        """Each way to make a table of people, with the divisor of its rows."""
        return {
            "mostly non-ASCII names": (self.non_ascii, 1),
            "long free text": (self.free_text, 10),
            "all distinct": (self.distinct, 1),
            "all equal": (self.equal, 1),
            "95% empty": (self.mostly_empty, 1),
            f"{WIDE_COLUMNS} columns": (self.wide, 1),
            f"chunks of {CHUNK_ROWS} rows": (self.tiny_chunks, 1),
            "numbers and timestamps": (self.typed, 1),
            "Polars": (self.people, 1),
            "pandas": (lambda rows: self.people(rows).to_pandas(), 1),
            "pandas, objects": (self.pandas_objects, 1),
            "pandas, mixed objects": (self.pandas_mixed, 1),
            "list of dicts": (self.records, 1),
        }
