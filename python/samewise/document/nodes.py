"""Checking the shape of a document, with errors that say where it is wrong."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from samewise.errors import ConfigError
from samewise.io.headers import named
from samewise.wording import suggestion


@dataclass(frozen=True)
class Node:
    """A value in a document, which knows its place there and names it in any error."""

    value: Any
    place: str = ""

    def refuse(self, cause: str) -> NoReturn:
        raise ConfigError(f"{self.place}: {cause}" if self.place else cause)

    def mapping(self, required: Sequence[str], optional: Sequence[str] | None = ()) -> dict[str, "Node"]:
        """Return the entries. With `optional=None`, any other key is allowed."""
        allowed = [*required, *(optional or ())]
        if not isinstance(self.value, dict):
            self.refuse(f"must be a mapping with the keys {', '.join(allowed)}")
        for key in self.value:
            if optional is not None and key not in allowed:
                self.refuse(f"unknown key {named(key)}{suggestion(key, allowed)}; the keys are {', '.join(allowed)}")
        for key in required:
            if key not in self.value:
                self.refuse(f"{key} is required")
        return {key: Node(item, f"{self.place}.{key}".lstrip(".")) for key, item in self.value.items()}

    def items(self, fewest: int = 0, most: int | None = None) -> list["Node"]:
        if not isinstance(self.value, list):
            self.refuse("must be a list")
        if len(self.value) < fewest or (most is not None and len(self.value) > most):
            self.refuse(f"has {len(self.value)} entries; it may have from {fewest} to {most}")
        return [Node(item, f"{self.place}[{at}]") for at, item in enumerate(self.value)]

    def text(self) -> str:
        if not isinstance(self.value, str):
            self.refuse("must be text; put it in quotes")
        return self.value

    def texts(self) -> list[str]:
        return [item.text() for item in self.items()]

    def flag(self) -> bool:
        if not isinstance(self.value, bool):
            self.refuse("must be true or false")
        return self.value

    def positive_integer(self) -> int:
        if type(self.value) not in (int, float) or not 1 <= self.value < 2**53 or self.value % 1:
            self.refuse("must be a whole number of at least 1")
        return int(self.value)

    def choice(self, allowed: Collection[str], what: str = "value") -> str:
        if self.text() not in allowed:
            self.refuse(f"unknown {what} {self.value!r}{suggestion(self.value, allowed)}; use {', '.join(allowed)}")
        return str(self.value)

    def new_name(self, taken: Collection[str]) -> str:
        if not self.text():
            self.refuse("must not be empty")
        if self.value in taken:
            self.refuse(f"{self.value!r} is used twice; each must be different")
        return str(self.value)


def checked_threads(threads: int | None) -> int | None:
    return None if threads is None else Node(threads, "threads").positive_integer()
