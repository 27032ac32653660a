"""Listening to all that samewise says, for the markers of `planted`."""

import traceback
import warnings
from pathlib import Path

from click.testing import CliRunner
from planted import MARKER
from samewise.cli import main


class Witness:
    """Collects all that samewise says, as opposed to the results that it is asked for."""

    def __init__(self):
        self.heard = []

    def hear(self, about, text):
        self.heard.append((about, text))

    def call(self, about, function, *arguments, **options):
        """Return the result, or `None` after an error."""
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            try:
                return function(*arguments, **options)
            except Exception as error:
                self.hear(about, f"{error!r}\n{''.join(traceback.format_exception(error))}")
                return None
            finally:
                self.hear(about, "\n".join(str(it.message) for it in warned))

    def show(self, about, function, *arguments, **options):
        """As `call`, for a result that prints as a summary."""
        result = self.call(about, function, *arguments, **options)
        self.hear(about, f"{result} {result!r} {getattr(result, 'summary', '')} {getattr(result, 'findings', '')}")
        return result

    def command(self, line, **words):
        arguments = [word.format(**words) for word in line.split()]
        with warnings.catch_warnings():
            done = CliRunner().invoke(main, arguments, catch_exceptions=False)
        self.hear(" ".join(arguments), done.output)
        for page in Path().glob("said.*"):
            self.hear(" ".join(arguments), page.read_text(encoding="utf-8"))
            page.unlink()
        return done

    def leaks(self):
        return [
            f"{about}: {text[max(found.start() - 120, 0) : found.end() + 60]!r}"
            for about, text in self.heard
            if (found := MARKER.search(text))
        ]
