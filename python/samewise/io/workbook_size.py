"""Refuse a workbook that would not fit in memory, before its reader fills in every cell of a sheet's rectangle."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from operator import itemgetter
from typing import BinaryIO
from xml.etree import ElementTree

from samewise.io.limits import DEFLATED
from samewise.io.origin import Origin

DAMAGED = "this is not a workbook, or it is damaged or protected by a password"

_FREE_CELLS = 10_000_000
_CELLS_PER_VALUE = 100
_PIECE_BYTES = 1 << 22
# A cell that closes itself has only a style, and takes no room.
_FILLED_CELL = re.compile(rb"""r(?<=\sr)=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]{0,200}+(?<!/)>""")
_SHARED_CELL = re.compile(rb"""t=["']s["'][^<>]{0,200}+>\s*+<(?:\w++:)?v>(\d{1,10})""")
_END_OF_STRING = re.compile(rb"</(?:\w++:)?si>|<(?:\w++:)?si ?/>")
_ADVICE = "save the sheet as CSV"


class WorkbookSize:
    """Checks what a zipped workbook unpacks to at once, and each sheet of an xlsx when it is asked to."""

    def __init__(self, origin: Origin, stream: BinaryIO) -> None:
        self._origin = origin
        self._sheets: dict[str, zipfile.ZipInfo] = {}
        if not origin.signature.startswith(b"PK"):
            return
        with self._explaining_failures():
            self._archive = zipfile.ZipFile(stream)
            self._room = DEFLATED.allowance(origin.size) - sum(part.file_size for part in self._archive.infolist())
            if self._room < 0:
                raise origin.error(DEFLATED.refusal(_ADVICE))
            self._parts = {part.filename.lower().replace("\\", "/"): part for part in self._archive.infolist()}
            self._sheets = self._find_sheets()
        stream.seek(0)

    def check_sheet(self, name: str) -> None:
        if name not in self._sheets:
            return
        with self._explaining_failures():
            rows = values = 0
            letters: set[bytes] = set()
            for piece in self._pieces(self._sheets[name]):
                cells = _FILLED_CELL.findall(piece)
                letters.update(map(itemgetter(0), cells))
                rows = max([rows, *map(int, set(map(itemgetter(1), cells)))])
                values += len(cells)
            self._check_area(name, rows, max(map(_column_number, letters), default=0), values)
            self._check_shared_strings(self._sheets[name], values)

    def _check_area(self, name: str, rows: int, columns: int, values: int) -> None:
        if rows * columns > _FREE_CELLS + _CELLS_PER_VALUE * values:
            raise self._origin.error(
                f"the sheet {name!r} reaches row {rows:,} and column {columns:,}, past the limit of {_FREE_CELLS:,} "
                f"cells plus {_CELLS_PER_VALUE} for each value; delete the stray cells far from the table"
            )

    def _check_shared_strings(self, sheet: zipfile.ZipInfo, values: int) -> None:
        """Each cell gets its own copy of the string that it refers to."""
        strings = self._parts.get("xl/sharedstrings.xml")
        if strings is None:
            return
        lengths = [0]
        for piece in self._pieces(strings):
            rest, *others = map(len, _END_OF_STRING.split(piece))
            lengths[-1] += rest
            lengths += others
        if values and values * max(lengths) <= self._room:
            return
        total = 0
        for piece in self._pieces(sheet):
            total += sum(lengths[at] for at in map(int, _SHARED_CELL.findall(piece)) if at < len(lengths))
            if total > self._room:
                raise self._origin.error(DEFLATED.refusal(_ADVICE))

    def _find_sheets(self) -> dict[str, zipfile.ZipInfo]:
        targets = {it.get("Id"): it.get("Target", "") for it in self._elements("xl/_rels/workbook.xml.rels", "*")}
        sheets = {}
        for sheet in self._elements("xl/workbook.xml", ".//{*}sheet"):
            target = targets.get(next((it for key, it in sheet.items() if key.endswith("}id")), ""), "")
            if part := self._parts.get("xl/" + target.lower().removeprefix("/").removeprefix("xl/")):
                sheets[sheet.get("name", "")] = part
        return sheets

    def _elements(self, part: str, path: str) -> list[ElementTree.Element]:
        if part not in self._parts:
            return []
        return ElementTree.fromstring(self._archive.read(self._parts[part]).lstrip()).findall(path)

    def _pieces(self, part: zipfile.ZipInfo) -> Iterator[bytes]:
        """Yield a part's XML, cut only before a closing tag, which none of the patterns spans."""
        pending = b""
        with self._archive.open(part) as stream:
            while chunk := stream.read(_PIECE_BYTES):
                pending += chunk
                end = pending.rfind(b"</")
                end = end if end > 0 else len(pending)
                yield pending[:end]
                pending = pending[end:]
        yield pending

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError, ElementTree.ParseError):
            raise self._origin.error(DAMAGED) from None


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters.upper(), 0)
