"""`standardize` on Spark."""

import pickle
from typing import Unpack

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_type
from pyspark.sql.types import ArrayType

from samewise import _core
from samewise.spark.frames import numbered
from samewise.spark.inputs import ROW
from samewise.spark.screens import Screen, with_shared
from samewise.spark.top import Top
from samewise.standardization.api import Options, plan
from samewise.standardization.config import ConfigSource
from samewise.standardization.fields import Binding, Field
from samewise.standardization.plan import _layout


def standardize(data: DataFrame, config: ConfigSource | None = None, **options: Unpack[Options]) -> DataFrame:
    """As `samewise.standardize`, with the same cells in the same order.

    The work is done before this returns, since the screens and the findings need every row. `threads` is for each
    task, and is 1 by default.
    """
    if not isinstance(data, DataFrame):
        raise TypeError(f"samewise.spark takes a Spark DataFrame, not {type(data).__name__}")
    top = Top(data)
    planned = plan(top, config, **options)
    binding = planned._binding
    names = _Names(binding)
    from types import SimpleNamespace as N
    layout = _layout(top, [N(field=it, values=it) for it in binding.fields])
    passed = [top.as_given(it) for _, it in layout if isinstance(it, str)]
    cleaned = top.frame.select(*passed, _cleaned(top, binding, names, planned._threads or 1).alias("cleaned"))
    frame, rows = numbered(cleaned.select(*passed, "cleaned.*"), ROW)
    values = {field: F.col(names.ruled[field]) for field in binding.fields}
    if planned._screens:
        frame, values = _screened(frame, binding, names)
    return frame.select(*(top.as_given(it) if isinstance(it, str) else values[it] for _, it in layout)).toDF(
        *(name for name, _ in layout)
    )


class _Names:
    """The columns of the cleaning pass.

    Attributes:
        raw: What each pipeline gave, which is what every rule reads.
        ruled: Each bound field after the rule that reads only its own row. Without that rule, the same as `raw`.
    """

    def __init__(self, binding: Binding) -> None:
        self.raw = {field: f"raw{at}" for at, field in enumerate(binding.read_fields)}
        self.ruled = {
            field: f"ruled{at}" if field.null_if_last_name and binding.last_name else self.raw[field]
            for at, field in enumerate(binding.fields)
        }


def _cleaned(top: Top, binding: Binding, names: _Names, threads: int) -> Column:
    """Return a struct of the columns in `names`. The first row of each batch has its `counts` too."""
    headers = list(dict.fromkeys(field.column for field in binding.read_fields))

    def clean(*columns: pa.Array) -> pa.Array:
        found, tallies, stand_ins = {}, [], []
        for field, name in names.raw.items():
            column = pa.chunked_array([columns[headers.index(field.column)]])
            found[name], tally = field.pipeline._clean(column, threads)
            tallies.append(tally)
        for field, name in names.ruled.items():
            values, emptied = found[names.raw[field]], 0
            if (rule := field.null_if_last_name) and binding.last_name:
                last_names = found[names.raw[binding.last_name]]
                drops = _core.beside_last_names(values, rule["values"], last_names, rule["last_names"], threads)
                found[name], emptied = drops.mask(values, threads)
            stand_ins.append(emptied)
        counts = pa.array([pickle.dumps((tallies, stand_ins))])
        first_only = pa.concat_arrays([counts, pa.nulls(len(columns[0]), counts.type)])[: len(columns[0])]
        return pa.StructArray.from_arrays([*(it.combine_chunks() for it in found.values()), first_only], [*found, "counts"])

    kind = from_arrow_type(clean(*[pa.array([], pa.string())] * len(headers)).type)
    # Marked so, it runs once however many of the struct's fields are read.
    kernel = F.arrow_udf(clean, kind).asNondeterministic()
    return kernel(*(top.readable(top.name_for(header)) for header in headers))


def _screened(frame: DataFrame, binding: Binding, names: _Names) -> tuple[DataFrame, dict[Field, Column]]:
    """Return the rows with what the screens found, and the values that they leave of each field."""
    is_split = {field: isinstance(frame.schema[name].dataType, ArrayType) for field, name in names.raw.items()}
    values = {field: F.col(name) for field, name in names.ruled.items()}
    limits = {field: limit for field in binding.read_fields if (limit := field.max_people_per_value)}
    if not limits:
        return frame, values

    def members(field: Field) -> Column:
        return F.col(names.raw[field]) if is_split[field] else F.array_compact(F.array(names.raw[field]))

    def part(field: Field | None) -> Column:
        if field is None:
            return F.lit(None).cast("string")
        return F.sort_array(names.raw[field]) if is_split[field] else F.col(names.raw[field])

    screens = [Screen(members(field), limit) for field, limit in limits.items()]
    frame = with_shared(frame, screens, part(binding.first_name), part(binding.date_of_birth))
    shared = {field: F.col(f"shared{at}") for at, field in enumerate(limits)}
    for field, value in values.items():
        if field in shared:
            others = F.array_except(value, shared[field]) if is_split[field] else None
            left = None if others is None else F.when(F.size(others) > 0, others)
            values[field] = F.when(shared[field].isNull(), value).otherwise(left)
        if (ssn := binding.ssn_behind.get(field)) and ssn in shared:
            values[field] = F.when(shared[ssn].isNull(), values[field])
    return frame, values
