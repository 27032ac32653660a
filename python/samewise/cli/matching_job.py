"""The profile, options and inputs that every matching command takes."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import pyarrow as pa

import samewise as sw
from samewise.cli import options
from samewise.cli.run_summary import print_summary
from samewise.io import ReadOptions, Source, open_source
from samewise.io.frames import Frame, to_frame
from samewise.io.source import Progress

if TYPE_CHECKING:
    from samewise.matching.matcher import Matcher, Stages

_PROFILE = options.together(
    click.option("--party", metavar="PARTY", help="individual, entity or address. Default: individual."),
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="COLUMN=ATTRIBUTE",
        callback=options.assignments,
        help='Map a column, as in "Surname=lastname" or "Notes=ignore". Repeatable.',
    ),
    click.option("--profile", metavar="NAME|FILE", help="default, name-only, or a profile's file."),
    click.option("--run-profile", metavar="FILE", help="A file of options, one NAME = VALUE a line."),
    click.option("--option", "settings", multiple=True, metavar="NAME=VALUE", help="Such as dayfirst=Y. Repeatable."),
)
_IDS = "The column of ids. Default: inferred, or the row number."
_ONE_TABLE = options.together(click.option("--id", metavar="COLUMN", help=_IDS), options.reading(), options.threads)
_TWO_TABLES = options.together(
    click.option("--id", multiple=True, metavar="COLUMN", help=f"{_IDS} For two inputs, once or twice."),
    options.reading(for_each_input=True),
    options.threads,
)


class MatchingJob:
    """A compiled matcher, and how inputs are to be read."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        """Take this job's entries out of a command's `arguments`."""
        from samewise.matching.options import read_options

        profile, run_profile, party = map(arguments.pop, ("profile", "run_profile", "party"))
        loaded = sw.Profile(profile or "default", party)
        settings = read_options(run_profile and Path(run_profile), loaded.party)
        lines = [*arguments.pop("settings"), *(f"keyprofile={it}" for it in [arguments.pop("key_profile", None)] if it)]
        settings |= read_options(lines, loaded.party, repeats=False)
        self.configuration: dict[str, Any] = {"party": loaded.party, "profile": profile and loaded, "options": settings}
        self.matcher: Matcher = sw.Matcher(**self.configuration)

        self._for_each_input = {name: _one_or_each(arguments.pop(name, None)) for name in ("id", *options.READING)}
        ids, threads = self._for_each_input["id"], arguments.pop("threads", None)
        self.columns: dict[str, str] = arguments.pop("columns")
        self.arguments = {"id": ids[0] if len(ids) == 1 else ids, "columns": self.columns, "threads": threads}
        self._files = [profile, run_profile]
        self._reading = [ReadOptions(**{it: self._for_each_input[it][at] for it in options.READING}) for at in (0, -1)]
        self._sources: list[Source] = []
        # Arrow's own allocator would keep as much again as a Parquet file takes, all through the run.
        pa.set_memory_pool(pa.system_memory_pool())
        if threads:
            pa.set_cpu_count(threads)

    def inputs(self, *paths: str | Source | None) -> list[str]:
        """Return every file that an output must not replace."""
        return [path for path in [*paths, *self._files] if path and isinstance(path, str)]

    def read_each(self, paths: Sequence[str | Source], stages: "Stages" = lambda _: None) -> list[Frame]:
        """Read one input, or a left and a right one."""
        for name, given in self._for_each_input.items():
            if len(given) > len(paths):
                most = "once, or twice for two inputs"
                raise click.UsageError(f"--{name} is given {len(given)} times; give it {most}")
        return [self.read(path, stages("reading"), side) for side, path in enumerate(paths)]

    def read(self, path: str | Source, progress: Progress | None, side: int = 0) -> Frame:
        self._sources.append(path if isinstance(path, Source) else open_source(path, self._reading[side]))
        return to_frame(self._sources[-1]).loaded_if_small(progress)

    def report(self, *parts: object) -> None:
        """Print to standard error how the inputs were read, and then `parts`."""
        print_summary(self._sources, *parts)


def _one_or_each(given: str | tuple[str, ...] | None) -> list[str | None]:
    """Return one value for every input, or one for each, of which an empty one leaves that input to the default."""
    if not isinstance(given, tuple):
        return [given]
    return [it or None for it in given] if len(set(given)) > 1 else [*given[:1]] or [None]


takes_profile = options.gathered(MatchingJob, _PROFILE)
takes_matching_job = options.gathered(MatchingJob, _PROFILE, _ONE_TABLE)
takes_linking_job = options.gathered(MatchingJob, _PROFILE, _TWO_TABLES)
