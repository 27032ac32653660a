"""Cut delimited text into blocks of whole rows, so that each can be parsed on its own core."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from samewise import _core

_MAX_ROW_MIB = 16

_QUOTE_FAULTS = {
    "unclosed": "has a quote that is never closed",
    "text_after_quote": 'has a quote that is not closed at the end of its cell; inside quotes, write a quote as ""',
}


class Fault(NamedTuple):
    """What is wrong with the row that holds the byte at `offset`."""

    offset: int
    cause: str


class Block(NamedTuple):
    """Whole rows, the fraction of the input read with them, and the first fault in their quoting."""

    data: bytes
    done: float
    fault: Fault | None = None


def cut_blocks(chunks: Iterable[tuple[bytes, float]], delimiter: str) -> Iterator[Block]:
    """Regroup UTF-8 `chunks` into blocks. A block with a fault is the last."""
    pending = b""
    for chunk, done in chunks:
        # A final CR may be half of a CRLF.
        end = chunk.rfind(b"\n") + 1
        end = chunk.rfind(b"\r", end, -1) + 1 or end
        rows, pending = (pending + memoryview(chunk)[:end], chunk[end:]) if end else (b"", pending + chunk)
        fault = quote_fault(rows, delimiter)
        while fault and fault.cause == _QUOTE_FAULTS["unclosed"]:
            # The cut fell inside a quoted cell, so its row is left for the next block.
            rows, pending = rows[: fault.offset], rows[fault.offset :] + pending
            fault = quote_fault(rows, delimiter)
        if not rows and len(pending) > _MAX_ROW_MIB << 20:
            fault = Fault(0, f"is longer than the limit of {_MAX_ROW_MIB} MiB, or has a quote that is never closed")
        if rows or fault:
            yield Block(rows, done, fault)
        if fault:
            return
    if pending:
        yield Block(pending, 1.0, quote_fault(pending, delimiter))


def quote_fault(data: bytes, delimiter: str) -> Fault | None:
    """Find the first badly quoted cell, at the start of the line on which it opens."""
    if b'"' not in data:
        return None
    check = _core.QuoteCheck(delimiter)
    check.feed(data)
    found = check.finish()
    if found is None:
        return None
    kind, line = found
    return Fault(sum(map(len, data.splitlines(keepends=True)[: line - 1])), _QUOTE_FAULTS[kind])
