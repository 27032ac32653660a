"""How many records can build each linkage key, and how many can build any."""

# `pyarrow.compute` re-exports these, but importing it would be a third of what a cleaning report costs.
from pyarrow._compute import InversePermutationOptions, call_function

from samewise.exchange.keys import KeyBuilder, Values, count_buildable
from samewise.exchange.terms import Terms, keys_of


def coverage(terms: Terms, values: Values, threads: int | None) -> tuple[dict[str, int], int]:
    """Return the records that can build each key, and those that can build at least one."""
    untried = {key["name"]: key for key in keys_of(terms)}
    by_key = counts = count_buildable(terms, values, threads=threads) if untried else {}
    linkable = 0
    # Setting aside the records of the commonest key leaves few, so few strings are ever built.
    while untried and counts[commonest := max(untried, key=counts.__getitem__)]:
        one_key = {**terms, "linkage_keys": [untried.pop(commonest)]}
        builder = KeyBuilder(one_key, values, receiver=False, threads=threads)
        places = call_function(
            "inverse_permutation", builder.columns()[:1], InversePermutationOptions(builder.rows - 1)
        )
        left = call_function("is_null", [places])
        values = {name: call_function("filter", [column, left]) for name, column in values.items()}
        linkable += builder.rows - places.null_count
        counts = count_buildable(terms, values, threads=threads)
    return by_key, linkable
