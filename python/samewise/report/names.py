"""How a report names columns: by position, if a header may be somebody's record."""

import re
from collections.abc import Iterable, Sequence

from samewise.io.headers import look_like_data, tidy_header
from samewise.report.page import Concern

_LONGEST = 80
_MOST_LISTED = 40


class Names:
    """The names in `headers`, and `others` by which a config may refer to their columns."""

    def __init__(self, *headers: Sequence[str], others: Iterable[str] = ()) -> None:
        suspect = [header for header in headers if look_like_data(header)]
        self.are_hidden = bool(suspect)
        places = {tidy_header(name): f"column {at}" for header in suspect for at, name in enumerate(header, 1)}
        self._hidden = {name: places[tidy_header(name)] for header in suspect for name in header}
        self._hidden |= {name: places.get(tidy_header(name), "a column") for name in others if suspect}
        self._by_repr = {repr(name): name for names in (*headers, others) for name in names}

    def shown(self, name: str) -> str:
        tidy = self._hidden.get(name) or tidy_header(name)
        return tidy if len(tidy) <= _LONGEST else f"{tidy[:_LONGEST]}…"

    def quoted(self, name: str) -> str:
        # Isolated, so that a right-to-left name does not reorder the sentence around it.
        return self._hidden.get(name) or f"“\u2068{self.shown(name)}\u2069”"

    def listed(self, names: Sequence[str]) -> str:
        rest = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
        return ", ".join(map(self.quoted, names[:_MOST_LISTED])) + rest

    def reworded(self, sentence: str) -> str:
        """Respell the names in one of the library's sentences, which quote them as `repr` does."""
        found = sorted((it for it in self._by_repr if it in sentence), key=len, reverse=True)
        if self.are_hidden:
            sentence = re.sub(r'(?s)--type ".*=', '--type "COLUMN=', sentence)
        pattern = "|".join(map(re.escape, found))
        return re.sub(pattern, lambda it: self.quoted(self._by_repr[it[0]]), sentence) if found else sentence

    def concerns(self) -> list[Concern]:
        text = "The header looks like somebody's record, so columns are shown by their position."
        return [Concern(text, "If the file has no row of column names, add one.")] * self.are_hidden
