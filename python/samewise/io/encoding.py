"""Turn the bytes of a text file into UTF-8."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain

from samewise.io.origin import Origin
from samewise.io.utf8 import first_misfit

_UTF_8 = "utf-8"
_CANDIDATES = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
# Names, codes and punctuation look messier than prose: the library's 0.2 turns down some good files.
_TOLERATED_MESS = 0.5
_REST_OF_LINE_FROM_NON_ASCII = re.compile(rb"[\x80-\xff][^\r\n]*")
_NAMES = {"cp1252": "Windows-1252"}

# A byte that does not fit becomes a lone surrogate, which is invalid in UTF-8 too. So one check, made where the row
# is known, serves every encoding.
_MARK_MISFITS = "samewise.mark"
codecs.register_error(_MARK_MISFITS, lambda error: ("\udcff", error.end))


class Text:
    """A text input. Unless it is given, the encoding is settled when a read reaches the first byte beyond ASCII."""

    def __init__(self, origin: Origin, encoding: str | None) -> None:
        self._origin = origin
        self._encoding = codecs.lookup(encoding).name if encoding else None

    @property
    def notes(self) -> list[str]:
        """The encoding, where it is not UTF-8."""
        return [] if self._encoding_name == "UTF-8" else [f"Read the text as {self._encoding_name}."]

    def misfit(self, place: str) -> str:
        """Explain that `place` holds a byte that the encoding does not allow."""
        return f"{place} has a byte that is not valid {self._encoding_name}; name the file's encoding with --encoding"

    def chunks(self) -> Iterator[tuple[bytes, float]]:
        """Yield UTF-8 with no byte-order mark, and the fraction read. `first_misfit` has yet to check it."""
        for index, (chunk, done) in enumerate(self._transcoded()):
            yield chunk if index else chunk.removeprefix(codecs.BOM_UTF8), done

    @property
    def _encoding_name(self) -> str:
        encoding = (self._encoding or _UTF_8).removesuffix("-sig")
        return _NAMES.get(encoding, encoding.upper())

    def _transcoded(self) -> Iterator[tuple[bytes, float]]:
        chunks = self._origin.chunks()
        if self._encoding is None:
            for index, (chunk, done) in enumerate(chunks):
                # ASCII reads the same in every candidate but UTF-16 and UTF-32, where it starts with a zero byte.
                wide = index == 0 and b"\0" in chunk[:2]
                if chunk.isascii() and not wide:
                    yield chunk, done
                    continue
                following, done = next(chunks, (b"", done))
                self._encoding = _UTF_8 if not wide and _starts_as_utf8(chunk + following) else _guess(chunk)
                chunks = chain([(chunk + following, done)], chunks)
                break
        if self._encoding in (None, _UTF_8):
            yield from chunks
            return
        decoder = codecs.getincrementaldecoder(self._encoding)(_MARK_MISFITS)
        try:
            for chunk, done in chain(chunks, [(b"", 1.0)]):
                yield decoder.decode(chunk, final=not chunk).encode(errors="surrogatepass"), done
        except UnicodeError:  # UTF-16 without its byte-order mark
            raise self._origin.error(self.misfit("row 1")) from None


def _starts_as_utf8(sample: bytes) -> bool:
    # For one stray byte the library takes UTF-8 for Windows-1252, which garbles every accent instead of naming a row.
    line = _REST_OF_LINE_FROM_NON_ASCII.search(sample)
    return line is None or line[0].startswith(codecs.BOM_UTF8) or first_misfit(line[0]) is None


def _guess(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=_CANDIDATES, threshold=_TOLERATED_MESS, preemptive_behaviour=False).best()
    # With no answer, reading on as UTF-8 stops at the row that does not fit.
    return codecs.lookup(best.encoding).name if best else _UTF_8
