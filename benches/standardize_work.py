"""The work that the standardization benchmark times, and its targets.

Each side starts from its native form of the same cells, and builds its pipelines or its query inside the timed call.
"""

import compileall
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import baseline
import people
import polars as pl
import pyarrow as pa
import samewise as sw
import timing
from timing import Call, Result
from words import is_non_ascii

# How many times as fast as the peer each kind of work must be.
ALL_TYPES_TARGET = 10
ONE_TYPE_TARGET = 4
NON_ASCII_TARGET = 5
SCREENS_TARGET = 6
COMMAND_TARGET = 3
AUTHORED_TARGET = 1 / 1.1  # the peer here is our own default pipeline
FINDINGS_TARGET = 1 / 1.15
AUDIT_TARGET = 1 / 2

NAMES = ["first_name", "last_name"]
MOSTLY_NON_ASCII = 0.9

# Placeholders that an agency might add, for each type whose default pipeline has a list.
OWN_PLACEHOLDERS = {
    "ssn": ["123121234", "121212121"],
    "first_name": ["N A", "CLIENT", "DECLINED"],
    "last_name": ["N A", "CLIENT", "DECLINED"],
    "date_of_birth": ["19111111", "19700101"],
    "street_name": ["HOMELESS", "NA", "GENERAL DELIVERY"],
    "unit": ["HOMELESS", "0"],
    "city": ["HOMELESS", "NA"],
    "zip_code": ["11111", "12345"],
}


class Bench:
    """One generated input, and the races run on it."""

    def __init__(self, rows: int, threads: int, repeats: int) -> None:
        self.threads = threads
        self.repeats = repeats
        self.peer = baseline.load()
        self.table, self.frame = both_forms(people.generate(rows))
        self.whole_frame_winner: str | None = None

    def describe_input(self) -> None:
        """Print what each column holds, as measured."""
        widths = [13, 9, 16, 6, 9, 10]
        timing.print_header(["Column", "Distinct", "Distinct cleaned", "Blank", "Not ASCII", "Mean bytes"], widths)
        for raw, cleaned in zip(self.frame, self.clean_with_peer(self.frame, "streaming"), strict=True):
            filled = raw.filter(raw.str.strip_chars() != "")
            counts = [f"{filled.n_unique():,}", f"{cleaned.drop_nulls().n_unique():,}"]
            shares = [f"{1 - len(filled) / len(raw):.1%}", f"{is_non_ascii(filled).mean() or 0:.1%}"]
            timing.print_row([raw.name, *counts, *shares, f"{filled.str.len_bytes().mean() or 0:.1f}"], widths)

    def run(self, name: str) -> Iterator[Result]:
        """Run one group of races, or the race for one type."""
        match name:
            case "all":
                yield self.pipelines("All default pipelines, in memory", self.table, self.frame, ALL_TYPES_TARGET)
            case "types":
                yield from map(self.one_type, self.frame.columns)
            case "non-ascii":
                yield self.non_ascii_names()
            case "screens":
                yield self.screens("PyArrow", self.table)
                yield self.screens("Polars", self.frame)
            case "findings":
                yield self.findings()
            case "audit":
                yield self.audit()
            case "command":
                yield self.command()
            case "authored":
                yield self.authored()
            case _:
                yield self.one_type(name)

    def one_type(self, name: str) -> Result:
        return self.pipelines(f"`{name}` alone", self.table.select([name]), self.frame.select(name), ONE_TYPE_TARGET)

    def non_ascii_names(self) -> Result:
        table, frame = both_forms(people.generate(len(self.frame), non_ascii=MOSTLY_NON_ASCII).select(NAMES))
        share = is_non_ascii(pl.concat(frame.get_columns())).mean() or 0
        return self.pipelines(f"First and last names, {share:.0%} not ASCII", table, frame, NON_ASCII_TARGET)

    def pipelines(self, work: str, table: pa.Table, frame: pl.DataFrame, target: float) -> Result:
        return self.against_peer(work, frame, partial(self.clean_with_defaults, table), target)

    def screens(self, kind: str, data: pa.Table | pl.DataFrame) -> Result:
        ours = partial(sw.standardize, data, threads=self.threads)
        return self.against_peer(f"`standardize` with screens, {kind}", self.frame, ours, SCREENS_TARGET)

    def findings(self) -> Result:
        ours = partial(sw.standardize, self.table, threads=self.threads)

        def without_findings() -> Any:
            with (
                patch("samewise.standardization.fields.watches_for", return_value=[]),
                patch("samewise.standardization.plan.field_findings", return_value=[]),
                patch("samewise.standardization.plan.untyped_findings", return_value=[]),
            ):
                return ours()

        peers = {"Without them": without_findings}
        work = "`standardize` with its findings"
        return timing.race(work, peers, ours, target=FINDINGS_TARGET, repeats=self.repeats, agreement=agreement)

    def audit(self) -> Result:
        def same_counts(result: sw.Result, audit: Any) -> float:
            return fmean(a.kept == b.kept for a, b in zip(result.summary.fields, audit.fields, strict=True))

        plan = partial(sw.plan, self.table, threads=self.threads)
        peers = {"Our `standardize`": lambda: plan().run(self.table)}
        ours = lambda: plan().audit(self.table)  # noqa: E731
        return timing.race("`audit`", peers, ours, target=AUDIT_TARGET, repeats=self.repeats, agreement=same_counts)

    def command(self) -> Result:
        script = shutil.which("samewise", path=Path(sys.executable).parent)
        if script is None:
            sys.exit(f"There is no samewise command beside {sys.executable}. Install the package there first.")
        # As installing a wheel does, and did for the peer. A checkout may have no bytecode.
        compileall.compile_dir(Path(sw.__file__).parent, quiet=2)
        with tempfile.TemporaryDirectory() as folder:
            source, theirs, ours = (Path(folder, name) for name in ["people.csv", "peer.csv", "ours.csv"])
            self.frame.write_csv(source)
            peer_command = [sys.executable, baseline.__file__, source, theirs]
            our_command = [script, "standardize", source, "-o", ours, "--threads", str(self.threads)]
            return timing.race(
                "The command, CSV to CSV",
                {f"Polars, {engine}": partial(execute, [*peer_command, engine], theirs) for engine in baseline.ENGINES},
                partial(execute, our_command, ours),
                target=COMMAND_TARGET,
                repeats=self.repeats,
                agreement=lambda *paths: agreement(*(pl.read_csv(path, infer_schema=False) for path in paths)),
            )

    def authored(self) -> Result:
        table = self.table.select(list(OWN_PLACEHOLDERS))
        edited = {name: edit_lists(sw.Pipeline.default(name).steps, added) for name, added in OWN_PLACEHOLDERS.items()}

        def ours() -> dict[str, Any]:
            return {name: sw.Pipeline(steps).apply(table[name], threads=self.threads) for name, steps in edited.items()}

        return timing.race(
            f"{len(edited)} authored pipelines, lists edited",
            {"Our defaults": partial(self.clean_with_defaults, table)},
            ours,
            target=AUTHORED_TARGET,
            repeats=self.repeats * 4,  # the margin is narrow enough for noise to decide it, and the runs are short
            agreement=agreement,
        )

    def against_peer(self, work: str, frame: pl.DataFrame, ours: Call, target: float) -> Result:
        peers = {f"Polars, {engine}": partial(self.clean_with_peer, frame, engine) for engine in baseline.ENGINES}
        # Three races give the peer the whole frame, its longest job. The first settles which engine is better.
        if frame is self.frame and self.whole_frame_winner:
            peers = {self.whole_frame_winner: peers[self.whole_frame_winner]}
        result = timing.race(work, peers, ours, target=target, repeats=self.repeats, agreement=agreement)
        if frame is self.frame:
            self.whole_frame_winner = result.variant
        return result

    def clean_with_peer(self, frame: pl.DataFrame, engine: str) -> pl.DataFrame:
        return self.peer.standardize(frame.lazy()).collect(engine=engine)

    def clean_with_defaults(self, table: pa.Table) -> dict[str, Any]:
        return {name: sw.Pipeline.default(name).apply(table[name], threads=self.threads) for name in table.column_names}


def both_forms(generated: pl.DataFrame) -> tuple[pa.Table, pl.DataFrame]:
    """Lay the cells out in row order, as reading a file would. The generator leaves them scattered in memory."""
    schema = pa.schema([(name, pa.string()) for name in generated.columns])
    table = generated.to_arrow().cast(schema).combine_chunks()
    return table, pl.DataFrame(table)


def edit_lists(steps: Sequence[Mapping[str, Any]], added: list[str]) -> list[Mapping[str, Any]]:
    """Take the first entry off each `null_if` list, and put `added` on it."""
    return [
        {**step, "params": {"values": [*step["params"]["values"][1:], *added]}}
        if step["function"] == "null_if" and "values" in step["params"]
        else step
        for step in steps
    ]


def execute(command: Sequence[str | Path], output: Path) -> Path:
    """Run a command that writes `output`. A failure ends the benchmark, since its time would mean nothing."""
    output.unlink(missing_ok=True)
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode:
        sys.exit(f"{' '.join(map(str, command))} exited with {finished.returncode}:\n{finished.stderr}")
    return output


def agreement(expected: Any, actual: Any) -> float:
    """Return the share of the cells of `expected` that `actual` has too. Two missing values agree."""
    theirs, ours = pl.DataFrame(expected), pl.DataFrame(actual)
    same = sum(column.eq_missing(ours[column.name]).sum() for column in theirs)
    return same / (theirs.height * theirs.width)
