"""The `index` command."""

import click

COMMANDS: list[click.Command] = []
