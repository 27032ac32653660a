"""The functions that read values and no table."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from samewise.alcove.arguments import Document, Documents, checked_cells, config_for, pipeline_for, text_column
from samewise.errors import DataError
from samewise.io.frames import first_values
from samewise.standardization.date_vote import SCANNED_VALUES, vote
from samewise.standardization.pipeline import Value


def run_pipeline(input: str | None, steps: Documents) -> Value:
    """Clean one value: text, `None` if a step drops it, or a list after a split.

    >>> run_pipeline("a-b", [{"function": "split_on", "params": {"delimiter": "-", "includeOriginal": True}}])
    ['a-b', 'a', 'b']
    """
    return pipeline_for(steps)(checked_cells([input], "input")[0])


def run_pipeline_on_each(inputs: Iterable[str | None], steps: Documents) -> list[Value]:
    """As `run_pipeline`, for a batch."""
    pipeline = pipeline_for(steps)
    if any(step["function"] == "split_on" for step in steps):
        # A column of lists cannot tell a set of one from the plain text that a later `coalesce` gives.
        return list(map(pipeline, checked_cells(inputs, "inputs")))
    cleaned: list[Value] = pipeline.apply(text_column(inputs, "inputs")).to_pylist()
    return cleaned


def infer_date_format(values: Iterable[str | None]) -> str | None:
    """Return the layout that wins the specification's vote, or `None` if none has a majority."""
    winner: str | None = infer_date_format_with_counts(values)["format"]
    return winner


def infer_date_format_with_counts(values: Iterable[str | None]) -> dict[str, Any]:
    """Return the `format`, how many values were `scanned`, and how many of those it leaves `unparsed`.

    >>> infer_date_format_with_counts(["1984-03-07", "", "soon"])
    {'format': 'YYYY-MM-DD', 'scanned': 2, 'unparsed': 1}
    """
    return asdict(vote(first_values(text_column(values, "values"), SCANNED_VALUES)))


def check_value_constraints(field: Document, value: str) -> list[str]:
    """Return the kinds of constraint of a linkage field that a cleaned value breaks.

    >>> check_value_constraints({"name": "ssn4", "type": "ssn4", "constraints": {"validOnly": True}}, "0000")
    ['valid_only']
    """
    # Deferred, because it imports pyarrow.compute.
    from samewise.exchange.constraints import violations

    if not isinstance(value, str):
        raise DataError(f"a cleaned value must be text, not {type(value).__name__}")
    (checked,) = config_for({"linkage_fields": [field]}).terms["linkage_fields"]
    return violations(checked, text_column([value], "value")[0].as_py())
