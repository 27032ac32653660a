"""A Spark session on loopback, shared by the tests that need one."""

import os
import shutil
import sys

import pytest

_QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def require_spark():
    pyspark = pytest.importorskip("pyspark.sql", reason="needs the extra spark")
    if not shutil.which("java"):
        pytest.skip("needs Java")
    return pyspark


def session(master="local[2]", **settings):
    pyspark = require_spark()
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    os.environ["PYSPARK_PYTHON"] = sys.executable
    usual = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        # Tiny jobs spend their time compiling code, and not running it.
        "spark.driver.extraJavaOptions": _QUICK_JVM,
        "spark.executor.extraJavaOptions": _QUICK_JVM,
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.codegen.cache.maxEntries": "2000",
        "spark.python.sql.dataFrameDebugging.enabled": "false",
        "spark.sql.ui.explainMode": "simple",
        "spark.locality.wait": "0",
        "spark.sql.session.timeZone": "UTC",
    }
    return pyspark.SparkSession.builder.master(master).config(map=usual | settings).getOrCreate()


def in_order(spark, table, partitions):
    """Return the rows of `table` in their order, cut into so many partitions."""
    whole = spark.createDataFrame(table)
    rows = spark.sparkContext.parallelize(whole.collect(), partitions)
    return spark.createDataFrame(rows, whole.schema).localCheckpoint()
