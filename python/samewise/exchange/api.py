"""The strings that an exchange hashes, from raw records."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, Unpack

import pyarrow as pa

from samewise.document import Node
from samewise.exchange.keys import KeyBuilder, Values, count_buildable, sat_out_findings
from samewise.exchange.terms import check_satisfiable, scope_of, terms_of
from samewise.io.frames import Frame
from samewise.io.source import Progress
from samewise.standardization.api import Options, plan_and_load
from samewise.standardization.config import ConfigSource
from samewise.standardization.findings import Finding, finding_lines
from samewise.standardization.plan import Plan
from samewise.standardization.run import as_reader, rehearse
from samewise.standardization.terms import condition_fields, field_types, keys_of
from samewise.standardization.transforms import key_width
from samewise.wording import counted

CLEAR_TEXT = "These strings are personal data in clear text. Do not send them to your partner or to anyone else."

# Rows in a part are chosen so that it could hold about this many strings.
_PART_WIDTH = 1 << 21


def exchange_keys(
    data: Any,
    config: ConfigSource | None = None,
    receiver: bool = False,
    *,
    stream: bool = False,
    **options: Unpack[Options],
) -> Any:
    """Clean `data`, and return the strings that an exchange would hash. They are clear text: never send them.

    >>> exchange_keys([{"fname": "Zoë", "phone": "(202) 555-0147"}]).to_pylist()
    [{'row': 0, 'key': 'FN + PHONE', 'value': 'ZOE2025550147'}]

    Args:
        data: As for `standardize`.
        config: As for `standardize`. Without one, the keys are the built-in ones that the columns support.
        receiver: Whether this party is the receiver, which alone expands most fuzzy elements.
        stream: As for `standardize`.
        options: As for `standardize`.

    Returns:
        A table of the kind that was given, with a `row` from 0, a `key` and a `value` for each string. It is ordered by
        row, and then as the cascade is.

    Raises:
        ConfigError: The config or an option is wrong.
        DataError: There is no key, a key reads a field that no column feeds, or a value refuses the run.
    """
    plan, frame = plan_and_load(data, config, options, load="small" if Node(stream, "stream").flag() else "all")
    run = KeyRun(plan, frame, receiver=receiver)
    if not stream:
        return frame.wrap(run.table())
    if plan._strict:
        rehearse(run.parts())
    return as_reader(run.parts())


class KeyRun:
    """The strings of an input, which can be had at once or in parts."""

    def __init__(self, plan: Plan, frame: Frame, *, receiver: bool, progress: Progress | None = None) -> None:
        self._plan, self._receiver = plan, Node(receiver, "receiver").flag()
        self._terms, self._bound = terms_of(plan)
        check_satisfiable(self._terms, self._bound)
        self._conditions = condition_fields(keys_of(self._terms))
        self._passes = plan._passes(frame, progress)
        self._findings: list[Finding] = []

    def table(self) -> pa.Table:
        return pa.concat_tables(self._parts(None, None))

    def parts(self, progress: Progress | None = None) -> Iterator[pa.Table]:
        """Yield one or more tables, each made only when asked for. Together they are `table()`."""
        return self._parts(_PART_WIDTH // sum(map(key_width, keys_of(self._terms))), progress)

    def _parts(self, rows_each: int | None, progress: Progress | None) -> Iterator[pa.Table]:
        self._rows = self._strings = 0
        self._lacking: Counter[str] = Counter()
        sat_out: Counter[str] = Counter()
        for _, cleaned in self._passes.parts():
            by_field = {each.field.name: each.values for each in cleaned}
            values = {name: by_field[field.name] for name, field in self._bound.items()}
            builder = KeyBuilder(
                self._terms, values, receiver=self._receiver, threads=self._plan._threads, first_row=self._rows
            )
            rows = max(builder.rows, 1)
            for start in range(0, rows, rows_each or rows):
                part = builder.build(start, rows_each)
                self._strings += part.num_rows
                yield part
                if progress:
                    progress(self._passes.frame.share_of(self._rows + start))
            self._rows += builder.rows
            sat_out.update(builder.sat_out)
            if rows_each:  # a whole table has no summary
                self._lacking.update({it: builder.rows - self._having(it, values) for it in set(self._conditions)})
        found = self._plan._findings(self._passes, scope_of(self._plan, self._bound))
        self._findings = [*found, *sat_out_findings(sat_out)]
        self._plan._report(self._findings)

    def summary(self) -> str:
        """Say what `parts` has built, in counts."""
        keys, role = keys_of(self._terms), "receiver" if self._receiver else "sender"
        made = f"{counted(self._strings, 'string')} for {counted(len(keys), 'key')}"
        lines = [f"{made} from {counted(self._rows, 'row')}, as the {role}."]
        for name, count in Counter(self._conditions).items():
            lines.append(
                f"{counted(count, 'key')} can match only where one side lacks {name!r}, "
                f"which is missing or a filler in {counted(self._lacking[name], 'row')}."
            )
        return "\n".join([*lines, CLEAR_TEXT, *finding_lines(self._findings)])

    def _having(self, name: str, values: Values) -> int:
        """A record lacks a field if it could not build a key of that field alone, as with a filler date."""
        alone = {
            "linkage_fields": [{"name": name, "type": field_types(self._terms)[name]}],
            "linkage_keys": [{"name": name, "elements": [{"field": name}]}],
        }
        return count_buildable(alone, values, threads=self._plan._threads)[name]
