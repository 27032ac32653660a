"""Checks that an implementation cleans as the specification and the reference do. See `docs/conformance.md`."""

from samewise.conformance.cases import Case, shipped_cases
from samewise.conformance.random_cases import random_cases
from samewise.conformance.report import Report
from samewise.conformance.runner import check

__all__ = ["Case", "Report", "check", "random_cases", "shipped_cases"]
