"""The reference implementation's cleaning functions, in snake_case, on plain lists and dicts.

They follow the specification and nothing else: no repairs, no findings, no warnings. Steps, terms and metadata may
have snake_case or camelCase keys, and results have snake_case ones. An ordered set is a list.
"""

from samewise.alcove.csv_file import load_csv_file
from samewise.alcove.dataset import (
    StandardizedDataset,
    StandardizedField,
    build_key_strings,
    build_standardized_dataset,
)
from samewise.alcove.settings import (
    decide_linkage_terms_verdict,
    default_steps_for_type,
    get_default_linkage_terms,
    get_default_standardization,
    infer_metadata,
    validate_standardization_against_terms,
)
from samewise.alcove.values import (
    check_value_constraints,
    infer_date_format,
    infer_date_format_with_counts,
    run_pipeline,
)

__all__ = [
    "StandardizedDataset",
    "StandardizedField",
    "build_key_strings",
    "build_standardized_dataset",
    "check_value_constraints",
    "decide_linkage_terms_verdict",
    "default_steps_for_type",
    "get_default_linkage_terms",
    "get_default_standardization",
    "infer_date_format",
    "infer_date_format_with_counts",
    "infer_metadata",
    "load_csv_file",
    "run_pipeline",
    "validate_standardization_against_terms",
]
