"""The marker test of `test_no_leaks.py`, on Spark. It is apart so that it shares the session of Spark's other tests."""

import pytest
from planted import EMAIL, PERSON, SSN, TABLE, WORD
from witnessing import Witness

pytest.importorskip("pyspark", reason="needs the extra spark")
import samewise.spark as on_spark
from pyspark.sql import functions as F


def test_spark(spark, caplog, capfd):
    witness, people = Witness(), spark.createDataFrame(TABLE).coalesce(1)
    mistaken = {
        "headerless": people.toDF(*PERSON.values()),
        "headerless repeat": people.select(*(F.col("lastname").alias(it) for it in (WORD, WORD, SSN))),
        "rows": TABLE.to_pylist(),
    }
    for about, frame in mistaken.items():
        for function in (on_spark.standardize, on_spark.dedupe):
            assert witness.call(about, function, frame) is None
    odd = people.select(
        F.lit(b"zqx\xff").cast("string").alias("firstname"),
        F.create_map(F.lit(EMAIL), "lastname").alias("lastname"),
        F.date_from_unix_date(F.lit(583629047)).alias("dob"),
        "ssn",
    )
    witness.call("odd values", on_spark.standardize, odd, screens=False, strict=True)
    witness.call("repeated ids", on_spark.dedupe, odd, id="ssn")
    witness.hear("logged or printed", caplog.text + "".join(capfd.readouterr()))
    said = " ".join(text for _, text in witness.heard)
    assert "strict mode stopped" in said and "has missing or repeated ids" in said
    assert witness.leaks() == []
