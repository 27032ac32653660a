"""Time a job in SQLite and PostgreSQL: a full run, and an increment against a small and a large job.

    python benches/database.py [--rows N]

Prints Markdown, and exits with 1 if an increment's cost follows the stored rows and not its own.
"""

import argparse
import runpy
import sys
import tempfile
from pathlib import Path

import labelled
import pyarrow as pa
import pyarrow.parquet as pq
import timing
from dedupe import GENERATOR, generated
from labelled import LABEL
from samewise.database import Database

SERVER = Path(__file__).parents[1] / "tests" / "postgres.py"
INCREMENT, REPEATS = 100, 5
# Among ten times the records, a row has more candidates. A scan would take ten times as long.
MOST_GROWTH = 4
WIDTHS = [10, 11, 20, 22, 6, 9, 3]


def times(url: str, stored: pa.Table, new: pa.Table, rows: int) -> tuple[timing.Timing, timing.Timing]:
    """Return the time of a full run from a table to the results, and the median of the increments after it."""
    database = Database(url, prefix=f"of_{rows}_")
    job = database.job("bench")
    job.save_cleaned(stored.slice(0, rows))
    full, _ = timing.measure(lambda: job.dedupe(database.table(f"of_{rows}_cleaned"), id="id"))
    parts = iter(new.to_batches(INCREMENT))
    increments = [timing.measure(lambda: job.increment(pa.table(next(parts))))[0] for _ in range(REPEATS)]
    return full, sorted(increments)[REPEATS // 2]


def main() -> int:
    parser = argparse.ArgumentParser(description="Time full runs and increments in SQLite and PostgreSQL.")
    parser.add_argument("--rows", type=timing.positive, default=100_000)
    rows = parser.parse_args().rows
    if labelled.skips(GENERATOR):
        return 0
    print(timing.describe_machine(["samewise", "adbc-driver-sqlite", "adbc-driver-postgresql"]))
    print("PostgreSQL runs on loopback with fsync off, and its CPU time is not counted.\n")
    headers = [
        "Database",
        "Stored rows",
        "Full run s (CPU s)",
        f"{INCREMENT} more s (CPU s)",
        "Growth",
        "Target",
        "Met",
    ]
    timing.print_header(headers, WIDTHS)
    missed = []
    with tempfile.TemporaryDirectory() as folder, runpy.run_path(str(SERVER))["running_postgres"]() as server:
        everyone = pq.read_table(generated(rows + INCREMENT * REPEATS, Path(folder))).drop_columns(LABEL)
        everyone = everyone.add_column(0, "id", pa.arange(0, len(everyone))).combine_chunks()
        (file := Path(folder, "bench.db")).touch()
        for name, url in {"SQLite": f"sqlite:///{file}", "PostgreSQL": f"{server}/postgres"}.items():
            small = times(url, everyone, everyone.slice(rows), rows // 10)
            timing.print_row([name, f"{rows // 10:,}", *small, "", "", ""], WIDTHS)
            large = times(url, everyone, everyone.slice(rows), rows)
            growth = large[1].wall / small[1].wall
            verdict = [f"{growth:.1f}", f"under {MOST_GROWTH}", "yes" if growth < MOST_GROWTH else "NO"]
            timing.print_row([name, f"{rows:,}", *large, *verdict], WIDTHS)
            missed += [] if growth < MOST_GROWTH else [f"increments in {name}"]
    return timing.conclude(missed)


if __name__ == "__main__":
    sys.exit(main())
