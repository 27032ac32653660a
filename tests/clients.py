"""A seeded file of clean clients, for the tests that spell it in other ways."""

import datetime
import random

SYLLABLES = ["an", "bel", "cor", "di", "el", "fa", "gor", "hal", "is", "jo", "ka", "lo", "mu", "ñi", "ré", "sa", "to"]


def clients(count=1000, seed=3):
    """Rows whose birth dates are `datetime.date`s."""
    rng = random.Random(seed)

    def word():
        return "".join(rng.choices(SYLLABLES, k=3)).capitalize()

    return [
        {
            "Client ID": f"K-{number}",
            "First Name": word(),
            "Last Name": word(),
            "DOB": datetime.date(1935, 1, 1) + datetime.timedelta(days=rng.randrange(30_000)),
            "SSN": f"{rng.randrange(10, 600):03}{rng.randrange(11, 99)}{1230 + number:04}",
            "Phone": f"{rng.randrange(201, 990)}555{1230 + number:04}",
            "ZIP": f"{rng.randrange(1000, 30000):05}",
        }
        for number in range(count)
    ]


def spelled(rows, **spellings):
    """Return `rows` as text. Each keyword is a column, and a function that spells its values."""
    spellings = {"DOB": lambda date: f"{date:%m/%d/%Y}", **spellings}
    return [{name: spellings.get(name, str)(value) for name, value in row.items()} for row in rows]
