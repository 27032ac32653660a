"""Spark with executors in processes of their own, which have the package only from its wheel."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import samewise as sw
import sparking
from test_index import messy

# A process can have one Spark session, and the other tests share theirs.
JOB = """
import json, sys
import pyarrow.parquet as pq
import samewise, samewise.spark, sparking

def origin(_):
    import os, samewise
    return samewise._core.__file__, os.environ["SPARK_EXECUTOR_DIRS"]

with sparking.session("local-cluster[2,1,1024]", **json.loads(sys.argv[1])) as spark:
    frame = sparking.in_order(spark, pq.read_table("input.parquet"), 2)
    origins = spark.sparkContext.parallelize(range(2), 2).barrier().mapPartitions(lambda it: [origin(it)]).collect()
    cleaned = [row.asDict() for row in samewise.spark.standardize(frame).collect()]
    records = [row.asDict() for row in samewise.spark.dedupe(frame).records.collect()]
with open("output.json", "w") as file:
    json.dump([origins, cleaned, records], file)
"""


@pytest.mark.filterwarnings("ignore::samewise.FindingWarning")
def test_separate_executors_clean_and_dedupe_from_the_wheel(tmp_path):
    if not (wheel := os.environ.get("SAMEWISE_WHEEL")):
        pytest.skip("needs SAMEWISE_WHEEL, the path of a built wheel")
    sparking.require_spark()
    site, checkpoints = tmp_path / "site", tmp_path / "checkpoints"
    subprocess.run([sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "-t", site, wheel], check=True)
    rows = [{**row, "ssn": None} for row in messy(300, 3)]
    rows[0] |= {"ssn": "021-47-3816"}
    rows[-1] |= {"ssn": "021-47-3816"}
    table = pa.Table.from_pylist(rows)
    pq.write_table(table, tmp_path / "input.parquet")

    settings = {"spark.checkpoint.dir": str(checkpoints), "spark.executorEnv.PYTHONPATH": str(site)}
    path = os.pathsep.join(map(str, [site, Path(__file__).parent]))
    command = [sys.executable, "-c", JOB, json.dumps(settings)]
    subprocess.run(command, cwd=tmp_path, env={**os.environ, "PYTHONPATH": path}, check=True, timeout=600)

    origins, cleaned, records = json.loads((tmp_path / "output.json").read_text())
    assert all(Path(module).is_relative_to(site) for module, _ in origins)
    assert len({executor for _, executor in origins}) == 2
    assert any(checkpoints.rglob("part-*"))
    assert cleaned == sw.standardize(table).to_pylist()
    assert cleaned[0]["ssn"] is None
    assert records == sw.dedupe(table).records.to_pylist()
