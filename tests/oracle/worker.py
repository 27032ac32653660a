"""The oracle behind the worker's protocol, for `samewise conformance --command "python tests/oracle/worker.py"`.

It has no key strings, terms, verdicts or constraints, it assumes that steps and configs are valid, and it cannot leave
a field unbound. It says so in `hello` or with the error `unsupported`, and those cases are skipped.
"""

import json
import sys
import unicodedata
from pathlib import Path

if not __package__:
    sys.path[0] = str(Path(__file__).resolve().parents[1])

import oracle
from oracle.files import File
from oracle.pipeline import members


class Unsupported(Exception):
    pass


def hello():
    unicode = unicodedata.unidata_version
    return {"implementation": "oracle", "unicode": unicode, "functions": list(FUNCTIONS), "validates": False}


def run_pipeline(steps, inputs):
    return [None if value is None else oracle.run(steps, value) for value in inputs]


def infer_metadata(column_names, mode="declared_only"):
    return oracle.infer_metadata(column_names, mode)


def infer_date_format(values):
    return oracle.infer_date_format(values)


def default_steps_for_type(type, date_input_format=None):
    return oracle.default_steps(type, date_input_format)


def get_default_standardization(metadata, terms):
    file = bound_file([], metadata, terms, None)
    return [{"output": field, **transformation} for field, transformation in file.transformations.items()]


def build_standardized_dataset(rows, metadata, terms, standardization=None):
    file = bound_file(rows, metadata, terms, standardization)
    return {name: [members(cell) for cell in file.field(name)] for name in file.types}


def bound_file(rows, metadata, terms, standardization):
    roles = {column["name"]: column["role"] for column in metadata}
    inputs = {entry["output"]: entry["input"] for entry in standardization or []}
    types = {column["type"] for column in metadata if column["role"] == "linkage"}
    if standardization is None and "ssn" in types:
        types.add("ssn4")
    for field in terms["linkage_fields"]:
        column = inputs.get(field["name"])
        if not (roles.get(column, "linkage") == "linkage" if column else field["type"] in types):
            raise Unsupported("the oracle needs every field to be bound")
    columns = {name: [row.get(name) for row in rows] for name in [*roles, *inputs.values()]}
    return File(columns, {"metadata": metadata, "standardization": standardization, "linkage_terms": terms})


FUNCTIONS = {
    function.__name__: function
    for function in (
        hello,
        run_pipeline,
        infer_metadata,
        infer_date_format,
        default_steps_for_type,
        get_default_standardization,
        build_standardized_dataset,
    )
}


def main():
    for line in sys.stdin.buffer:
        request = json.loads(line)
        try:
            outcome = {"result": FUNCTIONS[request["function"]](**request["params"])}
        except Unsupported as error:
            outcome = {"error": {"code": "unsupported", "message": str(error)}}
        print(json.dumps({"protocol": 1, "id": request["id"], **outcome}), flush=True)


if __name__ == "__main__":
    main()
