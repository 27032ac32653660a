"""The `parse_date` step."""

import re

from oracle.text import nfc

SHAPES = {"YYYY": "([0-9]{4})", "YY": "([0-9]{2})", "MM": "([0-9]{1,2})", "DD": "([0-9]{1,2})"}


def is_date(year, month, day):
    # Not `datetime`, which has no year 0.
    leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    lengths = [31, 29 if leap else 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]
    return 1 <= month <= 12 and 1 <= day <= lengths[month - 1]


def parse_date(value, input_format="MM/DD/YYYY", output_format="YYYYMMDD"):
    tokens = re.findall("YYYY|YY|MM|DD|.", input_format, re.DOTALL)
    match = re.fullmatch("".join(SHAPES.get(token) or re.escape(token) for token in tokens), nfc(value))
    if not match:
        return None
    parts = {}
    for token, digits in zip([token for token in tokens if token in SHAPES], match.groups(), strict=True):
        number = int(digits)
        if token == "YY":
            number += 2000 if number <= 68 else 1900
        parts[token[0]] = number
    if len(parts) < 3 or not is_date(parts["Y"], parts["M"], parts["D"]):
        return None
    year, month, day = f"{parts['Y']:04}", f"{parts['M']:02}", f"{parts['D']:02}"
    return output_format.replace("YYYY", year).replace("MM", month).replace("DD", day)
