"""The page of an evaluation: its scores against the labels, and then the run."""

from collections.abc import Iterator

from samewise.matching.evaluation import Evaluation
from samewise.report.charts import accuracy_lines
from samewise.report.matching import run_concerns, run_sections
from samewise.report.page import Cell, Concern, Page, Section, Table, Text, percent
from samewise.wording import counted

_WORTHWHILE_F1 = 0.005


def evaluation_page(evaluation: Evaluation) -> Page:
    score, summary, detail = evaluation.score, evaluation.summary, evaluation._detail
    true = score.true_links + score.shared_no_key + score.scored_too_low
    figures: list[tuple[int | str, str]] = [
        (_share(score.precision), "of links are right"),
        (_share(score.recall), "of true pairs found"),
        (score.false_links, "false links"),
        (true - score.true_links, "pairs missed"),
    ]
    headline = f"{score.true_links:,} of {counted(true, 'true pair')} found"
    headline += f", with {counted(score.false_links, 'false link')}"
    concerns = [*_errors(evaluation), *run_concerns(summary, detail)]
    return Page("Evaluation", headline, figures, concerns, [_accuracy(evaluation), *run_sections(summary, detail)])


def _share(share: float | None) -> str:
    return "–" if share is None else percent(share)


def _errors(evaluation: Evaluation) -> Iterator[Concern]:
    score = evaluation.score
    if not score.true_links + score.shared_no_key + score.scored_too_low:
        yield Concern("The labels hold no true pair, so recall cannot be measured.", "Check --truth or --labels.")
    if score.false_links:
        yield Concern(
            f"Linked {counted(score.false_links, 'pair')} that the labels say are different.",
            "A higher threshold makes fewer false links, and misses more.",
        )
    if score.scored_too_low:
        yield Concern(
            f"Missed {counted(score.scored_too_low, 'true pair')} for a low score, a guard or a tie.",
            "Reviewing the doubtful pairs may recover some.",
        )
    if score.shared_no_key:
        yield Concern(
            f"Missed {counted(score.shared_no_key, 'true pair')} that shared no key, and so were never compared.",
            "Map more columns, or try a looser key profile.",
        )
    best = max(evaluation.by_threshold, key=lambda it: it.f1 or 0)
    if best.f1 is not None and score.f1 is not None and best.f1 - score.f1 >= _WORTHWHILE_F1:
        yield Concern(
            f"On these labels, a threshold of {best.threshold:g} bits would raise F1 from {score.f1:.3f} to "
            f"{best.f1:.3f}, with {counted(best.false_links, 'false link')}.",
            "F1 counts a false link and a miss alike; weigh them for your own use.",
        )


def _accuracy(evaluation: Evaluation) -> Section:
    scores = evaluation.by_threshold
    rows: list[list[Cell]] = [
        [
            f"{it.threshold:g}{' (this run)' * (it is evaluation.score)}",
            *(Text(_share(share), "number") for share in (it.precision, it.recall)),
            Text("–" if it.f1 is None else f"{it.f1:.3f}", "number"),
            *(it.false_links, it.scored_too_low + it.shared_no_key),
        ]
        for it in scores
    ]
    header = ["Threshold", "Precision", "Recall", "F1", "False links", "Missed"]
    drawn = [it for it in scores if None not in (it.precision, it.recall)]
    lines = ([getattr(it, name) for it in drawn] for name in ("threshold", "precision", "recall"))
    return Section(
        "Precision and recall",
        "The pairs within clusters, against the labels. The threshold is the least evidence for a match, in bits.",
        [Table(header, rows, marked_row=scores.index(evaluation.score))],
        accuracy_lines(*lines) if len(drawn) > 1 else None,
        [("good", "Precision"), ("doubt", "Recall (dashed)")] * (len(drawn) > 1),
    )
