"""The commands that build, change and query a stored index."""

from typing import Any

import click

import samewise as sw
from samewise.cli import options
from samewise.cli.matching_job import MatchingJob, takes_matching_job
from samewise.cli.outputs import check_outputs
from samewise.cli.progress import progress_bar
from samewise.cli.records import as_json, read_record
from samewise.cli.repeats import Group
from samewise.io import write_table, write_text
from samewise.io.destination import written_together
from samewise.wording import counted

_index = click.argument("index_path", metavar="INDEX")


@click.group(cls=Group)
def index() -> None:
    """Keep records with their keys in one file, and match new ones against it."""


@index.command()
@click.argument("path", metavar="INPUT")
@options.output("The index to make. It must not exist.")
@options.decisions
@takes_matching_job
def build(job: MatchingJob, path: str, output: str, decisions: str | None) -> None:
    """Make an index of a file.

    With no --profile, the default one is adapted to a file of 1,000 rows or more.

    \b
    samewise index build customers.csv -o customers.index
    """
    if output == "-":
        raise click.UsageError("an index is a file, and cannot go to standard output")
    check_outputs(job.inputs(path), texts={"output": output})
    with progress_bar("reading", "indexing") as start:
        data = job.read(path, start("reading"))
        start("indexing")
        with sw.Index.build(output, data, **job.configuration, **job.arguments, decisions=decisions) as built:
            summary = built.summary()
    job.report(summary)


@index.command()
@_index
@click.argument("path", metavar="INPUT")
@click.option("-o", "--output", metavar="FILE", help="Also write the input with its clusters.")
@click.option("--pairs", metavar="FILE", help="Also write the new pairs that match or need review.")
@click.option("--merges", metavar="FILE", help="Also write each retired cluster id, and the one that replaced it.")
@click.option("--moved", metavar="FILE", help="Also write the stored records whose cluster id changed.")
@click.option("--replace", is_flag=True, help="A record whose id is stored replaces that one.")
@click.option("--refuse-duplicate", is_flag=True, help="Store nothing if any record matches another.")
@options.decisions
@options.contradictions
@options.cluster_column
@takes_matching_job
def add(job: MatchingJob, index_path: str, path: str, **settings: Any) -> None:
    """Match new or changed records against an index, and store them.

    \b
    samewise index add customers.index today.csv --replace -o today-clustered.csv --merges merges.csv
    """
    outputs = {name: settings.pop(name) for name in ("output", "pairs", "merges", "moved", "contradictions")}
    inputs = job.inputs(path, index_path, settings["decisions"])
    check_outputs(inputs, tables=outputs)
    with (
        _opened(index_path, job) as stored,
        progress_bar("reading", "matching", "writing") as start,
        written_together(),
    ):

        def write(added: "sw.AddedRows") -> None:
            """Before the commit, since no later run could say again which clusters this one merged."""
            start("writing")
            for name, output in outputs.items():
                if output is not None:
                    write_table(getattr(added, "records" if name == "output" else name), output, inputs=inputs)

        data = job.read(path, start("reading"))
        start("matching")
        added = stored.add(data, **job.arguments, **settings, before_commit=write)
    job.report(added)


@index.command()
@_index
@click.argument("record")
@click.option("--limit", type=click.IntRange(min=1), default=20, metavar="N", help="Default: 20.")
def search(index_path: str, record: str, limit: int) -> None:
    """Print the stored records that match one record or need review, as JSON.

    RECORD is a JSON object, or a file with one record, or - for JSON on standard input.

    \b
    samewise index search customers.index '{"fullname": "Bill Lund", "dob": "1970-03-14"}'
    """
    with _opened(index_path) as stored:
        write_text(as_json(stored.search(read_record(record, "RECORD"), limit=limit)), "-")


@index.command()
@_index
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def remove(index_path: str, ids: tuple[str, ...]) -> None:
    """Take records out, and leave nothing of them in the file."""
    with _opened(index_path) as stored:
        moved = stored.remove(*ids)
    click.echo(f"Removed {counted(len(set(ids)), 'record')}; {len(moved):,} of the others changed cluster.", err=True)


@index.command()
@_index
@options.output("Where to write, in the format that its extension names. Default: standard output.", default="-")
@click.option("--save-profile", metavar="FILE", help="Also write the index's profile, to pass as --profile.")
def export(index_path: str, output: str, save_profile: str | None) -> None:
    """Write every stored record with its cluster."""
    check_outputs([index_path], tables={"output": output}, texts={"save_profile": save_profile})
    with _opened(index_path) as stored, written_together():
        write_table(stored.records(), output, inputs=[index_path])
        if save_profile:
            stored.profile.save(save_profile, inputs=[index_path])
        click.echo(stored.summary(), err=True)


def _opened(path: str, job: MatchingJob | None = None) -> "sw.Index":
    given = {} if job is None else {**job.configuration, "party": click.get_current_context().params["party"]}
    return sw.Index(path, **given, create=False)


COMMANDS = [index]
