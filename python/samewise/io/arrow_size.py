"""How much memory Arrow data will take, found before it is taken."""

import struct
from collections.abc import Iterator

import pyarrow as pa

_CONTINUATION = -1
_DICTIONARY_BATCH, _RECORD_BATCH = 2, 3


def decoded_bytes(array: pa.Array) -> int:
    """Measure `array` as it will be once each row has its own copy of a value that rows share."""
    kind = array.type
    if not len(array):
        return 0
    if pa.types.is_dictionary(kind):
        return int(array.indices.nbytes + _repeated_bytes(array.dictionary, array.indices))
    if pa.types.is_string_view(kind) or pa.types.is_binary_view(kind):
        return 16 * len(array) + _total(value_lengths(array))
    if pa.types.is_run_end_encoded(kind):
        return len(array) * decoded_bytes(array.values) // len(array.values)
    if pa.types.is_struct(kind):
        return sum(map(decoded_bytes, array.flatten()))
    if hasattr(array, "offsets") and hasattr(array, "values"):
        return 8 * len(array) + decoded_bytes(array.values)
    return max(int(array.nbytes), len(array))


def value_lengths(array: pa.Array) -> pa.Array:
    """Return the bytes in each value of a text or binary array."""
    import pyarrow.compute as pc

    if not (pa.types.is_string_view(array.type) or pa.types.is_binary_view(array.type)):
        return pc.binary_length(array)
    # A view is four numbers, of which the first is the length.
    validity, views = array.buffers()[:2]
    numbers = pa.Array.from_buffers(pa.int32(), 4 * (array.offset + len(array)), [None, views])
    fours = pa.Array.from_buffers(pa.list_(pa.int32(), 4), len(array), [validity], -1, array.offset, [numbers])
    return pc.list_flatten(pc.list_slice(fours, 0, 1))


def _repeated_bytes(values: pa.Array, indices: pa.Array) -> int:
    if values.type in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary()):
        return _total(value_lengths(values).take(indices))
    if values.type in (pa.string_view(), pa.binary_view()) and not values.null_count:
        return _total(value_lengths(values).take(indices))
    return len(indices) * decoded_bytes(values) // max(len(values), 1)


def _total(numbers: pa.Array) -> int:
    return int(numbers.sum().as_py() or 0)


class _Table:
    """A FlatBuffers table. PyArrow does not show the sizes that a message declares until it has allocated them."""

    def __init__(self, data: bytes, pointer: int = 0) -> None:
        self._data = data
        self._start = pointer + self._read("<I", pointer)

    def _read(self, layout: str, at: int) -> int:
        return int(struct.unpack_from(layout, self._data, at)[0])

    def place(self, field: int) -> int:
        """Return where a field is, or 0 if it is absent."""
        slots, slot = self._start - self._read("<i", self._start), 4 + 2 * field
        offset = self._read("<H", slots + slot) if slot < self._read("<H", slots) else 0
        return offset and self._start + offset

    def number(self, field: int, layout: str) -> int:
        return self._read(layout, at) if (at := self.place(field)) else 0

    def table(self, field: int) -> "_Table":
        return _Table(self._data, self.place(field))

    def structs(self, field: int, layout: str) -> Iterator[tuple[int, ...]]:
        if at := self.place(field):
            at += self._read("<I", at)
            size = self._read("<I", at) * struct.calcsize(layout)
            yield from struct.iter_unpack(layout, self._data[at + 4 : at + 4 + size])


def declared_bytes(stream: pa.NativeFile, *, has_footer: bool) -> int:
    """Add up what the batches and dictionaries of Arrow IPC say that they unpack to.

    Raises:
        struct.error: The data is damaged.
    """
    total = 0
    for message, body in _listed_messages(stream) if has_footer else _streamed_messages(stream):
        if (kind := message.number(1, "B")) not in (_DICTIONARY_BATCH, _RECORD_BATCH):
            continue
        batch = message.table(2).table(1) if kind == _DICTIONARY_BATCH else message.table(2)
        is_compressed = batch.place(3)
        for offset, length in batch.structs(2, "<QQ"):
            total += max(length, _number(stream, "<q", body + offset)) if is_compressed and length else length
    return total


def _listed_messages(stream: pa.NativeFile) -> Iterator[tuple[_Table, int]]:
    end = stream.size() - len(b"size" + b"ARROW1")
    size = _number(stream, "<I", end)
    footer = _Table(_read(stream, size, end - size))
    for offset, _, _ in (*footer.structs(2, "<QQQ"), *footer.structs(3, "<QQQ")):
        if found := _message(stream, offset):
            yield found


def _streamed_messages(stream: pa.NativeFile) -> Iterator[tuple[_Table, int]]:
    at, end = 0, stream.size()
    while at < end and (found := _message(stream, at)):
        yield found
        message, body = found
        at = body + message.number(3, "<Q")


def _message(stream: pa.NativeFile, at: int) -> tuple[_Table, int] | None:
    """Return the message at `at` and where its body starts, unless the stream ends there."""
    at += 4 * (_number(stream, "<i", at) == _CONTINUATION)
    size = _number(stream, "<I", at)
    return (_Table(_read(stream, size, at + 4)), at + 4 + size) if size else None


def _number(stream: pa.NativeFile, layout: str, at: int) -> int:
    return int(struct.unpack(layout, _read(stream, struct.calcsize(layout), at))[0])


def _read(stream: pa.NativeFile, size: int, at: int) -> bytes:
    if not 0 <= at <= stream.size() - size:
        raise struct.error("outside the file")
    return bytes(stream.read_at(size, at))
