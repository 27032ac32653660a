"""A job's table of hashed keys. An entry without a place has a null one."""

import pyarrow as pa
import pyarrow.compute as pc

from samewise.database.results import Among, Results
from samewise.matching.stored_keys import REACH, RecordKeys

_KEYS, _CROWDED = KINDS = ("cluster_keys", "crowded_keys")
_UNPLACED = "place IS NULL"
_PLACE_BYTES = 200
_ROWS_IN_A_PART = 1 << 18


class JobKeys:
    """It is a `KeyTable`, which lists records by their tagged ids."""

    def __init__(self, results: Results) -> None:
        self._results = results

    def unplaced(self, keys: list[int]) -> pa.ChunkedArray:
        return self._results.select(_KEYS, ["id"], _among(keys), _UNPLACED)["id"]

    def count_unplaced(self, keys: list[int]) -> dict[int, int]:
        return self._results.count(_KEYS, _among(keys), _UNPLACED)

    def crowded(self, keys: list[int]) -> set[int]:
        return set(self._results.select(_CROWDED, ["keyhash"], _among(keys))[0].to_pylist())

    def nearest(self, spots: list[tuple[int, str]]) -> pa.ChunkedArray:
        keys, places = zip(*spots, strict=True)
        return self._results.nearest(_KEYS, pa.table({"keyhash": keys, "place": _stored(list(places))}), REACH)

    def replace(self, keys: RecordKeys, ids: pa.ChunkedArray) -> None:
        """Store the keys of the records `ids`, in place of all of the job's."""
        for kind in KINDS:
            self._results.clear(kind)
        self._add(keys, ids, keys.crowded_in(None), set())

    def update(self, keys: RecordKeys, ids: pa.ChunkedArray) -> None:
        """Store the keys of the records `ids`, in place of those that they had."""
        self._results.delete(_KEYS, ("id", ids))
        crowded = keys.crowded_in(self)
        self._add(keys, ids, crowded, self.crowded(crowded))

    def _add(self, keys: RecordKeys, ids: pa.ChunkedArray, crowded: list[int], listed: set[int]) -> None:
        numbers = pa.Array.from_buffers(pa.int64(), len(keys.entries), [None, pa.py_buffer(keys.entries)])
        entries, ids = pa.FixedSizeListArray.from_arrays(numbers, 2), ids.combine_chunks()
        places, to_place = _stored(keys.places if crowded else []), pa.array(crowded, pa.int64())

        def part(start: int) -> pa.Table:
            hashes, rows = (pc.list_element(entries.slice(start, _ROWS_IN_A_PART), at) for at in (0, 1))
            placed = pc.if_else(pc.is_in(hashes, to_place), rows, None)
            return pa.table({"keyhash": hashes, "id": ids.take(rows), "place": places.take(placed)})

        self._results.add(_KEYS, map(part, range(0, len(keys) or 1, _ROWS_IN_A_PART)))
        newly = pa.array([key for key in crowded if key not in listed], pa.int64())
        self._results.add(_CROWDED, [pa.table({"keyhash": newly})])


def _among(keys: list[int]) -> Among:
    return "keyhash", pa.chunked_array([keys], pa.int64())


def _stored(places: list[str]) -> pa.Array:
    """Bytes sort alike under every collation, and an index entry must fit in a page."""
    return pc.binary_slice(pa.array(places, pa.binary()), 0, _PLACE_BYTES)
