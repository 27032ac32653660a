"""How a config binds fields to columns, and how a wrong one is refused."""

import json
from datetime import date

import pytest
import samewise as sw

UPPER = [{"function": "to_upper_case"}]
SHARED_SSN = {"first_name": ["Luz", "Mateo"], "ssn": ["597-14-8203"] * 2}


def terms(settings=None, **fields):
    declared = [{"name": name, "type": kind} for name, kind in fields.items()]
    return {"linkage_terms": {"linkage_fields": declared, **(settings or {})}}


def column(name, kind, role="linkage"):
    return {"name": name, "type": kind, "role": role, "is_payload": False}


def clean(data, config=None, **options):
    return sw.standardize(data, config, **options).to_pydict()


def test_without_a_block_each_field_gets_its_default_and_other_columns_pass():
    cleaned = clean(
        {"City": ["ware"], "LName": ["Díaz Jr."], "DOB": ["27/03/1958"]}, terms(ln="last_name", born="date_of_birth")
    )
    assert list(cleaned.items()) == [("City", ["ware"]), ("ln", ["DIAZ"]), ("born", ["19580327"])]


def test_a_field_binds_to_the_first_linkage_column_in_metadata_order():
    metadata = [column("c", "city", "payload"), column("b", "city"), column("a", "city")]
    cleaned = clean({"a": ["x"], "b": ["y"], "c": ["z"]}, {**terms(town="city"), "metadata": metadata})
    assert cleaned == {"a": ["x"], "town": ["Y"], "c": ["z"]}


def test_an_authored_block_replaces_the_defaults_and_their_screens():
    config = {**terms(s="ssn"), "standardization": [{"output": "s", "input": "ssn", "steps": UPPER}]}
    assert clean(SHARED_SSN, config)["s"] == SHARED_SSN["ssn"]
    assert clean(SHARED_SSN, terms(s="ssn"))["s"] == [None, None]


def test_a_field_that_the_block_leaves_out_is_only_normalized():
    config = {**terms(ln="last_name"), "standardization": []}
    assert clean({"last_name": [" Di\u0301az Jr.", ""]}, config) == {"ln": [" Díaz Jr.", ""]}


def test_an_authored_input_binds_whatever_its_type_unless_its_role_forbids():
    config = {
        **terms(a="city", b="city", c="city"),
        "metadata": [column("typed", "ssn"), column("sent", "city", "payload")],
        "standardization": [
            {"output": output, "input": name, "steps": UPPER}
            for output, name in [("a", "typed"), ("b", "unlisted"), ("c", "sent")]
        ],
    }
    data = {"typed": ["x"], "unlisted": ["y"], "sent": ["z"]}
    result = sw.plan(data, config).run(data)
    assert result.table.to_pydict() == {"a": ["X"], "b": ["Y"], "sent": ["z"]}
    assert result.summary.notes == ["No linkage column feeds 'c'."]


def test_ssn4_is_derived_only_without_a_block_and_without_its_own_column():
    config = terms(full="ssn", four="ssn4")
    assert clean({"ssn": ["***-**-8924"]}, config) == {"full": [None], "four": ["8924"]}
    assert clean({"ssn": ["***-**-8924"], "ssn4": ["471"]}, config) == {"full": [None], "four": ["0471"]}
    assert clean({"ssn": ["***-**-8924"]}, {**config, "standardization": []}) == {"full": ["***-**-8924"]}


@pytest.mark.parametrize(("deduplicate", "expected"), [(False, "8203"), (True, None)])
def test_deduplicate_extends_the_ssn_screen_to_ssn4(deduplicate, expected):
    assert clean(SHARED_SSN, terms({"deduplicate": deduplicate}, four="ssn4"))["four"] == [expected] * 2


def test_camel_case_is_read_at_every_level():
    steps = [{"function": "parse_date", "params": {"inputFormat": "DD.MM.YYYY"}}]
    config = {
        "linkageTerms": {"linkageFields": [{"name": "bornOn", "type": "date_of_birth"}]},
        "metadata": [{"name": "birthDate", "type": "date_of_birth", "role": "linkage", "isPayload": False}],
        "standardization": [{"output": "bornOn", "input": "birthDate", "steps": steps, "maxPeoplePerValue": 1}],
    }
    assert clean({"birthDate": ["7.3.1984"]}, config) == {"bornOn": ["19840307"]}


def dropping(values):
    return (
        "linkage_terms: {date: 2027-01-15, linkage_fields: [{name: out, type: city}]}\n"
        f"standardization: [{{output: out, input: in, steps: [{{function: null_if, params: {{values: [{values}]}}}}]}}]"
    )


def test_yaml_is_version_1_2():
    words = ["NO", "on", "y", "2027-01-15", "12:30", "1_000", "0b1", "="]
    assert clean({"in": [*words, "kept"]}, dropping(", ".join(words))) == {"out": [None] * len(words) + ["kept"]}


@pytest.mark.parametrize("unquoted", ["00501", "1e3", "0x1F", "true", "null"])
def test_what_yaml_does_not_read_as_text_is_no_text_param(unquoted):
    with pytest.raises(sw.ConfigError, match=r"standardization\[0\].steps: step 1 \(null_if\): values"):
        clean({"in": ["x"]}, dropping(unquoted))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_json_is_read_from_a_file_with_tabs_and_escaped_pairs(tmp_path, encoding):
    config = {**terms(**{"🏠": "city"}), "authentication": {"unread": True}}
    (tmp_path / "alcove.json").write_text(json.dumps(config, indent="\t"), encoding=encoding)
    assert clean({"city": ["ware"]}, tmp_path / "alcove.json") == {"🏠": ["WARE"]}


def test_the_configs_delimiter_is_used(tmp_path):
    (tmp_path / "in.csv").write_text("city:note\nware:a,b\n")
    assert clean(tmp_path / "in.csv", {**terms(c="city"), "csv_delimiter": ":"}) == {"c": ["WARE"], "note": ["a,b"]}


@pytest.mark.parametrize(
    "blocks",
    [
        {"metadata": [column(" First Name ", "first_name"), column("DOB ", "date_of_birth")]},
        {
            "standardization": [
                {"output": "fn", "input": " First Name ", "steps": UPPER},
                {"output": "born", "input": "DOB ", "steps": [{"function": "parse_date"}]},
            ]
        },
    ],
)
def test_a_config_names_a_padded_header_as_the_file_spells_it(tmp_path, blocks):
    path = tmp_path / "in.csv"
    path.write_text(" First Name ,DOB , Note\nann,03/27/1958,x\n")
    config = {**terms(fn="first_name", born="date_of_birth"), **blocks}
    expected = {"fn": ["ANN"], "born": ["19580327"], "Note": ["x"]}
    assert clean(path, config) == clean(path, sw.plan(path, config).to_yaml()) == expected


def test_a_screen_reads_the_authored_field_of_a_padded_header(tmp_path):
    path = tmp_path / "in.csv"
    path.write_text(" first_name ,ssn\nann,1\nANN,1\n")
    block = [{"output": "fn", "input": " first_name "}, {"output": "s", "input": "ssn", "max_people_per_value": 1}]
    assert clean(path, {**terms(fn="first_name", s="ssn"), "standardization": block})["s"] == [None, None]


def test_a_column_that_the_input_lacks_is_named_with_the_nearest():
    with pytest.raises(sw.DataError, match=r"reads 'Town' \(did you mean 'town'\?\), .* the columns are 'town'"):
        clean({"town": ["x"]}, {**terms(c="city"), "metadata": [column("Town", "city")]})


def authored(**entry):
    return {**terms(c="city"), "standardization": [{"output": "c", "input": "city", **entry}]}


def keyed(**key):
    return terms({"linkage_keys": [{"name": "k", "elements": [{"field": "c"}], **key}]}, c="city")


@pytest.mark.parametrize(
    ("config", "parts"),
    [
        (5, ["config must be a path, a mapping or YAML text"]),
        ("absent.yaml", ["absent.yaml", "No such file"]),
        ("- a\n", ["must be a mapping", "linkage_terms"]),
        ("a: 1\nb: [\n", ["line 3", "not valid YAML"]),
        ("# samewise plan, format 2\n", ["format 2", "reads up to 1"]),
        ({}, ["linkage_terms is required"]),
        ({"linkage_term": {}}, ["'linkage_term'", "did you mean 'linkage_terms'"]),
        ({**terms(c="city"), "standardisation": []}, ["'standardisation'", "did you mean 'standardization'"]),
        ({**terms(c="city"), "linkageTerms": {}}, ["linkage_terms", "both snake_case and camelCase"]),
        ({**terms(c="city"), "csv_delimiter": "||"}, ["csv_delimiter:", "one ASCII character", "tab"]),
        (terms(), ["linkage_terms.linkage_fields:", "0 entries", "1 to 256"]),
        (terms(c="town"), ["linkage_terms.linkage_fields[0].type:", "'town'", "city"]),
        (terms({"deduplicate": "yes"}, c="city"), ["linkage_terms.deduplicate:", "true or false"]),
        (terms({"dedupe": True}, c="city"), ["linkage_terms:", "'dedupe'", "deduplicate"]),
        ({**terms(c="city"), "metadata": [column("a", "city", "key")]}, ["metadata[0].role:", "'key'", "linkage"]),
        ({**terms(c="city"), "metadata": [column("a", "city")] * 2}, ["metadata[1].name:", "used twice"]),
        ({**terms(c="city"), "metadata": [{"name": "a"}]}, ["metadata[0]:", "type is required"]),
        (authored(output="d"), ["standardization[0].output:", "'d'", "use c"]),
        (authored(step=[]), ["standardization[0]:", "'step'", "steps"]),
        (authored(max_people_per_value=0), ["standardization[0].max_people_per_value:", "at least 1"]),
        (authored(null_if_last_name={"values": []}), ["null_if_last_name:", "last_names is required"]),
        (authored(steps=[*UPPER, {"function": "x"}]), ["standardization[0].steps: step 2", '"x"', "zip3"]),
        (authored(steps=[{"function": "filter_regex", "params": {"pattern": "(?=a)"}}]), ["step 1", "lookahead"]),
        (keyed(elements=[{"field": "d"}]), ["linkage_keys[0].elements[0].field:", "'d'", "use c"]),
        (keyed(swap=["c", "c"]), ["linkage_keys[0].swap:", "two different elements"]),
        (keyed(condition={"missing_field": "c"}), ["condition.missing_field:", "date_of_birth"]),
    ],
)
def test_a_wrong_config_names_place_cause_and_remedy_before_the_input_is_opened(config, parts):
    with pytest.raises(sw.ConfigError) as caught:
        sw.standardize("absent.csv", config)
    assert [part for part in parts if part not in str(caught.value)] == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"types": {"a": "surname"}}, "unknown type 'surname'"),
        ({"types": ["a"]}, "types must be a mapping"),
        ({"date_format": "%d/%m/%Y"}, "as in DD/MM/YYYY"),
        ({"screens": "no"}, "screens: must be true or false"),
        ({"threads": 1.5}, "threads: must be a whole number"),
    ],
)
def test_a_wrong_option_is_refused_before_the_input_is_opened(options, message):
    with pytest.raises(sw.ConfigError, match=message):
        sw.standardize("absent.csv", **options)


def test_an_unknown_option_is_not_ignored():
    with pytest.raises(TypeError, match="did you mean 'types'"):
        sw.standardize({"city": []}, type={})


@pytest.mark.parametrize(
    ("config", "options", "message"),
    [
        ({**terms(c="city"), "metadata": []}, {"types": {"city": "city"}}, "already types the columns"),
        (authored(), {"date_format": "DD/MM/YYYY"}, "already says how dates are read"),
    ],
)
def test_an_option_cannot_overrule_a_config(config, options, message):
    with pytest.raises(sw.ConfigError, match=message):
        sw.standardize({"city": ["x"]}, config, **options)


@pytest.mark.parametrize("text", ["connection: {token: hunter2, token: hunter3}\n", "connection: {token: 'hunter2\n"])
def test_a_syntax_error_does_not_quote_a_secret(text):
    with pytest.raises(sw.ConfigError, match="line") as caught:
        sw.standardize({"city": []}, text)
    assert "hunter" not in str(caught.value)
    assert caught.value.__suppress_context__


def last_names(**terms):
    keys = [{"name": "k", "elements": [{"field": "ln"}]}]
    return {"linkage_terms": {"linkage_fields": [{"name": "ln", "type": "last_name"}], "linkage_keys": keys, **terms}}


def test_a_mapping_may_hold_the_dates_that_other_yaml_readers_make():
    data, day = [{"lname": "Lee"}], date(2027, 1, 15)
    config = last_names(date=day, legal_agreement={"on": day})
    assert sw.exchange_keys(data, config)["value"].to_pylist() == ["LEE"]
    assert 'date: "2027-01-15"\n  legal_agreement: {"on": "2027-01-15"}\n' in sw.plan(data, config).to_yaml()


@pytest.mark.parametrize("value", [{1}, b"a", float("inf")])
def test_terms_that_could_not_be_saved_are_refused(value):
    with pytest.raises(sw.ConfigError, match="linkage_terms: may hold only"):
        sw.plan([{"lname": "Lee"}], last_names(payload=[value]))


def test_columns_that_give_up_their_names_to_fields_get_different_ones():
    fields = [{"name": "a", "type": "last_name"}, {"name": "a_input", "type": "first_name"}]
    record = {"a": "1", "a_input": "2", "lname": "Lee", "fname": "Al"}
    cleaned = sw.standardize([record], {"linkage_terms": {"linkage_fields": fields}})
    assert cleaned.to_pylist() == [{"a_input_input": "1", "a_input_input_input": "2", "a": "LEE", "a_input": "AL"}]
