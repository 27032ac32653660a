"""Time cleaning on Spark beside the same pipelines written as Spark SQL expressions, in one session.

    python benches/spark.py [--rows N] [--repeats N]

Prints Markdown, and exits with 1 if a target is missed. The targets are set for the default million rows.
"""

import argparse
import os
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import baseline
import people
import polars as pl
import samewise
import samewise.spark
import timing
from pyspark.sql import DataFrame, SparkSession
from timing import positive

TARGET = 2
WARM_UP_ROWS = 50_000
LEGEND = """\
Each side reads Parquet, cleans 13 columns and writes Parquet, after a warm-up. Ours includes planning and findings.
Times are wall seconds; the CPU seconds in brackets are the Python driver's alone. Agree is the share of cells on which
both sides give the same answer. The peer does only part of the street rules and skips some Unicode cases."""


def session(cores: int) -> SparkSession:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "6g",
        # Without this the JVM would interpret the peer's one long generated method, several times slower.
        "spark.driver.extraJavaOptions": "-XX:-DontCompileHugeMethods",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "ERROR",
        "spark.sql.shuffle.partitions": str(2 * cores),
        "spark.sql.legacy.timeParserPolicy": "CORRECTED",
    }
    return SparkSession.builder.master(f"local[{cores}]").config(map=settings).getOrCreate()


def agreement(expected: Path, actual: Path) -> float:
    theirs, ours = (pl.read_parquet(it / "*.parquet").sort("id").drop("id") for it in (expected, actual))
    return sum(column.eq_missing(ours[column.name]).sum() for column in theirs) / (theirs.height * theirs.width)


def race(spark: SparkSession, folder: Path, screens: bool, repeats: int) -> timing.Result:
    import spark_sql

    def run(clean: Callable[..., DataFrame], output: str, settings: dict[str, str], source: str = "input") -> Path:
        for name, value in settings.items():
            spark.conf.set(name, value)
        cleaned = clean(spark.read.parquet(str(folder / source)), screens=screens)
        cleaned.write.mode("overwrite").parquet(str(folder / output))
        for name in settings:
            spark.conf.unset(name)
        return folder / output

    variants = {"whole-stage": {}, "by expression": {"spark.sql.codegen.wholeStage": "false"}}
    peers = {name: partial(run, spark_sql.standardize, "theirs", settings) for name, settings in variants.items()}
    ours = partial(run, samewise.spark.standardize, "ours", {})
    for call in [*peers.values(), ours]:
        call("warm-up")
    work = "Default pipelines" + " and screens" * screens
    return timing.race(work, peers, ours, target=TARGET, repeats=repeats, agreement=agreement)


def main() -> int:
    parser = argparse.ArgumentParser(description="Time cleaning on Spark beside Spark SQL expressions.")
    parser.add_argument("--rows", type=positive, default=1_000_000, metavar="N", help="default: a million")
    parser.add_argument("--repeats", type=positive, default=2, metavar="N", help="keep the best of N runs; default: 2")
    args = parser.parse_args()
    if not baseline.PATH.is_file():
        print(f"Skipped: the peer's word lists are kept outside the repository, and are not at {baseline.SOURCE}.")
        return 0

    warnings.simplefilter("ignore", samewise.FindingWarning)
    cores = timing.usable_cores()
    print(timing.describe_machine(["samewise", "pyspark", "pyarrow"]))
    print(f"Rows: {args.rows:,}. Best of {args.repeats}.\n\n{LEGEND}\n", flush=True)
    with tempfile.TemporaryDirectory() as name, session(cores) as spark:
        folder, table = Path(name), people.generate(args.rows).with_row_index("id")
        for source, rows in {"input": table, "warm-up": table.head(WARM_UP_ROWS)}.items():
            for at, part in enumerate(rows.iter_slices(-(-len(rows) // cores))):
                part.write_parquet(folder / source / f"{at}.parquet", mkdir=True)
        return timing.report(race(spark, folder, screens, args.repeats) for screens in (False, True))


if __name__ == "__main__":
    sys.exit(main())
