"""A CSV file as the reference reads it, without the detection and tidying of `samewise.io`."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import Any

from samewise.document import Node
from samewise.errors import ConfigError
from samewise.io.blocks import check_quotes
from samewise.io.delimiter import detect_delimiter
from samewise.io.options import ReadOptions
from samewise.io.origin import Origin
from samewise.io.records import Syntax
from samewise.wording import counted

_ROW_BYTES = 8 << 20
_IN_NO_PATH = re.compile("[\0\ud800-\udbff]")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def load_csv_file(
    file: str | os.PathLike[str], byte_ceiling: int | None = None, delimiter: str | None = None
) -> dict[str, Any]:
    """Return the `header` of a UTF-8 file, and its `rows` as dicts of text. Nothing is trimmed.

    Args:
        file: Its path.
        byte_ceiling: The most bytes that a row may have. The default is 8 MiB.
        delimiter: One character, `tab` or `detect`. The default is a comma.

    Raises:
        DataError: The file cannot be read, or a row is too long, badly quoted or of the wrong width.
    """
    if not isinstance(file, str | os.PathLike) or _IN_NO_PATH.search(os.fspath(file)):
        raise ConfigError("file must be a path")
    ceiling = _ROW_BYTES if byte_ceiling is None else Node(byte_ceiling, "byte_ceiling").positive_integer()
    given = ReadOptions(delimiter="," if delimiter is None else Node(delimiter, "delimiter").text())
    origin = Origin(Path(file).absolute())  # so that `-` is a file like any other, and never a worker's input
    with origin.open() as stream:
        data = stream.read().decode("utf-8-sig", "replace").encode()
    syntax = Syntax(given.delimiter_character or detect_delimiter(data, ",", origin))
    if fault := check_quotes(data, syntax.delimiter)[0]:
        raise origin.error(f"row {syntax.count_rows(data[: fault.offset]) + 1} {fault.cause}")

    header: list[str] = []
    rows = []
    for number, (start, end, cells) in enumerate(syntax.records(data), 1):
        if end - start > ceiling:
            raise origin.error(f"row {number} is longer than the limit of {counted(ceiling, 'byte')}")
        if cells == [""]:
            continue
        if not header:
            header = _distinct([_CONTROLS.sub("", cell) for cell in cells])
        elif len(cells) == len(header):
            rows.append(dict(zip(header, cells, strict=True)))
        else:
            raise origin.error(f"row {number} has {counted(len(cells), 'cell')}, but the header has {len(header)}")
    return {"header": header, "rows": rows}


def _distinct(names: list[str]) -> list[str]:
    """Rename a repeat `name_1`, `name_2` and so on, skipping the names in use."""
    taken = set(names)
    next_number: Counter[str] = Counter()
    distinct = []
    for name in names:
        chosen = name
        while next_number[name] and (chosen := f"{name}_{next_number[name]}") in taken:
            next_number[name] += 1
        next_number[name] += 1
        taken.add(chosen)
        distinct.append(chosen)
    return distinct
