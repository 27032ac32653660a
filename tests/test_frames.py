"""Every kind of table goes in and comes back as it was, but for the columns that are cleaned."""

import warnings
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import samewise as sw

RAW = {"Note": [" a ", None, "NA"], "Last Name": ["Díaz Jr.", "NULL", None], "SSN": ["21-47-3816", "", "x"]}
CLEAN = {
    "Note": [" a ", None, "NA"],
    "Last Name": ["DIAZ", "NULL", None],
    "SSN": ["021473816", None, None],
    "ssn4": ["3816", None, None],
}
NEW_YORK, TOKYO = timezone(timedelta(hours=-5)), timezone(timedelta(hours=9))
LATE, EARLY = datetime(1980, 1, 2, 23, tzinfo=NEW_YORK), datetime(1980, 1, 2, 1, tzinfo=TOKYO)


def as_columns(table):
    return pa.table(table.collect() if isinstance(table, pl.LazyFrame) else table).to_pydict()


@pytest.mark.parametrize(
    ("make", "kind"),
    [
        pytest.param(pa.table, pa.Table, id="pyarrow"),
        pytest.param(pa.record_batch, pa.Table, id="batch"),
        pytest.param(lambda raw: pa.table(raw).to_reader(1), pa.Table, id="reader"),
        pytest.param(pl.DataFrame, pl.DataFrame, id="polars"),
        pytest.param(pl.LazyFrame, pl.LazyFrame, id="lazy"),
        pytest.param(pd.DataFrame, pd.DataFrame, id="pandas"),
        pytest.param(lambda raw: duckdb.from_arrow(pa.table(raw)), duckdb.DuckDBPyRelation, id="duckdb"),
        pytest.param(lambda raw: pa.table(raw).to_pylist(), pa.Table, id="dicts"),
        pytest.param(dict, pa.Table, id="columns"),
    ],
)
def test_a_table_comes_back_as_its_own_kind(make, kind):
    cleaned = sw.standardize(make(RAW))
    assert type(cleaned) is kind
    assert list(as_columns(cleaned).items()) == list(CLEAN.items())


@pytest.mark.parametrize("spell", [str, lambda path: path])
def test_a_path_gives_an_arrow_table(tmp_path, spell):
    pq.write_table(pa.table(RAW), tmp_path / "in.parquet")
    assert sw.standardize(spell(tmp_path / "in.parquet")).to_pydict() == CLEAN


@pytest.mark.parametrize("make", [pa.table, pl.DataFrame, pd.DataFrame, dict])
def test_no_rows_give_every_column(make):
    assert as_columns(sw.standardize(make({name: [] for name in RAW}))) == {name: [] for name in CLEAN}


def test_a_key_that_a_row_lacks_is_missing():
    cleaned = sw.standardize([{"zip": "2057"}, {"city": "Ware"}])
    assert cleaned.to_pydict() == {"zip": ["02057", None], "city": [None, "WARE"]}


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([7, 7, 3], name="visit"),
        pd.Index(["c", "b", "a"]),
        pd.MultiIndex.from_tuples([(1, "a"), (1, "a"), (0, "b")], names=["site", "desk"]),
    ],
)
def test_pandas_keeps_its_index(index):
    frame = pd.DataFrame(RAW, index=index).rename_axis(columns="asked")
    cleaned = sw.standardize(frame)
    pd.testing.assert_index_equal(cleaned.index, index)
    assert cleaned.columns.name == "asked"
    assert as_columns(cleaned.reset_index(drop=True)) == CLEAN
    pd.testing.assert_frame_equal(frame, pd.DataFrame(RAW, index=index).rename_axis(columns="asked"))


def test_pandas_columns_pass_through_with_their_labels_and_dtypes():
    others = pd.DataFrame(
        {0: pd.array([1, None], "Int8"), "tier": pd.Categorical(["b", "a"], ordered=True), "any": [object(), 1]}
    )
    cleaned = sw.standardize(others.assign(zip=[2057, 1060]))
    pd.testing.assert_frame_equal(cleaned.drop(columns="zip"), others)


def test_polars_columns_pass_through_with_their_dtypes():
    others = pl.DataFrame({"tier": pl.Series(["b"], dtype=pl.Enum(["a", "b"])), "big": pl.Series([1], dtype=pl.Int128)})
    passed = sw.standardize(others.with_columns(zip=2057)).drop("zip")
    assert passed.schema == others.schema
    assert passed.equals(others)


def test_arrow_columns_pass_through_without_a_copy():
    field = pa.field("visits", pa.int16(), nullable=False, metadata={"unit": "count"})
    table = pa.table([[3], ["2057"]], schema=pa.schema([field, ("zip", pa.string())]))
    cleaned = sw.standardize(table)
    assert cleaned.field("visits").equals(field, check_metadata=True)
    assert cleaned["visits"].chunk(0).buffers()[1].address == table["visits"].chunk(0).buffers()[1].address


def test_python_times_are_read_by_their_clocks_and_pass_through_as_instants():
    cleaned = sw.standardize({"dob": [LATE, EARLY], "seen": [LATE, EARLY]})
    assert cleaned.to_pydict() == {"dob": ["19800102", "19800102"], "seen": [LATE, EARLY]}


@pytest.mark.parametrize(
    "column",
    [
        [2057, None],
        [2057.0, float("nan")],
        [Decimal("2057.00"), None],
        np.array([2057, np.nan], "float32"),
        pa.array([2057, None], pa.uint16()).dictionary_encode(),
        pd.Series([2057, None], dtype="Int64"),
        pd.Series([2057, None], dtype="category"),
        pd.Series(["2057", None], dtype="category"),
        pd.Series([2057, pd.NA], dtype=object),
        pl.Series(["2057", None], dtype=pl.Categorical),
        pl.Series([2057, None], dtype=pl.Int128),
        pl.Series([2057, None], dtype=pl.Object),
    ],
)
def test_numbers_and_categories_are_read_as_their_digits(column):
    assert sw.standardize({"zip": column}).to_pydict() == {"zip": ["02057", None]}


@pytest.mark.parametrize(
    "column",
    [
        [date(1960, 1, 2), None],
        [datetime(1960, 1, 2, 23, 59), pd.NaT],
        [np.datetime64("1960-01-02"), None],
        np.array(["1960-01-02", "NaT"], "datetime64[D]"),
        pa.array([datetime(1960, 1, 3, 1, tzinfo=UTC), None], pa.timestamp("s", "-05:00")),
        pa.array([date(1960, 1, 2), None]).dictionary_encode(),
        pd.Series(pd.to_datetime(["1960-01-02 08:30", None])),
        pl.Series([datetime(1960, 1, 2, 8), None]),
    ],
)
@pytest.mark.parametrize("date_format", [None, "DD/MM/YY"])
def test_typed_dates_are_dates_whatever_the_layout(column, date_format):
    assert sw.standardize({"dob": column}, date_format=date_format).to_pydict() == {"dob": ["19600102", None]}


@pytest.mark.parametrize("order", [list, lambda values: values[::-1]])
@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([2057, "02057", 2057.0, None, float("nan")], ["2057", "02057", "2057", None, None]),
        ([2.5, True], ["2.5", "true"]),
        ([date(1980, 1, 2), 5], ["1980-01-02", "5"]),
        ([datetime(1980, 1, 2, 5), date(1981, 3, 4)], ["1980-01-02 05:00:00", "1981-03-04 00:00:00"]),
        ([LATE, EARLY], ["1980-01-02 23:00:00", "1980-01-02 01:00:00"]),
        ([10**30, b"\xff", "\ud800"], ["1" + "0" * 30, "\ufffd", "\ufffd"]),
    ],
)
def test_mixed_objects_are_each_read_as_themselves_in_any_order(values, texts, order):
    assert sw.Pipeline([]).apply(order(values)) == order(texts)
    assert pa.array(sw.Pipeline([]).apply(pd.Series(order(values), dtype=object))).to_pylist() == order(texts)


def test_dates_among_datetimes_are_still_dates():
    born = [datetime(1980, 1, 2, 5), date(1981, 3, 4), float("nan")]
    assert sw.standardize({"dob": born}).to_pydict() == {"dob": ["19800102", "19810304", None]}


@pytest.mark.parametrize("data", [None, 5, b"", ["Smith"], pa.array(["Smith"]), pd.Series(["Smith"])])
def test_what_is_no_table_is_refused_with_what_is(data):
    with pytest.raises(TypeError, match="expected a path, a list of dicts, or a PyArrow, Polars, pandas or DuckDB"):
        sw.standardize(data)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "the input has no columns"),
        ({"zip": ["1"], "city": ["a", "b"]}, "the columns differ in length, from 1 to 2 values"),
        (pd.DataFrame([[1, 2]], columns=["zip", "zip"]), "more than one column is named 'zip'"),
        ([{"zip": "1", 1: "a", "1": "b"}], "two columns have the same name"),
        (pd.DataFrame([["Ann", "Lee"]]), "the columns are '0', '1'"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(data, message):
    with pytest.raises(sw.DataError, match=message):
        sw.standardize(data)


@pytest.mark.parametrize("call", [sw.standardize, sw.plan, sw.dedupe])
def test_skipped_files_are_a_warning_at_the_call(tmp_path, call):
    (tmp_path / "a.csv").write_text("first_name,last_name\nAnn,Lee\n")
    (tmp_path / "_SUCCESS").touch()
    with warnings.catch_warnings(action="error", category=sw.FindingWarning):
        call(tmp_path)
    (tmp_path / "b.csv").touch()
    (tmp_path / "c.csv.part").write_text("first_name,last_name\nBo,Ray\n")
    with pytest.warns(sw.FindingWarning, match=r"skipped 1 empty file\. Skipped by name: .*c\.csv\.part") as caught:
        call(tmp_path)
    assert [it.filename for it in caught] == [__file__]


def test_planning_does_not_use_up_a_reader():
    reader = pa.table(RAW).to_reader()
    with pytest.raises(TypeError, match="read_all"):
        sw.plan(reader)
    assert reader.read_all().num_rows == 3
