"""Comparing two fingerprints on the types that both have."""

from dataclasses import dataclass
from itertools import product, zip_longest

from samewise.exchange.canonical import Form, form_of
from samewise.exchange.codes import code_of
from samewise.exchange.fingerprint import UNSETTLED, Fingerprint
from samewise.exchange.terms import restricted
from samewise.standardization.builtin_terms import all_terms
from samewise.standardization.defaults import default_steps
from samewise.standardization.terms import keys_of
from samewise.wording import counted, printable, text_table


@dataclass(frozen=True, repr=False)
class Agreement:
    """Whether two parties clean alike. It is true if they share a type, and every type that they share has one code.

    Attributes:
        differences: For each shared type that does not agree, the first step that differs, as far as that is known.
        keys: The names of the linkage keys that both have the fields for, in cascade order.
    """

    ours: Fingerprint
    theirs: Fingerprint
    differences: dict[str, str]
    keys: list[str]

    @property
    def shared(self) -> list[str]:
        """The types that both have."""
        return [kind for kind in self.ours.codes if kind in self.theirs.codes]

    @property
    def code(self) -> str | None:
        """If they agree, the code of the shared types together, which both parties see."""
        return Fingerprint({kind: self.ours.codes[kind] for kind in self.shared}).code if self else None

    def __bool__(self) -> bool:
        return bool(self.shared) and not self.differences

    def __repr__(self) -> str:
        rows = [
            [kind, *(side.codes.get(kind, "") or "-" for side in (self.ours, self.theirs)), self._verdict(kind)]
            for kind in {**self.ours.codes, **self.theirs.codes}
        ]
        lines = [text_table(["type", "yours", "partner's", ""], rows), ""]
        if self:
            lines.append(f"You agree on {counted(len(self.shared), 'type')}: {self.code}.")
        lines += [printable(f"{kind}: {difference}.") for kind, difference in self.differences.items()]
        lines.append(f"Both can build {counted(len(self.keys), 'linkage key')}{':' if self.keys else '.'}")
        return "\n".join([*lines, *(f"  {printable(name)}" for name in self.keys)])

    def _verdict(self, kind: str) -> str:
        if kind not in self.shared:
            return "only yours" if kind in self.ours.codes else "only the partner's"
        if None in (self.ours.codes[kind], self.theirs.codes[kind]):
            return "UNSETTLED"
        return "DIFFERENT" if kind in self.differences else "same"


def agreement_of(ours: Fingerprint, theirs: Fingerprint) -> Agreement:
    differences = {
        kind: _difference(kind, ours, theirs)
        for kind, code in ours.codes.items()
        if kind in theirs.codes and (code is None or code != theirs.codes[kind])
    }
    return Agreement(ours, theirs, differences, _keys_of_both(ours, theirs))


def _keys_of_both(ours: Fingerprint, theirs: Fingerprint) -> list[str]:
    known = [side._terms for side in (ours, theirs) if side._terms] or [all_terms()]
    names = [[key["name"] for key in keys_of(restricted(terms, ours.types & theirs.types))] for terms in known]
    return [name for name in names[0] if name in names[-1]]


def _difference(kind: str, ours: Fingerprint, theirs: Fingerprint) -> str:
    if None in (ours.codes[kind], theirs.codes[kind]):
        return UNSETTLED
    mine, other = _forms(ours, kind), _forms(theirs, kind)
    if not mine or not other:
        return "the steps differ; to see where, compare the two configs"
    # A lone field is held against every field of its type.
    pairs = product(mine, other) if 1 in (len(mine), len(other)) else zip(mine, other, strict=False)
    for left, right in pairs:
        for steps in zip_longest(left, right, fillvalue="no further step"):
            if steps[0] != steps[1]:
                return f"yours has {steps[0]}, where the partner's has {steps[1]}"
    return f"you have {counted(len(mine), 'such field')}, the partner has {len(other)}, and not all are cleaned alike"


def _forms(fingerprint: Fingerprint, kind: str) -> list[Form]:
    """A file holds no steps, but the code of a default pipeline gives them away."""
    default = form_of(kind, default_steps(kind))
    return fingerprint._forms.get(kind) or ([default] if fingerprint.codes[kind] == code_of(kind, default) else [])
