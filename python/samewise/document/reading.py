"""Reading a document into plain lists and mappings, within limits."""

import json
import os
import re
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

from samewise.errors import ConfigError

MAX_DOCUMENT_BYTES = 4 << 20
MAX_NODES = 1_000_000
# The YAML reader is about a hundred times slower than the JSON reader.
MAX_YAML_NODES = 250_000
MAX_DEPTH = 32
MAX_KEY_LENGTH = 1024

_TOO_LARGE = f"past the limit of {MAX_NODES:,} values or {MAX_DEPTH} levels of nesting"
_TOO_MUCH_YAML = f"past the limit of {MAX_YAML_NODES:,} values, commas or lines in YAML; write it as JSON"

_YAML_NUMBER = re.compile(r"[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?|0o[0-7]+|0x[0-9a-f]+|[-+]?\.inf|\.nan", re.IGNORECASE)


def read_text(path: str | os.PathLike[str], most_bytes: int = MAX_DOCUMENT_BYTES) -> str:
    try:
        with Path(path).open("rb") as file:
            data = file.read(most_bytes + 1)
        if len(data) > most_bytes:
            raise ConfigError(f"{os.fspath(path)}: larger than the limit of {most_bytes >> 20} MiB")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise ConfigError(f"{os.fspath(path)}: cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{os.fspath(path)}: not UTF-8 text; save it as UTF-8") from None


def check_size(text: str, most_bytes: int = MAX_DOCUMENT_BYTES, what: str = "the text") -> None:
    if len(text) > most_bytes:
        raise ConfigError(f"{what} is larger than the limit of {most_bytes >> 20} MiB")


def parse(text: str, most_bytes: int = MAX_DOCUMENT_BYTES) -> Any:
    """Parse JSON or YAML 1.2, in which `NO`, `on` and `2027-01-15` are text. Only JSON may pass the usual size."""
    check_size(text, most_bytes)
    try:
        # The YAML library would take U+0085 and U+2028 inside JSON text for line breaks.
        return json.loads(text, object_pairs_hook=_distinct_keys)
    except (ValueError, RecursionError):
        return _parse_yaml(text)


def _distinct_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated; the YAML reader will say where")
    return mapping


def _parse_yaml(text: str) -> Any:
    check_size(text, what="this is not valid JSON, and as YAML it")
    if max(text.count(","), text.count("\n")) > MAX_YAML_NODES:
        raise ConfigError(_TOO_MUCH_YAML)

    from ruamel.yaml import YAML
    from ruamel.yaml.composer import Composer
    from ruamel.yaml.constructor import SafeConstructor
    from ruamel.yaml.error import YAMLError

    sizes: dict[int, int] = {}
    written = expanded = 0

    class Bounded(Composer):
        """Counts an alias as all that it stands for, since merges and keys are expanded before `plain_copy` runs."""

        def compose_node(self, parent: Any, index: Any) -> Any:
            nonlocal written, expanded
            before = expanded
            node = super().compose_node(parent, index)
            written += 1
            expanded += sizes.get(id(node), _weight(node.value))
            sizes.setdefault(id(node), expanded - before)
            if written > MAX_YAML_NODES:
                raise ConfigError(_TOO_MUCH_YAML)
            if expanded > MAX_NODES:
                raise ConfigError(_TOO_LARGE)
            return node

    class CoreSchema(SafeConstructor):
        """The library also takes dates, `1_000` and `0b1` for values, which YAML 1.2 does not."""

        def number_or_text(self, node: Any) -> Any:
            is_number = _YAML_NUMBER.fullmatch(self.construct_scalar(node))
            return SafeConstructor.yaml_constructors[node.tag](self, node) if is_number else node.value

    for tag in ("timestamp", "value"):
        CoreSchema.add_constructor(f"tag:yaml.org,2002:{tag}", SafeConstructor.construct_yaml_str)
    for tag in ("int", "float"):
        CoreSchema.add_constructor(f"tag:yaml.org,2002:{tag}", CoreSchema.number_or_text)
    reader = YAML(typ="safe", pure=True)
    reader.Composer, reader.Constructor = Bounded, CoreSchema
    try:
        return reader.load(text)
    except ConfigError:
        raise
    except (YAMLError, ValueError, TypeError, LookupError, OverflowError) as error:
        # The library's own message quotes the line, which may hold a secret.
        mark = getattr(error, "problem_mark", None)
        place = f"line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
        cause = re.sub(
            r"(duplicate key|alias|tag|handle) .*",
            r"\1",
            getattr(error, "problem", None) or "it cannot be read",
            flags=re.S,
        )
        raise ConfigError(f"{place}not valid YAML or JSON: {cause}") from None
    except RecursionError:
        raise ConfigError(f"nested deeper than the limit of {MAX_DEPTH} levels") from None


def _weight(value: Any) -> int:
    """Long text counts as several values."""
    return 1 + (len(value) // 64 if isinstance(value, str) else 0)


def plain_copy(value: Any, *, snake_case: bool = True) -> Any:
    """Copy nested mappings and lists, with camelCase keys in snake_case. YAML aliases cannot make it grow unbounded."""
    nodes = 0

    def copy(node: Any, place: str, depth: int) -> Any:
        nonlocal nodes
        nodes += _weight(node)
        if nodes > MAX_NODES or depth > MAX_DEPTH:
            raise ConfigError(_TOO_LARGE)
        if isinstance(node, list | tuple):
            return [copy(item, place, depth + 1) for item in node]
        if isinstance(node, str):
            # JSON writes a character above U+FFFF as two escapes, which a YAML reader leaves apart.
            return node if node.isascii() else node.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if isinstance(node, date):
            # A YAML 1.1 reader, such as PyYAML, makes these of what a config means as text.
            return node.isoformat()
        if not isinstance(node, Mapping):
            return node
        result = {}
        for key, item in node.items():
            name = str(key)
            nodes += _weight(name) - 1
            if len(name) > MAX_KEY_LENGTH:
                raise ConfigError(f"{place}a key is longer than the limit of {MAX_KEY_LENGTH:,} characters")
            if snake_case and not name.islower():
                name = re.sub("(?<=[a-z0-9])[A-Z]", lambda capital: f"_{capital[0].lower()}", name)
            if name in result:
                raise ConfigError(f"{place}{name} is given in both snake_case and camelCase; keep one")
            result[name] = copy(item, f"{place}{name}: ", depth + 1)
        return result

    return copy(value, "", 0)
