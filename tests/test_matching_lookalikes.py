"""Names, addresses and firms that differ in one small thing, which may or may not be a slip."""

import pytest
import samewise as sw
from households import BORN, HOME, attributes, people

TWO_NAMES = """Francis/Frances Daniel/Daniela Paul/Paula Mario/Maria Jon/Jan Aaron/Erin Juan/Juana Jesse/Jessie
Rene/Renee Michel/Michele Andre/Andrea Simon/Simone Jean/Jeanne Joan/John Emil/Emily Tony/Toni Lila/Lola Diana/Diane
Amit/Amita Arun/Aruna Ivan/Ivana Petr/Petra Luis/Luisa Jose/Josefa Leon/Leonie Sean/Sian Jun/Jin Ali/Alia
Daniele/Daniela Иван/Ивана Ella/Ellie Evgeny/Evgenia Ming/Ping"""
ONE_NAME = """Stephen/Steven Katherine/Catherine John/Jonh John/Jon Sara/Sarah Ann/Anne Brian/Bryan Philip/Phillip
Mohammed/Muhammad Chris/Christine Fran/Frances Hannah/Hanna Lindsay/Lindsey Tracy/Tracey Aidan/Aiden Carl/Karl
Neil/Neal Isabel/Isobel Stuart/Stewart Denis/Dennis Luis/Luiz Mary/Mray Maria/Mria Daniel/Danial Darren/Darrin
Kate/Katie Zoe/Zoey Michael/Micheal Caitlin/Kaitlyn"""


def is_match(left, right, party="individual"):
    decisions = {sw.compare(*pair, party=party)["decision"] for pair in [(left, right), (right, left)]}
    assert len(decisions) == 1
    return decisions == {"match"}


def twins(names):
    return [{"firstname": name, "lastname": "Lund", **BORN} for name in names.split("/")]


@pytest.mark.parametrize("names", TWO_NAMES.split())
def test_twins_with_like_names_are_two(names):
    assert not is_match(*twins(names))


@pytest.mark.parametrize("names", ONE_NAME.split())
def test_spellings_and_slips_of_one_name_match(names):
    assert is_match(*twins(names))


@pytest.mark.parametrize("others", [18, 1500])
def test_twins_with_like_names_stay_two_in_a_run(others):
    rows = [*twins("Francis/Frances"), *map(attributes, people(others))]
    first, second, *_ = sw.dedupe(rows).records["cluster_id"].to_pylist()
    assert first != second


def test_a_profile_can_make_two_names_one():
    profile = {"reading": {"variants": [["Jon", "Jan"]]}}
    assert sw.compare(*twins("Jon/Jan"), profile=profile)["decision"] == "match"


@pytest.mark.parametrize(
    ("left", "right", "is_one"),
    [
        ("Jose Mario Ruiz", "Jose Maria Ruiz", False),
        ("Maria del Carmen Ruiz", "Maria del Pilar Ruiz", False),
        ("Anna Maria Luisa Rossi", "Anna Maria Teresa Rossi", False),
        ("Nguyen Thi Lan", "Nguyen Thi Mai", False),
        ("王伟", "王薇", False),
        ("王小明", "王小平", False),
        ("Mr Chris Lund", "Ms Christine Lund", False),
        ("Maria del Carmen Ruiz", "Maria Carmen Ruiz", True),
        ("Anna Maria Luisa Rossi", "Anna Luisa Maria Rossi", True),
        ("Nguyen Thi Lan", "Nguyen, Thi Lan", True),
        ("王伟", "王偉", True),
        ("Dr Chris Lund", "Ms Christine Lund", True),
    ],
)
def test_whole_names_with_one_birth_date(left, right, is_one):
    assert is_match({"fullname": left, **BORN}, {"fullname": right, **BORN}) == is_one


def test_a_wife_under_her_husbands_name_is_not_him():
    assert not is_match(*({"fullname": f"{title} John Lund", **HOME} for title in ("Mr", "Mrs")))


@pytest.mark.parametrize(
    ("layout", "left", "right"),
    [
        ("Flat 2, {}, Norwich NR2 3QT", "Rose Court", "Ivy House"),
        ("Flat 2, {}, 14 High Street, Norwich NR2 3QT", "Rose Court", "Ivy House"),
        ("Flat 2, {}, 14 High Street, Norwich NR2 3QT", "Rose Court", "Rose House"),
        ("2 Rose Court, {} High Street, Norwich NR2 3QT", "14", "90"),
        ("{} Floor Flat, 14 High Street, Norwich NR2 3QT", "Ground", "Top"),
        ("{} Main St Apt 4, Ware, MA 01082", "12", "14"),
        ("12 Main St {} Apt 4, Ware, MA 01082", "Bldg A", "Block B"),
        ("12 Main St, {}, Apt 4, Ware, MA 01082", "Tower 1", "Tower 2"),
        ("12 Main St, {}, Apt 4, Ware, MA 01082", "North Tower", "South Tower"),
        ("12 Main St, {}, Room 4, Ware, MA 01082", "Floor 2", "3rd Floor"),
        ("12 Main St, Suite 2, Room {}, Ware, MA 01082", "4", "5"),
        ("37-{} Main St, Flushing, NY 11354", "12", "48"),
        ("RR {} Box 12, Ware, MA 01082", "1", "2"),
        ("Calle Mayor 5, {}, 28013 Madrid", "2º Izq", "2º Dcha"),
        ("Calle Mayor 5, {}, 28013 Madrid", "2º A", "3º A"),
        ("Rua Augusta 100, Bloco {}, Apto 12, 01305-000 Sao Paulo", "A", "B"),
        ("12 rue de la Paix, Bat {}, Appt 3, 75002 Paris", "A", "C"),
        ("Hauptstrasse 5, Stiege {}, Top 3, 1010 Wien", "1", "2"),
        ("Hauptstrasse 5, Haus {}, 10115 Berlin", "1", "2"),
        ("Keizersgracht 12 {}, 1015 CS Amsterdam", "II", "III"),
        ("ul. Lenina 5, korp {}, kv 12, 101000 Moskva", "1", "2"),
        ("Blk {} Bedok North Rd #05-12, Singapore", "123", "124"),
        ("{} Ginza, Tokyo 104-0061", "1-2-3", "1-5-9"),
    ],
)
def test_two_homes_are_two_addresses(layout, left, right):
    assert not is_match(*({"fulladdress": layout.format(it)} for it in (left, right)), "address")


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("Flat 2, Rose Court, 14 High Street", "Flat 2, 14 High St"),
        ("Flat 2, Rose Court, 14 High Street", "Apt 2, Rose Ct, 14 High St"),
        ("Flat 2, Rose Court, 14 High Street", "Flat 2, 14 High St, Earlham"),
        ("Flat 2, Whitcombe House, 14 High Street", "Flat 2 Whitcomb Hse, 14 High St"),
        ("12 Main St Bldg A Apt 4", "Apt 4, Building A, 12 Main Street"),
        ("12 Main St, 2nd Floor, Apt 4", "12 Main Street Bldg A Fl 2 #4"),
        ("6514-16 Main St", "6514 Main Street"),
        ("6514-16 Main St", "6514-6516 Main Street"),
    ],
)
def test_one_home_written_in_two_ways(left, right):
    assert is_match(*({**HOME, "address1": it} for it in (left, right)), "address")


@pytest.mark.parametrize("buildings", [("Rose Court", "Ivy House"), ("Block A", "Block B")])
def test_an_address_without_its_building_does_not_join_two_buildings(buildings):
    lines = [*(f"Flat 2, {it}, 14 High Street" for it in buildings), "Flat 2, 14 High Street"]
    found = sw.dedupe([{**HOME, "address1": it} for it in lines], party="address").records["cluster_id"].to_pylist()
    assert found[0] != found[1]


@pytest.mark.parametrize(
    ("left", "right", "is_one"),
    [
        ("Alder Fund A LP", "Alder Fund B LP", False),
        ("Alder Fund 2019-1", "Alder Fund 2019-2", False),
        ("Alder North Ltd", "Alder South Ltd", False),
        ("Alder One Ltd", "Alder Two Ltd", False),
        ("First Alder Trust", "Second Alder Trust", False),
        ("Alder Bidco Ltd", "Alder Midco Ltd", False),
        ("J Smith Plumbing", "K Smith Plumbing", False),
        ("12 High Street Management Ltd", "14 High Street Management Ltd", False),
        ("Smith Dental", "Jones Dental", False),
        ("Alder Import Ltd", "Alder Export Ltd", False),
        ("Alder GmbH", "Alder GmbH & Co. KG", False),
        ("Alder LP", "Alder LLC", False),
        ("Alder Fund II LP", "Alder Fund 2 LP", True),
        ("J Smith Plumbing", "John Smith Plumbing", True),
        ("Alder Ltd", "Alder Limited", True),
        ("Alder Inc", "Alder Corp", True),
        ("Alder Ltd", "Alder", True),
    ],
)
def test_firms_at_one_address(left, right, is_one):
    assert is_match({"name": left, **HOME}, {"name": right, **HOME}, "entity") == is_one


def birth_date_result(cells):
    """Return how the first of `cells` compares with 21 June 1975, which is day 27566 to Excel."""
    person = {"fullname": "Ivo Lund", **HOME}
    rows = [{**person, "fullname": "Olga Reyes" if at else "Ivo Lund", "dob": it} for at, it in enumerate(cells)]
    return sw.link(rows, [{**person, **BORN}]).pairs["dobcategory"][0].as_py()


@pytest.mark.parametrize("cells", [[27566, 9120, None], [27566.0, 41000.5], ["27566", " 18264 ", "", "1980"]])
def test_a_column_of_serial_numbers_is_read_as_dates(cells):
    assert birth_date_result(cells) == "Exact"


@pytest.mark.parametrize(
    "cells", [["27566", "1980-01-02"], [27566, 90210], [27566, -400], [31468, 12599], [18264, 9120]]
)
def test_other_numbers_are_not_read_as_dates(cells):
    assert birth_date_result(cells) == "No data"


def test_serial_numbers_are_not_reported_as_unreadable():
    rows = [{"fullname": "Ivo Lund", "dob": 27566 + 1013 * at} for at in range(20)]
    assert not [note for note in sw.dedupe(rows).summary.notes if "dob" in note]
