"""The RE2 dialect: corners where Rust's regex crates give another answer, and a comparison with DuckDB's RE2.

For a long comparison, raise the number of patterns: `SAMEWISE_EXAMPLES=5000 pytest tests/test_regex_dialect.py`.
"""

import random
import re

import duckdb
import pytest
import samewise as sw
from hypothesis import settings


def run(function, value, **params):
    return sw.Pipeline([{"function": function, "params": params}])(value)


@pytest.mark.parametrize(
    ("pattern", "value", "matches"),
    [
        (r"^.+$|\B", "aéb", True),
        (r"\W|\B", "aéa", True),
        (r"\B", "aéa", False),
        (r"(?i)\x{A7CE}", "\ua7cf", True),
        (r"(?i)k", "\u212a\u0338", True),
        (r"(?i)i", "ı", False),
        (r"[^\x{0}-\x{D7FF}\x{E000}-\x{F8FF}]", "\ue000", False),
        (r"[^\x{0}-\x{D7FF}\x{E000}-\x{F8FF}]", "\ufffd", True),
    ],
)
def test_filter(pattern, value, matches):
    assert (run("filter_regex", value, pattern=pattern) is not None) == matches


def test_choices_with_a_common_start_keep_their_order():
    assert run("extract_regex", "ab", pattern=".*?b|.*?a") == "ab"


def test_no_empty_match_falls_inside_a_character():
    assert run("replace_regex", "aéé b", pattern=r"\B", replacement="-") == "aé-é- b"


def test_too_many_groups_are_refused():
    with pytest.raises(sw.ConfigError, match="more than 250 groups"):
        run("extract_regex", "a", pattern="(a?)" * 251)


def test_a_lone_surrogate_is_one_replacement_character_through_both_calls():
    assert sw.Pipeline([])("a\ud800") == sw.Pipeline([]).apply(["a\ud800"])[0] == "a\ufffd"


# NFC leaves any sequence of these alone. The long s folds to `s`.
LETTERS = "aaabbcABsS01_ -\n\v]{é\u00c9\u017f\u03c3\u03c2\u4e2d\U0001f600"
ATOMS = r"""
    a a a b b c A s 0 _ - é \x{3A3} . . \d \D \w \W \s \S \pL \p{Lu} \PL \p{^Ll} \p{Greek} \p{Any} \n \v \x61 \141 \0
    \- \_ \< \Qa.\E { } ] a{,2} a{01} [ab] [^a] [a-c] []a] [^]a] [a-] [--0] [\d-a] [a&&b] [[a] [^\W_] [^\D] [\PLa]
    [[:alpha:]] [[:^lower:]] [[:space:]] [^[:upper:]\d] [à-ÿ] [\x{0}-\x{10FFFF}]
"""
ASSERTIONS = ["^", "$", r"\A", r"\z", r"\b", r"\B", "(?i)", "(?m)", "(?s)", "(?U)", "(?-i)", ""]
OPENINGS = ["(", "(", "(", "(?:", "(?:", "(?i:", "(?ms:", "(?U:"]
REPEATS = ["*", "+", "?", "*?", "+?", "??", "{2}", "{0}", "{1,}", "{2,}", "{0,2}", "{1,2}?"]
SCRAPS = r"""
    ( ) ) [ ] [^ { } , | * + ? \ - ^ : < > = ! 0 1 8 a i P é (? (?P<n> (?<m> (?P= (?# (?i (?- (?x) (?= (?<!
    [: :] [:foo:] {1000} {1001} {2,1} {500}
    \Q \E \x \x{ \x{110000} \x{D800} \p \p{ \p{lu} \p{Letter} \p{Grek} \1 \8 \Z \G \h \e \b
"""


def well_formed(rng, depth=2):
    def item():
        if rng.random() < 0.15:
            return rng.choice(ASSERTIONS)
        is_group = depth and rng.random() < 0.3
        atom = f"{rng.choice(OPENINGS)}{well_formed(rng, depth - 1)})" if is_group else rng.choice(ATOMS.split())
        return atom + (rng.choice(REPEATS) if rng.random() < 0.4 else "")

    return "|".join("".join(item() for _ in range(rng.randint(1, 3))) for _ in range(rng.choice([1, 1, 2, 3])))


def damaged(rng):
    pattern = well_formed(rng, depth=1) if rng.random() < 0.5 else ""
    for _ in range(rng.randint(1, 4)):
        at = rng.randint(0, len(pattern))
        pattern = pattern[:at] + rng.choice(SCRAPS.split()) + pattern[at + rng.randint(0, 1) :]
    return pattern


@pytest.fixture(scope="module")
def re2():
    """Evaluates a DuckDB expression of `text` and `$pattern` for each text. It gives None if RE2 refuses."""
    with duckdb.connect(config={"threads": 1}) as connection:
        # The optimizer turns some patterns into LIKE.
        connection.execute("PRAGMA disable_optimizer")

        def evaluate(expression, pattern, texts):
            query = f"SELECT {expression} FROM unnest($texts) AS texts(text)"
            try:
                return [row[0] for row in connection.execute(query, {"pattern": pattern, "texts": texts}).fetchall()]
            except duckdb.InvalidInputException:
                return None

        yield evaluate


def ours(function, pattern, texts, **params):
    try:
        pipeline = sw.Pipeline([{"function": function, "params": {"pattern": pattern, **params}}])
    except sw.ConfigError:
        return None
    return [pipeline(text) for text in texts]


def cases(make):
    rng = random.Random(make.__name__)
    for _ in range(4 * settings.default.max_examples):
        pattern = make(rng)
        texts = ["".join(rng.choices(LETTERS[: rng.choice([6, 18, 99])], k=size)) for size in [*range(8)] * 2]
        # RE2 reads bytes, and finds `\B` inside a character.
        yield pattern, [text for text in texts if text.isascii() or r"\B" not in pattern]


@pytest.mark.parametrize("make", [well_formed, damaged])
def test_re2_accepts_and_matches_the_same(re2, make):
    for pattern, texts in cases(make):
        # DuckDB's release of RE2 has only the older way to name a group.
        expected = re2("if(regexp_matches(text, $pattern), text, NULL)", re.sub(r"(?<=\(\?)<", "P<", pattern), texts)
        assert ours("filter_regex", pattern, texts) == expected, (pattern, texts)


def test_re2_replaces_the_same(re2):
    both = r"""[
        regexp_replace(text, $pattern, '«\0|\1|\2|\3»', 'g'),
        regexp_replace(text, '^((?s:.*?))(' || $pattern || ')(?s:.*)', '\1«\2|\3|\4|\5»')
    ]"""
    for pattern, texts in cases(well_formed):
        padded = f"(?:{pattern})()()()"
        replaced = ours("replace_regex", padded, texts, replacement="«$&|$1|$2|$3»")
        for text, result, (every, first) in zip(texts, replaced, re2(both, padded, texts), strict=True):
            # RE2 skips an empty match that directly follows another match.
            assert result == every or ("»«|" in result and result.startswith(first)), (pattern, text)
