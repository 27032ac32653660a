"""What keeps a small file from asking for unbounded memory. docs/limits.md states each limit."""

from typing import NamedTuple

MAX_COLUMNS = 16_384
MAX_ROW_MIB = 16

TOO_MANY_COLUMNS = f"has more than the limit of {MAX_COLUMNS:,} columns"


class Unpacking(NamedTuple):
    """How far stored bytes may grow. The ratio lets a large file through, and the rest a small, repetitive one."""

    free_mib: int
    ratio: int

    def allowance(self, stored: float) -> float:
        return (self.free_mib << 20) + self.ratio * stored

    def refusal(self, advice: str) -> str:
        return f"it unpacks to more than the limit of {self.free_mib} MiB plus {self.ratio:,} times its size; {advice}"


DEFLATED = Unpacking(256, 200)
# Runs and dictionaries pack an honest table far tighter than gzip can.
COLUMNAR = Unpacking(512, 1000)
