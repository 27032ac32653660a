"""The commands that deduplicate a file, link two, and score the result."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import click
import pyarrow as pa

import samewise as sw
from samewise.cli import options
from samewise.cli.matching_job import MatchingJob, takes_linking_job, takes_matching_job
from samewise.cli.outputs import check_outputs, save_figures, save_report
from samewise.cli.progress import progress_bar
from samewise.cli.staging import Staging, optional_input, right_input, takes_staging
from samewise.io import Source, write_parts, write_table
from samewise.io.destination import written_together

_one_to_one = click.option("--one-to-one", is_flag=True, help="Link each record to at most one other.")
_results = options.together(
    options.output_or_job("Where to write the records with their clusters. - is standard output."),
    click.option("--pairs", metavar="FILE", help="Also write the pairs that match or need review, with their rules."),
    click.option("--save-profile", metavar="FILE", help="Also write the adapted profile, to pass as --profile."),
    click.option("--previous", metavar="FILE", help="An earlier run's output, whose cluster ids are kept."),
    options.report,
    click.option("--merged", metavar="FILE", help="Also write one record for each cluster."),
    click.option(
        "--merge-rule",
        "rules",
        multiple=True,
        metavar="COLUMN=RULE",
        callback=options.assignments,
        help="commonest, newest or prefer:A,B. The column * is every other. Repeatable.",
    ),
    click.option("--newest", metavar="COLUMN", help="The dates by which a record is the newest."),
    click.option("--source", metavar="COLUMN", help="The column whose values prefer: names. Default in a link: side."),
    options.decisions,
    options.contradictions,
    options.cluster_column,
    click.option("--incremental", is_flag=True, help="Match new or changed rows against those that --job holds."),
)
# An increment takes these from its job's full run, or has no use for them.
_OF_A_FULL_RUN = (
    "output report merged rules newest source save_profile previous cluster_column one_to_one "
    "party profile run_profile settings"
)
_TABLES = ("output", "pairs", "merged", "contradictions")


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
@takes_linking_job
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


def _cluster(job: MatchingJob, staging: Staging, given: list[str | Source], **settings: Any) -> None:
    settings["output"] = staging.output(settings["output"])
    inputs = job.inputs(*given, settings["previous"], settings["decisions"], *staging.files)
    paths = _checked_outputs(settings, inputs)
    merging = {name: settings.pop(name) for name in ("rules", "newest", "source")}
    if any(merging.values()) and "merged" not in paths:
        raise click.UsageError("--merge-rule, --newest and --source go with --merged")
    runner = staging.job or job.matcher
    run: Callable[..., sw.Matches] = runner.dedupe if len(given) == 1 else runner.link
    if staging.job:
        run = partial(run, matcher=job.matcher)
    with progress_bar("reading", "preparing", "matching", "writing") as start, written_together():
        tables = job.read_each(given, start)
        if "merged" in paths:
            from samewise.matching.survivors import check_rules, conflict_notes

            check_rules([*(name for it in tables for name in it.names), *["side"] * (len(tables) > 1)], **merging)
        matches = run(*tables, **job.arguments, **settings, stages=start)
        start("writing")
        merged = [matches.merged(**merging)] if "merged" in paths else []
        parts: dict[str, Callable[[], Iterable[pa.Table]]] = {
            "output": matches._record_parts,
            "pairs": matches._pair_parts,
            "merged": lambda: merged,
            "contradictions": lambda: [matches.contradictions],
        }
        for name in filter(paths.__contains__, _TABLES):
            write_parts(parts[name](), paths[name], inputs=inputs)
        if "save_profile" in paths:
            matches.profile.save(paths["save_profile"], inputs=inputs)
        save_report(matches, paths.get("report"), inputs)
    job.report(matches.summary, *(note for it in merged for note in conflict_notes(it)), *staging.notes())


def _increment(job: MatchingJob, staging: Staging, given: list[str | Source], **settings: Any) -> None:
    stored, decisions = staging.continued_job(*_OF_A_FULL_RUN.split()), settings["decisions"]
    inputs = job.inputs(*given, decisions, *staging.files)
    paths = _checked_outputs(settings, inputs)
    increment = stored.increment(*job.read_each(given), **job.arguments, decisions=decisions)
    with written_together():
        for name, path in paths.items():
            write_table(getattr(increment, name), path, inputs=inputs)
    job.report(increment, *staging.notes())


def _checked_outputs(settings: dict[str, Any], inputs: list[str]) -> dict[str, str]:
    """Take the files to write out of `settings`, and refuse now what could not be written later."""
    tables, texts = ({name: settings.pop(name) for name in names} for names in (_TABLES, ("save_profile", "report")))
    check_outputs(inputs, tables=tables, texts=texts)
    return {name: path for name, path in (tables | texts).items() if path is not None}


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
@options.output("Where to write the scores. Default: standard output.", default="-")
@options.report
@options.as_json
@_one_to_one
@takes_linking_job
def evaluate(
    job: MatchingJob,
    path: str,
    right: str | None,
    thresholds: list[float],
    output: str,
    as_json: bool,
    report: str | None,
    **settings: Any,
) -> None:
    """Score dedupe, or link if there are two inputs, against labels.

    \b
    samewise evaluate customers.csv --truth person_id
    samewise evaluate clients.csv claims.csv --labels checked.csv
    """
    inputs = job.inputs(path, right, settings["labels"])
    check_outputs(inputs, texts={"output": output, "report": report})
    with progress_bar("reading", "preparing", "matching", "scoring") as start:
        tables = job.read_each([it for it in (path, right) if it], start)
        settings |= {**job.configuration, **job.arguments}
        scores = sw.evaluate(*tables, thresholds=thresholds or None, stages=start, **settings)
    save_figures(scores, output, report, inputs, as_json=as_json)
    job.report(scores.summary)


COMMANDS = [dedupe, link, evaluate]
