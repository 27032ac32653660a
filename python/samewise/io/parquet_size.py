"""How large the rows of a Parquet row group may be, found before they are decoded."""

from collections.abc import Callable

import pyarrow as pa
from pyarrow.parquet import FileMetaData, ParquetFile

from samewise.io.arrow_size import value_lengths

_NUMBER_BYTES = 8
# Rows that would fit in this even if each repeated its whole column are not worth a closer look.
_SURELY_FITS = 16 << 20


def most_row_bytes(stream: pa.NativeFile, metadata: FileMetaData, group: int, check: Callable[[int], None]) -> int:
    """Bound the mean size of a group's rows. `check` may refuse each size that no choice of batch would avoid."""
    stored = metadata.row_group(group)
    rows = max(stored.num_rows, 1)
    chunks = [stored.column(at) for at in range(stored.num_columns)]
    pages = sum(chunk.total_uncompressed_size for chunk in chunks)
    check(pages)
    widths = [max(metadata.schema.column(at).length, _NUMBER_BYTES) for at in range(len(chunks))]
    unknown = []
    for at, chunk in enumerate(chunks):
        if chunk.physical_type != "BYTE_ARRAY":
            continue
        is_small = chunk.total_uncompressed_size * chunk.num_values * len(chunks) <= _SURELY_FITS
        if not is_small and any("DICTIONARY" in encoding for encoding in chunk.encodings):
            unknown.append(at)
    if unknown:
        # The first row, read as dictionaries, brings each column's whole dictionary with it.
        file = ParquetFile(stream, metadata=metadata, read_dictionary=unknown, buffer_size=1 << 16, pre_buffer=False)
        first = next(file.reader.iter_batches(1, [group], unknown), None)
        leaves = [] if first is None else [leaf for column in first.columns for leaf in _leaves(column)]
        for at, leaf in zip(unknown, leaves, strict=False):
            widths[at] += _longest(leaf)
    lists = sum(max(chunk.num_values - rows, 0) * width for chunk, width in zip(chunks, widths, strict=True))
    # One row may hold all the further values of the lists.
    check(sum(widths) + lists)
    return max(sum(widths) + (pages + lists) // rows, 1)


def _leaves(array: pa.Array) -> list[pa.Array]:
    if isinstance(array, pa.ExtensionArray):
        return _leaves(array.storage)
    if pa.types.is_struct(array.type):
        return [leaf for at in range(array.type.num_fields) for leaf in _leaves(array.field(at))]
    return _leaves(array.values) if hasattr(array, "values") else [array]


def _longest(leaf: pa.Array) -> int:
    import pyarrow.compute as pc

    return int(pc.max(value_lengths(leaf.dictionary)).as_py() or 0) if pa.types.is_dictionary(leaf.type) else 0
