"""Typed columns read as a person would read them."""

import datetime as dt
import uuid
from decimal import Decimal

import pyarrow as pa
import pytest
from samewise.io.text import as_text

BIRTH = dt.datetime(1954, 3, 7)
LIST = pa.list_(pa.string())
CASES = {
    "integers": (pa.array([2057, None, -1]), ["2057", None, "-1"]),
    "whole floats": (pa.array([2057.0, 20255501234.0, -0.0, None]), ["2057", "20255501234", "0", None]),
    "fractions": (pa.array([1.5, 1e-7, 12345678901.5]), ["1.5", "0.0000001", "12345678901.5"]),
    "extreme floats": (pa.array([float("nan"), float("inf"), 1e23]), [None, "inf", "1" + "0" * 23]),
    "narrow floats": (pa.array([0.1, 2057.0], pa.float32()), ["0.1", "2057"]),
    "decimals": (pa.array([Decimal("2057.00"), Decimal("1.50"), Decimal("100")]), ["2057", "1.50", "100"]),
    "fine decimals": (pa.array([Decimal(0), Decimal("1e-10")], pa.decimal128(20, 10)), ["0", "0.0000000001"]),
    "dates": (pa.array([BIRTH.date(), None]), ["1954-03-07", None]),
    "dates in milliseconds": (pa.array([BIRTH.date()], pa.date64()), ["1954-03-07"]),
    "midnights": (pa.array([BIRTH, None], pa.timestamp("ns")), ["1954-03-07", None]),
    "timestamps": (
        pa.array([BIRTH, BIRTH.replace(hour=9, second=10, microsecond=250000)]),
        ["1954-03-07 00:00:00", "1954-03-07 09:00:10.25"],
    ),
    "local midnights": (pa.array([dt.datetime(1984, 3, 6, 15)], pa.timestamp("s", "Asia/Tokyo")), ["1984-03-07"]),
    "times": (pa.array([dt.time(9, 30)]), ["09:30:00"]),
    "durations": (pa.array([90], pa.duration("s")), ["90 s"]),
    "nulls": (pa.nulls(2), [None, None]),
    "booleans": (pa.array([True, False, None]), ["true", "false", None]),
    "bytes": (pa.array(["Muñiz".encode(), None]), ["Muñiz", None]),
    "bad bytes": (pa.array([b"Mu\xf1iz", b"Lee"]), ["Mu\ufffdiz", "Lee"]),
    "uuids": (pa.array([uuid.UUID(int=1).bytes], pa.uuid()), ["00000000-0000-0000-0000-000000000001"]),
    "dictionary": (pa.array([2057.0, None, 2057.0]).dictionary_encode(), ["2057", None, "2057"]),
    "lists": (pa.array([["é", 'a"\n'], [], None, [None]]), ['["é","a\\"\\n"]', "[]", None, "[null]"]),
    "sliced lists": (pa.array([["a"], ["b", "c"], ["d"]], LIST).slice(1), ['["b","c"]', '["d"]']),
    "lists of views": (pa.array([["a"], None], pa.large_list(pa.string_view())), ['["a"]', None]),
    "fixed lists": (pa.array([[1.5, float("nan")], None], pa.list_(pa.float64(), 2)), ["[1.5,null]", None]),
    "structs": (pa.array([{"on": BIRTH.date(), "n": [1]}, None]), ['{"on":"1954-03-07","n":[1]}', None]),
    "maps": (pa.array([[("a", 1)], None], pa.map_(pa.string(), pa.int8())), ['[{"key":"a","value":1}]', None]),
}


@pytest.mark.parametrize(("values", "expected"), CASES.values(), ids=CASES)
def test_typed_columns_become_text(values, expected):
    assert as_text(pa.chunked_array([values, values])).to_pylist() == expected * 2
    assert as_text(pa.chunked_array([], values.type)).to_pylist() == []


@pytest.mark.parametrize(
    "kind", [pa.string(), pa.large_string(), pa.string_view(), pa.dictionary(pa.int8(), pa.string())], ids=str
)
def test_text_is_untouched(kind):
    column = pa.chunked_array([pa.array([" 007", None], kind)])
    assert as_text(column) is column
