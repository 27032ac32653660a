"""The matching chapter's examples, through the public calls."""

import json
import re
from pathlib import Path

import pytest
import samewise as sw

EXAMPLES = json.loads((Path(__file__).parent / "matching-examples.json").read_text(encoding="utf-8"))
# The chapter misprints these two names.
REPAIRED = {("VAT number rule", "Exact"): "VAT number exact", ("VAT number exact", "Fuzzy"): "VAT number typos"}


def codes(text):
    return re.findall(r"\b[A-Z]\d{3}\b", text)


def plain(name):
    return re.sub(r"\W", "", name).lower()


@pytest.mark.parametrize("example", EXAMPLES["keys"], ids=lambda it: it["party"])
def test_keys(example):
    priorities = dict(method.split("^") for method in example["profile"].split("|"))
    expected = {(key, int(priorities[key.split("^")[0]])) for key in example["expected"]}
    for key_profile in [example["profile"], *["typical"] * (len(priorities) > 1)]:
        keys = sw.generate_keys([example["record"]], example["party"], key_profile).to_pylist()
        assert {(key["keyvalue"], key["keypriority"]) for key in keys} == expected


def expected_rule(example):
    """The printed rule, or the one that the note gives in its place. `None` if it names none."""
    rule, note = example["rule"].replace("output of order", "out of order"), example["note"]
    if "category must still be" in note or not note.startswith(("Shadowed", "Garbled")):
        return rule
    instead = re.search(r"Expect '(.*)'|Shadowed: '(.*?)' fits|(A\d{3}) fits", note)
    return instead[instead.lastindex] if instead else REPAIRED.get((rule, example["category"]))


@pytest.mark.parametrize("example", EXAMPLES["rules"], ids=lambda it: f"{it['party']}: {it['rule']}")
def test_rules(example):
    prefix = example["comparison"].replace("nationalid", "nationalidnumber")
    for left, right in [(example["left"], example["right"]), (example["right"], example["left"])]:
        result = sw.compare(left, right, example["party"])
        code, name = result[f"{prefix}result"].split(" ", 1)
        expected = expected_rule(example)
        assert (code == "A160") if expected is None else plain(expected) in (plain(code), plain(name))
        if expected and example["category"]:
            assert result[f"{prefix}category"] == example["category"]


@pytest.mark.parametrize("example", EXAMPLES["pairs"][:2], ids=lambda it: it["party"])
def test_whole_pairs(example):
    result = sw.compare(example["left"], example["right"], example["party"])
    for field, expected in example["expected"].items():
        actual = result[field.replace("phonenumber", "phone")]
        if field.endswith(("rulename", "result")):
            assert codes(actual) == codes(expected), field
        elif field == "ruleattributes":  # the chapter's own order differs between its lists
            assert sorted(actual.split(",")) == sorted(expected.split(","))
        elif field != "matchscore":
            assert actual == expected, field


@pytest.mark.parametrize("example", EXAMPLES["pairs"][2:], ids=lambda it: " ".join(it["left"].values()))
def test_name_variations(example):
    assert sw.compare(example["left"], example["right"], example["party"])["namecategory"] in ("Exact", "Fuzzy")


@pytest.mark.parametrize("example", EXAMPLES["ids"], ids=lambda it: it["expected"])
def test_ids(example):
    result = sw.compare(example["left"], example["right"])
    reason = result["reason"] or ""
    if example["expected"] == "match":
        assert (result["decision"], result["matchscore"], result["rulename"]) == ("match", 100, reason)
        assert "UID1" in reason
    elif example["expected"] == "eliminated":
        assert (result["decision"], result["matchscore"]) == ("no_match", 0)
        assert "EID1" in reason
    else:
        assert "ID" not in reason
        assert example["expected"] == "not_eliminated" or result["decision"] == "no_match"


def test_a_shared_inverted_id_eliminates_and_a_shared_uid_still_wins():
    record = {"fullname": "Ivo Lund", "dob": "1975-06-21", "email": "ivo@lund.example.org", "ieid1": "H-17"}
    assert (sw.compare(record, record)["decision"], sw.compare(record, record)["matchscore"]) == ("no_match", 0)
    assert sw.compare(record | {"uid2": "7781"}, record | {"uid2": "77-81"})["decision"] == "match"
