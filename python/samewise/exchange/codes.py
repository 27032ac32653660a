"""Short codes for ways of cleaning, which hold no data and can be read aloud."""

import json
from typing import Any

from samewise.exchange.canonical import Form

FORMAT = 1
CODE = "[0-9A-HJKMNP-TV-Z]{4}-[0-9A-HJKMNP-TV-Z]{4}"
NO_CODE, NO_FIELD = "unsettled", "nothing"
# Crockford's base 32 has no I, L, O or U, which are misread.
_READABLE = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", "0123456789ABCDEFGHJKMNPQRSTVWXYZ")


def code_of(field_type: str, form: Form) -> str:
    return digest([field_type, [[step.function, step.params] for step in form]])


def digest(content: Any) -> str:
    """Forty bits: enough that no slip goes unseen, and few enough to read aloud."""
    import base64
    import hashlib

    written = json.dumps([FORMAT, content], sort_keys=True, separators=(",", ":"))
    letters = base64.b32encode(hashlib.sha256(written.encode()).digest()[:5]).decode().translate(_READABLE)
    return f"{letters[:4]}-{letters[4:]}"


def code_of_type(field_codes: list[str]) -> str | None:
    if NO_CODE in field_codes:
        return None
    # A second phone column that is cleaned like the first changes nothing.
    return field_codes[0] if len(set(field_codes)) == 1 else digest(field_codes)
