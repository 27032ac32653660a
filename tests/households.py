"""Seeded people who live in households, some of them entered twice, for the tests of matching."""

import datetime
import random

from clients import SYLLABLES

GIVEN = {
    "F": "Alice Brenda Carmen Deborah Elizabeth Fatima Grace Helen Ingrid Katherine Laura Margaret Nadia Olga Priya",
    "M": "Andrew Boris Carlos Daniel Edward Farid George Henry Ivan Kenneth Luis Michael Nikhil Robert Thomas William",
}
NICKNAMES = {"William": "Bill", "Robert": "Bob", "Elizabeth": "Liz", "Thomas": "Tom", "Michael": "Mike"}


def people(count, seed=1, repeats=0.3):
    """Return `count` rows under attribute names. Those of one `person` are the same."""
    rng = random.Random(seed)

    def word():
        return "".join(rng.choices(SYLLABLES, k=rng.choice([3, 4]))).capitalize()

    towns = [(word(), str(rng.randrange(10_000, 99_000))) for _ in range(20 + count // 100)]
    rows = []
    while len(rows) < count:
        city, postal_code = rng.choice(towns)
        home = {
            "lastname": word(),
            "address1": f"{rng.randrange(1, 900)} {word()} {rng.choice(['Street', 'Road', 'Avenue'])}",
            "city": city,
            "postalcode": postal_code,
            "phone": f"{rng.randrange(201, 990)} {rng.randrange(201, 990)} {rng.randrange(1001, 9990)}",
        }
        named = [(name, gender) for gender, names in GIVEN.items() for name in names.split()]
        for name, gender in rng.sample(named, rng.choice([1, 1, 2, 3])):
            born = datetime.date(1935, 1, 2) + datetime.timedelta(days=rng.randrange(30_000))
            email = f"{name}{rng.randrange(10**6)}@mail.example.org".lower()
            person = {
                "person": len(rows),
                "firstname": name,
                "gender": gender,
                "dob": str(born),
                "email": email,
                **home,
            }
            rows += [person, retyped(person, rng)] if rng.random() < repeats else [person]
    return [{"id": f"r{at}", **row} for at, row in enumerate(rows[:count])]


def retyped(person, rng, changes=2):
    """Return the same person as another clerk would enter them."""

    def slip(text):
        at = rng.randrange(1, len(text) - 1)
        return text[:at] + text[at + 1] + text[at] + text[at + 2 :]

    ways = {
        "firstname": lambda name: NICKNAMES.get(name) or slip(name),
        "lastname": slip,
        "address1": lambda line: line.replace("Street", "St").replace("Road", "Rd").replace("Avenue", "Ave"),
        **dict.fromkeys(["postalcode", "phone", "email", "dob", "gender"], lambda _: None),
    }
    return {**person, **{name: ways[name](person[name]) for name in rng.sample(list(ways), changes)}}


def attributes(row):
    return {name: value for name, value in row.items() if name not in ("id", "person")}


def clusters(records, id="id"):
    """Return each record's cluster id by its own."""
    return dict(zip(records[id].to_pylist(), records["cluster_id"].to_pylist(), strict=True))


HOME = {"address1": "14 Alder Close", "city": "Norwich", "postalcode": "NR2 3QT"}
BORN = {"dob": "1975-06-21", **HOME}
SHARED = {"phone": "01603 496 024", "email": "lunds@mail.example.org", **HOME}

SAME = {
    "apostrophe": [{"firstname": "Sean", "lastname": name, **BORN} for name in ("O'Dwyer", "ODwyer")],
    "nickname": [{"firstname": name, "lastname": "Lund", **BORN} for name in ("Bill", "William")],
    "changed surname": [{"firstname": "Paula", "lastname": name, **BORN} for name in ("Jones", "Lewis")],
}
RELATIVES = {
    "twins": [{"firstname": name, "lastname": "Lund", **BORN} for name in ("Mira", "Tomas")],
    "twin sisters": [{"firstname": name, "lastname": "Lund", **BORN} for name in ("Mira", "Sofia")],
    "unnamed twins": [{"firstname": name, "lastname": "Lund", **BORN} for name in ("Twin A", "Twin B")],
    "junior and senior": [{"firstname": "Walter", "lastname": f"Pruitt {it}", **HOME} for it in ("Jr", "Sr")],
    "spouses": [{"firstname": name, "lastname": "Lund", **SHARED} for name in ("Ivo", "Marta")],
}
