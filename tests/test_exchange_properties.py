"""Exchange keys against the oracle, and a handoff against the raw file, on seeded random input."""

import csv
import tempfile
from collections import Counter
from pathlib import Path

import oracle
import pyarrow as pa
import pytest
import samewise as sw
import strategies
from exchanging import TYPES, config, element, key, terms, triples
from hypothesis import assume, given
from hypothesis import strategies as st
from oracle import keys as oracle_keys
from samewise.exchange.handoff import handoff
from samewise.exchange.keys import build_keys, count_buildable, coverage
from samewise.exchange.terms import terms_of, verdicts
from strategies import examples, randoms, step

ROWS = 40
DATE_KINDS = list(oracle_keys.DATE_WIDTHS)
STEPS = strategies.any_step(["ANN", "A"]).filter(lambda it: it.get("params", {}).get("output_format") != "")
SHORTENED = st.builds(lambda length: [step("substring", start=1, length=length)], st.integers(1, 6))


@st.composite
def elements(draw):
    field, transform = draw(st.sampled_from(list(TYPES))), draw(st.lists(STEPS, max_size=2))
    kinds = ["transpositions", "edit_distances", *(DATE_KINDS if field == "dob" else [])]
    fuzzy = draw(st.sampled_from([None, None, None, *kinds]))
    if fuzzy:
        transform = [] if fuzzy in DATE_KINDS else transform + draw(SHORTENED)
    return element(field, *transform, fuzzy=fuzzy)


@st.composite
def keys(draw, name):
    drawn = draw(st.lists(elements(), min_size=1, max_size=3))
    swap = {}
    if draw(st.booleans()) and drawn[0].get("generate_fuzzy_comparisons") not in DATE_KINDS:
        drawn.append({**drawn[0], "field": draw(st.sampled_from(list(TYPES)))})
        swap = {"swap": draw(st.permutations(["0", str(len(drawn) - 1)]))}
    made = key(*({**it, "name": str(at)} for at, it in enumerate(drawn)), name=name, **swap)
    assume(oracle_keys.width(made) <= 1024)
    return made


TERMS = st.builds(terms, keys("a"), keys("b"), keys("c"))


def eight_digits(rng):
    year = rng.choice([0, 1900, 1984, 1999, 2000, 9999])
    return f"{year:04}{rng.choice([1, 1, 2, 3, 12, 13]):02}{rng.choice([0, 1, 1, 2, 12, 28, 29, 31]):02}"


def cleaned_column(rng, name, is_set):
    """Values as any pipeline could leave them, in two chunks."""
    pool = [eight_digits(rng) for _ in range(ROWS)] if name == "dob" else strategies.values(rng, ROWS, hostile=True)

    def cell():
        return list(dict.fromkeys(rng.sample(pool, rng.choice([1, 1, 2, 3, 9])))) if is_set else rng.choice(pool)

    cells = pa.array([cell() if rng.random() < 0.9 else None for _ in range(ROWS)])
    cut = rng.randrange(ROWS)
    return pa.chunked_array([cells[:cut], cells[cut:]])


def expected_strings(agreed, values, receiver):
    types = {field["name"]: field["type"] for field in agreed["linkage_fields"]}
    read = {it["field"] for each in agreed["linkage_keys"] for it in each["elements"]}
    splits = any(pa.types.is_list(values[name].type) for name in read)
    return [
        (row, each["name"], string)
        for row, record in enumerate(pa.table(values).to_pylist())
        for each in agreed["linkage_keys"]
        for string in oracle_keys.key_strings(each, types, record, receiver, splits)
    ]


def check_against_oracle(agreed, values, receiver):
    try:
        expected = expected_strings(agreed, values, receiver)
    except oracle_keys.RefusedError:
        with pytest.raises(sw.DataError):
            build_keys(agreed, values, receiver=receiver)
        return
    assert triples(build_keys(agreed, values, receiver=receiver)) == expected
    if not receiver:
        built = [name for _, name in {(row, name) for row, name, _ in expected}]
        by_key = {it["name"]: built.count(it["name"]) for it in agreed["linkage_keys"]}
        assert coverage(agreed, values) == (by_key, len({row for row, _, _ in expected}))


@examples(1)
@given(TERMS, randoms, st.booleans())
def test_authored_keys_agree_with_the_oracle(agreed, rng, receiver):
    values = {name: cleaned_column(rng, name, is_set=rng.random() < 0.2) for name in TYPES}
    check_against_oracle(agreed, values, receiver)


def dirty_people(rng, rows):
    kinds = ["ssn", "first_name", "last_name", "date_of_birth", "phone_number", "email_address", "zip_code", "state"]
    kinds = [kind for kind in [*kinds, "county", "street_number", "city"] if rng.random() < 0.9 or kind in kinds[:2]]
    columns = {kind: strategies.values(rng, rows, hostile=rng.random() < 0.3, semantic_type=kind) for kind in kinds}
    return {"id": [f"R{row}" for row in range(rows)], **columns}


@examples(0.1)
@given(randoms, st.booleans())
def test_built_in_keys_agree_with_the_oracle(rng, receiver):
    data = dirty_people(rng, ROWS)
    plan = sw.plan(data)
    (agreed, bound), cleaned = terms_of(plan), plan.apply(data)
    check_against_oracle(agreed, {name: cleaned[field.name] for name, field in bound.items()}, receiver)


def test_threads_and_tasks_change_nothing():
    names = pa.chunked_array([[f"N{row % 700} X" if row % 7 else None for row in range(35_000)]] * 2)
    parts = [key(element("ln", step("substring", start=1, length=size)), name=str(size)) for size in range(1, 9)]
    agreed = terms(key(element("ln", step("split_on", delimiter=" "))), *parts)
    built = build_keys(agreed, {"ln": names}, threads=1)
    assert built == build_keys(agreed, {"ln": names}, threads=3)
    assert triples(built[-10:-8]) == [(69_999, "k", "N699"), (69_999, "k", "X")]
    assert set(count_buildable(agreed, {"ln": names}, threads=3).values()) == {60_000}


def test_remembered_values_are_counted_as_they_are_built():
    names = pa.chunked_array([[f"{row * 7919 % 30_011}{'N' * (row % 3 * 6)}" for row in range(70_001)]])
    digits = [key(element("ln", step("filter_regex", pattern=f"^{it}|{it}N")), name=it) for it in "123"]
    built = build_keys(terms(*digits), {"ln": names})
    expected = Counter(built["key"].to_pylist()), len(built["row"].unique())
    assert coverage(terms(*digits), {"ln": names}, threads=2) == expected


def keys_after_handoff(plan, data, receiver, *, through_yaml=True):
    """Read the two files back as plainly as the reference does: every cell is text, and an empty one is `""`."""
    with tempfile.TemporaryDirectory() as folder:
        handed = handoff(plan, data)
        beside = handed.write(Path(folder, "out.csv"))
        with Path(folder, "out.csv").open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        cells = dict(zip(header, map(list, zip(*rows, strict=True)), strict=True))
        return sw.exchange_keys(cells, beside if through_yaml else handed.config, receiver)


@examples(0.25)
@given(randoms, st.booleans())
def test_a_handoff_under_the_default_terms_gives_the_raw_files_keys(rng, receiver):
    data = dirty_people(rng, ROWS)
    # These terms are long and hardly vary, and reading them as YAML each time would be most of this test.
    handed = keys_after_handoff(sw.plan(data), data, receiver, through_yaml=False)
    assert handed == sw.exchange_keys(data, receiver=receiver)


@examples(0.5)
@given(TERMS, st.lists(STEPS, max_size=3), st.lists(STEPS, max_size=3), randoms, st.booleans())
def test_a_handoff_under_authored_terms_gives_the_raw_files_keys(agreed, first, last, rng, receiver):
    assume("dead" not in verdicts(agreed, TYPES).values())
    data = {name: strategies.values(rng, ROWS, hostile=rng.random() < 0.3) for name in ("fn", "ln")}
    data["dob"] = [eight_digits(rng) for _ in range(ROWS)]
    authored = config(agreed, fn=first, ln=last, dob=oracle.default_steps("date_of_birth", "YYYYMMDD"))
    authored["standardization"][0]["max_people_per_value"] = 1
    expected = sw.exchange_keys(data, authored, receiver)
    try:
        assert keys_after_handoff(sw.plan(data, authored), data, receiver) == expected
    except sw.DataError as refusal:
        assume("NFC" not in str(refusal))
        raise
