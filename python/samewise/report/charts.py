"""The two charts, as inline SVG. The style sheet colours them, since leather's theme is global."""

import math
from collections.abc import Callable, Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import leather

from samewise.report.page import Chart

_SIZES = {"wide": (860, 320), "narrow": (340, 250)}
_TOP_SCORE = 100


def score_histogram(scores: Sequence[int], review: int, match: int) -> Chart:
    """The counts are on a log scale, or the certain matches would flatten the doubtful ones."""
    lowest = min(review - 1, *(score for score, count in enumerate(scores) if count))
    start = max(lowest // 10 * 10, 0)
    decades = len(str(max(scores)))
    chart = leather.Chart()
    chart.set_x_scale(_Span(start, _TOP_SCORE + 1))
    # One pair stands a little above the axis.
    chart.set_y_scale(_Span(-0.3, decades))
    chart.add_x_axis(list(range(start, _TOP_SCORE + 1, 10)), lambda score, *_: str(score))
    chart.add_y_axis(list(range(decades + 1)), _power_of_ten)
    bins = [(score, math.log10(count)) for score, count in enumerate(scores) if count]
    chart.add_series(leather.Series(bins), _Bins(review, match))
    return _drawn(chart, f"Pairs by match score. Review starts at {review}, and a match at {match}.")


def accuracy_lines(thresholds: Sequence[float], precision: Sequence[float], recall: Sequence[float]) -> Chart:
    lowest = min(*precision, *recall)
    step = next(step for step in (0.005, 0.01, 0.02, 0.05, 0.1, 0.25) if 1 - 4 * step <= lowest)
    chart = leather.Chart()
    chart.set_x_scale(_Span(thresholds[0], thresholds[-1]))
    chart.set_y_scale(_Span(1 - 4 * step, 1))
    chart.add_x_axis(list(thresholds), lambda bits, *_: f"{bits:g}")
    chart.add_y_axis([1 - at * step for at in range(5)], lambda share, *_: f"{share:.1%}")
    for shares, tone in [(precision, "good"), (recall, "doubt")]:
        chart.add_series(leather.Series(list(zip(thresholds, shares, strict=True))), _Line(tone))
    return _drawn(chart, "Precision and recall at each threshold, as in the table.")


def _power_of_ten(power: int, *_: int) -> str:
    return f"{10 ** (power % 3)}{['', 'k', 'M', 'G', 'T'][power // 3]}"


def _drawn(chart: Any, description: str) -> Chart:
    drawings = {}
    for name, (width, height) in _SIZES.items():
        # Without most of leather's margin, which is a twentieth of the width.
        margin = width // 20 - 12
        svg = Element("svg", viewBox=f"{margin} {margin} {width - 2 * margin} {height - 2 * margin}")
        svg.set("class", name)
        svg.append(chart.to_svg_group(width, height))
        drawings[name] = tostring(svg, encoding="unicode")
    return Chart(description, **drawings)


class _Span(leather.Scale):  # type: ignore[misc]
    """A linear scale with exactly these ends. leather's own widens them to round numbers."""

    def __init__(self, low: float, high: float) -> None:
        self.low, self._high = low, high

    def contains(self, value: float) -> bool:
        return self.low <= value <= self._high

    def project(self, value: float, start: float, end: float) -> float:
        return round(start + (end - start) * (value - self.low) / (self._high - self.low), 1)

    def ticks(self) -> list[float]:
        return []


class _Bins(leather.Shape):  # type: ignore[misc]
    """Columns on a numeric axis, with the two thresholds."""

    def __init__(self, review: int, match: int) -> None:
        self._review, self._match = review, match

    def validate_series(self, series: Any) -> None:
        pass

    def to_svg(self, width: float, height: float, x_scale: _Span, y_scale: _Span, series: Any, _: Any) -> Element:
        group = Element("g")
        add = _adder(group)
        for score, power in ((it.x, it.y) for it in series.data()):
            left, right = (x_scale.project(it, 0, width) for it in (score, score + 0.88))
            top = y_scale.project(power, height, 0)
            tone = "good" if score >= self._match else "doubt" if score >= self._review else "plain"
            add("rect", tone, x=left, y=top, width=right - left, height=height - top)
        for score, word, side, gap in [(self._review, "review", "end", -5), (self._match, "match", "start", 5)]:
            x = x_scale.project(score - 0.06, 0, width)
            add("line", "threshold", x1=x, x2=x, y1=-10, y2=height)
            add("text", f"threshold {side}", x=x + gap, y=-2).text = f"{word} {score}"
        return group


class _Line(leather.Line):  # type: ignore[misc]
    """A line that the page's own legend names."""

    def __init__(self, tone: str) -> None:
        super().__init__(f"var(--{tone})", width=2.5, stroke_dasharray="7 4" if tone == "doubt" else None)

    def legend_to_svg(self, *_: Any) -> list[Any]:
        return []


def _adder(group: Element) -> Callable[..., Element]:
    def add(tag: str, style: str, **places: float) -> Element:
        return SubElement(group, tag, {"class": style, **{name: f"{it:.1f}" for name, it in places.items()}})

    return add
