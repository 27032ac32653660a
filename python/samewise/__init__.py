"""Clean and match records about people, companies and addresses."""

from importlib import import_module

TYPE_CHECKING = False  # importing it would take longer than all the rest of this file
if TYPE_CHECKING:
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
    from samewise.standardization.api import plan, standardize
    from samewise.standardization.column_names import infer_metadata
    from samewise.standardization.date_vote import infer_date_format
    from samewise.standardization.findings import Finding
    from samewise.standardization.pipeline import Pipeline
    from samewise.standardization.plan import Plan, Result
else:
    # The other names are matching's.
    _MODULES = {
        **dict.fromkeys(["SamewiseError", "ConfigError", "DataError", "FindingWarning"], "errors"),
        **dict.fromkeys(["DuplicateError", "IdError", "StorageError", "UnknownIdError"], "errors"),
        **dict.fromkeys(["Added", "AddedRows", "Index"], "index.api"),
        **dict.fromkeys(["plan", "standardize"], "standardization.api"),
        **dict.fromkeys(["Plan", "Result"], "standardization.plan"),
        "Finding": "standardization.findings",
        "Pipeline": "standardization.pipeline",
        "exchange_keys": "exchange.api",
        "infer_date_format": "standardization.date_vote",
        "infer_metadata": "standardization.column_names",
    }

    def __getattr__(name):
        """Import a name on first use. So cleaning starts without matching, and the command sees an early Ctrl-C."""
        if name in ("_core", "errors", "io"):
            return import_module(f"samewise.{name}")
        if name == "__version__":
            return import_module("samewise._core").VERSION
        if name not in __all__:
            raise AttributeError(f"module 'samewise' has no attribute {name!r}")
        module = import_module(f"samewise.{_MODULES.get(name, 'matching.api')}")
        return globals().setdefault(name, getattr(module, name))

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
