"""Matching on Spark gives what one machine gives."""

import random
from datetime import datetime

import pyarrow as pa
import pytest
import samewise as sw
from households import people
from test_index import messy, partition

pytest.importorskip("pyspark", reason="needs the extra spark")
import samewise.spark as on_spark
from samewise.spark import calibration, components, joins, links


def crowded(seed):
    """Messy people, exact copies, blank rows, and one phone that makes an oversized block."""
    rng, rows = random.Random(seed), messy(500, seed)
    rows = [{**row, "phone": "413 555 0147"} if rng.random() < 0.4 else row for row in rows]
    rows += [*rng.choices(rows, k=60), *[dict.fromkeys(rows[0])] * 5]
    return pa.Table.from_pylist([{**row, "id": at * 7 % len(rows) + 10**12} for at, row in enumerate(rows)])


def spread(spark, table, partitions):
    """Return a DataFrame, and the same rows in its order."""
    frame = spark.createDataFrame(table).repartition(partitions).localCheckpoint()
    return frame, frame.toArrow()


def with_columns(table, **columns):
    return pa.table({**table.to_pydict(), **columns})


def assert_same(found, expected):
    assert found.records.toArrow().to_pylist() == expected.records.to_pylist()
    order = [("left_id", "ascending"), ("right_id", "ascending")]
    assert found.pairs.toArrow().sort_by(order).to_pylist() == expected.pairs.sort_by(order).to_pylist() != []


@pytest.mark.parametrize("partitions", [1, 16])
def test_dedupe_gives_the_local_clusters_and_pairs(spark, partitions, monkeypatch):
    frame, table = spread(spark, crowded(1), partitions)
    options = {"keyprofile": "loose"}
    profile = sw.dedupe(table, options=options).profile
    expected = sw.dedupe(table, profile=profile)
    assert any("share one key" in note for note in expected.summary.notes)
    if partitions > 1:  # as for a file that is too large for any of these
        monkeypatch.setattr(components, "MOST_EDGES_IN_A_TASK", 150)
        monkeypatch.setattr(links, "_STRETCH", 37)
        monkeypatch.setattr(joins, "MOST_BROADCAST", 7)
    assert_same(on_spark.dedupe(frame, profile=profile), expected)


@pytest.mark.parametrize(("one_to_one", "partitions"), [(False, 16), (True, 1)])
def test_link_gives_the_local_profile_clusters_and_pairs(spark, one_to_one, partitions):
    table = crowded(2).rename_columns({"city": "Town.`x`"})
    right = table[500:].drop_columns(["id", "gender"])
    # Names that differ in case, and types that differ between the sides.
    seen = [datetime(2020, 1, 2, 9 * (at == 0)) for at in range(500)]
    left = with_columns(table[:500], CODE=range(500), amount=[4135550147.0] * 500, seen=seen, customstring1=seen)
    right = with_columns(right, **{it: ["010-60"] * len(right) for it in ("code", "amount", "seen", "customstring1")})
    (left_frame, left), (right_frame, right) = spread(spark, left, partitions), spread(spark, right, partitions)
    settings = {"one_to_one": one_to_one, "columns": {"Town.`x`": "city"}}
    found, expected = on_spark.link(left_frame, right_frame, **settings), sw.link(left, right, **settings)
    assert found.profile == expected.profile
    assert_same(found, expected)


def test_a_large_file_is_calibrated_on_a_sample_that_order_does_not_change(spark, monkeypatch):
    monkeypatch.setattr(calibration, "MOST_ROWS", 2500)
    monkeypatch.setattr(calibration, "SEEDS", 400)
    table = pa.Table.from_pylist(people(3000))
    found = [on_spark.dedupe(spread(spark, table, it)[0], columns={"person": None}) for it in (1, 5)]
    assert found[0].profile == found[1].profile != sw.dedupe(table, columns={"person": None}).profile
    truth = partition(table.rename_columns({"person": "cluster_id"}))
    assert len(partition(found[1].records.toArrow()) & truth) > 0.99 * len(truth)


def test_keys_are_the_local_ones_with_columns_ids_and_dates_judged_on_all_rows(spark):
    frame = spark.range(0, 10_030, 1, 2).selectExpr(
        "least(id, 10028) AS ref_id",
        "if(id > 10000, 'Ann Lund', NULL) AS fullname",
        "if(id > 10000, concat((id - 10000) % 28 + 1, '/03/1970'), NULL) AS dob",
        "string(NULL) AS Title",
        "if(id = 10029, '1 Elm St', NULL) AS `Mailing Street`",
        "if(id = 0, '9 Oak Rd', NULL) AS `Billing Street`",
        "'01060' AS zip",
    )
    expected = sw.generate_keys(frame.toArrow()).to_pylist()
    frame = frame.selectExpr("*", "INTERVAL 1 MONTH AS span", "named_struct('x', 1, 'x', 2) AS twice")
    assert on_spark.generate_keys(frame).toArrow().to_pylist() == expected
    assert any("ELM" in it["keyvalue"] for it in expected)
    with pytest.raises(sw.DataError, match="'ref_id' has missing or repeated ids"):
        on_spark.generate_keys(frame, id="ref_id")


@pytest.mark.parametrize("name", ["Side", "Cluster_ID"])
def test_a_column_that_spark_would_take_for_an_added_one_is_refused(spark, name):
    frame = spark.sql(f"SELECT 'Ann Lund' AS fullname, 1 AS {name}")
    with pytest.raises(sw.DataError, match=f"cannot tell the column '{name}'"):
        on_spark.link(frame, frame)


def test_a_block_of_most_records_stays_spread_over_the_tasks(spark, monkeypatch):
    monkeypatch.setattr(joins, "MOST_BROADCAST", 1)
    unaided = spark.newSession()
    unaided.conf.set("spark.sql.autoBroadcastJoinThreshold", "-1")
    members = unaided.range(0, 400, 1, 4).selectExpr("if(id % 10 = 0, id, -1) AS block")
    joined = joins.with_counts(members, members.groupBy("block").count(), ["block"])
    tasks = joined.where("count = 360").selectExpr("spark_partition_id()").collect()
    assert (len(tasks), len(set(tasks))) == (360, 4)


def test_an_empty_frame_has_no_clusters(spark):
    schema = "id timestamp, fullname string, dob string, span interval month, a int, A int"
    assert on_spark.dedupe(spark.createDataFrame([], schema)).records.count() == 0
