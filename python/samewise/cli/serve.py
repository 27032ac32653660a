"""The `serve` command."""

import click

COMMANDS: list[click.Command] = []
