"""Matching on Spark gives what one machine gives."""

import random

import pyarrow as pa
import pytest
import samewise as sw
from households import people
from test_index import messy, partition

pytest.importorskip("pyspark", reason="needs the extra spark")
import samewise.spark as on_spark
from samewise.spark import calibration, components, inputs, links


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
        monkeypatch.setattr(inputs, "_TOP_ROWS", 50)
    assert_same(on_spark.dedupe(frame, profile=profile), expected)


@pytest.mark.parametrize(("one_to_one", "partitions"), [(False, 16), (True, 1)])
def test_link_gives_the_local_profile_clusters_and_pairs(spark, one_to_one, partitions):
    table = crowded(2).rename_columns({"city": "Town.`x`"})
    right = table[500:].drop_columns(["id", "gender"])
    (left_frame, left), (right_frame, right) = spread(spark, table[:500], partitions), spread(spark, right, partitions)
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


def test_keys_are_the_local_ones_with_dates_judged_on_all_rows(spark, monkeypatch):
    monkeypatch.setattr(inputs, "_TOP_ROWS", 5)
    rows = [{"ref_id": at // 29, "fullname": "Ann Lund", "dob": f"{at % 28 + 1:02}/03/1970"} for at in range(30)]
    frame = spark.createDataFrame(pa.Table.from_pylist(rows))
    assert on_spark.generate_keys(frame).toArrow().to_pylist() == sw.generate_keys(rows).to_pylist() != []
    with pytest.raises(sw.DataError, match="repeated"):
        on_spark.generate_keys(frame.where("ref_id = 0").limit(1).union(frame), id="dob")


def test_an_empty_frame_has_no_clusters(spark):
    assert on_spark.dedupe(spark.createDataFrame([], "id long, fullname string, dob string")).records.count() == 0
