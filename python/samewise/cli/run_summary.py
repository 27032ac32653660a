"""What a command says about its run."""

from collections.abc import Iterable

import click

from samewise.io import Source
from samewise.wording import printable


def print_summary(sources: Iterable[Source], *parts: object) -> None:
    """Print to standard error how `sources` were read, and then `parts`."""
    for part in [*(printable(note) for source in sources for note in source.notes), *parts]:
        click.echo(str(part), err=True)
