"""A stored index: searching, changing, and giving what a full run would."""

import json
import random
import sqlite3
from contextlib import closing

import polars as pl
import pyarrow as pa
import pytest
import samewise as sw
from click.testing import CliRunner
from households import people, retyped
from samewise.cli import main
from samewise.io import write_table

ANN = {"firstname": "Ann", "lastname": "Okonkwo", "dob": "1971-04-19", "email": "ann.ok@example.org"}
BOB = {"firstname": "Robert", "lastname": "Vasquez", "dob": "1950-11-23", "phone": "413 555 0147"}


def unlabelled(rows):
    return [{name: value for name, value in row.items() if name != "person"} for row in rows]


def partition(table):
    clusters = {}
    for row in table.to_pylist():
        clusters.setdefault(row["cluster_id"], set()).add(row["id"])
    return {frozenset(ids) for ids in clusters.values()}


def messy(count, seed):
    """People with gaps and several spellings each, so that clusters merge and split as rows arrive."""
    rng, rows = random.Random(seed), unlabelled(people(count, seed))
    rows += [retyped(rng.choice(rows), rng, 3) for _ in range(count)]
    rng.shuffle(rows)
    thinned = ({name: None if rng.random() < 0.3 else value for name, value in row.items()} for row in rows)
    return [{**row, "id": f"r{at}"} for at, row in enumerate(thinned)]


@pytest.fixture
def index(tmp_path):
    with sw.Index(tmp_path / "people.index") as opened:
        yield opened


def test_a_search_gives_the_scores_and_reasons_of_compare(index):
    rows = unlabelled(people(300))
    index.add(rows)
    rng = random.Random(3)
    for row in rows[::20]:
        typed = retyped({name: it for name, it in row.items() if name != "id"}, rng)
        found = index.search(typed)
        assert row["id"] in [it["id"] for it in found]
        stored = {it["id"]: it for it in rows}
        for it in found:
            assert it == {"id": it["id"], "cluster_id": it["cluster_id"], **sw.compare(typed, stored[it["id"]])}
    assert index.search(ANN) == []


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_ten_increments_give_the_pairs_and_clusters_of_one_run(tmp_path, seed):
    rows = messy(600, seed)
    sw.dedupe(rows).profile.save(tmp_path / "profile.json")
    full = sw.dedupe(rows, profile=tmp_path / "profile.json")
    pairs, clusters, merges = {}, {}, 0
    for start in range(0, len(rows), 120):
        with sw.Index(tmp_path / "it.index", profile=tmp_path / "profile.json") as index:
            added = index.add(rows[start : start + 120])
            stored = index.records()
        for it in added.withdrawn.to_pylist():
            del pairs[it["left_id"], it["right_id"]]
        pairs |= {(it["left_id"], it["right_id"]): (it["weight"], it["linked"]) for it in added.pairs.to_pylist()}
        # An id stays unless the change is reported.
        clusters |= {it["id"]: it["cluster_id"] for it in added.moved.to_pylist() + added.records.to_pylist()}
        assert clusters == {it["id"]: it["cluster_id"] for it in stored.to_pylist()}
        assert not set(added.merges["retired_cluster_id"].to_pylist()) & set(clusters.values())
        merges += len(added.merges)
    assert pairs == {(it["left_id"], it["right_id"]): (it["weight"], it["linked"]) for it in full.pairs.to_pylist()}
    assert partition(stored) == partition(full.records)
    assert merges


def test_any_series_of_changes_ends_as_a_full_run_would(tmp_path):
    rng, rows = random.Random(5), messy(80, 5)
    profile, stored = sw.dedupe(rows).profile, {}
    with sw.Index(tmp_path / "it.index", profile=profile) as index:
        for row in rows:
            stored[index.add(row).id] = row
            id = rng.choice(list(stored))
            if rng.random() < 0.2:
                stored[id] = {**rng.choice(rows), "id": id}
                index.update(id, stored[id])
            elif rng.random() < 0.2:
                index.remove(stored.pop(id)["id"])
        assert partition(index.records()) == partition(sw.dedupe(list(stored.values()), profile=profile).records)


def test_a_bridge_merges_two_clusters_and_its_removal_parts_them(index):
    name = {"firstname": "Ingrid", "lastname": "Okonkwo", "dob": "1971-04-19"}
    first = index.add({"id": 1, "firstname": "Ingrid", "lastname": "Okonkwo", "email": "io@example.org"})
    second = index.add({"id": 2, "firstname": "Ingrid", "dob": "1971-04-19", "nationalidnumber": "021473816"})
    assert first.cluster_id != second.cluster_id
    bridge = index.add({"id": 3, **name, "email": "io@example.org", "nationalidnumber": "021473816"})
    assert {bridge.cluster_id, *bridge.merged} == {first.cluster_id, second.cluster_id}
    assert {it["id"] for it in bridge.matches} == {1, 2}
    assert {it["id"] for it in index.remove(3)} in ({1}, {2})
    assert index.get(1)["cluster_id"] != index.get("2")["cluster_id"]


def test_an_update_renews_the_keys_and_leaves_the_cluster_id_with_those_that_stay(index):
    cluster = index.add({"id": "a", **ANN}).cluster_id
    assert index.add({"id": "b", **ANN}).cluster_id == cluster
    assert index.update("a", BOB).cluster_id != cluster
    assert [(it["id"], it["cluster_id"]) for it in index.search(ANN)] == [("b", cluster)]
    assert [it["id"] for it in index.search(BOB)] == ["a"]


def test_a_new_cluster_never_takes_the_id_of_another(index):
    first = index.add({"id": "a", **ANN}).cluster_id
    assert index.update("a", BOB).cluster_id == first
    assert index.add({"id": "b", **ANN}).cluster_id != first
    assert len({index.add({"country": "US"}).cluster_id for _ in range(5)}) == 5


def test_a_duplicate_is_refused_and_a_relative_is_not(index):
    index.add({"id": "a", **ANN})
    with pytest.raises(sw.DuplicateError) as refusal:
        index.add({**ANN, "firstname": "Anne"}, refuse_duplicate=True)
    assert [it["id"] for it in refusal.value.matches] == ["a"]
    with pytest.raises(sw.DuplicateError, match="none was stored"):
        index.add([{"id": "b", **BOB}, {"id": "c", **ANN}], refuse_duplicate=True)
    assert len(index) == 1
    index.update("a", ANN, refuse_duplicate=True)
    index.add({**ANN, "firstname": "Chidi"}, refuse_duplicate=True)
    assert len(index) == 2


def test_ids_are_checked(index):
    index.add([{"id": 7, **ANN}])
    for call, error in [
        (lambda: index.add({"id": "7", **BOB}), sw.IdError),
        (lambda: index.add([{"id": 8, **BOB}, {"id": 7, **BOB}]), sw.IdError),
        (lambda: index.update(9, BOB), sw.UnknownIdError),
        (lambda: index.update(7, {"id": 8, **BOB}), sw.DataError),
        (lambda: index.remove(7, 9), sw.UnknownIdError),
        (lambda: index.add({"id": "a\0b", **BOB}), sw.DataError),
        (lambda: index.add([{"id": "a\0b", **BOB}]), sw.DataError),
        (lambda: index.add([BOB]), sw.ConfigError),
    ]:
        with pytest.raises(error):
            call()
    assert [{**it, "cluster_id": 0} for it in index.records().to_pylist()] == [{"id": 7, "cluster_id": 0, **ANN}]
    index.add([{"id": 7, **BOB}], replace=True)
    assert index.get(7)["lastname"] == "Vasquez"


def test_a_search_is_read_as_the_table_was(tmp_path):
    rows = pl.DataFrame(
        {"Ref": [1, 2], "Kin": ["Okonkwo", "Lund"], "First": ["Ann", "Bo"], "Born": ["03/04/1971", "25/12/1980"]}
    ).with_columns(Notes=pl.lit("private"), Badge=pl.lit("K7 2291"))
    with sw.Index(tmp_path / "it.index") as index:
        columns = {"Kin": "lastname", "First": "firstname", "Born": "dob", "Badge": "customstring1"}
        assert isinstance(index.add(rows, id="Ref", columns=columns).records, pl.DataFrame)
    with sw.Index(tmp_path / "it.index") as index:
        (found,) = index.search(rows.row(0, named=True))
        assert (found["id"], found["dobcategory"], found["customstring1category"]) == (1, "Exact", "Exact")
        assert index.add({**rows.row(0, named=True), "Ref": 3}).id == 3
        with pytest.raises(sw.ConfigError, match="lastnam"):
            index.search({"lastnam": "Lund"})
    assert b"private" not in (tmp_path / "it.index").read_bytes()


@pytest.mark.parametrize("step", [1000, 70])
def test_an_oversized_block_is_searched_by_its_window_as_in_a_batch(tmp_path, step):
    # A batch counts exact copies once, so these differ.
    rows = [{**row, "phone": "413 555 0147", "accountname": row["id"]} for row in unlabelled(people(400))]
    options = {"keyprofile": "PNR6^1"}
    with sw.Index(tmp_path / "it.index", options=options) as index:
        for start in range(0, len(rows), step):
            index.add(rows[start : start + step])
        for pair in sw.dedupe(rows, profile="default", options=options).pairs.to_pylist():
            found = index.search(rows[int(pair["left_id"][1:])], limit=500)
            assert pair["right_id"] in [it["id"] for it in found]
        index.remove(*(row["id"] for row in rows))
    with closing(sqlite3.connect(tmp_path / "it.index")) as connection:
        assert connection.execute("SELECT count(*) FROM keys").fetchone() == (0,)


def test_stale_keys_are_renewed_before_a_search(tmp_path):
    with sw.Index(tmp_path / "it.index") as index:
        index.add([{"id": "x", **BOB}, {"id": "a", **ANN}])
        index.remove("x")
        before = index.search(ANN)
        with closing(sqlite3.connect(tmp_path / "it.index")) as other_release, other_release:
            other_release.execute("UPDATE keys SET key = key + 1")
            other_release.execute("UPDATE settings SET value = 'other' WHERE name = 'keys_version'")
        assert index.search(ANN) == before != []


def test_an_index_keeps_its_party_and_profile(tmp_path):
    path = tmp_path / "it.index"
    with sw.Index(path, "entity", options={"matchthreshold": 3}) as index:
        index.add({"id": 1, "name": "Alder Tools Ltd", "phone": "01223 228400"})
    with sw.Index(path) as index:
        assert (index.party, index.profile.to_dict()["thresholds"]["match"]) == ("entity", 3)
        assert index.search({"name": "Alder Tools Limited", "phone": "01223228400"})
    sw.Index(path, options={"matchthreshold": 3}).close()
    with pytest.raises(sw.ConfigError, match="party 'entity'"):
        sw.Index(path, "individual")
    with pytest.raises(sw.ConfigError, match="another profile"):
        sw.Index(path, profile="default")


def test_build_gives_the_clusters_of_dedupe(tmp_path):
    rows = messy(600, 4)
    with sw.Index.build(tmp_path / "it.index", rows) as index:
        assert index.records()["cluster_id"].to_pylist() == sw.dedupe(rows).records["cluster_id"].to_pylist()
    with pytest.raises(sw.DataError, match="never overwritten"):
        sw.Index.build(tmp_path / "it.index", rows)


def test_a_built_index_has_the_profile_of_dedupe_and_the_keys_that_it_would_make_later(tmp_path):
    def keys(name):
        with closing(sqlite3.connect(tmp_path / name)) as connection:
            return connection.execute("SELECT * FROM keys").fetchall()

    rows = [{**row, "phone": "413 555 0147"} if at % 3 else row for at, row in enumerate(messy(600, 4))]
    with (
        sw.Index.build(tmp_path / "built", rows) as built,
        sw.Index(tmp_path / "added", profile=built.profile) as added,
    ):
        assert built.profile == sw.dedupe(rows).profile
        added.add(rows)
        assert keys("built") == keys("added")
        assert built.records() == added.records()


def test_an_error_of_the_callers_own_database_is_not_laid_at_the_index(index):
    with closing(sqlite3.connect(":memory:")) as own, pytest.raises(sqlite3.OperationalError, match="no such table"):
        index.add([{"id": 1, **ANN}], before_commit=lambda _: own.execute("DELETE FROM absent"))
    assert len(index) == 0


def test_the_commands(tmp_path, monkeypatch):
    def run(*arguments, status=0):
        result = CliRunner().invoke(main, ["index", *arguments])
        assert result.exit_code == status, result.output
        return result

    monkeypatch.chdir(tmp_path)
    write_table(pa.Table.from_pylist([{"id": "a", **ANN}]), "first.csv")
    write_table(pa.Table.from_pylist([{"id": "b", **ANN}]), "more.csv")
    assert "1 record in 1 cluster" in run("build", "first.csv", "-o", "it.index").stderr
    assert "1 joined a stored cluster" in run("add", "it.index", "more.csv", "--pairs", "pairs.csv").stderr
    assert "a,b," in (tmp_path / "pairs.csv").read_text()
    assert "--replace" in run("add", "it.index", "more.csv", status=1).stderr
    assert [it["id"] for it in json.loads(run("search", "it.index", json.dumps(ANN)).stdout)] == ["a", "b"]
    run("remove", "it.index", "a")
    assert [line.split(",")[0] for line in run("export", "it.index").stdout.splitlines()] == ["id", "b"]
    assert "no such index" in run("search", "other.index", json.dumps(ANN), status=1).stderr
    assert "also an input" in run("export", "it.index", "-o", "it.index", status=2).stderr


def test_an_increment_that_touches_nothing_or_is_empty_is_fine(index):
    index.add([{"id": "a", **ANN}])
    for rows, counts in [([{"id": "b", **BOB}], "1 new record,"), ([], "0 new records,")]:
        added = index.add(rows)
        assert counts in repr(added)
        assert [len(it) for it in (added.pairs, added.withdrawn, added.merges, added.moved)] == [0] * 4
    with pytest.raises(sw.DataError, match="no value"):
        index.update("a", {"phone": " "})


def test_a_removed_record_does_not_live_on_in_its_cluster_id(index):
    founded = index.add({"id": 1, **ANN, "phone": "413 555 0147"}).cluster_id
    index.add([{"id": 2, **ANN}, {"id": 3, **ANN, "city": "Leeds"}])
    assert index.remove(3) == []
    (moved,) = index.remove(1)
    assert (moved["id"], moved["earlier_cluster_id"]) == (2, founded)
    assert index.get(2)["cluster_id"] == moved["cluster_id"] != founded


def test_nor_in_the_id_of_a_cluster_that_it_has_left(index):
    founded = index.add({"id": 1, **ANN, "phone": "413 555 0147"}).cluster_id
    index.add([{"id": 2, **ANN}, {"id": 3, **ANN, "city": "Leeds"}])
    index.add([], decisions=[{"left_id": 1, "right_id": it, "decision": "different"} for it in (2, 3)])
    assert index.get(2)["cluster_id"] == founded != index.get(1)["cluster_id"]
    assert [it["id"] for it in index.remove(1)] == [2, 3]
    assert founded not in index.records()["cluster_id"].to_pylist()


def test_a_record_that_fits_two_people_is_a_duplicate_and_its_move_is_reported(index):
    home = {"lastname": "Okonkwo", "dob": "1971-04-19", "phone": "413 555 0147", "address1": "14 Alder Close"}
    index.add([{"id": 1, "firstname": "Samuel", **home}, {"id": 2, "firstname": "Sam", **home}])
    assert [it["id"] for it in index.add({"id": 3, "firstname": "Samantha", **home}).moved] in ([1], [2])
    index.remove(2)
    with pytest.raises(sw.DuplicateError):
        index.add([{"id": 2, "firstname": "Sam", **home}], refuse_duplicate=True)


def test_later_tables_teach_the_date_order_and_the_columns(index, tmp_path):
    index.add([{"id": 1, **ANN, "dob": "03/04/1971", "Line": "1"}])
    index.add([{"id": 2, **BOB, "dob": "23/11/1950", "Line": "413 555 0111"}], columns={"Line": "phone"})
    index.add([{"id": 3, "fullname": "Cy Wu", "dob": "05/06/1980", "Line": "413 555 0112"}])
    index.add({"id": 4, "fullname": "Di Ng", "dob": "07/08/1990"})
    assert index.get(3)["phone"] == "413 555 0112"
    assert index.search({**ANN, "dob": "1971-04-03"})[0]["dobcategory"] == "Exact"
    assert index.records()["dob"].to_pylist() == ["03 APR 1971", "23 NOV 1950", "05 JUN 1980", "07 AUG 1990"]
