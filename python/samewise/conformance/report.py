"""What a check found, as text and as JUnit XML."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal
from xml.etree import ElementTree

from samewise.conformance.cases import Case
from samewise.conformance.peers import BROKE_DOWN, Reply
from samewise.wording import counted, printable, text_table

Status = Literal["passed", "failed", "skipped", "not run"]

_STATUSES: tuple[Status, ...] = ("passed", "failed", "skipped", "not run")
_JUNIT = {"failed": ("failure", "failures"), "not run": ("error", "errors"), "skipped": ("skipped", "skipped")}
_MOST_SHOWN = 5
_WIDEST_SHOWN = 600


@dataclass(frozen=True)
class Disagreement:
    params: dict[str, Any]
    expected: Reply
    got: Reply

    def lines(self) -> list[str]:
        """Values are ASCII JSON, in which no difference is invisible."""
        values = {name: json.dumps(value) for name, value in self.params.items()}
        values |= {"expected": described(self.expected), "got": described(self.got)}
        width = max(map(len, values))
        return [f"  {name:{width}}  {printable(value)}" for name, value in values.items()]


@dataclass(frozen=True)
class Outcome:
    """What became of a case. A failure has what was `found`, and may have a `shrunk` form of it."""

    case: Case
    status: Status
    note: str = ""
    found: Disagreement | None = None
    shrunk: Disagreement | None = None


@dataclass(frozen=True)
class Report:
    """The peer's reply to `hello`, and an outcome for each case."""

    hello: dict[str, Any]
    outcomes: list[Outcome]
    allow_skips: bool = True

    def count(self, status: Status) -> int:
        return sum(outcome.status == status for outcome in self.outcomes)

    @property
    def passed(self) -> bool:
        """Whether no case failed or was left out. Skipping every case proves nothing, so that is no pass."""
        allowed = self.count("passed") + self.allow_skips * self.count("skipped")
        return self.count("passed") > 0 and allowed == len(self.outcomes)

    def __str__(self) -> str:
        if not self.hello and self.outcomes:
            return printable(f"FAILED: no case was run, because {self.outcomes[0].note}")
        name = " ".join(str(self.hello[key]) for key in ("implementation", "version") if key in self.hello)
        heading = printable(f"{name or 'An unnamed implementation'}, Unicode {self.hello.get('unicode', 'unknown')}")
        totals = ", ".join(f"{self.count(status):,} {status}" for status in _STATUSES if self.count(status))
        verdict = f"{'OK' if self.passed else 'FAILED'}: {totals or 'no cases'}."
        return "\n\n".join(filter(None, [heading, self._table(), self._reasons(), *self._failures(), verdict]))

    def to_junit(self) -> str:
        """Return JUnit XML, with a suite for each group and a test for each case. It holds no times."""
        root = ElementTree.Element("testsuites", _junit_counts(self.outcomes), name="samewise conformance")
        for group in dict.fromkeys(outcome.case.group for outcome in self.outcomes):
            outcomes = [outcome for outcome in self.outcomes if outcome.case.group == group]
            suite = ElementTree.SubElement(root, "testsuite", _junit_counts(outcomes), name=group)
            for it in outcomes:
                classname = f"{it.case.source}.{it.case.basis}.{group.replace(' ', '_')}"
                test = ElementTree.SubElement(suite, "testcase", name=printable(it.case.name), classname=classname)
                if it.status != "passed":
                    message = printable(it.note) or f"{it.case.function} did not give what was expected"
                    ElementTree.SubElement(test, _JUNIT[it.status][0], message=message).text = _in_full(it)
        ElementTree.indent(root)
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'

    def _table(self) -> str:
        statuses = [it for it in _STATUSES if it in ("passed", "failed") or self.count(it)]
        counts: dict[str, dict[str, Counter[str]]] = {}
        for it in self.outcomes:
            origin = f"{it.case.source}, {it.case.basis}"
            counts.setdefault(it.case.group, {}).setdefault(origin, Counter())[it.status] += 1
        rows: list[list[str | int]] = [
            [group, origin, *(origins[origin][status] for status in statuses)]
            for group, origins in counts.items()
            for origin in sorted(origins)
        ]
        return text_table(["cases", "from", *statuses], rows)

    def _reasons(self) -> str:
        reasons = Counter((it.status, it.note) for it in self.outcomes if it.status in ("skipped", "not run"))
        return "\n".join(printable(f"{count:,} {status}: {note}") for (status, note), count in reasons.items())

    def _failures(self) -> Iterator[str]:
        """The smallest few. One fault fails many cases, which often shrink to the same request."""
        distinct: dict[str, str] = {}
        failures = [outcome for outcome in self.outcomes if outcome.found]
        explained = {_kind(it) for it in failures if it.shrunk}
        telling = [it for it in failures if it.shrunk or _kind(it) not in explained]
        for it in sorted(telling, key=_clearest_first):
            shown = it.shrunk or it.found
            assert shown
            title = f"{it.case.group}, {it.case.name}: {it.case.function}{', shrunk' if it.shrunk else ''}"
            lines = [line if len(line) <= _WIDEST_SHOWN else f"{line[:_WIDEST_SHOWN]}..." for line in shown.lines()]
            distinct.setdefault(str(shown.params), "\n".join([title + (f" ({it.note})" if it.note else ""), *lines]))
            if len(distinct) == _MOST_SHOWN:
                break
        yield from distinct.values()
        if len(failures) > len(distinct):
            yield f"Shown: {len(distinct)} of {counted(len(failures), 'failure')}. --junit FILE has each in full."


def described(reply: Reply) -> str:
    if reply.error is None:
        return json.dumps(reply.result)
    if reply.error == BROKE_DOWN:
        return reply.message
    return f"the error {reply.error}" + (f": {reply.message}" if reply.message else "")


def _kind(failure: Outcome) -> tuple[str, str | None]:
    """A shrunk failure speaks for the others of its kind."""
    return failure.case.group, failure.found.got.error if failure.found else None


def _clearest_first(failure: Outcome) -> tuple[bool, int]:
    """A breakdown explains the cases that were not run, so it leads."""
    shown = failure.shrunk or failure.found
    assert shown
    return shown.got.error != BROKE_DOWN, len(str(shown.params))


def _in_full(outcome: Outcome) -> str | None:
    if outcome.found is None:
        return None
    shrunk = ["Shrunk:", *outcome.shrunk.lines()] if outcome.shrunk else []
    return "\n".join([*shrunk, "As found:", *outcome.found.lines()])


def _junit_counts(outcomes: list[Outcome]) -> dict[str, str]:
    counts = Counter[str](outcome.status for outcome in outcomes)
    return {"tests": str(len(outcomes)), **{name: str(counts[status]) for status, (_, name) in _JUNIT.items()}}
