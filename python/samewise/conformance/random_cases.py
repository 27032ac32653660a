"""Seeded cases that no vector has. What they expect is this installation's answer."""

import random
from collections.abc import Callable, Sequence
from typing import Any

from samewise import alcove
from samewise.conformance.cases import Case, shipped_cases
from samewise.conformance.peers import Installed

Params = dict[str, Any]

# Where implementations tend to part: kinds of space, marks, special casing, other digits. Each has been stable for
# many versions of Unicode, so that a runtime's version is never the cause of a disagreement.
_AWKWARD = (
    " \t\n\r\v\x00\x1f\x85\xa0\u180e\u2003\u200b\u2028\u3000\ufeff"
    ".,-_'/&#@$()+\\\u2010\u2013\u2019\u2212"
    "0019aAzZ\u0301\u0308éñßØłıİſΣﬁ\u212aй李٣８\U0001f600"
)
_HEADER_PARTS = ("", "", " ", "_", "-", ".", "#", "No", "no", " Number", "_id", "ID", "(", ")", ":", "\xa0", "é", "4")
_UNLISTED_HEADERS = ("Case", "Record", "client", "mrn", "Notes", "yes", "number")
_DATE_LAYOUTS = (
    "{m}/{d}/{y}",
    "{d}/{m}/{y}",
    "{y}-{m:02}-{d:02}",
    "{y}{m:02}{d:02}",
    "{m:02}-{d:02}-{y}",
    "{d:02}-{m:02}-{y}",
    "{m}/{d}/{yy:02}",
    "{y}/{m}/{d}",
    "{d}.{m}.{y}",
)
# Few values, so that rows share them and the screens have work to do.
_CELLS = {
    "first_name": ("John", "jane", "Zoë", "Zoe", "Dr. Ana", "J.", "Omar", "Mei", "Baby", ""),
    "last_name": ("Doe", "doe Jr.", "Diaz-Amato", "O'Hara", "Li", "Unknown", ""),
    "date_of_birth": ("03/07/1984", "3/7/1984", "01/01/1990", "02/29/2000", "12/31/1957", "01/01/1900", ""),
    "ssn": ("287-65-4321", "287654321", "512-44-9087", "21-47-3816", "XXX-XX-4321", "123-45-6789", ""),
    "phone_number": ("(202) 555-0147", "1 202 555 0147", "2025550147", "413-555-0190", ""),
    "email_address": ("desk@example.org", "Desk@Example.org ", "mei@example.com", "none"),
    "zip_code": ("20057", "2057", "01060-1234", "99999"),
}


def random_cases(count: int, seed: int = 0, shipped: Sequence[Case] | None = None) -> list[Case]:
    """Return `count` cases, the same ones for the same seed. Most are variations on the `shipped` cases."""
    maker = _Maker(random.Random(seed), shipped_cases() if shipped is None else shipped)
    kinds: list[tuple[str, str, Callable[[], Params], int]] = [
        ("random pipelines", "run_pipeline", maker.default_pipeline, 40),
        ("random steps", "run_pipeline", maker.steps, 40),
        ("random column names", "infer_metadata", maker.column_names, 8),
        ("random date columns", "infer_date_format", maker.date_column, 6),
        ("random tables", "build_standardized_dataset", maker.table, 5),
        ("random key strings", "build_key_strings", maker.keyed_table, 1),
    ]
    installed = Installed()
    cases = []
    for number in range(1, count + 1):
        group, function, make, _ = maker.dice.choices(kinds, [weight for *_, weight in kinds])[0]
        params = make()
        reply = installed.ask(function, params)
        name = f"seed {seed}, case {number}"
        cases.append(Case(group, name, "samewise", "random", function, params, reply.result, reply.error is not None))
    order = [group for group, *_ in kinds]
    return sorted(cases, key=lambda case: order.index(case.group))


def _may_cut_a_character(params: Params) -> bool:
    """What the reference gives for half of a surrogate pair is not known."""
    cuts = any(step["function"] == "substring" for step in params["steps"])
    return cuts and any(ord(char) > 0xFFFF for char in str(params))


class _Maker:
    def __init__(self, dice: random.Random, shipped: Sequence[Case]) -> None:
        self.dice = dice
        self._pipelines = [it.params for it in shipped if it.group in ("worked examples", "default pipelines")]
        self._steps = [it.params for it in shipped if it.group == "steps"]
        self._headers = [it.params["column_names"][0] for it in shipped if it.group == "column names"]

    def default_pipeline(self) -> Params:
        return self._varied(self._pipelines, most=1)

    def steps(self) -> Params:
        return self._varied(self._steps, most=3)

    def column_names(self) -> Params:
        def header() -> str:
            word = self.dice.choice(self.dice.choice([self._headers, _UNLISTED_HEADERS]))
            word = self.dice.choice([str.lower, str.upper, str.title])(word).replace("_", self.dice.choice("_ -."))
            return self.dice.choice(["", *_HEADER_PARTS[:7]]) + word + self.dice.choice(_HEADER_PARTS)

        names = dict.fromkeys(header() for _ in range(self.dice.randint(1, 6)))
        return {"column_names": list(names), "mode": self.dice.choice(["declared_only", "direct"])}

    def date_column(self) -> Params:
        layouts = self.dice.choices(_DATE_LAYOUTS, k=self.dice.randint(1, 3))

        def date() -> str:
            year, month, day = (self.dice.randint(*span) for span in [(1890, 2030), (1, 12), (1, 31)])
            text = self.dice.choice(layouts).format(y=year, yy=year % 100, m=month, d=day)
            return self.dice.choice([text, text, text, text, self._mutated(text), " "])

        return {"values": [date() for _ in range(self.dice.randint(1, 9))]}

    def table(self) -> Params:
        # These three make sure that some built-in key can be built.
        names = [it for it in _CELLS if it in ("first_name", "last_name", "date_of_birth") or self.dice.random() < 0.7]
        rows = [{name: self.dice.choice(_CELLS[name]) for name in names} for _ in range(self.dice.randint(1, 16))]
        metadata = alcove.infer_metadata(names)
        terms = alcove.get_default_linkage_terms(None, metadata) | {"deduplicate": self.dice.random() < 0.5}
        return {"rows": rows, "metadata": metadata, "terms": terms}

    def keyed_table(self) -> Params:
        return self.table() | {"is_receiver": self.dice.random() < 0.5}

    def _varied(self, vectors: list[Params], most: int) -> Params:
        """Chain the steps of up to `most` vectors, over a changed copy of the first one's input."""
        while True:
            chosen = self.dice.choices(vectors, k=self.dice.randint(1, most))
            steps = [step for vector in chosen for step in vector["steps"]]
            params = {"steps": steps, "inputs": [self._mutated(chosen[0]["inputs"][0])]}
            if not _may_cut_a_character(params):
                return params

    def _mutated(self, text: str) -> str:
        for _ in range(self.dice.randint(1, 3)):
            at = self.dice.randint(0, len(text))
            added = self.dice.choice(["", self.dice.choice(_AWKWARD), self.dice.choice(text or _AWKWARD)])
            text = text[:at] + added + text[at + self.dice.randint(0, 1) :]
        return text
