"""Writing a document as YAML."""

import io
import json
import re
from collections.abc import Mapping
from typing import Any

_NOT_TEXT = ("null", "true", "false", "y", "n", "yes", "no", "on", "off")


def dump(document: Mapping[str, Any], width: int | None = None) -> str:
    """Write YAML in which all text is quoted, so that YAML 1.1 readers take it as 1.2 readers do.

    A mapping that would be wider than `width` takes a line for each key.
    """
    out = io.StringIO()
    _dump_mapping(document, out, "", "", width)
    return out.getvalue()


def _dump_mapping(
    mapping: Mapping[str, Any], out: io.StringIO, first_indent: str, indent: str, width: int | None
) -> None:
    for at, (key, value) in enumerate(mapping.items()):
        out.write(f"{indent if at else first_indent}{_flow_key(key)}:")
        is_wide = width is not None and isinstance(value, Mapping) and len(f"{indent}{key}: {_flow(value)}") > width
        if not (_is_block(value) or (is_wide and value)):
            out.write(f" {_flow(value)}\n")
            continue
        out.write("\n")
        if isinstance(value, Mapping):
            _dump_mapping(value, out, f"{indent}  ", f"{indent}  ", width)
            continue
        for item in value:
            if _is_block(item):
                _dump_mapping(item, out, f"{indent}  - ", f"{indent}    ", width)
            else:
                out.write(f"{indent}  - {_flow(item)}\n")


def _is_block(value: Any) -> bool:
    """Only lists of mappings, and what holds them, take more than a line."""
    if isinstance(value, Mapping):
        return any(map(_is_block, value.values()))
    return isinstance(value, list) and bool(value) and all(isinstance(item, Mapping) for item in value)


def _flow(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_flow_key(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if not isinstance(value, str):
        return json.dumps(value)
    if "\\" in value and value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    escaped = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08X}" for c in escaped)


def _flow_key(key: str) -> str:
    return key if re.fullmatch("[a-z]+(_[a-z]+)*", key) and key not in _NOT_TEXT else _flow(key)
