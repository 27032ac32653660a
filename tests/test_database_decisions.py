"""A job keeps a reviewer's decisions."""

import pytest
import samewise as sw
from click.testing import CliRunner
from postgres import create_table, execute
from samewise.cli import main
from samewise.database import Database

MATCHER = sw.Matcher(profile="default")
ANNA = {"firstname": "Anna", "lastname": "Quillon", "dob": "1975-06-21", "email": "anna.quillon@mail.example.org"}
IVO = {"firstname": "Ivo", "lastname": "Brandt", "dob": "1950-12-25", "email": "ivo@brandt.example.org"}
ROWS = [{**ANNA, "id": "1"}, {**ANNA, "id": "2"}, {**IVO, "id": "3"}]


def decided(*lines):
    return [dict(zip(["left_id", "right_id", "decision"], line.split(), strict=True)) for line in lines]


def groups(url):
    found = {}
    for id, cluster in execute(url, "SELECT side || id, cluster_id FROM samewise_clusters ORDER BY 1"):
        found.setdefault(cluster, []).append(id)
    return [" ".join(it) for it in found.values()]


def stored(url):
    return [
        " ".join(it) for it in execute(url, "SELECT left_id, right_id, decision FROM samewise_decisions ORDER BY 1")
    ]


def test_decisions_hold_in_later_increments_and_full_runs(database_url):
    job = Database(database_url).job("a")
    job.dedupe(ROWS, matcher=MATCHER, decisions=decided("1 2 different", "2 3 same"))
    assert groups(database_url) == ["1", "2 3"]
    for row in ROWS:
        job.increment([row])
        assert groups(database_url) == ["1", "2 3"]
    job.dedupe(ROWS[:1], matcher=MATCHER)
    job.dedupe(ROWS, matcher=MATCHER)
    assert groups(database_url) == ["1", "2 3"]


@pytest.mark.parametrize("in_full", [False, True])
def test_a_given_decision_replaces_the_stored_one_in_either_order(database_url, in_full):
    job = Database(database_url).job("a")
    job.dedupe(ROWS, matcher=MATCHER, decisions=decided("1 2 different", "1 3 different"))
    given = decided("2 1 same")
    job.dedupe(ROWS, matcher=MATCHER, decisions=given) if in_full else job.increment([], decisions=given)
    assert groups(database_url) == ["1 2", "3"]
    assert stored(database_url) == ["1 3 different", "2 1 same"]


def test_a_decision_waits_for_its_record_and_belongs_to_one_job(database_url, tmp_path):
    create_table(database_url, "people", ROWS)
    (path := tmp_path / "decisions.csv").write_text("left_id,right_id,decision\n3,1,same\n")
    for where, more in [("< '2'", []), ("= '2'", ["--incremental", "--decisions", path]), ("= '3'", ["--incremental"])]:
        line = ["dedupe", "--database", database_url, "--job", "a", "--query", f"SELECT * FROM people WHERE id {where}"]
        done = CliRunner().invoke(main, [*line, *map(str, more or ["--profile", "default"])])
        assert done.exit_code == 0, done.output
    assert groups(database_url) == ["1 2 3"]
    assert len(set(Database(database_url).job("b").dedupe(ROWS, matcher=MATCHER).records["cluster_id"])) == 2


def test_in_a_link_the_order_of_a_decision_tells_its_sides(database_url):
    job = Database(database_url).job("a")
    rows = [ROWS[0], ROWS[2]]
    job.link(rows, rows, matcher=MATCHER, decisions=decided("1 1 different", "3 3 different", "1 3 same"))
    job.increment(None, None, decisions=decided("3 1 different"))
    job.increment(rows, rows)
    assert groups(database_url) == ["left1 right3", "left3", "right1"]
    assert len(stored(database_url)) == 4


def test_decisions_are_never_applied_to_other_ids(database_url):
    job = Database(database_url).job("a")
    rows = [{**row, "ref": ref} for row, ref in zip(ROWS, "321", strict=True)]
    job.dedupe(rows, id="id", matcher=MATCHER, decisions=decided("1 2 different"))
    for rerun in [lambda: job.dedupe(rows, id="ref"), lambda: job.link(rows, rows, id="id")]:
        with pytest.raises(sw.ConfigError, match="decisions are about the ids in 'id'"):
            rerun()
    assert groups(database_url) == ["1", "2", "3"]


def test_nor_are_those_of_an_increment(sqlite, tmp_path):
    def marked(left, right):
        return [{**decided("1 3 same")[0], "left_mark": f"{left}:0000", "right_mark": f"{right}:0000"}]

    deduped, linked = map(Database(sqlite).job, "ab")
    deduped.dedupe(ROWS, matcher=MATCHER)
    linked.link(ROWS, ROWS, matcher=MATCHER)
    with sw.Index.build(tmp_path / "it.index", ROWS) as index:
        for add in (deduped.increment, index.add):
            with pytest.raises(sw.DataError, match="with the id column 'ref'"):
                add([], decisions=marked("input:ref", "input:ref"))
            with pytest.raises(sw.DataError, match="after link"):
                add([], decisions=marked("left:id", "right:id"))
            sound = [*marked("input:ID", "input:ID"), *decided("1 9 same")]
            assert "Took 1 decision, and kept 1 until" in str(add([], decisions=sound))
    with pytest.raises(sw.DataError, match="after dedupe"):
        linked.increment(None, None, decisions=marked("input:id", "input:id"))
    assert "Took 1 decision." in str(linked.increment(None, None, decisions=marked("left:id", "right:id")))
