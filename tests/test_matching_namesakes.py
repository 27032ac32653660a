"""Two people, or two homes, that agree on nearly all that is known of them."""

import pytest
import samewise as sw
from households import BORN, HOME, attributes, people

SMITH = {"fullname": "James Smith", "postalcode": "01105"}
ALI = {"fullname": "Mohamed Ali", "dob": "1990-03-14"}
LUZ = {"fullname": "Luz Figueroa", "nationalidnumber": "597-14-8203", "postalcode": "01082"}
INFANT = {"firstname": "Baby Girl", "lastname": "Lund", **BORN, **HOME}
DOUBTFUL = {
    "namesakes_in_one_area": ({**SMITH, "dob": "1970-09-09"}, {**SMITH, "dob": "1981-02-17"}),
    "namesakes_on_two_streets": (
        {**SMITH, "dob": "1970-09-09", "address1": "12 Oak St"},
        {**SMITH, "dob": "1981-02-17", "address1": "930 Belmont Ave"},
    ),
    "namesakes_with_two_ids": ({**ALI, "nationalidnumber": "764-33-1905"}, {**ALI, "nationalidnumber": "581-22-9043"}),
    "generation_apart": ({**LUZ, "dob": "1983-02-09"}, {**LUZ, "dob": "2019-08-13"}),
    "unnamed_infants": (INFANT, INFANT),
}


@pytest.mark.parametrize("others", [0, 1500])
@pytest.mark.parametrize("guard", DOUBTFUL)
def test_they_are_not_merged(guard, others):
    rows = [*DOUBTFUL[guard], *map(attributes, people(others))]
    found = sw.dedupe(rows)
    first, second, *_ = found.records["cluster_id"].to_pylist()
    assert first != second
    if not others:
        assert found.pairs.select(["decision", "reason"]).to_pylist() == [{"decision": "review", "reason": guard}]


@pytest.mark.parametrize("guard", ["namesakes_in_one_area", "namesakes_on_two_streets", "namesakes_with_two_ids"])
def test_a_phone_and_an_email_in_common_show_a_mistake(guard):
    shared = {"phone": "413 555 0147", "email": "kestrel77@example.org"}
    assert sw.compare(*({**record, **shared} for record in DOUBTFUL[guard]))["decision"] == "match"


def test_an_infant_is_known_by_a_number():
    record = {**INFANT, "nationalidnumber": "597-14-8203"}
    assert sw.compare(record, record)["decision"] == "match"


def test_a_flat_is_not_taken_for_a_house_on_a_like_street():
    flat, house = ({"address1": line, "postalcode": "01082"} for line in ["4 Pine Rd Apt 1", "4 N Pine Rd"])
    assert sw.compare(flat, house, party="address")["decision"] != "match"


def test_conflicts_that_each_pair_can_bear_still_add_up():
    shared = {"lastname": "Lund", "email": "other9@x.org", "postalcode": "01105"}
    rows = [
        {**shared, "firstname": "John", "gender": "F", "dob": "1981-02-17", "address1": "930 Belmont Ave"},
        {**shared, "firstname": "John", "gender": "M", "phone": "413 555 0147", "address1": "12 Oak St"},
        {**shared, "firstname": "J", "dob": "1970-09-09", "phone": "617 555 0199", "address1": "12 Oak St"},
    ]
    assert sw.dedupe(rows, profile="default").summary.clusters == 2
