"""Putting cases to an implementation, and judging its replies."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from samewise.conformance.cases import Case
from samewise.conformance.peers import BROKE_DOWN, Command, Installed, Peer, Program, Reply
from samewise.conformance.report import Disagreement, Outcome, Report, described
from samewise.conformance.shrinking import Params, shrink
from samewise.errors import DataError
from samewise.wording import counted

# Each hang costs a whole timeout, so a peer gets only so many.
MOST_BREAKDOWNS = 4
SHRUNK_PER_GROUP = 3


def check(
    cases: Iterable[Case], command: Command | None = None, *, timeout: float = 20, allow_skips: bool = True
) -> Report:
    """Check this installation, or the program that `command` starts.

    Args:
        cases: From `shipped_cases` and `random_cases`.
        command: A program that speaks the worker's protocol.
        timeout: The seconds that it may take over one request.
        allow_skips: Whether it may pass without implementing everything.

    Raises:
        ConfigError: The command cannot be started.
    """
    cases = list(cases)
    with closing(Installed() if command is None else Program(command, timeout)) as peer:
        try:
            hello = _greet(peer)
        except DataError as error:
            return Report({}, [Outcome(case, "not run", str(error)) for case in cases])
        outcomes: dict[int, Outcome] = {}
        for batch in _batches(cases):
            outcomes |= zip(batch, _judge(peer, hello, [cases[at] for at in batch]), strict=True)
        in_order = [outcomes[at] for at in range(len(cases))]
        return Report(hello, in_order if command is None else list(_with_shrunk(peer, in_order)), allow_skips)


def _greet(peer: Peer) -> dict[str, Any]:
    reply = peer.ask("hello", {})
    if reply.error:
        raise DataError(f"hello failed: {described(reply)}")
    if not isinstance(reply.result, dict) or not isinstance(reply.result.get("functions"), list):
        raise DataError("hello failed: its result has no list of functions")
    return reply.result


def _batches(cases: list[Case]) -> Iterable[list[int]]:
    """Group the positions of the cases that can share a request: those with the same steps."""
    batches: dict[str | int, list[int]] = {}
    for at, case in enumerate(cases):
        can_share = case.function == "run_pipeline" and not case.refused
        batches.setdefault(json.dumps(case.params["steps"]) if can_share else at, []).append(at)
    return batches.values()


def _judge(peer: Peer, hello: dict[str, Any], batch: list[Case]) -> list[Outcome]:
    first = batch[0]
    if first.function not in hello["functions"]:
        return [Outcome(case, "skipped", f"it does not implement {case.function}") for case in batch]
    if first.refused and hello.get("validates") is False:
        return [Outcome(case, "skipped", "it does not validate steps or configs") for case in batch]
    if peer.breakdowns >= MOST_BREAKDOWNS:
        return [Outcome(case, "not run", f"it broke down {counted(peer.breakdowns, 'time')}") for case in batch]
    if len(batch) == 1:
        return [_outcome(first, peer.ask(first.function, first.params))]

    reply = peer.ask(first.function, {**first.params, "inputs": [case.params["inputs"][0] for case in batch]})
    if isinstance(reply.result, list) and len(reply.result) == len(batch):
        return [_outcome(case, Reply([result])) for case, result in zip(batch, reply.result, strict=True)]
    # One input can spoil a batch. Asking for each alone finds which.
    alone = [_judge(peer, hello, [case])[0] for case in batch]
    if all(outcome.status == "passed" for outcome in alone):
        note = f"it passes alone, but a batch of {len(batch)} inputs did not get {len(batch)} results"
        alone[0] = replace(_outcome(first, reply), status="failed", note=note)
    return alone


def _outcome(case: Case, reply: Reply) -> Outcome:
    expected = Reply(error="refused") if case.refused else Reply(case.result)
    if reply.error == "unsupported":
        return Outcome(case, "skipped", reply.message or "it does not support this request")
    if _agree(case.function, expected, reply):
        return Outcome(case, "passed")
    return Outcome(case, "failed", found=Disagreement(case.params, expected, reply))


def _agree(function: str, expected: Reply, got: Reply) -> bool:
    if function == "build_key_strings":
        return (expected.error, _as_sets(expected.result)) == (got.error, _as_sets(got.result))
    return (expected.error, expected.result) == (got.error, got.result)


def _as_sets(by_key: Any) -> Any:
    """An exchange hashes a row's strings as a set, so their order is free."""
    try:
        return {key: [sorted(it) if isinstance(it, list) else it for it in rows] for key, rows in by_key.items()}
    except (AttributeError, TypeError):
        return by_key


def _with_shrunk(peer: Peer, outcomes: list[Outcome]) -> Iterator[Outcome]:
    shrunk: Counter[str] = Counter()
    for outcome in outcomes:
        case, found = outcome.case, outcome.found
        is_wanted = shrunk[case.group] < SHRUNK_PER_GROUP and not case.refused and not outcome.note
        if found and found.got.error != BROKE_DOWN and is_wanted:
            shrunk[case.group] += 1
            outcome = _shrunk(peer, outcome, found.got.error)
        yield outcome


def _shrunk(peer: Peer, outcome: Outcome, error: str | None) -> Outcome:
    """No vector has the smaller requests, so this installation says what they should give."""
    case, installed = outcome.case, Installed()
    seen: list[Disagreement] = []

    def disagree(params: Params) -> bool:
        if peer.breakdowns >= MOST_BREAKDOWNS or (expected := installed.ask(case.function, params)).error:
            return False
        got = peer.ask(case.function, params)
        # Another kind of failure would be another fault.
        if got.error != error or _agree(case.function, expected, got):
            return False
        seen.append(Disagreement(params, expected, got))
        return True

    if not disagree(case.params):
        note = "asked again alone, it agrees with this installation"
        return outcome if peer.breakdowns >= MOST_BREAKDOWNS else replace(outcome, note=note)
    shrink(case.params, disagree)
    return replace(outcome, shrunk=seen[-1])
