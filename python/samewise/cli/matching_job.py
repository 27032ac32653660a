"""The profile, options and inputs that every matching command takes."""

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
    from samewise.matching.api import Matcher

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
    click.option(
        "--option", "settings", multiple=True, metavar="NAME=VALUE", help="Such as keyprofile=loose. Repeatable."
    ),
)
_TABLES = options.together(
    click.option(
        "--id",
        "ids",
        multiple=True,
        metavar="COLUMN",
        help="The column of ids; for two inputs, once or twice. Default: inferred, or the row number.",
    ),
    options.reading,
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
        settings |= read_options(arguments.pop("settings"), loaded.party)
        if key_profile := arguments.pop("key_profile", None):
            settings["keyprofile"] = key_profile
        self.configuration: dict[str, Any] = {"party": loaded.party, "profile": profile and loaded, "options": settings}
        self.matcher: Matcher = sw.Matcher(**self.configuration)

        ids, threads = arguments.pop("ids", ()), arguments.pop("threads", None)
        self.columns: dict[str, str] = arguments.pop("columns")
        self.arguments = {"id": ids[0] if len(ids) == 1 else ids or None, "columns": self.columns, "threads": threads}
        self._files = [profile, run_profile]
        self._reading = ReadOptions(*(arguments.pop(name, None) for name in ("encoding", "delimiter", "sheet")))
        self._sources: list[Source] = []
        # Arrow's own allocator would keep as much again as a Parquet file takes, all through the run.
        pa.set_memory_pool(pa.system_memory_pool())
        if threads:
            pa.set_cpu_count(threads)

    def inputs(self, *paths: str | Source | None) -> list[str]:
        """Return every file that an output must not replace."""
        return [path for path in [*paths, *self._files] if path and isinstance(path, str)]

    def read(self, path: str | Source, progress: Progress | None) -> Frame:
        self._sources.append(path if isinstance(path, Source) else open_source(path, self._reading))
        return to_frame(self._sources[-1]).loaded_if_small(progress)

    def report(self, *parts: object) -> None:
        """Print to standard error how the inputs were read, and then `parts`."""
        print_summary(self._sources, *parts)


takes_profile = options.gathered(MatchingJob, _PROFILE)
takes_matching_job = options.gathered(MatchingJob, _PROFILE, _TABLES)
