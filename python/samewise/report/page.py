"""What a report is made of. Every string here is plain text, which the templates escape."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import jinja2

from samewise._core import VERSION

Tone = Literal["good", "doubt", "plain"]
_MOST_UNHALVED = 7


@dataclass(frozen=True)
class Text:
    """A cell that is more than words: a `number` to set right, `code`, or words with a `remark` below them."""

    text: str
    style: Literal["", "number", "code"] = ""
    remark: str = ""


@dataclass(frozen=True)
class Bar:
    """A figure beside a bar, whose parts are shares of the full width."""

    text: str
    parts: Sequence[tuple[Tone, float]]


Cell = str | int | Text | Bar


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    marked_row: int | None = None
    is_half: bool = False

    def halves(self) -> list["Table"]:
        """A long, narrow table as two, to stand side by side."""
        if len(self.rows) <= _MOST_UNHALVED:
            return [self]
        middle = (len(self.rows) + 1) // 2
        first = replace(self, rows=self.rows[:middle], is_half=True)
        return [first, replace(first, rows=self.rows[middle:], marked_row=None)]


@dataclass(frozen=True)
class Chart:
    """SVG that holds numbers only, drawn once for a page and once for a phone."""

    description: str
    wide: str
    narrow: str


@dataclass(frozen=True)
class Section:
    """Tables with no rows are left out."""

    title: str
    lead: str
    tables: Sequence[Table] = ()
    chart: Chart | None = None
    legend: Sequence[tuple[Tone, str]] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Concern:
    """Something that needs attention, and what to do about it."""

    text: str
    remedy: str = ""


@dataclass(frozen=True)
class Page:
    kind: str
    headline: str
    figures: Sequence[tuple[int | str, str]]
    concerns: Sequence[Concern]
    sections: Sequence[Section]
    all_clear: str = "Nothing needs attention."


def share_bar(count: float, total: float, tone: Tone = "good") -> Bar:
    return Bar(percent(count, total), [(tone, count / total if total else 0)])


def percent(count: float, total: float = 1) -> str:
    """Rounded down, as in an audit, so that 100% means all. 0% means none."""
    share = count / total if total else 0
    return "<0.1%" if 0 < share < 0.001 else f"{math.floor(round(share * 1000, 6)) / 10:.1f}%"


def rendered(page: Page, template: str) -> str:
    return _templates().get_template(template).render(page=page, version=VERSION)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("samewise.report"),
        autoescape=True,
        optimized=False,  # a template is rendered once, so compiling it is most of the cost
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["cell"] = _cell
    templates.tests["bar"] = lambda cell: isinstance(cell, Bar)
    return templates


def _cell(cell: Cell) -> Text | Bar:
    return Text(f"{cell:,}", "number") if isinstance(cell, int) else Text(cell) if isinstance(cell, str) else cell
