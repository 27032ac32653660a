"""The command that builds exchange keys, and the handoff that `standardize` can write."""

from collections.abc import Sequence
from dataclasses import replace

import click

from samewise.cli import options
from samewise.cli.cleaning_job import CleaningJob, takes_cleaning_job
from samewise.cli.progress import progress_bar
from samewise.exchange.api import KeyRun
from samewise.exchange.handoff import config_path, handoff
from samewise.io import check_output

handoff_options = options.together(
    click.option(
        "--handoff",
        is_flag=True,
        help="Write only the identifier and the linkage fields, and beside them the config for Alcove.",
    ),
    click.option("--payload", multiple=True, metavar="COLUMN", help="With --handoff: a column to send. Repeatable."),
    click.option(
        "--partner",
        metavar="FILE",
        help="With --handoff: the partner's fingerprint file. Keeps only the keys that both can build.",
    ),
)


def write_handoff(job: CleaningJob, output: str, payload: Sequence[str], partner: str | None) -> None:
    from samewise.exchange.partner import read_partner

    inputs = [*job.inputs, *filter(None, [partner])]
    config_path(output, inputs)
    theirs = None if partner is None else read_partner(partner)
    with progress_bar("reading", "cleaning", "writing") as start:
        table = job.source.read(start("reading"))
        handed = handoff(job.plan(table), table, payload, theirs, progress=start("cleaning"))
        beside = handed.write(output, inputs=inputs, progress=start("writing"))
    next_step = f"Give Alcove {output} with the config {beside}, once you have filled in its connection."
    job.report(replace(handed.summary, notes=[*handed.summary.notes, next_step]))


@click.command("exchange-keys")
@options.output("Where to write, in the format that its extension names. - is standard output.")
@click.option("--receiver", is_flag=True, help="Build the receiver's strings, which include the fuzzy variants.")
@takes_cleaning_job
def exchange_keys(job: CleaningJob, output: str, receiver: bool) -> None:
    """List the strings that an exchange would hash.

    They are personal data in clear text, for checking on your own side, and must not be sent.

    \b
    samewise exchange-keys clients.csv -o keys.parquet
    """
    check_output(output, job.inputs)
    with progress_bar("reading", "cleaning", "building") as start:
        frame = job.read(start("reading"))
        run = KeyRun(job.plan(frame), frame, receiver=receiver, progress=start("cleaning"))
        job.write(lambda: run.parts(start("building")), output)
    job.report(run.summary())


COMMANDS = [exchange_keys]
