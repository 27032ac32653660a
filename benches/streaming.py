"""Time and peak memory of `samewise standardize`, from CSV to Parquet, on a file and on one ten times its size."""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import timing

BLOCK_ROWS = 200_000
MOST_MB = 2000
MOST_SLOWDOWN = 1.2
FLAT = 1.2  # the most that memory may grow without screens


class Run(NamedTuple):
    took: timing.Timing
    peak_mb: int


def write_people(path: Path, rows: int) -> None:
    """Repeat a block of invented people, each time with other SSNs, phones and emails, and other last names."""
    import people
    import polars as pl

    block = people.generate(min(rows, BLOCK_ROWS))

    def renumbered(name: str, by: int) -> pl.Expr:
        serial = (pl.col(name).str.tail(4).str.to_integer(strict=False) + by * 97) % 10_000
        return pl.coalesce(pl.col(name).str.head(-4) + serial.cast(pl.String).str.zfill(4), name).alias(name)

    with path.open("wb") as file:
        for at, start in enumerate(range(0, rows, BLOCK_ROWS)):
            varied = block.with_columns(
                renumbered("ssn", at),
                renumbered("phone_number", at),
                pl.col("email_address").str.replace("@", f"{at}@", literal=True),
                pl.col("last_name", "street_number").shuffle(at),
            )
            varied.head(rows - start).write_csv(file, include_header=not at)


def generate(path: Path, rows: int) -> None:
    # A child's peak memory starts from its parent's, so this one stays small.
    child = multiprocessing.get_context("spawn").Process(target=write_people, args=(path, rows))
    child.start()
    child.join()
    if child.exitcode:
        sys.exit("The input could not be written.")


def run(source: Path, flags: Sequence[str]) -> Run:
    output = source.with_suffix(".parquet")
    command = [sys.executable, "-m", "samewise", "standardize", str(source), "-o", str(output), *flags]
    started = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as child:
        said = child.stderr.read() if child.stderr else ""
        _, status, usage = os.wait4(child.pid, 0)
    took = timing.Timing(time.perf_counter() - started, usage.ru_utime + usage.ru_stime)
    if status:
        sys.exit(said)
    output.unlink()
    return Run(took, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) // 10**6)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=timing.positive, default=20_000_000, help="of the larger file")
    parser.add_argument("--repeats", type=timing.positive, default=1)
    args = parser.parse_args()
    small, large = max(args.rows // 10, 1), args.rows

    print(timing.describe_machine(["samewise", "pyarrow"]), end="\n\n")
    widths = [10, 7, 8, 16, 20, 7]
    timing.print_header(["Rows", "Screens", "CSV MB", "Seconds (CPU)", "µs a row (CPU)", "Peak MB"], widths)
    runs = {}
    with tempfile.TemporaryDirectory() as folder:
        for rows in (small, large):
            generate(source := Path(folder, "people.csv"), rows)
            for screens, flags in {"on": [], "off": ["--no-screens"]}.items():
                took, peak_mb = runs[rows, screens] = min(run(source, flags) for _ in range(args.repeats))
                each = timing.Timing(took.wall / rows * 1e6, took.cpu / rows * 1e6)
                timing.print_row([f"{rows:,}", screens, source.stat().st_size // 10**6, took, each, peak_mb], widths)

    slowdown = (runs[large, "on"].took.wall / large) / (runs[small, "on"].took.wall / small)
    targets = {
        f"under {MOST_MB:,} MB with screens": runs[large, "on"].peak_mb < MOST_MB,
        f"time a row within {MOST_SLOWDOWN - 1:.0%} of the smaller file's": slowdown <= MOST_SLOWDOWN,
        "flat memory without screens": runs[large, "off"].peak_mb <= FLAT * runs[small, "off"].peak_mb,
    }
    return timing.conclude([target for target, met in targets.items() if not met])


if __name__ == "__main__":
    sys.exit(main())
