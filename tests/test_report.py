"""Reports, as the commands write them and as a browser shows them."""

import csv
import json
import pickle
import re
import subprocess
import sys
from collections import Counter

import pandas as pd
import polars as pl
import pytest
import samewise as sw
from browser import opened_page, running_chromium
from click.testing import CliRunner
from households import people
from samewise.cli import main
from samewise.report import notebook_html, page_of, write_report

SCRIPT = "<script>document.title='x'</script>"
IMAGE = '"><img src=x onerror=alert()>{{ page }}'
HEADERS = {"firstname": SCRIPT, "lastname": "姓氏", "phone": "رقم الهاتف", "email": IMAGE, "city": "=A+B"}
TYPES = {"firstname": "first_name", "lastname": "last_name", "dob": "date_of_birth", "phone": "phone_number"}
COMMANDS = ["standardize", "audit", "analyze-keys", "dedupe", "link", "evaluate"]
JUNIOR = {"id": "j", "firstname": "Ivo", "lastname": "Lund", "suffix": "Jr", "address1": "4 Elm Road", "city": "Ware"}
FATHER_AND_SON = [{**JUNIOR, "phone": "413 562 7741"}, {**JUNIOR, "id": "s", "suffix": "Sr", "phone": "413 562 7741"}]


@pytest.fixture(scope="module")
def browser():
    with running_chromium() as running:
        yield running


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def written(path, rows, headers):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([[headers.get(name, name) for name in rows[0]], *(row.values() for row in rows)])
    return path


def reported(command, folder, rows, headers):
    """Run a command on `rows`, whose columns are renamed by `headers`, and return its report's path."""
    data = written(folder / "Secretfile.csv", rows, headers)
    cleans = command in ("standardize", "audit")
    read_as = TYPES if cleans else {name: name for name in [*TYPES, "email", "city"]}
    arguments = [f"--{'type' if cleans else 'column'}={headers.get(name, name)}={it}" for name, it in read_as.items()]
    arguments += {"link": [data], "evaluate": ["--truth", "person"]}.get(command, [])
    output = folder / ("out.csv" if command in ("standardize", "dedupe", "link") else "out.json")
    done = run(command, data, *arguments, "-o", output, "--report", folder / "report.html")
    assert done.exit_code == 0, done.output
    return folder / "report.html"


def rows_of(html, title):
    """The cells of a section's tables, as text."""
    section = html.split(f"<h2>{title}</h2>")[1].split("</section>")[0]
    rows = [re.findall("(?s)<td.*?</td>", row) for row in section.split("<tr")]
    return [[re.sub("<small>.*</small>|<.*?>", "", cell) for cell in row] for row in rows if row]


def concerns(html):
    return re.findall("<li>(.*?) <span>", re.sub("[\u2068\u2069]", "", html))


@pytest.mark.parametrize("command", COMMANDS)
def test_a_report_opens_offline_fits_a_phone_and_keeps_headers_as_text(browser, command, tmp_path):
    with opened_page(browser, reported(command, tmp_path, people(200), HEADERS).as_uri()) as page:
        assert page.locator("script, img, a").count() == 0
        assert page.locator(".attention, .clear").bounding_box()["y"] < 400
        if command != "analyze-keys":
            assert [name for name in HEADERS.values() if name not in page.inner_text("main")] == []
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") == width
            assert page.locator("svg:visible").count() == {"dedupe": 1, "link": 1, "evaluate": 2}.get(command, 0)
        assert page.pdf().startswith(b"%PDF")


@pytest.mark.parametrize("command", COMMANDS)
def test_no_value_key_or_path_is_shown(command, tmp_path):
    rows = [{**row, "id": f"Secretid{row['id']}"} for row in people(400)]
    # A filler, a crowded key, and values that steps drop.
    rows[:150] = [{**row, "lastname": "Secretname", "phone": "617 482 9135"} for row in rows[:150]]
    rows[-9:] = [{**row, "dob": "Secretdate", "phone": "48291 Secret", "firstname": "秘密"} for row in rows[-9:]]
    html = reported(command, tmp_path, rows, {}).read_text(encoding="utf-8")
    values = {row[name] for row in rows for name in ("firstname", "lastname", "dob", "email", "phone", "address1")}
    assert [it for it in [*values, "6174829135", "48291"] if len(it or "") > 4 and it.lower() in html.lower()] == []
    assert not re.search(f"(?i)secret|秘密|{tmp_path.name}", html)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_header_that_is_somebodys_record_is_not_shown(command, tmp_path):
    record = {"id": "Secretid", "firstname": "Secretia", "lastname": "O'Secret", "dob": "1971-04-23"}
    record |= {"email": "secret@example.org", "phone": "617 482 9135", "address1": "9 Secret Way", "city": "Secreton"}
    rows = [{**row, "lastname": "Filler", "dob": "4/5/71"} for row in people(100)]
    html = reported(command, tmp_path, rows, record).read_text(encoding="utf-8")
    assert not re.search("(?i)secret|1971-04|482 9135", html)
    if command != "analyze-keys":
        assert "column 3" in html
        assert any("column 7" in it for it in concerns(html))


def test_a_plan_hides_such_a_header_too():
    rows = [{"Secretia": "Ann", "04/05/1971": "01/02/1980"}]
    plan = sw.plan(rows, types={"Secretia": "first_name", "04/05/1971": "date_of_birth"})
    assert not re.search("Secretia|1971", plan._repr_html_())
    assert "column 2: the order of day and month is a guess." in concerns(plan._repr_html_())


def test_the_literals_of_a_config_are_not_shown():
    rows = [{"last": "Secretone"}, {"last": "Secrettwo"}, {"last": "Secretthree"}, {"last": "Lund"}]
    steps = [
        {"function": "null_if", "params": {"value": "Secretone"}},
        {"function": "filter_regex", "params": {"pattern": "^(Lund|Secretthree)$"}},
    ]
    field = {"name": "surname", "type": "last_name", "constraints": {"exclude": ["Secretthree"]}}
    config = {
        "linkage_terms": {"linkage_fields": [field]},
        "standardization": [{"output": "surname", "input": "last", "steps": steps}],
    }
    plan = sw.plan(rows, config)
    pages = [page_of(it) for it in (plan, plan.run(rows), plan.audit(rows))]
    assert not any("Secret" in html for html in pages)
    assert [row[-1] for row in rows_of(pages[1], "What was dropped")] == ["1", "1"]
    assert "“last”: 1 kept value on the list of excluded values." in concerns(pages[2])


def test_cleaning_is_counted():
    rows = [{"first_name": "Ann", "last_name": "Lund", "dob": dob} for dob in ["03/14/1968", "04/15/1970", "never", ""]]
    plan = sw.plan(rows)
    for html in (page_of(plan.run(rows)), page_of(plan.audit(rows))):
        assert ["dob", "75.0%", "50.0%", "1", "1"] in rows_of(html, "Completeness")
        assert [(row[0], row[2:]) for row in rows_of(html, "What was dropped")] == [("dob", ["‹A›", "1"])]
        assert rows_of(html, "Key coverage")[0] == ["Any key", "50.0%", "2"]
        assert rows_of(html, "Fingerprint")[0] == ["Overall", plan.fingerprint().code]
        assert concerns(html)[0].startswith("2 records (50.0%) can build no linkage key")
        assert "sample" not in html


def test_a_large_cleaning_samples_its_keys_evenly_and_says_so():
    dates = ["03/14/1968"] * 30_000 + [None] * 10_000
    data = pl.DataFrame({"dob": dates}).with_columns(first_name=pl.lit("Ann"), last_name=pl.lit("Lund"))
    html = page_of(sw.plan(data).run(data))
    assert rows_of(html, "Key coverage")[0][1] == "75.0%"
    assert "an even sample of" in html
    assert ["dob", "75.0%", "75.0%", "0", "10,000"] in rows_of(html, "Completeness")


def test_a_run_is_counted():
    matches = sw.dedupe(people(300))
    html = page_of(matches)
    sizes = Counter(Counter(matches.records["cluster_id"].to_pylist()).values())
    assert {int(row[0]): int(row[2]) for row in rows_of(html, "Cluster sizes")} == sizes
    rule, count = Counter(matches.pairs["nameresult"].to_pylist()).most_common(1)[0]
    _, shown, share = rows_of(html, "Commonest rules")[0]
    assert shown == rule
    assert float(share[:-1]) == pytest.approx(100 * count / len(matches.pairs), abs=0.1)
    assert ["phone", "phone"] in rows_of(html, "Columns")
    assert "Nothing needs attention." in html
    assert "sample" not in html


def test_a_large_run_samples_its_rules_and_says_so():
    matches = sw.dedupe([{**row, "id": f"{row['id']}-{copy}"} for row in people(500, repeats=0) for copy in range(5)])
    assert f"an even sample of 4,000 of the {len(matches.pairs):,} pairs" in page_of(matches)


def test_a_doubtful_pair_leads_until_it_is_decided():
    html = page_of(sw.dedupe(FATHER_AND_SON))
    assert concerns(html)[0].startswith("1 pair may be the same")
    assert ["held back as junior and senior", "100.0%", "1"] in rows_of(html, "Commonest rules")
    decided = page_of(sw.dedupe(FATHER_AND_SON, decisions=[{"left_id": "j", "right_id": "s", "decision": "different"}]))
    assert concerns(decided) == []
    assert "<b>1</b> decisions given" in decided


def test_crowded_keys_are_one_concern():
    rows = [{**row, "lastname": "Lund", "phone": "617 482 9135", "dob": None, "email": None} for row in people(600)]
    matches = sw.dedupe(rows)
    assert any("share one key" in note for note in matches.summary.notes)
    (crowded,) = (it for it in concerns(page_of(matches)) if "share one key" in it)
    assert crowded.startswith(f"Up to {rows_of(page_of(matches), 'Largest blocks')[0][1]} records")


def test_an_evaluation_names_its_errors():
    rows = people(60, repeats=0)
    rows += [{**rows[0], "id": "copy", "person": -1}]
    rows[-2]["person"] = rows[1]["person"]
    html = page_of(pickle.loads(pickle.dumps(sw.evaluate(rows, truth="person", thresholds=[]))))
    assert rows_of(html, "Precision and recall") == [["1 (this run)", "0.0%", "0.0%", "0.000", "1", "1"]]
    assert concerns(html)[0] == "Linked 1 pair that the labels say are different."


@pytest.mark.parametrize("count", [0, 1])
@pytest.mark.parametrize("kind", [pl, pd], ids=["polars", "pandas"])
def test_next_to_no_records_still_make_a_page(kind, count):
    data = kind.DataFrame(people(2))[:count]
    plan = sw.plan(data)
    for subject in [plan.run(data), plan.audit(data), sw.dedupe(data), sw.link(data, data)]:
        assert ("The input has no records." in concerns(page_of(subject))) == (count == 0)
    assert ("No method can be recommended." in concerns(page_of(sw.analyze_keys(data)))) == (count == 0)


def test_a_notebook_shows_plans_and_matches_and_keeps_its_own_styles(browser, tmp_path):
    rows = [{SCRIPT: "Ann", "last_name": "Lund"}]
    plan, matches = sw.plan(rows, types={SCRIPT: "first_name"}), sw.dedupe(people(100))
    assert matches._repr_html_() == notebook_html(matches)
    own = "<!doctype html><meta charset=utf-8><h1 id=own>Mine</h1>"
    (tmp_path / "notebook.html").write_text(own + plan._repr_html_() + matches._repr_html_(), encoding="utf-8")
    with opened_page(browser, (tmp_path / "notebook.html").as_uri()) as page:
        assert SCRIPT in page.inner_text("body")
        assert page.evaluate("getComputedStyle(own).fontSize") == "32px"
        assert "Share of records" not in page.inner_text("body")
        page.get_by_text("Cluster sizes").click()
        assert "Share of records" in page.inner_text("body")


def test_a_plan_at_a_prompt_says_what_it_added_and_guessed():
    shown = repr(sw.plan([{"dob": "01/02/1980", "zip": "2057.0"}]))
    assert "'zip': added steps read its" in shown
    assert "The order of day and month in 'dob' is a guess." in shown


@pytest.mark.parametrize("command", ["standardize", "audit", "analyze-keys", "dedupe"])
@pytest.mark.parametrize(("report", "status"), [("in.csv", 2), ("out", 2), ("missing/report.html", 1)])
def test_a_report_with_no_place_of_its_own_is_refused_before_any_work(command, report, status, tmp_path):
    data = written(tmp_path / "in.csv", people(5), {})
    output = tmp_path / ("out.csv" if command in ("standardize", "dedupe") else "out.json")
    before = data.read_bytes()
    done = run(command, data, "-o", output, "--report", output if report == "out" else tmp_path / report)
    assert (done.exit_code, data.read_bytes(), list(tmp_path.iterdir())) == (status, before, [data])


def test_an_audit_that_fails_its_gate_still_reports(tmp_path):
    data = written(tmp_path / "in.csv", [{"first_name": "Ann", "last_name": "Lund", "dob": "never"}], {})
    done = run("audit", data, "--json", "--fail-under", "90%", "--report", tmp_path / "audit.html")
    assert (done.exit_code, json.loads(done.stdout)["linkable"]) == (1, 0)
    assert "can build no linkage key" in (tmp_path / "audit.html").read_text(encoding="utf-8")


def test_python_writes_the_same_page_every_time_and_refuses_other_things(tmp_path):
    write_report(sw.dedupe(people(100), threads=1), tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == page_of(sw.dedupe(people(100)))
    with pytest.raises(sw.ConfigError, match="there is no report of a Table"):
        write_report(sw.standardize(people(5)), tmp_path / "other.html")


def test_a_command_starts_without_the_report_libraries():
    code = "import sys, samewise.cli; print({'jinja2', 'leather'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_contradicting_decisions_are_named_in_plain_words():
    rows = [{"id": id, "firstname": "Ann", "lastname": "Lund", "dob": "1970-01-02"} for id in "abc"]
    marks = [("a", "b", "same"), ("b", "c", "same"), ("a", "c", "different")]
    decisions = [dict(zip(("left_id", "right_id", "decision"), it, strict=True)) for it in marks]
    assert "the decisions contradict each other" in page_of(sw.dedupe(rows, decisions=decisions))
