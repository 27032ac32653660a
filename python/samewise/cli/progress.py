"""A progress bar, shown only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from samewise.io.source import Progress


@contextmanager
def progress_bar(*stages: str) -> Iterator[Callable[[str], Progress | None]]:
    """Yield a function that starts one of `stages` and returns the callback for its fraction done."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(total=len(stages), leave=False, bar_format="{desc:9} {percentage:3.0f}%|{bar}| {elapsed}") as bar:

        def start(stage: str) -> Progress:
            bar.set_description_str(stage)

            def advance(done: float) -> None:
                bar.update(stages.index(stage) + done - bar.n)

            return advance

        yield start
