"""Generated values, patterns and pipelines.

Hypothesis draws the pipelines, so that a failing one shrinks. A pipeline needs hundreds of values, more than
Hypothesis can draw quickly, so those come from a `random.Random` whose seed it draws.
"""

import string
from random import Random

import oracle
from hypothesis import settings
from hypothesis import strategies as st
from oracle import data, patterns
from oracle.pipeline import DATE_FORMATS, members, run_step
from oracle.steps import LETTERS, SEPARATORS
from oracle.text import JS_SPACE, nfc

randoms = st.integers(0, 2**32).map(Random)


def examples(share):
    """Settings that run a multiple of the suite's number of examples."""
    return settings(max_examples=max(1, round(share * settings().max_examples)))


def step(function, **params):
    return {"function": function, "params": params} if params else {"function": function}


# Values

ASCII = [string.ascii_letters, string.digits, string.punctuation, "   \t\n\v\f\r", "".join(map(chr, range(128)))]
# Each of these has the same normalization, case and category in Unicode 14 and 17.
HOSTILE = [
    JS_SPACE + "\x85\x1c\x1f\u180e\u200b\u200d\xad",
    SEPARATORS + "“”…·",
    "".join(LETTERS) + "ǿǢǽĦħ",
    "".join(map(chr, range(0xA1, 0x180))),
    "ßſıİŉǰǅǆﬁﬅΐΰᾳᾈΣσςµ",  # case changes their length, or depends on context, or makes them ASCII
    "\u212a\u212b\u2126\u037e\u1fef\u2000\u0340\u0344\u0958\ufb2c\U0001d15e\U0002f800",  # NFC changes them
    "\u0300\u0301\u0307\u0308\u030a\u0323\u0327\u0338\u0345\u034f\u036f\u0483\u05b0\u1ab0\u20d7\u3099",  # marks
    "\u1100\u1161\u11a8가각かが",  # letters that compose
    "йЁжΆαệṩ≠≮中א",
    "٣５²½Ⅳ①Ａａ",
    "😀𝐀𝟗𐐀𐐨\U0010ffff\uffff\ufffd\ud7ff\ue000\x80\u07ff\u0800",  # the edges of UTF-8 and UTF-16
]
COMMON = "aabbcksABCKS00119  --._@"

AFFIXES = [word + end for word in data.TITLES + data.SUFFIXES for end in ("", "", ".", ",", ".,", ",.")]
DIRECTIONALS = [form for row in data.DIRECTIONALS for form in row]
STREET_SUFFIXES = [form for row in data.STREET_SUFFIXES for cell in row for form in cell.split(", ")]
STATES = [form for row in data.STATES for cell in row for form in cell.split(", ")]
NAMES = ["Ann", "John", "Doe", "O'Brien", "Smith-Jones", "Ashcraft", "Pfister", "Q", "Baby", "Dr.Lee", ".", ","]
UNITS = ["Apt", "Apartment", "Suite", "Fl", "Rear", "PH", "Basement", "Upper", "No", "Number", "#", "4", "12B", "N/A"]
PLACES = ["County", "County of", "Main", "Oak", "St.", "Miami-Dade", "5th", "0042", "Unknown"]


def sample_inputs():
    by_type = {name: [] for name in data.DEFAULTS}
    for case in data.vectors("spec-examples.jsonl") + data.vectors("default-pipelines.jsonl"):
        if case["input"].isascii():
            by_type[case["type"]].append(case["input"])
    for name, default in data.DEFAULTS.items():
        by_type[name] += [value for entry in default["steps"] for value in entry.get("params", {}).get("values", [])]
    return by_type


SAMPLES = sample_inputs()


def noise(rng):
    alphabet = rng.choice([COMMON, COMMON, COMMON, "ab", "019-", *ASCII])
    return "".join(rng.choices(alphabet, k=rng.choice([0, 1, 1, 2, 2, 3, 4, 5, 6, 7, 9, 12])))


def digits(rng):
    alphabet = rng.choice([string.digits, string.digits, "0000001", "9999998", "0169"])
    layout = rng.choice(["###-##-####", "(###) ###-####", "1##########", "#####-####", "***-**-####", None, None])
    return "".join(rng.choice(alphabet) if char == "#" else char for char in layout or "#" * rng.randint(1, 12))


def date(rng, layout=None):
    year = rng.choice([0, 1899, 1900, 1901, 1968, 1969, 2000, 2100, 9999, *rng.sample(range(1900, 2030), 9)])
    month, day = rng.choice([1, 2, rng.randint(0, 13)]), rng.choice([1, 29, 31, *rng.sample(range(33), 3)])
    width = rng.choice([1, 2, 2])
    text = (layout or rng.choice(DATE_FORMATS)).replace("YYYY", f"{year:04}").replace("YY", f"{year % 100:02}")
    return text.replace("MM", f"{month:0{width}}").replace("DD", f"{day:0{width}}")


def phrase(rng, *vocabularies):
    case = rng.choice([str, str.upper, str.lower, str.title])
    parts = [rng.choice(rng.choice(vocabularies)) for _ in range(rng.randint(1, 5))]
    return case(rng.choice([" ", " ", " ", " ", "  ", "-", ".", ""]).join(parts))


def name(rng):
    return phrase(rng, NAMES, AFFIXES)


def street(rng):
    return phrase(rng, DIRECTIONALS, DIRECTIONALS, STREET_SUFFIXES, PLACES)


def unit(rng):
    return phrase(rng, UNITS)


def state(rng):
    return rng.choice([str, str.lower])(rng.choice(STATES))


def email(rng):
    return f"{noise(rng)}@{noise(rng)}.org"


MAKERS = {
    "first_name": name,
    "last_name": name,
    "date_of_birth": date,
    "email_address": email,
    "street_name": street,
    "city": street,
    "county": street,
    "unit": unit,
    "state": state,
}


def sibling(rng, value):
    """A value of the same shape with a few other letters or digits, which a cache by shape must not confuse with it."""
    chars = list(value)
    for position in rng.sample(range(len(chars)), min(len(chars), rng.choice([1, 1, 2, 20]))):
        for alphabet in (string.digits, string.ascii_lowercase, string.ascii_uppercase):
            if chars[position] in alphabet:
                chars[position] = rng.choice(alphabet)
    return "".join(chars)


def damage(rng, value, alphabets):
    for _ in range(rng.choice([1, 1, 2, 4])):
        position = rng.choice([0, len(value), rng.randint(0, len(value)), rng.randint(0, len(value))])
        value = value[:position] + rng.choice(rng.choice(alphabets)) + value[position + rng.randint(0, 1) :]
    return value


def stretch(rng, value):
    """A value near one of the lengths at which inline strings, words and vectors fill up."""
    length = rng.choice([8, 12, 16, 24, 32, 64]) + rng.randint(-1, 1)
    return rng.choice([value.rjust(length), value.ljust(length), value.rjust(length, "0"), (value * length)[:length]])


def values(rng, count, *, hostile, semantic_type=None):
    """Dirty values of one type, or of all. Many are near copies of earlier ones."""
    out = []
    while len(out) < count:
        if out and rng.random() < 0.3:
            value = sibling(rng, rng.choice(out))
        elif semantic_type:
            value = rng.choice([rng.choice(SAMPLES[semantic_type]), MAKERS.get(semantic_type, digits)(rng)])
        else:
            value = rng.choice([noise, noise, noise, noise, digits, digits, date, name, street, state, email])(rng)
        if rng.random() < 0.2:
            value = damage(rng, value, ASCII)
        if rng.random() < 0.05:
            value = stretch(rng, value)
        if hostile and rng.random() < 0.5:
            value = damage(rng, value, HOSTILE)
        out.append(value)
    return out


# Patterns, within the subset that the oracle translates

LITERALS = st.sampled_from([*"abcksABK019 -_@", r"\.", r"\n", "é", "ß", "σ", r"\x{301}", r"\x{1F600}"])
NAMED = [r"\d", r"\D", r"\w", r"\W", r"\s", r"\S", r"\pL", r"\PL", r"\p{Lu}", r"\p{Nd}", r"\p{Mn}"]
RANGES = ["0-9", "1-9", "0-5", "a-z", "A-Z", "a-c", r"\x00-\x7f", r"\x{e0}-\x{17f}", r"\x{2010}-\x{2015}"]
POSIX = ["[:alpha:]", "[:punct:]", "[:space:]", "[:^alnum:]", "[:upper:]"]
BRACKETS = st.builds(
    lambda negated, items: f"[{negated}{''.join(items)}]",
    st.sampled_from(["", "^"]),
    st.lists(st.sampled_from([*RANGES, *"ak0 .@é", r"\-", *NAMED, *POSIX]), min_size=1, max_size=3),
)
CLASSES = st.one_of(st.sampled_from([".", "[0-9]", "[^0-9]", "[A-Z]", "[a-z]", *NAMED]), BRACKETS)
ATOMS = st.one_of(CLASSES, LITERALS)
ASSERTIONS = st.sampled_from(["^", "$", r"\b", r"\b", r"\B", r"\A", r"\z"])
REPEATS = st.sampled_from(["", "", "", "", "+", "*", "?", "{2}", "{1,3}", "{0,2}", "{2,}", "+?", "*?", "??"])
FLAGS = st.sampled_from([""] * 8 + ["(?i)", "(?i)", "(?s)", "(?m)", "(?U)"])


def joined(*parts):
    return st.tuples(*(st.just(part) if isinstance(part, str) else part for part in parts)).map("".join)


def runs_of(part, most, separator=""):
    return st.lists(part, min_size=1, max_size=most).map(separator.join)


PIECES = joined(ATOMS, REPEATS)
OPENINGS = st.sampled_from(["(", "(", "(", "(?:", "(?i:"])
GROUPS = st.one_of(
    joined(OPENINGS, runs_of(runs_of(PIECES | ASSERTIONS, 2), 2, "|"), st.sampled_from([")", ")", ")?"])),
    # Only a group of fixed, non-zero width repeats: others are outside the subset or make the oracle backtrack.
    joined(OPENINGS, runs_of(ATOMS, 2), ")", REPEATS),
)
BRANCHES = joined(
    st.sampled_from(["", "", "", "^", r"\b"]),
    runs_of(st.one_of(PIECES, GROUPS), 3),
    st.sampled_from(["", "", "", "$", r"\b", r"\B"]),
)
FAMILIAR = st.sampled_from(
    [
        *(entry["params"]["pattern"] for default in data.DEFAULTS.values() for entry in default["steps"]
          if "pattern" in entry.get("params", {})),
        r"^(\d{3})-?(\d\d)-?(\d+)$",
        r"^(\w+)\W+(?P<n>\w+)",
        r"(?<n>[A-Za-z])(\d)?",
        r"^(.)(.*)(.)$",
        r"^\s+|\s+$",
        r"^0+",
        r"^.{3}",
        r"^.{0,8}$",
        r"(a)|(b)|\d",
        "",
    ]
)  # fmt: skip
PATTERNS = st.one_of(
    joined(FLAGS, PIECES),
    FAMILIAR,
    # Every unbounded repeat multiplies the oracle's backtracking by the length of the value.
    joined(FLAGS, runs_of(BRANCHES, 2, "|")).filter(lambda text: sum(map(text.count, ["*", "+", ",}"])) <= 3),
)
TEXTS = st.sampled_from(["", " ", "0", "x", "K", "-", "ab", "00", "é", "e\u0301", "\u0301", "ß", "😀"])
REFERENCES = st.sampled_from(["$1", "$1", "$2", "$3", "$&", "$$", "$`", "$'", "$0", "$01", "$10", "$<n>", "$<", "$"])
TEMPLATES = runs_of(TEXTS | REFERENCES, 3)
DELIMITERS = st.one_of(st.sampled_from([" ", "-", r"\W+", r"\b", "[,;.]", "0"]), PATTERNS).filter(
    lambda delimiter: not patterns.search(delimiter, "")
)


# Pipelines

CHARACTER_STEPS = [
    "trim_whitespace",
    "squash_spaces",
    "remove_non_ascii",
    "remove_punctuation",
    "remove_dashes",
    "replace_separators_with_spaces",
    "to_upper_case",
    "to_lower_case",
    "remove_accents",
]
WORD_STEPS = ["remove_affixes", "usps_street_name", "phonetic", "state_code", "zip3"]
INPUT_FORMATS = [*DATE_FORMATS, "MMDDYY", "YYMMDD", "DDMMYYYY", "MM/DD", "YYY-MM-DD", "DD/DD/YYYY", "MM.DD.YYYY"]
OUTPUT_FORMATS = ["YYYYMMDD", "YYYY-MM-DD", "DD MM", "YY/MMM", "YYYYYYYY", "é DD", ""]


def steps_of(function, **params):
    return st.builds(step, st.just(function), **params)


FIXED_STEPS = [
    st.sampled_from(CHARACTER_STEPS).map(step),
    st.sampled_from(CHARACTER_STEPS).map(step),
    st.sampled_from(WORD_STEPS).map(step),
    steps_of("replace_regex", pattern=joined(CLASSES, st.sampled_from(["", "", "+"])), replacement=TEXTS),
    steps_of("replace_regex", pattern=PATTERNS, replacement=TEMPLATES),
    steps_of("filter_regex", pattern=PATTERNS),
    steps_of("extract_regex", pattern=PATTERNS),
    steps_of("substring", start=st.integers(-6, 6), length=st.integers(-4, 12)),
    steps_of("pad_left", length=st.integers(1, 20), char=st.sampled_from([*"000 xA-é\u0301\u212a", "e\u0301"])),
    steps_of("split_on", delimiter=DELIMITERS, include_original=st.booleans()),
    steps_of("coalesce", default=TEXTS | st.just(" Mr. n/a 12 ")) | st.just(step("coalesce")),
    steps_of("parse_date", input_format=st.sampled_from(INPUT_FORMATS), output_format=st.sampled_from(OUTPUT_FORMATS)),
]


@st.composite
def any_step(draw, reaching):
    """A step. A `null_if` lists some of the values `reaching` it, since it would otherwise never fire."""
    choice = draw(st.integers(0, len(FIXED_STEPS)))
    if choice < len(FIXED_STEPS):
        return draw(FIXED_STEPS[choice])
    listed = draw(st.lists(st.sampled_from(["", *reaching]), min_size=1, max_size=5))
    return step("null_if", value=listed[0]) if len(listed) == 1 else step("null_if", values=listed)


@st.composite
def random_cases(draw, count, *, hostile):
    """Random steps, and values to run through them."""
    inputs = values(draw(randoms), count, hostile=hostile)
    steps, current = [], [nfc(value) for value in inputs]
    for _ in range(draw(st.integers(1, 10))):
        reaching = [member for value in current for member in members(value)]
        if max(map(len, reaching), default=0) > 150 or len(reaching) > 20 * count:
            break
        candidate = draw(any_step(reaching))
        results = [run_step(candidate, value) for value in current]
        # A step that drops everything would hide any fault in the others, so it is seldom kept.
        if any(results) or draw(st.integers(0, 9)) == 9:
            steps.append(candidate)
            current = results
    return steps, inputs


@st.composite
def edited_cases(draw, count, *, hostile):
    """A default pipeline with steps removed, moved or added, and values of its type."""
    semantic_type = draw(st.sampled_from(list(data.DEFAULTS)))
    steps = oracle.default_steps(semantic_type)
    inputs = values(draw(randoms), count, hostile=hostile, semantic_type=semantic_type)
    for _ in range(draw(st.integers(0, min(2, len(steps))))):
        removed = steps.pop(draw(st.integers(0, len(steps) - 1)))
        if draw(st.booleans()):
            steps.insert(draw(st.integers(0, len(steps))), removed)
    if draw(st.booleans()):
        position = draw(st.integers(0, len(steps)))
        reaching = [member for value in inputs[:20] for member in members(oracle.run(steps[:position], value))]
        steps.insert(position, draw(any_step(reaching)))
    return steps, inputs
