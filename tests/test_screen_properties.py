"""Whole files against the oracle: binding, the shared-value screens and the last-name rule."""

from random import Random

import oracle
import pyarrow as pa
import pytest
import samewise as sw
from hypothesis import given
from hypothesis import strategies as st
from strategies import examples, randoms, step

# Generated files are dirty on purpose.
pytestmark = pytest.mark.filterwarnings("ignore")

# Few values, in several spellings, so that they are shared by about as many people as the limits allow.
CELLS = {
    "ssn": ["078-05-1121", "078051121", "287-65-4321", "523 44 4321", "900-12-3456", "***-**-8924", "123-45-6789"],
    "ssn4": ["4321", "1121", "89", "7777"],
    "first_name": ["John", "JOHN ", "Jane", "José", "Jose\u0301", "Ana Maria", "Maria Ana", "John Ana", "Ana", "Baby"],
    "last_name": ["Doe", "doe", "Doe Jr.", "Doe Smith", "Lopez", "Mu\u0308ller", "Müller", "Q"],
    "date_of_birth": ["01/01/1980", "1/1/1980", "05/05/1990", "12/25/1975", "03/04/2001", "01/01/1900", "1990-05-05"],
    "phone_number": ["(202) 555-0123", "12025550123", "202-555-0147", "555-0123"],
    "email_address": ["desk@shelter.org", " Desk@Shelter.ORG", "ana@example.com", "none"],
}
OTHER_DATES = ["1980-01-01", "1990-05-05", "1990-5-5", "1975-12-25", "2001-03-04", "05/05/1990"]
SPLITTABLE = ["ssn", "first_name", "last_name", "date_of_birth", "phone_number", "email_address"]


def column(rng, semantic_type, rows, *, multiple=False):
    pool = rng.choice([CELLS[semantic_type], OTHER_DATES]) if semantic_type == "date_of_birth" else CELLS[semantic_type]
    pool = rng.sample(pool, rng.randint(2, len(pool))) + rng.choice([[], [""], ["", None]])
    if multiple:
        pool += [";".join(rng.choices([cell for cell in pool if cell], k=rng.randint(2, 3))) for _ in range(3)]
    return rng.choices(pool, k=rows)


def table(columns, batch=None):
    whole = pa.table({name: pa.array(cells, pa.string()) for name, cells in columns.items()})
    return pa.Table.from_batches(whole.to_batches(batch), whole.schema)


def standardize(columns, config=None, batch=None, **options):
    options |= {"config": config} if config else {"spec_only": True}
    return sw.standardize(table(columns, batch), **options).to_pydict()


def assert_matches_oracle(columns, config=None, batch=None):
    got, expected = standardize(columns, config, batch), oracle.standardize(columns, config)
    assert list(got) == list(expected)
    assert got == expected


def configuration(fields, *, deduplicate=False, **blocks):
    terms = {
        "version": "1.0.0",
        "date": "2027-01-15",
        "algorithm": "psi",
        "output": {"expects_output": True, "share_with_partner": True},
        "deduplicate": deduplicate,
        "linkage_fields": [{"name": name, "type": semantic_type} for name, semantic_type in fields.items()],
        "linkage_keys": [{"name": "all", "elements": [{"field": name} for name in fields]}],
    }
    return {"connection": {}, "linkage_terms": terms, **blocks}


def some_types(draw):
    """The types of a file's columns, in order. Any may be missing."""
    present = [name for name in CELLS if draw(st.integers(0, 3)) < (1 if name == "ssn4" else 3)]
    return draw(st.permutations(present or ["ssn"]))


@st.composite
def files(draw):
    rng, rows = draw(randoms), draw(st.integers(0, 8) | st.integers(0, 40))
    return {name: column(rng, name, rows) for name in some_types(draw)} | {"notes": [" As is "] * rows}


@st.composite
def transformations(draw, field, semantic_type, source, *, multiple):
    default = oracle.default_steps(semantic_type)
    upper = [step("trim_whitespace"), step("to_upper_case"), step("null_if", value="")]
    choices = [default, default, upper, [], [*default, step("coalesce", default="DOE")]]
    if semantic_type in ("first_name", "last_name"):
        choices.append([*default, step("split_on", delimiter=" ", include_original=draw(st.booleans()))])
    steps = draw(st.sampled_from(choices))
    if multiple:
        steps = [step("split_on", delimiter=";"), *steps]
    entry = {"output": field, "input": source, "steps": steps}
    if draw(st.integers(0, 3)) < (3 if semantic_type in ("ssn", "phone_number", "email_address") else 1):
        entry["max_people_per_value"] = draw(st.integers(1, 6))
    if draw(st.integers(0, 3)) < (3 if semantic_type == "first_name" else 1):
        entry["null_if_last_name"] = {
            "values": draw(st.sampled_from([["JOHN", "JANE"], ["JOSE\u0301", "ANA", "2025550123", "078051121"], []])),
            "last_names": draw(st.sampled_from([["DOE"], ["SMITH", "MU\u0308LLER", "LOPEZ"], ["Doe", ""]])),
        }
    return entry


@st.composite
def configured_files(draw, *, authored):
    """A file and a configuration whose fields all bind. Names and dates need not be fields to be counted."""
    rng, rows, types = draw(randoms), draw(st.integers(0, 8) | st.integers(0, 40)), some_types(draw)
    multiple = {name for name in types if authored and name in SPLITTABLE and draw(st.integers(0, 2)) == 2}
    columns = {f"{name} column": column(rng, name, rows, multiple=name in multiple) for name in types}
    metadata = [{"name": f"{name} column", "type": name, "role": "linkage", "is_payload": False} for name in types]

    sources = {name: name for name in types if draw(st.integers(0, 3)) < 3} or {types[0]: types[0]}
    if "ssn" in types and "ssn4" not in types and draw(st.integers(0, 3)) < 3:
        sources["ssn4"] = "ssn"
    blocks = {"metadata": metadata}
    if authored:
        # A field that is left out keeps its raw value. An `ssn4` read from full SSNs would not bind.
        blocks["standardization"] = [
            draw(transformations(f"{name} field", name, f"{source} column", multiple=source in multiple))
            for name, source in sources.items()
            if name != source or draw(st.integers(0, 4)) < 4
        ]

    # A second column of a type, which is not read because of its role or of its place in the metadata.
    if draw(st.booleans()):
        name, role = draw(st.sampled_from(types)), draw(st.sampled_from(["linkage", "payload", "ignored"]))
        columns = {"decoy": column(rng, name, rows)} | columns
        entry = {"name": "decoy", "type": name, "role": role, "is_payload": role == "payload"}
        metadata.insert(len(metadata) if role == "linkage" else 0, entry)

    fields = {f"{name} field": name for name in sources}
    return columns, configuration(fields, deduplicate=draw(st.booleans()), **blocks)


BATCHES = st.none() | st.integers(1, 7)


@given(files(), BATCHES)
def test_without_a_config(columns, batch):
    assert_matches_oracle(columns, batch=batch)


@given(configured_files(authored=False), BATCHES)
def test_with_default_cleaning(case, batch):
    assert_matches_oracle(*case, batch)


@examples(2.5)
@given(configured_files(authored=True), BATCHES)
def test_with_authored_cleaning(case, batch):
    assert_matches_oracle(*case, batch)


def split_entry(field, source, **rules):
    steps = [step("split_on", delimiter=";"), step("null_if", value="")]
    return {"output": field, "input": source, "steps": steps, **rules}


def sets(rng, pool, rows):
    return [";".join(rng.choices(pool, k=rng.choice([0, 1, 1, 2, 2]))) for _ in range(rows)]


@examples(0.5)
@given(randoms, st.integers(1, 5))
def test_split_values_are_judged_alone_and_split_parts_compared_whole(rng, limit):
    columns = {
        "first_name": sets(rng, ["ANA", "MARIA"], 40),
        "dob": sets(rng, rng.choice([["19800101"], ["19800101", "19900505"]]), 40),
        "phone": sets(rng, "0123456789", 40),
    }
    entries = [
        split_entry("given", "first_name"),
        split_entry("born", "dob"),
        split_entry("tel", "phone", max_people_per_value=limit),
    ]
    fields = {"given": "first_name", "born": "date_of_birth", "tel": "phone_number"}
    assert_matches_oracle(columns, configuration(fields, standardization=entries))


@examples(0.25)
@given(randoms)
def test_any_listed_last_name_removes_only_the_listed_values(rng):
    columns = {
        "first_name": sets(rng, ["JOHN", "JOSÉ", "ANA", "John"], 30),
        "last_name": sets(rng, ["DOE", "MÜLLER", "DOE SMITH", "LOPEZ"], 30),
    }
    rule = {"values": ["JOHN", "JOSE\u0301"], "last_names": ["DOE", "MU\u0308LLER"]}
    # The rule reads last names before their own screen.
    entries = [
        split_entry("given", "first_name", null_if_last_name=rule),
        split_entry("family", "last_name", max_people_per_value=rng.randint(1, 6)),
    ]
    fields = {"given": "first_name", "family": "last_name"}
    assert_matches_oracle(columns, configuration(fields, standardization=entries))


@pytest.mark.parametrize("deduplicate", [False, True])
@pytest.mark.parametrize("header", ["ssn", "untyped"])
@pytest.mark.parametrize("ssn_field", ["none", "unscreened", "screened"])
@examples(0.05)
@given(rng=randoms)
def test_the_ssn_screen_reaches_ssn4_only_under_deduplicate(deduplicate, header, ssn_field, rng):
    numbers = [f"2876543{serial}" for serial in range(10, 20)]
    columns = {"first_name": rng.choices(["Ana", "Bo", "Cy", ""], k=24), header: sets(rng, numbers, 24)}
    fields = {"last four": "ssn4"}
    entries = [{"output": "last four", "input": header, "steps": oracle.default_steps("ssn4_from_ssn")}]
    if ssn_field != "none":
        rules = {"max_people_per_value": rng.randint(1, 2)} if ssn_field == "screened" else {}
        fields["full"] = "ssn"
        entries.append(split_entry("full", header, **rules))
    assert_matches_oracle(columns, configuration(fields, deduplicate=deduplicate, standardization=entries))


PEOPLE = st.tuples(st.sampled_from(["", "Ann", "Bo", "Cy"]), st.sampled_from(["", "1/1/1980", "2/3/1990", "4/5/2001"]))


@given(st.lists(PEOPLE, min_size=1, max_size=12))
def test_a_value_is_kept_at_its_count_of_people_and_dropped_below_it(people):
    count = oracle.count_people([[part] if part else [] for part in person] for person in people)
    names, dates = zip(*people, strict=True)
    columns = {"first_name": names, "dob": dates, "phone": ["2025550123"] * len(people)}
    for limit in range(max(1, count - 1), count + 1):
        entry = {"output": "tel", "input": "phone", "max_people_per_value": limit}
        cleaned = standardize(columns, configuration({"tel": "phone_number"}, standardization=[entry]))
        assert set(cleaned["tel"]) == {"2025550123" if limit == count else None}


@pytest.mark.parametrize(("last", "is_kept"), [(("Ann", "1/1/1980"), True), (("Bo", "1/1/1980"), False)])
def test_the_last_of_many_holders_can_join_two_people_or_add_one(last, is_kept):
    for people in ([("Ann", ""), ("", "1/1/1980")] * 200 + [last], [("Ann", "1/1/1980")] * 400 + [last]):
        names, dates = zip(*people, strict=True)
        cleaned = standardize({"first_name": names, "dob": dates, "ssn": ["287654321"] * len(people)})
        assert set(cleaned["ssn"]) == {"287654321" if is_kept else None}


@pytest.mark.parametrize("threads", [1, 3])
def test_people_are_counted_across_tasks_and_batches(threads):
    rng, rows = Random(threads), 600
    small = {name: rng.choices(CELLS[name], k=rows) for name in ("first_name", "last_name")}
    small["dob"] = rng.choices(["", "01/02/1980", "03/04/1990", "05/06/2001"], k=rows)
    small["ssn"] = [f"287-65-{rng.randint(1, 400):04}" for _ in range(rows)]
    small["phone"] = [f"202-555-{rng.randint(1, 80):04}" for _ in range(rows)]
    # Repeating a record adds no person, so the oracle needs only the small file. Keeping the repeats together puts
    # the holders of a value far apart.
    order = sorted([*range(rows), *rng.choices(range(rows), k=70_000)])

    def repeated(columns):
        return {name: [cells[row] for row in order] for name, cells in columns.items()}

    got = standardize(repeated(small), batch=50_000, threads=threads)
    expected = repeated(oracle.standardize(small))
    assert [name for name in expected if got[name] != expected[name]] == []
