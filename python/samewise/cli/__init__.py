"""The `samewise` command. It parses, calls the library and prints; it holds no logic of its own."""

import os
import signal
import sys
import warnings
from typing import Any

import click

from samewise import ConfigError, FindingWarning, SamewiseError, __version__
from samewise.cli import checking, cleaning, exchange, index, matching, matching_keys, protocol, review, serve
from samewise.wording import printable

_CLOSED_PIPE = 141  # what a shell reports for SIGPIPE, which Windows lacks


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # Each command prints the findings with its summary.
        warnings.simplefilter("ignore", FindingWarning)
        try:
            return super().invoke(ctx)
        except SamewiseError as error:
            click.echo("\n".join(map(printable, f"Error: {error}".split("\n"))), err=True)
            sys.exit(2 if isinstance(error, ConfigError) else 1)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.exit(128 + signal.SIGINT)
        except BrokenPipeError:
            # Python flushes on its way out, and would meet the closed pipe again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(_CLOSED_PIPE)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="samewise")
def main() -> None:
    """Clean and match records about people, companies and addresses.

    Results go to the output, and a summary to standard error. The exit status is 1 for bad data or a failed check,
    and 2 for a wrong call.
    """


for _group in (cleaning, matching, review, matching_keys, index, serve, checking, exchange, protocol):
    for _command in _group.COMMANDS:
        main.add_command(_command)
