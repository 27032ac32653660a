"""The audit's counts, its reports and its gate."""

import csv
import json
import re
from collections import Counter
from pathlib import Path

import pytest
import samewise as sw
from click.testing import CliRunner
from exchanging import config, element, key, terms
from hypothesis import given
from hypothesis import strategies as st
from samewise.cli import main
from samewise.errors import FindingWarning
from samewise.exchange.constraints import violations
from strategies import examples, step

PEOPLE = str(Path(__file__).parents[1] / "examples" / "people.csv")
CLIENTS = """\
First Name,Last Name,DOB,SSN
Ann,Lee,03/27/1958,021-47-3816
Bo,Kim,04/28/1961,021-47-3816
Cy,Roe,1962,XXX-XX-4471
John,Doe,05/29/1963,
Di,Poe,,***-**-1234
"""

pytestmark = pytest.mark.filterwarnings("ignore::samewise.errors.FindingWarning")


@pytest.fixture(autouse=True)
def _in_a_folder_with_clients(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("clients.csv").write_text(CLIENTS)


def audit(data, config=None, **options):
    return sw.plan(data, config, **options).audit(data)


def run(*arguments, status=0):
    done = CliRunner().invoke(main, ["audit", *arguments], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def test_each_step_and_screen_has_its_count_and_shapes():
    fields = {field["name"]: field for field in audit("clients.csv").to_dict()["fields"]}
    assert fields["SSN"] == {
        "name": "SSN",
        "type": "ssn",
        "column": "SSN",
        "kept": 0,
        "blank": 1,
        "drops": [
            {
                "by": "step",
                "step": 2,
                "function": "filter_regex",
                "reason": "masked, or not only digits",
                "count": 2,
                "shapes": {"***-**-9999": 1, "A-A-9999": 1},
            },
            {
                "by": "screen",
                "step": None,
                "function": None,
                "reason": "held by more than one person",
                "count": 2,
                "shapes": {},
            },
        ],
        "violations": {"exclude": 0, "valid_only": 0},
    }
    assert [(it["step"], it["shapes"]) for it in fields["DOB"]["drops"]] == [(3, {"9999": 1})]
    assert [(it["by"], it["count"]) for it in fields["First Name"]["drops"]] == [("screen", 1)]


def test_only_the_commonest_shapes_are_listed_and_every_cell_is_counted():
    cells = ["1" * digits for digits in range(1, 8) for _ in range(digits)] + ["1" * (9 << 20)]
    oversized, short = audit([{"Phone": cell} for cell in cells]).fields[0].drops
    assert (oversized.by, oversized.count, short.count) == ("size", 1, 28)
    assert list(short.shapes.items()) == [("9" * digits, digits) for digits in (7, 6, 5, 4, 3)]


def test_the_counts_of_a_field_add_up_to_the_rows_and_fit_the_output():
    report, table = audit(PEOPLE), sw.standardize(PEOPLE)
    for field in report.fields:
        assert field.kept + field.blank + sum(drop.count for drop in field.drops) == report.rows == 62
        assert field.kept == report.rows - table[field.name].null_count


CELLS = {
    "fname": ["Ann", "A", "Bo", ""],
    "lname": ["Lee", "Diaz Amato", ""],
    "dob": ["03/27/1958", "01/01/1960", ""],
    "ssn": ["021-47-3816", "XXX-XX-4471", ""],
    "phone": ["4135550112", ""],
}


@examples(0.5)
@given(st.lists(st.fixed_dictionaries({name: st.sampled_from(it) for name, it in CELLS.items()}), min_size=1))
def test_the_records_of_a_key_are_those_that_exchange_keys_gives_a_string(rows):
    report, strings = audit(rows), sw.exchange_keys(rows).to_pylist()
    expected = Counter(key for key, _ in {(it["key"], it["row"]) for it in strings})
    assert {key.name: key.records for key in report.keys if key.records} == expected
    assert all(key.share == key.records / len(rows) for key in report.keys)
    assert report.linkable == len({it["row"] for it in strings})


@pytest.mark.parametrize(
    ("kind", "constraints", "fine", "broken"),
    [
        ("city", {"exclude": ["ERIE", "é"]}, ["Erie", "ERIE ", "e\u0301"], ["ERIE", "é"]),
        ("last_name", {"allowed_characters": "A-Z "}, ["O BRIEN", ""], ["O'BRIEN", "LEE\n", "\u212aIM"]),
        ("last_name", {"allowed_characters": "^A\\-"}, ["^A-"], ["B"]),
        ("last_name", {"allowed_characters": "][:upper:]\\]"}, ["A]"], ["a"]),
        ("last_name", {"allowed_characters": ""}, [""], ["A", "\n"]),
        ("last_name", {"affixes_allowed": False}, ["DR LEE JR"], []),
        ("date_of_birth", {"valid_only": True}, ["20000229", "00000229", "1990131", "x"], ["19000229", "19901301"]),
        (
            "ssn",
            {"valid_only": True},
            ["899123456", "00012345", "000-12-3456"],
            ["000123456", "666123456", "900123456"],
        ),
        ("ssn", {"valid_only": True}, ["120010001"], ["123004567", "123450000"]),
        ("ssn", {"valid_only": False}, ["000000000"], []),
        ("ssn4", {"valid_only": True}, ["1111", "00000"], ["0000"]),
    ],
)
def test_constraints_flag_what_the_reference_flags(kind, constraints, fine, broken):
    field = {"name": "f", "type": kind, "constraints": constraints}
    assert [violations(field, value) for value in fine] == [[]] * len(fine)
    assert [violations(field, value) for value in broken] == [list(constraints)] * len(broken)


@pytest.mark.parametrize("allowed", ["Z-A", "A-Z][0-9", "[A-Z]", "A\\"])
def test_a_bad_class_of_characters_is_refused(allowed):
    with pytest.raises(sw.ConfigError, match="'ln': allowed_characters"):
        violations({"name": "ln", "type": "last_name", "constraints": {"allowed_characters": allowed}}, "A")


def test_constraints_count_each_kept_part_of_the_fields_that_keys_read():
    constraints = {"allowed_characters": "A-Z", "exclude": ["LEE"]}
    fields = [{"name": name, "type": "last_name", "constraints": constraints} for name in ("ln", "unread")]
    split = [{"function": "split_on", "params": {"delimiter": " "}}]
    config = {
        "linkage_terms": {"linkage_fields": fields, "linkage_keys": [{"name": "k", "elements": [{"field": "ln"}]}]},
        "standardization": [{"output": "ln", "input": "lname", "steps": split}],
    }
    report = audit([{"lname": "de la LEE"}, {"lname": None}, {"lname": "KIM"}], config)
    assert [field.violations for field in report.fields] == [{"exclude": 1, "allowed_characters": 2}, {}]
    assert re.search(r"^ln +allowed_characters +2$", str(report), re.MULTILINE)
    assert (report.linkable, report.keys[0].records) == (2, 2)


def test_a_value_that_would_refuse_an_exchange_only_builds_no_key():
    fuzzy = element("ln", step("remove_dashes"), fuzzy="edit_distances")
    report = audit([{"ln": "A" * 200}, {"ln": "LEE"}], config(terms(key(fuzzy)), ln=[]))
    assert (report.linkable, report.keys[0].records) == (1, 1)


def test_with_no_config_the_built_in_constraints_apply():
    report = audit([{"fname": "R2D2", "phone": "4135550112"}])
    assert report.fields[0].violations == {"allowed_characters": 1}


def test_findings_are_in_the_report_and_fail_a_strict_audit():
    with pytest.warns(FindingWarning):
        findings = audit("clients.csv").findings
    assert "SSN" in [finding.column for finding in findings]
    with pytest.raises(sw.DataError):
        audit("clients.csv", strict=True)
    done = run("clients.csv", "--strict", status=1)
    assert all(str(finding) in done.stdout for finding in findings)


def test_no_report_holds_a_value():
    reports = run(PEOPLE).output + run(PEOPLE, "--json").output
    with Path(PEOPLE).open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    columns = ["First Name", "Last Name", "DOB", "SSN", "Phone", "Email", "Street Name"]
    cells = {row[name].strip() for row in rows for name in columns if len(row[name].strip()) > 4}
    assert [cell for cell in cells if cell in reports and re.search("[0-8b-zB-Z]", cell)] == []


def test_the_command_writes_text_or_json():
    report = audit("clients.csv")
    assert run("clients.csv").stdout == f"{report}\n"
    assert str(report).endswith("2 of 5 records (40.0%) can build a linkage key.")
    assert re.search(r"^LN \+ FN \+ DOB +2 +40\.0%$", str(report), re.MULTILINE)
    assert run("clients.csv", "-o", "audit.json").stdout == ""
    written = json.loads(Path("audit.json").read_text())
    assert written == json.loads(run("clients.csv", "--json").stdout) == report.to_dict()
    assert (written["samewise_audit"], written["rows"], written["linkable_share"]) == (1, 5, 0.4)
    assert "never overwritten" in run("clients.csv", "-o", "clients.csv", status=2).stderr


@pytest.mark.parametrize(
    ("share", "status"),
    [
        ("0", 0),
        ("0.4", 0),
        ("40%", 0),
        ("0.401", 1),
        ("40.1%", 1),
        ("1", 1),
        ("40", 2),
        ("-1%", 2),
        ("nan", 2),
        ("", 2),
    ],
)
def test_the_gate_is_on_the_share_of_records_that_can_build_any_key(share, status):
    done = run("clients.csv", "--fail-under", share, "-o", "audit.txt", status=status)
    assert Path("audit.txt").exists() == (status != 2)
    assert ("2 of 5 records (40.0%)" in done.stderr) == (status == 1)


@pytest.mark.parametrize("content", ["fname,phone\n", "city\nErie\n"], ids=["no rows", "no keys"])
def test_a_file_with_nothing_to_link_is_audited_and_fails_any_gate(content):
    Path("clients.csv").write_text(content)
    assert json.loads(run("clients.csv", "--json").stdout)["linkable_share"] == 0
    run("clients.csv", "--fail-under", "1%", status=1)
