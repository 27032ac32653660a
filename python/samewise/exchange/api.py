"""The strings that an exchange hashes, from raw records."""

from collections.abc import Iterator
from typing import Any, Unpack

import pyarrow as pa

from samewise.exchange.keys import KeyBuilder, count_buildable
from samewise.exchange.terms import check_satisfiable, field_types, keys_of, terms_of
from samewise.io.frames import Frame
from samewise.io.source import Progress
from samewise.standardization.api import Options, plan_and_load
from samewise.standardization.config import ConfigSource
from samewise.standardization.findings import finding_lines
from samewise.standardization.plan import Plan
from samewise.standardization.transforms import key_width
from samewise.wording import counted

CLEAR_TEXT = "These strings are personal data in clear text. Do not send them to your partner or to anyone else."

# Rows in a part are chosen so that it could hold about this many strings.
_PART_WIDTH = 1 << 21


def exchange_keys(
    data: Any, config: ConfigSource | None = None, receiver: bool = False, **options: Unpack[Options]
) -> Any:
    """Clean `data`, and return the strings that an exchange would hash. They are clear text: never send them.

    >>> exchange_keys([{"fname": "Zoë", "phone": "(202) 555-0147"}]).to_pylist()
    [{'row': 0, 'key': 'FN + PHONE', 'value': 'ZOE2025550147'}]

    Args:
        data: As for `standardize`.
        config: As for `standardize`. Without one, the keys are the built-in ones that the columns support.
        receiver: Whether this party is the receiver, which alone expands most fuzzy elements.
        options: As for `standardize`.

    Returns:
        A table of the kind that was given, with a `row` from 0, a `key` and a `value` for each string. It is ordered by
        row, and then as the cascade is.

    Raises:
        ConfigError: The config or an option is wrong.
        DataError: There is no key, a key reads a field that no column feeds, or a value refuses the run.
    """
    plan, frame = plan_and_load(data, config, options)
    return frame.wrap(KeyRun(plan, frame, receiver=receiver).table())


class KeyRun:
    """A cleaned file, whose strings can be had at once or in parts."""

    def __init__(self, plan: Plan, frame: Frame, *, receiver: bool, progress: Progress | None = None) -> None:
        self._plan, self._receiver = plan, receiver
        self._terms, bound = terms_of(plan)
        check_satisfiable(self._terms, bound)
        cleaned, self._findings = plan._clean(frame, progress)
        plan._report(self._findings)
        by_field = {each.field.name: each.values for each in cleaned}
        self._values = {name: by_field[field.name] for name, field in bound.items()}
        self._builder = KeyBuilder(self._terms, self._values, receiver=receiver, threads=plan._threads)
        self._strings = 0

    def table(self) -> pa.Table:
        (whole,) = self._parts(max(self._builder.rows, 1), None)
        return whole

    def parts(self, progress: Progress | None = None) -> Iterator[pa.Table]:
        """Yield one or more tables, each made only when asked for. Together they are `table()`."""
        return self._parts(_PART_WIDTH // sum(map(key_width, keys_of(self._terms))), progress)

    def _parts(self, rows_each: int, progress: Progress | None) -> Iterator[pa.Table]:
        rows = max(self._builder.rows, 1)
        for start in range(0, rows, rows_each):
            part = self._builder.build(start, rows_each)
            self._strings += part.num_rows
            yield part
            if progress:
                progress(min(1, (start + rows_each) / rows))
        self._plan._report(self._builder.findings)

    def summary(self) -> str:
        """Say what has been built, in counts."""
        keys, role = keys_of(self._terms), "receiver" if self._receiver else "sender"
        made = f"{counted(self._strings, 'string')} for {counted(len(keys), 'key')}"
        lines = [f"{made} from {counted(self._builder.rows, 'row')}, as the {role}."]
        conditions = [key["condition"]["missing_field"] for key in keys if "condition" in key]
        for name in dict.fromkeys(conditions):
            lines.append(
                f"{counted(conditions.count(name), 'key')} can match only where one side lacks {name!r}, "
                f"which is missing or a filler in {counted(self._lacking(name), 'row')}."
            )
        return "\n".join([*lines, CLEAR_TEXT, *finding_lines([*self._findings, *self._builder.findings])])

    def _lacking(self, name: str) -> int:
        """A record lacks a field if it could not build a key of that field alone, as with a filler date."""
        alone = {
            "linkage_fields": [{"name": name, "type": field_types(self._terms)[name]}],
            "linkage_keys": [{"name": name, "elements": [{"field": name}]}],
        }
        return self._builder.rows - count_buildable(alone, self._values, threads=self._plan._threads)[name]
