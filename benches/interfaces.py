"""Time every public function, file format, command and route, on ordinary and on awkward inputs.

    python benches/interfaces.py [--rows N] [--only PATTERN]

Prints Markdown, and exits with 1 if a target is missed. Spark, databases, a large index and streaming have benchmarks
of their own.
"""

import argparse
import gc
import re
import sys
import tempfile
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Any

import interface_cases as cases
import samewise as sw
import timing
from interface_cases import Case
from interface_inputs import Inputs
from interface_targets import targets

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from serving import client_of, running_server

FEWEST_ROWS = 10
INDEXED_ROWS = 10_000
WIDTHS = [40, 8, 9, 8, 8, 7, 6]
LEGEND = """\
Times are wall milliseconds. A few cases are scaled down: N is the most rows that each was given. Growth is the time on
N rows over that on a tenth of them, so 10 is linear. A command's time includes starting Python, and a route's
CPU time is the client's alone."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Time every function, file format, command and route.")
    parser.add_argument("--rows", type=timing.positive, default=1_000_000, metavar="N", help="default: a million")
    parser.add_argument("--only", type=re.compile, default="", metavar="PATTERN", help="a regex for the rows' names")
    return parser.parse_args()


def time_case(case: Case, rows: int) -> timing.Timing:
    def once() -> timing.Timing:
        return timing.measure(partial(case.work, case.make(rows)))[0]

    if rows == FEWEST_ROWS and case.warms_up:
        once()
    return once()


def print_table(title: str, chosen: Sequence[Case], most_rows: int) -> None:
    timing.print_header([title, f"{FEWEST_ROWS} rows", "N", "N / 10", "N rows", "Its CPU", "Growth"], WIDTHS)
    for case in chosen:
        cells = [case.name, milliseconds(time_case(case, FEWEST_ROWS).wall)]
        if case.grows:
            rows = max(most_rows // case.divisor, 10 * FEWEST_ROWS)
            tenth, whole = time_case(case, rows // 10), time_case(case, rows)
            times = map(milliseconds, [tenth.wall, whole.wall, whole.cpu])
            cells += [f"{rows:,}", *times, f"{whole.wall / tenth.wall:.1f}"]
        timing.print_row(cells + [""] * (len(WIDTHS) - len(cells)), WIDTHS)
    print()


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{int(seconds < 0.1)}f}"


def main() -> int:
    args = parse_arguments()
    warnings.simplefilter("ignore", sw.FindingWarning)
    print(f"{timing.describe_machine(['samewise', 'polars', 'pyarrow', 'pandas'])}\n\n{LEGEND}\n")
    gc.freeze()  # or each of the hundreds of collections between calls would walk every imported module
    with ExitStack() as resources:
        inputs = Inputs(Path(resources.enter_context(tempfile.TemporaryDirectory())))

        @cache
        def client() -> Any:
            index = inputs.folder / "served.index"
            sw.Index.build(index, inputs.with_ids(INDEXED_ROWS)).close()
            return resources.enter_context(client_of(resources.enter_context(running_server("--index", index))))

        tables = {
            "Cleaning": cases.cleaning(inputs),
            "Matching": cases.matching(inputs),
            "Files": cases.files(inputs),
            "Commands": cases.commands(inputs),
            "Routes": cases.routes(inputs, client),
        }
        for title, listed in tables.items():
            if chosen := [case for case in listed if args.only.search(case.name)]:
                print_table(title, chosen, args.rows)
        races = [(name, run) for name, run in targets(inputs, args.rows) if args.only.search(name)]
        return timing.report(run(name) for name, run in races) if races else 0


if __name__ == "__main__":
    sys.exit(main())
