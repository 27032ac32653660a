"""Write a table or a text to any output."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import BinaryIO

import pyarrow as pa

from samewise.errors import ConfigError
from samewise.io.destination import check_destination, is_stream, open_destination, output_error
from samewise.io.formats import USUAL_EXTENSIONS, Format, StrPath, format_of, is_gzip
from samewise.io.source import Progress
from samewise.io.utf8 import require_utf8


def check_output(path: StrPath, inputs: Sequence[StrPath] = ()) -> None:
    """Refuse now what `write_table` would refuse about `path`, so that a command can fail before it works.

    Raises:
        ConfigError: The extension is unknown, or `path` is one of `inputs`, by any name or link.
        DataError: It is a folder, or its folder is missing or cannot be written to.
    """
    check_destination(path, inputs)
    _output_format(path)


def write_table(
    table: pa.Table, path: StrPath, *, inputs: Sequence[StrPath] = (), progress: Progress | None = None
) -> None:
    """Write `table` in the format that the extension names. `-` is CSV on standard output.

    The file appears whole or not at all, and only its owner can read it.

    Args:
        table: The rows. A format with no types of its own gets each column as text, and nested ones as JSON.
        path: Where to write.
        inputs: Files that must not be overwritten.
        progress: Called with the fraction done, and last with 1.
    """

    def advance(rows: int) -> None:
        if progress and rows < table.num_rows:
            progress(rows / table.num_rows)

    for name, column in zip(names := table.column_names, table.columns, strict=True):
        require_utf8(column, name, names)
    write_parts([table], path, inputs=inputs, written=advance)
    if progress:
        progress(1.0)


def write_parts(
    parts: Iterable[pa.Table],
    path: StrPath,
    *,
    inputs: Sequence[StrPath] = (),
    written: Callable[[int], None] | None = None,
    durable: bool = False,
) -> None:
    """As `write_table`, for one or more tables with one schema. Only xlsx holds them all in memory.

    `written` is called with the number of rows written so far. With `durable`, this returns once they are on disk.
    """
    check_output(path, inputs)
    schema, parts = _peek(parts)
    if not schema.names:
        raise output_error(path, "the table has no columns")
    with open_destination(path, durable=durable) as stream:
        try:
            for rows in accumulate(_write(schema, parts, path, stream)):
                if written:
                    written(rows)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError):
            # Arrow's own message may quote the data.
            raise output_error(path, "a column has a type or a value that this format cannot hold") from None


def write_text(text: str, path: StrPath, *, inputs: Sequence[StrPath] = ()) -> None:
    """Write `text` as UTF-8, with the guarantees of `write_table` and under any extension."""
    check_destination(path, inputs)
    with open_destination(path) as stream:
        stream.write(text.encode())


def _output_format(path: StrPath) -> Format:
    file_format = format_of(path) or (Format.CSV if is_stream(path) else None)
    if file_format is None:
        raise ConfigError(f"cannot tell the format to write {os.fspath(path)} in; end its name in {USUAL_EXTENSIONS}")
    return file_format


def _peek(parts: Iterable[pa.Table]) -> tuple[pa.Schema, Iterable[pa.Table]]:
    rest = iter(parts)
    first = next(rest)
    return first.schema, chain([first], rest)


def _write(schema: pa.Schema, parts: Iterable[pa.Table], path: StrPath, stream: BinaryIO) -> Iterator[int]:
    """Return the format's writer, which yields the number of rows in each batch that it has written."""
    # Each writer is imported only for its own format, which keeps start-up short.
    file_format = _output_format(path)
    if file_format is Format.XLSX:
        from samewise.io.write_workbook import write_workbook

        return write_workbook(pa.concat_tables(parts), stream, path)
    if file_format in (Format.PARQUET, Format.ARROW):
        from samewise.io.write_columnar import write_arrow, write_parquet

        return (write_parquet if file_format is Format.PARQUET else write_arrow)(schema, parts, stream)

    from samewise.io.write_lines import write_delimited, write_json_lines

    if file_format is Format.JSON_LINES:
        return write_json_lines(schema, parts, stream, compress=is_gzip(path))
    return write_delimited(schema, parts, stream, "\t" if file_format is Format.TSV else ",", compress=is_gzip(path))
