"""What an earlier release stored still opens, and gives the right answers.

The files in `stored/` were written in the format that ends their name, from eight rows of `examples/people.csv` and two
decisions. Once a format is released its file never changes: a new format gets a new file, and a migration.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import samewise as sw
from postgres import execute
from samewise.database import Database
from samewise.review import Review

STORED = Path(__file__).parent / "stored"
PEOPLE = Path(__file__).parents[1] / "examples" / "people.csv"
DECISIONS = STORED / "decisions-1.csv"
# Without the decisions, the twins C1010 and C1011 would be apart, and C1009 and C1034 together.
CLUSTERS = ["C1002 C1029", "C1003", "C1004", "C1009", "C1010 C1011", "C1034"]
JOSE = {
    **dict.fromkeys(["SSN", "Street Number", "Street Name", "Apt", "City", "State", "ZIP", "County", "Program"]),
    "Client ID": "new",
    "First Name": "Jose",
    "Last Name": "Munoz Rivera",
    "DOB": "11/23/1985",
    "Phone": "413 555 0147",
    "Email": "jmunoz85@example.com",
}


def restored(name, path, *statements):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((STORED / name).read_text(encoding="utf-8") + ";".join(statements))
    return path


def grouped(ids_and_clusters):
    found = {}
    for id, cluster in sorted(ids_and_clusters):
        found.setdefault(cluster, []).append(id)
    return [" ".join(it) for it in found.values()]


def schema(path):
    return sorted(execute(f"sqlite:///{path}", "SELECT name, sql FROM sqlite_schema WHERE sql IS NOT NULL"))


@pytest.fixture(params=["as stored", "of other keys"])
def other_keys(request):
    """Whether to make sure that no stored key is one that this release would make."""
    return request.param == "of other keys"


def test_an_index_of_format_1_is_searched_and_changed(tmp_path, other_keys):
    changes = ["UPDATE keys SET key = key + 1", "UPDATE settings SET value = 'x' WHERE name = 'keys_version'"]
    with sw.Index(restored("index-1.sql", tmp_path / "it.index", *changes * other_keys), create=False) as index:
        before = {it["id"]: it["cluster_id"] for it in index.records().to_pylist()}
        assert grouped(before.items()) == CLUSTERS
        assert index.get("C1002")["lastname"] == "Muñoz Rivera"
        found = [(it["id"], it["cluster_id"], it["decision"]) for it in index.search(JOSE)]
        assert sorted(found) == [(id, before[id], "match") for id in ("C1002", "C1029")]
        assert index.search({"fullname": "Ingrid Vasquez", "dob": "1950-11-23"}) == []

        assert index.add(JOSE).cluster_id == before["C1002"]
        index.add(index.records().drop_columns("cluster_id"), id="id", replace=True)
        assert index.remove("new") == []
        assert grouped((it["id"], it["cluster_id"]) for it in index.records().to_pylist()) == CLUSTERS


def test_reading_an_index_of_another_release_writes_nothing(tmp_path):
    path = restored("index-1.sql", tmp_path / "it.index", "UPDATE settings SET value = 'x' WHERE name = 'keys_version'")
    with sw.Index(path, create=False) as index, closing(sqlite3.connect(path)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert (len(index), len(index.records()), index.profile.party) == (8, 8, "individual")


def test_a_job_of_format_1_takes_increments_and_a_full_run(tmp_path, other_keys):
    changes = [
        "UPDATE samewise_cluster_keys SET keyhash = keyhash + 1",
        "UPDATE samewise_profiles SET keys_version = 'x'",
    ]
    url = f"sqlite:///{restored('job-1.sql', tmp_path / 'it.db', *changes * other_keys)}"
    job, clusters = Database(url).job("nightly"), "SELECT id, cluster_id FROM samewise_clusters"
    before = dict(execute(url, clusters))
    assert grouped(before.items()) == CLUSTERS

    pairs = job.increment([JOSE]).pairs.to_pylist()
    assert sorted(it["left_id"] for it in pairs if it["right_id"] == "new" and it["linked"]) == ["C1002", "C1029"]
    assert dict(execute(url, clusters)) == {**before, "new": before["C1002"]}
    job.increment_cleaned([JOSE], id="Client ID")
    assert execute(url, """SELECT "DOB" FROM samewise_cleaned WHERE "Client ID" = 'new'""") == [("19851123",)]

    job.dedupe(PEOPLE, matcher=sw.Matcher(profile=job.profile()))
    assert before.items() <= dict(execute(url, clusters)).items()


def test_a_job_of_a_later_format_is_refused(tmp_path):
    later = f"UPDATE samewise_profiles SET reading = '{json.dumps({'format': 99})}'"
    with pytest.raises(sw.DataError, match="format 99"):
        Database(restored("job-1.sql", tmp_path / "it.db", later)).job("nightly").increment([JOSE])


def test_decisions_of_format_1_are_honoured_and_added_to(tmp_path):
    def clusters(decisions):
        records = sw.dedupe(PEOPLE, decisions=decisions).records.to_pylist()
        return grouped((it["Client ID"], it["cluster_id"]) for it in records)

    assert set(CLUSTERS) <= set(clusters(DECISIONS))
    (copy := tmp_path / "decisions.csv").write_bytes(DECISIONS.read_bytes())
    run = sw.dedupe(PEOPLE)
    Review(run.records, run.pairs, copy).decide("C1002", "C1029", same=False)
    assert {"C1002", "C1029", *CLUSTERS[1:]} <= set(clusters(copy))


def test_a_new_index_has_the_tables_of_its_format(tmp_path):
    """A change to them needs a new format."""
    sw.Index(tmp_path / "new.index").close()
    assert schema(tmp_path / "new.index") == schema(restored("index-1.sql", tmp_path / "it.index"))


@pytest.mark.parametrize(
    ("attribute", "value", "hashes"),
    [
        ("firstname", "Quillon", [516697647]),
        ("lastname", "De la Cruz", [50022446]),
        ("lastname", "Wolfe Schlegelsteinhausen", [1632371504]),
        ("dob", "1911-03-14", [2674207212, 2688685054]),
        ("phone", "413 555 0147", [4217058783]),
        ("email", "front.desk@example.org", [1745420597]),
        ("address1", "14 Alder Close Flat 2", [192161943, 2817046766]),
        ("postalcode", "01105", [2958067849]),
        ("city", "West Springfield", [300281271]),
    ],
)
def test_a_profile_of_format_1_knows_a_frequent_value_by_the_same_hash(attribute, value, hashes):
    rows = [{"uid1": str(number), "eid1": str(number), attribute: value} for number in range(1, 9)]
    assert [it[0] for it in sw.dedupe(rows).profile.to_dict()["frequencies"]["values"]] == hashes
