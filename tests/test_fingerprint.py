"""Fingerprints are equal across what each party may choose, and differ with the form of any kept value."""

import json
import pickle
from copy import deepcopy
from pathlib import Path

import pytest
import samewise as sw
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from samewise.cli import main
from samewise.exchange.fingerprint import fingerprint_of_config
from samewise.exchange.handoff import handoff
from samewise.exchange.partner import read_partner

PEOPLE = str(Path(__file__).parents[1] / "examples" / "people.csv")
# Partners hold these. A change to one is a change of protocol.
DEFAULT_CODES = {
    "ssn": "410K-EVHY",
    "ssn4": "T87N-YRDG",
    "first_name": "9WEQ-E3W1",
    "last_name": "VXTF-5EHE",
    "date_of_birth": "X4JF-ST67",
    "phone_number": "V3QX-SH0V",
    "email_address": "V9W5-BM2X",
    "street_number": "S7MN-X2G1",
    "street_name": "WQZF-VJC1",
    "unit": "88SV-24G0",
    "city": "P77C-S1R6",
    "zip_code": "5XGA-290F",
    "state": "V0DN-37VC",
    "county": "6ND7-5J4Y",
}
DEFAULT_OVERALL = "3KMV-SCQY"

pytestmark = pytest.mark.filterwarnings("ignore::samewise.errors.FindingWarning")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def step(function, **params):
    return {"function": function, "params": params}


def default(kind, **options):
    return sw.Pipeline.default(kind, **options).steps


def config(kind, *pipelines, **rules):
    """One field of this type for each list of steps."""
    return {
        "linkage_terms": {"linkage_fields": [{"name": f"f{at}", "type": kind} for at in range(len(pipelines))]},
        "standardization": [
            {"output": f"f{at}", "input": "x", "steps": steps, **rules} for at, steps in enumerate(pipelines)
        ],
    }


def code(kind, *pipelines, **rules):
    return sw.plan([{"x": ""}], config(kind, *pipelines, **rules)).fingerprint().codes[kind]


def run(*arguments, status=0):
    done = CliRunner().invoke(main, ["fingerprint", *arguments], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def save(name, content):
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return name


UPPER, LOWER = step("to_upper_case"), step("to_lower_case")
FILL = step("coalesce", default="X")


def test_the_default_codes_never_change():
    fingerprint = sw.plan(PEOPLE).fingerprint()
    assert fingerprint.codes == DEFAULT_CODES
    assert fingerprint.code == DEFAULT_OVERALL
    assert len(set(DEFAULT_CODES.values())) == 14


def test_names_order_and_number_of_columns_do_not_count():
    ours = sw.plan([{"First Name": "Ann", "SSN": "021-47-3816", "Phone": "", "Cell": "", "Notes": ""}])
    theirs = sw.plan(
        [{"Tel": "", "Given": "Bo", "ssn4": "1234", "ssn": ""}], types={"Given": "first_name", "Tel": "phone_number"}
    )
    assert ours.fingerprint() == theirs.fingerprint()
    assert len({ours.fingerprint(), theirs.fingerprint(), pickle.loads(pickle.dumps(ours.fingerprint()))}) == 1
    assert ours.fingerprint() != sw.plan([{"First Name": "Ann"}]).fingerprint()
    assert ours.fingerprint() != ours.fingerprint().code


@pytest.mark.parametrize(
    ("column", "cell", "kind"),
    [
        *(
            ("DOB", cell, "date_of_birth")
            for cell in [
                "03/27/1958",
                "27/03/1958",
                "19580327",
                "1958-03-27 00:00:00",
                "27.3.1958",
                "27-Mar-1958",
                "March 27, 1958",
                "03/27/58",
            ]
        ),
        ("ZIP", "2057.0", "zip_code"),
        ("SSN", "21473816.0", "ssn"),
        ("SSN", "21473816.0", "ssn4"),
    ],
)
def test_layouts_and_repairs_do_not_count_in_a_plan_or_its_file(column, cell, kind):
    rows = [{column: cell}]
    plan = sw.plan(rows)
    assert plan.apply(rows)[0][0].as_py() in ("19580327", "02057", "021473816")
    assert plan.fingerprint().codes[kind] == DEFAULT_CODES[kind]
    assert sw.plan(rows, plan.to_yaml()).fingerprint() == read_partner(plan.to_yaml()) == plan.fingerprint()


@pytest.mark.parametrize("kind", ["first_name", "last_name", "date_of_birth", "street_name", "unit", "city"])
def test_placeholder_lists_and_whole_file_rules_do_not_count(kind):
    *steps, listed = default(kind)
    rules = {"max_people_per_value": 9, "null_if_last_name": {"values": ["A"], "last_names": ["B"]}}
    for ending in [[], [step("null_if", value="NOBODY")], [listed, step("null_if", values=["A", ""])]]:
        assert code(kind, steps + ending, **rules) == DEFAULT_CODES[kind]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ([step("pad_left", length=5)], [step("pad_left", char="0", length=5.0, note="unread")]),
        ([step("replace_regex", pattern="a")], [step("replace_regex", pattern="a", replacement="")]),
        ([step("split_on", delimiter=" ")], [step("split_on", delimiter=" ", includeOriginal=False)]),
        ([step("phonetic")], [step("phonetic", algorithm="soundex")]),
        ([step("parse_date")], [step("parse_date", inputFormat="DD.MM.YY", outputFormat="YYYYMMDD")]),
        ([{"function": "to_upper_case"}], [UPPER, step("coalesce")]),
        ([step("null_if", value="é"), FILL], [step("null_if", values=["e\u0301", "é"]), FILL]),
        ([step("null_if", values=["A", "B"]), FILL], [step("null_if", values=["B", "A"]), FILL]),
        ([FILL], [FILL, step("null_if", value="A")]),
        ([step("coalesce", default="é")], [step("coalesce", default="e\u0301")]),
    ],
)
def test_the_spelling_of_a_step_does_not_count(one, other):
    assert code("date_of_birth", one) == code("date_of_birth", other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ([step("parse_date")], [step("parse_date", output_format="YYYYDDMM")]),
        ([step("parse_date")], [step("parse_date", input_format="MM/DD")]),
        (
            [step("parse_date"), step("parse_date", input_format="YYYYMMDD")],
            [step("parse_date"), step("parse_date", input_format="YYYYDDMM")],
        ),
        ([step("null_if", value="A"), FILL], [step("null_if", value="B"), FILL]),
        ([step("null_if", value=""), UPPER, FILL], [UPPER, FILL]),
        ([UPPER, LOWER], [LOWER, UPPER]),
        ([step("pad_left", length=5)], [step("pad_left", length=5, char=" ")]),
        ([step("replace_regex", pattern="é")], [step("replace_regex", pattern="e\u0301")]),
        ([step("split_on", delimiter=" ")], [step("split_on", delimiter=" ", include_original=True)]),
        ([], [step("filter_regex", pattern="^$")]),
    ],
)
def test_these_differences_count(one, other):
    assert code("date_of_birth", one) != code("date_of_birth", other)


@pytest.mark.parametrize("kind", DEFAULT_CODES)
def test_every_default_step_but_a_list_counts_and_so_does_any_other_in_front(kind):
    steps = default(kind)
    for at, removed in enumerate(steps):
        assert (code(kind, steps[:at] + steps[at + 1 :]) == DEFAULT_CODES[kind]) == (removed["function"] == "null_if")
    assert code(kind, [step("replace_regex", pattern="1", replacement="2"), *steps]) != DEFAULT_CODES[kind]


def test_a_repair_counts_once_it_is_edited_or_moved():
    repair, *steps = sw.plan([{"ZIP": "2057.0"}]).fields[0].steps
    edited = step("replace_regex", pattern=repair["params"]["pattern"], replacement="9$1")
    assert code("zip_code", [edited, *steps]) != DEFAULT_CODES["zip_code"]
    assert code("zip_code", [steps[0], repair, *steps[1:]]) != DEFAULT_CODES["zip_code"]
    assert code("city", [repair, *default("city")]) != DEFAULT_CODES["city"]


def test_an_ssn4_from_a_full_ssn_differs_only_if_it_keeps_the_fillers_that_it_empties():
    derived, own = default("ssn4", source="ssn"), default("ssn4")
    assert code("ssn4", derived) == code("ssn4", own)
    assert code("ssn4", [*derived, LOWER]) == code("ssn4", [*own, LOWER])
    derived, own = ([it for it in steps if it["function"] != "null_if"] for steps in (derived, own))
    assert (sw.Pipeline(derived)("999999912"), sw.Pipeline(own)("999999912")) == ("0000", "9912")
    assert code("ssn4", derived) != code("ssn4", own)


def test_it_counts_which_of_two_fields_of_a_type_is_cleaned_how():
    assert code("city", [UPPER], [UPPER]) == code("city", [UPPER])
    assert len({code("city", [UPPER], [LOWER]), code("city", [LOWER], [UPPER]), code("city", [UPPER])}) == 3
    ours = config("city", [UPPER], [LOWER])
    ours["linkage_terms"]["linkage_keys"] = [{"name": "k", "elements": [{"field": "f1"}, {"field": "f0"}]}]
    theirs = deepcopy(ours)
    theirs["linkage_terms"]["linkage_fields"].reverse()
    assert read_partner(ours) == read_partner(theirs)


LISTS = st.sampled_from([step("null_if", value=text) for text in ("", "A", "a", "X")]) | st.just(step("coalesce"))
OTHERS = st.sampled_from([UPPER, FILL, step("pad_left", length=2), step("substring", start=2, length=1)])


@given(st.lists(st.tuples(st.lists(LISTS, max_size=1), st.lists(LISTS, max_size=1), OTHERS), max_size=4))
def test_with_equal_codes_a_cell_that_both_keep_has_one_value(parts):
    one, other = ([it for part in parts for it in [*part[side], part[2]]] for side in (0, 1))
    if code("city", one) == code("city", other):
        cells = ["", "a", "A", "X", "ba", "b"]
        for values in zip(sw.Pipeline(one).apply(cells), sw.Pipeline(other).apply(cells), strict=True):
            assert None in values or values[0] == values[1]


def test_a_config_alone_gives_the_codes_of_the_fields_that_it_binds():
    fields = [{"name": kind, "type": kind} for kind in ("ssn4", "city", "date_of_birth")]
    bare = {"linkageTerms": {"linkageFields": fields}}
    assert fingerprint_of_config(bare).codes == {it["type"]: DEFAULT_CODES[it["type"]] for it in fields}
    typed = {**bare, "metadata": sw.infer_metadata(["SSN", "City"])}
    assert fingerprint_of_config(typed) == sw.plan([{"SSN": "", "City": ""}], typed).fingerprint()
    assert fingerprint_of_config({**typed, "standardization": []}).codes == {"city": code("city", [])}
    with pytest.raises(sw.ConfigError, match="no linkage field"):
        fingerprint_of_config({**bare, "metadata": []})


def test_an_unsettled_date_has_no_code_and_agrees_with_nothing():
    save("a.csv", "Last Name,DOB\nLee,03/07/1984\nKim,01/02/1990\n")
    unsettled = sw.plan("a.csv").fingerprint()
    assert (unsettled.codes["date_of_birth"], unsettled.code) == (None, None)
    assert unsettled != sw.plan("a.csv").fingerprint()
    assert not unsettled.compare(unsettled)
    assert read_partner(sw.plan("a.csv").to_yaml()).code is None
    done = run("a.csv", "-o", "a.json", status=1)
    assert "--date-format" in done.stderr
    assert DEFAULT_CODES["last_name"] in done.stdout
    assert DEFAULT_CODES["date_of_birth"] not in done.output
    assert not Path("a.json").exists()
    assert DEFAULT_CODES["date_of_birth"] in run("a.csv", "--date-format", "DD/MM/YYYY").stdout


def test_the_file_holds_only_codes_and_reads_back():
    assert run(PEOPLE, "-o", "ours.json").stdout.splitlines()[-1].split() == ["overall", DEFAULT_OVERALL]
    written = Path("ours.json").read_text()
    assert json.loads(written) == {"samewise_fingerprint": 1, "code": DEFAULT_OVERALL, "types": DEFAULT_CODES}
    assert run(PEOPLE, "-o", "-").stdout == written
    assert read_partner("ours.json") == read_partner(Path("ours.json")) == sw.plan(PEOPLE).fingerprint()
    assert read_partner("ours.json").types == set(DEFAULT_CODES)
    assert "never overwritten" in run(PEOPLE, "--partner", "ours.json", "-o", "ours.json", status=2).stderr


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"samewise_fingerprint": 2, "more": 1}, "has format 2"),
        ({"code": "0000-0000"}, "was changed"),
        ({"types": {"city": None}}, "types.city: must be text"),
        ({"types": {"city": "x"}}, "types.city: must be a code"),
        ({"types": {"town": "0000-0000"}}, "unknown key 'town'"),
    ],
)
def test_a_damaged_file_is_refused(edit, message):
    save("theirs.json", {**json.loads(sw.plan(PEOPLE).fingerprint().to_json()), **edit})
    assert message in run(PEOPLE, "--partner", "theirs.json", status=2).stderr


def test_wrong_calls_are_refused_and_show_no_data():
    assert "INPUT" in run(status=2).stderr
    assert "there is none" in run("--config", save("a.json", config("city", [])), "--type", "a=city", status=2).stderr
    assert "cannot be read" in run(PEOPLE, "--partner", "absent.json", status=2).stderr
    refusal = run(PEOPLE, "--partner", save("rows.csv", "name\nWinifred\n"), status=2).stderr
    assert "rows.csv: a table is not a fingerprint" in refusal
    assert "Winifred" not in refusal
    assert "x.xlsx: a table is not a fingerprint" in run(PEOPLE, "--partner", save("x.xlsx", "PK"), status=2).stderr
    assert "neither a fingerprint nor a config" in run(PEOPLE, "--partner", save("x.txt", "hello"), status=2).stderr


def test_partners_compare_the_types_that_both_have():
    ours = sw.plan([{"fname": "", "lname": "", "dob": "03/27/1958", "zip": ""}]).fingerprint()
    theirs = sw.plan([{"fname": "", "lname": "", "dob": "1958-03-27", "ssn": ""}]).fingerprint()
    agreement = ours.compare(save("theirs.json", theirs.to_json()))
    assert agreement
    assert ours != theirs
    assert agreement.shared == ["first_name", "last_name", "date_of_birth"]
    assert agreement.keys == ["LN + FN + DOB", "swap(LN, FN) + DOB", "split(LN) + FN + DOB"]
    for other in (theirs.compare(ours), read_partner("theirs.json").compare(ours.to_json())):
        assert (other.code, other.keys) == (agreement.code, agreement.keys)
    assert agreement.code in run(save("a.csv", "fname,lname,dob\nA,B,19580327\n"), "--partner", "theirs.json").stdout
    assert "share no type" in run(save("b.csv", "city\nErie\n"), "--partner", "theirs.json", status=1).stderr


def test_two_configs_name_the_first_step_that_differs_by_its_written_place():
    save("a.json", config("city", [step("null_if", value="A"), UPPER, step("pad_left", length=5), LOWER]))
    save("b.json", config("city", [UPPER, step("pad_left", length=4)]))
    done = run("--config", "a.json", "--partner", "b.json", status=1)
    assert (
        'city: yours has step 3, pad_left {"length": 5, "char": "0"}, '
        'where the partner\'s has step 2, pad_left {"length": 4, "char": "0"}.'
    ) in done.stdout
    assert "clean 'city' differently" in done.stderr
    assert "You agree on 1 type" in run("--config", "a.json", "--partner", "a.json").stdout


def test_a_file_gives_the_step_away_only_if_its_pipeline_is_the_default():
    usual, edited = (read_partner(config("state", [*default("state"), *more])) for more in ([], [LOWER]))
    assert edited.compare(usual.to_json()).differences == {
        "state": "yours has step 9, to_lower_case, where the partner's has no further step"
    }
    assert "compare the two configs" in usual.compare(edited.to_json()).differences["state"]


def test_a_handoff_has_the_codes_of_the_plan_that_made_it_until_its_steps_are_edited():
    rows = [{"fname": "Ann", "lname": "Lee Kim", "dob": "27.3.1958"}]
    splitting = sw.plan(rows).to_yaml().replace('"remove_affixes"}', '"split_on", params: {delimiter: " "}}')
    usual, other = sw.plan(rows), sw.plan(rows, splitting)
    for plan in (usual, other):
        handed = handoff(plan, rows)
        assert read_partner(handed.to_yaml()) == plan.fingerprint()
        edited = deepcopy(handed.config)
        edited["standardization"][0]["steps"].append(LOWER)
        assert read_partner(edited) != plan.fingerprint()
    assert usual.fingerprint() != other.fingerprint()
    ambiguous = [{**rows[0], "dob": "03/07/1984"}]
    assert read_partner(handoff(sw.plan(ambiguous), ambiguous).config).code is None
