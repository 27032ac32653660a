"""The linkage terms that a plan exchanges under, and which of their keys a file can satisfy."""

from collections.abc import Collection, Iterable, Mapping
from copy import deepcopy
from typing import Any, Literal

from samewise.errors import ConfigError, DataError
from samewise.standardization import builtin_terms
from samewise.standardization.fields import Field
from samewise.standardization.findings import Scope
from samewise.standardization.plan import Plan
from samewise.standardization.terms import Terms, condition_fields, field_types, fields_read, keys_of
from samewise.standardization.transforms import is_dead
from samewise.wording import quoted

Verdict = Literal["satisfiable", "unsatisfiable", "dead"]


def default_terms(metadata: Iterable[Mapping[str, Any]]) -> Terms:
    """Return the built-in terms, with only the keys that the linkage columns support and the fields that those use.

    >>> from samewise import infer_metadata
    >>> terms = default_terms(infer_metadata(["fname", "phone"]))
    >>> [key["name"] for key in terms["linkage_keys"]], list(field_types(terms))
    (['FN + PHONE'], ['first_name', 'date_of_birth', 'phone_number'])
    """
    types = {column["type"] for column in metadata if column["role"] == "linkage"}
    return restricted(builtin_terms.all_terms(), types | {"ssn4"} if "ssn" in types else types)


def terms_of(plan: Plan) -> tuple[Terms, dict[str, Field]]:
    """Return the terms that `plan` exchanges under, and the plan's field for each of their names that is bound.

    A plan made with a config has that config's terms. Any other has the default terms, whose fields are named as their
    types, and reads each type from its first column.
    """
    if plan._authored:
        terms, bound = deepcopy(plan._config.terms), {field.name: field for field in plan.fields}
    else:
        terms = default_terms(plan._config.metadata or [])
        bound = {field.type: field for field in reversed(plan.fields)}
    return terms, {name: bound[name] for name in field_types(terms) if name in bound}


def scope_of(
    plan: Plan, bound: Mapping[str, Field], columns: Collection[str] = (), partner_types: Collection[str] | None = None
) -> Scope:
    """Return what an exchange uses: the `bound` fields, `columns`, and the types that one of its keys could read."""
    terms = plan._config.terms if plan._authored else builtin_terms.all_terms()
    if partner_types is not None:
        terms = restricted(terms, partner_types)
    types = set(field_types(terms).values())
    return Scope({field.name for field in bound.values()}, columns, types | {"ssn"} if "ssn4" in types else types)


def restricted(terms: Terms, types: Collection[str]) -> Terms:
    """Return `terms` with only the keys that read nothing but `types`, and the fields that those keys use."""
    kinds = field_types(terms)
    keys = [key for key in keys_of(terms) if all(kinds[name] in types for name in fields_read([key]))]
    used = {*fields_read(keys), *condition_fields(keys)}
    fields = [field for field in terms["linkage_fields"] if field["name"] in used]
    return {**terms, "linkage_fields": fields, "linkage_keys": keys}


def verdicts(terms: Terms, producible: Collection[str]) -> dict[str, Verdict]:
    """Grade each key, given the names of the fields that are bound to a column.

    A key is `unsatisfiable` if it reads any other field, and else `dead` if a transform drops every value. The field of
    a condition need not be bound: every record then lacks it.
    """

    def verdict(key: Mapping[str, Any]) -> Verdict:
        if any(name not in producible for name in fields_read([key])):
            return "unsatisfiable"
        return "dead" if any(is_dead(element.get("transform", [])) for element in key["elements"]) else "satisfiable"

    return {key["name"]: verdict(key) for key in keys_of(terms)}


def check_satisfiable(terms: Terms, producible: Collection[str]) -> None:
    """Refuse what the reference refuses: terms with no key, or with any key that no record could build."""
    graded = verdicts(terms, producible)
    if not graded:
        raise DataError(
            "there is no linkage key to exchange. The built-in keys need an SSN with a birth date or a first name, "
            "both names with a birth date, or a first name with a phone; a config lists its own under linkage_keys"
        )
    if names := [name for name, verdict in graded.items() if verdict == "unsatisfiable"]:
        unbound = [name for name in fields_read(keys_of(terms)) if name not in producible]
        raise DataError(
            f"no linkage column feeds {quoted(unbound)}, so no record can build {quoted(names)}; "
            "type a column for each field, or agree on terms without those keys"
        )
    if names := [name for name, verdict in graded.items() if verdict == "dead"]:
        raise ConfigError(
            f"a transform of {quoted(names)} drops every value; "
            "look for a substring that reads nothing, or a parse_date without a year, a month or a day"
        )
