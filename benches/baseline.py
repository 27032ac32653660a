"""Load the Polars baseline, which is kept outside the repository. As a script, clean a CSV file with it.

    python benches/baseline.py IN OUT ENGINE

The script's start-up is timed, so it imports nothing that a Polars user would not.
"""

import importlib.util
import sys
from pathlib import Path
from types import ModuleType

SOURCE = Path("../shared/peers/polars_peer.py")  # from the root of the repository
PATH = (Path(__file__).resolve().parent.parent / SOURCE).resolve()
ENGINES = ("streaming", "in-memory")


def load() -> ModuleType:
    """Import the baseline from where it lies. Its `standardize` takes and returns a lazy frame."""
    spec = importlib.util.spec_from_file_location(PATH.stem, PATH)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def clean_csv(source: str, output: str, engine: str) -> None:
    import polars as pl  # late, so that importing this module leaves the thread count open

    cleaned = load().standardize(pl.scan_csv(source, infer_schema=False))
    if engine == "streaming":
        cleaned.sink_csv(output, engine=engine)
    else:
        cleaned.collect(engine=engine).write_csv(output)


if __name__ == "__main__":
    clean_csv(*sys.argv[1:])
