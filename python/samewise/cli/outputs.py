"""Checking a command's outputs before it works, and writing those that several commands have."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import click

from samewise.io import check_destination, check_output, write_text
from samewise.io.destination import written_together
from samewise.io.formats import extension, format_of

if TYPE_CHECKING:
    from samewise import Evaluation
    from samewise.exchange.audit import Audit
    from samewise.report import Subject

ByOption = Mapping[str, str | None]
_DOCUMENTS = (".pdf", ".html", ".htm", ".doc", ".docx", ".xls", ".ods", ".odt", ".pptx", ".png", ".svg")


def check_outputs(inputs: Sequence[str], *, tables: ByOption | None = None, texts: ByOption | None = None) -> None:
    """Refuse now an output that could not be written later, or that would replace an input or another output."""
    taken: dict[str, str] = {}
    for paths, check in [(tables or {}, check_output), (texts or {}, check_destination)]:
        for name, path in paths.items():
            if path is None:
                continue
            option = f"--{name.replace('_', '-')}"
            if (other := taken.setdefault(os.path.normcase(os.path.realpath(path)), option)) != option:
                raise click.UsageError(f"{other} and {option} must each have a file of their own")
            check(path, inputs)
            if check is check_destination:
                _check_extension(option, path)


def _check_extension(option: str, path: str) -> None:
    """Only a table takes the format that its extension names, so no other file may claim one."""
    ending = extension(path)
    if option == "--report":
        from samewise.report import check_report_name

        check_report_name(path)
    elif ending in _DOCUMENTS or (format_of(path) and ending != ".txt"):
        raise click.UsageError(f"{option} does not write {ending} here; give the file another extension")


def save_report(subject: "Subject", path: str | None, inputs: Sequence[str]) -> None:
    if path is not None:
        from samewise.report import write_report

        write_report(subject, path, inputs=inputs)


def save_figures(
    subject: "Audit | Evaluation", output: str, report: str | None, inputs: Sequence[str], *, as_json: bool
) -> None:
    """Write `subject` as text or JSON, and its report, both or neither."""
    as_json = as_json or output.lower().endswith(".json")
    with written_together():
        write_text(subject.to_json() if as_json else f"{subject}\n", output, inputs=inputs)
        save_report(subject, report, inputs)
