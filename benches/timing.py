"""Time samewise beside a peer, and report each result against its target. Every benchmark uses this."""

import argparse
import gc
import os
import platform
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

Call = Callable[[], Any]

# A way of running the peer that is this many times slower than its best is not tried again.
HOPELESS = 1.3


@dataclass(frozen=True, order=True)
class Timing:
    """The seconds that one call took. CPU time covers all threads and any child process."""

    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall:.3f} ({self.cpu:.2f})"


@dataclass(frozen=True)
class Result:
    """One row of a report."""

    work: str
    variant: str  # the way of running the peer that was fastest
    peer: Timing
    ours: Timing
    target: float  # the least ratio that will do
    agreement: float  # the share of the output on which both sides agree

    @property
    def ratio(self) -> float:
        return self.peer.wall / self.ours.wall

    @property
    def met(self) -> bool:
        return self.ratio >= self.target


def measure(call: Call) -> tuple[Timing, Any]:
    """Run `call` once, and return its time and its output."""
    gc.collect()
    cpu, wall = cpu_seconds(), time.perf_counter()
    output = call()
    return Timing(time.perf_counter() - wall, cpu_seconds() - cpu), output


def cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def race(
    work: str,
    peers: Mapping[str, Call],
    ours: Call,
    *,
    target: float,
    repeats: int,
    agreement: Callable[[Any, Any], float],
) -> Result:
    """Keep the best of `repeats` runs of `ours`, and of the fastest of `peers`, which all do the same work.

    The sides take turns, so that a busy spell on the machine slows both. `agreement` gets the peer's last output and
    ours, outside the timed calls.
    """
    peer_runs: list[tuple[Timing, str]] = []
    our_runs: list[Timing] = []
    for _ in range(repeats):
        for variant, call in peers.items():
            timing, expected = measure(call)
            peer_runs.append((timing, variant))
        timing, actual = measure(ours)
        our_runs.append(timing)
        limit = min(peer_runs)[0].wall * HOPELESS
        peers = {variant: peers[variant] for run, variant in peer_runs if run.wall <= limit}
    best, variant = min(peer_runs)
    return Result(work, variant, best, min(our_runs), target, agreement(expected, actual))


def report(results: Iterable[Result]) -> int:
    """Print a Markdown table, each row as it arrives, and return the exit status: 1 if any target was missed."""
    headers = ["Work", "Peer", "Peer s (CPU s)", "Our s (CPU s)", "Ratio", "Target", "Met", "Agree"]
    widths = [38, 17, 14, 14, 6, 6, 3, 7]
    print_header(headers, widths)
    missed = []
    for result in results:
        figures = [result.peer, result.ours, f"{result.ratio:.2f}", f"{result.target:.3g}"]
        met = "yes" if result.met else "NO"
        print_row([result.work, result.variant, *figures, met, f"{result.agreement:.2%}"], widths)
        if not result.met:
            missed.append(result.work)
    return conclude(missed)


def conclude(missed: Sequence[str]) -> int:
    """Name the targets that were missed, and return the exit status."""
    print(f"\nMissed: {'; '.join(missed)}." if missed else "\nEvery target was met.")
    return 1 if missed else 0


def print_header(headers: Sequence[str], widths: Sequence[int]) -> None:
    print_row(headers, widths)
    print_row(["-" * width for width in widths], widths)


def print_row(cells: Sequence[object], widths: Sequence[int]) -> None:
    padded = (str(cell).ljust(width) for cell, width in zip(cells, widths, strict=True))
    print("|", " | ".join(padded), "|", flush=True)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def describe_machine(packages: Iterable[str]) -> str:
    """Name the processor, the system and the versions of `packages`."""
    versions = ", ".join(f"{package} {metadata.version(package)}" for package in packages)
    return (
        f"{processor()}, {usable_cores()} cores, {platform.system()} {platform.machine()}. "
        f"Python {platform.python_version()}, {versions}."
    )


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")  # on Linux, platform.processor() gives the architecture at most
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(models, platform.processor() or "Unknown processor")


def usable_cores() -> int:
    """Count the cores that this process may use, which in a container can be fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
