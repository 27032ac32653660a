"""The legal forms of businesses, from rigour."""

import json
import re
import unicodedata

from .sources import DATA, pypi

# Its other kinds, such as foundations, banks and schools, are part of what an organization is called.
BUSINESSES = {"JSC", "LLC", "LP", "LLP", "GP"}
# Anything shorter is too often a word or a firm's initials. company_words.txt lists the short forms that are safe.
MIN_LETTERS = 4
# A form that is spelled out at this length means the same at the start of a name.
LEADING_LETTERS = 15


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.replace(".", "").casefold())


def _is_distinctive(spelling: str, display: str) -> bool:
    words = _words(spelling)
    # Stacked forms, such as GmbH & Co. KG, are taken off one at a time.
    is_stacked = "&" in spelling or (len(words) > 1 and not {display.casefold(), "ltd", "co"}.isdisjoint(words))
    letters = len("".join(words))
    return not is_stacked and letters >= (MIN_LETTERS if spelling.isascii() else MIN_LETTERS - 1)


def build() -> None:
    source = pypi("rigour", "2.6.1", sdist=True) / "rust/data/names/org_types.json"
    forms = json.loads(source.read_text(encoding="utf-8"))
    sections: dict[str, dict[str, dict[str, None]]] = {"legal leads": {}, "legal": {}}
    for form in forms["types"] if isinstance(forms, dict) else forms:
        display = form.get("compare") or form.get("display")
        if form.get("generic") not in BUSINESSES or not display or len(_words(form.get("display") or display)) > 1:
            continue
        plain = unicodedata.normalize("NFKD", "".join(_words(display)))
        standard = plain.encode("ascii", "ignore").decode().upper()
        if len(standard) < len("".join(_words(display))):
            standard = form["generic"]
        for spelling in [form.get("display") or display, *form["aliases"]]:
            if _is_distinctive(spelling, standard):
                section = sections["legal leads" if len(spelling) >= LEADING_LETTERS else "legal"]
                section.setdefault(standard, {})[re.sub(r"[,:]", "", spelling).lower()] = None
    lines = ["# Derived from rigour by scripts/reference_data/legal_forms.py."]
    for heading, section in sections.items():
        lines.append(f"[{heading}]")
        lines += [f"{standard}= {', '.join(spellings)}" for standard, spellings in sorted(section.items())]
    (DATA / "legal_forms.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
