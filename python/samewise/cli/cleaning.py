"""The commands that clean a file, plan its cleaning, and explain a value."""

import json
from dataclasses import replace

import click

import samewise as sw
from samewise.cli import options
from samewise.cli.cleaning_job import CleaningJob, takes_cleaning_job, takes_staged_cleaning_job
from samewise.cli.exchange import handoff_options, write_handoff
from samewise.cli.outputs import check_outputs, save_report
from samewise.cli.progress import progress_bar
from samewise.cli.staging import Staging, incremental_option, takes_staging
from samewise.exchange.handoff import quick_exchange_notes
from samewise.io import write_table, write_text
from samewise.io.destination import written_together
from samewise.standardization.config import load_config
from samewise.standardization.defaults import Step, drop_reason
from samewise.standardization.planning import pipeline_of_field
from samewise.standardization.run import Run
from samewise.wording import text_table

_OF_A_FULL_RUN = "output report handoff payload partner config types date_format latest_birth_year spec_only screens"


@click.command()
@options.output_or_job("Where to write, in the format that its extension names. - is standard output.")
@options.report
@incremental_option
@click.option("--id", metavar="COLUMN", help="With --incremental, the column by which rows replace the job's.")
@handoff_options
@takes_staged_cleaning_job
@takes_staging
def standardize(
    job: CleaningJob,
    staging: Staging,
    output: str | None,
    report: str | None,
    incremental: bool,
    id: str | None,
    handoff: bool,
    payload: tuple[str, ...],
    partner: str | None,
) -> None:
    """Clean the person and address columns of a file or a table.

    \b
    samewise standardize clients.csv -o clean.csv --type "Given Name=first_name"
    samewise standardize --database sqlite:///crm.db --table clients --job nightly
    """
    if incremental != (id is not None):
        raise click.UsageError("--incremental and --id go together")
    job.read_from(staging)
    if id is not None:
        stored = staging.continued_job(*_OF_A_FULL_RUN.split())
        strict, threads = job.options["strict"], job.options["threads"]
        result = stored.increment_cleaned(job.source.read(), id=id, strict=strict, threads=threads)
        job.report(result.summary, *staging.notes())
        return
    output = staging.output(output)
    if handoff:
        if staging.job or output is None:
            raise click.UsageError("--handoff writes files, so it takes --output and not --job")
        if report is not None:
            raise click.UsageError("--report does not go with --handoff; use samewise audit --report")
        write_handoff(job, output, payload, partner)
        return
    if payload or partner:
        raise click.UsageError("--payload and --partner go only with --handoff")
    _clean(job, staging, output, report)


def _clean(job: CleaningJob, staging: Staging, output: str | None, report: str | None) -> None:
    check_outputs(job.inputs, tables={"output": output}, texts={"report": report})
    with progress_bar("reading", "cleaning", "writing") as start, written_together():
        frame = job.read(start("reading"))
        planned = job.plan(frame)
        if staging.job or output is None:
            result = planned.run(frame, progress=start("cleaning"))
            names, writing = result.table.column_names, start("writing")
            if staging.job:
                staging.job.save_cleaned(result.table, planned)
            if output is not None:
                write_table(result.table, output, inputs=job.inputs, progress=writing)
        else:
            run = Run(planned, frame, start("cleaning"))
            advance = start("writing")
            job.write(run.parts, output, advance and (lambda rows: advance(frame.share_of(rows))))
            result, names = run.result(), run.names
        save_report(result, report, job.inputs)
    notes = [*result.summary.notes, *quick_exchange_notes(names)]
    job.report(replace(result.summary, notes=notes), *staging.notes())


@click.command()
@options.output("Where to write the plan. Default: standard output.", default="-")
@takes_cleaning_job
def plan(job: CleaningJob, output: str) -> None:
    """Save how a file would be cleaned, to edit or to pass as --config."""
    check_outputs(job.inputs, texts={"output": output})
    planned = job.plan()
    write_text(planned.to_yaml(), output, inputs=job.inputs)
    job.report(planned)


@click.command()
@click.argument("field", metavar="TYPE")
@click.argument("values", metavar="VALUE...", nargs=-1, required=True)
@click.option("--config", metavar="FILE", help="Use this config's steps; TYPE is then one of its fields.")
@click.option("--date-format", metavar="FORMAT", help="The layout of a date_of_birth. Default: MM/DD/YYYY.")
@click.option("--source", metavar="TYPE", help="ssn, for an ssn4 that is read from a full SSN.")
def explain(
    field: str, values: tuple[str, ...], config: str | None, date_format: str | None, source: str | None
) -> None:
    """Show a value after each step of its pipeline.

    \b
    samewise explain last_name "Smith Jr."
    """
    if config is None:
        pipeline, kind = sw.Pipeline.default(field, source=source, input_format=date_format), field
    elif source is not None:
        raise click.UsageError("--source does not go with --config, which says what each field is read from")
    else:
        loaded = load_config(config)
        pipeline, kind = pipeline_of_field(loaded, field, date_format), loaded.field_types[field]
    steps = pipeline.steps
    for value in values:
        rows: list[list[str | int]] = [["", "input", _shown(value), ""]]
        for at, (function, after) in enumerate(pipeline.explain(value)):
            drops = after is None and rows[-1][2] != _shown(None)
            why = f"dropped: {drop_reason(kind, steps[at], steps[:at]) or _abridged(steps[at])}" if drops else ""
            rows.append([at + 1, function, _shown(after), why])
        click.echo(text_table(["", "step", "value", ""], rows) + "\n")


def _shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _abridged(step: Step, width: int = 70) -> str:
    text = _shown(step.get("params") or step["function"])
    return text if len(text) <= width else f"{text[:width]}..."


COMMANDS = [standardize, plan, explain]
