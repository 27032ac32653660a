"""Time deduplication, from a file to clusters, beside Splink; or time it on input that could make it quadratic.

    python benches/dedupe.py [--rows N] [--repeats N] [--hostile]

Prints Markdown, and exits with 1 if a target is missed. Needs Linux, where both sides read their peak memory alike.
"""

import argparse
import json
import multiprocessing
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import hostile
import labelled
import pyarrow.parquet as pq
import timing
from labelled import LABEL
from timing import Timing

GENERATOR = "peers/people_with_duplicates.py"
SPLINK = "peers/splink_peer.py"
LEAST_SPEEDUPS = {100_000: 5, 1_000_000: 5}
MOST_GROWTH = 13  # in time or memory, for ten times the rows
LEGEND = """\
Each run is a new process on all cores. Its time covers reading the file, training, comparing and clustering, and leaves
out imports and scoring. Its memory is the process's peak before scoring. Splink has a configuration written for this
data, and its F1 is at the threshold that is best with the labels in hand. samewise has no configuration."""


@dataclass(frozen=True)
class Run:
    timing: Timing
    peak_mb: int
    f1: float
    notes: Sequence[str] = ()


def in_new_process(call: Callable[..., Any], *arguments: Any) -> Any:
    """A child's peak memory starts from its parent's, so whatever needs much is done in a child too."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(call, *arguments).result()


def run_script(name: str, *arguments: object, seconds: float | None = None) -> str:
    command = [sys.executable, labelled.shared(name), *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=seconds).stdout


def generated(rows: int, folder: Path) -> Path:
    path = folder / f"people-{rows}.parquet"
    if not path.exists():
        run_script(GENERATOR, rows, path)
    return path


def run_splink(path: Path, seconds: float | None = None) -> Run:
    result = json.loads(run_script(SPLINK, "people_with_duplicates", path, seconds=seconds).splitlines()[-1])
    return Run(Timing(result["wall_s"], result["cpu_s"]), result["peak_mb"], result["best"]["f1"])


def run_ours(path: Path) -> Run:
    from samewise import dedupe

    def clustered() -> tuple[Any, Any]:
        matches = dedupe(path, columns={LABEL: None})
        return matches.records["cluster_id"], matches.summary

    took, (clusters, summary) = timing.measure(clustered)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return Run(took, peak_mb, labelled.score(pq.read_table(path, columns=[LABEL]), clusters).f1, summary.notes)


def fastest(runs: Sequence[Run]) -> Run:
    return min(runs, key=lambda run: run.timing)


def race(path: Path, repeats: int) -> tuple[Run, Run]:
    """Return Splink's fastest run and ours. They take turns, so that a busy spell on the machine slows both."""
    theirs, ours = zip(*((run_splink(path), in_new_process(run_ours, path)) for _ in range(repeats)), strict=True)
    return fastest(theirs), fastest(ours)


def report_race(sizes: Sequence[int], repeats: int, folder: Path) -> list[str]:
    print(f"{LEGEND}\n")
    widths = [9, 15, 14, 14, 22, 12, 3]
    timing.print_header(["Rows", "Measure", "Splink", "samewise", "Comparison", "Target", "Met"], widths)
    missed, seconds = [], {}
    for rows in sizes:
        theirs, ours = race(generated(rows, folder), repeats)
        seconds[rows] = ours.timing.wall
        speedup, least = theirs.timing.wall / ours.timing.wall, LEAST_SPEEDUPS[rows]
        memory, lead = ours.peak_mb / theirs.peak_mb, ours.f1 - theirs.f1
        for *cells, met in (
            ("Seconds (CPU s)", theirs.timing, ours.timing, f"{speedup:.2f} times as fast", least, speedup >= least),
            ("Peak MB", theirs.peak_mb, ours.peak_mb, f"{memory:.2f} times as much", "at most 1", memory <= 1),
            ("F1", f"{theirs.f1:.4f}", f"{ours.f1:.4f}", f"{lead:+.4f}", "higher", lead > 0),
        ):
            timing.print_row([f"{rows:,}", *cells, "yes" if met else "NO"], widths)
            if not met:
                missed.append(f"{cells[0]} at {rows:,} rows")
    if seconds.keys() == LEAST_SPEEDUPS.keys():
        growth = seconds[max(seconds)] / seconds[min(seconds)]
        print(f"\nTen times the rows took samewise {growth:.1f} times as long. The target is at most {MOST_GROWTH}.")
        if growth > MOST_GROWTH:
            missed.append("growth")
    return missed


def run_hostile(case: hostile.Case, rows: int, repeats: int, folder: Path) -> Run:
    path = folder / "hostile.parquet"
    in_new_process(case.write, generated(rows, folder), path)
    return fastest([in_new_process(run_ours, path) for _ in range(repeats)])


def report_hostile(repeats: int, folder: Path) -> list[str]:
    print(f"{hostile.LEGEND} Neither may grow more than {MOST_GROWTH} times.\n")
    widths = [38, 7, 13, 6, 10, 6, 6, 5, 3]
    timing.print_header(["Input", "Rows", "Seconds", "Growth", "Peak MB", "Growth", "F1", "Named", "Met"], widths)
    missed = []
    for case in hostile.CASES:
        small, large = (run_hostile(case, rows, repeats, folder) for rows in (case.rows // 10, case.rows))
        time, memory = large.timing.wall / small.timing.wall, large.peak_mb / small.peak_mb
        named = any(repr(case.named) in note for note in large.notes)
        met = max(time, memory) <= MOST_GROWTH and named and min(small.f1, large.f1) >= case.least_f1
        times = [f"{small.timing.wall:.3f}, {large.timing.wall:.3f}", f"{time:.1f}"]
        peaks = [f"{small.peak_mb}, {large.peak_mb}", f"{memory:.1f}"]
        verdicts = ["yes" if it else "NO" for it in (named, met)]
        timing.print_row([case.title, f"{case.rows:,}", *times, *peaks, f"{large.f1:.4f}", *verdicts], widths)
        if not met:
            missed.append(case.title)
    return missed


def main() -> int:
    parser = argparse.ArgumentParser(description="Time deduplication beside Splink.")
    parser.add_argument("--rows", type=int, choices=LEAST_SPEEDUPS, help="default: both")
    parser.add_argument("--repeats", type=timing.positive, default=3, metavar="N", help="keep the best; default: 3")
    parser.add_argument("--hostile", action="store_true", help="time samewise alone, on bad input")
    args = parser.parse_args()
    if labelled.skips(GENERATOR, SPLINK):
        return 0
    if sys.platform != "linux":
        print("Skipped: peak memory is read as Linux reports it.")
        return 0

    packages = ["samewise"] if args.hostile else ["samewise", "splink", "duckdb"]
    print(f"{timing.describe_machine(packages)} Best of {args.repeats}.\n", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        if args.hostile:
            return timing.conclude(report_hostile(args.repeats, Path(folder)))
        sizes = [args.rows] if args.rows else list(LEAST_SPEEDUPS)
        return timing.conclude(report_race(sizes, args.repeats, Path(folder)))


if __name__ == "__main__":
    sys.exit(main())
