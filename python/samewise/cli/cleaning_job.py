"""The input, config and options that every cleaning command takes."""

from collections.abc import Callable, Iterator
from typing import Any, cast

import click
import pyarrow as pa

import samewise as sw
from samewise.cli import options
from samewise.cli.run_summary import print_summary
from samewise.cli.staging import Staging, optional_input
from samewise.io import ReadOptions, Source, open_source, write_parts
from samewise.io.destination import is_stream
from samewise.io.frames import Frame, to_frame
from samewise.io.source import Progress
from samewise.standardization.api import Options
from samewise.standardization.config import load_config
from samewise.standardization.run import rehearse

_SETTINGS = options.together(
    click.option("--config", metavar="FILE", help="Alcove's config, or a saved plan."),
    click.option(
        "--type",
        "types",
        multiple=True,
        metavar="COLUMN=TYPE",
        callback=options.assignments,
        help='Type a column, as in "Given Name=first_name". Repeatable.',
    ),
    click.option("--date-format", metavar="FORMAT", help="Such as DD/MM/YYYY. Default: inferred."),
    click.option("--latest-birth-year", type=int, metavar="YEAR", help="For two-digit years. Default: 2030."),
    click.option("--strict", is_flag=True, help="Fail on any finding, and write nothing."),
    click.option("--spec-only", is_flag=True, help="Add no step that the specification does not have."),
    click.option("--screens/--no-screens", default=True, help="Drop values that too many people hold. Default: on."),
    options.reading(),
    options.threads,
)


class CleaningJob:
    """A checked config, and an input that is opened when first needed."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        """Take this job's entries out of a command's `arguments`."""
        self.path: str = arguments.pop("path")
        config_path = arguments.pop("config")
        self.inputs: list[str] = list(filter(None, [self.path, config_path]))
        self.config = None if config_path is None else load_config(config_path)
        self.options = cast(Options, {name: arguments.pop(name) for name in Options.__annotations__})
        delimiter = arguments.pop("delimiter") or (self.config.csv_delimiter if self.config else None)
        self._reading = ReadOptions(arguments.pop("encoding"), delimiter, arguments.pop("sheet"))
        self._source: Source | None = None
        if self.options["threads"]:
            pa.set_cpu_count(self.options["threads"])

    @property
    def source(self) -> Source:
        self._source = self._source or open_source(self.path, self._reading)
        return self._source

    def read_from(self, staging: Staging) -> None:
        """Let a table or a query stand in for the file."""
        (given,) = staging.inputs(self.path)
        self._source = given if isinstance(given, Source) else None
        self.inputs += staging.files

    def read(self, progress: Progress | None) -> Frame:
        """Return the input, which is in memory only if it is small."""
        return to_frame(self.source).loaded_if_small(progress)

    def write(
        self, parts: Callable[[], Iterator[pa.Table]], output: str, written: Callable[[int], None] | None = None
    ) -> None:
        """Findings come after the last part, when a file can still be withheld and a stream cannot."""
        if self.options["strict"] and is_stream(output):
            rehearse(parts())
        write_parts(parts(), output, inputs=self.inputs, written=written)

    def plan(self, data: Any = None) -> sw.Plan:
        return sw.plan(self.source if data is None else data, self.config, **self.options)

    def report(self, *parts: object) -> None:
        """Print to standard error how the input was read, and then `parts`."""
        print_summary([self.source], *parts)


takes_cleaning_job = options.gathered(CleaningJob, click.argument("path", metavar="INPUT"), _SETTINGS)
takes_staged_cleaning_job = options.gathered(CleaningJob, optional_input, _SETTINGS)
