"""How large the rows of a Parquet row group may be, found before they are decoded."""

from collections.abc import Callable

import pyarrow as pa
from pyarrow.parquet import FileMetaData, ParquetFile

from samewise import _core

_NUMBER_BYTES = 8
# Rows that would fit in this even if each repeated its whole column are not worth a closer look.
_SURELY_FITS = 16 << 20
_SEARCH_ROWS = 1 << 16


def most_row_bytes(stream: pa.NativeFile, metadata: FileMetaData, group: int, check: Callable[[int], None]) -> int:
    """Bound the mean size of a group's rows. `check` may refuse each size that no choice of batch would avoid."""
    stored = metadata.row_group(group)
    rows = max(stored.num_rows, 1)
    chunks = [stored.column(at) for at in range(stored.num_columns)]
    pages = sum(chunk.total_uncompressed_size for chunk in chunks)
    # One row may hold all the items of a column's lists.
    items = [max(chunk.num_values - rows, 0) for chunk in chunks]
    check(pages + _NUMBER_BYTES * sum(items))

    widths = [max(metadata.schema.column(at).length, _NUMBER_BYTES) for at in range(len(chunks))]
    with_dictionaries = [
        at
        for at, chunk in enumerate(chunks)
        if chunk.physical_type == "BYTE_ARRAY"
        and chunk.total_uncompressed_size * chunk.num_values * len(chunks) > _SURELY_FITS
        and any("DICTIONARY" in encoding for encoding in chunk.encodings)
    ]
    for at, longest in _longest_values(stream, metadata, group, with_dictionaries).items():
        widths[at] += longest
    lists = sum(count * width for count, width in zip(items, widths, strict=True))
    check(sum(widths) + lists)
    return max(sum(widths) + (pages + lists) // rows, 1)


def _longest_values(stream: pa.NativeFile, metadata: FileMetaData, group: int, columns: list[int]) -> dict[int, int]:
    """Read as a dictionary, a column's first value brings all the others with it."""
    if not columns:
        return {}
    file = ParquetFile(stream, metadata=metadata, read_dictionary=columns, buffer_size=1 << 16, pre_buffer=False)
    longest: dict[int, int] = {}
    for rows in (1, _SEARCH_ROWS):
        # Lists may start empty. Any other column has shown its dictionary by its first row.
        wanted = [at for at in columns if at not in longest and (rows == 1 or _is_in_list(metadata, at))]
        for batch in file.reader.iter_batches(rows, [group], wanted) if wanted else ():
            leaves = (leaf for column in batch.columns for leaf in _leaves(column))
            for at, leaf in zip(wanted, leaves, strict=False):
                if pa.types.is_dictionary(leaf.type) and len(leaf.dictionary):
                    longest[at] = _longest(leaf.dictionary)
            if rows == 1 or longest.keys() >= set(wanted):
                break
    return longest


def _longest(values: pa.Array) -> int:
    as_text = {pa.binary(): pa.string(), pa.large_binary(): pa.large_string()}.get(values.type, values.type)
    return _core.longest_cell(pa.chunked_array([values.view(as_text)]))


def _is_in_list(metadata: FileMetaData, column: int) -> bool:
    return bool(metadata.schema.column(column).max_repetition_level)


def _leaves(array: pa.Array) -> list[pa.Array]:
    if isinstance(array, pa.ExtensionArray):
        return _leaves(array.storage)
    if pa.types.is_struct(array.type):
        return [leaf for at in range(array.type.num_fields) for leaf in _leaves(array.field(at))]
    return _leaves(array.values) if hasattr(array, "values") else [array]
