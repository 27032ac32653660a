from collections.abc import Sequence
from typing import Literal, final

import pyarrow as pa

VERSION: str
UNICODE_VERSION: str
MAX_VALUE_BYTES: int

def word_list(name: str) -> list[str]: ...
def first_values(column: pa.ChunkedArray, count: int) -> list[str]: ...
def csv_lines(batch: pa.RecordBatch, delimiter: str) -> bytes: ...
def check_quotes(
    rows: bytes, delimiter: str
) -> tuple[tuple[Literal["unclosed", "text_after_quote"], int] | None, bool]: ...

@final
class Pipeline:
    def __new__(cls, steps_json: str, watches: Sequence[str]) -> Pipeline: ...
    def clean(self, cell: str | None) -> str | list[str] | None: ...
    def explain(self, cell: str | None) -> list[str | list[str] | None]: ...
    def clean_column(self, column: pa.ChunkedArray, threads: int | None) -> tuple[pa.ChunkedArray, str]: ...

@final
class Drops:
    def same_rows_of(self, column: pa.ChunkedArray) -> Drops: ...
    def mask(self, column: pa.ChunkedArray, threads: int | None) -> tuple[pa.ChunkedArray, int]: ...

def shared_values(
    column: pa.ChunkedArray,
    first_names: pa.ChunkedArray | None,
    birth_dates: pa.ChunkedArray | None,
    limit: int,
    threads: int | None,
) -> Drops: ...
def beside_last_names(
    column: pa.ChunkedArray,
    listed: Sequence[str],
    last_names: pa.ChunkedArray,
    listed_last_names: Sequence[str],
    threads: int | None,
) -> Drops: ...
