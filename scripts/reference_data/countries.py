"""The names of countries in the supported locales, and their three-letter codes, from CLDR."""

from xml.etree import ElementTree

from .sources import DATA, debian

LOCALES = "en fr de it es pt pt_PT el ga tr af nl da no sv fi ar ja zh zh_Hant ru ko"
# Groups of countries, and codes for testing or for an unknown region.
NOT_COUNTRIES = {"EU", "EZ", "UN", "QO", "XA", "XB", "ZZ"}


def build() -> None:
    common = debian("unicode-cldr-core") / "usr/share/unicode/cldr/common"
    names: dict[str, dict[str, None]] = {}
    for locale in LOCALES.split():
        for territory in ElementTree.parse(common / "main" / f"{locale}.xml").iterfind(".//territories/territory"):
            code, name = territory.attrib["type"], (territory.text or "").replace(",", "")
            if code.isalpha() and code not in NOT_COUNTRIES and any(c.isalpha() for c in name):
                names.setdefault(code, {})[name] = None
    for codes in ElementTree.parse(common / "supplemental/supplementalData.xml").iter("territoryCodes"):
        if codes.attrib["type"] in names and "alpha3" in codes.attrib:
            names[codes.attrib["type"]][codes.attrib["alpha3"]] = None
    lines = ["# Derived from CLDR by scripts/reference_data/countries.py."]
    lines += [f"{code}: {', '.join(spellings)}" for code, spellings in sorted(names.items())]
    (DATA / "countries.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
