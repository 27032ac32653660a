"""Generate a client file: invented people, then the ways in which clerks and old systems write them down.

    python benches/people.py people.csv --rows 1000000

The shares below are judgements of what an agency's file looks like, not measurements of one. What matters most to
a timing is cardinality, since a cleaner that remembers its answers looks far too good on a few repeated values.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
import words
from dice import Dice, Edit
from words import listed

DUPLICATES = 0.03  # rows that enter a person a second time
HOUSEMATES = 0.2  # people who live with another person in the file


def generate(rows: int, *, seed: int = 0, non_ascii: float = 0.03) -> pl.DataFrame:
    """Return `rows` dirty records, with one text column named after each of 13 semantic types.

    Args:
        rows: How many records to make.
        seed: The same seed gives the same records.
        non_ascii: The share of first names, and of last names, drawn from outside ASCII.
    """
    dice = Dice(seed)
    repeats = int(rows * DUPLICATES)
    people = invent_people(dice, rows - repeats, non_ascii)
    again = people[dice.rng.integers(0, len(people), repeats)]
    again = again.with_columns(dice.vary(again[name], (0.15, mistype)) for name in ["first_name", "last_name"])
    return write_down(dice, pl.concat([people, again])[dice.rng.permutation(rows)])


def invent_people(dice: Dice, count: int, non_ascii: float) -> pl.DataFrame:
    """Make distinct people, each value in one plain spelling."""
    everyone = np.arange(count)
    householder = np.maximum.accumulate(np.where(dice.rng.random(count) < HOUSEMATES, 0, everyone))

    def shared_at_home(values: pl.Series, share: float) -> pl.Series:
        return values.gather(np.where(dice.rng.random(count) < share, householder, everyone))

    first = first_names(dice, count, non_ascii)
    last = shared_at_home(last_names(dice, count, non_ascii), 0.7)
    born = np.datetime64("2025-01-01") - dice.rng.triangular(0, 30 * 365, 98 * 365, count).astype("timedelta64[D]")
    return pl.DataFrame(
        {
            "ssn": shared_at_home(ssns(dice, count), 0.005),  # a parent's number on a child's record
            "first_name": first,
            "last_name": last,
            "date_of_birth": pl.Series(born).dt.strftime("%m/%d/%Y"),
            "phone_number": shared_at_home(phones(dice, count), 0.12),
            "email_address": shared_at_home(emails(dice, first, last), 0.05),
        }
    ).hstack(addresses(dice, count)[householder])


def first_names(dice: Dice, count: int, non_ascii: float) -> pl.Series:
    plain = words.with_tail(words.FIRST_NAMES, words.GIVEN_ENDINGS, 30_000)
    accented = words.with_accented_tail(words.ACCENTED_FIRST_NAMES, words.GIVEN_ENDINGS, 20_000)
    names = dice.vary(dice.zipf(plain, count, 6), (non_ascii, dice.instead(accented, 6)))
    return dice.vary(names, (0.03, dice.after(plain)), (0.005, dice.after(plain, "-")))


def last_names(dice: Dice, count: int, non_ascii: float) -> pl.Series:
    plain = words.with_tail(words.LAST_NAMES, words.FAMILY_ENDINGS, 300_000)
    accented = words.with_accented_tail(words.ACCENTED_LAST_NAMES, words.FAMILY_ENDINGS, 200_000)
    return dice.vary(
        dice.vary(dice.zipf(plain, count, 12), (non_ascii, dice.instead(accented, 12))),
        (0.02, dice.after(plain, "-")),
        (0.015, dice.after(plain)),
        (0.01, dice.before(listed("Mc, O', Mac, D'"), "")),
        (0.005, dice.before(listed("De, Van, De La, St., van der"))),
    )


def ssns(dice: Dice, count: int) -> pl.Series:
    shape = (898, 99, 9999)
    area, group, serial = np.unravel_index(dice.rng.choice(np.prod(shape), count, replace=False), shape)
    area = area + 1 + (area >= 665)  # 666 is never issued
    return pl.Series(area * 1_000_000 + (group + 1) * 10_000 + serial + 1).cast(pl.String).str.zfill(9)


def phones(dice: Dice, count: int) -> pl.Series:
    shape = (780, 8_000_000)
    area, line = np.unravel_index(dice.rng.choice(np.prod(shape), count, replace=False), shape)
    numbers = pl.Series((area + 201) * 10_000_000 + line + 2_000_000).cast(pl.String)
    front_desks = numbers.head(1 + count // 5_000)  # shelters and clinics, each given by many people
    return dice.vary(numbers, (0.005, dice.instead(front_desks)))


def emails(dice: Dice, first: pl.Series, last: pl.Series) -> pl.Series:
    given, family = (
        name.str.normalize("NFD").str.to_lowercase().str.replace_all("[^a-z]", "") for name in (first, last)
    )
    start = dice.vary(given, (0.45, lambda name: name + "."), (0.25, lambda name: name.str.head(1)))
    user = start + family
    # As at a real provider, whoever finds a name taken adds digits to it.
    free = user.is_first_distinct() & (family != "")
    user = user.zip_with(free, user + dice.digits(1, 100_000, len(user)))
    domains = listed("example.com, example.net, example.org, mail.example.com, students.example.org")
    return user + "@" + dice.zipf(domains, len(user))


def addresses(dice: Dice, count: int) -> pl.DataFrame:
    """Make addresses in which the city decides the county, the state and a run of ZIP codes."""
    cities = dice.vary(
        words.with_tail(words.CITIES.clear(), words.PLACE_ENDINGS, 15_000),
        (0.12, dice.after(listed("City, Park, Springs, Heights, Falls, Beach"))),
        (0.08, dice.before(listed("New, North, West, Lake, Fort, St., Mt."))),
    )
    cities = pl.concat([words.CITIES, cities])
    counties = words.with_tail(words.COUNTIES, words.PLACE_ENDINGS, 1_900)
    city = dice.ranks(len(cities), count, 5)
    zip_code = dice.rng.integers(600, 99_900, len(cities))[city] + dice.rng.integers(0, 2 + 200 // (city + 3))
    return pl.DataFrame(
        {
            "street_number": pl.Series(dice.rng.lognormal(6.5, 1.7, count).astype(int) % 99_999 + 1).cast(pl.String),
            "street_name": streets(dice, count),
            "unit": units(dice, count),
            "city": cities.gather(city),
            "zip_code": pl.Series(zip_code).cast(pl.String).str.zfill(5),
            "state": dice.zipf(words.STATES, len(cities), 4).gather(city),
            "county": dice.zipf(counties, len(cities), 30).gather(city),
        }
    )


def streets(dice: Dice, count: int) -> pl.Series:
    names = dice.zipf(words.with_tail(words.STREETS, words.PLACE_ENDINGS, 80_000), count, 8)
    names = dice.vary(names, (0.12, dice.after(listed("Creek, Hill, Ridge, View, Lake, Park, Valley, Grove"))))
    suffixes = listed("""
        St, Street, Ave, Rd, Dr, Avenue, Road, Drive, Ln, St., Ct, Lane, Blvd, Way, Ave., Court, Cir, Pl, Circle, Place,
        Rd., Boulevard, Dr., Trl, Pkwy, Terrace, Hwy, Av, Parkway, Str
    """)
    return dice.vary(
        dice.vary(names, (0.96, dice.after(suffixes))),
        (0.17, dice.before(listed("N, W, S, E, North, West, South, East, N., W., S., E., NW, SE"))),
        (0.03, dice.after(listed("NW, NE, SW, SE, N, S, West, East"))),
    )


def units(dice: Dice, count: int) -> pl.Series:
    """Make a bare unit for everyone. Most are blanked when written down."""
    return dice.vary(
        dice.digits(1, 30, count),
        (0.35, lambda floor: floor + dice.digits(1, 30, len(floor)).str.zfill(2)),
        (0.2, dice.after(listed("A, B, C, D, E, F, R, L"), "")),
        (0.03, dice.after(listed("A, B, C, D"), "-")),
        (0.08, dice.instead(listed("A, B, C, D, E, F"))),
    )


def write_down(dice: Dice, people: pl.DataFrame) -> pl.DataFrame:
    """Spell each cell afresh, so that two records of one person seldom agree to the byte."""
    no_name = dice.instead(listed("Unknown, UNK, Refused, Test, None, Anonymous, N/A, ?, X"))
    no_place = dice.instead(listed("Unknown, N/A, None, UNK, Homeless, -"))
    # For each column: the share left blank, then its spellings and placeholders.
    habits: dict[str, tuple[float, list[tuple[float, Edit]]]] = {
        "ssn": (0.06, [
            (0.6, regroup("(...)(..)(....)", "$1-$2-$3")),
            (0.02, regroup("(...)(..)(....)", "$1 $2 $3")),
            (0.001, regroup("(...)(..)(....)", "$1–$2–$3")),
            (0.05, lose_zeros),
            (0.01, regroup("^.{5}", "XXX-XX-")),
            (0.01, regroup("^.{5}", "***-**-")),
            (0.015, dice.instead(listed("999-99-9999, 000-00-0000, 999999999, 123-45-6789, 111111111, N/A, refused"))),
        ]),
        "first_name": (0.005, [
            (0.015, dice.before(listed("Mr., Ms., Mrs., Mr, Dr., Miss, Ms"))),
            (0.03, dice.after(listed("A., M, J., L, R., E"))),
            (0.004, no_name),
            (0.002, dice.instead(listed("Baby Boy, Baby Girl, FNU, Baby, Twin A"))),
        ]),
        "last_name": (0.003, [
            (0.02, dice.after(listed("Jr., Jr, Sr., III, II, Sr, IV, Ph.D."))),
            (0.004, dice.after(listed("Jr., Sr., III, MD"), ", ")),
            (0.004, no_name),
            (0.001, dice.instead(listed("Doe"))),
        ]),
        "date_of_birth": (0.015, [
            (0.2, regroup("^0?(.+)/0?(.+)/", "$1/$2/")),
            (0.01, dice.instead(listed("01/01/1900, 1/1/1901, 00/00/0000, 12/31/1899, 99/99/9999, unknown"))),
            (0.001, regroup("^../..", "02/30")),
        ]),
        "phone_number": (0.1, [
            (0.35, regroup("(...)(...)(....)", "($1) $2-$3")),
            (0.3, regroup("(...)(...)(....)", "$1-$2-$3")),
            (0.03, regroup("(...)(...)(....)", "$1.$2.$3")),
            (0.03, regroup("(...)(...)(....)", "1-$1-$2-$3")),
            (0.05, regroup("^", "+1")),
            (0.005, regroup("(...)(...)(....)", "$1-$2-$3 x12")),
            (0.01, regroup("(...)(...)(....)", "$2-$3")),
            (0.015, dice.instead(listed("000-000-0000, 999-999-9999, (999) 999-9999, none, no phone"))),
        ]),
        "email_address": (0.15, [
            (0.004, regroup("@", "")),
            (0.004, regroup(r"\.[a-z]+$", "")),
            (0.015, dice.instead(listed("none@example.com, none, noemail@example.org, n/a, declined"))),
        ]),
        "street_number": (0.03, [
            (0.02, dice.after(listed("A, B, -B, R"), "")),
            (0.003, dice.after(listed("1/2"))),
            (0.01, lambda number: number.str.zfill(5)),
            (0.01, dice.before(listed("PO Box, P.O. Box"))),
            (0.005, dice.instead(listed("0, N/A, unknown"))),
        ]),
        "street_name": (0.03, [(0.01, no_place)]),
        "unit": (0.6, [
            (0.6, dice.before(listed("Apt, Unit, Apt., Apartment, Suite, Lot, Ste, Apt No., Rm, Fl, Bldg 2 Apt"))),
            (0.15, dice.before(listed("#, Apt #, Apt"), "")),
            (0.03, dice.instead(listed("Rear, Basement, Upper, Front, Lower, 2nd Floor, Bsmt, PH2"))),
            (0.03, no_place),
        ]),
        "city": (0.02, [(0.01, mistype), (0.005, no_place)]),
        "zip_code": (0.03, [
            (0.15, lambda code: code + "-" + dice.digits(1, 10_000, len(code)).str.zfill(4)),
            (0.02, lambda code: code + dice.digits(1, 10_000, len(code)).str.zfill(4)),
            (0.25, lose_zeros),
            (0.008, dice.instead(listed("00000, 99999, N/A"))),
        ]),
        "state": (0.02, [  # every state arrives as its code and its name, so these shares add up to one
            (0.005, dice.instead(listed("Calif, Mass., Fla., XX, Unknown"))),
            (0.01, regroup("^(.)(.).*", "$1.$2.")),
            (0.135, lambda state: state.str.slice(3)),
            (0.85, lambda state: state.str.head(2)),
        ]),
        "county": (0.08, [
            (0.35, dice.after(listed("County"))),
            (0.01, dice.after(listed("Co., Parish"))),
            (0.005, dice.before(listed("County of"))),
            (0.005, no_place),
        ]),
    }  # fmt: skip
    return pl.DataFrame(
        {name: smudge(dice, dice.vary(people[name], *edits), blank) for name, (blank, edits) in habits.items()}
    )


def smudge(dice: Dice, values: pl.Series, blank: float) -> pl.Series:
    """Add the faults that any column has: case, stray spaces, decomposed accents and blanks."""
    values = dice.vary(values, (0.25, lambda v: v.str.to_uppercase()), (0.05, lambda v: v.str.to_lowercase()))
    values = dice.vary(
        values,
        (0.025, lambda v: v + " "),
        (0.01, lambda v: " " + v),
        (0.01, lambda v: v.str.pad_end(20)),  # from a fixed-width export
        (0.01, regroup(" ", "  ")),
        (0.0005, lambda v: v + "\N{NO-BREAK SPACE}"),  # pasted from a web page
        (0.03, lambda v: v.str.normalize("NFD")),
    )
    return dice.vary(
        values, (blank * 0.9, lambda v: v.clear(len(v))), (blank * 0.1, dice.instead(pl.Series(["", " "])))
    )


def regroup(pattern: str, template: str) -> Edit:
    return lambda values: values.str.replace(pattern, template)


def lose_zeros(values: pl.Series) -> pl.Series:
    return values.str.strip_chars_start("0")


def mistype(values: pl.Series) -> pl.Series:
    return values.str.replace("^(..)(.)(.)", "$1$3$2")


def main() -> None:
    parser = argparse.ArgumentParser(description="Write a CSV file of invented, realistically dirty people.")
    parser.add_argument("output", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--non-ascii", type=float, default=0.03, help="share of names that are not ASCII")
    args = parser.parse_args()
    generate(args.rows, seed=args.seed, non_ascii=args.non_ascii).write_csv(args.output)


if __name__ == "__main__":
    main()
