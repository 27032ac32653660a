"""The parts of samewise whose dependencies are installed only on request."""

from collections.abc import Iterator
from contextlib import contextmanager

from samewise.errors import ConfigError


@contextmanager
def importing(extra: str) -> Iterator[None]:
    """Turn a missing package into an error that says how to install it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ConfigError(
            f'this needs the extra {extra!r}, since {error.name} is not installed; run: pip install "samewise[{extra}]"'
        ) from None
