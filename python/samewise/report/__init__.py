"""A result as one HTML page that opens offline, prints, and holds no personal values."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from samewise.errors import ConfigError
from samewise.exchange.audit import Audit
from samewise.io import write_text
from samewise.io.formats import StrPath, extension
from samewise.report import cleaning
from samewise.report.page import Page, rendered
from samewise.standardization.plan import Plan, Result

if TYPE_CHECKING:
    from samewise import Evaluation, KeyAnalysis, Matches

Subject: TypeAlias = "Plan | Result | Audit | KeyAnalysis | Matches | Evaluation"

__all__ = ["check_report_name", "notebook_html", "page_of", "write_report"]


def write_report(subject: Subject, path: StrPath, *, inputs: Sequence[StrPath] = ()) -> None:
    """Write the page of `subject`. It appears whole or not at all, and never replaces one of `inputs`."""
    check_report_name(path)
    write_text(page_of(subject), path, inputs=inputs)


def check_report_name(path: StrPath) -> None:
    if extension(path) not in ("", ".html", ".htm"):
        raise ConfigError(
            f"{os.fspath(path)}: a report is a web page, so end its name in .html; a browser prints it as PDF"
        )


def page_of(subject: Subject) -> str:
    """Return the report as a whole HTML document."""
    return rendered(_page(subject), "document.html")


def notebook_html(subject: Subject) -> str:
    """Return the report as a fragment whose styles touch nothing around it, with its sections folded."""
    return rendered(_page(subject), "report.html")


def _page(subject: Subject) -> Page:
    if isinstance(subject, Plan):
        return cleaning.plan_page(subject)
    if isinstance(subject, Result):
        return cleaning.result_page(subject)
    if isinstance(subject, Audit):
        return cleaning.audit_page(subject)

    # Deferred, so that a cleaning report loads neither matching nor the charts.
    from samewise import Evaluation, KeyAnalysis, Matches
    from samewise.report import evaluation, keys, matching

    if isinstance(subject, Matches):
        return matching.matches_page(subject)
    if isinstance(subject, Evaluation):
        return evaluation.evaluation_page(subject)
    if isinstance(subject, KeyAnalysis):
        return keys.analysis_page(subject)
    raise ConfigError(
        f"there is no report of a {type(subject).__name__}; "
        "give a Plan, or what Plan.run, Plan.audit, analyze_keys, dedupe, link or evaluate returns"
    )
