"""Corners of the RE2 dialect where Rust's regex crates, left to themselves, give another answer."""

import pytest
import samewise as sw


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
