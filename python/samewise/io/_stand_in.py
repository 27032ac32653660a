"""Slow stand-ins for two kernels of the Rust core, until it has them."""

import re
from typing import Any

import pyarrow as pa

from samewise.io.records import count_lines


class QuoteCheck:
    def __init__(self, delimiter: str) -> None:
        self._stops = re.escape(delimiter.encode()) + rb"\r\n"
        self._data = b""

    def feed(self, data: Any) -> None:
        self._data += bytes(data)

    def finish(self) -> tuple[str, int] | None:
        pattern = rb'"(?<![^%b]")(?:[^"]++|"")*+("?) *([^%b]?)' % (self._stops, self._stops)
        for cell in re.finditer(pattern, self._data):
            if not cell[1] or cell[2]:
                return "text_after_quote" if cell[1] else "unclosed", count_lines(self._data[: cell.start()]) + 1
        return None


def csv_lines(batch: pa.RecordBatch, delimiter: str) -> bytes:
    special = re.compile(f'["\r\n{re.escape(delimiter)}]')
    columns = [
        ['"' + cell.replace('"', '""') + '"' if cell and special.search(cell) else cell or "" for cell in column]
        for column in (column.to_pylist() for column in batch.columns)
    ]
    return "".join((delimiter.join(row) or '""') + "\n" for row in zip(*columns, strict=True)).encode()
