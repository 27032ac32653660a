"""The arguments that several commands share."""

from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def assignments(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    """Read `COLUMN=NAME` pairs. A header may itself hold `=`."""
    pairs = [text.rpartition("=") for text in given]
    if not all(column for column, _, _ in pairs):
        raise click.BadParameter(f"write it as {option.metavar}")
    return {column: name.strip() for column, _, name in pairs}


def output(description: str, *, default: str | None = None) -> Decorator:
    settings: dict[str, Any] = {"required": True} if default is None else {"default": default}
    return click.option("-o", "--output", metavar="FILE", help=description, **settings)


threads = click.option("--threads", type=click.IntRange(min=1), metavar="N", help="Default: every core.")

reading = together(
    click.option("--encoding", metavar="NAME", help="Such as utf-8 or cp1252. Default: detected."),
    click.option("--delimiter", metavar="CHAR", help="One character, or tab. Default: detected."),
    click.option("--sheet", metavar="NAME", help="The worksheet to read, by name or by position from 1."),
)
