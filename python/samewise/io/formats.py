"""File formats, and the extensions that name them."""

import enum
import os
from pathlib import PurePath

StrPath = str | os.PathLike[str]

STANDARD_STREAM = "-"


class Format(enum.Enum):
    """A file format. Its value is its extensions, the usual one first."""

    CSV = (".csv", ".txt")
    TSV = (".tsv", ".tab")
    JSON_LINES = (".jsonl", ".ndjson")
    PARQUET = (".parquet", ".pq")
    ARROW = (".arrow", ".feather", ".ipc")
    XLSX = (".xlsx",)


_TEXT_FORMATS = (Format.CSV, Format.TSV, Format.JSON_LINES)

USUAL_EXTENSIONS = ".csv, .tsv or .jsonl (each also with .gz), .parquet, .arrow or .xlsx"


def is_standard_stream(path: StrPath) -> bool:
    """Tell whether `path` stands for standard input or output."""
    return os.fspath(path) == STANDARD_STREAM


def is_gzip(path: StrPath) -> bool:
    """Tell whether `path` ends in `.gz`."""
    return PurePath(path).suffix.lower() == ".gz"


def extension(path: StrPath) -> str:
    """Return the extension in lower case, looking past `.gz`."""
    name = PurePath(path)
    return (name.with_suffix("") if is_gzip(path) else name).suffix.lower()


def format_of(path: StrPath) -> Format | None:
    """Return the format that the extension names, if any does."""
    formats = _TEXT_FORMATS if is_gzip(path) else Format
    return next((candidate for candidate in formats if extension(path) in candidate.value), None)
