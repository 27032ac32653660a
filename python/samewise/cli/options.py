"""The arguments that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def gathered(kind: Callable[[dict[str, Any]], object], *decorators: Decorator) -> Decorator:
    """Give a command the arguments of `decorators`, gathered into one `kind`, which takes them out of the rest."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command)
        def gather(*earlier: object, **arguments: Any) -> None:
            taken = kind(arguments)
            command(*earlier, taken, **arguments)

        return together(*decorators)(gather)

    return decorate


def assignments(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    """Read `COLUMN=NAME` pairs. A header may itself hold `=`."""
    pairs = [text.rpartition("=") for text in given]
    if not all(column for column, _, _ in pairs):
        raise click.BadParameter(f"write it as {option.metavar}")
    found = {column: name.strip() for column, _, name in pairs}
    if twice := next((column for column, _, name in pairs if found[column] != name.strip()), None):
        raise click.BadParameter(f"{twice!r} is given twice")
    return found


def output(description: str, *, default: str | None = None) -> Decorator:
    settings: dict[str, Any] = {"required": True} if default is None else {"default": default}
    return click.option("-o", "--output", metavar="FILE", help=description, **settings)


def output_or_job(description: str) -> Decorator:
    """As `output`, for a command that may write to a database instead."""
    return click.option("-o", "--output", metavar="FILE", help=description)


threads = click.option("--threads", type=click.IntRange(min=1), metavar="N", help="Default: every core.")

READING = {
    "encoding": ("NAME", "Such as utf-8 or cp1252. Default: detected."),
    "delimiter": ("CHAR", "One character, or tab. Default: detected."),
    "sheet": ("NAME", "The worksheet to read, by name or by position from 1."),
}


def reading(*, for_each_input: bool = False) -> Decorator:
    more = " For two inputs, once or twice." * for_each_input
    return together(
        *(
            click.option(f"--{name}", multiple=for_each_input, metavar=metavar, help=description + more)
            for name, (metavar, description) in READING.items()
        )
    )


decisions = click.option("--decisions", metavar="FILE", help="Pairs that a reviewer has marked same or different.")
contradictions = click.option(
    "--contradictions", metavar="FILE", help="Also write the decisions that contradict each other."
)
cluster_column = click.option("--cluster-column", default="cluster_id", metavar="NAME", help="Default: cluster_id.")
as_json = click.option("--json", "as_json", is_flag=True, help="Write JSON. Implied by an output that ends in .json.")
report = click.option(
    "--report", metavar="FILE.html", help="Also write a report, as one page that holds no personal values."
)
