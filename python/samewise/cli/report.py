"""The `--report` option."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from samewise.io import check_destination

if TYPE_CHECKING:
    from samewise.report import Subject

report_option = click.option(
    "--report", metavar="FILE.html", help="Also write a report, as one page that holds no personal values."
)


def check_report(path: str | None, inputs: Sequence[str]) -> None:
    if path is not None:
        check_destination(path, inputs)


def save_report(subject: "Subject", path: str | None, inputs: Sequence[str]) -> None:
    if path is not None:
        from samewise.report import write_report

        write_report(subject, path, inputs=inputs)
