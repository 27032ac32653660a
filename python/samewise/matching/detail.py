"""What a report shows of a run, beyond its summary."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from samewise import _core
from samewise.matching.inputs import Input

# Explaining every pair would take longer than finding them did.
_SAMPLE_RUNS, _RUN_PAIRS = 50, 80


@dataclass(frozen=True)
class Detail:
    """Counts, and each input's header.

    Attributes:
        counts: The kernel's summary.
        sampled: How many of the listed pairs `rules` and `reasons` count. They are spread evenly.
        rules: By comparison, and then by whether they are linked, the pairs that met each rule.
        reasons: The unlinked pairs, by what overruled their weight.
    """

    headers: list[list[str]]
    counts: dict[str, Any]
    sampled: int
    rules: dict[str, dict[bool, Counter[str]]]
    reasons: Counter[str | None]

    @classmethod
    def of(cls, inputs: Sequence[Input], outcome: _core.Outcome) -> "Detail":
        sample = _sample(outcome)
        linked = sample["linked"]
        rules = {}
        for comparison in (name.removesuffix("result") for name in sample if name.endswith("result")):
            if set(sample[f"{comparison}category"]) - {"No data", None}:
                met = list(zip(sample[f"{comparison}result"], linked, strict=True))
                rules[comparison] = {side: Counter(rule for rule, it in met if it == side) for side in (True, False)}
        reasons = Counter(reason for reason, it in zip(sample["reason"], linked, strict=True) if not it)
        headers = [list(table.frame.names) for table in inputs]
        return cls(headers, json.loads(outcome.summary_json()), len(linked), rules, reasons)


def _sample(outcome: _core.Outcome) -> dict[str, list[Any]]:
    total = outcome.pair_count
    is_small = total <= _SAMPLE_RUNS * _RUN_PAIRS
    runs = [(0, total)] if is_small else [(total * at // _SAMPLE_RUNS, _RUN_PAIRS) for at in range(_SAMPLE_RUNS)]
    sample: dict[str, list[Any]] = defaultdict(list)
    for start, count in runs:
        for name, column in outcome.pairs(start, count, 1):
            if name.endswith(("result", "category")) or name in ("linked", "reason"):
                sample[name] += column.to_pylist()
    return sample
