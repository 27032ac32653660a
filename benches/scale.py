"""Deduplicate ten million people from a file to a file, beside Splink, and check the estimate of the memory needed.

    python benches/scale.py [--rows N] [--peer-minutes N]

Prints Markdown, and exits with 1 if a target is missed. Needs Linux, and about 20 GB of memory for Splink.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import labelled
import pyarrow.parquet as pq
import timing
from dedupe import GENERATOR, SPLINK, generated, in_new_process, run_splink
from labelled import LABEL

MOST_GB = 8
WIDTHS = [10, 8, 26, 8, 12, 6]


def estimated_bytes(path: Path) -> int:
    """What a run expects to need beyond what it holds when it makes the estimate, and that too."""
    import psutil
    from samewise import Matcher
    from samewise.matching.memory import needed_bytes

    matcher = Matcher()
    inputs = matcher._inputs([path], None, {LABEL: None}, None)
    return needed_bytes(matcher.profile._matcher, inputs) + psutil.Process().memory_info().rss


def run_command(path: Path, output: Path) -> tuple[float, int]:
    """Return the seconds and the peak bytes."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "samewise", "dedupe", path, "-o", output, "--column", f"{LABEL}=ignore"]
    _, status, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
    if status:
        raise RuntimeError("samewise dedupe failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def f1_of(output: Path) -> float:
    table = pq.read_table(output, columns=[LABEL, "cluster_id"])
    return labelled.score(table.select([LABEL]), table["cluster_id"]).f1


def main() -> int:
    parser = argparse.ArgumentParser(description="Deduplicate a large file beside Splink.")
    parser.add_argument("--rows", type=timing.positive, default=10_000_000)
    parser.add_argument("--peer-minutes", type=float, default=30, help="give up on Splink after this; 0 leaves it out")
    args = parser.parse_args()
    if labelled.skips(GENERATOR, SPLINK):
        return 0
    print(f"{timing.describe_machine(['samewise', 'splink', 'duckdb'])}\n")
    timing.print_header(["Rows", "Tool", "Seconds", "Peak GB", "Estimated GB", "F1"], WIDTHS)
    with tempfile.TemporaryDirectory() as name:
        path, output, rows = generated(args.rows, Path(name)), Path(name, "out.parquet"), f"{args.rows:,}"
        seconds, peak = run_command(path, output)
        estimate, f1 = in_new_process(estimated_bytes, path), in_new_process(f1_of, output)
        timing.print_row(
            [rows, "samewise", f"{seconds:.0f}", f"{peak / 1e9:.1f}", f"{estimate / 1e9:.1f}", f"{f1:.4f}"], WIDTHS
        )
        try:
            if args.peer_minutes:
                run = run_splink(path, 60 * args.peer_minutes)
                figures = [f"{run.timing.wall:.0f}", f"{run.peak_mb * 2**20 / 1e9:.1f}", "", f"{run.f1:.4f}"]
                timing.print_row([rows, "Splink", *figures], WIDTHS)
        except subprocess.TimeoutExpired:
            timing.print_row([rows, "Splink", f"not done in {args.peer_minutes:g} minutes", "", "", ""], WIDTHS)
        except subprocess.CalledProcessError as error:
            timing.print_row([rows, "Splink", f"failed with status {error.returncode}", "", "", ""], WIDTHS)
    checks = {
        f"under {MOST_GB} GB": peak < MOST_GB * 1e9,
        "an estimate within a quarter": 0.75 < estimate / peak < 1.25,
    }
    return timing.conclude([target for target, met in checks.items() if not met])


if __name__ == "__main__":
    sys.exit(main())
