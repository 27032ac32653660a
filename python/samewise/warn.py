"""Warnings, laid at the user's own call."""

import sys
import warnings

from samewise.errors import FindingWarning


def warn(message: str) -> None:
    level = 1
    while sys._getframe(level).f_back and sys._getframe(level).f_globals.get("__name__", "").startswith("samewise."):
        level += 1
    warnings.warn(message, FindingWarning, stacklevel=level + 1)
