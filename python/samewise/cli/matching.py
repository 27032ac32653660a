"""The commands that deduplicate a file, link two, and score the result."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click
from click.core import ParameterSource

import samewise as sw
from samewise.cli import options
from samewise.cli.matching_job import MatchingJob, takes_matching_job
from samewise.cli.progress import progress_bar
from samewise.cli.staging import Staging, optional_input, right_input, takes_staging
from samewise.io import Source, check_destination, check_output, write_parts, write_table, write_text

_one_to_one = click.option("--one-to-one", is_flag=True, help="Link each record to at most one other.")
_results = options.together(
    options.output_or_job("Where to write the records with their clusters. - is standard output."),
    click.option("--pairs", metavar="FILE", help="Also write the pairs that match or need review, with their rules."),
    click.option("--save-profile", metavar="FILE", help="Also write the adapted profile, to pass as --profile."),
    click.option("--previous", metavar="FILE", help="An earlier run's output, whose cluster ids are kept."),
    options.decisions,
    click.option("--cluster-column", default="cluster_id", metavar="NAME", help="Default: cluster_id."),
    click.option("--incremental", is_flag=True, help="Match new or changed rows against those that --job holds."),
)
# An increment takes these from its job's full run, or has no use for them.
_OF_A_FULL_RUN = "output save_profile previous cluster_column one_to_one party profile run_profile settings"


@click.command()
@optional_input
@_results
@takes_matching_job
@takes_staging
def dedupe(job: MatchingJob, staging: Staging, path: str | None, incremental: bool, **settings: Any) -> None:
    """Find the records of a file or a table that are the same.

    \b
    samewise dedupe customers.csv -o clusters.csv --pairs pairs.csv
    samewise dedupe --database sqlite:///crm.db --table customers --job nightly
    """
    (_increment if incremental else _cluster)(job, staging, staging.inputs(path), **settings)


@click.command()
@click.argument("left", required=False)
@click.argument("right", required=False)
@_results
@_one_to_one
@takes_matching_job
@takes_staging
@right_input
def link(
    job: MatchingJob, staging: Staging, left: str | None, right: str | None, incremental: bool, **settings: Any
) -> None:
    """Find the records of one file or table in another.

    \b
    samewise link clients.csv claims.xlsx -o linked.csv --one-to-one
    samewise link --database sqlite:///crm.db --table clients claims.xlsx --job claims
    """
    (_increment if incremental else _cluster)(job, staging, staging.inputs(left, right), **settings)


def _cluster(
    job: MatchingJob,
    staging: Staging,
    given: list[str | Source],
    output: str | None,
    pairs: str | None,
    save_profile: str | None,
    contradictions: str | None,
    **settings: Any,
) -> None:
    output = staging.output(output)
    inputs = job.inputs(*given, settings["previous"], settings["decisions"], *staging.files)
    options.require_own_files(
        {"--output": output, "--pairs": pairs, "--save-profile": save_profile, "--contradictions": contradictions}
    )
    for path, check in [
        (output, check_output),
        (pairs, check_output),
        (contradictions, check_output),
        (save_profile, check_destination),
    ]:
        if path is not None:
            check(path, inputs)
    runner = staging.job or job.matcher
    run: Callable[..., sw.Matches] = runner.dedupe if len(given) == 1 else runner.link
    if staging.job:
        run = partial(run, matcher=job.matcher)
    with progress_bar("reading", "preparing", "matching", "writing") as start:
        tables = [job.read(it, start("reading")) for it in given]
        matches = run(*tables, **job.arguments, **settings, stages=start)
        if output:
            write_table(matches.records, output, inputs=inputs, progress=start("writing"))
        if pairs:
            write_parts(matches._pair_parts(), pairs, inputs=inputs)
        if contradictions:
            write_table(matches.contradictions, contradictions, inputs=inputs)
        if save_profile:
            matches.profile.save(save_profile, inputs=inputs)
    job.report(matches.summary, *staging.notes())


def _increment(
    job: MatchingJob, staging: Staging, given: list[str | Source], decisions: str | None, **settings: Any
) -> None:
    if not staging.job:
        raise click.UsageError("--incremental needs the --job of a full run")
    context = click.get_current_context()
    for option in (it for it in context.command.params if it.name in _OF_A_FULL_RUN.split()):
        if context.get_parameter_source(str(option.name)) is not ParameterSource.DEFAULT:
            raise click.UsageError(f"--incremental continues the job's full run, and takes no {option.opts[-1]}")
    inputs = job.inputs(*given, decisions, *staging.files)
    outputs = {name: settings[name] for name in ("pairs", "contradictions") if settings[name]}
    options.require_own_files({f"--{name}": path for name, path in outputs.items()})
    for path in outputs.values():
        check_output(path, inputs)
    increment = staging.job.increment(*(job.read(it, None) for it in given), **job.arguments, decisions=decisions)
    for name, path in outputs.items():
        write_table(getattr(increment, name), path, inputs=inputs)
    job.report(increment, *staging.notes())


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
