"""The arguments with which a command reads a database and writes to it."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from samewise.cli import options
from samewise.io import Source

if TYPE_CHECKING:
    from samewise.database import Database, Job

_DATABASE = options.together(
    click.option(
        "--database",
        envvar="SAMEWISE_DATABASE",
        show_envvar=True,
        metavar="URL",
        help="postgresql://user@host/name, or sqlite:///staging.db.",
    ),
    click.option("--schema", metavar="NAME", help="The PostgreSQL schema of the tables and the results."),
    click.option("--table", metavar="NAME", help="Read this table of the database in place of a file."),
    click.option("--query", metavar="SQL", help="Read the rows of this SELECT in place of a file."),
)
optional_input = click.argument("path", metavar="[INPUT]", required=False)
right_input = options.together(
    click.option("--right-table", metavar="NAME", help="As --table, for the right input."),
    click.option("--right-query", metavar="SQL", help="As --query, for the right input."),
)
incremental_option = click.option(
    "--incremental", is_flag=True, help="Replace only these ids' rows of --job, with its full run's settings."
)
_RESULTS = options.together(
    click.option("--job", "job_id", metavar="ID", help="Write the results to the database, in place of this job's."),
    click.option("--prefix", default="samewise_", metavar="TEXT", help="Of the result tables. Default: samewise_."),
)


class Staging:
    """A database that is opened only if an argument needs it."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        """Take the database's entries out of a command's `arguments`."""
        self._url, self._job_id = arguments.pop("database"), arguments.pop("job_id")
        self._naming = {name: arguments.pop(name) for name in ("schema", "prefix")}
        sides = [side for side in ("", "right_") if f"{side}table" in arguments]
        self._inputs = [(arguments.pop(f"{side}table"), arguments.pop(f"{side}query")) for side in sides]

    @cached_property
    def job(self) -> "Job | None":
        return None if self._job_id is None else self._database.job(self._job_id)

    @property
    def files(self) -> list[str]:
        """What an output must not replace."""
        is_used = self._job_id is not None or any(it != (None, None) for it in self._inputs)
        return self._database.files if is_used else []

    def inputs(self, *paths: str | None) -> list[str | Source]:
        """Return the command's inputs. Files take, in order, the places that the database does not."""
        files = [path for path in paths if path is not None]
        if any(None not in it for it in self._inputs) or len(files) != self._inputs.count((None, None)):
            raise click.UsageError(
                "give one input: a file, --table or --query"
                if len(self._inputs) == 1
                else "give two inputs: a file, --table or --query, and a file, --right-table or --right-query"
            )
        return [files.pop(0) if it == (None, None) else self._open(*it) for it in self._inputs]

    def output(self, path: str | None, default: str | None = None) -> str | None:
        """Return the file to write, of which a job needs none."""
        if path is not None or self.job:
            return path
        if default is None:
            raise click.UsageError("give --output for a file, or --job to write to a database")
        return default

    def continued_job(self, *of_a_full_run: str) -> "Job":
        """Return the job that `--incremental` continues, refusing the parameters that only a full run takes."""
        if not self.job:
            raise click.UsageError("--incremental needs the --job of a full run")
        context = click.get_current_context()
        for option in (it for it in context.command.params if it.name in of_a_full_run):
            if context.get_parameter_source(str(option.name)) is not ParameterSource.DEFAULT:
                raise click.UsageError(f"--incremental continues the job's full run, and takes no {option.opts[-1]}")
        return self.job

    def notes(self) -> Sequence[str]:
        return self.job.notes if self.job else []

    def _open(self, table: str | None, query: Any) -> Source:
        return self._database.query(query) if table is None else self._database.table(table)

    @cached_property
    def _database(self) -> "Database":
        if self._url is None:
            raise click.UsageError("--table, --query and --job need --database, or SAMEWISE_DATABASE")
        from samewise.database import Database

        return Database(self._url, **self._naming)


takes_staging = options.gathered(Staging, _DATABASE, _RESULTS)
