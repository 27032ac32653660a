"""The hashed keys by which an increment finds its candidates.

A key that more than `MAX_BLOCK` records share is crowded. Its rows from then on have a place, which sorts as a batch
sorts an oversized block, so that a look-up reads a bounded number of rows whatever the key.
"""

import pyarrow as pa
import pyarrow.compute as pc

from samewise import _core
from samewise.database.results import Results

_PLACE_BYTES = 200
_ROWS_IN_A_PART = 1 << 18


class KeyTable:
    """The keys of some records, to look up in a job's tables and then to add to them."""

    def __init__(self, results: Results, ids: pa.ChunkedArray, records: _core.Prepared, threads: int | None) -> None:
        self._results = results
        self._ids = ids.combine_chunks()
        self._records = records
        entries, crowded = _core.key_hashes(records, threads)
        numbers = pa.Array.from_buffers(pa.int64(), len(entries) // 8, [None, pa.py_buffer(entries)])
        pairs = pa.FixedSizeListArray.from_arrays(numbers, 2)
        self._keys = pa.table({"keyhash": pc.list_element(pairs, 0), "row": pc.list_element(pairs, 1)})
        self._crowded = pa.array(crowded, pa.int64())
        self._crowded_before = pa.array([], pa.int64())

    def look_up(self) -> pa.ChunkedArray:
        """Return the ids of the stored records that share a key with these. An id may come several times."""
        hashes = self._keys["keyhash"]
        found = self._results.select("cluster_keys", ["keyhash", "id"], ("keyhash", hashes), "place IS NULL")
        self._crowded_before = pc.unique(self._results.select("crowded_keys", ["keyhash"], ("keyhash", hashes))[0])
        sizes = pc.value_counts(pa.chunked_array([*hashes.chunks, *found["keyhash"].chunks], pa.int64()))
        full = sizes.field("values").filter(pc.greater(sizes.field("counts"), _core.MAX_BLOCK))
        self._crowded = pc.unique(pa.concat_arrays([full, self._crowded_before]))

        crowded = self._keys.filter(pc.is_in(hashes, self._crowded_before))
        if not crowded.num_rows:
            return found["id"]
        spots = pa.table({"keyhash": crowded["keyhash"], "place": self._places().take(crowded["row"])})
        near = self._results.nearest("cluster_keys", spots, _core.WINDOW // 2)
        return pa.chunked_array([*found["id"].chunks, *near.chunks], near.type)

    def add(self) -> None:
        places = self._places() if len(self._crowded) else pa.nulls(len(self._ids), pa.binary())

        def part(start: int) -> pa.Table:
            hashes, rows = self._keys.slice(start, _ROWS_IN_A_PART).columns
            placed = pc.if_else(pc.is_in(hashes, self._crowded), rows, None)
            return pa.table({"keyhash": hashes, "id": self._ids.take(rows), "place": places.take(placed)})

        self._results.add("cluster_keys", map(part, range(0, len(self._keys) or 1, _ROWS_IN_A_PART)))
        newly = self._crowded.filter(pc.invert(pc.is_in(self._crowded, self._crowded_before)))
        self._results.add("crowded_keys", [pa.table({"keyhash": newly})])

    def _places(self) -> pa.Array:
        # Bytes sort alike under every collation, and an index entry must fit in a page.
        return pc.binary_slice(pa.array(_core.places(self._records), pa.binary()), 0, _PLACE_BYTES)
