"""Pairs that look alike and are two, alone and inside a run, and pairs that must still be one."""

import pytest
import samewise as sw
from clients import clients

HOME = {"address1": "14 Alder Close", "city": "Norwich", "postalcode": "NR2 3QT"}
BORN = {"dob": "1990-04-17"}
PHONE = {"phone": "01603 496210"}


def strangers(count):
    return [
        {
            "firstname": row["First Name"],
            "lastname": row["Last Name"],
            "dob": str(row["DOB"]),
            "phone": row["Phone"],
            "address1": f"{at + 1} {row['Last Name']} Road",
            "postalcode": row["ZIP"],
        }
        for at, row in enumerate(clients(count))
    ]


def smith(firstname, **more):
    return {"firstname": firstname, "lastname": "Smith", **HOME, **more}


def clusters(rows, others=()):
    return sw.dedupe([*rows, *others]).records["cluster_id"].to_pylist()[: len(rows)]


TWO_PEOPLE = {
    "colleagues of one first name": [smith("David", **PHONE), smith("David", **PHONE, lastname="Okafor")],
    "twins with a compound name": [smith("Min-jun", **BORN), smith("Min-seo", **BORN)],
    "twins with one first name": [smith("Jose Luis", **BORN), smith("Jose Antonio", **BORN)],
    "twins a letter apart": [smith("Ramesh", **BORN), smith("Rajesh", **BORN)],
    "a brother and a sister": [smith("Daniel", **BORN), smith("Daniela", **BORN)],
    "a father and son with years alone": [smith("John", dob="1955-01-01"), smith("John", dob="1985-01-01")],
    "a father and son with one birthday": [smith("John", dob="1952-06-21"), smith("John", dob="1985-06-21")],
    "spouses by their titles": [smith("John", title="Mr", **PHONE), smith("J", title="Mrs", **PHONE)],
    "spouses with one tax number": [smith(name, taxnumber="48213977", **PHONE) for name in ("John", "Mary")],
    "neighbours with one birthday": [{**BORN, "postalcode": "NR2 3QT"}] * 2,
}


@pytest.mark.parametrize("case", TWO_PEOPLE)
def test_two_people_stay_two(case):
    pair = TWO_PEOPLE[case]
    assert sw.compare(*pair)["decision"] != "match"
    for count in (18, 1500):
        others = strangers(count)
        assert len(set(clusters(pair, others + others[: count // 5]))) == 2


@pytest.mark.parametrize(
    ("left", "right", "is_one"),
    [
        ("12 High Street, London E17 7LD", "12 High Street, London SW19 5DX", False),
        ("100 Main St, Springfield, IL", "100 Main St, Springfield, MA", False),
        ("100 N Main St, Ware, MA 01082", "100 S Main St, Ware, MA 01082", False),
        ("14 Alder Close, Norwich NR2 3QT", "14 Alder Road, Norwich NR2 3QT", False),
        ("14 Park Road, Norwich NR2 3QT", "14 Park Hill Road, Norwich NR2 3QT", False),
        ("14 Hill St, Ware, MA 01082", "14 Mill St, Ware, MA 01082", False),
        ("100 N Main St, Ware, MA 01082", "100 Main Street, Ware, MA 01082-1234", True),
        ("14 Whitcombe Close, Norwich NR2 3QT", "14 Whitcomb Close, Norwich", True),
    ],
)
def test_addresses(left, right, is_one):
    decision = sw.compare({"fulladdress": left}, {"fulladdress": right}, party="address")["decision"]
    assert (decision == "match") == is_one


@pytest.mark.parametrize(
    ("left", "right", "is_one"),
    [
        ("Zenith Dental", "Kowalski Law", False),
        ("Alder Fund I LP", "Alder Fund II LP", False),
        ("Alder Property 1 Ltd", "Alder Property 2 Ltd", False),
        ("Alder Property Ltd", "Alder Properties Limited", True),
    ],
)
def test_firms_in_one_building(left, right, is_one):
    decision = sw.compare(*({"name": name, **HOME, **PHONE} for name in (left, right)), party="entity")["decision"]
    assert (decision == "match") == is_one


def test_a_short_name_that_fits_two_joins_neither():
    assert len(set(clusters([smith(name, **BORN) for name in ("Samuel", "Samantha", "Sam")], strangers(18)))) == 3


@pytest.mark.parametrize("copies", range(7, 12))
def test_a_lone_junior_keeps_a_large_cluster_from_the_senior(copies):
    contact = {**BORN, **PHONE, "email": "js@example.org"}
    plain = [smith("John", **contact, uid3=f"X{number}") for number in range(copies)]
    found = clusters(
        [smith("John", suffix="Jr", **contact), smith("John", suffix="Sr", **PHONE), *plain], strangers(600)
    )
    assert found[0] != found[1]


@pytest.mark.parametrize(("rows", "others"), [(6, 20), (300, 0), (300, 1500), (60_000, 0)])
def test_one_persons_many_rows_are_one_cluster_and_leave_no_value_in_the_profile(rows, others):
    person = [smith("Olga", **BORN, phone=f"016{12_345_678 + 137 * number}") for number in range(rows)]
    matches = sw.dedupe(person + strangers(others))
    assert len(set(matches.records["cluster_id"].to_pylist()[:rows])) == 1
    if not others:
        assert matches.profile.to_dict()["frequencies"]["values"] == []


def test_a_name_with_no_written_vowels_meets_its_latin_spelling():
    result = sw.compare(*({"fullname": name, **BORN, **HOME} for name in ("Mohammed Haddad", "محمد حداد")))
    assert (result["decision"], result["namecategory"]) == ("match", "Fuzzy")


def test_composed_and_decomposed_accents_give_the_same_keys():
    composed, decomposed = (
        sw.generate_keys([smith(name, **BORN)], key_profile="loose") for name in ("Zoë", "Zoe\u0308")
    )
    assert composed == decomposed


def test_a_postal_code_that_lost_its_zero_weighs_the_same():
    weights = {sw.compare({"postalcode": code}, {"postalcode": "01060"})["weight"] for code in ("1060", "01060")}
    assert len(weights) == 1
