"""Cleaning a whole file: binding fields to columns, choosing their pipelines, and applying the screens."""

from oracle.columns import infer_metadata
from oracle.data import DEFAULTS, default_steps
from oracle.pipeline import has_split, infer_date_format, members, run_column
from oracle.screens import shared_values, without_listed


class File:
    """Columns of text under a configuration in which every field binds to one of them."""

    def __init__(self, columns, config):
        self.columns = columns
        self.metadata = config["metadata"] if "metadata" in config else infer_metadata(list(columns))
        self.authored = config.get("standardization")
        self.deduplicate = config["linkage_terms"]["deduplicate"]
        self.types = {field["name"]: field["type"] for field in config["linkage_terms"]["linkage_fields"]}
        self.transformations = {field: self.transformation(field) for field in self.types}
        self.people = list(zip(self.part("first_name"), self.part("date_of_birth"), strict=True))
        self.last_names = self.part("last_name")

    def first_column(self, semantic_type):
        linked = (entry for entry in self.metadata if entry["role"] == "linkage")
        return next((entry["name"] for entry in linked if entry["type"] == semantic_type), None)

    def default(self, pipeline, column):
        layout = infer_date_format(self.columns[column]) if pipeline == "date_of_birth" else None
        return DEFAULTS[pipeline] | {"input": column, "steps": default_steps(pipeline, layout)}

    def transformation(self, field):
        semantic_type = self.types[field]
        column = self.first_column(semantic_type)
        if self.authored is not None:
            identity = {"input": column}
            return next((entry for entry in self.authored if entry["output"] == field), identity)
        if semantic_type == "ssn4" and column is None:
            return self.default("ssn4_from_ssn", self.first_column("ssn"))
        return self.default(semantic_type, column)

    def cleaned(self, transformation):
        results = run_column(transformation.get("steps", []), self.columns[transformation["input"]])
        return [members(result) for result in results]

    def part(self, semantic_type):
        """The names or dates that the whole-file rules read, whether or not a field has that type."""
        column = self.first_column(semantic_type)
        if column not in self.columns:
            return [[] for _ in next(iter(self.columns.values()))]
        for entry in self.authored or []:
            if entry["input"] == column and self.types[entry["output"]] == semantic_type:
                return self.cleaned(entry)
        return self.cleaned(self.default(semantic_type, column))

    def screened_out(self, transformation):
        if "max_people_per_value" not in transformation:
            return set()
        return shared_values(self.cleaned(transformation), self.people, transformation["max_people_per_value"])

    def ssn_transformation(self, column):
        """The transformation whose screen also reaches an `ssn4` read from `column`, if there is one."""
        for field, transformation in self.transformations.items():
            if self.types[field] == "ssn" and transformation["input"] == column:
                return transformation
        if any(entry["name"] == column and entry["type"] == "ssn" for entry in self.metadata):
            return self.default("ssn", column)
        return None

    def field(self, name):
        transformation = self.transformations[name]
        shared = self.screened_out(transformation)
        cells = [[value for value in cell if value not in shared] for cell in self.cleaned(transformation)]
        if rule := transformation.get("null_if_last_name"):
            cells = [without_listed(cell, last, rule) for cell, last in zip(cells, self.last_names, strict=True)]
        ssn = self.ssn_transformation(transformation["input"])
        if ssn and self.deduplicate and self.types[name] == "ssn4":
            shared = self.screened_out(ssn)
            cells = [[] if shared & set(full) else cell for cell, full in zip(cells, self.cleaned(ssn), strict=True)]
        if has_split(transformation.get("steps", [])):
            return [cell or None for cell in cells]
        return [cell[0] if cell else None for cell in cells]


def implied_config(headers):
    """With no configuration, each typed column is a field and `ssn4` is derived. Assumes one column of a type."""
    typed = [entry for entry in infer_metadata(headers) if entry["role"] == "linkage"]
    fields = [{"name": entry["name"], "type": entry["type"]} for entry in typed]
    types = {field["type"] for field in fields}
    if "ssn" in types and "ssn4" not in types:
        fields.append({"name": "ssn4", "type": "ssn4"})
    return {"linkage_terms": {"deduplicate": False, "linkage_fields": fields}}


def standardize(columns, config=None):
    """The columns in order, each bound one replaced by the fields read from it."""
    file = File(columns, config or implied_config(list(columns)))
    out = {}
    for header, cells in columns.items():
        fields = [name for name, transformation in file.transformations.items() if transformation["input"] == header]
        out |= {name: file.field(name) for name in fields} or {header: cells}
    return out
