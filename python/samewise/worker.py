"""`samewise.alcove` over JSON Lines: one request a line, one reply a line. `docs/drop-in.md` defines the protocol."""

import inspect
import json
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, NoReturn

from samewise import _core, alcove
from samewise.alcove.arguments import Document, Documents, checked_cells
from samewise.alcove.values import run_pipeline_on_each
from samewise.document import Node, plain_copy
from samewise.errors import ConfigError, DataError

PROTOCOL = 1
MAX_LINE_BYTES = 64 << 20


class _BadRequest(Exception):
    """Its message quotes nothing from the line, any part of which may be somebody's data."""


def _hello() -> dict[str, Any]:
    return {
        "implementation": "samewise",
        "version": _core.VERSION,
        "unicode": _core.UNICODE_VERSION,
        "functions": list(FUNCTIONS),
        "validates": True,
    }


def _dataset(
    rows: Documents, terms: Document, metadata: Documents | None = None, standardization: Documents | None = None
) -> dict[str, list[list[str]]]:
    dataset = alcove.build_standardized_dataset(standardization, rows, metadata, terms)
    fields = {name: dataset.get_field(name) for name in dataset.field_names}
    return {name: list(map(field.get, range(dataset.row_count))) for name, field in fields.items() if field}


def _key_strings(
    rows: Documents,
    terms: Document,
    metadata: Documents | None = None,
    standardization: Documents | None = None,
    is_receiver: bool = False,
) -> dict[str, list[list[str] | None]]:
    Node(is_receiver, "is_receiver").flag()
    dataset = alcove.build_standardized_dataset(standardization, rows, metadata, terms)
    return {key["name"]: dataset.key_strings(key, is_receiver) for key in plain_copy(terms).get("linkage_keys", [])}


def _violations(field: Document, values: list[str | None]) -> list[list[str]]:
    return [[] if it is None else alcove.check_value_constraints(field, it) for it in checked_cells(values, "values")]


# The functions that the reference calls once a value or a row take a batch here.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "hello": _hello,
    "run_pipeline": run_pipeline_on_each,
    "infer_metadata": alcove.infer_metadata,
    "infer_date_format": alcove.infer_date_format,
    "infer_date_format_with_counts": alcove.infer_date_format_with_counts,
    "get_default_linkage_terms": alcove.get_default_linkage_terms,
    "default_steps_for_type": alcove.default_steps_for_type,
    "get_default_standardization": alcove.get_default_standardization,
    "build_standardized_dataset": _dataset,
    "build_key_strings": _key_strings,
    "decide_linkage_terms_verdict": alcove.decide_linkage_terms_verdict,
    "validate_standardization_against_terms": alcove.validate_standardization_against_terms,
    "check_value_constraints": _violations,
    "load_csv_file": alcove.load_csv_file,
}


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    """Answer each line as it comes, until the input ends."""
    for line in _lines(requests):
        replies.write(answer(line))
        replies.flush()


def answer(line: bytes) -> bytes:
    """Return the reply to one line. Whatever is wrong with it, that is a reply too."""
    request_id = None
    try:
        request = _parse(line)
        request_id = request.get("id")
        outcome = _call(request)
    except _BadRequest as error:
        outcome = _error("bad_request", str(error))
    except ConfigError as error:
        outcome = _error("refused", str(error))
    except DataError as error:
        outcome = _error("bad_data", str(error))
    except Exception as error:
        # Other libraries put cell values in their messages.
        outcome = _error("internal", f"samewise failed with {type(error).__name__}; please report this")
    return encode({"protocol": PROTOCOL, "id": request_id, **outcome})


def encode(message: Document) -> bytes:
    """A line of ASCII, since some readers of lines also break them at U+0085 or U+2028."""
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    """Yield the lines that are not blank. Of one that is too long, only enough is kept to tell that it is."""
    while line := stream.readline(MAX_LINE_BYTES + 1):
        rest = line
        while len(rest) > MAX_LINE_BYTES and not rest.endswith(b"\n"):
            rest = stream.readline(MAX_LINE_BYTES + 1)
        if len(line) > MAX_LINE_BYTES or not line.isspace():
            yield line


def _parse(line: bytes) -> dict[str, Any]:
    if len(line) > MAX_LINE_BYTES:
        raise _BadRequest(f"the line is longer than {MAX_LINE_BYTES >> 20} MiB; send smaller batches")
    try:
        request = json.loads(line.decode("utf-8-sig"), parse_constant=_not_json)
    except UnicodeDecodeError as error:
        raise _BadRequest(f"the line is not UTF-8, from byte {error.start + 1}") from None
    except json.JSONDecodeError as error:
        raise _BadRequest(f"the line is not JSON, from character {error.pos + 1}") from None
    except (ValueError, RecursionError):
        raise _BadRequest("the line has a number that is too long, or is nested too deeply") from None
    if not isinstance(request, dict):
        raise _BadRequest("a request must be an object with protocol, function and params")
    if type(request.get("id")) not in (str, int, type(None)):
        raise _BadRequest("id must be text or a whole number")
    return request


def _not_json(_: str) -> NoReturn:
    raise _BadRequest("the line is not JSON, which has no NaN or Infinity")


def _call(request: dict[str, Any]) -> dict[str, Any]:
    name, params = request.get("function"), request.get("params", {})
    if request.get("protocol") != PROTOCOL or request["protocol"] is True:
        return _error("wrong_protocol", f'this worker speaks protocol {PROTOCOL}; send "protocol": {PROTOCOL}')
    if not isinstance(name, str) or not isinstance(params, dict):
        raise _BadRequest("function must be text, and params an object")
    if name not in FUNCTIONS:
        return _error("unsupported", f"no such function; the functions are {', '.join(FUNCTIONS)}")
    signature = inspect.signature(FUNCTIONS[name])
    try:
        # Only the names go to snake_case. The keys of a row are headers, and stay as they are.
        arguments = dict(zip(plain_copy(dict.fromkeys(params)), params.values(), strict=True))
        signature.bind(**arguments)
    except (TypeError, ConfigError):
        takes = [it.name if it.default is it.empty else f"{it.name} (optional)" for it in signature.parameters.values()]
        raise _BadRequest(f"{name} takes {', '.join(takes) or 'no params'}") from None
    return {"result": FUNCTIONS[name](**arguments)}


def _error(code: str, message: str) -> dict[str, Any]:
    return {"error": {"code": code, "message": message}}
