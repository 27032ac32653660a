"""Constants as Arrow. `pa.array` and `pa.scalar` import pandas if it is installed, which doubles a short run."""

from array import array
from collections.abc import Iterable
from itertools import accumulate

import pyarrow as pa


def text_array(texts: Iterable[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    offsets = array("i", accumulate(map(len, encoded), initial=0))
    return pa.StringArray.from_buffers(len(encoded), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))


def text_scalar(text: str) -> pa.Scalar:
    return text_array([text])[0]


def null_like(values: pa.Array) -> pa.Scalar:
    return pa.nulls(1, values.type)[0]
