"""The `review` command."""

import secrets
from typing import TYPE_CHECKING

import click

from samewise.cli import options
from samewise.extras import importing
from samewise.wording import counted

if TYPE_CHECKING:
    from samewise.review import Review


@click.command()
@click.argument("clusters")
@click.option("--pairs", required=True, metavar="FILE", help="The pairs of the same run.")
@click.option("--decisions", required=True, metavar="FILE", help="Where decisions are kept. A review resumes from it.")
@click.option("--export", "to_sheet", metavar="FILE.xlsx", help="Write the open pairs as a spreadsheet, with no page.")
@click.option(
    "--import", "from_sheet", metavar="FILE", help="Add a spreadsheet's marks to the decisions, with no page."
)
@click.option("--id", "ids", multiple=True, metavar="COLUMN", help="The run's id column; after a link, once or twice.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="COLUMN=ATTRIBUTE",
    callback=options.assignments,
    help="As in the run. After a link, columns of one attribute are shown together. Repeatable.",
)
@options.cluster_column
@click.option(
    "--one-to-one/--no-one-to-one",
    default=None,
    help="Whether a record of a link can have one partner only. Default: yes, if none has two.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: a free one.")
def review(
    clusters: str,
    pairs: str,
    decisions: str,
    to_sheet: str | None,
    from_sheet: str | None,
    ids: tuple[str, ...],
    columns: dict[str, str],
    cluster_column: str,
    one_to_one: bool | None,
    port: int,
) -> None:
    """Settle a run's doubtful pairs, in a local page or a spreadsheet.

    \b
    samewise dedupe customers.csv -o clusters.csv --pairs pairs.csv
    samewise review clusters.csv --pairs pairs.csv --decisions decisions.csv
    samewise dedupe customers.csv -o clusters.csv --decisions decisions.csv
    """
    from samewise.review import Review

    opened = Review(
        clusters,
        pairs,
        decisions,
        id=ids or None,
        columns=columns,
        cluster_column=cluster_column,
        one_to_one=one_to_one,
    )
    if opened.one_to_one and one_to_one is None:
        click.echo("Taking the link as one-to-one, since no record has two partners; see --no-one-to-one.", err=True)
    if from_sheet is not None:
        click.echo(f"Added {counted(opened.import_sheet(from_sheet), 'decision')}.", err=True)
    if to_sheet is not None:
        written = counted(opened.export_sheet(to_sheet), "pair")
        click.echo(f"Wrote {written}. Put same or different in the column 'decision', then use --import.", err=True)
        return
    click.echo(f"{counted(opened.status().open, 'pair')} left to review.", err=True)
    if from_sheet is None:
        _serve(opened, port)


def _serve(opened: "Review", port: int) -> None:
    with importing("service"):
        from samewise.review.app import make_app
        from samewise.service import listening

    opened.make_file()
    token = secrets.token_urlsafe()
    with listening.listen("127.0.0.1", port) as listener:
        # No browser is started, since other users could read the token in its command line.
        click.echo(f"Open {listening.url_of(listener)}/#{token} in a browser. Ctrl-C ends the review.", err=True)
        listening.run(lambda: make_app(opened, token), listener)


COMMANDS: list[click.Command] = [review]
