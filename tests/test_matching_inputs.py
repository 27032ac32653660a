"""Inputs that could give a wrong result unnoticed, and what is said about them."""

import re
from pathlib import Path

import pandas as pd
import pytest
import samewise as sw
from click.testing import CliRunner
from samewise.cli import main

ANN = {"fullname": "Ann Lindqvist", "dob": "1980-04-03", "phone": "413 555 0112"}
BOB = {"fullname": "Bob Okafor", "dob": "1962-11-25", "phone": "617 555 0190"}


def test_a_whole_name_or_address_that_is_mapped_is_the_one_compared():
    row = {"Heir": "Ann Lee", "First Name": "Bob", "Last Name": "Ray", "Plot": "1 Elm St", "Street": "9 Oak Rd"}
    other = {"Heir": "Ann Lee", "Plot": "1 Elm St"}
    result = sw.compare(row, other, columns={"Heir": "fullname", "Plot": "fulladdress"})
    assert (result["namecategory"], result["addresscategory"]) == ("Exact", "Exact")


def test_an_empty_address_gives_way_to_a_filled_one():
    row = {**ANN, "Mailing Street": " ", "Mailing City": None, "Billing Street": "1 Elm St", "Billing City": "Lenox"}
    assert sw.dedupe([row]).summary.inputs[0].unused == ["Mailing Street", "Mailing City"]


def test_a_named_pandas_index_gives_the_ids():
    table = pd.DataFrame([BOB, ANN, ANN], index=pd.Index(["k7", "k8", "k9"], name="Client ID"))
    first = sw.dedupe(table)
    assert first.pairs[["left_id", "right_id"]].to_numpy().tolist() == [["k8", "k9"]]
    later = sw.dedupe(table.iloc[1:], id="Client ID", previous=first)
    assert later.records["cluster_id"].equals(first.records["cluster_id"].iloc[1:])
    assert sw.link(table, table).records["Client ID"].tolist() == ["k7", "k8", "k9"] * 2


def test_labels_may_be_known_by_a_pandas_index():
    index = pd.Index([5, 6], name="id")
    report = sw.evaluate(pd.DataFrame([ANN, ANN], index), labels=pd.DataFrame({"who": [1, 1]}, index), thresholds=[])
    assert report.score.true_links == 1


@pytest.mark.parametrize("dtype", ["int64", "uint64"])
def test_a_link_of_pandas_tables_keeps_every_digit_of_an_id(dtype):
    right = pd.DataFrame([{"Member ID": 10**17 + 1, **ANN}]).astype({"Member ID": dtype})
    assert sw.link(pd.DataFrame([ANN]), right).records["Member ID"].tolist() == [pd.NA, 10**17 + 1]


def test_a_table_of_candidates_sets_the_order_of_dates_and_may_lend_the_driver():
    table = {"fullname": ["Ann Lindqvist", "Bob Okafor"], "dob": ["03/04/1980", "25/11/1962"], "Notes": ["", ""]}
    assert [it["dobcategory"] for it in sw.Matcher().match({**ANN, "Notes": ""}, table)] == ["Exact"]


@pytest.mark.parametrize(
    ("rows", "note"),
    [
        ([ANN, BOB], None),
        ([{"Who": "Ann Lee", "email": "ann@lee.org"}], "no column is read as a name"),
        ([{**ANN, "dob": "in the spring"}], "values in 'dob' cannot be read as dob"),
        ([{"id": 1, **ANN}, {"id": 1, **BOB}], "'id' is not the id, since it has 1 repeated id (row 2,"),
    ],
)
def test_the_summary_notes_what_was_lost(rows, note):
    assert [note in it for it in sw.dedupe(rows).summary.notes] == [True] * bool(note)


def test_a_link_notes_what_one_side_lacks_and_needs_something_in_common():
    right = [{"firstname": "Ann", "lastname": "Lindqvist", "dobyear": 1980}]
    assert sw.link([ANN], right).summary.notes == [
        "Only the left input has phone, which cannot link it with the other."
    ]
    with pytest.raises(sw.DataError, match="nothing to compare: the left has dob, name, phone, and the right email"):
        sw.link([ANN], [{"email": "ann@lee.org"}])


def test_a_previous_run_with_other_ids_is_noted():
    earlier = sw.dedupe([{"id": "001", **ANN}])
    assert "every cluster id is new" in sw.dedupe([{"id": 1, **ANN}], previous=earlier).summary.notes[0]
    assert sw.dedupe([{"id": "001", **ANN}], previous=earlier).summary.notes == []


def test_a_low_match_threshold_takes_the_review_threshold_with_it():
    assert sw.Matcher(options={"matchthreshold": -20}).profile.to_dict()["thresholds"] == {"match": -20, "review": -20}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sw.compare({"Who": "Ann"}, {"Who": "Bob"}, columns={"Whom": "fullname"}), "no column 'Whom'.*'Who'"),
        (lambda: sw.compare({"ann@lee.org": ""}, ANN), "^an attribute's name looks like data, so it is not shown"),
        (lambda: sw.dedupe([ANN], columns={"lastname": "Kin"}), "the column comes first"),
        (lambda: sw.dedupe([ANN], id=0), "^id: "),
        (lambda: sw.evaluate([ANN], truth="phone", columns="dob"), "columns must map"),
        (lambda: sw.evaluate([ANN], truth="phone", thresholds=[float("nan")]), "thresholds must be finite"),
    ],
)
def test_a_wrong_call_is_explained(call, message):
    with pytest.raises(sw.ConfigError, match=message):
        call()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("keys in.csv --column a=dob --column a=phone", "'a' is given twice"),
        ("analyze-keys in.csv -o out.csv", "the analysis is JSON"),
        ("analyze-keys in.csv --methods out.csv --top-values out.csv", "a file of their own"),
    ],
)
def test_a_command_that_would_lose_something_is_refused(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, arguments.split())
    assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.mark.parametrize(
    "given",
    [
        {"options": {"matchthreshold": "90"}},
        {"options": {"reviewthreshold": 70}},
        {"profile": {"thresholds": {"match": 90}}},
    ],
)
def test_a_score_is_refused_as_a_threshold_with_the_bits_to_give(given):
    with pytest.raises(sw.ConfigError, match="looks like a matchscore") as caught:
        sw.Matcher(**given)
    advice = [(int(score), int(bits)) for score, bits in re.findall(r"(\d+) give (-?\d+)", str(caught.value))]
    assert len(advice) == 4
    for score, bits in advice:
        # Two empty records weigh the odds of the prior.
        result = sw.compare({}, {}, profile={"prior": bits, "related_prior": -100})
        assert (round(result["weight"]), result["matchscore"]) == (bits, score)


@pytest.mark.parametrize("second", [pd.DataFrame([ANN]), [ANN], "other.csv", Path("other.csv")])
def test_a_second_table_points_to_link(second):
    with pytest.raises(sw.ConfigError, match="to match two tables, use link"):
        sw.dedupe([ANN], second)


@pytest.mark.parametrize(
    ("call", "hint"),
    [
        (lambda: sw.compare({"Notes": "x"}, ANN), None),
        (lambda: sw.compare({"Program": "x"}, ANN), None),
        (lambda: sw.compare({"Amount": "x"}, ANN), None),
        (lambda: sw.compare({"frstname": "x"}, ANN), "firstname"),
        (lambda: sw.compare({"Surnme": "x"}, ANN), "surname"),
        (lambda: sw.Matcher(profile="fast"), None),
        (lambda: sw.Matcher(profile="nameonly"), "name-only"),
        (lambda: sw.Matcher(options={"speed": 1}), None),
        (lambda: sw.Matcher(options={"threshold": 1}), "matchthreshold"),
    ],
)
def test_only_a_near_name_is_suggested(call, hint):
    with pytest.raises(sw.ConfigError, match="unknown") as caught:
        call()
    assert re.findall(r"did you mean '(.*)'\?", str(caught.value)) == ([hint] if hint else [])


def test_a_key_profile_given_as_the_profile_points_to_its_option():
    with pytest.raises(sw.ConfigError, match="keyprofile=loose"):
        sw.Matcher(profile="loose")


def test_a_runs_profile_keeps_a_custom_comparison_switched_off():
    rows = [{**ANN, "customstring1": "blue"}] * 2
    matches = sw.dedupe(rows, options={"overallscore.customstring1fuzzy.enabled": "N"})
    assert sw.compare(*rows, profile=matches.profile)["weight"] == pytest.approx(matches.pairs["weight"][0].as_py())
