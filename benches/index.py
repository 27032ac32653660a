"""Time a stored index: building it, searching it beside Splink's `predict_between`, and adding to it.

    python benches/index.py [--rows N]

Prints Markdown, and exits with 1 if a target is missed.
"""

import argparse
import runpy
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import labelled
import pyarrow as pa
import pyarrow.parquet as pq
import samewise as sw
import timing
from dedupe import GENERATOR, SPLINK, generated, in_new_process
from labelled import LABEL

SEARCHES, SPLINK_SEARCHES, SINGLE_ADDS, INCREMENT = 2000, 20, 200, 1000
WIDTHS = [52, 34, 14, 3]


def milliseconds(call: Callable[[Any], Any], arguments: Iterable[Any]) -> list[float]:
    times = []
    for argument in arguments:
        start = time.perf_counter()
        call(argument)
        times.append(1000 * (time.perf_counter() - start))
    return times


def splink_times(path: Path, new: pa.Table) -> list[float]:
    """Training and the term frequencies are left out. Each search gets its results, as ours does."""
    peer = runpy.run_path(str(labelled.shared(SPLINK)))
    config = peer["CONFIGS"]["people_with_duplicates"]()
    linker, _ = peer["_trained_linker"](config, str(path))
    for column in ("first_name", "last_name", "middle_name"):
        linker.table_management.compute_tf_table(column)
    stored = linker._db_api.register("records")

    def search(row: int) -> None:
        record = linker._db_api.register(new.slice(row, 1).append_column("unique_id", [[-1]]))
        linker.inference.predict_between(stored, record, threshold_match_weight=-4).as_record_list()

    return milliseconds(search, range(SPLINK_SEARCHES + 1))[1:]


def main() -> int:
    parser = argparse.ArgumentParser(description="Time a stored index beside Splink.")
    parser.add_argument("--rows", type=timing.positive, default=1_000_000)
    rows = parser.parse_args().rows
    if labelled.skips(GENERATOR, SPLINK):
        return 0
    print(f"{timing.describe_machine(['samewise', 'splink', 'duckdb'])} {rows:,} stored people.\n")
    timing.print_header(["Work", "Result", "Target", "Met"], WIDTHS)
    missed = []

    def report(work: str, result: str, target: str = "", met: bool = True) -> None:
        timing.print_row([work, result, target, "" if not target else "yes" if met else "NO"], WIDTHS)
        missed.extend([] if met else [work])

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        everyone = pq.read_table(generated(rows + SEARCHES, folder))
        pq.write_table(everyone.slice(0, rows), stored := folder / "stored.parquet")
        new = everyone.slice(rows).drop_columns(LABEL)
        records, columns = new.to_pylist(), {LABEL: None}
        theirs = statistics.median(in_new_process(splink_times, stored, pa.Table.from_pylist(records, new.schema)))

        def with_shipped_profile(path: Path) -> sw.Index:
            index = sw.Index(path)
            index.add(stored, columns=columns)
            return index

        for title, build in [
            ("adapted profile", lambda path: sw.Index.build(path, stored, columns=columns)),
            ("shipped profile", with_shipped_profile),
        ]:
            path = folder / f"{title}.index"
            took, index = timing.measure(lambda build=build, path=path: build(path))
            with index:
                size = path.stat().st_size >> 20
                report(f"Build, {title}", f"{took.wall:.1f} s, {size} MB", "under 60 s", took.wall < 60)
                ours = milliseconds(index.search, records)
                median, slow = statistics.median(ours), statistics.quantiles(ours, n=100)[98]
                report("Search: median, 99th percentile", f"{median:.2f} ms, {slow:.2f} ms", "under 5 ms", slow < 5)
                ratio = theirs / median
                report("Splink's median", f"{theirs:.0f} ms, {ratio:.0f} times as long", "20 times", ratio >= 20)
                adds = milliseconds(index.add, records[:SINGLE_ADDS])
                report("Add one record: median", f"{statistics.median(adds):.1f} ms")
                (took_ms,) = milliseconds(index.add, [new.slice(SINGLE_ADDS, INCREMENT)])
                report(f"Add {INCREMENT:,} records", f"{took_ms / 1000:.2f} s")
    return timing.conclude(missed)


if __name__ == "__main__":
    sys.exit(main())
