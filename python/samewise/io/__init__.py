"""The one reader and the one writer behind every command. `docs/files.md` describes what they accept."""

from samewise.io.destination import check_destination
from samewise.io.options import ReadOptions
from samewise.io.reader import open_source
from samewise.io.source import Source
from samewise.io.writer import check_output, write_parts, write_table, write_text

__all__ = [
    "ReadOptions",
    "Source",
    "check_destination",
    "check_output",
    "open_source",
    "write_parts",
    "write_table",
    "write_text",
]
