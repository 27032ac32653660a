"""Compiled pipelines and inference against the oracle, on generated input."""

from itertools import pairwise
from random import Random

import oracle
import pyarrow as pa
import pytest
import samewise as sw
import strategies
from hypothesis import given
from hypothesis import strategies as st
from oracle import data
from oracle.pipeline import DATE_FORMATS, has_split
from strategies import edited_cases, examples, random_cases, randoms, step

ROWS_PER_TASK = 32_768
ALPHABETS = pytest.mark.parametrize("hostile", [False, True], ids=["ascii", "unicode"])


def assert_same(steps, inputs, got, expected):
    """Fails with the shortest input that came out wrong, which is easier to read than two long lists."""
    wrong = [row for row in zip(inputs, got, expected, strict=True) if row[1] != row[2]]
    if wrong:
        value, ours, theirs = min(wrong, key=lambda row: len(row[0] or ""))
        pytest.fail(f"{value!a} gave {ours!a}, not {theirs!a} ({len(wrong)} wrong of {len(inputs)}) under {steps!a}")


def assert_matches_oracle(steps, inputs):
    pipeline = sw.Pipeline(steps)
    singly = [oracle.run(steps, value) for value in inputs]
    column = oracle.run_column(steps, inputs) if has_split(steps) else singly
    assert_same(steps, inputs, pipeline.apply(pa.array(inputs, pa.string())).to_pylist(), column)
    assert_same(steps, inputs, [pipeline(value) for value in inputs], singly)
    # The same values in the opposite order, so that another of each shape is the first to reach a cache.
    assert_same(steps, inputs, sw.Pipeline(steps).apply(inputs[::-1])[::-1], column)


@ALPHABETS
@pytest.mark.parametrize("name", data.DEFAULTS)
@examples(0.04)
@given(rng=randoms)
def test_default_pipelines(name, hostile, rng):
    layout = rng.choice(DATE_FORMATS)
    assert_matches_oracle(
        oracle.default_steps(name, layout), strategies.values(rng, 400, hostile=hostile, semantic_type=name)
    )


@ALPHABETS
@pytest.mark.parametrize("name", data.DEFAULTS)
def test_default_pipelines_on_long_values(name, hostile):
    seeds = strategies.values(Random(name), 12, hostile=hostile, semantic_type=name)
    long = [
        value
        for seed in seeds
        for length in (127, 256, 257, 1100)
        for value in (seed.center(length), seed.rjust(length, "-"), (seed * length)[:length])
    ]
    assert_matches_oracle(oracle.default_steps(name), long)


@pytest.mark.parametrize("function", strategies.CHARACTER_STEPS + strategies.WORD_STEPS)
def test_a_step_on_every_character(function):
    alphabet = sorted(set("".join(strategies.ASCII + strategies.HOSTILE)))
    frames = ["{0}", "a{0}", "{0}{0}B", "AΣ{0}", "Mr{0}N{0}Oak{0}St{0}Jr", "Dr.{0}"]
    assert_matches_oracle([step(function)], [frame.format(char) for frame in frames for char in alphabet])


@ALPHABETS
@examples(2)
@given(draws=st.data())
def test_random_pipelines(hostile, draws):
    assert_matches_oracle(*draws.draw(random_cases(120, hostile=hostile)))


@ALPHABETS
@given(draws=st.data())
def test_edited_default_pipelines(hostile, draws):
    assert_matches_oracle(*draws.draw(edited_cases(150, hostile=hostile)))


@examples(0.5)
@given(random_cases(20, hostile=True) | edited_cases(20, hostile=True))
def test_explain_gives_the_value_after_each_step(case):
    steps, inputs = case
    pipeline, functions = sw.Pipeline(steps), [entry["function"] for entry in steps]
    got = [[tuple(stage) for stage in pipeline.explain(value)] for value in inputs]
    expected = [list(zip(functions, oracle.trace(steps, value), strict=True)) for value in inputs]
    assert_same(steps, inputs, got, expected)


def chunked(cells, rng, build):
    cuts = sorted(rng.choices(range(len(cells) + 1), k=rng.randint(0, 6)))
    return pa.chunked_array([build(cells[start:end]) for start, end in pairwise([0, *cuts, len(cells)])])


def sliced(cells, rng, build):
    # The hidden neighbours are not ASCII, and the offset is seldom a whole byte of the validity bitmap.
    before = rng.choices(["é", None, "hidden before the slice"], k=rng.randint(1, 11))
    return build([*before, *cells, "\u0301"]).slice(len(before), len(cells))


def whole(cells, rng, build):
    return build(cells)


def masked(cells):
    """Nulls whose slots hold bytes, as Arrow allows."""
    filled = pa.array(["ß 123-45-6788" if cell is None else cell for cell in cells], pa.string())
    validity = pa.array([cell is not None for cell in cells], pa.bool_()).buffers()[1]
    return pa.Array.from_buffers(pa.string(), len(cells), [validity, *filled.buffers()[1:]])


KINDS = {
    "string": lambda cells: pa.array(cells, pa.string()),
    "large_string": lambda cells: pa.array(cells, pa.large_string()),
    "string_view": lambda cells: pa.array(cells, pa.string_view()),
    "dictionary": lambda cells: pa.array(cells, pa.string()).dictionary_encode(),
    "dictionary_with_null": lambda cells: pa.array(cells, pa.string()).dictionary_encode(null_encoding="encode"),
    "large_dictionary": lambda cells: (
        pa.array(cells, pa.large_string()).dictionary_encode().cast(pa.dictionary(pa.uint16(), pa.large_string()))
    ),
    "masked": masked,
}


@examples(0.4)
@given(st.booleans().flatmap(lambda h: random_cases(70, hostile=h) | edited_cases(70, hostile=h)), randoms)
def test_every_kind_of_array_gives_the_same_output(case, rng):
    steps, inputs = case
    cells = rng.choices([*inputs, *[None] * rng.choice([0, 10])], k=rng.choice([0, 1, 8, 65, 150, 150]))
    pipeline, expected = sw.Pipeline(steps), oracle.run_column(steps, cells)
    assert_same(steps, cells, pipeline.apply(cells), expected)
    for kind, build in KINDS.items():
        for layout in (whole, sliced, chunked):
            got = pipeline.apply(layout(cells, rng, build), threads=rng.randint(1, 3))
            got.validate(full=True)
            assert pa.types.is_list(got.type) == has_split(steps)
            assert_same((kind, layout.__name__, steps), cells, got.to_pylist(), expected)


@examples(0.3)
@given(random_cases(100, hostile=True) | edited_cases(100, hostile=True), st.integers(1, 40))
def test_any_batch_size_gives_the_same_output(case, size):
    steps, inputs = case
    pipeline, column = sw.Pipeline(steps), pa.array(inputs)
    batches = [pipeline.apply(column.slice(start, size)).to_pylist() for start in range(0, len(inputs), size)]
    assert_same(steps, inputs, [cell for batch in batches for cell in batch], oracle.run_column(steps, inputs))


@pytest.mark.parametrize(
    ("name", "added"),
    [
        ("ssn", []),
        ("date_of_birth", []),
        ("last_name", [step("split_on", delimiter=" ", include_original=True), step("coalesce", default="?")]),
    ],
)
def test_a_column_longer_than_a_task_on_any_number_of_threads(name, added):
    rng, steps = Random(name), oracle.default_steps(name) + added
    plain = strategies.values(rng, 3000, hostile=False, semantic_type=name)
    hostile = [None, *strategies.values(rng, 1000, hostile=True, semantic_type=name)]
    results = dict(zip(plain + hostile, oracle.run_column(steps, plain + hostile), strict=True))
    # One task sees only ASCII and no null, the next sees everything, and the last is short.
    cells = rng.choices(plain, k=ROWS_PER_TASK) + rng.choices(plain + hostile, k=ROWS_PER_TASK + 77)
    expected, pipeline = [results[cell] for cell in cells], sw.Pipeline(steps)
    for kind, layout, threads in [
        ("string", whole, 1),
        ("string", sliced, 2),
        ("large_string", chunked, 3),
        ("string_view", sliced, 4),
        ("dictionary", whole, 2),
    ]:
        got = pipeline.apply(layout(cells, rng, KINDS[kind]), threads=threads)
        assert_same((kind, threads, steps), cells, got.to_pylist(), expected)


@pytest.mark.parametrize("rows", [1000, 2501], ids=["side by side", "remembered"])
@pytest.mark.parametrize(
    "steps",
    [
        oracle.default_steps("email_address"),
        [step("replace_regex", pattern="[ab]", replacement="~"), step("to_upper_case"), step("null_if", value="")],
        [step("trim_whitespace"), step("null_if", value=""), step("coalesce", default="a default that is not short")],
    ],
    ids=["email", "shifts", "coalesce"],
)
def test_cells_of_every_length_in_every_kind_of_array(steps, rows):
    rng = Random(rows)
    texts = [("Ab@c.Z{`[" * 8)[:length] for length in range(70)]
    pool = [None] * 20 + [form.format(text) for text in texts for form in ("{}", "{}", "{} ", "{}é")]
    cells = rng.choices(pool, k=rows)
    expected = oracle.run_column(steps, cells)
    for kind, build in KINDS.items():
        for layout in (sliced, chunked):
            got = sw.Pipeline(steps).apply(layout(cells, rng, build))
            assert_same((kind, layout.__name__), cells, got.to_pylist(), expected)


@given(st.lists(st.sampled_from(DATE_FORMATS), min_size=1, max_size=3), st.integers(0, 12), randoms)
def test_date_format_vote(layouts, count, rng):
    cells = [strategies.date(rng, rng.choice(layouts)) for _ in range(count)]
    cells = [strategies.damage(rng, cell, strategies.HOSTILE) if rng.random() < 0.2 else cell for cell in cells]
    cells += rng.choices([None, "", " ", "noise", "1/2/199"], k=rng.randint(0, 4))
    rng.shuffle(cells)
    assert sw.infer_date_format(cells) == oracle.infer_date_format(cells)


@pytest.mark.parametrize("filler", [None, "", " \ufeff", "\x85", "\x1c", "é", "noise", "01/02/1990"])
@pytest.mark.parametrize("count", [999, 1000])
def test_date_format_vote_reads_a_thousand_values(filler, count):
    cells = [filler] * count + ["25/12/1990", "1990-12-25", "1990-12-26"]
    assert sw.infer_date_format(cells) == oracle.infer_date_format(cells)


HEADER_WORDS = st.one_of(
    st.sampled_from([name for names in data.COLUMN_NAMES.values() for name in names]),
    st.sampled_from(["ssn", "ss", "first", "name", "zip", "5", "street", "tel", "dob", "Date of Birth", "wor\u212a"]),
    st.sampled_from(["id", "ID", "Client", "Personal", "mrn", "case", "Record", "yes", "Casi", "é", "İ", "²"]),
    st.sampled_from(["No", "no", "number", "Number", "#", "num"]),
)
HEADER_MARKS = st.sampled_from(["", "", "", " ", "_", "-", ".", " _", "\xa0", "\ufeff", "(", ":", "/", "\u0301", "–"])
HEADERS = st.builds(
    lambda case, text: case(text),
    st.sampled_from([str, str, str.upper, str.title]),
    strategies.joined(HEADER_MARKS, strategies.runs_of(strategies.joined(HEADER_WORDS, HEADER_MARKS), 3)),
)


@examples(2)
@given(st.lists(HEADERS, max_size=8, unique=True))
def test_column_name_inference(headers):
    for mode in ("declared", "direct"):
        assert sw.infer_metadata(headers, mode=mode) == oracle.infer_metadata(headers, mode)
