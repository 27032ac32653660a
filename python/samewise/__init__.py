"""Clean and match records about people, companies and addresses."""

from importlib import import_module
from typing import TYPE_CHECKING

from samewise._core import VERSION as __version__
from samewise.errors import (
    ConfigError,
    DataError,
    DuplicateError,
    FindingWarning,
    IdError,
    SamewiseError,
    StorageError,
    UnknownIdError,
)
from samewise.exchange.api import exchange_keys
from samewise.standardization.api import plan, standardize
from samewise.standardization.column_names import infer_metadata
from samewise.standardization.date_vote import infer_date_format
from samewise.standardization.findings import Finding
from samewise.standardization.pipeline import Pipeline
from samewise.standardization.plan import Plan, Result

if TYPE_CHECKING:
    from samewise.index.api import Added, AddedRows, Index
    from samewise.matching.api import (
        Evaluation,
        KeyAnalysis,
        Matcher,
        Matches,
        Profile,
        analyze_keys,
        compare,
        dedupe,
        evaluate,
        generate_keys,
        link,
    )
else:

    def __getattr__(name):
        """Matching is imported on first use, so that cleaning starts without it."""
        if name not in __all__:
            raise AttributeError(f"module 'samewise' has no attribute {name!r}")
        api = import_module(f"samewise.{'index' if name in ('Added', 'AddedRows', 'Index') else 'matching'}.api")
        return globals().setdefault(name, getattr(api, name))

    def __dir__():
        return sorted({*globals(), *__all__})


__all__ = [
    "Added",
    "AddedRows",
    "ConfigError",
    "DataError",
    "DuplicateError",
    "Evaluation",
    "Finding",
    "FindingWarning",
    "IdError",
    "Index",
    "KeyAnalysis",
    "Matcher",
    "Matches",
    "Pipeline",
    "Plan",
    "Profile",
    "Result",
    "SamewiseError",
    "StorageError",
    "UnknownIdError",
    "__version__",
    "analyze_keys",
    "compare",
    "dedupe",
    "evaluate",
    "exchange_keys",
    "generate_keys",
    "infer_date_format",
    "infer_metadata",
    "link",
    "plan",
    "standardize",
]
