"""Tuning: profiles, options and run profiles."""

import pytest
import samewise as sw
from households import BORN, RELATIVES

BILL, WILLIAM = ({"firstname": name, "lastname": "Lund", **BORN} for name in ("Bill", "William"))
SHIPPED = sw.compare(BILL, WILLIAM)


def with_name_rules(rules):
    return sw.compare(BILL, WILLIAM, profile={"comparisons": {"name": {"rules": rules}}})


def keys(record, **options):
    return set(sw.generate_keys([record], options=options)["keyvalue"].to_pylist())


def test_a_weighting_scales_a_comparisons_evidence():
    halved = sw.compare(BILL, WILLIAM, options={"overallscore.dob.weighting": "0.5"})
    assert halved["dobevidence"] == pytest.approx(SHIPPED["dobevidence"] / 2, abs=0.01)
    assert halved["weight"] < SHIPPED["weight"]


@pytest.mark.parametrize("off", ["N", "n", False])
def test_a_disabled_comparison_is_left_out(off):
    result = sw.compare(BILL, WILLIAM, options={"overallscore.dob.enabled": off})
    assert "D010" in SHIPPED["rulename"]
    assert "D010" not in result["rulename"]
    assert "dobresult" not in result
    assert result["weight"] < SHIPPED["weight"]


def test_a_rules_score_changes_the_outcome():
    lowered = with_name_rules([{"code": "N030", "score": 10}])
    assert (lowered["namescore"], lowered["nameresult"]) == (10, SHIPPED["nameresult"])
    assert lowered["weight"] < SHIPPED["weight"]
    assert lowered == sw.compare(BILL, WILLIAM, options={"overallscore.name.N030.score": 10})


def test_a_disabled_rule_gives_way_to_a_later_one():
    assert with_name_rules({"N030": {"enabled": False}})["nameresult"] > "N031"


def test_a_new_rule_takes_its_place_by_its_code():
    (model,) = (it for it in sw.Profile().to_dict()["comparisons"]["name"]["rules"] if it["code"] == "N030")
    new = {"name": "Nickname", "category": "Fuzzy", "score": 40, "when": model["when"]}
    assert with_name_rules({"N025": new})["nameresult"] == "N025 Nickname"
    assert with_name_rules({"N035": new})["nameresult"] == SHIPPED["nameresult"]


def test_a_guard_can_be_taken_out():
    pair = [{**record, **BORN} for record in RELATIVES["junior and senior"]]
    guard = sw.compare(*pair)["reason"]
    assert sw.compare(*pair, profile={"guards": {guard: {"enabled": False}}})["decision"] == "match"


@pytest.mark.parametrize("name", ["profile.yaml", "profile.json"])
@pytest.mark.parametrize("party", ["individual", "entity", "address"])
def test_a_saved_profile_is_whole_and_loads_as_it_was(tmp_path, party, name):
    profile = sw.Matcher(party, options={"keyprofile": "loose", "translations": {"Αλφα: Β": "Alpha"}}).profile
    profile.save(tmp_path / name)
    assert sw.Profile(tmp_path / name) == profile != sw.Profile("default", party)
    assert profile.to_dict()["format"] == 1


def test_a_file_may_hold_only_changes_to_a_named_profile(tmp_path):
    (path := tmp_path / "screening.yaml").write_text("base: name-only\nthresholds: {match: 3}\n")
    expected = sw.Profile("name-only").to_dict()
    expected["thresholds"]["match"] = 3
    assert sw.Profile(str(path)).to_dict() == expected


def test_the_name_only_profile_matches_on_a_name_alone():
    left, right = {"name": "Lund, Ivo Martin"}, {"name": "Ivo Martin Lund", "dob": "1975-06-21"}
    result = sw.compare(left, right, profile="name-only")
    assert (result["decision"], result["ruleattributes"]) == ("match", "NAME")
    assert sw.compare(left, {"name": "Marta Reyes"}, profile="name-only")["decision"] == "no_match"


def test_a_run_profiles_lines_are_loaded_for_their_party(tmp_path):
    text = r"""
        # Individuals
        phase.*.process.Match\ -\ Individual.overallscore.customstring1exact.enabled = Y
        phase.Individual\ Match.process.*.overallscore.customstring1fuzzy.enabled   = N
        phase.Entity\ Match.process.*.overallscore.website.enabled = N
        phase.*.process.*.customstring1type = identifier
        phase.*.snapshot.*.where = jobid = 7
    """
    (path := tmp_path / "run.properties").write_text(text)
    for options in (text, text.splitlines(), path, str(path)):
        same, slip = (
            sw.compare({"customstring1": "ab-1234"}, {"customstring1": it}, options=options)
            for it in ("AB1234", "AB1235")
        )
        assert (same["customstring1category"], slip["customstring1category"]) == ("Exact", "Conflict")
    assert "websiteresult" not in sw.compare({}, {}, "entity", options=text)


def test_a_custom_comparison_that_is_switched_off_stays_off():
    record = {"customdate1": "2020-03-04"}
    assert "customdate1result" not in sw.compare(record, record, options={"overallscore.customdate1fuzzy.enabled": "N"})


def test_the_key_options():
    record = {**BILL, "phone": "413 555 0112", "customstring2": "Harbourmaster", "customdate1": "2020-03-04"}
    added = keys(record, customstring2key="Y", customdate1key=True) - keys(record)
    assert {key.split("^")[1] for key in added} == {"HARBOURMAS", "202003"}
    assert keys(record, keyprofile="strict") != keys(record) < keys(record, keyprofile="loose")
    one, two, three = (keys(record, uselegacykeygen="Y", clusterlevel=level) for level in (1, "2", 3))
    assert one < two < three


def test_variants_translations_and_languages():
    left, right = ({**BILL, "firstname": name} for name in ("Quintus", "Fifth"))
    assert sw.compare(left, right)["decision"] != "match"
    for variants in ([["Quintus", "Fifth"]], {"Quintus": "Fifth"}, "[[Quintus, Fifth]]"):
        assert sw.compare(left, right, options={"variants": variants})["decision"] == "match"
    firms = {"name": "青空商事"}, {"name": "Blue Sky Trading"}
    translated = sw.compare(*firms, "entity", options={"translations": {"青空商事": "Blue Sky Trading"}})
    assert (sw.compare(*firms, "entity")["namecategory"], translated["namecategory"]) == ("Conflict", "Exact")
    names = [{**BILL, "lastname": name} for name in ("山田", "Yamada")]
    assert sw.compare(*names, options={"languages": "greek, russian"})["weight"] < sw.compare(*names)["weight"]


BOTH = {f"overallscore.customstring1{kind}.enabled": "Y" for kind in ("exact", "fuzzy")}
NEW_RULE = {"name": "New", "category": "Fuzzy", "score": 5, "when": ["family_exakt"]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"options": {"keyprofil": "loose"}}, "'keyprofil'.*'keyprofile'"),
        ({"options": {"overallscore.emial.enabled": "N"}}, "'overallscore.email.enabled'"),
        ({"options": {"keyprofile": "lose"}}, '"loose"'),
        ({"options": {"overallscore.email.enabled": "maybe"}}, "Y or N"),
        ({"options": {"overallscore.email.weighting": -1}}, "weighting of email"),
        ({"options": {"overallscore.email.weighting": "nan"}}, "must be a number"),
        ({"options": {"clusterlevel": 4}}, "1, 2 or 3"),
        ({"options": {"customstring1type": "identifer"}}, "'identifier'"),
        ({"options": {"languages": ["japanse"]}}, '"japanese"'),
        ({"options": ["keyprofile loose"]}, "line 1"),
        ({"options": BOTH}, "both enabled"),
        ({"profile": "nameonly"}, "'name-only'"),
        ({"profile": "missing.yaml"}, "cannot be read"),
        ({"profile": {"format": 2}}, "format 1"),
        ({"profile": {"treshold": {}}}, "'thresholds'"),
        ({"profile": {"party": "entity"}, "party": "individual"}, "for the party 'entity'"),
        ({"profile": {"comparisons": {"phones": {}}}}, "'phone'"),
        ({"profile": {"comparisons": {"name": {"rules": {"N03O": {"score": 1}}}}}}, "unknown rule 'N03O'.*'N030'"),
        ({"profile": {"comparisons": {"name": {"rules": {"N030": {"score": "high"}}}}}}, r"N030\.score: must be a n"),
        ({"profile": {"comparisons": {"name": {"rules": {"N035": NEW_RULE}}}}}, "family_exakt.*nearest"),
    ],
)
def test_a_wrong_configuration_is_refused(arguments, message):
    with pytest.raises(sw.ConfigError, match=message):
        sw.Matcher(**arguments)
