"""What a request may hold, and its limits."""

import json
from collections.abc import Iterator
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema, ValidationError, field_validator
from pydantic_core import core_schema

from samewise.io.headers import look_like_data
from samewise.service.protection import Refusal

MOST_CANDIDATES = 1_000
MOST_RECORDS = 10_000
MOST_FIELDS = 100
MOST_NAME_CHARACTERS = 200
MOST_TEXT_CHARACTERS = 1_000
MOST_ALTERNATIVES = 20
MOST_OPTION_CHARACTERS = 8 << 10  # compiling a group of variants takes the square of its size
MOST_PLAN_CHARACTERS = 256 << 10

_TEXT = core_schema.str_schema(max_length=MOST_TEXT_CHARACTERS, strict=True)
_WHOLE = core_schema.int_schema(ge=-(2**63), le=2**63 - 1, strict=True)
# Past this a float has lost digits, which may be those of an identifier.
_FLOAT = core_schema.float_schema(ge=-(2**53), le=2**53, allow_inf_nan=False, strict=True)
_SCALARS = [_TEXT, core_schema.none_schema(), _WHOLE, _FLOAT, core_schema.bool_schema(strict=True)]
_IDS = [_TEXT, _WHOLE]
_TEXT_RULE = f"text of at most {MOST_TEXT_CHARACTERS:,} characters with no lone surrogate"
_SCALAR_RULE = f"{_TEXT_RULE}, a finite number that 64 bits hold exactly, a boolean or null"


def _one_of(choices: list[Any], rule: str) -> GetPydanticSchema:
    """A union with one message, where Pydantic would give one for each choice."""
    schema = core_schema.union_schema(
        choices, mode="left_to_right", custom_error_type="value", custom_error_message=f"must be {rule}"
    )
    return GetPydanticSchema(lambda *_: schema)


_ALTERNATIVES = core_schema.list_schema(
    core_schema.union_schema([*_SCALARS]), max_length=MOST_ALTERNATIVES, fail_fast=True
)
_AT_MOST_FIELDS = Field(max_length=MOST_FIELDS, fail_fast=True)

Name = Annotated[str, Field(max_length=MOST_NAME_CHARACTERS)]
Id = Annotated[Any, _one_of(_IDS, f"{_TEXT_RULE}, or a whole number")]
Cell = Annotated[Any, _one_of(_SCALARS, _SCALAR_RULE)]
Value = Annotated[Any, _one_of([*_SCALARS, _ALTERNATIVES], f"{_SCALAR_RULE}, or a list of up to {MOST_ALTERNATIVES}")]
Row = Annotated[dict[Name, Cell], _AT_MOST_FIELDS]
Record = Annotated[dict[Name, Value], _AT_MOST_FIELDS]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True, cache_strings="keys")


class Standardize(Body):
    records: list[Row] = Field(max_length=MOST_RECORDS, fail_fast=True)
    types: Annotated[dict[Name, Name], _AT_MOST_FIELDS] | None = None
    """Semantic types by field name, in place of inferring them."""
    plan: Annotated[str, Field(max_length=MOST_PLAN_CHARACTERS)] | None = None
    """The text of a saved plan or config, in YAML or JSON. It is never a path."""
    date_format: Name | None = None
    """The layout of the birth dates, such as `DD/MM/YYYY`."""
    latest_birth_year: Annotated[int, Field(ge=1900, le=2099)] | None = None
    spec_only: bool = False
    screens: bool = True
    strict: bool = False
    """Refuse the request if there is any finding."""

    @field_validator("records")
    @classmethod
    def _narrow(cls, records: list[Row]) -> list[Row]:
        """The records become a table, with a cell in every row for a name that any one of them has."""
        if len(set().union(*records)) > MOST_FIELDS:
            raise ValueError(f"may have at most {MOST_FIELDS} field names between them")
        return records


class Matching(Body):
    options: dict[Name, Any] | None = None
    """Changes to the profile for this request alone, such as `{"keyprofile": "loose"}`."""
    columns: Annotated[dict[Name, Name | None], _AT_MOST_FIELDS] | None = None
    """Attributes by field name, such as `{"Surname": "lastname", "Notes": "ignore"}`."""

    @field_validator("options")
    @classmethod
    def _short(cls, options: dict[str, Any] | None) -> dict[str, Any] | None:
        try:
            text = json.dumps(options, allow_nan=False, ensure_ascii=False)
            json.loads(text.encode(), parse_int=lambda digits: float(int(digits)))
        except (ValueError, OverflowError, RecursionError):
            raise ValueError("may hold no NaN, huge number, lone surrogate or deep nesting") from None
        if len(text) > MOST_OPTION_CHARACTERS:
            raise ValueError(f"may have at most {MOST_OPTION_CHARACTERS:,} characters")
        return options


class Keys(Matching):
    record: Record


class Match(Matching):
    driver: Record
    candidates: list[Record] = Field(max_length=MOST_CANDIDATES, fail_fast=True)
    id: Name | None = None
    """The field that holds the candidates' ids, if it is not `id`."""


class Search(Body):
    record: Record
    limit: int = Field(20, ge=1, le=MOST_CANDIDATES)


class Add(Body):
    record: Record
    refuse_duplicate: bool = False
    """Store nothing if the record matches another."""


class Stored(Body):
    id: Id


class Remove(Body):
    id: Annotated[
        Any,
        _one_of(
            [*_IDS, core_schema.list_schema(core_schema.union_schema([*_IDS]), max_length=MOST_RECORDS)],
            f"an id, or a list of up to {MOST_RECORDS:,}",
        ),
    ]


class Update(Add, Stored):
    pass


AnyBody = TypeVar("AnyBody", bound=Body)


def parse(kind: type[AnyBody], data: bytes) -> AnyBody:
    """Return the checked body. Pydantic's own errors would quote it."""
    try:
        body = kind.model_validate_json(data)
    except ValidationError:
        # The slower reader lets a lone surrogate through, so that its field can be named.
        try:
            body = kind.model_validate(_document(data))
        except ValidationError as errors:
            raise _refusal(kind, errors) from None
    # One search of the bytes is much quicker than a pattern on every value.
    if rb"\u0000" in data and (place := next(_places_of_nul(body.model_dump(exclude={"options"})), None)):
        raise Refusal(422, "invalid", "may hold no NUL", _field(place))
    return body


def _places_of_nul(value: Any) -> Iterator[list[int | str]]:
    if isinstance(value, str) and "\0" in value:
        yield []
    for key, item in value.items() if isinstance(value, dict) else enumerate(value if isinstance(value, list) else ()):
        yield from ([key, *place] for part in (key, item) for place in _places_of_nul(part))


def _refusal(kind: type[Body], errors: ValidationError) -> Refusal:
    error = errors.errors(include_url=False, include_input=False, include_context=False)[0]
    place, message = list(error["loc"]), error["msg"].removeprefix("Value error, ")
    if place[-1:] == ["[key]"]:
        place, message = place[:-2], f"a name has at most {MOST_NAME_CHARACTERS} characters, and no lone surrogate"
    elif error["type"] == "extra_forbidden":
        message = f"unknown field; the fields are {', '.join(kind.model_fields)}"
    elif error["type"] == "model_type":
        message = f"must be an object; its fields are {', '.join(kind.model_fields)}"
    return Refusal(422, "invalid", message[0].lower() + message[1:], _field(place))


def _document(data: bytes) -> Any:
    try:
        return json.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        fault = f"not UTF-8, from byte {error.start + 1}"
    except json.JSONDecodeError as error:
        fault = f"not JSON, from character {error.pos + 1}"
    except RecursionError:
        fault = "nested too deeply"
    except ValueError:
        fault = "holds a number that is too long"
    raise Refusal(422, "invalid", fault, "body")


def _field(place: list[int | str]) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step if _is_name(step) else '*'}" for step in place)
    return "".join(steps).removeprefix(".") or "body"


def _is_name(key: str) -> bool:
    """A caller may have put a value where its name belongs."""
    return len(key) <= MOST_NAME_CHARACTERS and key.isprintable() and not look_like_data([key])
