"""A Spark session on loopback, shared by the tests that need one."""

import os
import shutil
import sys

import pytest


def session(master="local[2]", **settings):
    pyspark = pytest.importorskip("pyspark.sql", reason="needs the extra spark")
    if not shutil.which("java"):
        pytest.skip("needs Java")
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    os.environ["PYSPARK_PYTHON"] = sys.executable
    usual = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "4",
        "spark.sql.session.timeZone": "UTC",
    }
    return pyspark.SparkSession.builder.master(master).config(map=usual | settings).getOrCreate()
