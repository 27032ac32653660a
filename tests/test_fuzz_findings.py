"""Hostile arguments, and what the targets in fuzz/ have found. No panic reaches a caller, or quotes a cell."""

import itertools
import string
import subprocess
import sys

import pyarrow as pa
import pytest
import samewise as sw

# One character that folds to four words.
LIGATURE = "\ufdfa"


@pytest.mark.parametrize(
    ("party", "record", "options"),
    [
        ("entity", {"name": "Alder"}, {"translations": {"Alder": "x" * 70_000}}),
        ("individual", {"firstname": "Al"}, {"variants": [["x" * 70_000, "Al"]]}),
        ("individual", dict.fromkeys(["firstname", "lastname"], "Al " * 100), {"variants": [["x" * 300, "Al"]]}),
        ("individual", dict.fromkeys(["firstname", "lastname"], "Ян " * 60), {"variants": [["x" * 300, "Ян"]]}),
        ("individual", {f"customstring{number}": LIGATURE * 700 for number in range(1, 7)}, {}),
        ("individual", dict.fromkeys(["fullname", "accountname", "address1", "city"], LIGATURE * 99), {}),
    ],
    ids=["translation", "variant", "variant of each word", "romanization", "custom strings", "names and addresses"],
)
def test_a_value_that_grows_does_not_crowd_out_the_rest_of_its_record(party, record, options):
    left, right = ({**record, "eid1": eid, "customdate1": "2001-02-03"} for eid in "12")
    result = sw.compare(left, right, party, options={**options, "overallscore.customdate1exact.enabled": "Y"})
    assert (result["reason"], result["customdate1category"]) == ("ELIM015A Eliminate EID1", "Exact")


def test_a_group_of_variants_may_be_large():
    names = ["Q" + "".join(letters) for letters in itertools.product(string.ascii_lowercase, repeat=3)]
    matcher = sw.Matcher(options={"variants": [names, ["Tavish", "Qaaa"]]})

    def category(one, other):
        return matcher.compare(*({"firstname": name, "lastname": "Lund"} for name in (one, other)))["namecategory"]

    assert category("Qbcd", "Qxyz") == "Exact"
    assert category("Qbcd", "Tavish") != "Exact"


def test_a_key_profile_has_a_limit():
    methods = [f"FNM{name}PNL{phone}" for name in range(1, 101) for phone in range(1, 11)]
    sw.Matcher(options={"keyprofile": "|".join(methods)})
    with pytest.raises(sw.ConfigError, match="at most 1000 methods"):
        sw.Matcher(options={"keyprofile": "|".join([*methods, "PNR6"])})


NAMES = pa.array(["x", "Zoë", None, "Zoë"])
LAYOUTS = {
    "sliced": NAMES[1:],
    "views": NAMES.cast(pa.string_view())[1:],
    "empty chunks": pa.chunked_array([NAMES[4:], NAMES[1:3], NAMES[2:2], NAMES[3:]]),
    "a null entry": pa.DictionaryArray.from_arrays(pa.array([0, 1, 2], pa.uint64()), NAMES[1:]),
    "nested dictionaries": pa.DictionaryArray.from_arrays([1, 2, 3], NAMES.dictionary_encode()),
    "runs": pa.RunEndEncodedArray.from_arrays([2, 3, 4], NAMES[1:])[1:],
    "unaligned, with bytes under a null": pa.Array.from_buffers(
        pa.string(),
        3,
        [
            pa.py_buffer(b"\x05"),
            pa.py_buffer(b"." + pa.array([0, 4, 5, 9], pa.int32()).buffers()[1].to_pybytes())[1:],
            pa.py_buffer(b"Zo\xc3\xab\xffZo\xc3\xab"),
        ],
    ),
}


@pytest.mark.filterwarnings("ignore::samewise.FindingWarning")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_odd_layout_is_read_as_a_plain_one(layout):
    odd, plain = (pa.table({"last_name": it, "phone": ["4135550147"] * 3}) for it in (LAYOUTS[layout], NAMES[1:]))
    assert sw.standardize(odd).to_pylist() == sw.standardize(plain).to_pylist()
    assert sw.dedupe(odd).pairs == sw.dedupe(plain).pairs


def errors_of(program):
    """What a process prints for an error that it does not catch."""
    header = "import pyarrow as pa, samewise as sw\n"
    return subprocess.run([sys.executable, "-c", header + program], capture_output=True, text=True, check=False).stderr


def test_a_panic_in_a_kernel_is_an_ordinary_error():
    no_record = "sw._core.unpacked(sw.Profile()._matcher, pa.chunked_array([[b'x']]), None)"
    errors = errors_of(f"sw._core.Outcome({no_record}, None, [], False, False, 1)")
    assert errors.splitlines()[-1].startswith("samewise.errors.")
    assert "out of bounds" not in errors


def test_a_panic_tells_its_place_and_not_its_message():
    # No public call gives a pipeline this many watches.
    errors = errors_of("sw.Pipeline([])('a'); sw._core.Pipeline('[]', ['a'] * 33)")
    assert "pipeline.rs" in errors
    assert "please report it" in errors
    assert "each watch needs a bit" not in errors


def test_a_key_into_an_empty_dictionary_is_a_missing_value():
    names = pa.DictionaryArray.from_arrays(pa.array([0]), pa.array([], pa.string()), safe=False)
    assert sw.Pipeline.default("last_name").apply(names).to_pylist() == [None]
