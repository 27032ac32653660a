"""Open any input as a source."""

import os

from samewise.errors import ConfigError, DataError
from samewise.io.formats import USUAL_EXTENSIONS, Format, StrPath, extension, format_of
from samewise.io.listing import is_many, list_files, partition_of
from samewise.io.options import ReadOptions
from samewise.io.origin import Origin
from samewise.io.source import PART_BYTES, Source

_DETECT_ALL = ReadOptions()
# Extensions that are read but not written.
_OTHER_EXTENSIONS = {
    **dict.fromkeys(["", ".psv", ".dat"], Format.CSV),
    **dict.fromkeys([".xlsm", ".xlsb", ".xls", ".ods"], Format.XLSX),
    ".arrows": Format.ARROW,
}
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an .xls workbook",
    b"PAR1\x15": "Parquet",
    b"ARROW1\0": "Arrow IPC",
    b"%PDF-": "a PDF",
}


def open_source(path: StrPath, options: ReadOptions = _DETECT_ALL) -> Source:
    """Open a file in the format that its extension names. `-` is delimited text on standard input.

    A folder or a glob pattern is all its files, in the order of their names.

    Raises:
        ConfigError: The extension or the sheet is unknown.
        DataError: The file is missing or empty, or its header cannot be used. Faults further down surface on reading.
    """
    return _open_many(path, options) if is_many(path) else _open_file(path, options, may_hold=True)


def _open_many(path: StrPath, options: ReadOptions) -> Source:
    from samewise.io.read_many import ManySource, Member

    files, skipped = list_files(path)
    # Spark leaves a file of no bytes for an empty partition. Whatever is not a plain file is left to its reader.
    sizes = {file: size for file in files if (size := file.stat().st_size if file.is_file() else 1)}
    if not sizes:
        cause = (
            "every file is empty" if files else "no such file: nothing that can be read is there or fits the pattern"
        )
        raise DataError(f"{os.fspath(path)}: {cause}")
    may_hold = sum(sizes.values()) < PART_BYTES
    members = [Member(_open_file(it, options, may_hold=may_hold), sizes[it], partition_of(path, it)) for it in sizes]
    return ManySource(os.fspath(path), members, len(files) - len(sizes), skipped)


def _open_file(path: StrPath, options: ReadOptions, *, may_hold: bool) -> Source:
    origin = Origin(path)
    file_format = format_of(path) or _OTHER_EXTENSIONS.get(extension(path))
    if file_format is None and options.delimiter is None:
        raise ConfigError(
            f"{os.fspath(path)}: cannot read {extension(path)} files; the name must end in {USUAL_EXTENSIONS}, "
            "or give --delimiter to read it as delimited text"
        )
    # Each reader is imported only for its own format, which keeps start-up short.
    if file_format is Format.XLSX:
        from samewise.io.read_workbook import read_workbook

        return read_workbook(origin, options.sheet)
    if file_format in (Format.PARQUET, Format.ARROW):
        from samewise.io.read_columnar import ArrowSource, ParquetSource

        return ParquetSource(origin) if file_format is Format.PARQUET else ArrowSource(origin)

    for signature, contents in _NOT_TEXT.items():
        if origin.signature.startswith(signature):
            raise origin.error(f"this is {contents}, not text; a file's extension must name its format")
    if file_format is Format.JSON_LINES:
        from samewise.io.read_json_lines import JsonLinesSource

        return JsonLinesSource(origin, options.encoding, may_hold=may_hold)

    from samewise.io.read_delimited import DelimitedSource

    return DelimitedSource(origin, options, "\t" if file_format is Format.TSV else ",")
