"""`standardize` on Spark."""

import pickle
from collections.abc import Mapping
from typing import Unpack, cast

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_type

from samewise.io.witnesses import needs_witnesses
from samewise.spark.frames import numbered
from samewise.spark.inputs import ROW
from samewise.spark.screens import Screen, unless_empty, with_shared
from samewise.spark.spelling import text_behind, witnesses_of
from samewise.spark.top import Top
from samewise.spark.totals import TALLIES, Totals
from samewise.standardization.api import Options, plan
from samewise.standardization.cleaning import apply_rules, run_pipelines
from samewise.standardization.config import ConfigSource
from samewise.standardization.fields import Binding, Field
from samewise.standardization.run import output_layout


def standardize(data: DataFrame, config: ConfigSource | None = None, **options: Unpack[Options]) -> DataFrame:
    """As `samewise.standardize`, with the same cells in the same order, and the same findings.

    The work is done before this returns, since the screens and the findings need every row. `threads` is for each
    task, and is 1 by default.
    """
    top = Top(data)
    planned = plan(top, config, **options)
    cleaning = _Cleaning(planned._binding, planned._screens, planned._threads or 1)
    layout = output_layout(top, cleaning.of_no_rows)
    passed = [top.as_given(source) for _, source in layout if isinstance(source, str)]
    frame, rows = numbered(top.frame.select(*passed, cleaning.kernel(top).alias("it")).select(*passed, "it.*"), ROW)
    screened = cleaning.with_shared(frame)
    stages = {field: cleaning.stages(field) for field in planned.fields}
    totals = Totals(top, screened, rows, cleaning.of_no_rows, stages)
    planned._report(planned._findings(totals))
    values = {field.name: last for field, (*_, last) in stages.items()}
    columns = (top.as_given(source) if isinstance(source, str) else values[name] for name, source in layout)
    return screened.select(*columns).toDF(*(name for name, _ in layout))


class _Cleaning:
    """One pass runs the pipelines and the rule that reads only its own row. Spark then takes out what is shared.

    Attributes:
        of_no_rows: The bound fields of an empty input, which show their types and the reasons of their rules.
    """

    def __init__(self, binding: Binding, screens: bool, threads: int) -> None:
        self._binding, self._threads = binding, threads
        self._headers = list(dict.fromkeys(field.column for field in binding.read_fields))
        self._raw = {field: f"raw{at}" for at, field in enumerate(binding.read_fields)}
        has_rule = (field for field in binding.fields if field.null_if_last_name and binding.last_name)
        self._ruled = {field: f"ruled{at}" for at, field in enumerate(has_rule)}
        self._limits = {it: limit for it in binding.read_fields if screens and (limit := it.max_people_per_value)}
        self._shared = {field: f"shared{at}" for at, field in enumerate(self._limits)}

        empty = run_pipelines(dict.fromkeys(binding.read_fields, pa.chunked_array([], pa.string())), 1)
        apply_rules(empty, binding, screens=screens, threads=1)
        self._split = {field for field, each in empty.items() if pa.types.is_list(each.values.type)}
        self.of_no_rows = [empty[field] for field in binding.fields]

    def kernel(self, top: Top) -> Column:
        """A function of Arrow batches, and not `mapInArrow`, so that the other columns never leave the JVM."""
        fronts = {
            field: witnesses_of(top.frame, top.readable(name), kind)
            for field in self._raw
            if needs_witnesses(kind := top.column_type(name := top.name_for(field.column)))
            and not field.pipeline._reads_as_dates(kind)
        }

        def clean(*columns: pa.Array) -> pa.Array:
            read = {field: pa.chunked_array([columns[self._headers.index(field.column)]]) for field in self._raw}
            if len(columns[0]):
                read |= {field: text_behind(front, read[field]) for field, front in fronts.items()}
            return self._clean(read)

        kind = from_arrow_type(clean(*[pa.array([], pa.string())] * len(self._headers)).type)
        # Marked so, it runs once however many of its struct's fields are read.
        function = F.arrow_udf(clean, kind).asNondeterministic()  # type: ignore[attr-defined]
        return cast(Column, function(*(top.readable(top.name_for(header)) for header in self._headers)))

    def _clean(self, columns: Mapping[Field, pa.ChunkedArray]) -> pa.StructArray:
        """The tallies of a batch ride on its first row, so a task that is tried again is not counted twice."""
        cleaned = run_pipelines(columns, self._threads)
        found = {name: cleaned[field].values for field, name in self._raw.items()}
        apply_rules(cleaned, self._binding, screens=False, threads=self._threads)
        found |= {name: cleaned[field].values for field, name in self._ruled.items()}
        tallies = [cleaned[field].tally for field in self._binding.fields]
        rows = tallies[0].rows
        found[TALLIES] = pa.chunked_array([[pickle.dumps(tallies)], pa.nulls(rows, pa.binary())])[:rows]
        return pa.StructArray.from_arrays([it.combine_chunks() for it in found.values()], list(found))

    def with_shared(self, frame: DataFrame) -> DataFrame:
        def members(field: Field) -> Column:
            return F.col(self._raw[field]) if field in self._split else F.array_compact(F.array(self._raw[field]))

        def part(field: Field | None) -> Column:
            if field is None:
                return F.lit(None).cast("string")
            return F.sort_array(self._raw[field]) if field in self._split else F.col(self._raw[field])

        screens = [Screen(members(field), limit, self._shared[field]) for field, limit in self._limits.items()]
        person = part(self._binding.first_name), part(self._binding.date_of_birth)
        return with_shared(frame, screens, *person) if screens else frame

    def stages(self, field: Field) -> list[Column]:
        """Return a field as its pipeline gave it, and then after each of its rules, in the order of their reasons."""
        stages, is_split = [F.col(self._raw[field])], field in self._split
        if field in self._shared:
            shared = F.col(self._shared[field])
            others = unless_empty(F.array_except(stages[-1], shared)) if is_split else None
            stages.append(F.when(shared.isNull(), stages[-1]).otherwise(others))
        if (ssn := self._binding.ssn_behind.get(field)) and ssn in self._shared:
            stages.append(F.when(F.isnull(self._shared[ssn]), stages[-1]))
        if field in self._ruled:
            left, last = F.col(self._ruled[field]), stages[-1]
            stages.append(unless_empty(F.array_intersect(last, left)) if is_split else F.when(left.isNotNull(), last))
        return stages
