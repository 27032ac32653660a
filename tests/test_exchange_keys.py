"""Exchange keys, on examples whose strings are worked out from the specification."""

import csv
import io

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import samewise as sw
from exchanging import PEOPLE, command, config, element, key, terms, triples
from samewise.exchange.keys import build_keys, count_buildable
from samewise.exchange.terms import default_terms, terms_of, verdicts
from samewise.io import open_source
from strategies import step

WORKED_EXAMPLE = r"""
connection: {}
metadata:
  - {name: Client ID, type: identifier, role: identifier, is_payload: false}
  - {name: Given, type: first_name, role: linkage, is_payload: false}
  - {name: Family, type: last_name, role: linkage, is_payload: false}
  - {name: Born, type: date_of_birth, role: linkage, is_payload: false}
  - {name: Cell, type: phone_number, role: linkage, is_payload: false}
linkage_terms:
  version: "1.0.0"
  date: "2027-01-15"
  algorithm: psi
  output: {expects_output: true, share_with_partner: true}
  deduplicate: false
  linkage_fields:
    - {name: fn, type: first_name, constraints: {allowed_characters: "A-Z "}}
    - {name: ln, type: last_name}
    - {name: dob, type: date_of_birth, constraints: {valid_only: true}}
    - {name: tel, type: phone_number, constraints: {exclude: ["2025550100"]}}
  linkage_keys:
    - name: either order
      elements: [{field: fn}, {field: ln}, {field: dob}]
      swap: [fn, ln]
    - name: surname part
      elements:
        - {field: ln, transform: [{function: split_on, params: {delimiter: " ", include_original: true}}]}
        - {field: fn, transform: [{function: substring, params: {start: 1, length: 1}}]}
        - {field: dob, generate_fuzzy_comparisons: adjacent_years}
    - name: undated
      elements: [{field: fn}, {field: tel}]
      condition: {missing_field: dob}
standardization:
  - output: fn
    input: Given
    null_if_last_name: {values: [JOHN], last_names: [DOE]}
    steps: [{function: trim_whitespace}, {function: remove_accents}, {function: to_upper_case},
            {function: null_if, params: {value: ""}}]
  - output: ln
    input: Family
    steps: [{function: replace_separators_with_spaces}, {function: to_upper_case},
            {function: null_if, params: {value: ""}}]
  - output: dob
    input: Born
    steps: [{function: parse_date, params: {input_format: DD.MM.YYYY}}]
  - output: tel
    input: Cell
    max_people_per_value: 3
    steps: [{function: replace_regex, params: {pattern: '\D'}}, {function: filter_regex, params: {pattern: '^\d{10}$'}}]
"""
ZOE = [{"Client ID": "1", "Given": " Zoë", "Family": "Diaz-Amato", "Born": "7.3.1984", "Cell": "(202) 555-0147"}]
SPLIT = step("split_on", delimiter=" ")


def columns(**record):
    return {name: pa.chunked_array([pa.array([value])]) for name, value in record.items()}


def strings(one_key, receiver=False, **record):
    return build_keys(terms(one_key), columns(**record), receiver=receiver)["value"].to_pylist()


def words(count):
    return " ".join(f"W{number}" for number in range(count))


@pytest.mark.parametrize(("receiver", "years"), [(False, [1984]), (True, [1984, 1983, 1985])])
def test_the_worked_example(receiver, years):
    parts = [f"{part}Z{year}0307" for part in ["DIAZ AMATO", "DIAZ", "AMATO"] for year in years]
    assert triples(sw.exchange_keys(ZOE, WORKED_EXAMPLE, receiver)) == [
        (0, "either order", "DIAZ AMATOZOE19840307"),
        *((0, "surname part", string) for string in parts),
        (0, "undated", "ZOE2025550147"),
    ]


def test_every_built_in_key_of_one_record():
    record = {
        **{"SSN": "583-62-9047", "fname": "Josefa", "lname": "Muñoz-Paz", "dob": "11/03/1985", "phone": "413 555 0147"},
        **{"email": "J@x.org", "zip": "1040", "state": "ma", "county": "Hampden County", "house no": "118"},
    }
    built = {}
    for _, name, value in triples(sw.exchange_keys([record], receiver=True, date_format="MM/DD/YYYY")):
        built[name] = f"{built[name]},{value}" if name in built else value
    assert [f"{name}: {values}" for name, values in built.items()] == [
        "SSN + LN + DOB: 583629047MUNOZ PAZ19851103",
        "SSN + LN4 + DOB: 583629047MUNO19851103",
        "SSN + LN3 + DOB: 583629047MUN19851103",
        "SSN + DOB + FN: 58362904719851103JOSEFA",
        "SSN + FN3 + DOB: 583629047JOS19851103",
        "SSN + DOB: 58362904719851103",
        "SSN + FN + LN: 583629047JOSEFAMUNOZ PAZ",
        "SSN + soundex(FN) + soundex(LN): 583629047J210M521",
        "SSN + LN + FN1: 583629047MUNOZ PAZJ",
        "SSN + LN3 + FN1: 583629047MUNJ",
        "SSN + FN + YOB + MOB: 583629047JOSEFA198511",
        "SSN + FN3 + YOB + MOB: 583629047JOS198511",
        "SSN + LN4 + YOB + MOB: 583629047MUNO198511",
        "SSN4 + LN + DOB: 9047MUNOZ PAZ19851103",
        "SSN4 + split(LN) + FN + DOB: 9047MUNOZ PAZJOSEFA19851103,9047MUNOZJOSEFA19851103,9047PAZJOSEFA19851103",
        "SSN4 + FN + DOB: 9047JOSEFA19851103",
        "SSN4 + LN + FN + DOB +/-1 year: "
        "9047MUNOZ PAZJOSEFA19851103,9047MUNOZ PAZJOSEFA19841103,9047MUNOZ PAZJOSEFA19861103",
        "SSN4 + LN + FN + DOB +/-1 day: "
        "9047MUNOZ PAZJOSEFA19851103,9047MUNOZ PAZJOSEFA19851102,9047MUNOZ PAZJOSEFA19851104",
        "SSN4 + LN + FN + DOB day/month exchanged: 9047MUNOZ PAZJOSEFA19851103,9047MUNOZ PAZJOSEFA19850311",
        "SSN4 + swap(LN, FN) + DOB: 9047JOSEFAMUNOZ PAZ19851103",
        "LN + FN + DOB + street number + ZIP5: MUNOZ PAZJOSEFA1985110311801040",
        "LN + FN + DOB + ZIP5: MUNOZ PAZJOSEFA1985110301040",
        "LN + FN + DOB + PHONE: MUNOZ PAZJOSEFA198511034135550147",
        "FN + DOB + PHONE: JOSEFA198511034135550147",
        "SSN + FN: 583629047JOSEFA",
        "SSN4 + LN4 + YOB + MOB: 9047MUNO198511",
        "LN + FN + DOB + ZIP3: MUNOZ PAZJOSEFA19851103010",
        "ZIP5 + soundex(LN) + FN + DOB: 01040M521JOSEFA19851103",
        "ZIP5 + LN + FN + DOB +/-1 year: "
        "01040MUNOZ PAZJOSEFA19851103,01040MUNOZ PAZJOSEFA19841103,01040MUNOZ PAZJOSEFA19861103",
        "LN + FN + DOB + STATE: MUNOZ PAZJOSEFA19851103MA",
        "LN + FN + DOB + COUNTY: MUNOZ PAZJOSEFA19851103HAMPDEN",
        "LN + FN + DOB: MUNOZ PAZJOSEFA19851103",
        "swap(LN, FN) + DOB: JOSEFAMUNOZ PAZ19851103",
        "split(LN) + FN + DOB: MUNOZ PAZJOSEFA19851103,MUNOZJOSEFA19851103,PAZJOSEFA19851103",
        "LN + FN + YOB + MOB + ZIP5: MUNOZ PAZJOSEFA19851101040",
        "LN + FN + PHONE: MUNOZ PAZJOSEFA4135550147",
        "PHONE + soundex(LN) + FN: 4135550147M521JOSEFA",
        "FN + PHONE: JOSEFA4135550147",
        "FN + DOB + EMAIL: JOSEFA19851103j@x.org",
        "LN + FN + EMAIL: MUNOZ PAZJOSEFAj@x.org",
        "EMAIL + soundex(LN) + FN: j@x.orgM521JOSEFA",
    ]


@pytest.mark.parametrize(
    ("kind", "value", "variants"),
    [
        ("transpositions", "AN😀A", ["NA😀A", "😀NAA", "A😀NA", "AA😀N", "ANA😀"]),
        ("edit_distances", "AN😀NN", ["N😀NN", "A😀NN", "ANNN", "AN😀N"]),
        ("edit_distances", "A", [""]),
        ("adjacent_years", "20000229", []),
        ("adjacent_years", "19010229", []),
        ("adjacent_years", "00000307", ["00010307"]),
        ("adjacent_years", "99990307", ["99980307"]),
        ("adjacent_days", "20000301", ["20000229", "20000302"]),
        ("adjacent_days", "19000228", ["19000227", "19000301"]),
        ("adjacent_days", "19991231", ["19991230", "20000101"]),
        ("adjacent_days", "20000101", ["19991231", "20000102"]),
        ("adjacent_days", "00000101", ["00000102"]),
        ("adjacent_days", "99991231", ["99991230"]),
        ("day_month_swaps", "19840307", ["19840703"]),
        ("day_month_swaps", "19840303", []),
        ("day_month_swaps", "19840313", []),
        ("day_month_swaps", "19841303", []),
    ],
)
def test_fuzzy_variants(kind, value, variants):
    fuzzy = key(element("fn", step("substring", start=1, length=9), fuzzy=kind))
    assert strings(fuzzy, receiver=True, fn=value) == [value, *variants]
    assert strings(fuzzy, fn=value) == [value, *(variants if kind == "edit_distances" else [])]


def test_no_element_reads_a_filler_date():
    year = key(element("dob", step("substring", start=1, length=4), step("coalesce", default="NONE")))
    assert strings(year, dob="19800101") == strings(year, dob=None) == []
    assert strings(year, dob=["19800101", "19810102"]) == ["1981"]
    assert strings(key("dob"), dob="1980-01-01") == ["1980-01-01"]
    assert strings(key("fn"), fn="19800101") == ["19800101"]


def test_the_empty_value_takes_part_and_repeats_are_merged():
    assert strings(key("fn", "ln"), fn="", ln="LEE") == ["LEE"]
    assert strings(key("fn", "ln"), fn=["ANN", "ANNA"], ln=["ALEE", "LEE"]) == ["ANNALEE", "ANNLEE", "ANNAALEE"]


def test_only_the_whole_string_is_normalized():
    assert strings(key(element("fn", step("substring", start=1, length=1))), fn="e\u0301") == ["e"]
    assert strings(key("fn", "ln"), fn="e", ln="\u0301") == ["é"]


def test_a_swap_orders_by_utf16_unit():
    swapped = key("fn", "dob", "ln", swap=["ln", "fn"])
    assert strings(swapped, fn="ZOE", dob="-", ln="DIAZ") == ["DIAZ-ZOE"]
    assert strings(swapped, fn="\uff21", dob="-", ln="😀") == ["😀-\uff21"]


@pytest.mark.parametrize(
    ("wide", "record", "count"),
    [
        (key(element("ln", SPLIT)), {"ln": words(20)}, 20),
        (key(element("ln", SPLIT)), {"ln": words(21)}, 0),
        (key("ln"), {"ln": words(20).split()}, 20),
        (key("ln"), {"ln": words(21).split()}, 0),
        (key(element("fn", SPLIT), element("ln", SPLIT)), {"fn": words(32), "ln": [words(32)]}, 1024),
        (key(element("fn", SPLIT), element("ln", SPLIT)), {"fn": words(33), "ln": [words(32)]}, 0),
    ],
)
def test_a_record_over_the_width_sits_the_key_out(wide, record, count, recwarn):
    assert len(strings(wide, **record)) == count
    assert [it.category for it in recwarn] == ([] if count else [sw.FindingWarning])
    assert count_buildable(terms(wide), columns(**record)) == {"k": min(count, 1)}


def test_sitting_out_is_a_finding():
    wide = config(terms(key(element("ln", SPLIT))), ln=[])
    with pytest.raises(sw.DataError, match="'k': 1 record would give this key more strings"):
        sw.exchange_keys({"ln": ["A B", words(21)]}, wide, strict=True)


@pytest.mark.parametrize(
    ("refusing", "value", "cause"),
    [
        (element("fn", fuzzy="adjacent_days"), "1984-03-07", "not the eight digits"),
        (element("fn", fuzzy="edit_distances"), "😀" * 64 + "Q", "over 128 characters"),
        (element("fn", step("substring", start=1, length=1)), "Q" * 4097, "over 4096 characters"),
        (
            element("fn", step("replace_regex", pattern="Q", replacement="QQ"), step("phonetic")),
            "Q" * 2049,
            "over 4096",
        ),
    ],
    ids=["date", "fuzzy", "entering", "leaving"],
)
def test_a_value_can_refuse_the_run(refusing, value, cause):
    data = {"fn": [value, value], "ln": [None, "LEE"]}
    with pytest.raises(sw.DataError, match=f"row 1 .* the key 'k': .*{cause}") as refusal:
        sw.exchange_keys(data, config(terms(key(refusing, "ln")), fn=[], ln=[]), receiver=True)
    assert value[:6] not in str(refusal.value)


@pytest.mark.parametrize(
    ("transform", "cause"),
    [
        ([step("null_if", value="😀" * 501)], "value may have at most 1000 characters"),
        ([step("null_if", values=["A"] * 4097)], "values may have at most 4096 entries"),
        ([step("pad_left", length=257)], "length may be at most 256"),
        ([step("parse_date", input_format="-" * 257)], "input_format may have at most 256"),
        ([step("parse_date", output_format="")], "output_format must not be empty"),
        ([step("filter_regex", pattern="a{999}")], "pattern may have a compiled size of at most 1000"),
        ([step("split_on", delimiter="(a{497})")], "delimiter may have a compiled size"),
        ([step("zip3")] * 257, "has 257 entries"),
    ],
)
def test_bounds_hold_in_a_key_and_not_in_cleaning(transform, cause):
    with pytest.raises(sw.ConfigError, match=rf"linkage_keys\[0\].elements\[0\].transform.*{cause}"):
        sw.plan({"fn": ["A"]}, config(terms(key(element("fn", *transform))), fn=[]))
    sw.plan({"fn": ["A"]}, config(terms(key("fn")), fn=transform))


def test_widths_are_bounded():
    def plan(*keys):
        return sw.plan({"fn": ["A"]}, config(terms(*keys), fn=[]))

    def transposed(length, name="k"):
        return key(element("fn", step("substring", start=1, length=length), fuzzy="transpositions"), name=name)

    plan(*(transposed(45, name) for name in "abcde"), key(element("fn", step("filter_regex", pattern="a{998}"))))
    with pytest.raises(sw.ConfigError, match="1036 strings, and the limit is 1024"):
        plan(transposed(46))
    with pytest.raises(sw.ConfigError, match="5946 strings in all, and the limit is 5120"):
        plan(*(transposed(45, name) for name in "abcdef"))


@pytest.mark.parametrize(
    ("transform", "verdict"),
    [
        ([step("parse_date", input_format="MM/DD")], "dead"),
        ([step("parse_date", input_format="DDMMYY")], "satisfiable"),
        ([step("substring", start=1), step("coalesce")], "dead"),
        ([step("substring", start=1), step("coalesce", default="")], "satisfiable"),
        ([step("coalesce", default="X"), step("substring", length=1)], "dead"),
    ],
)
def test_verdicts(transform, verdict):
    graded = terms(key(element("fn", *transform), condition={"missing_field": "dob"}), key("ln", name="other"))
    assert verdicts(graded, {"fn"}) == {"k": verdict, "other": "unsatisfiable"}


def test_a_substring_is_dead_exactly_if_it_reads_nothing():
    for start in range(-5, 6):
        for length in range(-5, 6):
            cut = step("substring", start=start, length=length)
            reads = any(sw.Pipeline([cut]).apply(["A" * size for size in range(12)]))
            assert verdicts(terms(key(element("fn", cut))), {"fn"}) == {"k": "satisfiable" if reads else "dead"}


def test_terms_that_cannot_be_satisfied_are_refused():
    with pytest.raises(sw.DataError, match="no linkage key"):
        sw.exchange_keys({"city": ["Ely"]})
    with pytest.raises(sw.DataError, match="no linkage column feeds 'ln', so no record can build 'b'"):
        sw.exchange_keys({"fn": ["A"]}, config(terms(key("fn"), key("fn", "ln", name="b")), fn=[]))
    with pytest.raises(sw.ConfigError, match="a transform of 'k' drops every value"):
        sw.exchange_keys({"fn": ["A"]}, config(terms(key(element("fn", step("substring")))), fn=[]))


def test_an_unbound_field_builds_nothing():
    two = terms(key("fn"), key("ln", name="b"))
    assert count_buildable(two, columns(fn="A")) == {"k": 1, "b": 0}
    assert triples(build_keys(two, columns(fn="A"))) == [(0, "k", "A")]
    assert count_buildable(default_terms([]), {}) == {}


def test_default_terms_keep_what_the_linkage_columns_support():
    metadata = sw.infer_metadata(["dob", "city", "zip", "lname", "ssn", "fname"])
    metadata[-1]["role"] = "payload"
    kept = default_terms(metadata)
    assert [field["name"] for field in kept["linkage_fields"]] == ["ssn", "ssn4", "last_name", "date_of_birth"]
    assert [it["name"] for it in kept["linkage_keys"]] == [
        *("SSN + LN + DOB", "SSN + LN4 + DOB", "SSN + LN3 + DOB", "SSN + DOB", "SSN + LN4 + YOB + MOB"),
        *("SSN4 + LN + DOB", "SSN4 + LN4 + YOB + MOB"),
    ]


def test_each_type_is_read_from_its_first_column_and_a_saved_plan_agrees():
    data = {"Cell": ["413 555 0147"], "Home Phone": ["413 555 0199"], "fname": ["Ann"]}
    plan = sw.plan(data)
    assert {name: field.column for name, field in terms_of(plan)[1].items()} == {
        "first_name": "fname",
        "phone_number": "Cell",
    }
    assert triples(sw.exchange_keys(data, plan.to_yaml())) == [(0, "FN + PHONE", "ANN4135550147")]
    assert sw.exchange_keys(PEOPLE, sw.plan(PEOPLE).to_yaml(), True) == sw.exchange_keys(PEOPLE, receiver=True)


@pytest.mark.parametrize("kind", [pa.table, pl.DataFrame, pd.DataFrame])
def test_the_callers_kind_of_table_comes_back(kind):
    data = kind({"fname": ["", "Ann"], "phone": ["", "413 555 0147"]})
    built = sw.exchange_keys(data)
    assert type(built) is type(data)
    assert triples(pa.table(built)) == [(1, "FN + PHONE", "ANN4135550147")]
    assert len(sw.exchange_keys(data[:0])) == 0


def test_the_command_says_that_its_output_must_not_be_sent():
    done = command("exchange-keys", PEOPLE, "-o", "-", "--receiver")
    written = [(int(row), name, value) for row, name, value in list(csv.reader(io.StringIO(done.stdout)))[1:]]
    assert written == triples(sw.exchange_keys(PEOPLE, receiver=True))
    assert "for 41 keys from 62 rows, as the receiver" in done.stderr
    assert "lacks 'date_of_birth', which is missing or a filler in 3 rows" in done.stderr
    assert "clear text. Do not send them" in done.stderr


@pytest.mark.parametrize("name", ["keys.csv.gz", "keys.jsonl", "keys.parquet", "keys.arrow", "keys.xlsx"])
def test_the_command_writes_many_parts_as_one_file(name, tmp_path):
    # Terms this wide make a part of some 500 rows.
    swaps = element("fn", step("substring", start=1, length=45), fuzzy="transpositions")
    wide = config(terms(*(key(swaps, name=name) for name in "abcd")), fn=[])
    data = tmp_path / "in.csv"
    data.write_text("fn\n" + "".join(f"N{row}\n" for row in range(1200)))
    (tmp_path / "c.yaml").write_text(sw.plan(data, wide).to_yaml())
    command("exchange-keys", data, "-o", tmp_path / name, "--config", tmp_path / "c.yaml")
    written = [(int(row), *rest) for row, *rest in triples(open_source(tmp_path / name).read())]
    assert written == [(row, name, f"N{row}") for row in range(1200) for name in "abcd"]


def test_a_refused_run_writes_nothing(tmp_path):
    data, terms_file = tmp_path / "in.csv", tmp_path / "c.yaml"
    data.write_text("fn\n" + "ANN\n" * 20_000 + "Q" * 129)
    terms_file.write_text(sw.plan(data, config(terms(key(element("fn", fuzzy="edit_distances"))), fn=[])).to_yaml())
    done = command("exchange-keys", data, "-o", tmp_path / "keys.parquet", "--config", terms_file, status=1)
    assert "row 20000 (counting from 0)" in done.stderr
    assert sorted(tmp_path.iterdir()) == [terms_file, data]
