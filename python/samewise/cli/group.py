"""The group of all commands, and how each of them ends."""

import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import click

from samewise import ConfigError, FindingWarning, SamewiseError, __version__
from samewise.cli import checking, cleaning, exchange, index, matching, matching_keys, protocol, review, serve
from samewise.cli.repeats import Group
from samewise.wording import printable

_CLOSED_PIPE = 141  # what a shell reports for SIGPIPE, which Windows lacks


class _Commands(Group):
    def invoke(self, ctx: click.Context) -> Any:
        # Each command prints the findings with its summary.
        warnings.simplefilter("ignore", FindingWarning)
        with _ending_cleanly():
            return super().invoke(ctx)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _ending_cleanly():  # --help and --version print here
            return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@contextmanager
def _ending_cleanly() -> Iterator[None]:
    try:
        yield
    except (click.ClickException, click.Abort, click.exceptions.Exit):
        raise
    except SamewiseError as error:
        _stop(2 if isinstance(error, ConfigError) else 1, f"Error: {error}")
    except KeyboardInterrupt:
        _stop(128 + signal.SIGINT, "Interrupted.")
    except BrokenPipeError:
        _stop(_CLOSED_PIPE)
    except OSError as error:
        _stop(1, f"Error: {error.strerror or 'input/output error'}")
    except MemoryError:
        _stop(1, "Error: there is not enough memory")
    except Exception as error:
        from traceback import format_tb

        # Where it happened and no more, since other libraries put cell values in their messages.
        places = "".join(format_tb(error.__traceback__))
        _stop(1, f"{places}Error: samewise failed with {type(error).__name__}; please report this")


def _stop(status: int, message: str = "") -> NoReturn:
    if message:
        with suppress(OSError):
            click.echo("\n".join(map(printable, message.split("\n"))), err=True)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            # Python flushes on its way out, and would meet the closed pipe or the full disk again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)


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
