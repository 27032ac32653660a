"""One merged record for each cluster."""

import csv
import json
import random
from datetime import UTC, date, datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import samewise as sw
from click.testing import CliRunner
from samewise.cli import main
from samewise.io.writer import write_table
from samewise.matching.survivors import check_rules

PERSON = {"uid1": "P1", "Last Name": "Lund"}


def cluster(columns):
    """Records that share a UID, and so are one cluster whatever else they hold."""
    rows = len(next(iter(columns.values())))
    return {"id": list(range(1, rows + 1)), **{name: [it] * rows for name, it in PERSON.items()}, **columns}


def merge(columns, **options):
    """The cluster's record, which must be the same with the rows reversed."""
    table = pa.table(cluster(columns))
    backwards = table.take(list(reversed(range(len(table)))))
    (record,), again = (sw.dedupe(it).merged(**options).to_pylist() for it in (table, backwards))
    assert [record] == again
    return record


@pytest.mark.parametrize(
    ("column", "values", "expected"),
    [
        ("First Name", ["Kate", "Katherine", "Kate"], "Kate"),
        ("First Name", ["K", "Katherine"], "Katherine"),
        ("First Name", ["KATE", " kate", "Kate", "Katherine", "Katherine"], "Kate"),
        ("First Name", ["MaryJane", "Mary Jane", "Marianne Josephine"], "Mary Jane"),
        ("First Name", ["ОЛЬГА", "Ольга", "Александра"], "Ольга"),
        ("First Name", ["Jose", "José"], "José"),
        ("First Name", ["Anne", "Anna"], "Anna"),
        ("First Name", ["Unknown", "Unknown", "Baby Girl", "Baby Girl", "", None, "Ida"], "Ida"),
        ("Last Name", ["N/A", "N/A", "李"], "李"),
        ("DOB", ["1900-01-01", "1900-01-01", "1968", "1968", "1968-03-14"], "1968-03-14"),
        ("DOB", ["3/14/1968", "14 Mar 1968", "March 14, 1968", "1968-03-15", "1968-03-15"], "March 14, 1968"),
        ("SSN", ["999-99-9999", "999-99-9999", "XXX-XX-3816", "XXX-XX-3816", "021473816"], "021473816"),
        (
            "Email",
            ["Ida@Example.org", "ida@example.org", "noemail@example.org", "noemail@example.org"],
            "ida@example.org",
        ),
        ("Notes", ["n/a", "n/a", "-", "-", "Call first"], "Call first"),
        ("Notes", ["unknown", None], "unknown"),
        ("Status", ["Pending", "Pending", "Active"], "Pending"),
        ("Balance", [0, 0, 250], 0),
        ("Score", [float("nan"), float("nan"), 2.5], 2.5),
        ("Children", [0, 1, 1, 3], 1),
    ],
)
def test_the_commonest_usable_value_wins_and_then_the_most_complete(column, values, expected):
    record = merge({column: values})
    assert (record[column], record["conflicts"]) == (expected, None)


def test_names_are_read_beside_each_other():
    swapped = merge({"First Name": ["Katherine", "Lund"], "Last Name": ["Lund", "Katherine"]})
    assert {swapped["First Name"], swapped["Last Name"]} == {"Katherine", "Lund"}
    assert merge({"First Name": ["John", "John", "Ivo"], "Last Name": ["Doe", "Doe", "Lund"]})["First Name"] == "Ivo"
    assert merge({"First Name": ["John", "John", "Ivo"], "Last Name": ["Doe", "Doe", "Li"]})["Last Name"] == "Li"


def test_each_address_and_a_split_birth_date_come_whole_from_one_record():
    columns = {
        "Street": ["12 Oak St", "12 Oak Street", "907 Allen Street", None, None, None],
        "Apt": [None, None, "4B", None, None, None],
        "City": ["Holyoke", "Holyoke", "Springfield", "Boston", "Boston", "Boston"],
        "ZIP": ["01040", None, "01118", None, None, None],
        "Shipping Street": [None, "1 Mill Rd", "PO Box 9", None, None, None],
        "Shipping City": ["Northampton", None, "Lee", None, None, None],
        "Birth Year": [1968, 1968, 1986, 1968, 1970, 1971],
        "Birth Month": [3, 3, 4, None, 4, 4],
        "Birth Day": [14, 14, 2, None, 2, 2],
    }
    record = merge(columns)
    assert [record[name] for name in columns] == ["12 Oak St", None, "Holyoke", "01040", "PO Box 9", "Lee", 1968, 3, 14]


@pytest.mark.parametrize(
    "dates",
    [
        ["2023-12-31", "2024-02-01", None],
        ["25/12/2023", "01/02/2024", "02/01/2024"],
        ["12/25/2023", "02/01/2024", "01/02/2024"],
        ["Dec 9, 2023", "1 février 2024", "soon"],
        ["45200", "45323", "45100"],
        ["2/1/2024 11:30 AM", "2/1/2024 1:05 PM", "2/1/2024 12:10 AM"],
        ["2024-02-02T01:00:00+09:00", "2024-02-01T12:00:00-0500", "2024-02-01T16:59:59.999Z"],
        ["20240201090000", "20240201090001", "9999-12-31"],
        [date(1969, 1, 1), date(1969, 1, 2), None],
        pa.array([datetime(2024, 11, 3, *it, tzinfo=UTC) for it in [(5, 50), (6, 10), (5, 0)]]).cast(
            pa.timestamp("ms", "America/New_York")
        ),
    ],
)
def test_the_newest_record_is_found_in_any_spelling(dates):
    record = merge({"Plan": ["old", "new", "old"], "Seen": dates}, rules={"Plan": "newest"}, newest="Seen")
    assert (record["Plan"], record["Seen"]) == ("new", pa.array(dates)[1].as_py())


def test_a_rule_passes_over_what_is_not_usable_and_a_column_overrides_the_star():
    columns = {
        "First Name": ["Ida", "Ida", "Idabel", "Unknown"],
        "Street": ["12 Oak St", "12 Oak St", "9 Elm Rd", None],
        "City": ["Holyoke", "Holyoke", None, "Boston"],
        "Plan": ["basic", "basic", "gold", "silver"],
        "Tier": ["a", "b", "c", "d"],
        "From": ["web", " CRM", "shop", "web"],
        "Seen": ["2020-01-01", "2021-01-01", "2022-01-01", "2023-01-01"],
    }
    rules = {"*": "newest", "Plan": "commonest", "Tier": "prefer:phone, crm,web"}
    record = merge(columns, rules=rules, newest="Seen", source="From")
    assert [record[name] for name in columns] == ["Idabel", "9 Elm Rd", None, "basic", "b", "web", "2023-01-01"]
    assert (record["id"], record["surviving_id"]) == (4, 4)
    assert merge(columns, rules={"City": "newest"}, newest="Seen")["Street"] == "9 Elm Rd"


def test_the_record_with_most_of_the_merged_values_survives_and_then_the_lowest_id():
    record = merge({"id": ["10", "9", "2"], "First Name": ["Katherine", "Katherine", "K"]})
    assert (record["id"], record["surviving_id"], record["merged_ids"]) == ("9", "9", ["2", "9", "10"])
    numbered = sw.dedupe([{**PERSON, "First Name": name} for name in ("K", "Katherine")])
    (record,) = numbered.merged().to_pylist()
    assert (record["surviving_id"], record["merged_ids"]) == (1, [0, 1])


def test_other_phones_and_emails_are_kept_once_each():
    record = merge(
        {
            "Phone": ["(413) 555-0112", "+1 413 555 0112", "555-0112", "513-555-0112", "000-000-0000"],
            "Mobile": ["413 555 0147", "413 555 0147", "4135550112", "413.555.0163", "4135550163"],
            "Email": ["ida@example.org", "IDA@example.org", "i.lund@example.net", "info@lund.example", "none@none.com"],
        }
    )
    assert (record["Phone"], record["Mobile"]) == ("+1 413 555 0112", "413 555 0147")
    assert record["other_phones"] == ["413.555.0163", "513-555-0112"]
    assert (record["Email"], record["other_emails"]) == ("ida@example.org", ["i.lund@example.net", "info@lund.example"])


@pytest.mark.parametrize(
    "answers",
    [
        [False, False, True],
        ["N", "no", "Yes"],
        [0, 0, 1],
        ["0", "0", "1.0"],
        ["nein", "nein", "ja"],
        ["Y", "Y", "Refused"],
    ],
)
@pytest.mark.parametrize("rule", ["commonest", "newest"])
def test_answers_that_disagree_are_flagged_and_never_voted_on(answers, rule):
    columns = {"Opt Out": answers, "Seen": ["2024-01-01", "2023-01-01", "2022-01-01"]}
    record = merge(columns, rules={"Opt Out": rule}, newest="Seen" if rule == "newest" else None)
    assert (record["Opt Out"], record["conflicts"]) == (None, ["Opt Out"])


def test_answers_that_agree_are_kept_and_an_initial_is_no_answer():
    record = merge({"Opt Out": ["Y", "yes", "", "unknown"], "Middle Name": ["Y", "N", "N", None]})
    assert (record["Opt Out"], record["Middle Name"], record["conflicts"]) == ("yes", "N", None)


def test_new_columns_never_overwrite_the_input():
    record = merge({"surviving_id": ["x", "x"], "Conflicts": ["war", "war"], "conflicts_2": ["y", "n"]})
    assert (record["surviving_id"], record["surviving_id_2"]) == ("x", 1)
    assert (record["Conflicts"], record["conflicts_3"]) == ("war", ["conflicts_2"])


def test_columns_keep_their_types_and_a_lone_record_is_unchanged():
    table = pa.table(
        {
            "id": pa.array([2**63 + 1, 2, 3], pa.uint64()),
            "uid1": ["A", "B", "B"],
            "Last Name": pa.array([" UNKNOWN ", "Lund", "Lund"], pa.string_view()),
            "City": pa.array(["", "Lee", None]).dictionary_encode(),
            "DOB": [date(1900, 1, 1), None, date(1968, 3, 14)],
            "Phone": [["0000000000"], ["413 555 0112"], ["413 555 0112", "413 555 0147"]],
            "Owed": [Decimal("1.50"), None, Decimal("2.25")],
            "Photo": [b"\xff\x00", b"\xfe", None],
            "Extra": [{"a": 1}, None, {"a": 2}],
            "Tags": pa.array([["a"], None, ["b"]], pa.large_list(pa.string_view())),
            "Nothing": pa.nulls(3),
        }
    )
    merged = sw.dedupe(table).merged().select(table.column_names)
    assert merged.schema == table.schema
    alone, _, last = table.to_pylist()
    assert merged.to_pylist() == [alone, {**last, "City": "Lee", "Photo": b"\xfe"}]


@pytest.mark.parametrize(
    "kind",
    [
        pl.DataFrame,
        lambda it: pl.DataFrame(it).cast({"First Name": pl.Categorical}),
        pd.DataFrame,
        lambda it: pd.DataFrame(it).set_index("id"),
    ],
)
def test_any_frame_can_be_merged(kind):
    frame = kind(cluster({"First Name": ["K", "Katherine"]}))
    merged = sw.dedupe(frame).merged()
    assert (type(merged), list(merged["id"]), list(merged["First Name"])) == (type(frame), [2], ["Katherine"])


def test_a_table_without_rows_has_the_same_columns():
    table = pa.table(cluster({"Email": ["ida@example.org"], "Seen": ["2024-01-01"]}))
    full, empty = (sw.dedupe(it).merged(rules={"*": "newest"}, newest="Seen") for it in (table, table[:0]))
    assert (empty.num_rows, empty.schema) == (0, full.schema)


def test_companies_and_addresses_are_merged_too():
    firms = {"uid1": ["F"] * 3, "Company": ["Test", "Test", "Acme"], "Email": ["a@acme.example", "bo@acme.example", ""]}
    (firm,) = sw.dedupe(firms, party="entity").merged().to_pylist()
    assert (firm["Company"], firm["Email"], firm["other_emails"]) == ("Acme", "bo@acme.example", ["a@acme.example"])
    places = {"Street": ["12 Oak St", "12 Oak Street"], "ZIP": ["01040"] * 2, "Seen": ["2024-01-01", "2020-01-01"]}
    merged = sw.dedupe(places, party="address").merged(rules={"*": "newest"}, newest="Seen")
    assert merged["Street"].to_pylist() == ["12 Oak St"]


@pytest.fixture
def linked():
    left = {
        "Client ID": ["C1", "C2"],
        "uid1": ["A", "B"],
        "First Name": ["K", "Ivo"],
        "Surname": ["Lund", "Marsh"],
        "DOB": ["03/04/1968", "12/25/1970"],
        "Full Address": ["12 Oak St, Holyoke MA 01040", None],
        "Phone": ["413 555 0112", None],
        "Opt Out": ["N", "N"],
    }
    right = {
        "Patient ID": [70, 71],
        "uid1": ["C", "A"],
        "FName": ["Walter", "Katherine"],
        "LName": ["Pruitt", "Lund"],
        "Born": ["30/06/1951", "04/03/1968"],
        "Street": [None, "9 Elm Rd"],
        "City": [None, "Lee"],
        "Tel": [None, "413 555 0147"],
        "opt_out": [False, True],
    }
    return sw.link(left, right)


def test_a_link_has_one_column_for_an_attribute_and_ids_by_side(linked):
    both, left, right = linked.merged(rules={"*": "prefer:right", "Tel": "prefer:left"}).to_pylist()
    assert both == {
        "Client ID": "C1",
        "uid1": "A",
        "First Name": "Katherine",
        "Surname": "Lund",
        "DOB": "04/03/1968",
        "Full Address": None,
        "Phone": "413 555 0112",
        "Opt Out": None,
        "Patient ID": 71,
        "Street": "9 Elm Rd",
        "City": "Lee",
        "cluster_id": linked.records["cluster_id"][0].as_py(),
        "surviving_id": "71",
        "surviving_side": "right",
        "left_ids": ["C1"],
        "right_ids": [71],
        "other_phones": ["413 555 0147"],
        "conflicts": ["Opt Out"],
    }
    assert (left["surviving_side"], left["left_ids"], left["right_ids"]) == ("left", ["C2"], None)
    assert (right["First Name"], right["Client ID"], right["right_ids"]) == ("Walter", None, [70])


def test_lists_are_written_to_a_csv_file_as_json(linked, tmp_path):
    write_table(linked.merged(), tmp_path / "merged.csv")
    with (tmp_path / "merged.csv").open(encoding="utf-8", newline="") as file:
        both, left, _ = csv.DictReader(file)
    assert (json.loads(both["conflicts"]), json.loads(both["right_ids"]), left["conflicts"]) == (["Opt Out"], [71], "")


def test_nothing_depends_on_row_order_chunks_or_threads():
    chance = random.Random(7)
    spellings = {
        "First Name": ["Ida", "IDA", "Ada", "ida ", "I", "n/a", None],
        "Street": ["12 Oak St", "12 Oak Street", "9 Elm Rd", None],
        "Phone": ["413 555 0112", "4135550112", "+1 413 555 0147", "555-0147", None],
        "Opt Out": ["Y", "yes", "N", None],
    }
    rows = [
        {"id": at, "uid1": f"P{person}", "eid1": f"E{person}"} | {k: chance.choice(v) for k, v in spellings.items()}
        for at, person in enumerate(chance.choices(range(11_000), k=25_000))
    ]
    first = sw.dedupe(pa.Table.from_pylist(rows), threads=1).merged()
    chance.shuffle(rows)
    chunked = pa.Table.from_batches(pa.Table.from_pylist(rows).to_batches(999))
    assert first.sort_by("id").equals(sw.dedupe(chunked).merged().sort_by("id"))
    assert sorted(it for ids in first["merged_ids"].to_pylist() for it in ids) == list(range(len(rows)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ({"rules": {"Emial": "commonest"}}, "no column 'Emial' .did you mean 'Email'"),
        ({"rules": {"Email": "newst"}}, "must be commonest, newest or prefer:A,B .did you mean 'newest'"),
        ({"rules": {"Email": "prefer:"}}, "must be commonest"),
        ({"rules": {"Email": "newest:Seen"}}, "must be commonest"),
        ({"rules": {"Email": 1}}, "must be text"),
        ({"rules": ["Email=newest"]}, "must map column names"),
        ({"rules": {"*": "newest"}}, "needs a column of dates"),
        ({"rules": {"*": "newest"}, "newest": "Sen"}, "no column 'Sen'"),
        ({"rules": {"*": "prefer:crm"}}, "takes left or right"),
        ({"newest": "Seen"}, "no merge rule uses the newest column"),
        ({"source": "Seen"}, "no merge rule uses the source column"),
    ],
)
def test_a_wrong_call_is_refused_from_the_headers(call, message):
    with pytest.raises(sw.ConfigError, match=message):
        check_rules(["Email", "Seen", "side"], **call)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ({"rules": {"*": "prefer:crm"}}, sw.ConfigError, "needs a column of sources"),
        ({"rules": {"*": "prefer:cmr"}, "source": "From"}, sw.DataError, "none of the values"),
        ({"rules": {"*": "newest"}, "newest": "From"}, sw.DataError, "no date"),
        ({"rules": {"Street": "commonest", "City": "prefer:crm"}, "source": "From"}, sw.ConfigError, "from one record"),
    ],
)
def test_a_rule_that_cannot_be_followed_is_refused(call, error, message):
    with pytest.raises(error, match=message):
        merge({"Street": ["12 Oak St"], "City": ["Lee"], "From": ["crm"]}, **call)


def test_the_command_writes_merged_records_and_refuses_a_wrong_rule(tmp_path):
    source, merged = tmp_path / "people.csv", tmp_path / "merged.parquet"
    write_table(pa.table(cluster({"Plan": ["old", "new"], "Seen": ["1 May 2020", "2 May 2020"]})), source)
    call = ["dedupe", str(source), "-o", str(tmp_path / "out.csv"), "--merged", str(merged), "--merge-rule", "*=newest"]
    assert CliRunner().invoke(main, call).exit_code == 2
    assert [it.name for it in tmp_path.iterdir()] == ["people.csv"]
    assert CliRunner().invoke(main, [*call, "--newest", "Seen"]).exit_code == 0
    assert pq.read_table(merged, columns=["Plan", "merged_ids"]).to_pylist() == [
        {"Plan": "new", "merged_ids": ["1", "2"]}
    ]


def test_coordinates_come_with_their_address():
    places = {
        "Lat": [None, None, "42.1"],
        "Street": ["1 Oak St", "1 Oak Street", "9 Elm Rd"],
        "Lng": ["-7", "-7", "-8"],
    }
    record = merge(places)
    assert (record["Street"], record["Lat"], record["Lng"]) == ("1 Oak Street", None, "-7")
    record = merge({"Latitude": [1.5, 2.75], "Longitude": [-70.25, -71.0]})
    assert (record["Latitude"], record["Longitude"]) in [(1.5, -70.25), (2.75, -71.0)]


def test_a_link_keeps_columns_that_differ_in_a_sign():
    left, right = [{"id": 1, **PERSON, "Discount $": "5"}], [{"id": 2, **PERSON, "Discount %": "20"}]
    (record,) = sw.link(left, right).merged().to_pylist()
    assert (record["Discount $"], record["Discount %"]) == ("5", "20")


@pytest.mark.parametrize(
    "answers",
    [
        "0,0,1,U",
        "N,N,✓",
        "☐,☐,☑",
        "OK,OK,DNC",
        "Allow,Allow,Do Not Allow",
        "Granted,Granted,Withdrawn",
        "否,否,是",
        "لا,لا,نعم",
        "Nej,Nej,Ja",
        "OK,OK,Y",
    ],
)
def test_answers_are_known_under_any_header(answers):
    assert merge({"Post": answers.split(",")})["conflicts"] == ["Post"]


@pytest.mark.parametrize("header", ["HasOptedOutOfEmail", "do_not_call", "Marketing Consent"])
@pytest.mark.parametrize("answers", [["hapana", "hapana", "ndiyo"], [0, 0, 1, 2], ["N", "N", "★"]])
def test_a_header_that_asks_makes_any_values_answers(header, answers):
    assert merge({header: answers})["conflicts"] == [header]


def test_a_column_of_few_values_is_not_voted_on_unless_it_has_a_rule():
    columns = {"Barua": ["hapana"] * 11 + ["ndiyo"], "Seen": ["2024-01-01"] * 11 + ["2023-01-01"]}
    assert merge(columns)["conflicts"] == ["Barua"]
    assert merge(columns, rules={"Barua": "commonest"})["Barua"] == "hapana"
    assert merge({"Barua": ["-", "n/a", "n/a", "★"]})["Barua"] == "★"


def test_the_command_counts_conflicts_by_column(tmp_path):
    write_table(pa.table(cluster({"Opt Out": ["Y", "N"]})), tmp_path / "in.csv")
    call = ["dedupe", str(tmp_path / "in.csv"), "-o", "-", "--merged", str(tmp_path / "merged.csv")]
    assert "left empty: 'Opt Out' in 1 merged record." in CliRunner().invoke(main, call).stderr


@pytest.mark.parametrize(
    ("column", "usual", "other"),
    [
        ("Phone", "413 555 0147 x12", "413 555 0147 x34"),
        ("Phone", "413 555 0147", "13888888888"),
        ("Phone", "413 555 0147", "1-800-FLOWERS"),
        ("Phone", "1-800-555-HELP", "1-800-555-CARE"),
        ("Email", "ida@lund.org", "na@lund.org"),
        ("Email", "ida@lund.org", "test@lund.org"),
        ("Email", "ida@lund.org", "张伟@例子.中国"),
    ],
)
def test_a_contact_that_matching_would_not_use_is_kept(column, usual, other):
    record = merge({column: [usual, usual, other]})
    assert {record[column], *record[f"other_{column.lower()}s"]} == {usual, other}


def test_the_items_of_a_list_are_kept_singly():
    emails = [["a@lund.org", "z@lund.org"]] * 2 + [["c@lund.org", "a@lund.org", "b@lund.org"]]
    assert merge({"Email": emails})["other_emails"] == ["b@lund.org", "c@lund.org"]
