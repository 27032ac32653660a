"""The page of a key analysis. It never reads the commonest keys, which are personal data."""

from collections.abc import Iterator
from typing import Any

from samewise._core import MAX_BLOCK
from samewise.io.frames import to_frame
from samewise.matching.matcher import KeyAnalysis
from samewise.report.page import Cell, Concern, Page, Section, Table, Text, percent, share_bar
from samewise.wording import counted

_LOW_COVERAGE = 0.9
_Method = dict[str, Any]


def analysis_page(analysis: KeyAnalysis) -> Page:
    frame = to_frame(analysis.report).loaded()
    columns = [frame.column(name).to_pylist() for name in frame.names]
    methods = [dict(zip(frame.names, row, strict=True)) for row in zip(*columns, strict=True)]
    chosen = sorted((it for it in methods if it["chosen"]), key=lambda it: it["priority"])
    others = sorted((it for it in methods if not it["chosen"]), key=lambda it: -it["score"])
    figures = [
        (len(methods), "methods gave a key"),
        (len(chosen), "recommended"),
        (max((it["largest_block"] for it in chosen), default=0), "records in their largest block"),
        (sum(it["pairs_implied"] for it in chosen), "pairs to compare, at most"),
    ]
    profile = Table(["To pass as --key-profile"], [[Text(analysis.key_profile, "code")]] * bool(chosen))
    sections = [
        Section(
            "Recommended methods",
            "Only records that share a key are compared. A good method gives most records a key, and few the same one.",
            [_table(chosen), profile],
            notes=["Coverage is the share of records with a key, and a block is the records that share one."],
        ),
        Section("Other methods", "The rest of those that gave a key, best first.", [_table(others)]),
    ]
    headline = f"{len(chosen):,} of {counted(len(methods), 'key method')} recommended"
    return Page("Key analysis", headline, figures, list(_concerns(chosen)), sections)


def _concerns(chosen: list[_Method]) -> Iterator[Concern]:
    if not chosen:
        yield Concern("No method can be recommended.", "Check that there are records, and map columns with --column.")
    elif (best := max(it["coverage"] for it in chosen)) < _LOW_COVERAGE:
        yield Concern(
            f"No recommended method gives a key to more than {percent(best)} of the records.",
            "A record with no key is never compared. Map more columns with --column.",
        )
    for it in chosen:
        if it["largest_block"] > MAX_BLOCK:
            yield Concern(
                f"{it['largest_block']:,} records share one key of {it['method']} ({it['group']}).",
                "It may be a default value. --top-values lists the commonest keys, which are personal data.",
            )


def _table(methods: list[_Method]) -> Table:
    rows: list[list[Cell]] = [
        [
            Text(it["method"], remark=it["group"]),
            share_bar(it["coverage"], 1),
            *(it["largest_block"], it["pairs_implied"], round(it["score"])),
        ]
        for it in methods
    ]
    return Table(["Method", "Coverage", "Largest block", "Pairs", "Score"], rows)
