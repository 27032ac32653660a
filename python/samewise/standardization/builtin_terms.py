"""The linkage terms that the reference uses when none are authored."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from samewise.standardization.defaults import step

# The terms must have a date, and no result may depend on the clock.
_DATE = "2027-01-01"

_NAME_CONSTRAINTS = {"affixes_allowed": False, "allowed_characters": "A-Z "}
CONSTRAINTS: dict[str, dict[str, Any]] = {
    "ssn": {"exclude": ["111111111", "123456789"], "valid_only": True},
    "ssn4": {"valid_only": True},
    "first_name": _NAME_CONSTRAINTS,
    "last_name": _NAME_CONSTRAINTS,
}
FIELD_ORDER = (
    "ssn",
    "ssn4",
    "first_name",
    "last_name",
    "date_of_birth",
    "phone_number",
    "email_address",
    "zip_code",
    "state",
    "county",
    "street_number",
)


def _element(field: str, *transform: dict[str, Any], fuzzy: str | None = None) -> dict[str, Any]:
    element = {"field": field, "transform": list(transform), "generate_fuzzy_comparisons": fuzzy}
    return {key: value for key, value in element.items() if value}


def _first(field: str, length: int) -> list[dict[str, Any]]:
    return [_element(field, step("substring", start=1, length=length))]


_NO_INITIAL = step("filter_regex", pattern="^.{2,}$")
_SOUNDEX = step("phonetic", algorithm="soundex")
_SWAPPED = "swap(LN, FN)"
_ELEMENTS = {
    "SSN": [_element("ssn")],
    "SSN4": [_element("ssn4")],
    "FN": [_element("first_name", _NO_INITIAL)],
    "FN1": _first("first_name", 1),
    "FN3": _first("first_name", 3),
    "soundex(FN)": [_element("first_name", _SOUNDEX)],
    "LN": [_element("last_name")],
    "LN3": _first("last_name", 3),
    "LN4": _first("last_name", 4),
    "soundex(LN)": [_element("last_name", _SOUNDEX)],
    "split(LN)": [_element("last_name", step("split_on", delimiter=" ", include_original=True))],
    _SWAPPED: [_element("last_name", _NO_INITIAL), _element("first_name", _NO_INITIAL)],
    "DOB": [_element("date_of_birth")],
    # The month is part of the same element as the year.
    "YOB": _first("date_of_birth", 6),
    "MOB": [],
    "DOB +/-1 year": [_element("date_of_birth", fuzzy="adjacent_years")],
    "DOB +/-1 day": [_element("date_of_birth", fuzzy="adjacent_days")],
    "DOB day/month exchanged": [_element("date_of_birth", fuzzy="day_month_swaps")],
    "PHONE": [_element("phone_number")],
    "EMAIL": [_element("email_address")],
    "ZIP5": [_element("zip_code")],
    "ZIP3": [_element("zip_code", step("zip3"))],
    "STATE": [_element("state")],
    "COUNTY": [_element("county")],
    "street number": [_element("street_number")],
}

# In cascade order. A starred key is for records that lack a date of birth.
_KEYS = """\
SSN + LN + DOB
SSN + LN4 + DOB
SSN + LN3 + DOB
SSN + DOB + FN
SSN + FN3 + DOB
SSN + DOB
SSN + FN + LN
SSN + soundex(FN) + soundex(LN)
SSN + LN + FN1
SSN + LN3 + FN1
SSN + FN + YOB + MOB
SSN + FN3 + YOB + MOB
SSN + LN4 + YOB + MOB
SSN4 + LN + DOB
SSN4 + split(LN) + FN + DOB
SSN4 + FN + DOB
SSN4 + LN + FN + DOB +/-1 year
SSN4 + LN + FN + DOB +/-1 day
SSN4 + LN + FN + DOB day/month exchanged
SSN4 + swap(LN, FN) + DOB
LN + FN + DOB + street number + ZIP5
LN + FN + DOB + ZIP5
LN + FN + DOB + PHONE
FN + DOB + PHONE
SSN + FN
SSN4 + LN4 + YOB + MOB
LN + FN + DOB + ZIP3
ZIP5 + soundex(LN) + FN + DOB
ZIP5 + LN + FN + DOB +/-1 year
LN + FN + DOB + STATE
LN + FN + DOB + COUNTY
LN + FN + DOB
swap(LN, FN) + DOB
split(LN) + FN + DOB
LN + FN + YOB + MOB + ZIP5
LN + FN + PHONE *
PHONE + soundex(LN) + FN *
FN + PHONE *
FN + DOB + EMAIL
LN + FN + EMAIL *
EMAIL + soundex(LN) + FN *
"""


def builtin_keys(field_of_type: Mapping[str, str], absent_date: str = "date_of_birth") -> list[dict[str, Any]]:
    """Return the built-in keys that can be made from these types, reading the field that each is mapped to."""
    keys = []
    for line in _KEYS.splitlines():
        name = line.removesuffix(" *")
        elements = [element for part in name.split(" + ") for element in _ELEMENTS[part]]
        if not all(element["field"] in field_of_type for element in elements):
            continue
        key = {"name": name, "elements": [{**deepcopy(it), "field": field_of_type[it["field"]]} for it in elements]}
        swap = {"swap": [field_of_type["last_name"], field_of_type["first_name"]]} if _SWAPPED in name else {}
        undated = {"missing_field": field_of_type.get("date_of_birth", absent_date)}
        keys.append({**key, **swap, **({"condition": undated} if name != line else {})})
    return keys


def all_terms() -> dict[str, Any]:
    """Return every built-in key, over fields that are named as their types."""
    fields = {kind: kind for kind in FIELD_ORDER}
    return terms_for(fields, builtin_keys(fields))


def terms_for(fields: Mapping[str, str], keys: list[dict[str, Any]]) -> dict[str, Any]:
    """Return terms with the built-in settings, for fields given as name and type."""
    fields = dict(fields)
    for key in keys:
        if "condition" in key:
            fields.setdefault(key["condition"]["missing_field"], "date_of_birth")
    return {
        "version": "1.0.0",
        "date": _DATE,
        "algorithm": "psi",
        "linkage_strategy": "cascade",
        "output": {"expects_output": True, "share_with_partner": True},
        "deduplicate": False,
        "linkage_fields": [
            {
                "name": name,
                "type": kind,
                **({"constraints": deepcopy(CONSTRAINTS[kind])} if kind in CONSTRAINTS else {}),
            }
            for name, kind in fields.items()
        ],
        "linkage_keys": keys,
    }
