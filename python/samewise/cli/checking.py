"""The commands that check a file's cleaning: what it costs, and whether a partner's is the same."""

from fractions import Fraction

import click

from samewise.cli import options
from samewise.cli.cleaning_job import CleaningJob, takes_cleaning_job
from samewise.cli.outputs import check_outputs, save_figures
from samewise.cli.progress import progress_bar
from samewise.errors import DataError
from samewise.io import write_text
from samewise.wording import quoted


def _share(_: click.Context, __: click.Parameter, given: str | None) -> Fraction | None:
    """A fraction and not a float, so that 9 records of 10 meet 90% exactly."""
    if given is None:
        return None
    try:
        share = Fraction(str(float(given.removesuffix("%")))) / (100 if given.endswith("%") else 1)
    except ValueError:
        share = None
    if share is None or not 0 <= share <= 1:
        raise click.BadParameter("write a share from 0 to 1, such as 0.9, or a percentage, such as 90%")
    return share


@click.command()
@options.output("Where to write the audit. Default: standard output.", default="-")
@options.report
@options.as_json
@click.option(
    "--fail-under",
    metavar="SHARE",
    callback=_share,
    help="Exit with 1 if less than this share of the records, such as 0.9 or 90%, can build a linkage key.",
)
@takes_cleaning_job
def audit(job: CleaningJob, output: str, report: str | None, as_json: bool, fail_under: Fraction | None) -> None:
    """Report what cleaning drops, and which keys records can build.

    \b
    samewise audit clients.csv --fail-under 90%
    """
    from samewise.exchange.audit import audit_of

    check_outputs(job.inputs, texts={"output": output, "report": report})
    with progress_bar("reading", "cleaning", "auditing") as start:
        frame = job.read(start("reading"))
        plan = job.plan(frame)
        found = audit_of(plan, frame, start)
    # A failed gate still writes its report, which says why.
    save_figures(found, output, report, job.inputs, as_json=as_json)
    job.report()
    if job.options.get("strict"):
        plan._report(found.findings)
    if fail_under is not None and Fraction(found.linkable, found.rows or 1) < fail_under:
        raise DataError(f"{found.headline()}; --fail-under asks for {float(fail_under * 100):g}%")


@click.command()
@click.option("-o", "--output", metavar="FILE", help="Also write the codes as a file to send. It holds no data.")
@click.option("--partner", metavar="FILE", help="Compare with the partner's fingerprint file, or with a config.")
@takes_cleaning_job
def fingerprint(job: CleaningJob, output: str | None, partner: str | None) -> None:
    """Print codes that show whether two parties clean alike.

    With --config, INPUT may be left out.

    \b
    samewise fingerprint clients.csv -o ours.json
    samewise fingerprint clients.csv --partner theirs.json
    samewise fingerprint --config ours.yaml --partner theirs.yaml
    """
    from samewise.exchange.fingerprint import fingerprint_of_config
    from samewise.exchange.partner import read_partner

    inputs = list(filter(None, [*job.inputs, partner]))
    check_outputs(inputs, texts={"output": output})
    theirs = None if partner is None else read_partner(partner)
    if job.path is not None:
        ours = job.plan().fingerprint()
        job.report()
    elif job.config is None:
        raise click.UsageError("give an INPUT, a --config, or both")
    elif job.options["types"] or job.options["date_format"]:
        raise click.UsageError("--type and --date-format describe an INPUT, and there is none")
    else:
        ours = fingerprint_of_config(job.config)
        if "date_of_birth" in ours.types:
            click.echo("No file was read, so the order of its days and months is unchecked.", err=True)
    agreement = None if theirs is None else ours.compare(theirs)
    click.echo(str(ours if agreement is None else agreement), err=output == "-")
    ours._check_settled()
    if output is not None:
        write_text(ours.to_json(), output, inputs=inputs)
    if agreement is not None and not agreement:
        differing = quoted(agreement.differences)
        raise DataError(f"you and the partner {f'clean {differing} differently' if differing else 'share no type'}")


_input = next(param for param in fingerprint.params if param.name == "path")
_input.required, _input.metavar = False, "[INPUT]"

COMMANDS = [audit, fingerprint]
