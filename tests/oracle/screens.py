"""The two rules that read more than one cell. Here every cell is a list of values, empty when it has none."""

from oracle.text import nfc


def completes(other, record):
    """Whether `other` agrees with `record` on every value that it has, and has a value that it lacks."""
    pairs = list(zip(record, other, strict=True))
    agrees = all(theirs == ours for ours, theirs in pairs if ours)
    return agrees and any(theirs and not ours for ours, theirs in pairs)


def count_people(records):
    """The distinct people among records, each a first name and a date of birth."""
    distinct = {tuple(tuple(sorted(part)) for part in record) for record in records}
    return sum(not any(completes(other, record) for other in distinct) for record in distinct)


def shared_values(cells, people, limit):
    """The values that more than `limit` people hold."""
    values = {value for cell in cells for value in cell}
    return {
        value
        for value in values
        if count_people(person for cell, person in zip(cells, people, strict=True) if value in cell) > limit
    }


def without_listed(cell, last_name, rule):
    """What `null_if_last_name` leaves of a cell."""
    if not any(nfc(name) in map(nfc, rule["last_names"]) for name in last_name):
        return cell
    return [value for value in cell if nfc(value) not in map(nfc, rule["values"])]
