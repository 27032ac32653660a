"""Measure what `--report` adds to a command, and the size of its page.

    python benches/report.py [--rows N] [--repeats N] [COMMAND...]

Prints Markdown, and exits with 1 if a target is missed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import dedupe
import people
import pyarrow.csv
import pyarrow.parquet as pq
import timing
from labelled import LABEL

COMMANDS = ["standardize", "audit", "analyze-keys", "dedupe", "link", "evaluate"]
MOST_ADDED = 0.1
MOST_BYTES = 2_000_000
LEGEND = """\
Each run is the whole command in a new process, from CSV to CSV. Two runs can differ by more than a report costs, so the
report is timed within its run, imports included."""

TIMED_COMMAND = """
import sys, time
started = time.perf_counter()
from samewise import cli
before = time.perf_counter()
from samewise import report
spent, page_of = [time.perf_counter() - before], report.page_of

def timed(subject):
    getattr(subject, "summary", None)  # the command works it out with or without a report
    before = time.perf_counter()
    page = page_of(subject)
    spent.append(time.perf_counter() - before)
    return page

report.page_of = timed
cli.main(sys.argv[1:], standalone_mode=False)
imports, page = spent
print([time.perf_counter() - started - imports - page, imports + page])
"""


def arguments_of(command: str, rows: int, folder: Path) -> list[object]:
    """Write the command's input, unless an earlier command had the same."""
    output = ["-o", folder / ("out.csv" if command in ("standardize", "dedupe", "link") else "out.json")]
    if command in ("standardize", "audit"):
        if not (dirty := folder / "dirty.csv").exists():
            people.generate(rows).write_csv(dirty)
        return [dirty, *output]
    whole, left, right = (folder / f"{name}.csv" for name in ("whole", "left", "right"))
    if not whole.exists():
        table = pq.read_table(dedupe.generated(rows, folder))
        for part, path in [(table, whole), (table[: rows // 2], left), (table[rows // 2 :], right)]:
            pyarrow.csv.write_csv(part, path)
    truth = ["--truth", LABEL] if command == "evaluate" else []
    return [*([left, right] if command == "link" else [whole]), *output, *truth]


def run(arguments: list[object]) -> tuple[float, float]:
    """Return the seconds of the command without its report, and those of the report."""
    command = [sys.executable, "-c", TIMED_COMMAND, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    rest, report = json.loads(done.stdout)
    return rest, report


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("commands", nargs="*", metavar="COMMAND", default=COMMANDS)
    parser.add_argument("--rows", type=timing.positive, default=1_000_000)
    parser.add_argument("--repeats", type=timing.positive, default=2)
    given = parser.parse_args()
    print(f"{timing.describe_machine(['samewise', 'jinja2', 'leather'])}\n\n{given.rows:,} rows. {LEGEND}\n")
    widths = [12, 9, 8, 6, 7, 18, 3]
    timing.print_header(["Command", "Command s", "Report s", "Added", "Page kB", "Target", "Met"], widths)
    missed = []
    with tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch, "report.html")
        for command in given.commands:
            arguments = [command, *arguments_of(command, given.rows, Path(scratch)), "--report", page]
            rest, report = map(min, zip(*(run(arguments) for _ in range(given.repeats)), strict=True))
            size = page.stat().st_size
            met = report < MOST_ADDED * rest and size < MOST_BYTES
            figures = [f"{rest:.2f}", f"{report:.3f}", f"{report / rest:.1%}", size // 1000]
            target = f"{MOST_ADDED:.0%}, {MOST_BYTES // 1000:,} kB"
            timing.print_row([command, *figures, target, "yes" if met else "NO"], widths)
            missed += [command] * (not met)
    return timing.conclude(missed)


if __name__ == "__main__":
    sys.exit(main())
