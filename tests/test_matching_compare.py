"""Comparing records, and generating and analyzing keys."""

import datetime
import pickle
import random
import subprocess
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import samewise as sw
from households import BORN, HOME, RELATIVES, SAME, attributes, people, retyped
from hypothesis import given
from hypothesis import strategies as st
from samewise.matching.columns import attributes as attributes_of

PARTIES = ["individual", "entity", "address"]
IVO = {"firstname": "Ivo", "lastname": "Lund", **BORN}
PLACEHOLDERS = {"firstname": "Unknown", "lastname": "Unknown", "phone": "000-000-0000", "ssn": "999-99-9999"}


@pytest.mark.parametrize("case", SAME)
def test_one_person_matches(case):
    assert sw.compare(*SAME[case])["decision"] == "match"


@pytest.mark.parametrize("case", RELATIVES)
def test_relatives_do_not_match(case):
    assert sw.compare(*RELATIVES[case])["decision"] != "match"


def test_a_name_alone_counts_for_as_much_as_it_is_rare():
    common, rare = ({"fullname": name} for name in ("John Smith", "Zebulon Quarrington-Oyelaran"))
    assert sw.compare(common, common)["decision"] != "match"
    assert sw.compare(rare, rare)["weight"] > sw.compare(common, common)["weight"] + 10


def test_placeholders_and_empty_records_are_no_match():
    assert sw.compare(PLACEHOLDERS, PLACEHOLDERS)["decision"] == "no_match"
    assert [sw.compare({}, {}, party)["decision"] for party in PARTIES] == ["no_match"] * 3


def test_two_flats_are_two_addresses():
    flat = {letter: {**HOME, "address2": f"Flat 6{letter}"} for letter in "BD"}
    assert sw.compare(flat["B"], flat["D"], "address")["decision"] != "match"
    assert sw.compare(flat["B"], {**HOME, "address1": "Apt 6b, 14 Alder Cl"}, "address")["decision"] == "match"


@pytest.mark.parametrize(
    ("script", "latin"), [("Зоран", "Zoran"), ("محمد", "Mohammed"), ("山田", "Yamada"), ("김", "Kim"), ("陳", "Chen")]
)
def test_names_match_across_scripts(script, latin):
    part = "firstname" if latin in ("Zoran", "Mohammed") else "lastname"
    assert sw.compare({**IVO, part: script}, {**IVO, part: latin})["decision"] == "match"


def test_values_may_be_typed_and_named_in_any_spelling():
    typed = {"first_name": "Ivo", "Surname": "Lund", "date_of_birth": datetime.date(1975, 6, 21), "zip_code": 60614.0}
    text = {"firstname": "Ivo", "lastname": "Lund", "dob": "21 June 1975", "postalcode": "60614"}
    assert sw.compare({**typed, "email": float("nan"), "phone": None}, text) == sw.compare(text, text)


def test_several_phones_are_alternatives():
    both = ["413 555 0112", "617 555 0147"]
    for record in [{"phone": both}, {"Home Phone": both[0], "mobilephone": both[1]}, {"phone": "|".join(both)}]:
        assert sw.compare(record, {"phone": both[1]})["phonecategory"] == "Exact"


def test_a_custom_attribute_is_compared_once_it_is_given():
    assert "customstring2result" not in sw.compare(IVO, IVO)
    same, other = (
        sw.compare({**IVO, "customstring2": "cooper"}, {**IVO, "customstring2": it}) for it in ("Cooper", "x")
    )
    assert (same["customstring2category"], other["customstring2category"]) == ("Exact", "Conflict")
    assert same["weight"] > sw.compare(IVO, IVO)["weight"] > other["weight"]
    assert "CUSTOMSTRING2" in same["ruleattributes"]


def test_an_unknown_attribute_is_refused_with_the_nearest():
    with pytest.raises(sw.ConfigError, match=r"'fristname'.*'firstname'"):
        sw.compare({"fristname": "Ivo"}, IVO)
    with pytest.raises(sw.ConfigError, match=r"'firstname' is an attribute of the party 'individual'"):
        sw.compare(IVO, IVO, "entity")
    with pytest.raises(sw.ConfigError, match="'individual'"):
        sw.compare(IVO, IVO, "individuals")


def test_a_row_of_a_table_may_hold_other_columns():
    row = {"Kin": "Lund", "Notes": "called", "firstname": "Ivo"}
    assert sw.compare(row, row, columns={"Kin": "last_name"})["namecategory"] == "Exact"


def test_match_returns_the_likely_candidates_best_first():
    candidates = [
        {"id": "stranger", "firstname": "Olga", "lastname": "Reyes"},
        {"id": "slip", **IVO, "firstname": "I"},
        {"id": "same", **IVO},
    ]
    matcher = sw.Matcher("individual")
    found = matcher.match(IVO, candidates)
    assert [it["id"] for it in found] == ["same", "slip"]
    assert found[0] == {"id": "same", **sw.compare(IVO, IVO)}
    assert matcher.match(IVO, pl.DataFrame(candidates)) == found
    assert [it["id"] for it in matcher.match(IVO, [IVO, {}, IVO])] == [0, 2]
    assert matcher.match(IVO, []) == []


def test_a_matcher_is_immutable_and_can_be_pickled():
    matcher = sw.Matcher("individual", options={"overallscore.dob.weighting": 2, "variants": [["Ivo", "Ifor"]]})
    copy = pickle.loads(pickle.dumps(matcher))
    assert copy.compare(IVO, {**IVO, "firstname": "Ifor"}) == matcher.compare(IVO, {**IVO, "firstname": "Ifor"})
    with pytest.raises(AttributeError):
        matcher.profile = sw.Profile("name-only")


def test_cleaning_starts_without_matching():
    script = "import sys, samewise.cli; print([it for it in sys.modules if it.startswith('samewise.matching')])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def records(party):
    words = st.sampled_from(
        ["Ivo", "Lund", "Ann", "Anne", "J", "Jr", "Ltd", "6B", "14", "Flat", "Mill", "Rd", "陳", "|"]
    )
    value = st.one_of(
        st.lists(words, max_size=4).map(" ".join), st.dates().map(str), st.text(), st.integers(), st.none()
    )
    usual = [name for name in attributes_of(party) if "id" not in name[:4]]
    return st.dictionaries(st.sampled_from(usual) | st.sampled_from(list(attributes_of(party))), value, max_size=14)


@pytest.mark.parametrize("party", PARTIES)
@given(data=st.data())
def test_no_value_raises_and_compare_is_symmetric(party, data):
    left = data.draw(records(party))
    right = {**left, **data.draw(records(party))}
    assert sw.compare(left, right, party) == sw.compare(right, left, party)


def test_only_the_start_of_a_long_cell_is_read():
    long = {name: "lorem \ud800ipsum 12 " * 100_000 for name in attributes_of("individual") if "id" not in name[:4]}
    assert sw.compare(long, long) == sw.compare(long, {name: value + "x" for name, value in long.items()})


CONFLICTS = {
    "firstname": "Xerxes",
    "lastname": "Wyczkowski",
    "dob": "1803-11-30",
    "address1": "9051 Quayside Walk",
    "city": "Yuxby",
    "postalcode": "00765",
    "phone": "+44 20 7946 0958",
    "email": "zz@other.example.net",
}


@pytest.mark.parametrize("name", CONFLICTS)
def test_a_missing_value_never_scores_below_a_conflicting_one(name):
    rng = random.Random(2)
    for person in map(attributes, people(400, repeats=0)):
        again = retyped(person, rng, rng.randrange(5))
        missing, conflicting = (sw.compare(person, {**again, name: it})["weight"] for it in (None, CONFLICTS[name]))
        assert missing >= conflicting


@pytest.mark.parametrize("slip", [{"firstname": "Iov"}, {"lastname": "Lnud"}, {"dob": "1975-06-22"}], ids=str)
def test_a_slip_never_scores_above_agreement(slip):
    assert sw.compare(IVO, {**IVO, **slip})["weight"] <= sw.compare(IVO, IVO)["weight"]


def test_records_that_match_nearly_always_share_a_typical_key():
    rng = random.Random(3)
    pairs = [(row, retyped(row, rng, rng.randrange(1, 7))) for row in map(attributes, people(2000, repeats=0))]
    matches = [pair for pair in pairs if sw.compare(*pair)["decision"] == "match"]
    keys = [sw.generate_keys(list(side)).to_pylist() for side in zip(*matches, strict=True)]
    left, right = ({(key["id"], key["keyvalue"]) for key in side} for side in keys)
    rate = len({row for row, _ in left & right}) / len(matches)
    print(f"{rate:.2%} of {len(matches)} matches share a typical key")
    assert len(matches) > 1000
    assert rate > 0.99


def test_keys_come_in_the_callers_kind_of_table_with_its_ids():
    frame = pd.DataFrame({"Client ID": [71, 72], "Surname": ["Mann", None], "Tel": ["650 654 2100", None]})
    keys = sw.generate_keys(frame, key_profile="FNM4PNL8^13")
    assert keys.to_dict("records") == [{"id": 71, "keyvalue": "FNM4PNL8^MN^65065421", "keypriority": 13}]
    assert sw.generate_keys(pa.table({"lastname": pa.array([], pa.string())})).column_names == list(keys)


def test_an_unknown_key_method_is_refused_with_the_nearest():
    with pytest.raises(sw.ConfigError, match="FNM4PNL"):
        sw.generate_keys([IVO], key_profile="FNM4PNX8^13")


def test_key_analysis_recommends_a_profile_and_shows_a_spike():
    rows = [{**row, "phone": "413 555 0100"} if at % 2 else row for at, row in enumerate(people(600))]
    analysis = sw.analyze_keys(rows)
    chosen = [row for row in analysis.report.to_pylist() if row["chosen"]]
    assert {f"{row['method']}^{row['priority']}" for row in chosen} == set(analysis.key_profile.split("|"))
    assert len({row["group"] for row in chosen}) == len(chosen)
    assert {"method": "PNR6", "keyvalue": "PNR6^550100", "count": 300} in analysis.top_values.to_pylist()
    assert "550100" not in repr(analysis)
    assert sw.generate_keys(rows, key_profile=analysis.key_profile).num_rows > len(rows)
