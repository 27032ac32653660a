"""The errors that samewise raises. Their messages name columns and rows, never a person's values."""


class SamewiseError(Exception):
    """Base of every error that samewise raises on purpose."""


class ConfigError(SamewiseError, ValueError):
    """A step, config or option is wrong. The command exits with status 2."""


class DataError(SamewiseError, ValueError):
    """An input cannot be read or used, or an output cannot be written. The command exits with status 1."""


class FindingWarning(UserWarning):
    """Something in the data will silently cost matches. With `strict=True` it is a `DataError` instead."""
