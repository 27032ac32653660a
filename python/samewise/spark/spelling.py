"""Spelling each batch of a column as one machine spells all of it. See `samewise.io.witnesses`."""

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from samewise.io.text import as_text, is_text
from samewise.io.witnesses import needs_witnesses, witnesses
from samewise.spark.frames import grouped, mapped


def witnesses_of(frame: DataFrame, values: Column, kind: pa.DataType) -> pa.ChunkedArray:
    """Only timestamps and bytes have any, and cost a pass."""
    if not needs_witnesses(kind):
        return pa.chunked_array([], kind)
    frame = frame.select(values.alias("value"))
    schema = frame.limit(0).toArrow().schema
    return grouped(mapped(frame, witnesses, schema), F.lit(0), witnesses, schema).toArrow()[0]


def text_behind(front: pa.ChunkedArray, values: pa.ChunkedArray) -> pa.ChunkedArray:
    chunks = front.cast(values.type).chunks if len(front) else []
    return as_text(pa.chunked_array([*chunks, *values.chunks], values.type))[len(front) :]


def spelled(frame: DataFrame, values: Column, kind: pa.DataType) -> Column:
    """Spark's own cast would make `4.135550147E9` of a phone number."""
    if is_text(kind) or pa.types.is_null(kind):
        return values.cast("string")
    front = witnesses_of(frame, values, kind)

    def spell(batch: pa.Array) -> pa.Array:
        return text_behind(front, pa.chunked_array([batch])).cast(pa.string()).combine_chunks()

    column: Column = F.arrow_udf(spell, T.StringType())(values)  # type: ignore[attr-defined]
    return column
