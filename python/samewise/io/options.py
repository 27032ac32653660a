"""What a caller may settle about an input, in place of detection."""

from dataclasses import dataclass

from samewise.errors import ConfigError

_DELIMITER_WORDS = {"tab": "\t", "\\t": "\t", "detect": None}


@dataclass(frozen=True)
class ReadOptions:
    """How to read an input. What is `None` is detected, and what does not apply to a format is ignored.

    Attributes:
        encoding: The name of a text encoding, such as `utf-8` or `cp1252`.
        delimiter: One ASCII character, `tab`, `\\t` or `detect`.
        sheet: A worksheet's name, or its position counting from 1.
    """

    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | int | None = None

    def __post_init__(self) -> None:
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, ValueError):
                raise ConfigError(
                    f"--encoding {self.encoding!r} is not a known text encoding; try utf-8, cp1252 or utf-16"
                ) from None
        character = self.delimiter_character
        if character is not None and (len(character) != 1 or not character.isascii() or character in '"\r\n\0'):
            raise ConfigError(
                f"--delimiter {self.delimiter!r} is not allowed; "
                "give one ASCII character other than a quote or a line break, or 'tab', or 'detect'"
            )

    @property
    def delimiter_character(self) -> str | None:
        """The delimiter itself, or `None` if it is to be detected."""
        return None if self.delimiter is None else _DELIMITER_WORDS.get(self.delimiter, self.delimiter)
