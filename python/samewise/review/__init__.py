"""Settling the pairs that a run left for a person. Only `app` needs the extra `service`."""

from samewise.review.api import Review, SettledError
from samewise.review.pair import Pair

__all__ = ["Pair", "Review", "SettledError"]
