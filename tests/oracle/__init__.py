"""A second implementation of the standardization specification, for tests to compare samewise with.

It is written from the specification alone, to be read and not to be fast: one value and one step at a time. It never
imports samewise, and it assumes that steps and configurations are valid.

Normalization and case come from Python's Unicode tables (version 14 in Python 3.11) while samewise uses version 17,
so the two are comparable only on characters that did not change in between.
"""

from oracle.columns import infer_metadata
from oracle.data import default_steps
from oracle.files import standardize
from oracle.pipeline import infer_date_format, run, run_column, trace
from oracle.screens import count_people

__all__ = [
    "count_people",
    "default_steps",
    "infer_date_format",
    "infer_metadata",
    "run",
    "run_column",
    "standardize",
    "trace",
]
