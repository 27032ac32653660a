"""Read CSV and its kin. Every cell is text, exactly as written."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import pyarrow as pa
from pyarrow import csv

from samewise.errors import DataError
from samewise.io.blocks import Block, Fault, check_quotes, cut_blocks
from samewise.io.delimiter import delimiter_notes, detect_delimiter
from samewise.io.encoding import Text
from samewise.io.footers import is_totals
from samewise.io.layout import SAMPLE_ROWS, find_layout, skipped_row_notes
from samewise.io.options import ReadOptions
from samewise.io.origin import Origin
from samewise.io.parallel import ordered_map
from samewise.io.records import Record, Syntax, count_lines
from samewise.io.repeats import REORDERED, ReorderedError, Repeats
from samewise.io.source import Source
from samewise.io.utf8 import first_misfit
from samewise.wording import counted

_SAMPLE_BYTES = 1 << 19


class _Parsed(NamedTuple):
    batch: pa.RecordBatch
    blank_rows: int
    repeats: int
    done: float


class DelimitedSource(Source):
    """Delimited text. Opening it settles the delimiter and the header from the first rows."""

    def __init__(self, origin: Origin, options: ReadOptions, usual_delimiter: str) -> None:
        self.name = origin.name
        self._origin = origin
        self._text = Text(origin, options.encoding)
        self._notes_on_rows: list[str] = []

        sample, is_whole = self._sample()
        self.delimiter = options.delimiter_character or detect_delimiter(sample, usual_delimiter, origin)
        self._syntax = Syntax(self.delimiter)
        records = self._first_records(sample, is_whole)
        self._layout = find_layout([record.cells for record in records], origin)
        header = records[self._layout.header]
        self._preamble = sample[: header.end]
        if fault := check_quotes(sample[header.start : header.end], self._syntax.delimiter)[0]:
            raise origin.error(f"row {self._layout.header + 1} {fault.cause}")
        self._repeats = Repeats(header.cells, self._layout.columns)
        self._width = self._row_width(header, records[self._layout.header + 1 :])
        self.schema = pa.schema([(name, pa.string()) for name in self._layout.columns.values()])

    @property
    def notes(self) -> list[str]:
        return [*self._text.notes, *delimiter_notes(self._syntax.delimiter), *self._layout.notes, *self._notes_on_rows]

    def _sample(self) -> tuple[bytes, bool]:
        """Return the start of the text, and whether that is all of it."""
        sample = b""
        for chunk, _ in self._text.chunks():
            sample += chunk
            if len(sample) >= _SAMPLE_BYTES:
                return sample, False
        return sample, True

    def _first_records(self, sample: bytes, is_whole: bool) -> list[Record]:
        records = []
        filled = 0
        for record in self._syntax.records(sample):
            if filled == SAMPLE_ROWS or (record.end == len(sample) and not is_whole):  # the sample may have cut it
                break
            records.append(record)
            filled += not _is_blank(record.cells)
        if not filled and not is_whole:
            raise self._origin.error(f"no header ends within the first {_SAMPLE_BYTES >> 10} KiB")
        misfit = first_misfit(sample[: records[-1].end]) if records else None
        if misfit is not None:
            before = sample[:misfit]
            raise self._origin.error(self._text.misfit(_place(self._syntax.count_rows(before), count_lines(before))))
        return records

    def _row_width(self, header: Record, below: list[Record]) -> int:
        """Count the cells of a row. Some programs end only the header, or only the other rows, with a delimiter."""
        rows = [record.cells for record in below if self._is_data(record.cells)]
        widths = set(map(len, rows))
        used = max(self._layout.columns) + 1
        if len(widths) == 1 and min(widths) >= used and not any(any(row[used:]) for row in rows):
            return min(widths)
        return len(header.cells)

    def _is_data(self, cells: list[str]) -> bool:
        return not (_is_blank(cells) or self._repeats.is_repeat(cells))

    def _blocks(self) -> Iterator[Block]:
        return cut_blocks(self._chunks_below_header(), self._syntax.delimiter)

    def _chunks_below_header(self) -> Iterator[tuple[bytes, float]]:
        skip = len(self._preamble)
        for chunk, done in self._text.chunks():
            yield chunk[skip:], done
            skip = max(skip - len(chunk), 0)

    def _scan(self) -> Iterator[tuple[pa.RecordBatch, float]]:
        blank_rows = repeats = 0
        last_row: list[str] = []
        for batch, blanks, repeated, done in ordered_map(self._parse, enumerate(self._blocks())):
            blank_rows, repeats = blank_rows + blanks, repeats + repeated
            if batch.num_rows:
                last_row = [column[-1].as_py() for column in batch.columns]
            yield batch, done
        self._notes_on_rows = skipped_row_notes(blank_rows, repeats)
        if is_totals(last_row):
            self._notes_on_rows.append("The last row looks like a row of totals, and was kept as data.")

    def _parse(self, numbered: tuple[int, Block]) -> _Parsed:
        index, block = numbered
        misfit = first_misfit(block.data)
        if misfit is not None:
            raise self._origin.error(self._text.misfit(self._locate(index, misfit)))
        if block.fault:
            raise self._error(index, block.fault)
        data = self._syntax.without_padding(block.data) if block.has_padded_quotes else block.data
        try:
            columns, ragged = self._split(data)
        except pa.ArrowInvalid:
            raise self._error(index, self._find_ragged_row(block.data)) from None
        rows = len(columns[0])
        if any(column.null_count < rows for at, column in enumerate(columns) if at not in self._layout.columns):
            raise self._error(index, self._find_ragged_row(block.data))
        batch = _without_blank_rows([columns[position] for position in self._layout.columns], self.schema)
        try:
            kept = self._repeats.dropped(batch)
        except ReorderedError:
            start = next(
                (it.start for it in self._syntax.records(block.data) if self._repeats.is_reordered(it.cells)), 0
            )
            raise self._error(index, Fault(start, REORDERED)) from None
        return _Parsed(kept, ragged["blank"] + rows - len(batch), ragged["repeat"] + len(batch) - len(kept), block.done)

    def _split(self, data: bytes) -> tuple[list[pa.Array], Counter[str]]:
        """Return the columns, with null for an empty cell, and counts of the rows of another width that are no data."""
        skipped: Counter[str] = Counter()

        def skip_unless_data(row: csv.InvalidRow) -> str:
            cells = [cell for record in self._syntax.records(row.text.encode()) for cell in record.cells]
            skipped["blank" if _is_blank(cells) else "repeat"] += 1
            return "error" if self._is_data(cells) else "skip"

        names = [str(position) for position in range(self._width)]
        table = csv.read_csv(
            # Arrow drops a byte-order mark from the start of its input, where here it would belong to a cell.
            pa.BufferReader(BOM_UTF8 + data if data.startswith(BOM_UTF8) else data),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 4),
            csv.ParseOptions(
                delimiter=self._syntax.delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=skip_unless_data,
            ),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                check_utf8=False,
                null_values=[""],
                strings_can_be_null=True,
                # In a single column, "" is how a row with an empty cell differs from a blank line.
                quoted_strings_can_be_null=self._width > 1,
            ),
        )
        return [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table], skipped

    def _find_ragged_row(self, data: bytes) -> Fault:
        header = self._layout.header + 1
        for start, _, cells in self._syntax.records(data):
            if len(cells) != self._width and self._is_data(cells):
                found = f"has {counted(len(cells), 'cell')}, but the header in row {header} has {self._width}"
                if len(cells) < self._width:
                    return Fault(start, f"{found}; complete or remove the row")
                advice = "remove any title above the header, quote cells that hold the delimiter"
                return Fault(start, f"{found}; {advice}, or check --delimiter")
            for position, cell in enumerate(cells):
                if cell and position not in self._layout.columns and len(cells) == self._width:
                    return Fault(start, f"has a value in column {position + 1}, which has no header in row {header}")
        return Fault(0, "or one soon after it cannot be parsed")

    def _error(self, block_index: int, fault: Fault) -> DataError:
        return self._origin.error(f"{self._locate(block_index, fault.offset)} {fault.cause}")

    def _locate(self, block_index: int, offset: int) -> str:
        """Name the row at `offset` in a block. This reads the file again, so that a good file pays for no counting."""
        rows, lines = self._layout.header + 1, count_lines(self._preamble)
        for index, block in enumerate(islice(self._blocks(), block_index + 1)):
            before = block.data[:offset] if index == block_index else block.data
            rows += self._syntax.count_rows(before)
            lines += count_lines(before)
        return _place(rows, lines)


def _place(rows_above: int, lines_above: int) -> str:
    """Name a row as a spreadsheet numbers it, and as an editor does where line breaks in cells make those differ."""
    return f"row {rows_above + 1}" + ("" if lines_above == rows_above else f" (line {lines_above + 1})")


def _is_blank(cells: list[str]) -> bool:
    return not "".join(cells).strip()


def _without_blank_rows(columns: list[pa.Array], schema: pa.Schema) -> pa.RecordBatch:
    """Drop the rows that are null throughout, and make the other nulls empty strings.

    Both work on the validity bitmaps alone, so a file with no blank row needs no copy and no pyarrow.compute.
    """
    rows = len(columns[0])
    texts = [pa.Array.from_buffers(pa.string(), rows, [None, *column.buffers()[1:]]) for column in columns]
    batch = pa.RecordBatch.from_arrays(texts, schema=schema)
    if not all(column.null_count for column in columns):
        return batch
    filled = 0
    for column in columns:
        filled |= int.from_bytes(column.buffers()[0], "little")
    bitmap = (filled & ((1 << rows) - 1)).to_bytes((rows + 7) // 8, "little")
    keep = pa.Array.from_buffers(pa.bool_(), rows, [None, pa.py_buffer(bitmap)])
    return batch if keep.true_count == rows else batch.filter(keep)
