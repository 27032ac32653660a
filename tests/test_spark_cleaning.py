"""Cleaning on Spark gives what one machine gives."""

import random
import warnings
from datetime import date, datetime, timedelta

import pyarrow as pa
import pytest
import samewise as sw
from sparking import in_order

pytest.importorskip("pyspark", reason="needs the extra spark")
import samewise.spark as on_spark
from samewise.spark import joins, top

SHARED, OWN, FRONT_DESK = "021-47-3816", "583-62-9047", "413 555 0147"


def clients(rows=800, seed=0):
    """Two people at either end share an SSN, one has hers on many rows, and most give one phone."""
    rng = random.Random(seed)
    names = ["José", "Dr. Ann", "mary-jane", "John", "Baby Boy", "", None, "Li", "Ana Maria", "Maria Ana"]
    people = [
        {
            "First Name": rng.choice(names),
            "Last Name": rng.choice(["Doe", "O'Brien", "Muñoz Jr.", "Lund", "x", None]),
            "DOB": rng.choice([f"{rng.randint(1, 28)}/03/19{rng.randint(50, 55)}", "14/03/1968", None, "n/a"]),
            "SSN": f"4{rng.randint(10, 13)}-55-{rng.randint(1001, 1150)}",
            "Phone": FRONT_DESK if rng.random() < 0.7 else f"413 555 02{rng.randint(10, 50)}",
            "Email": f"a{rng.randrange(150)}@example.org" + "&#39;" * (at in (450, 700)),
            "Street Name": "Shelter Road" if at > 300 and at % 2 else f"{at} Street",
            "ZIP": rng.choice([1060, 10403, None]),
        }
        for at in range(rows)
    ]
    people[0] |= {"First Name": "Ann", "DOB": "14/03/1968", "SSN": SHARED}
    people[-1] |= {"First Name": "Bob", "DOB": "15/03/1968", "SSN": SHARED}
    for person in people[1:-1:40]:
        person |= {"First Name": "Eve", "DOB": rng.choice(["16/03/1968", None]), "SSN": OWN}
    return pa.Table.from_pylist(people)


def with_findings(standardize, data, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = standardize(data, *arguments, **options)
    return result, [str(it.message) for it in caught if it.category is sw.FindingWarning]


def assert_as_local(frame, table, *arguments, **options):
    expected, findings = with_findings(sw.standardize, table, *arguments, **options)
    found, found_findings = with_findings(on_spark.standardize, frame, *arguments, **options)
    assert found.columns == expected.column_names
    assert [row.asDict() for row in found.collect()] == expected.to_pylist()
    assert found_findings == findings
    return expected, findings


@pytest.mark.parametrize("partitions", [1, 16])
def test_cells_order_and_findings_are_the_local_ones(spark, partitions):
    table = clients()
    cleaned, findings = assert_as_local(in_order(spark, table, partitions), table)
    assert cleaned["SSN"].take([0, 1, len(table) - 1]).to_pylist() == [None, "583629047", None]
    assert "4135550147" not in cleaned["Phone"].to_pylist()
    for part in ("HTML entity", "first in record 451", "no placeholder list", "held by more than 5 people"):
        assert part in " ".join(findings)


def test_split_fields_and_ssn4_are_screened_when_too_much_is_shared_to_broadcast(spark, monkeypatch):
    monkeypatch.setattr(joins, "MOST_BROADCAST", 7)
    table = clients(400, seed=1)
    pairs = [f"{it};b{at // 2}@example.org" if at % 3 else it for at, it in enumerate(table["Email"].to_pylist())]
    table = table.drop_columns("Email").append_column("Email", pa.array(pairs))
    config = sw.document.parse(sw.plan(table).to_yaml())
    config["linkage_terms"]["deduplicate"] = True
    entries = {it["output"]: it for it in config["standardization"]}
    entries["Email"]["steps"].insert(0, {"function": "split_on", "params": {"delimiter": ";"}})
    entries["Email"]["max_people_per_value"] = 2
    entries["First Name"]["steps"].append({"function": "split_on", "params": {"delimiter": " "}})
    cleaned, _ = assert_as_local(in_order(spark, table, 3), table, config)
    assert cleaned["ssn4"].to_pylist()[:2] == [None, "9047"]
    assert {len(it or []) for it in cleaned["Email"].to_pylist()} == {0, 1, 2}


def test_other_columns_keep_their_types_and_headers(spark):
    frame = spark.sql("""
        SELECT ' zoë ' AS `Given.``name```, 1 AS a, 2 AS A, 3 AS _samewise_row, 4 AS in0, 5 AS ``, NULL AS nothing,
            map(1, array(1.50)) AS nested, named_struct('x', 1, 'x', 2) AS twice, parse_json('[1]') AS variant,
            make_interval(1, 2, 3) AS span, 'é' COLLATE UNICODE_CI AS collated, TIMESTAMP '0001-01-01' AS long_ago
    """)
    cleaned = on_spark.standardize(frame, types={"Given.`name`": "first_name"})
    assert cleaned.columns == frame.columns
    assert cleaned.schema[1:] == frame.schema[1:]
    before, after = (it.toDF(*"abcdefghijklm").selectExpr("a", "string(struct(*))").first() for it in (frame, cleaned))
    assert after == ("ZOE", before[1].replace(" zoë ", "ZOE"))


def test_a_birthday_is_read_in_the_time_zone_of_the_session(spark):
    tokyo = spark.newSession()
    tokyo.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    frame = tokyo.sql("SELECT TIMESTAMP '1968-03-14 00:00:00' AS dob")
    assert on_spark.standardize(frame).first().dob == "19680314"


def test_the_date_vote_reads_past_blanks_and_settles_a_tie_on_all_rows(spark):
    days = sorted((date(1950, 1, 1) + timedelta(it) for it in range(4000)), key=lambda it: it.day)
    table = pa.table({"dob": [None, " "] * top._TOP_ROWS + [f"{it:%d/%m/%Y}" for it in days]})
    cleaned, _ = assert_as_local(in_order(spark, table, 3), table)
    assert cleaned["dob"].drop_null().to_pylist() == [f"{it:%Y%m%d}" for it in days]


def test_strict_stops_at_a_finding_in_the_last_partition(spark):
    table = pa.table({"last_name": [*(f"Lund{chr(65 + it % 26)}" for it in range(99)), "MuÃ±oz"]})
    with pytest.raises(sw.DataError, match=r"wrong encoding.*first in record 100"):
        on_spark.standardize(in_order(spark, table, 3), strict=True)


def test_screens_can_be_switched_off_and_timestamps_are_spelled_as_a_whole(spark):
    # Only the last partition shows that these timestamps are more than dates.
    table = clients(50).append_column("seen", [[datetime(2020, 1, 2, 9 * (at == 49)) for at in range(50)]])
    config = sw.document.parse(sw.plan(table, types={"seen": "phone_number", "Phone": "other"}).to_yaml())
    next(it for it in config["standardization"] if it["input"] == "seen")["steps"] = [{"function": "trim_whitespace"}]
    cleaned, _ = assert_as_local(in_order(spark, table, 2), table, config, screens=False)
    assert cleaned["seen"][0].as_py() == "2020-01-02 00:00:00"
    assert cleaned["SSN"][0].as_py() == "021473816"


def test_an_empty_frame_keeps_its_columns(spark):
    cleaned = on_spark.standardize(spark.createDataFrame([], "id long, ssn string, dob string"))
    assert (cleaned.columns, cleaned.count()) == (["id", "ssn", "ssn4", "dob"], 0)


def test_bad_input_is_refused(spark):
    with pytest.raises(TypeError, match=r"pyspark\.sql\.DataFrame, not pyarrow\.lib\.Table"):
        on_spark.standardize(clients(5))
    for on_one_machine in (sw.standardize, sw.dedupe):
        with pytest.raises(TypeError, match=r"use samewise\.spark"):
            on_one_machine(spark.sql("SELECT 1 AS ssn"))
    with pytest.raises(sw.DataError, match="more than one column"):
        on_spark.standardize(spark.sql("SELECT 1 AS ssn, 2 AS ssn"))
    with pytest.raises(TypeError, match="unknown option"):
        on_spark.standardize(spark.sql("SELECT 1 AS ssn"), screen=False)
