"""The commands that generate keys, analyze them, and compare two records."""

import click

from samewise.cli import options
from samewise.cli.matching_job import MatchingJob, takes_matching_job, takes_profile
from samewise.cli.outputs import check_outputs, save_report
from samewise.cli.progress import progress_bar
from samewise.cli.records import as_json, is_inline, read_record
from samewise.cli.staging import Staging, incremental_option, optional_input, takes_staging
from samewise.io import write_parts, write_table, write_text
from samewise.io.destination import written_together
from samewise.io.formats import extension, format_of
from samewise.wording import counted


@click.command()
@optional_input
@options.output_or_job("Where to write, in the format that its extension names. Default: standard output.")
@click.option("--key-profile", metavar="PROFILE", help="strict, typical, loose, or encoded methods. Default: typical.")
@incremental_option
@takes_matching_job
@takes_staging
def keys(job: MatchingJob, staging: Staging, path: str | None, output: str | None, incremental: bool) -> None:
    """List the keys by which each record finds its candidates.

    \b
    samewise keys customers.csv -o keys.csv --key-profile loose
    """
    from samewise.matching.summary import InputSummary

    (given,) = staging.inputs(path)
    if incremental:
        stored = staging.continued_job("output", "key_profile", "party", "profile", "run_profile", "settings")
        job.report(stored.increment_keys(job.read(given, None), **job.arguments), *staging.notes())
        return
    inputs = job.inputs(given, *staging.files)
    output = staging.output(output, "-")
    check_outputs(inputs, tables={"output": output})
    written: list[int] = []
    with progress_bar("reading", "keying") as start:
        data = job.read(given, start("reading"))
        start("keying")
        if staging.job:
            summary = staging.job.generate_keys(data, matcher=job.matcher, **job.arguments)
        if output is not None:
            table, parts = job.matcher._key_parts(data, **job.arguments)
            write_parts(parts, output, inputs=inputs, written=written.append)
            summary = InputSummary.of(table)
    job.report(summary, *(f"{counted(rows, 'key')}." for rows in written[-1:]), *staging.notes())


@click.command("analyze-keys")
@optional_input
@options.output_or_job("Where to write the analysis, as JSON. Default: standard output.")
@click.option("--methods", metavar="FILE", help="Also write the report by method as a table.")
@click.option("--top-values", metavar="FILE", help="Also write each method's commonest keys as a table.")
@options.report
@takes_matching_job
@takes_staging
def analyze_keys(
    job: MatchingJob,
    staging: Staging,
    path: str | None,
    output: str | None,
    methods: str | None,
    top_values: str | None,
    report: str | None,
) -> None:
    """Try every key method on a file, and recommend a key profile.

    The output has each method's commonest keys, which are personal data.

    \b
    samewise analyze-keys customers.csv -o analysis.json
    """
    (given,) = staging.inputs(path)
    inputs = job.inputs(given, *staging.files)
    output = staging.output(output, "-")
    if output is not None and format_of(output) and extension(output) != ".txt":
        raise click.UsageError("the analysis is JSON; write its tables with --methods and --top-values")
    check_outputs(
        inputs, tables={"methods": methods, "top_values": top_values}, texts={"output": output, "report": report}
    )
    with progress_bar("reading", "analyzing") as start:
        data = job.read(given, start("reading"))
        start("analyzing")
        analysis = job.matcher.analyze_keys(data, **job.arguments)
    tables = {"report": analysis.report, "top_values": analysis.top_values}
    whole = {"key_profile": analysis.key_profile, **{name: table.to_pylist() for name, table in tables.items()}}
    if staging.job:
        staging.job.save_analysis(analysis)
    with written_together():
        if output is not None:
            write_text(as_json(whole), output, inputs=inputs)
        for table, table_path in zip(tables.values(), [methods, top_values], strict=True):
            if table_path:
                write_table(table, table_path, inputs=inputs)
        save_report(analysis, report, inputs)
    job.report(f"Recommended key profile: {analysis.key_profile}", *staging.notes())


@click.command()
@click.argument("left")
@click.argument("right")
@options.output("Where to write the result, as JSON. Default: standard output.", default="-")
@takes_profile
def compare(job: MatchingJob, left: str, right: str, output: str) -> None:
    """Compare two records, and show the rule that each part met.

    Each is a JSON object, or a file with one record, or - for JSON on standard input.

    \b
    samewise compare '{"fullname": "Bill Lund"}' '{"fullname": "William Lund"}'
    """
    inputs = job.inputs(*(it for it in (left, right) if not is_inline(it)))
    check_outputs(inputs, texts={"output": output})
    result = job.matcher.compare(read_record(left, "LEFT"), read_record(right, "RIGHT"), columns=job.columns)
    write_text(as_json(result), output, inputs=inputs)


COMMANDS = [keys, analyze_keys, compare]
