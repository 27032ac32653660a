"""The page of a run of `dedupe` or `link`."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from typing import Any

from samewise._core import MAX_BLOCK
from samewise.matching.detail import Detail
from samewise.matching.matches import Matches
from samewise.matching.summary import Summary
from samewise.report.charts import score_histogram
from samewise.report.names import Names
from samewise.report.page import Bar, Cell, Concern, Page, Section, Table, Text, share_bar
from samewise.synonyms import comparison_label
from samewise.wording import counted

_LARGE_CLUSTER = 30
_SIZE_BANDS = (1, 2, 3, 4, 5, 6, 11, _LARGE_CLUSTER + 1, 101, 1001)
_MOST_RULES, _MOST_BLOCKS = 3, 8
# The notes of a summary that the page gives in its own way.
_RETOLD = re.compile(r"Took [\d,]+ decisions?\.|[\d,]+ records share one key of .*")
_REASONS = {
    None: "the score is too low for a match",
    "fits_another_equally": "a record fits another about as well",
    "clusters_disagree": "the rest of the two clusters disagrees",
    "better_partner": "a record has a better partner",
    "decided_different": "the decisions contradict each other",
}


def matches_page(matches: Matches) -> Page:
    summary, detail = matches.summary, Detail.of(matches._inputs, matches._outcome)
    figures = [
        (summary.rows, "records"),
        (summary.clusters, "clusters"),
        (summary.linked_pairs, "pairs linked"),
        (summary.review_pairs, "pairs to review"),
    ]
    if len(summary.inputs) > 1:
        kind = "Linkage report"
        headline = f"{counted(summary.linked_pairs, 'link')} between the two inputs"
    else:
        kind = "Deduplication report"
        headline = f"{counted(summary.rows - summary.clusters, 'duplicate')} among {counted(summary.rows, 'record')}"
    if decisions := matches._decisions.num_rows:
        figures.append((decisions, "decisions given"))
    return Page(kind, headline, figures, list(run_concerns(summary, detail)), run_sections(summary, detail))


def run_sections(summary: Summary, detail: Detail) -> list[Section]:
    counts = detail.counts
    return [_scores(counts), _rules(summary, detail), _sizes(counts), _blocks(counts), _mapping(summary, detail)]


def run_concerns(summary: Summary, detail: Detail) -> Iterator[Concern]:
    names = Names(*detail.headers)
    yield from names.concerns()
    if not summary.rows:
        yield Concern("The input has no records.", "Check the export that made it.")
    if summary.review_pairs:
        ties = f" In {summary.ties:,}, a record fits another about as well." if summary.ties else ""
        yield Concern(
            f"{counted(summary.review_pairs, 'pair')} may be the same, but will stay apart until reviewed.{ties}",
            "Settle them with samewise review, then run again with --decisions.",
        )
    if large := sum(count for size, count in detail.counts["cluster_sizes"] if size > _LARGE_CLUSTER):
        yield Concern(
            f"Found {counted(large, 'cluster')} of over {_LARGE_CLUSTER} records, up to {summary.largest_cluster:,}.",
            "Look at them before merging: test records and default values can form such clusters.",
        )
    if len(summary.inputs) > 1 and summary.rows and not summary.linked_pairs:
        yield Concern("No record was linked.", "Check how the columns were read, below.")
    yield from (Concern(names.reworded(note)) for note in summary.notes if not _RETOLD.fullmatch(note))
    if (largest := max((it["largest"] for it in detail.counts["blocks"]), default=0)) > MAX_BLOCK:
        yield Concern(
            f"Up to {largest:,} records share one key, too many to compare each with all the others.",
            "They met their nearest there, and can meet by other keys. Common names and default values cause this.",
        )


def _scores(counts: dict[str, Any]) -> Section:
    scores, (review, match) = counts["scores"], counts["score_thresholds"]
    dismissed = counts["dismissed_pairs"]
    notes = [f"Not drawn: {counted(dismissed, 'pair')} that scored far below review."] * bool(dismissed)
    if not any(scores):
        return Section("Scores", "No pair of distinct records came near a match.", notes=notes)
    return Section(
        "Scores",
        "Compared pairs by match score, on a log scale. The fewer near the thresholds, the clearer the result.",
        chart=score_histogram(scores, review, match),
        legend=[
            ("plain", f"Below review: {sum(scores[:review]):,}"),
            ("doubt", f"Review: {sum(scores[review:match]):,}"),
            ("good", f"Match: {sum(scores[match:]):,}"),
        ],
        notes=[
            *notes,
            "The totals above can differ: identical records count once here, and a guard, a tie or the "
            "rest of a cluster can overrule a score.",
        ],
    )


def _rules(summary: Summary, detail: Detail) -> Section:
    listed = summary.linked_pairs + summary.review_pairs
    if not listed:
        return Section("Commonest rules", "No pair was linked or left for review.")
    sides = {side: name for side, name in [(True, "Linked"), (False, "To review")] if _has_pairs(detail, side)}
    rows: list[list[Cell]] = []
    for comparison, met in detail.rules.items():
        # The few pairs for review have rules of their own, which the linked ones would crowd out.
        commonest = dict.fromkeys(rule for side in sides for rule, _ in met[side].most_common(_MOST_RULES))
        for at, rule in enumerate(commonest):
            shares = [share_bar(met[side][rule], met[side].total(), "good" if side else "doubt") for side in sides]
            rows.append([comparison_label(comparison) if at == 0 else "", rule, *shares])
    reasons: list[list[Cell]] = [
        [
            _REASONS.get(reason) or f"held back as {reason}".replace("_", " "),
            share_bar(count, detail.reasons.total(), "doubt"),
            count,
        ]
        for reason, count in detail.reasons.most_common()
    ]
    is_sample = detail.sampled < listed
    over = f"an even sample of {detail.sampled:,} of the {listed:,} pairs" if is_sample else counted(listed, "pair")
    tables = [
        Table(["Comparison", "Rule", *sides.values()], rows),
        Table(["Why a pair needs review", "Share", "In the sample" if is_sample else "Pairs"], reasons),
    ]
    return Section("Commonest rules", f"How the two records of a pair compare, counted over {over}.", tables)


def _has_pairs(detail: Detail, linked: bool) -> bool:
    return any(met[linked] for met in detail.rules.values())


def _sizes(counts: dict[str, Any]) -> Section:
    clusters, records = Counter[int](), Counter[int]()
    for size, count in counts["cluster_sizes"]:
        band = bisect_right(_SIZE_BANDS, size) - 1
        clusters[band] += count
        records[band] += size * count
    rows: list[list[Cell]] = [
        [_band(band), share_bar(records[band], counts["rows"]), clusters[band], records[band]] for band in clusters
    ]
    lead = "A cluster is the records judged to be the same. A record that matched nothing is a cluster of one."
    return Section("Cluster sizes", lead, [Table(["Size", "Share of records", "Clusters", "Records"], rows)])


def _band(band: int) -> str:
    low = _SIZE_BANDS[band]
    if band + 1 == len(_SIZE_BANDS):
        return f"over {low - 1:,}"
    high = _SIZE_BANDS[band + 1] - 1
    return f"{low}" if low == high else f"{low} to {high:,}"


def _blocks(counts: dict[str, Any]) -> Section:
    blocks = sorted(counts["blocks"], key=lambda it: (-it["largest"], it["method"]))
    rows: list[list[Cell]] = [
        [
            Text(it["method"], "code"),
            Bar(f"{it['largest']:,}", [("good", it["largest"] / max(blocks[0]["largest"], 1))]),
            it["pairs"],
        ]
        for it in blocks[:_MOST_BLOCKS]
    ]
    return Section(
        "Largest blocks",
        "Only records that share a key are compared. A very large block often means a default value in the data.",
        [Table(["Key method", "Most records with one key", "Pairs"], rows)],
        notes=[f"{counted(len(blocks), 'key method')} gave {counted(counts['compared_pairs'], 'pair')} to compare."],
    )


def _mapping(summary: Summary, detail: Detail) -> Section:
    order = {None: "", True: ", day first", False: ", month first"}
    tables, notes = [], []
    for table, header in zip(summary.inputs, detail.headers, strict=True):
        names = Names(header)
        rows: list[list[Cell]] = [
            [names.shown(name), it + order[table.day_first.get(name)]] for name, it in table.columns.items()
        ]
        ids = "their numbers from 0" if table.id is None else names.quoted(table.id)
        caption = f"{table.label.capitalize()}: {counted(table.rows, 'record')}, known by {ids}"
        tables.append(Table(["Column", "Read as"], rows, caption, is_half=True))
        notes += [f"Not used in {table.label}: {names.listed(table.unused)}."] * bool(table.unused)
    return Section("Columns", "How each column was read. Correct one with --column.", tables, notes=notes)
