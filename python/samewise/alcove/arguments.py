"""Plain arguments as checked, compiled objects. The reference's callers pass the same ones on every call."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar

import pyarrow as pa

from samewise.errors import DataError
from samewise.io.columns import to_column
from samewise.io.text import as_text
from samewise.standardization.config import Config, load_config
from samewise.standardization.fields import Binding
from samewise.standardization.pipeline import Pipeline

Document = Mapping[str, Any]
Documents = Sequence[Document]
Built = TypeVar("Built")

_MOST_KEPT = 256


def _reused(build: Callable[[Any], Built]) -> Callable[[Any], Built]:
    """Remember what `build` makes by the content of its argument, which the caller may edit between calls."""
    from_json = lru_cache(_MOST_KEPT)(lambda text: build(json.loads(text)))

    def find(document: Any) -> Built:
        try:
            text = json.dumps(document)
        except (TypeError, ValueError, RecursionError):
            return build(document)  # which takes other mappings too, or says what is wrong
        return from_json(text)

    return find


pipeline_for = _reused(Pipeline)
_config_for = _reused(load_config)
_binding_for = _reused(lambda document: Binding(load_config(document)))


def config_for(terms: Document, metadata: Documents | None = None, standardization: Documents | None = None) -> Config:
    """The result is shared between calls, so copy any part of it that goes back to the caller."""
    optional = {"metadata": metadata, "standardization": standardization}
    return _config_for({"linkage_terms": terms, **{key: it for key, it in optional.items() if it is not None}})


def binding_for(complete: Config) -> Binding:
    return _binding_for(complete.to_document())


def checked_cells(cells: Iterable[str | None], what: str) -> list[str | None]:
    """Refuse numbers and dates: spelling them as text would be a repair."""
    if isinstance(cells, str | bytes | Mapping) or not isinstance(cells, Iterable):
        raise DataError(f"{what} must be a list of text, not {type(cells).__name__}")
    cells = list(cells)
    if not set(map(type, cells)) <= {str, type(None)}:
        for at, cell in enumerate(cells):
            if not isinstance(cell, str | None):
                raise DataError(f"{what}: value {at + 1} is {type(cell).__name__}; every cell must be text or null")
    return cells


def text_column(cells: Iterable[str | None], what: str) -> pa.ChunkedArray:
    return as_text(to_column(checked_cells(cells, what)))
