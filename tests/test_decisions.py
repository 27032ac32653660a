"""A reviewer's decisions, in batch runs, increments and evaluation."""

import random

import pyarrow as pa
import pytest
import samewise as sw
from click.testing import CliRunner
from households import people
from samewise.cli import main
from samewise.io import write_table
from test_index import ANN, BOB, messy, partition

ROWS = [{"id": "a", **ANN}, {"id": "b", **ANN}, {"id": "c", **ANN, "city": "Leeds"}, {"id": "d", **BOB}]


def said(*decisions):
    """Each is written as `a=b` for the same, or `a/b` for different."""
    return [
        {"left_id": it[0], "right_id": it[2], "decision": "same" if it[1] == "=" else "different"} for it in decisions
    ]


def groups(matches):
    return sorted("".join(sorted(it)) for it in partition(matches.records))


def test_same_always_links():
    rows = [{**row, "eid1": row["id"]} for row in ROWS]
    matches = sw.dedupe(rows, decisions=said("d=a"))
    assert groups(matches) == ["ad", "b", "c"]
    assert [(it["reason"], it["linked"]) for it in matches.pairs.to_pylist()] == [("decided_same", True)]


def test_different_holds_across_whole_clusters_and_needs_no_more_review():
    matches = sw.dedupe([*ROWS, {"id": "e", **BOB}], decisions=said("a=d", "e/c", "a=b"))
    clusters = partition(matches.records)
    assert not any({"c", "e"} <= it for it in clusters)
    assert any({"a", "b", "d"} <= it for it in clusters)
    assert len(matches.contradictions) == 0

    matches = sw.dedupe(ROWS, decisions=said("a=b", "a/c"))
    assert groups(matches) == ["ab", "c", "d"]
    assert matches.summary.review_pairs == 0


def test_different_parts_exact_copies_and_a_shared_uid():
    assert groups(sw.dedupe([{**row, "uid1": "77"} for row in ROWS[:2]], decisions=said("a/b"))) == ["a", "b"]


@pytest.mark.parametrize(
    ("decisions", "listed"), [(["a=d", "d=c", "c/a"], 2), (["a=c", "c/a"], 2), (["a/a"], 1)], ids=str
)
def test_contradictions_are_reported_and_different_wins(decisions, listed):
    matches = sw.dedupe(ROWS, decisions=said(*decisions))
    assert len(matches.contradictions) == listed
    assert "1 decision could not be honoured" in repr(matches.summary)
    assert decisions == ["a/a"] or not any({"a", "c"} <= it for it in partition(matches.records))


@pytest.mark.parametrize("one_to_one", [False, True])
def test_in_a_link_the_ids_are_those_of_each_side(one_to_one):
    left, right = [{"id": "1", **ANN}, {"id": "2", **BOB}], [{"id": "2", **ANN}, {"id": "3", "fullname": "Cy Wu"}]
    pairs = sw.link(left, right, one_to_one=one_to_one, decisions=said("1/2", "2=3")).pairs.to_pylist()
    assert [(it["left_id"], it["right_id"], it["linked"]) for it in pairs] == [("2", "3", True)]


def random_decisions(rows, rng):
    pairs = [(it["left_id"], it["right_id"]) for it in sw.dedupe(rows).pairs.to_pylist()]
    pairs = rng.sample(pairs, 60) + [(rng.choice(rows)["id"], rng.choice(rows)["id"]) for _ in range(15)]
    return [{"left_id": a, "right_id": b, "decision": rng.choice(["same", "different"])} for a, b in pairs]


@pytest.mark.parametrize("seed", [1, 2])
def test_decisions_hold_in_any_order_of_rows_and_through_increments(tmp_path, seed):
    rng, rows = random.Random(seed), messy(150, seed)
    decisions, profile = random_decisions(rows, rng), sw.dedupe(rows).profile
    full = sw.dedupe(rows, profile=profile, decisions=decisions)
    cluster = {it["id"]: it["cluster_id"] for it in full.records.to_pylist()}
    broken = [
        it for it in decisions if (cluster[it["left_id"]] == cluster[it["right_id"]]) != (it["decision"] == "same")
    ]
    assert all(it["decision"] == "same" or it["left_id"] == it["right_id"] for it in broken)
    assert len(broken) == full.contradictions["holds"].to_pylist().count(False)

    shuffled = sw.dedupe(rng.sample(rows, len(rows)), profile=profile, decisions=decisions[::-1])
    assert partition(shuffled.records) == partition(full.records)
    with sw.Index(tmp_path / "it.index", profile=profile) as index:
        index.add(rows[:100], decisions=decisions[::2])
        index.add(rows[100:200])
        index.add([], decisions=decisions[1::2])
        for row in rows[200:]:
            index.add(row)
        assert partition(index.records()) == partition(full.records)


def test_an_index_takes_a_later_decision_in_place_of_an_earlier_one(tmp_path):
    with sw.Index.build(tmp_path / "it.index", ROWS, decisions=said("a=d")) as index:
        assert index.get("a")["cluster_id"] == index.get("d")["cluster_id"]
        assert len(index.add([], decisions=said("d/a")).contradictions) == 0
        assert index.get("a")["cluster_id"] != index.get("d")["cluster_id"]


def test_unfit_decisions_are_refused():
    for rows, decisions, cause in [
        ([ANN, ANN], said("0=1"), "only row numbers"),
        (ROWS, said("x=y"), "no decision is about"),
        (ROWS, [{"left_id": "a", "right_id": "b", "decision": "maybe"}], "neither same nor different"),
        (ROWS, [{"left_id": "a", "right_id": "b", "decision": "same", "samewise_decisions": 2}], "format 1 only"),
        (ROWS, sw.dedupe(ROWS).pairs, "the run's own"),
    ]:
        with pytest.raises(sw.SamewiseError, match=cause):
            sw.dedupe(rows, decisions=decisions)
    assert "left 1 whose records are not here" in repr(sw.dedupe(ROWS, decisions=said("a=d", "a=x")))


def test_the_commands_take_a_file_as_decisions_and_as_labels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table(pa.Table.from_pylist(people(20)).drop_columns("person"), "in.csv")
    (tmp_path / "said.csv").write_text("left_id;right_id;Decision\nr0;r19;Same\nr19;r9; yes\nr9;r0;N\nr3;r4;\n")
    dedupe = "dedupe in.csv -o out.csv --decisions said.csv --contradictions odd.csv"
    assert "Took 3 decisions" in CliRunner().invoke(main, dedupe).stderr
    assert (tmp_path / "odd.csv").read_text().count("\n") == 3
    score = sw.evaluate("in.csv", labels="said.csv").score
    assert (score.true_links, score.shared_no_key + score.scored_too_low) == (0, 2)


def test_an_index_and_a_database_job_refuse_ids_that_lost_their_zeros(tmp_path):
    rows, decisions = [{"id": "01", **ANN}, {"id": "02", **ANN}, *ROWS], said("1/2", "a=d")
    with pytest.raises(sw.DataError, match="leading zeros"):
        sw.Index.build(tmp_path / "it.index", rows, decisions=decisions)
    database = pytest.importorskip("samewise.database", reason="needs the extra database")
    (tmp_path / "it.db").touch()
    with pytest.raises(sw.DataError, match="leading zeros"):
        database.Database(f"sqlite:///{tmp_path}/it.db").job("nightly").dedupe(rows, decisions=decisions)


def test_a_faulty_row_is_named_by_its_line_after_a_repeated_header(tmp_path):
    header = "left_id,right_id,decision\n"
    (path := tmp_path / "joined.csv").write_text(f"{header}a,b,same\n{header}a,c,perhaps\n")
    with pytest.raises(sw.DataError, match=r"1 row \(4\)"):
        sw.dedupe(ROWS, decisions=path)
