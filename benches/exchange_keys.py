"""Time the building of exchange keys under the built-in terms, in CPU seconds.

    python benches/exchange_keys.py [--rows N] [--threads N]

Prints Markdown, and exits with 1 if the target is missed.
"""

import argparse
import io
import sys
import tempfile
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

import people
import pyarrow.parquet as pq
import samewise as sw
import timing
from samewise.cli import main as command
from samewise.exchange.keys import build_keys, count_buildable
from samewise.exchange.terms import terms_of
from timing import positive

TARGET = 5_000_000  # strings a CPU second
HEADERS = ["Work", "s (CPU s)", "Strings", "Million a CPU s", "Met"]
WIDTHS = [38, 14, 11, 15, 3]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Time the building of exchange keys.")
    parser.add_argument("--rows", type=positive, default=1_000_000, metavar="N", help="default: a million")
    parser.add_argument("--threads", type=positive, default=timing.usable_cores(), metavar="N", help="default: all")
    parser.add_argument("--repeats", type=positive, default=3, metavar="N", help="keep the best of N runs; default: 3")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    warnings.simplefilter("ignore", sw.FindingWarning)
    print(timing.describe_machine(["samewise", "pyarrow"]))
    print(f"Rows: {args.rows:,}. Threads: {args.threads}. Best of {args.repeats}.\n", flush=True)
    raw = people.generate(args.rows).to_arrow()
    plan = sw.plan(raw, threads=args.threads)
    terms, bound = terms_of(plan)
    cleaned = plan.apply(raw)
    values = {name: cleaned[field.name] for name, field in bound.items()}
    missed = []

    def row(work: str, call: Callable[[], Any], *, target: bool = False) -> None:
        """`call` returns its number of strings, if it builds any."""
        best, strings = min((timing.measure(call) for _ in range(args.repeats)), key=lambda run: run[0].cpu)
        if not isinstance(strings, int):
            timing.print_row([work, best, "", "", ""], WIDTHS)
            return
        rate = strings / best.cpu
        met = ("yes" if rate >= TARGET else "NO") if target else ""
        missed.extend([work] if met == "NO" else [])
        timing.print_row([work, best, f"{strings:,}", f"{rate / 1e6:.1f}", met], WIDTHS)

    def built(receiver: bool) -> int:
        return build_keys(terms, values, receiver=receiver, threads=args.threads).num_rows

    timing.print_header(HEADERS, WIDTHS)
    row("standardize, for scale", lambda: plan.apply(raw))
    row("count_buildable", lambda: count_buildable(terms, values, threads=args.threads))
    row("build_keys, sender", lambda: built(False), target=True)
    row("build_keys, receiver", lambda: built(True), target=True)
    row("exchange_keys, with cleaning", lambda: sw.exchange_keys(raw, threads=args.threads).num_rows, target=True)
    with tempfile.TemporaryDirectory() as folder:
        source, strings = Path(folder, "people.parquet"), built(False)
        pq.write_table(raw, source)

        def written(name: str) -> int:
            arguments = ["exchange-keys", str(source), "-o", str(Path(folder, name)), "--threads", str(args.threads)]
            with redirect_stderr(io.StringIO()) as summary:
                status = command(arguments, standalone_mode=False)
            if status:
                sys.exit(f"exchange-keys exited with {status}:\n{summary.getvalue()}")
            return strings

        for name in ("keys.arrow", "keys.parquet", "keys.csv"):
            row(f"the command, to {name}", lambda name=name: written(name))
    print(f"\nMissed: {'; '.join(missed)}." if missed else f"\nThe target of {TARGET:,} a CPU second was met.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
