"""The cleaned file and config that the reference takes as they are."""

from pathlib import Path

import polars as pl
import pytest
import samewise as sw
from exchanging import PEOPLE, command, config, element, key, terms, triples
from samewise.exchange.handoff import handoff
from strategies import step

CLIENTS = {
    "Notes": ["owes rent", ""],
    "Last Name": ["Smith (Jr)", "Unknown"],
    "First Name": ["Ann", "Bo"],
    "DOB": ["01/01/1980", "03/27/1958"],
    "City": ["Ely", "Ely"],
    "Client ID": ["007", "008"],
}
NO_EMPTY_CELL = [{"function": "null_if", "params": {"value": ""}}]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def handed(data, authored=None, **arguments):
    return handoff(sw.plan(data, authored), data, **arguments)


def described(result):
    return [tuple(column.values())[:4] for column in result.config["metadata"]]


def test_only_the_identifier_and_the_linkage_fields_are_handed_off():
    result = handed(CLIENTS)
    assert result.write("out.csv") == Path("out.alcove.yaml")
    assert Path("out.csv").read_text().splitlines() == [
        "Client ID,first_name,last_name,date_of_birth",
        "007,ANN,SMITH JR,19800101",
        "008,BO,,19580327",
    ]
    assert Path("out.alcove.yaml").read_text() == result.to_yaml()
    fields = ["first_name", "last_name", "date_of_birth"]
    assert described(result) == [
        ("Client ID", "identifier", "identifier", False),
        *((name, name, "linkage", False) for name in fields),
    ]
    assert result.config["standardization"] == [{"output": it, "input": it, "steps": NO_EMPTY_CELL} for it in fields]
    assert "Left out: 'Notes', 'City'." in result.summary.notes


def test_payload_is_sent_as_it_was_read():
    data = {"id": ["1"], "first_name": ["Ann"], "phone": ["413 555 0147"], "Notes": ["x"]}
    result = handed(pl.DataFrame(data), payload=["Notes", "id", "first_name"])
    assert result.table.rows() == [("1", "ANN", "4135550147", "Ann", "x")]
    assert [name for name, *_, is_payload in described(result) if is_payload] == ["id", "first_name_input", "Notes"]
    with pytest.raises(sw.ConfigError, match=r"no column 'Note' to send as payload \(did you mean 'Notes'"):
        handed(data, payload=["Note"])


def test_a_configs_own_payload_is_held_back():
    authored = config(terms(key("fn")), fn=[])
    authored["metadata"] = [{"name": "Notes", "type": "other", "role": "payload", "is_payload": True}]
    assert handed({"fn": ["A"], "Notes": ["x"]}, authored).table.column_names == ["fn"]


def test_counting_allows_no_payload():
    with pytest.raises(sw.ConfigError, match="psi-c"):
        handed({"fn": ["A"], "Notes": ["x"]}, config(terms(key("fn"), algorithm="psi-c"), fn=[]), payload=["Notes"])


def test_two_parties_get_identical_terms_from_each_others_types():
    ours = {"SSN": ["583-62-9047"], "fname": ["Ann"], "dob": ["03/27/1958"], "Cell": ["413 555 0147"]}
    theirs = {"phone": ["413 555 0147"], "First Name": ["Ann"], "ssn4": ["9047"], "email": ["a@x.org"]}
    our_codes, their_codes = (sw.plan(data).fingerprint() for data in (ours, theirs))
    mine, other = handed(ours, partner=their_codes), handed(theirs, partner=our_codes)
    assert mine.summary.findings == other.summary.findings == []
    assert mine.config["linkage_terms"] == other.config["linkage_terms"]
    assert [it["name"] for it in mine.config["linkage_terms"]["linkage_keys"]] == ["FN + PHONE"]
    # The date stays, though no key reads it: the key's condition does.
    assert mine.table.column_names == ["first_name", "date_of_birth", "phone_number"]
    assert other.table.column_names == ["first_name", "phone_number"]
    with pytest.raises(sw.DataError, match="no linkage key in common"):
        handed(ours, partner=sw.plan({"city": ["Ely"]}).fingerprint())


def test_a_field_that_the_partner_cleans_differently_is_a_finding():
    data = {"fname": ["Ann"], "phone": ["413 555 0147"]}
    partner = sw.plan(data, sw.plan(data).to_yaml().replace("to_upper_case", "to_lower_case")).fingerprint()
    with pytest.warns(sw.FindingWarning, match="partner cleans by other steps"):
        (finding,) = handed(data, partner=partner).summary.findings
    assert (finding.kind, finding.column, finding.count) == ("partner_differs", "fname", 1)


def test_a_fault_in_what_is_left_out_is_no_finding():
    Path("theirs.json").write_text(sw.plan(CLIENTS).fingerprint().to_json())
    arguments = ["standardize", PEOPLE, "-o", "out.csv", "--handoff", "--strict"]
    assert "'Phone': 9 of 62" in command(*arguments, status=1).stderr
    assert "will cost matches" not in command(*arguments, "--partner", "theirs.json").stderr


@pytest.mark.filterwarnings("ignore::samewise.FindingWarning")
def test_the_findings_of_an_exchange_are_of_what_it_could_use():
    def found(columns, **arguments):
        return [(it.kind, it.column) for it in handed(person | columns, **arguments).summary.findings]

    person = {"fname": ["Ann"], "lname": ["Lee"], "dob": ["03/27/1958"]}
    unused = {"City": ["Mu√±iz"], "Town": ["Ely"], "Case": ["2.04817E+16"]}
    assert found(unused) == []
    assert sw.exchange_keys(person | unused, strict=True) == sw.exchange_keys(person)
    assert found(unused, payload=["Case"]) == [("scientific_notation", "Case")]
    assert found({"Postcode": ["01060"]}) == [("untyped_column", "Postcode")]
    assert found({"Postcode": ["01060"]}, partner=sw.plan(person).fingerprint()) == []
    assert found({"City": ["Ely\nBo,Ng,1/2/1960,Ely\nCy,Wu,1/3/1970,Ely"]}) == [("many_lines", "City")]


def test_sets_and_empty_values_survive_their_cells():
    parts = [step("split_on", delimiter=" "), step("remove_dashes")]
    authored = config(terms(key("fn", "ln")), fn=[step("null_if", value="?")], ln=parts)
    data = {"fn": ["", "?", "A"], "ln": ["B|C -", "D", "-"]}
    result = handed(data, authored)
    assert result.table.to_pydict() == {"fn": ["|", None, "A"], "ln": ["B|C~^", "D", "^"]}
    beside = result.write("out.tsv")
    assert 'csv_delimiter: "tab"' in beside.read_text()
    assert triples(sw.exchange_keys("out.tsv", beside)) == [(0, "k", "B|C"), (0, "k", ""), (2, "k", "A")]


def test_an_unbound_field_does_not_take_the_column_of_another():
    types = {"fn": "first_name", "dob": "date_of_birth", "other": "date_of_birth"}
    authored = config(terms(key("fn", "dob", condition={"missing_field": "other"}), types=types), fn=[], dob=[])
    result = handed({"fn": ["A"], "dob": ["19580327"]}, authored)
    assert sw.standardize(result.table, result.config)["other"].to_pylist() == [None]


def test_a_value_that_reading_would_change_is_refused():
    data, upper = {"fn": ["\u0390"]}, [step("to_upper_case")]
    handed(data, config(terms(key("fn")), fn=upper))
    with pytest.raises(sw.DataError, match="'fn' leave values that are not in Unicode NFC"):
        handed(data, config(terms(key(element("fn", step("substring", start=1, length=1)))), fn=upper))


def test_neither_file_appears_if_one_cannot():
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        handed({"fname": ["Ann"] * 20_000, "phone": [""] * 20_000}).write("out.csv", progress=interrupt)
    assert list(Path().iterdir()) == []


def test_the_command_writes_both_files():
    done = command("standardize", PEOPLE, "-o", "out.csv", "--handoff", "--payload", "Program")
    assert "Payload for the partner: 'Program'." in done.stderr
    assert "with the config out.alcove.yaml" in done.stderr
    assert sw.exchange_keys("out.csv", "out.alcove.yaml", True) == sw.exchange_keys(PEOPLE, receiver=True)


def test_the_command_takes_the_partners_fingerprint():
    Path("theirs.json").write_text(sw.plan({"fname": ["Ann"], "ssn": ["583629047"]}).fingerprint().to_json())
    command("standardize", PEOPLE, "-o", "out.csv", "--handoff", "--partner", "theirs.json")
    assert Path("out.csv").read_text().splitlines()[:2] == ["Client ID,ssn,first_name", "C1001,021473816,MARY JANE"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "-", "--handoff"], "ends in .csv or .tsv"),
        (["-o", "out.parquet", "--handoff"], "ends in .csv or .tsv"),
        (["-o", "plan.csv", "--handoff", "--config", "plan.alcove.yaml"], "is also an input"),
        (["-o", "out.csv", "--payload", "Program"], "only with --handoff"),
    ],
)
def test_wrong_calls_write_nothing(arguments, cause):
    Path("plan.alcove.yaml").write_text(sw.plan(PEOPLE).to_yaml())
    assert cause in command("standardize", PEOPLE, *arguments, status=2).stderr
    assert list(Path().iterdir()) == [Path("plan.alcove.yaml")]


def test_plain_standardize_names_what_a_quick_exchange_would_send():
    Path("in.csv").write_text("id,Given,ssn,Case No,Notes\n1,Ann,583629047,7,x\n")
    done = command("standardize", "in.csv", "-o", "out.csv", "--type", "Given=first_name")
    assert "quick exchange would send 'Given', 'Notes' to your partner; --handoff" in done.stderr
    Path("in.csv").write_text("id,ssn\n1,583629047\n")
    assert "quick exchange" not in command("standardize", "in.csv", "-o", "out.csv").stderr


def test_a_saved_plan_hands_off_the_terms_of_the_run_that_made_it():
    assert handed(PEOPLE, sw.plan(PEOPLE).to_yaml()).config["linkage_terms"] == handed(PEOPLE).config["linkage_terms"]
