"""Time standardization beside the same pipelines written as native Polars expressions, at equal threads.

    python benches/standardize.py [--rows N] [--threads N] [--only NAME]

Prints Markdown, and exits with 1 if a target is missed. The targets are set for the default million rows.
"""

import argparse
import os
import sys
import warnings

import baseline
import timing
from timing import positive

GROUPS = ("all", "types", "non-ascii", "screens", "findings", "audit", "command", "authored")
TYPES = (
    "ssn",
    "first_name",
    "last_name",
    "date_of_birth",
    "phone_number",
    "email_address",
    "street_number",
    "street_name",
    "unit",
    "city",
    "zip_code",
    "state",
    "county",
)
LEGEND = """\
Times are wall seconds, with CPU seconds in brackets. Ratio is the peer's wall time over ours. Agree is the share of
cells on which both sides give the same answer. It can fall short of 100%: the baseline has no screens, does only part
of the street rules and skips some Unicode cases, and an edited list drops other values than its default."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Time standardization beside a Polars baseline.")
    parser.add_argument("--rows", type=positive, default=1_000_000, metavar="N", help="default: a million")
    parser.add_argument("--threads", type=positive, default=timing.usable_cores(), metavar="N", help="default: all")
    parser.add_argument("--repeats", type=positive, default=3, metavar="N", help="keep the best of N runs; default: 3")
    parser.add_argument(
        "--only",
        action="append",
        choices=GROUPS + TYPES,
        metavar="NAME",
        help=f"{', '.join(GROUPS)}, or one type such as last_name; may be repeated",
    )
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    if not baseline.PATH.is_file():
        print(f"Skipped: the Polars baseline is kept outside the repository, and is not at {baseline.SOURCE}.")
        return 0

    # Polars and Arrow size their thread pools once, from these, so both are imported only now.
    os.environ["POLARS_MAX_THREADS"] = os.environ["OMP_NUM_THREADS"] = str(args.threads)
    from samewise import FindingWarning
    from standardize_work import Bench

    warnings.simplefilter("ignore", FindingWarning)
    print(timing.describe_machine(["samewise", "polars", "pyarrow"]))
    print(f"Rows: {args.rows:,}. Threads a side: {args.threads}. Best of {args.repeats}.\n", flush=True)
    bench = Bench(args.rows, args.threads, args.repeats)
    bench.describe_input()
    print(f"\n{LEGEND}\n")
    return timing.report(result for name in args.only or GROUPS for result in bench.run(name))


if __name__ == "__main__":
    sys.exit(main())
