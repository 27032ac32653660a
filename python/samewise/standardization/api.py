"""The calls that clean a table."""

from collections.abc import Mapping
from typing import Any, Literal, TypedDict, Unpack

import pyarrow as pa

from samewise.document import Node, checked_threads
from samewise.errors import DataError
from samewise.io.frames import Frame, to_frame
from samewise.io.headers import describe_columns
from samewise.io.options import ReadOptions
from samewise.standardization.config import Config, ConfigSource, load_config
from samewise.standardization.fields import Binding
from samewise.standardization.plan import Plan
from samewise.standardization.planning import Choices, complete_config, terms_by_header
from samewise.wording import suggestion


class Options(TypedDict, total=False):
    """The options of every cleaning call.

    Attributes:
        types: Semantic types by column name, such as `{"Given Name": "first_name"}`. `other` leaves a column alone.
        date_format: The layout of the birth dates, such as `DD/MM/YYYY`, in place of inferring it.
        latest_birth_year: A two-digit birth year is the latest year up to this one. The default is 2030.
        spec_only: Add no step that the specification does not have.
        screens: Whether to drop values that too many people hold. On by default.
        strict: Raise `DataError` on any finding, in place of a `FindingWarning`.
        threads: The default is every core.
    """

    types: Mapping[str, str] | None
    date_format: str | None
    latest_birth_year: int | None
    spec_only: bool
    screens: bool
    strict: bool
    threads: int | None


def standardize(
    data: Any, config: ConfigSource | None = None, *, stream: bool = False, **options: Unpack[Options]
) -> Any:
    """Clean the person and address columns of `data`, keeping its rows and their order.

    >>> standardize([{"First Name": " zoë ", "ZIP": "2057"}]).to_pylist()
    [{'First Name': 'ZOE', 'ZIP': '02057'}]

    Args:
        data: A path, a list of dicts, or a PyArrow, Polars, pandas or DuckDB table.
        config: Alcove's config or a saved plan, as a path, a mapping or YAML text. Without one, the columns are typed
            by their names.
        stream: Return a `pyarrow.RecordBatchReader`, and never hold a large file or reader whole.
        options: See `Options`.

    Returns:
        A table of the kind that was given, or a PyArrow table for a path or a list.

    Raises:
        ConfigError: The config or an option is wrong. No row has been read.
        DataError: The input cannot be read, or has no column to clean.
    """
    planned, frame = plan_and_load(data, config, options, load="small" if Node(stream, "stream").flag() else "all")
    return planned.stream(frame) if stream else planned.apply(frame)


def plan(data: Any, config: ConfigSource | Config | None = None, **options: Unpack[Options]) -> Plan:
    """Decide how to clean `data`, from its headers and first values. The arguments are those of `standardize`."""
    if isinstance(data, pa.RecordBatchReader):
        raise TypeError("planning would use up the reader; pass reader.read_all(), or call standardize")
    return plan_and_load(data, config, options, load="none")[0]


def plan_and_load(
    data: Any, source: ConfigSource | Config | None, options: Options, *, load: Literal["all", "small", "none"] = "all"
) -> tuple[Plan, Frame]:
    known = Options.__annotations__
    for name in options.keys() - known:
        raise TypeError(f"unknown option {name!r}{suggestion(name, known)}; the options are {', '.join(known)}")
    threads = checked_threads(options.get("threads"))
    choices = Choices(
        types=options.get("types") or {},
        date_format=options.get("date_format"),
        spec_only=options.get("spec_only", False),
        screens=options.get("screens", True),
        latest_birth_year=options.get("latest_birth_year"),
    )
    strict = Node(options.get("strict", False), "strict").flag()
    config = None if source is None else load_config(source)
    frame = to_frame(data, ReadOptions(delimiter=config.csv_delimiter if config else None), whole=load == "all")
    frame = frame.loaded_if_small() if load == "small" else frame
    complete = complete_config(frame, config, choices)
    # A plan that was saved from a run with no config exchanges as that run did.
    authored = config is not None and config.terms != terms_by_header(Binding(complete).fields, frame.names)
    planned = Plan(complete, screens=choices.screens, threads=threads, authored=authored, strict=strict)
    if not planned.fields:
        raise DataError(f"no linkage field of the config is bound to a column; {describe_columns(frame.names)}")
    planned._check(frame)
    return planned, frame
