"""Cut delimited text into blocks of whole rows, so that each can be parsed on its own core."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from samewise import _core
from samewise.io.limits import MAX_ROW_MIB

_QUOTE_FAULTS = {
    "unclosed": "has a quote that is never closed",
    "text_after_quote": 'has a quote that is not closed at the end of its cell; inside quotes, write a quote as ""',
}


class Fault(NamedTuple):
    """What is wrong with the row that holds the byte at `offset`."""

    offset: int
    cause: str


class Block(NamedTuple):
    """Whole rows, the fraction of the input read with them, and what is wrong or odd in their quoting."""

    data: bytes
    done: float
    fault: Fault | None
    has_padded_quotes: bool


def cut_blocks(chunks: Iterable[tuple[bytes, float]], delimiter: str) -> Iterator[Block]:
    """Regroup UTF-8 `chunks` into blocks. A block with a fault is the last."""
    pending = b""
    for chunk, done in chunks:
        # A final CR may be half of a CRLF.
        end = chunk.rfind(b"\n") + 1
        end = chunk.rfind(b"\r", end, -1) + 1 or end
        rows, pending = (pending + memoryview(chunk)[:end], chunk[end:]) if end else (b"", pending + chunk)
        fault, is_padded = check_quotes(rows, delimiter)
        while fault and fault.cause == _QUOTE_FAULTS["unclosed"]:
            # The cut fell inside a quoted cell, so its row is left for the next block.
            rows, pending = rows[: fault.offset], rows[fault.offset :] + pending
            fault, is_padded = check_quotes(rows, delimiter)
        if not rows and len(pending) > MAX_ROW_MIB << 20:
            fault = Fault(0, f"is longer than the limit of {MAX_ROW_MIB} MiB, or has a quote that is never closed")
        if rows or fault:
            yield Block(rows, done, fault, is_padded)
        if fault:
            return
    if pending:
        yield Block(pending, 1.0, *check_quotes(pending, delimiter))


def check_quotes(data: bytes, delimiter: str) -> tuple[Fault | None, bool]:
    """Find the line that opens the first badly quoted cell, and tell whether spaces follow any closing quote."""
    found, is_padded = _core.check_quotes(data, delimiter)
    if found is None:
        return None, is_padded
    kind, quote = found
    line_start = max(data.rfind(ending, 0, quote) for ending in (b"\n", b"\r")) + 1
    return Fault(line_start, _QUOTE_FAULTS[kind]), is_padded
