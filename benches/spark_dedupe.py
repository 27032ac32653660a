"""Time deduplication on Spark in local mode, and check its clusters against one machine's under the same profile.

python benches/spark_dedupe.py [--rows N]
"""

import argparse
import sys
import tempfile
from pathlib import Path

import labelled
import samewise
import samewise.spark
import timing
from dedupe import GENERATOR, generated
from labelled import LABEL
from spark import session

WIDTHS = [10, 8, 6, 20]


def main() -> int:
    parser = argparse.ArgumentParser(description="Time deduplication on Spark.")
    parser.add_argument("--rows", type=timing.positive, default=1_000_000)
    rows = parser.parse_args().rows
    if labelled.skips(GENERATOR):
        return 0
    print(f"{timing.describe_machine(['samewise', 'pyspark'])}\n")
    with tempfile.TemporaryDirectory() as folder, session(timing.usable_cores()) as spark:
        path, columns = generated(rows, Path(folder)), {LABEL: None}
        matching, found = timing.measure(lambda: samewise.spark.dedupe(spark.read.parquet(str(path)), columns=columns))
        collecting, records = timing.measure(lambda: found.records.select(LABEL, "cluster_id").toArrow())
        local = samewise.dedupe(path, columns=columns, profile=found.profile).records
    is_same = local["cluster_id"].to_pylist() == records["cluster_id"].to_pylist()
    f1 = labelled.score(records.select([LABEL]), records["cluster_id"]).f1
    timing.print_header(["Rows", "Seconds", "F1", "Same as one machine"], WIDTHS)
    timing.print_row(
        [f"{rows:,}", f"{matching.wall + collecting.wall:.0f}", f"{f1:.4f}", "yes" if is_same else "NO"], WIDTHS
    )
    return timing.conclude([] if is_same else ["the same clusters"])


if __name__ == "__main__":
    sys.exit(main())
