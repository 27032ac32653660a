"""The oracle is only worth comparing with if it reproduces the reference's output and the specification's examples."""

import pytest

import oracle
from oracle import data
from oracle.steps import FUNCTIONS


def failures(cases):
    return [(case, got) for case in cases if (got := oracle.run(case["steps"], case["input"])) != case["output"]]


@pytest.mark.parametrize("name", ["default-pipelines.jsonl", "spec-examples.jsonl"])
def test_default_pipeline_vectors(name):
    cases = data.vectors(name)
    for case in cases:
        case["steps"] = oracle.default_steps(case["type"], case.get("input_format"))
    assert failures(cases) == []


def test_step_vectors():
    cases = [case for case in data.vectors("steps.jsonl") if not case.get("refused")]
    assert {step["function"] for case in cases for step in case["steps"]} == set(FUNCTIONS)
    assert failures(cases) == []


def test_upstream_vectors(shared):
    cases = data.upstream_vectors(shared)
    assert cases
    assert failures(cases) == []


def test_word_tables_are_the_specifications(shared):
    text = (shared / "spec" / "standardization.txt").read_text(encoding="utf-8")

    def table(header):
        body = text.split(f"\n{header}\n")[1].split("\n\n")[0]
        return [line.split("\t") for line in body.split("\n")]

    assert table("List\tWords") == [["Titles", ", ".join(data.TITLES)], ["Suffixes", ", ".join(data.SUFFIXES)]]
    assert table("Code\tNames") == data.STATES
    assert table("Directional\tAbbreviation") == data.DIRECTIONALS
    assert table("Suffix name\tForms\tAbbreviation") == data.STREET_SUFFIXES


@pytest.mark.parametrize(
    ("start", "length", "expected"),
    [(1, 2, "a\ufffd"), (3, 2, "\ufffdb"), (2, 2, "😀"), (2, 1, "\ufffd"), (3, 4, "\ufffdb😀")],
)
def test_half_a_surrogate_pair_is_replaced(start, length, expected):
    step = {"function": "substring", "params": {"start": start, "length": length}}
    assert oracle.run([step], "a😀b😀") == expected


@pytest.mark.parametrize(
    ("records", "people"),
    [
        ([(["MARIA"], ["19800101"]), ([], ["19900505"])], 2),
        ([(["MARIA"], ["19800101"]), ([], ["19800101"])], 1),
        ([(["MARIA"], ["19800101"]), (["MARIA"], ["19800101"])], 1),
        ([(["MARIA"], ["19800101"]), (["MAIRA"], ["19800101"])], 2),
        ([(["MARIA"], ["19800101"]), (["MARIA"], ["19900505"]), (["MARIA"], [])], 2),
        ([(["MARIA"], []), ([], ["19800101"]), ([], [])], 2),
        ([([], []), ([], [])], 1),
        ([(["ANA", "MARIA"], []), (["MARIA", "ANA"], [])], 1),
    ],
)
def test_counting_people(records, people):
    assert oracle.count_people(records) == people


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["01/02/1990", "03/04/1991"], "MM/DD/YYYY"),
        (["01/02/1990", "13/04/1991"], "DD/MM/YYYY"),
        (["1850-01-02", "noise", "noise", " "], "YYYY-MM-DD"),
        (["1990-01-02", "01/02/1990"], None),
        (["noise"] * 1000 + ["1990-01-02"], None),
        ([" "] * 1000 + ["1990-01-02"], "YYYY-MM-DD"),
        ([], None),
    ],
)
def test_date_vote(cells, expected):
    assert oracle.infer_date_format(cells) == expected


@pytest.mark.parametrize(
    ("expected", "headers"),
    [
        ("ssn", ["ssn.", "(ssn)", "ssn:", "SSN No.", "SSN #", "SS#"]),
        ("date_of_birth", ["Date-of-Birth"]),
        ("street_number", ["StreetNo"]),
        ("identifier", ["Member ID", "PersonalID", "MRN", "Case #", "Record No", "CaseNumber", "RecordNo"]),
        ("other", ["zip_area", "ssn_last4", "Casino", "Yes/No?", "YesNo", "yes_no", "RECORDNO", "#", "number"]),
    ],
)
def test_column_names(expected, headers):
    assert {entry["type"] for entry in oracle.infer_metadata(headers, "direct")} == {expected}


def test_an_identifier_outranks_an_earlier_record_number():
    headers = ["Case #", "notes", "ClientID", "id"]
    roles = [entry["role"] for entry in oracle.infer_metadata(headers, "direct")]
    assert roles == ["ignored", "payload", "identifier", "ignored"]
    assert [entry["name"] for entry in oracle.infer_metadata(headers)] == ["ClientID"]
