"""Small terms and configs for the tests of exchange keys and handoffs."""

from pathlib import Path

from click.testing import CliRunner
from samewise.cli import main

PEOPLE = Path(__file__).parents[1] / "examples" / "people.csv"
TYPES = {"fn": "first_name", "ln": "last_name", "dob": "date_of_birth"}


def element(field, *transform, fuzzy=None, name=None):
    given = {"field": field, "name": name, "transform": list(transform), "generate_fuzzy_comparisons": fuzzy}
    return {key: value for key, value in given.items() if value}


def key(*elements, name="k", **more):
    return {"name": name, "elements": [element(it) if isinstance(it, str) else it for it in elements], **more}


def terms(*keys, types=TYPES, **settings):
    fields = [{"name": name, "type": kind} for name, kind in types.items()]
    return {"linkage_fields": fields, "linkage_keys": list(keys), **settings}


def config(linkage_terms, **steps):
    """A config that reads each field that is given steps from the column of its name."""
    entries = [{"output": name, "input": name, "steps": each} for name, each in steps.items()]
    return {"linkage_terms": linkage_terms, "metadata": [], "standardization": entries}


def triples(table):
    return [(it["row"], it["key"], it["value"]) for it in table.to_pylist()]


def command(*arguments, status=0):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.stderr
    return done
