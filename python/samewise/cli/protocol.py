"""The commands that serve other programs, and check them."""

import sys

import click

from samewise.cli.outputs import check_outputs
from samewise.io import write_text

_RANDOM_CASES = 2000


@click.command()
def worker() -> None:
    """Serve the cleaning functions as JSON Lines on the standard streams.

    \b
    echo '{"protocol": 1, "id": 1, "function": "hello"}' | samewise worker
    """
    from samewise.worker import serve

    serve(sys.stdin.buffer, sys.stdout.buffer)


@click.command()
@click.option("--command", metavar="CMD", help="A program that speaks the worker's protocol. Default: check samewise.")
@click.option("--junit", metavar="FILE", help="Also write every case's result as JUnit XML.")
@click.option("--seed", type=int, default=0, metavar="N", help="Chooses the random cases. Default: 0.")
@click.option(
    "--random",
    "count",
    type=click.IntRange(min=0),
    metavar="N",
    help=f"How many random cases to compare --command with samewise on. Default: {_RANDOM_CASES}.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, min_open=True),
    default=20,
    metavar="SECONDS",
    help="How long --command may take over one request. Default: 20.",
)
@click.option("--no-skips", is_flag=True, help="Fail if a case is skipped as not implemented.")
def conformance(
    command: str | None, junit: str | None, seed: int, count: int | None, timeout: float, no_skips: bool
) -> None:
    """Check that this installation, or another program, cleans to the byte.

    \b
    samewise conformance --command "node worker.mjs" --junit conformance.xml
    """
    from samewise.conformance import check, random_cases, shipped_cases

    check_outputs([], texts={"junit": junit})
    cases = shipped_cases()
    if command is not None:
        cases += random_cases(_RANDOM_CASES if count is None else count, seed, cases)
    elif count:
        click.echo("No random case is run: they compare samewise with the program that --command names.", err=True)
    report = check(cases, command, timeout=timeout, allow_skips=not no_skips)
    click.echo(str(report), err=junit == "-")
    if junit is not None:
        write_text(report.to_junit(), junit)
    sys.exit(0 if report.passed else 1)


COMMANDS = [worker, conformance]
