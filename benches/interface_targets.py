"""The targets of `interfaces.py`: a single value, start-up, and the gain from a second thread."""

import operator
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import samewise as sw
from interface_inputs import Inputs
from timing import Result, race

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from oracle import pipeline as oracle

ONE_VALUE_TARGET = 10
START_UP_TARGET = 1 / 1.5
THREADS_TARGET = 1.7
SINGLE_VALUES = 2_000
COPY_WITH_POLARS = "import sys, polars; polars.read_csv(sys.argv[1], infer_schema=False).write_csv(sys.argv[2])"


def targets(inputs: Inputs, rows: int) -> Iterator[tuple[str, Callable[[str], Result]]]:
    yield "One value through each Pipeline", partial(one_value, inputs)
    for command in ("standardize", "dedupe"):
        yield f"Start-up: {command}, 10 rows", partial(start_up, inputs, command)
    yield "Two threads: standardize", partial(two_threads, sw.standardize, partial(inputs.table, rows), 5)
    yield "Two threads: dedupe", partial(two_threads, clusters, partial(inputs.table, rows // 3), 2)


def one_value(inputs: Inputs, work: str) -> Result:
    columns = inputs.people(SINGLE_VALUES).fill_null("").to_dict(as_series=False)
    pipelines = {name: sw.Pipeline.default(name) for name in columns}
    by_oracle = {name: partial(oracle.run, it.steps) for name, it in pipelines.items()}

    def clean(cleaners: dict[str, Any]) -> list[Any]:
        return [cleaned for name, values in columns.items() for cleaned in map(cleaners[name], values)]

    return race(
        work,
        {"The oracle": partial(clean, by_oracle)},
        partial(clean, pipelines),
        target=ONE_VALUE_TARGET,
        repeats=2,
        agreement=lambda expected, actual: sum(map(operator.eq, expected, actual)) / len(expected),
    )


def start_up(inputs: Inputs, command: str, work: str) -> Result:
    """Agreement is on the number of lines written."""
    environment = {
        **os.environ,
        "PYTHONPATH": str(without_extras(inputs.folder / command)),
        # As after an install, both sides have their bytecode from the second run on.
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(inputs.folder / "bytecode"),
    }
    source, output = inputs.file(10), inputs.folder / "started.csv"

    def run(*arguments: str | Path) -> int:
        subprocess.run([sys.executable, "-S", *arguments, output], env=environment, check=True, capture_output=True)
        return len(output.read_bytes().splitlines())

    return race(
        work,
        {"Polars, a copy": partial(run, "-c", COPY_WITH_POLARS, source)},
        partial(run, "-m", "samewise", command, source, "-o"),
        target=START_UP_TARGET,
        repeats=8,
        agreement=operator.eq,
    )


def without_extras(folder: Path) -> Path:
    """Fill `folder` with links to the installed packages, but for two that PyArrow imports wherever it finds them."""
    packages = {it.name: it for it in Path(pa.__file__).parents[1].iterdir()} | {"samewise": Path(sw.__file__).parent}
    folder.mkdir()
    for name in packages.keys() - {"numpy", "pandas"}:
        (folder / name).symlink_to(packages[name])
    return folder


def two_threads(call: Callable[..., pa.Table], make: Callable[[], pa.Table], repeats: int, work: str) -> Result:
    one, two = (partial(call, make(), threads=threads) for threads in (1, 2))
    return race(work, {"One thread": one}, two, target=THREADS_TARGET, repeats=repeats, agreement=pa.Table.equals)


def clusters(table: pa.Table, threads: int) -> pa.Table:
    return sw.dedupe(table, threads=threads).records
