"""New and changed rows against a job's keyed tables."""

import random
import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest
import samewise as sw
from click.testing import CliRunner
from households import BORN, people
from postgres import create_table, execute
from samewise.cli import main
from samewise.database import Database

ROWS = people(600)
random.Random(1).shuffle(ROWS)
MATCHER = sw.Matcher(profile="default")
ANNA = {"firstname": "Anna", "lastname": "Quillon", "dob": None, "email": None, "phone": None}
BY_EMAIL = {**ANNA, "id": "e", "email": "anna.quillon@mail.example.org"}
BY_PHONE = {**ANNA, "id": "p", "phone": "413 555 0112", "dob": "1975-06-21"}
BY_BOTH = {**BY_PHONE, "id": "both", "email": BY_EMAIL["email"]}


def cluster_ids(url, job="a"):
    return dict(execute(url, f"SELECT side || id, cluster_id FROM samewise_clusters WHERE job_id = '{job}'"))


def outcome(url, job):
    """Return a job's groups of ids and its pairs."""
    groups = defaultdict(list)
    for id, cluster in sorted(cluster_ids(url, job).items()):
        groups[cluster].append(id)
    pairs = execute(url, f"SELECT * FROM samewise_matches WHERE job_id = '{job}' ORDER BY left_id, right_id")
    assert pairs
    return sorted(groups.values()), [pair[1:] for pair in pairs]


def test_ten_increments_leave_what_one_full_run_does(database_url):
    database = Database(database_url)
    saved = sw.Matcher(profile=sw.dedupe(ROWS).profile)
    database.job("full").dedupe(ROWS, matcher=saved)
    job = database.job("a")
    job.dedupe(ROWS[:100], matcher=saved)
    for start in range(100, 600, 50):
        before = cluster_ids(database_url)
        merges = job.increment(ROWS[start : start + 50]).merges.to_pydict()
        merged = dict(zip(merges["retired_cluster_id"], merges["cluster_id"], strict=True))
        assert {id: merged.get(it, it) for id, it in before.items()}.items() <= cluster_ids(database_url).items()
    assert outcome(database_url, "a") == outcome(database_url, "full")


def test_a_link_grows_on_either_side_whose_ids_may_be_the_same(database_url):
    left, right = ([{**row, "id": f"x:{at}"} for at, row in enumerate(side)] for side in (ROWS[:300], ROWS[300:]))
    database = Database(database_url)
    database.job("full").link(left, right, matcher=MATCHER)
    job = database.job("a")
    job.link(left[:100], right[:100], matcher=MATCHER)
    job.increment(left[100:200], None)
    job.increment(None, right[100:200])
    job.increment(left[200:], right[200:])
    assert outcome(database_url, "a") == outcome(database_url, "full")
    job.link(left, right, one_to_one=True)
    with pytest.raises(sw.ConfigError, match="one-to-one"):
        job.increment(left[:1], None)


def test_a_row_that_joins_two_clusters_is_reported_as_a_merge(database_url):
    create_table(database_url, "people", [BY_EMAIL, BY_PHONE, BY_BOTH])

    def dedupe(where, *more):
        query = f"SELECT * FROM people WHERE {where}"
        done = CliRunner().invoke(main, ["dedupe", "--database", database_url, "--job", "a", "--query", query, *more])
        assert done.exit_code == 0, done.output
        return done.stderr

    dedupe("id <> 'both'", "--profile", "default")
    before = set(cluster_ids(database_url).values())
    unseen = "id NOT IN (SELECT id FROM samewise_clusters WHERE job_id = 'a')"
    assert "1 cluster merged" in dedupe(unseen, "--incremental")
    assert "0 new records" in dedupe(unseen, "--incremental")
    ((retired, kept),) = execute(database_url, "SELECT retired_cluster_id, cluster_id FROM samewise_merges")
    assert {retired, kept} == before
    assert cluster_ids(database_url) == dict.fromkeys(["e", "p", "both"], kept)


def test_a_changed_row_leaves_its_cluster_its_pairs_and_its_keys(database_url):
    database = Database(database_url)
    job = database.job("a")
    job.dedupe([*ROWS[:50], {**ROWS[0], "id": "copy"}], matcher=MATCHER)
    before = cluster_ids(database_url)
    edited = {**ROWS[300], "id": "copy"}
    for _ in range(2):
        job.increment([edited])
    job.increment(ROWS[300:400])
    database.job("full").dedupe([*ROWS[:50], edited, *ROWS[300:400]], matcher=MATCHER)
    assert outcome(database_url, "a") == outcome(database_url, "full")
    assert cluster_ids(database_url)[ROWS[0]["id"]] == before["copy"]
    keys = "SELECT keyhash, id FROM samewise_cluster_keys WHERE job_id = '{}' ORDER BY 1, 2"
    assert execute(database_url, keys.format("a")) == execute(database_url, keys.format("full"))


def test_new_rows_are_read_as_the_full_run_read_its_own(database_url):
    def row(id, first, born):
        return {"ref": id, "firstname": first, "Kin": "Lund", **BORN, "dob": born, "email": f"{id}@example.org"}

    job = Database(database_url).job("a")
    stored = [row(1, "Mira", "03/04/1975"), row(2, "Ivo", "25/12/1950"), row(3, "Olga", "30/01/1922")]
    job.dedupe(stored, id="ref", columns={"Kin": "lastname", "email": "ignore"})
    (pair,) = job.increment([row(4, "Mira", "03/04/1975")]).pairs.to_pylist()
    assert (pair["namecategory"], pair["dobcategory"], pair["emailcategory"]) == ("Exact", "Exact", "No data")
    with pytest.raises(sw.DataError, match="no column for address, dob"):
        job.increment([{"ref": 5, "firstname": "Mira", "Kin": "Lund"}])


def test_a_crowded_key_still_finds_its_nearest_records(database_url):
    crowd = [{**row, "phone": "413 555 0112"} for row in {row["person"]: row for row in ROWS}.values()]
    job = Database(database_url).job("a")
    job.dedupe(crowd[:80], matcher=sw.Matcher(profile="default", options={"keyprofile": "PNR6^1"}))
    job.increment(crowd[80:130])
    job.increment(crowd[130:])
    unplaced = "SELECT count(*) FROM samewise_cluster_keys WHERE place IS NULL GROUP BY keyhash ORDER BY 1 DESC"
    assert execute(database_url, unplaced)[0] == (80,)
    job.increment([{**crowd[at], "id": f"again{at}", "city": None} for at in (5, 100, 300)])
    found = cluster_ids(database_url)
    assert [found[f"again{at}"] for at in (5, 100, 300)] == [found[crowd[at]["id"]] for at in (5, 100, 300)]


def test_two_increments_at_once_see_each_other(database_url):
    job = Database(database_url).job("a")
    job.dedupe(ROWS[:20], matcher=MATCHER)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda id: job.increment([{**ROWS[300], "id": id}]), "wxyz"))
    assert len({cluster_ids(database_url)[id] for id in "wxyz"}) == 1


def test_an_increment_needs_a_full_run(database_url):
    with pytest.raises(sw.DataError, match="no full run"):
        Database(database_url).job("a").increment(ROWS[:1])


@pytest.mark.parametrize("others", [[], [ROWS[300:320]]])
def test_the_keys_of_another_release_are_made_again(database_url, others):
    database, keys = Database(database_url), "SELECT keyhash, id FROM samewise_cluster_keys WHERE job_id = '{}'"
    for job in map(database.job, ["a", "same release", "idle"]):
        (job.link if others else job.dedupe)(ROWS[:20], *others, matcher=MATCHER)
    execute(
        database_url,
        "UPDATE samewise_profiles SET keys_version = 'older' WHERE job_id <> 'same release'",
        "UPDATE samewise_cluster_keys SET keyhash = keyhash + 1 WHERE job_id <> 'same release'",
    )
    for job in map(database.job, ["a", "same release"]):
        job.increment(*[None] * len(others), [{**ROWS[0], "id": "again"}])
    assert outcome(database_url, "a") == outcome(database_url, "same release")
    assert set(execute(database_url, keys.format("a"))) == set(execute(database_url, keys.format("same release")))
    assert execute(database_url, "SELECT job_id FROM samewise_profiles WHERE keys_version = 'older'") == [("idle",)]


def test_rows_that_are_sent_again_do_not_crowd_their_own_key(database_url):
    crowd = [{**row, "phone": "413 555 0112"} for row in ROWS[:60]]
    job = Database(database_url).job("a")
    job.dedupe(crowd, matcher=sw.Matcher(profile="default", options={"keyprofile": "PNR6^1"}))
    job.increment(crowd)
    assert execute(database_url, "SELECT count(*) FROM samewise_cluster_keys WHERE place IS NOT NULL") == [(0,)]


def test_an_increment_reads_few_rows_of_a_large_job(postgres):
    rows = people(5000)
    job = Database(postgres).job("a")
    job.dedupe(rows[5:])

    def rows_read():
        # A connection reports its counts as it ends.
        others = "SELECT count(*) FROM pg_stat_activity WHERE usename = 'tester' AND backend_type = 'client backend'"
        while execute(postgres, others) != [(1,)]:
            pass
        scanned = "SELECT sum(seq_tup_read)::bigint FROM pg_stat_user_tables"
        looked_up = "SELECT sum(idx_tup_read)::bigint FROM pg_stat_user_indexes"
        return execute(postgres, scanned)[0][0] + execute(postgres, looked_up)[0][0]

    before = rows_read()
    assert re.match("5 new records", str(job.increment(rows[:5])))
    # Some 500 candidates, and their keys to find and to count. A scan of even the matches would add over 1,000.
    assert 0 < rows_read() - before < 2800


def test_dates_that_show_their_order_are_not_read_in_the_full_runs(database_url):
    def row(id, first, born):
        return {"id": id, "firstname": first, "lastname": "Lund", **BORN, "dob": born}

    job = Database(database_url).job("a")
    job.dedupe([row(1, "Mira", "03/04/1975"), row(2, "Ivo", "25/12/1950"), row(3, "Olga", "30/01/1922")])
    pairs = job.increment(
        [row(4, "Mira", "04/03/1975"), row(5, "Ivo", "12/25/1950"), row(6, "Olga", "01/30/1922")]
    ).pairs
    found = {(it["left_id"], it["right_id"]): it["dobcategory"] for it in pairs.to_pylist()}
    assert found["1", "4"] == found["2", "5"] == "Exact"


@pytest.mark.parametrize("in_full", [False, True])
def test_an_id_that_is_back_in_use_is_no_longer_listed_as_merged(database_url, in_full):
    job = Database(database_url).job("a")
    job.dedupe([BY_EMAIL, BY_PHONE], matcher=MATCHER)
    before = cluster_ids(database_url)
    for bridge, merges in [(BY_BOTH, 1), ({**BY_BOTH, "firstname": "Ivo", "email": None, "phone": None}, 0)]:
        job.dedupe([BY_EMAIL, BY_PHONE, bridge], matcher=MATCHER) if in_full else job.increment([bridge])
        assert execute(database_url, "SELECT count(*) FROM samewise_merges") == [(merges,)]
    assert set(before.values()) <= set(cluster_ids(database_url).values())


def test_a_custom_column_that_the_full_run_lacked_is_refused(database_url):
    job = Database(database_url).job("a")
    job.dedupe(ROWS[:20])
    new = [{**ROWS[20], "customstring1": "gold"}]
    with pytest.raises(sw.DataError, match="'customstring1' would not count"):
        job.increment(new)
    job.increment(new, columns={"customstring1": "ignore"})
    assert len(cluster_ids(database_url)) == 21


@pytest.mark.parametrize("others", [[], [ROWS[300:]]])
def test_a_full_rerun_keeps_the_cluster_ids(database_url, others):
    job = Database(database_url).job("a")
    match = job.link if others else job.dedupe
    match(ROWS[:100], *others, matcher=MATCHER)
    execute(database_url, "UPDATE samewise_clusters SET cluster_id = 'known as ' || cluster_id")
    before = cluster_ids(database_url)
    matches = match(ROWS[:100], *others, matcher=MATCHER)
    assert cluster_ids(database_url) == before
    assert set(matches.records["cluster_id"].to_pylist()) == set(before.values())

    previous = matches.records.drop_columns("cluster_id").append_column("cluster_id", matches.records["id"])
    match(ROWS[:100], *others, matcher=MATCHER, previous=previous)
    assert set(cluster_ids(database_url).values()) <= {row["id"] for row in ROWS}


def test_an_empty_increment_changes_nothing(database_url):
    create_table(database_url, "people", ROWS[:100])
    database = Database(database_url)
    job = database.job("a")
    job.dedupe(database.table("people"))
    before = outcome(database_url, "a")
    for nothing in ([], database.query("SELECT * FROM people WHERE FALSE")):
        assert str(job.increment(nothing)).startswith("0 new records")
    assert outcome(database_url, "a") == before
