"""Type inference from column names."""

import re

from oracle.data import COLUMN_NAMES
from oracle.text import JS_SPACE, is_letter_or_number

TYPES = {name: semantic_type for semantic_type, names in COLUMN_NAMES.items() for name in names}
IDENTIFIER_KEYS = ["clientid", "personid", "personalid", "patientid", "recordid", "memberid", "mrn"]


def marks(text):
    return "".join(char for char in text if not is_letter_or_number(char))


def lookup_key(header):
    key = re.sub(f"[{JS_SPACE}._-]+", "_", header.lower().replace("#", "_number_"))
    return key.strip(marks(key))


def kind(header):
    """A semantic type, `record number` or `other`."""
    key = lookup_key(header)
    if key in TYPES:
        return TYPES[key]
    if key.endswith("_id") or key in IDENTIFIER_KEYS:
        return "identifier"
    numbered = key.endswith(("_no", "number")) and key != "number"
    camel_case = re.search(r"[a-z]No\Z", header.rstrip(marks(header)))
    return "record number" if (numbered or camel_case) and key not in ("yes_no", "yesno") else "other"


def infer_metadata(headers, mode="declared"):
    kinds = [kind(header) for header in headers]
    index = next((kinds.index(wanted) for wanted in ("identifier", "record number") if wanted in kinds), None)
    metadata = []
    for position, (header, found) in enumerate(zip(headers, kinds, strict=True)):
        if found in ("identifier", "record number"):
            semantic_type, role = "identifier", "identifier" if position == index else "ignored"
        else:
            semantic_type, role = found, "payload" if found == "other" else "linkage"
        if mode == "direct" or role in ("linkage", "identifier"):
            metadata.append({"name": header, "type": semantic_type, "role": role, "is_payload": role == "payload"})
    return metadata
