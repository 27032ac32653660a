"""Single records as arguments, and results as JSON."""

import json
import sys
from typing import Any

import pyarrow as pa

from samewise import document
from samewise.errors import ConfigError
from samewise.io.frames import to_frame
from samewise.io.text import as_text


def is_inline(given: str) -> bool:
    return given.lstrip().startswith(("{", "["))


def read_record(given: str, name: str) -> dict[str, Any]:
    if is_inline(given) or given == "-" or given.lower().endswith(".json"):
        # Bytes, since Python would read standard input in the locale's encoding.
        text = given if is_inline(given) else sys.stdin.buffer.read() if given == "-" else document.read_text(given)
        try:
            record = json.loads(text)
        except UnicodeDecodeError:
            raise ConfigError(f"{name} is not UTF-8 text") from None
        except (ValueError, RecursionError):
            record = None
    else:
        frame = to_frame(given).loaded()
        columns = {column: _values(frame.top(column, 2)) for column in frame.names}
        record = {column: values[0] for column, values in columns.items() if len(values) == 1} or None
    if not isinstance(record, dict):
        raise ConfigError(f'{name} must be one record: a JSON object such as {{"lastname": "Lund"}}, or a file of one')
    return record


def _values(column: pa.ChunkedArray) -> list[Any]:
    """Python's dates end at the year 9999, and a file's need not."""
    values: list[Any] = (as_text(column) if pa.types.is_temporal(column.type) else column).to_pylist()
    return values


def as_json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"
