"""The review page in a real browser, served by a real process."""

import pyarrow as pa
import pytest
from browser import opened_page, running_chromium
from click.testing import CliRunner
from households import clusters
from playwright.sync_api import expect
from reviewing import families, on_disk, outputs, saved, saved_run
from samewise.cli import main
from samewise.io import open_source, write_table
from samewise.review import Review
from serving import client_of, listening

THREE = ("a|b|c|d|e|f", {"a b": 0.0, "c d": -1.0, "e f": -2.0})


@pytest.fixture(scope="module")
def browser():
    with running_chromium() as running:
        yield running


def shown(page):
    """Wait for the page, and return the ids of its pair."""
    page.locator("body[aria-busy=false]").wait_for()
    return tuple(page.locator("#fields .id:visible").all_text_contents())


def press(page, key):
    shown(page)
    page.keyboard.press(key)
    return shown(page)


def test_a_whole_review_by_keyboard_with_a_crash_midway_and_a_rerun(browser, tmp_path):
    rows = families()
    arguments = saved_run(tmp_path, rows)
    with listening(arguments) as (process, url), opened_page(browser, url) as page:
        first = shown(page)
        second = press(page, "d")
        assert on_disk(tmp_path) == [(*first, "different")]
        assert (press(page, "u"), on_disk(tmp_path)) == (first, [])
        assert press(page, "k") == second
        assert press(page, "u") == first
        assert press(page, "s") == second
        third = press(page, "d")
        process.kill()

    decided = [(*first, "same"), (*second, "different")]
    with listening(arguments) as (_, url), opened_page(browser, url, width=390) as page:
        assert shown(page) == third
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        expect(page.locator("#counts")).to_contain_text("1 same · 1 different")
        pair = press(page, "k")
        while pair:
            decided.append((*pair, "different"))
            pair = press(page, "d")
        expect(page.get_by_text("Only skipped pairs are left: 1")).to_be_visible()
        assert press(page, "r") == third
        assert press(page, "S") == ()
        expect(page.get_by_text("Nothing is left to review")).to_be_visible()
    decided.append((*third, "same"))
    assert on_disk(tmp_path) == decided

    write_table(pa.Table.from_pylist(rows), tmp_path / "people.csv")
    rerun = ["dedupe", str(tmp_path / "people.csv"), "-o", arguments[1], *arguments[2:]]
    assert CliRunner().invoke(main, rerun).exit_code == 0
    found = clusters(open_source(arguments[1]).read())
    assert [found[left] == found[right] for left, right, _ in decided] == [it[2] == "same" for it in decided]
    assert Review(*arguments[1::2]).status().open == 0


def test_values_stay_text_and_marks_keep_letters_whole(browser, tmp_path):
    columns = {
        "<script>alert(1)</script>": ["<img src=x onerror=alert(1)>", "=1+1"],
        "typo": ["Katherine Lund", "KATHARINE LUND"],
        "accent": ["Rene\u0301e", "Renee"],
        "arabic": ["محمد الخطيب", "محمود الخطيب"],
        "hindi": ["लक्ष्मी शर्मा", "लक्ष्मण शर्मा"],
        "chinese": ["王𠮷华", "王吉华"],
        "emoji": ["a 👩‍👩‍👧", "a 👩‍👩‍👦"],
    }
    thrice = {name: [*values, values[0]] for name, values in columns.items()}
    arguments = saved(tmp_path, *outputs("<b>|b <i>", {"<b> b": 0.0}, **thrice))
    with listening(arguments) as (_, url), opened_page(browser, url) as page:
        assert shown(page) == ("<b>", "b")
        lines = page.locator("#fields tbody tr").all()
        assert [it.locator("bdi").all_text_contents() for it in lines] == [[k, *v] for k, v in columns.items()]
        others = page.locator("#others tbody bdi").all_text_contents()
        assert others == ["b", "<i>", *(values[0] for values in columns.values())]
        assert page.locator("main img, main script").count() == 0
        assert [it.locator("mark").all_text_contents() for it in lines[1:]] == [
            ["e", "A"],
            ["e\u0301", "e"],
            ["محمد", "محمود"],
            ["लक्ष्मी", "लक्ष्मण"],
            ["𠮷", "吉"],
            ["👩‍👩‍👧", "👩‍👩‍👦"],
        ]
        expect(page.locator("#comparisons")).to_contain_text("+3.0 bitsN010 Name exact")


def test_another_reviewer_is_not_overruled_and_a_failed_save_keeps_the_pair(browser, tmp_path):
    arguments = saved(tmp_path, *outputs(*THREE))
    other = Review(*arguments[1::2])
    with listening(arguments) as (_, url), opened_page(browser, url, expected_errors=("409",)) as page:
        assert shown(page) == ("a", "b")
        other.decide("a", "b", same=True)
        assert press(page, "d") == ("c", "d")
        expect(page.get_by_role("status")).to_contain_text("Not saved")
        expect(page.locator("#undo")).to_be_disabled()

        decisions = tmp_path / "decisions.csv"
        decisions.rename(tmp_path / "aside")
        decisions.mkdir()
        assert press(page, "s") == ("c", "d")
        expect(page.get_by_role("status")).to_contain_text("did not go through")
        decisions.rmdir()
        (tmp_path / "aside").rename(decisions)

        page.keyboard.down("d")
        assert shown(page) == ("e", "f")
        page.keyboard.down("d")  # held down, it repeats
        assert shown(page) == ("e", "f")
    assert on_disk(tmp_path) == [("a", "b", "same"), ("c", "d", "different")]


def test_only_the_printed_link_reads_the_records(tmp_path):
    arguments = saved(tmp_path, *outputs("a|b", {"a b": 0.0}, name=["Quillfeather", "Quilfeather"]))
    with listening(arguments, log=tmp_path / "log") as (_, url):
        site, token = url.split("/#")
        own = {"authorization": f"Bearer {token}"}
        with client_of(site) as client:
            page = client.get("/")
            assert page.headers["content-security-policy"].startswith("default-src 'none'")
            refused = [
                client.post("/step", json={}),
                client.post("/step", json={}, headers={"authorization": "Bearer wrong"}),
                client.post("/step", json={}, headers={**own, "origin": "http://other.example"}),
                client.post("/step", json={}, headers={**own, "host": "other.example"}),
                client.post("/step", json={"change": "Quillfeather"}, headers=own),
            ]
            reply = client.post("/step", json={}, headers=own)
    assert [it.status_code for it in refused] == [401, 401, 403, 403, 400]
    assert ("Quillfeather" in reply.text, reply.headers["cache-control"]) == (True, "no-store")
    assert "Quil" not in "".join([*(it.text for it in [page, *refused]), (tmp_path / "log").read_text()])


def test_a_placeholder_is_not_marked_as_a_difference(browser, tmp_path):
    records, pairs = outputs("a|b", {"a b": 0.0}, firstname=["Unknown", "Ann"], city=["Ely", "Ware"])
    pair = pairs.to_pylist()[0] | {"namecategory": "No data", "nameevidence": 0.0, "dobresult": ""}
    with (
        listening(saved(tmp_path, records, pa.Table.from_pylist([pair]))) as (_, url),
        opened_page(browser, url) as page,
    ):
        shown(page)
        assert page.locator("#fields .differs th").all_text_contents() == ["city"]
        expect(page.locator("#fields")).to_contain_text("Unknown")
        assert on_disk(tmp_path) == []
