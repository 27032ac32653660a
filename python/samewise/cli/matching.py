"""The commands that deduplicate a file, link two, and score the result."""

from collections.abc import Callable
from typing import Any

import click

import samewise as sw
from samewise.cli import options
from samewise.cli.matching_job import MatchingJob, takes_matching_job
from samewise.cli.progress import progress_bar
from samewise.io import check_destination, check_output, write_parts, write_table, write_text

_one_to_one = click.option("--one-to-one", is_flag=True, help="Link each record to at most one other.")
_results = options.together(
    options.output("Where to write the records with their clusters. - is standard output."),
    click.option("--pairs", metavar="FILE", help="Also write the pairs that match or need review, with their rules."),
    click.option("--save-profile", metavar="FILE", help="Also write the adapted profile, to pass as --profile."),
    click.option("--previous", metavar="FILE", help="An earlier run's output, whose cluster ids are kept."),
    click.option("--cluster-column", default="cluster_id", metavar="NAME", help="Default: cluster_id."),
)


@click.command()
@click.argument("path", metavar="INPUT")
@_results
@takes_matching_job
def dedupe(job: MatchingJob, path: str, **settings: Any) -> None:
    """Find the records of a file that are the same.

    \b
    samewise dedupe customers.csv -o clusters.csv --pairs pairs.csv
    """
    _cluster(job, [path], **settings)


@click.command()
@click.argument("left")
@click.argument("right")
@_results
@_one_to_one
@takes_matching_job
def link(job: MatchingJob, left: str, right: str, **settings: Any) -> None:
    """Find the records of one file in another.

    \b
    samewise link clients.csv claims.xlsx -o linked.csv --one-to-one
    """
    _cluster(job, [left, right], **settings)


def _cluster(
    job: MatchingJob, paths: list[str], output: str, pairs: str | None, save_profile: str | None, **settings: Any
) -> None:
    inputs = job.inputs(*paths, settings["previous"])
    options.require_own_files({"--output": output, "--pairs": pairs, "--save-profile": save_profile})
    for path, check in [(output, check_output), (pairs, check_output), (save_profile, check_destination)]:
        if path:
            check(path, inputs)
    with progress_bar("reading", "preparing", "matching", "writing") as start:
        tables = [job.read(path, start("reading")) for path in paths]
        run: Callable[..., sw.Matches] = job.matcher.dedupe if len(tables) == 1 else job.matcher.link
        matches = run(*tables, **job.arguments, **settings, stages=start)
        write_table(matches.records, output, inputs=inputs, progress=start("writing"))
        if pairs:
            write_parts(matches._pair_parts(), pairs, inputs=inputs)
        if save_profile:
            matches.profile.save(save_profile, inputs=inputs)
    job.report(matches.summary)


@click.command()
@click.argument("path", metavar="INPUT")
@click.argument("right", required=False)
@click.option("--truth", metavar="COLUMN", help="A column in which the records of one entity have one value.")
@click.option("--labels", metavar="FILE", help="Ids with such values, or left_id, right_id and label.")
@click.option(
    "--threshold",
    "thresholds",
    type=float,
    multiple=True,
    metavar="BITS",
    help="A weight to cluster at, besides the profile's own. Repeatable. Default: several.",
)
@options.output("Where to write the report. Default: standard output.", default="-")
@click.option("--json", "as_json", is_flag=True, help="Write JSON. Implied by an output that ends in .json.")
@_one_to_one
@takes_matching_job
def evaluate(
    job: MatchingJob, path: str, right: str | None, thresholds: list[float], output: str, as_json: bool, **settings: Any
) -> None:
    """Score dedupe, or link if there are two inputs, against labels.

    \b
    samewise evaluate customers.csv --truth person_id
    samewise evaluate clients.csv claims.csv --labels checked.csv
    """
    inputs = job.inputs(path, right, settings["labels"])
    check_destination(output, inputs)
    with progress_bar("reading", "preparing", "matching", "scoring") as start:
        tables = [job.read(it, start("reading")) for it in (path, right) if it]
        settings |= {**job.configuration, **job.arguments}
        report = sw.evaluate(*tables, thresholds=thresholds or None, stages=start, **settings)
    write_text(
        report.to_json() if as_json or output.lower().endswith(".json") else f"{report}\n", output, inputs=inputs
    )
    job.report(report.summary)


COMMANDS = [dedupe, link, evaluate]
