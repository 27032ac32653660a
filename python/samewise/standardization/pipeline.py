"""A compiled list of steps."""

import json
from collections.abc import Iterable, Mapping, Sequence, Sized
from copy import deepcopy
from datetime import date
from functools import cache, cached_property
from typing import Any, NamedTuple, TypeVar

import pyarrow as pa

from samewise import _core
from samewise.document import Node, checked_threads, plain_copy
from samewise.errors import ConfigError
from samewise.io.columns import like, to_column, value_text
from samewise.io.text import as_text
from samewise.standardization.defaults import FIELD_TYPES, Step, default_steps, step
from samewise.standardization.tally import Tally

Value = str | list[str] | None
Column = TypeVar("Column")

ISO_DATE = "YYYY-MM-DD"
# The value after each step is kept, and each may be large.
_MOST_EXPLAINED = 1000
_IDLE_SPLIT = step("split_on", delimiter=" ")


class StepResult(NamedTuple):
    function: str
    value: Value


class Pipeline:
    """Steps that clean one value at a time. It never applies a whole-file rule, such as a shared-value screen.

    >>> Pipeline.default("last_name")("Smith Jr.")
    'SMITH'

    Args:
        steps: As the specification writes them, such as `[{"function": "pad_left", "params": {"length": 5}}]`.

    Raises:
        ConfigError: A step is not valid. The message names it, the cause and what is allowed.
    """

    def __init__(self, steps: Sequence[Mapping[str, Any]], *, _watches: Sequence[str] = ()) -> None:
        if not isinstance(steps, list | tuple):
            raise ConfigError("steps must be a list, such as [{'function': 'to_upper_case'}]")
        self._steps: list[Step] = plain_copy(steps)
        self._watches = tuple(_watches)
        try:
            written = json.dumps(self._steps, allow_nan=False)
        except (TypeError, ValueError):
            raise ConfigError("steps may hold only mappings, lists, text, finite numbers, true and false") from None
        compiled = _compiled_once if written in _written_defaults() else _core.Pipeline
        self._compiled = compiled(written, self._watches)

    @classmethod
    def default(cls, type: str, *, source: str | None = None, input_format: str | None = None) -> "Pipeline":
        """Return the specification's pipeline for a semantic type.

        Args:
            type: Such as `ssn` or `last_name`.
            source: `"ssn"` for an `ssn4` that is read from full SSNs.
            input_format: The layout of a `date_of_birth`. The default is `MM/DD/YYYY`.
        """
        field_type = semantic_type(type, FIELD_TYPES)
        if source not in (None, field_type) and (field_type, source) != ("ssn4", "ssn"):
            raise ConfigError("source: only ssn4 can be read from another type, with source='ssn'")
        if input_format is not None and field_type != "date_of_birth":
            raise ConfigError("input_format: only date_of_birth takes one")
        from_ssn = (field_type, source) == ("ssn4", "ssn")
        return cls(default_steps(field_type, from_ssn=from_ssn, date_format=input_format))

    @property
    def steps(self) -> list[Step]:
        """A copy of the steps, to edit and compile again."""
        return deepcopy(self._steps)

    def __call__(self, value: object) -> Value:
        """Clean one value: text, `None` if a step drops it, or a list after a split. For many, see `apply`."""
        if isinstance(value, str):
            return self._compiled.clean(value)
        pipeline, text = self._reading_one(value)
        return pipeline._compiled.clean(text)

    def apply(self, column: Column, *, threads: int | None = None) -> Column:
        """Clean an Arrow array, a Series or a list, and return the same kind.

        The result is `string`, or `list<string>` if there is a split. `threads` defaults to every core.
        """
        cleaned: Column = like(column, self._clean(to_column(column), threads)[0])
        return cleaned

    def explain(self, value: object) -> list[StepResult]:
        """Return the value after each step."""
        if len(self._steps) > _MOST_EXPLAINED:
            raise ConfigError(f"explain has a limit of {_MOST_EXPLAINED:,} steps; explain a part of the pipeline")
        pipeline, text = self._reading_one(value)
        values = pipeline._compiled.explain(text)
        return [StepResult(each["function"], after) for each, after in zip(self._steps, values, strict=True)]

    def _clean(self, column: pa.ChunkedArray, threads: int | None) -> tuple[pa.ChunkedArray, Tally]:
        pipeline, text = self._reading(column)
        cleaned, tally = pipeline._compiled.clean_column(text, checked_threads(threads))
        return cleaned, Tally.from_json(tally)

    def _reading(self, column: pa.ChunkedArray) -> tuple["Pipeline", pa.ChunkedArray]:
        """Return a column as text, with the pipeline that reads that text."""
        if holds_dates(column.type) and self._for_dates is not None:
            return self._for_dates, as_text(column.cast(pa.date32(), safe=False))
        return self, as_text(column)

    def _reading_one(self, value: object) -> tuple["Pipeline", str | None]:
        if value is None or isinstance(value, str | int | float):
            return self, value_text(value)
        if type(value) is date:
            return self._for_dates or self, value_text(value)
        if _holds_many(value):
            raise TypeError(f"expected one value, not {type(value).__name__}; for a column, use pipeline.apply(values)")
        pipeline, column = self._reading(to_column([value]))
        return pipeline, column[0].as_py()

    def _reads_as_dates(self, kind: pa.DataType) -> bool:
        return holds_dates(kind) and self._for_dates is not None

    @cached_property
    def _for_dates(self) -> "Pipeline | None":
        """A typed date has no layout to get wrong, so it joins the pipeline where text would have been parsed."""
        for at, each in enumerate(self._steps):
            if each["function"] == "parse_date":
                parse = {**each, "params": {**each.get("params", {}), "input_format": ISO_DATE}}
                # The idle steps keep the others at their places in the tally.
                idle = [_IDLE_SPLIT if it["function"] == "split_on" else step("null_if") for it in self._steps[:at]]
                return Pipeline([*idle, parse, *self._steps[at + 1 :]], _watches=self._watches)
        return None

    def __getstate__(self) -> tuple[list[Step], tuple[str, ...]]:
        return self._steps, self._watches

    def __setstate__(self, state: tuple[list[Step], tuple[str, ...]]) -> None:
        Pipeline.__init__(self, state[0], _watches=state[1])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pipeline) and self._steps == other._steps

    def __hash__(self) -> int:
        return hash(tuple(each["function"] for each in self._steps))

    def __repr__(self) -> str:
        return f"<Pipeline {' > '.join(each['function'] for each in self._steps) or 'without steps'}>"


@cache
def _compiled_once(written: str, watches: tuple[str, ...]) -> _core.Pipeline:
    """Building its automata is most of a small run. Authored steps are not kept: they can be huge, or name a person."""
    return _core.Pipeline(written, watches)


@cache
def _written_defaults() -> set[str]:
    variants = [default_steps("ssn4", from_ssn=True), default_steps("date_of_birth", date_format=ISO_DATE)]
    return set(map(json.dumps, [*map(default_steps, FIELD_TYPES), *variants]))


def _holds_many(value: object) -> bool:
    is_container = isinstance(value, Iterable | Sized) or hasattr(value, "__arrow_c_stream__")
    return is_container and not isinstance(value, bytes | bytearray | memoryview | pa.BinaryScalar)


def holds_dates(kind: pa.DataType) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return bool(pa.types.is_date(kind) or pa.types.is_timestamp(kind))


def semantic_type(name: str, allowed: Sequence[str]) -> str:
    return Node(str(name)).choice(allowed, "type")
