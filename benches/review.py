"""Time `samewise review` over the outputs of a large run: its start, and each step to the next pair.

    python benches/review.py [--rows N]

Prints Markdown, and exits with 1 if a target is missed.
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import timing
from dedupe import generated
from labelled import LABEL

COMMAND = [sys.executable, "-m", "samewise"]
STEPS = 500
MOST_SECONDS_TO_START = 5
MOST_STEP_MS = 100  # what a person takes for at once
LEGEND = f"""\
The start is from a new process to the first pair. A step is an HTTP request that puts a decision on disk and returns
the next pair, {STEPS} times for each format. The second review resumes from the decisions of the first."""


def reviewed(arguments: list[object]) -> tuple[int, float, list[float]]:
    """Return the pairs that were open, the seconds to the first, and the milliseconds of each step."""
    start = time.perf_counter()
    with subprocess.Popen([*COMMAND, "review", *map(str, arguments)], stderr=subprocess.PIPE, text=True) as process:
        try:
            site, token = next(filter(None, (re.search(r"(http://\S+)/#(\S+)", it) for it in process.stderr))).groups()
            headers = {"authorization": f"Bearer {token}"}
            with httpx.Client(base_url=site, headers=headers, timeout=60, trust_env=False) as client:
                status = client.post("/step", json={}).raise_for_status().json()
                count, started, steps = status["open"], time.perf_counter() - start, []
                while (pair := status["pair"]) and len(steps) < STEPS:
                    action = "same" if len(steps) % 2 else "different"
                    change = {"action": action, "ids": [pair["left"]["id"], pair["right"]["id"]]}
                    start = time.perf_counter()
                    status = client.post("/step", json={"change": change}).raise_for_status().json()
                    steps.append(1000 * (time.perf_counter() - start))
        finally:
            process.terminate()
    return count, started, steps


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=timing.positive, default=1_000_000)
    rows = parser.parse_args().rows
    print(timing.describe_machine(["samewise", "pyarrow"]), LEGEND, "", sep="\n")
    headers = ["Rows", "Outputs", "Open pairs", "Start s", "Target s", "Median step ms", "99% step ms", "Target ms"]
    widths = [max(9, len(it)) for it in headers]
    timing.print_header(headers, widths)
    missed = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for kind in ("parquet", "csv"):
            outputs = [folder / f"clusters.{kind}", "--pairs", folder / f"pairs.{kind}"]
            run = [*COMMAND, "dedupe", generated(rows, folder), "--column", f"{LABEL}=ignore", "-o", *outputs]
            subprocess.run(run, check=True, stderr=subprocess.DEVNULL)
            count, started, steps = reviewed([*outputs, "--decisions", folder / "decisions.csv"])
            slow = statistics.quantiles(steps, n=100)[-1]
            times = [f"{started:.1f}", MOST_SECONDS_TO_START, f"{statistics.median(steps):.0f}", f"{slow:.0f}"]
            timing.print_row([f"{rows:,}", kind, f"{count:,}", *times, MOST_STEP_MS], widths)
            missed += [f"the start from {kind}"] * (started > MOST_SECONDS_TO_START)
            missed += [f"the steps over {kind}"] * (slow > MOST_STEP_MS)
    return timing.conclude(missed)


if __name__ == "__main__":
    sys.exit(main())
