"""The calls that match records. Each is a shorthand for a method of `Matcher`.

They share these arguments:

    party:    `individual`, `entity` or `address`. The default is the profile's, or else `individual`.
    id:       The column of ids. The default is the first identifier column that is unique and complete, or else the
              row number from 0.
    columns:  Attributes by column name, such as `{"Surname": "lastname"}`. Other columns are mapped by their headers.
    profile:  `default`, `name-only`, a path, a mapping or a `Profile`.
    options:  Run-profile properties, such as `{"overallscore.email.enabled": "N"}`. They override the profile.
    threads:  The default is every core.

A wrong argument raises `ConfigError`, and a table that cannot be used raises `DataError`. No value in a cell raises.
"""

from collections.abc import Sequence
from typing import Any

from samewise.matching.columns import Columns
from samewise.matching.evaluation import Evaluation, evaluation_of
from samewise.matching.matcher import KeyAnalysis, Matcher, Record, Stages
from samewise.matching.matches import Matches
from samewise.matching.options import OptionSource, read_options
from samewise.matching.profile import Profile, ProfileSource

__all__ = [
    "Evaluation",
    "KeyAnalysis",
    "Matcher",
    "Matches",
    "Profile",
    "analyze_keys",
    "compare",
    "dedupe",
    "evaluate",
    "generate_keys",
    "link",
]


def compare(
    left: Record,
    right: Record,
    party: str | None = None,
    *,
    columns: Columns | None = None,
    profile: ProfileSource | None = None,
    options: OptionSource | None = None,
) -> dict[str, Any]:
    """Compare two records, which are dicts of attributes.

    >>> result = compare({"firstname": "Bill", "lastname": "Lund"}, {"firstname": "William", "lastname": "Lund"})
    >>> result["nameresult"], result["namecategory"]
    ('N030 Standardized given name', 'Exact')

    Returns:
        `matchscore` (0 to 100), `weight`, `decision` (`match`, `review` or `no_match`), the `reason` if an identifier
        or a guard decided, `rulename`, `ruleattributes`, `comparisonresults`, and each enabled comparison's result,
        score and category.
    """
    return Matcher(party, profile, options).compare(left, right, columns=columns)


def generate_keys(
    data: Any,
    party: str | None = None,
    key_profile: str | None = None,
    *,
    id: str | None = None,
    columns: Columns | None = None,
    profile: ProfileSource | None = None,
    options: OptionSource | None = None,
    threads: int | None = None,
) -> Any:
    """Return the keys by which each record finds its candidates: `id`, `keyvalue` and `keypriority`.

    >>> generate_keys([{"lastname": "Mann", "phone": "650 654 2100"}], key_profile="FNM4PNL8^13").to_pylist()
    [{'id': 0, 'keyvalue': 'FNM4PNL8^MN^65065421', 'keypriority': 13}]

    Args:
        key_profile: `strict`, `typical`, `loose`, or encoded methods. The default is the profile's, which is `typical`.
    """
    matcher = keying_matcher(party, key_profile, profile, options)
    return matcher.generate_keys(data, id=id, columns=columns, threads=threads)


def keying_matcher(
    party: str | None, key_profile: str | None, profile: ProfileSource | None, options: OptionSource | None
) -> Matcher:
    if key_profile is not None:
        profile = Profile("default" if profile is None else profile, party)
        options = {**read_options(options, profile.party), "keyprofile": key_profile}
    return Matcher(party, profile, options)


def analyze_keys(
    data: Any,
    party: str | None = None,
    *,
    id: str | None = None,
    columns: Columns | None = None,
    profile: ProfileSource | None = None,
    options: OptionSource | None = None,
    threads: int | None = None,
) -> KeyAnalysis:
    """Try every key method on `data`, which should be all of the records, and recommend a key profile."""
    return Matcher(party, profile, options).analyze_keys(data, id=id, columns=columns, threads=threads)


def dedupe(
    data: Any,
    party: str | None = None,
    *,
    id: str | None = None,
    columns: Columns | None = None,
    profile: ProfileSource | None = None,
    options: OptionSource | None = None,
    previous: Any = None,
    decisions: Any = None,
    cluster_column: str = "cluster_id",
    threads: int | None = None,
) -> Matches:
    """Cluster the records of `data` that are the same. Without a `profile`, the default one is adapted to `data`.

    Args:
        data: A path, a list of dicts, or a PyArrow, Polars, pandas or DuckDB table.
        previous: An earlier run's `Matches`, or its records as a table or a path. Its cluster ids are kept.
        decisions: A path or a table of `left_id`, `right_id` and `decision`, which is `same` or `different`.
        cluster_column: The name of the new column, which `data` must not have.
    """
    return Matcher(party, profile, options).dedupe(
        data,
        id=id,
        columns=columns,
        previous=previous,
        decisions=decisions,
        cluster_column=cluster_column,
        threads=threads,
    )


def link(
    left: Any,
    right: Any,
    party: str | None = None,
    one_to_one: bool = False,
    *,
    id: str | Sequence[str | None] | None = None,
    columns: Columns | Sequence[Columns | None] | None = None,
    profile: ProfileSource | None = None,
    options: OptionSource | None = None,
    previous: Any = None,
    decisions: Any = None,
    cluster_column: str = "cluster_id",
    threads: int | None = None,
) -> Matches:
    """Find the records of `left` in `right`. The arguments are those of `dedupe`.

    `id` and `columns` serve both tables, or are a pair with one for each.

    Args:
        one_to_one: Link each record to at most one other. Ties are left for review.
    """
    return Matcher(party, profile, options).link(
        left,
        right,
        one_to_one=one_to_one,
        id=id,
        columns=columns,
        previous=previous,
        decisions=decisions,
        cluster_column=cluster_column,
        threads=threads,
    )


def evaluate(
    data: Any,
    right: Any = None,
    *,
    truth: str | None = None,
    labels: Any = None,
    thresholds: Sequence[float] | None = None,
    party: str | None = None,
    one_to_one: bool = False,
    id: str | Sequence[str | None] | None = None,
    columns: Columns | Sequence[Columns | None] | None = None,
    profile: ProfileSource | None = None,
    options: OptionSource | None = None,
    threads: int | None = None,
    stages: Stages | None = None,
) -> Evaluation:
    """Deduplicate `data`, or link it with `right`, and score the clusters against labels, which matching never sees.

    Args:
        truth: A column in which the records of one entity have one value.
        labels: A table or path with an id and such a value, or with `left_id`, `right_id` and a `label` of yes or no.
        thresholds: The weights, in bits, to cluster at, besides the profile's own.
    """
    tables = [data] if right is None else [data, right]
    matcher = Matcher(party, profile, options)
    return evaluation_of(matcher, tables, truth, labels, thresholds, one_to_one, id, columns, threads, stages)
