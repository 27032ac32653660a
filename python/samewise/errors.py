"""The errors that samewise raises. Their messages name columns and rows, never a person's values."""

from typing import Any


class SamewiseError(Exception):
    """Base of every error that samewise raises on purpose."""


class ConfigError(SamewiseError, ValueError):
    """A step, config or option is wrong. The command exits with status 2."""


class DataError(SamewiseError, ValueError):
    """An input cannot be read or used, or an output cannot be written. The command exits with status 1."""


class StorageError(DataError):
    """An index cannot be read or written: the disk is full, it stays locked, or it is damaged."""


class IdError(DataError):
    """An index already has a record with this id."""


class UnknownIdError(DataError):
    """An index has no record with this id."""


class DuplicateError(DataError):
    """A record was not added, because it matches another.

    Attributes:
        matches: For one record, what `Index.search` gives. For a table, the matching pairs.
    """

    def __init__(self, message: str, matches: Any = None) -> None:
        super().__init__(message)
        self.matches = matches


class FindingWarning(UserWarning):
    """Something in the data will silently cost matches. With `strict=True` it is a `DataError` instead."""
