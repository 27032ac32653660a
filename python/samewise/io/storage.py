"""Arrow can store the same values in many ways. This brings them to the few that its functions all take."""

from collections.abc import Callable

import pyarrow as pa

_VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
_ENCODINGS = (pa.DictionaryType, pa.RunEndEncodedType, pa.ListViewType, pa.LargeListViewType)
_VIEW_IDS = frozenset(kind.id for kind in _VIEWS)


def holds_type(kind: pa.DataType, test: Callable[[pa.DataType], bool]) -> bool:
    """Tell whether `kind`, or any type within it, passes `test`."""
    if test(kind):
        return True
    if isinstance(kind, pa.BaseExtensionType):
        return holds_type(kind.storage_type, test)
    if pa.types.is_dictionary(kind):
        return holds_type(kind.value_type, test)
    return any(holds_type(kind.field(at).type, test) for at in range(kind.num_fields))


def regular(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return the same values with, at any depth, no runs, no views, and only flat dictionaries with no null entry.

    The type of the result depends on the type of `column` alone.
    """
    if not holds_type(column.type, _may_be_odd):
        return column
    return pa.chunked_array([regular_array(it) for it in column.chunks or [pa.nulls(0, column.type)]])


def regular_type(kind: pa.DataType) -> pa.DataType:
    return regular_array(pa.nulls(0, kind)).type if holds_type(kind, _may_be_odd) else kind


def regular_array(values: pa.Array) -> pa.Array:
    """As `regular`, for one chunk."""
    kind = values.type
    if not holds_type(kind, _may_be_odd) or pa.types.is_union(kind):
        return values
    if isinstance(kind, pa.BaseExtensionType):
        return regular_array(values.storage)
    if kind.id in _VIEW_IDS:
        return values.cast(_VIEWS[kind])
    if pa.types.is_dictionary(kind):
        return _dictionary(values)
    if pa.types.is_run_end_encoded(kind):
        return _runs(values)
    if pa.types.is_struct(kind):
        members = list(map(regular_array, values.flatten()))
        fields = [field.with_type(it.type) for field, it in zip(kind, members, strict=True)]
        return pa.StructArray.from_arrays(members, fields=fields, mask=values.is_null())
    if pa.types.is_fixed_size_list(kind):
        items = values.values.slice(values.offset * kind.list_size, len(values) * kind.list_size)
        return pa.FixedSizeListArray.from_arrays(regular_array(items), kind.list_size, mask=values.is_null())
    lists = as_lists(values)
    rebuilt = with_items(lists, regular_array(lists.flatten()))
    if pa.types.is_map(kind):
        return pa.MapArray.from_arrays(rebuilt.offsets, *rebuilt.values.flatten(), mask=values.is_null())
    return rebuilt


def with_views(column: pa.ChunkedArray, stored: pa.DataType) -> pa.ChunkedArray:
    """Give values from a `regular` column the type that it was stored in, unless that has an encoding."""
    return column if holds_type(stored, lambda it: isinstance(it, _ENCODINGS)) else column.cast(stored)


def as_lists(values: pa.Array) -> pa.Array:
    """A map is a list of its entries."""
    kind = values.type
    return values.view(pa.list_(kind.field(0))) if pa.types.is_map(kind) else values


def with_items(lists: pa.Array, items: pa.Array) -> pa.LargeListArray:
    """Return lists of the same lengths, of `items` in place of `lists.flatten()`."""
    import pyarrow.compute as pc

    ends = pc.cumulative_sum(pc.list_value_length(lists).cast(pa.int64()).fill_null(0))
    return pa.LargeListArray.from_arrays(pa.concat_arrays([pa.arange(0, 1), ends]), items, mask=lists.is_null())


def _may_be_odd(kind: pa.DataType) -> bool:
    return kind.id in _VIEW_IDS or isinstance(kind, _ENCODINGS)


def _dictionary(values: pa.DictionaryArray) -> pa.Array:
    entries, indices = regular_array(values.dictionary), values.indices
    if pa.types.is_dictionary(entries.type) or pa.types.is_nested(entries.type) or pa.types.is_null(entries.type):
        return entries.take(indices)
    if entries.null_count:
        import pyarrow.compute as pc

        kept = pc.indices_nonzero(entries.is_valid())
        entries, indices = entries.take(kept), pc.index_in(indices.cast(kept.type), kept).cast(indices.type)
    elif entries.type == values.type.value_type:
        return values
    return pa.DictionaryArray.from_arrays(indices, entries, ordered=values.type.ordered)


def _runs(values: pa.RunEndEncodedArray) -> pa.Array:
    import pyarrow.compute as pc

    # Arrow decodes runs of only some types, so it is given their positions.
    first, count = values.find_physical_offset(), values.find_physical_length()
    positions = pa.RunEndEncodedArray.from_arrays(values.run_ends, pa.arange(0, len(values.run_ends)))
    rows = pc.run_end_decode(positions.slice(values.offset, len(values)))
    return regular_array(values.values.slice(first, count)).take(pc.subtract(rows, first))
