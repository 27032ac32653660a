"""Refusing a run that cannot fit, before it starts."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from samewise import _core
from samewise.errors import ConfigError, DataError
from samewise.matching.inputs import Input

LIMIT_VARIABLE = "SAMEWISE_MEMORY_GB"
_WORKING_BYTES_A_ROW = 280
"""For keys, candidates and links, beside the prepared record. `benches/scale.py` checks it."""
_SAMPLED_ROWS = 2000
_SURELY_FITS = 200_000
# A container's limit, under each version of Linux's control groups.
_GROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def require_memory(matcher: _core.Matcher, inputs: Sequence[Input]) -> None:
    rows = sum(table.rows for table in inputs)
    if rows <= _SURELY_FITS and LIMIT_VARIABLE not in os.environ:
        return
    needed, free = needed_bytes(matcher, inputs), _free_bytes()
    if needed > free:
        raise DataError(
            f"matching {rows:,} rows needs about {needed / 1e9:.1f} GB more memory, and {free / 1e9:.1f} GB is free. "
            f"Use a larger machine or samewise.spark, or set {LIMIT_VARIABLE} to what this run may take"
        )


def needed_bytes(matcher: _core.Matcher, inputs: Sequence[Input]) -> int:
    needed = 0
    for table in inputs:
        cells, rows = next(table.cell_parts())
        rows = min(rows, _SAMPLED_ROWS)
        sample = matcher.prepare([[([(name, text[:rows], order) for name, text, order in cells], rows)]], 1)
        needed += table.rows * (sample.bytes // max(rows, 1) + _WORKING_BYTES_A_ROW)
    return needed


def _free_bytes() -> int:
    if (given := os.environ.get(LIMIT_VARIABLE)) is not None:
        if not re.fullmatch(r"\d+(\.\d+)?", given):
            raise ConfigError(f"{LIMIT_VARIABLE} must be a number of gigabytes")
        return int(float(given) * 1e9)
    import psutil

    free = [psutil.virtual_memory().available]
    for path in _GROUP_LIMITS:
        with suppress(OSError, ValueError):  # no such file, or no limit
            free.append(int(Path(path).read_text()) - psutil.Process().memory_info().rss)
    return max(0, min(free))
