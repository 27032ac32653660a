"""Time `samewise serve` on a driver with 50 candidates. The load generator, wrk, shares the machine with it.

python benches/service.py [--seconds 10]
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import people
import polars as pl
import samewise as sw
from timing import conclude, describe_machine, positive, print_header, print_row

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from serving import client_of, running_server

ROUTE = "/v1/individual/match"
CANDIDATES = 50
BODIES = 1_000
TARGET = 1_000
# Workers and connections, and whether the target applies. One connection shows the wait of a caller who is alone.
RUNS = [(1, 1, False), (1, 16, False), (2, 16, True)]
SCRIPT = """
local requests, at = {}, 0
function init(arguments)
  for body in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body)
  end
end
function request()
  at = at % #requests + 1
  return requests[at]
end
function done(summary, latency)
  local errors = summary.errors
  print(summary.requests / summary.duration * 1e6, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout)
end
"""


def make_bodies() -> list[dict]:
    """Each driver is one of its candidates with a mistyped first name. Most of the others share its surname."""
    table = people.generate(BODIES * CANDIDATES).sort(pl.col("last_name").str.to_lowercase(), maintain_order=True)
    candidates = table.with_row_index("id").with_columns(pl.format("C{}", "id").alias("id")).to_dicts()
    drivers = table.with_columns(people.mistype(table["first_name"])).gather_every(CANDIDATES).to_dicts()
    return [
        {"driver": driver, "candidates": candidates[at * CANDIDATES : (at + 1) * CANDIDATES]}
        for at, driver in enumerate(drivers)
    ]


def require_right_answers(url: str, bodies: list[dict]) -> None:
    matcher = sw.Matcher()
    with client_of(url) as client:
        for body in bodies:
            if client.post(ROUTE, json=body).json() != {"matches": matcher.match(body["driver"], body["candidates"])}:
                sys.exit("The server's answer is not the library's.")


def load(url: str, folder: Path, connections: int, seconds: int) -> list[float]:
    """Return the requests a second, the median and 99th percentile in milliseconds, and the number that failed."""
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-s", folder / "script.lua", url + ROUTE]
    printed = subprocess.check_output([*command, "--", folder / "bodies.jsonl"], text=True)
    return list(map(float, printed.splitlines()[-1].split()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=positive, default=10, help="the length of each run")
    seconds = parser.parse_args().seconds
    print(describe_machine(["fastapi", "uvicorn", "pydantic"]))
    bodies = make_bodies()
    lines = "".join(f"{json.dumps(body)}\n" for body in bodies)
    print(f"{BODIES:,} different bodies of about {len(lines) / BODIES / 1000:.0f} KB.", end="\n\n")

    widths, missed = [7, 11, 17, 9, 7, 6, 6, 3], []
    headers = ["Workers", "Connections", "Requests a second", "Median ms", "99% ms", "Failed", "Target", "Met"]
    print_header(headers, widths)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "script.lua").write_text(SCRIPT)
        (folder / "bodies.jsonl").write_text(lines)
        for workers, connections, has_target in RUNS:
            with running_server("--workers", workers) as url:
                require_right_answers(url, bodies[::10])
                load(url, folder, connections, 2)  # until every worker has started
                rate, median, worst, failed = load(url, folder, connections, seconds)
            is_met = not failed and (rate >= TARGET or not has_target)
            verdict = [f"{TARGET:,}", "yes" if is_met else "NO"] if has_target else ["", ""]
            print_row(
                [workers, connections, f"{rate:,.0f}", f"{median:.1f}", f"{worst:.1f}", int(failed), *verdict], widths
            )
            missed += [f"{workers} workers with {connections} connections"] * (not is_met)
    return conclude(missed)


if __name__ == "__main__":
    sys.exit(main())
