"""The specification's word tables, default pipelines and test vectors, read from the repository's data files."""

import copy
import json
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORDS = ROOT / "rust" / "text" / "data"
VECTORS = ROOT / "python" / "samewise" / "conformance" / "vectors"


def lines(path):
    return [line for line in path.read_text(encoding="utf-8").split("\n") if line and not line.startswith("#")]


def rows(path):
    return [line.split("\t") for line in lines(path)]


def vectors(name):
    return [json.loads(line) for line in lines(VECTORS / name)]


def upstream_vectors(shared):
    """The reference's own cases, in the form of `steps.jsonl`."""
    files = sorted((shared / "vectors" / "upstream").glob("*.json"))
    cases = [case for path in files for case in json.loads(path.read_bytes())["vectors"]]
    return [{"steps": case["steps"], "input": case["input"], "output": case["expected"]} for case in cases]


TITLES = lines(WORDS / "titles.txt")
SUFFIXES = lines(WORDS / "suffixes.txt")
STATES = rows(WORDS / "states.tsv")
DIRECTIONALS = rows(WORDS / "directionals.tsv")
STREET_SUFFIXES = rows(WORDS / "street_suffixes.tsv")

DEFAULTS = json.loads((VECTORS / "spec-pipelines.json").read_bytes())
COLUMN_NAMES = json.loads((VECTORS / "spec-column-names.json").read_bytes())


def default_steps(name, input_format=None):
    """The steps of a default pipeline: `name` is a semantic type or `ssn4_from_ssn`."""
    steps = copy.deepcopy(DEFAULTS[name]["steps"])
    for step in steps:
        if input_format and step["function"] == "parse_date":
            step["params"]["input_format"] = input_format
    return steps
