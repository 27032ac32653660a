"""Deduplicating, linking and evaluating whole tables."""

import datetime
import random
from collections import Counter
from functools import cache

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import samewise as sw
import xlsxwriter
from households import BORN, RELATIVES, SAME, attributes, clusters, people

ROWS = people(600)
IVO = {"firstname": "Ivo", "lastname": "Lund", **BORN}


@pytest.fixture(scope="module")
def found():
    return sw.dedupe(ROWS)


def sides(rows=ROWS):
    """Each person's first row, and any second."""
    first = [row for at, row in enumerate(rows) if row["person"] == at]
    return first, [row for at, row in enumerate(rows) if row["person"] != at]


def test_records_are_the_input_with_a_cluster_id(found):
    assert found.records.drop_columns("cluster_id") == pa.Table.from_pylist(ROWS)
    assert sw.evaluate(ROWS, truth="person", thresholds=[]).score.f1 > 0.98


def test_pairs_have_the_fields_of_compare_under_the_runs_profile(found, tmp_path):
    found.profile.save(tmp_path / "adapted.yaml")
    matcher = sw.Matcher(profile=tmp_path / "adapted.yaml")
    by_id, cluster = {row["id"]: attributes(row) for row in ROWS}, clusters(found.records)
    pairs = found.pairs.to_pylist()
    assert len(pairs) == found.summary.linked_pairs + found.summary.review_pairs > 100
    for pair in pairs:
        left, right, linked = pair.pop("left_id"), pair.pop("right_id"), pair.pop("linked")
        assert linked == (cluster[left] == cluster[right])
        assert pair.pop("decision") in ("match", "review")
        assert pair.items() - {("reason", pair["reason"])} <= matcher.compare(by_id[left], by_id[right]).items()


def test_a_profile_that_is_passed_is_not_adapted_again(found):
    again = sw.dedupe(ROWS, profile=found.profile)
    assert (again.profile, again.records) == (found.profile, found.records)
    assert sw.dedupe(ROWS, profile="default").profile == sw.Profile() != found.profile


@pytest.mark.parametrize("seed", range(3))
def test_row_order_and_threads_change_no_cluster_id(seed):
    thin = [{"id": f"thin{at}", "firstname": "John" if at % 2 else None} for at in range(9)]
    rows = [*people(3000, seed), *thin]
    shuffled = random.Random(seed).sample(rows, len(rows))
    assert clusters(sw.dedupe(rows, threads=1).records) == clusters(sw.dedupe(shuffled, threads=3).records)


@pytest.mark.parametrize("size", [18, 20_000])
@pytest.mark.parametrize("case", [*SAME, *RELATIVES])
def test_the_named_pairs_hold_inside_a_file(case, size):
    pair = [{"id": side, **record} for side, record in zip("ab", (SAME | RELATIVES)[case], strict=True)]
    cluster = clusters(sw.dedupe(pl.concat([crowd(size), pl.DataFrame(pair)], how="diagonal")).records.to_arrow())
    assert (cluster["a"] == cluster["b"]) == (case in SAME)


@cache
def crowd(size):
    return pl.DataFrame(people(size))


def test_a_file_with_no_duplicates_has_no_links():
    assert sw.dedupe(people(2000, repeats=0)).summary.clusters == 2000


@pytest.mark.parametrize("rows", [0, 1])
def test_a_file_with_nothing_to_compare(rows):
    matches = sw.dedupe(pa.Table.from_pylist(ROWS).slice(0, rows))
    assert (matches.records.num_rows, matches.pairs.num_rows, matches.summary.clusters) == (rows, 0, rows)
    assert "rulename" in matches.pairs.column_names


@pytest.mark.parametrize(
    "kind", [pd.DataFrame, pl.DataFrame, lambda rows: duckdb.from_arrow(pa.Table.from_pylist(rows))]
)
def test_results_are_of_the_callers_kind(kind):
    data = kind(ROWS[:30])
    for matches in (sw.dedupe(data), sw.link(data, ROWS[:10])):
        assert type(matches.records) is type(matches.pairs) is type(data)


@pytest.mark.parametrize(
    ("party", "rows"),
    [
        (
            "entity",
            [{"Company": it, "Phone": "01603 496024"} for it in ("Alder & Finch Ltd", "ALDER AND FINCH LIMITED")],
        ),
        ("address", [{"Address": it, "Zip": "01060"} for it in ("42 North Maple Street", "42 N. Maple St")]),
    ],
)
def test_companies_and_addresses(party, rows):
    other = {"Company": "Quayside Marine", "Phone": "0191 498 0555", "Address": "7 Cabot St", "Zip": "01040"}
    first, second, third = sw.dedupe([*rows, {name: other[name] for name in rows[0]}], party).records["cluster_id"]
    assert first == second != third


def test_a_link_of_files_with_other_headers_layouts_and_scripts():
    left = {"id": ["a", "b"], "Given": ["Zoran", "Marta"], "Surname": ["Petrov", "Reyes"], "n": [1, 2]}
    left |= {"DOB": ["03/04/1980", "12/25/1975"], "Tel": ["413 555 0112", "413 555 0147"]}
    right = {"Ref": [7, 8], "Wer": ["Olga Lund", "Петров, Зоран"], "n": ["x", "y"]}
    right |= {"Born": ["25/12/1990", "04/03/1980"], "Mobile": [None, "+1 413 555 0112"]}
    matches = sw.link(left, right, id=("id", "Ref"), columns={"Wer": "fullname"})
    (pair,) = matches.pairs.to_pylist()
    assert (pair["left_id"], pair["right_id"], pair["linked"], pair["dobcategory"]) == ("a", 8, True, "Exact")
    records = matches.records.to_pydict()
    assert (records["side"], records["n"]) == (["left", "left", "right", "right"], ["1", "2", "x", "y"])
    assert records["cluster_id"][0] == records["cluster_id"][3]
    assert [it.day_first for it in matches.summary.inputs] == [{"DOB": False}, {"Born": True}]


def test_one_to_one_reports_a_tie():
    left, right = sides()
    matches = sw.link([*left, {"id": "x", **IVO}], [*right, {"id": "y", **IVO}, {"id": "z", **IVO}], one_to_one=True)
    assert max(Counter(matches.records["cluster_id"].to_pylist()).values()) == 2
    ties = [(it["right_id"], it["decision"], it["linked"]) for it in matches.pairs.to_pylist() if it["left_id"] == "x"]
    assert ties == [("y", "review", False), ("z", "review", False)]
    assert matches.summary.ties == 2


def test_previous_keeps_the_ids_of_an_earlier_run():
    first, second = sides()
    earlier = sw.dedupe(first)
    before, after = clusters(earlier.records), clusters(sw.dedupe(ROWS, previous=earlier).records)
    assert before.items() <= after.items()
    assert not before.items() <= clusters(sw.dedupe(ROWS).records).items()
    renamed = [{"id": id, "cluster_id": at} for at, id in enumerate(before)]
    assert clusters(sw.dedupe(ROWS, previous=renamed).records)[first[5]["id"]] == "5"
    linked = sw.link(first, second)
    assert sw.link(first, second[1:], previous=linked).records["cluster_id"][0] == linked.records["cluster_id"][0]


def test_previous_refuses_row_numbers(found):
    with pytest.raises(sw.ConfigError, match="row numbers"):
        sw.dedupe(list(map(attributes, ROWS)), previous=found)


def test_an_existing_cluster_id_is_never_overwritten(found):
    with pytest.raises(sw.DataError, match=r"'cluster_id'.*--cluster-column"):
        sw.dedupe(found.records)
    again = sw.dedupe(found.records, cluster_column="again").records
    assert again["again"] == again["cluster_id"] == found.records["cluster_id"]


@pytest.mark.parametrize("table", [{"a": ["Ivo"], "b": ["Lund"]}, {"City": ["Norwich"], "Sex": ["M"]}])
def test_too_few_usable_columns(table):
    with pytest.raises(sw.DataError, match=r"too few usable columns.*--column"):
        sw.dedupe(table)


def test_the_summary_shows_the_mapping_and_names_a_column_of_one_value():
    rows = [{**row, "phone": "413 555 0100"} if at % 10 else row for at, row in enumerate(people(5000))]
    summary = sw.dedupe([*rows, *({"id": f"blank{at}"} for at in range(300))]).summary
    (table,) = summary.inputs
    assert (table.id, table.unused, table.columns["phone"], summary.blank_rows) == ("id", ["person"], "phone", 300)
    assert "4,500 rows (85%) have the same value in 'phone'" in str(summary)
    assert "0100" not in str(summary)
    assert summary.largest_cluster <= 3


@pytest.mark.parametrize("email", [lambda _: "ivo@lund.example.org", lambda at: f"ivo{at}@lund.example.org"])
def test_one_person_on_every_row_costs_pairs_in_line_with_the_rows(email):
    rows = [{**IVO, "email": email(at)} for at in range(5000)]
    matches = sw.dedupe(rows)
    assert (matches.summary.clusters, matches.pairs.num_rows) == (1, len(rows) - 1)
    assert matches.summary.compared_pairs < 300 * len(rows)


def test_a_crm_export_needs_no_flags(tmp_path):
    header = "Contact ID,Account ID,Account Name,First Name,Last Name,Title,Mailing Street,Mailing City"
    header += ",Mailing Zip/Postal Code,Phone,Mobile,Home Phone,Other Phone,Fax,Email,Created Date"
    office = ["200 Harbor Way\nBuilding C\nSuite 410", "Boston", 2110, "(617) 555-0100"]
    contacts = [
        ("John", "Smith", "617-555-0171", None, "john.smith@finch.example.com"),
        ("Jane", "Smith", "617-555-0172", None, "jane.smith@finch.example.com"),
        ("J.", "Smith", None, None, None),
        ("Robert", "Okafor", "617-555-0173", None, "rokafor@finch.example.com"),
        ("Bob", "Okafor", None, "+1 617 555 0173", None),
        ("Priya", "Raman", None, None, "praman@finch.example.com"),
        ("Luis", "Ortega", None, None, None),
        ("Helen", "Ortiz", None, None, None),
    ]
    with xlsxwriter.Workbook(path := tmp_path / "contacts.xlsx", {"default_date_format": "m/d/yy"}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, header.split(","))
        for row, (first, last, mobile, home, email) in enumerate(contacts, 1):
            ids = [f"003Ab{row:05}", "001Ab00007", "Finch Logistics Inc."]
            rest = [mobile, home, None, "617-555-0199", email, datetime.date(2024, 1, row)]
            sheet.write_row(row, 0, [*ids, first, last, "Buyer", *office, *rest])
        footer = ["All Contacts", "Copyright (c) 2025", "Confidential Information", "Generated By: Ann Lee", "Lee & Co"]
        sheet.write_column(len(contacts) + 2, 0, footer)

    matches = sw.dedupe(path)
    (table,) = matches.summary.inputs
    assert (table.id, table.unused) == ("Contact ID", ["Account ID", "Title", "Fax", "Created Date"])
    pairs = {(it["left_id"][-1], it["right_id"][-1]): it for it in matches.pairs.to_pylist()}
    assert [pair for pair, it in pairs.items() if it["linked"]] == [("4", "5")]
    assert [pairs[pair]["decision"] for pair in [("1", "3"), ("2", "3")]] == ["review", "review"]
    assert matches.summary.clusters == len(contacts) - 1


def test_a_title_column_is_read_only_if_it_holds_titles():
    assert sw.dedupe([{"Title": "Mrs.", **IVO}]).summary.inputs[0].columns["Title"] == "title"


def test_evaluate_splits_the_misses_and_never_shows_the_labels_to_the_matcher():
    rows = [
        {**IVO, "uid1": 1},
        {**IVO, "uid1": 1},
        {"firstname": "Marta", "lastname": "Reyes", "phone": "413 555 0112", "uid1": 2},
        {"firstname": "Boris", "lastname": "Achebe", "phone": "413 555 0112", "uid1": 2},
        {"firstname": "Olga", "lastname": "Quist", "uid1": 3},
        {"firstname": "Henry", "lastname": "Tanaka", "uid1": 3},
    ]
    report = sw.evaluate(rows, truth="uid1", profile="default", thresholds=[150])
    score, strict = report.by_threshold
    assert (score.precision, score.true_links, score.shared_no_key, score.scored_too_low) == (1, 1, 1, 1)
    assert (score, score.recall, score.f1) == (report.score, pytest.approx(1 / 3), 0.5)
    assert (strict.threshold, strict.true_links, strict.scored_too_low) == (150, 0, 2)


def test_evaluate_takes_labels_by_record_or_by_pair():
    left, right = sides()
    by_record = [{"id": row["id"], "entity": row["person"]} for row in ROWS]
    by_pair = [{"left_id": f"r{row['person']}", "right_id": row["id"]} for row in right]
    for tables in ([ROWS], [left, right]):
        expected = sw.evaluate(*tables, truth="person", thresholds=[]).score
        for labels in (by_record, by_pair):
            assert sw.evaluate(*tables, labels=labels, thresholds=[]).score == expected
    judged = [{**by_pair[0], "label": "yes"}, {**by_pair[1], "label": "no"}]
    assert sw.evaluate(ROWS, labels=judged, thresholds=[]).score.precision == 0.5
    with pytest.raises(sw.DataError, match="no labelled pair"):
        sw.evaluate(ROWS, labels=[{"left_id": "r0", "right_id": "nobody"}])
