"""Clean and match records about people, companies and addresses."""

from samewise._core import VERSION as __version__
from samewise.errors import ConfigError, DataError, FindingWarning, SamewiseError
from samewise.exchange.api import exchange_keys
from samewise.standardization.api import plan, standardize
from samewise.standardization.column_names import infer_metadata
from samewise.standardization.date_vote import infer_date_format
from samewise.standardization.findings import Finding
from samewise.standardization.pipeline import Pipeline
from samewise.standardization.plan import Plan, Result

__all__ = [
    "ConfigError",
    "DataError",
    "Finding",
    "FindingWarning",
    "Pipeline",
    "Plan",
    "Result",
    "SamewiseError",
    "__version__",
    "exchange_keys",
    "infer_date_format",
    "infer_metadata",
    "plan",
    "standardize",
]
