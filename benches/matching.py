"""Time matching's stages on generated people.

python benches/matching.py [--people people.parquet]
"""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import people
import polars as pl
import samewise as sw
from timing import describe_machine, measure, print_header, print_row

STAGE_ROWS = 200_000
KEYED_TARGET = 500_000
COMPARED_TARGET = 2_000_000
LARGEST_BLOCK = 20
REPEATS = 3
# A child starts with its parent's peak memory, so the command is given a small parent.
PEAK_OF = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def rate(count: int, call) -> float:
    """The best of a few runs, by CPU time, which other work on the machine disturbs least."""
    return count / min(measure(call)[0].cpu for _ in range(REPEATS))


def stages(table: pl.DataFrame) -> bool:
    """Print what one core prepares, keys and compares, and tell whether the targets are met."""
    matcher = sw.Matcher("individual")
    table = table.head(STAGE_ROWS).with_row_index("row")
    keys = matcher.generate_keys(table, id="row").filter(pl.len().over("keyvalue") <= LARGEST_BLOCK)
    # The pairs that share a key are those that a run compares, and cost more than pairs of strangers.
    pairs = keys.join(keys, on="keyvalue").filter(pl.col("id") < pl.col("id_right")).select("id", "id_right")
    left, right = pairs.unique().sort("id").cast(pl.Int32).to_arrow().columns
    prepared = matcher._prepare(matcher._inputs([table], None, None, 1), 1)

    keyed = rate(len(table), lambda: matcher.generate_keys(table, threads=1))
    compared = rate(len(left), lambda: prepared.count_matches(left, right))
    rows = [("Records prepared and keyed", keyed, KEYED_TARGET), ("Prepared pairs compared", compared, COMPARED_TARGET)]
    widths = [26, 16, 9, 3]
    print_header(["Work", "A second, a core", "Target", "Met"], widths)
    for work, reached, target in rows:
        print_row([work, f"{reached:,.0f}", f"{target:,}", "yes" if reached >= target else "NO"], widths)
    return all(reached >= target for _, reached, target in rows)


def whole_runs(table: pl.DataFrame) -> None:
    """Print the cost of the command, from Parquet to Parquet, on a tenth of the rows and on all."""
    widths = [9, 7, 6, 7]
    print_header(["Rows", "Seconds", "CPU s", "Peak MB"], widths)
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.parquet"), Path(folder, "out.parquet")
        for rows in (len(table) // 10, len(table)):
            table.head(rows).write_parquet(source)
            command = [sys.executable, "-c", PEAK_OF, sys.executable, "-m", "samewise", "dedupe", source, "-o", output]
            timing, peak = measure(partial(subprocess.check_output, command, stderr=subprocess.DEVNULL))
            megabytes = int(peak) >> (20 if sys.platform == "darwin" else 10)
            print_row([f"{rows:,}", f"{timing.wall:.1f}", f"{timing.cpu:.1f}", megabytes], widths)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000, help="how many people to generate")
    parser.add_argument("--people", type=Path, help="a Parquet file to use in their place")
    arguments = parser.parse_args()
    print(describe_machine(["pyarrow"]), end="\n\n")
    table = pl.read_parquet(arguments.people) if arguments.people else people.generate(arguments.rows)
    is_met = stages(table)
    print()
    whole_runs(table)
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
