"""How names in other scripts are normalized and romanized, for prepare/fold and lexicon/readings.rs."""

import bz2
import math
import re
import struct
import unicodedata
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from functools import cache

import ducer

from . import name_sources as source
from .latin_names import genders_differ
from .sources import debian

MOST_READINGS = 6
# A Western name in kana, Hangul or Han is kept only if at least this share of Americans have it.
COMMON = 1e-5
HAN, KANA, HANGUL = "[一-鿿々]", "[ぁ-ゖー]", "[가-힣]"
ARABIC_PARTICLES = {"بن": ["BIN", "BEN"], "بنت": ["BINT"], "ابن": ["IBN"], "ابو": ["ABU", "ABOU"], "ال": ["AL", "EL"]}
KOREAN_COMPOUND_SURNAMES = ["남궁", "황보", "제갈", "사공", "선우", "서문", "독고"]
# The spellings in use for the parts of a syllable in Korean surnames.
KOREAN_JAMO = {
    "CHOSEONG": {
        "KIYEOK": "K|G", "NIEUN": "N|R", "TIKEUT": "D|T", "RIEUL": "R|L|", "MIEUM": "M", "PIEUP": "B|P", "SIOS": "SH?",
        "IEUNG": "|(?:L|RH?|Y)(?=I|EE)", "CIEUC": "J|CH", "CHIEUCH": "CH", "THIEUTH": "T", "PHIEUPH": "P", "HIEUH": "H",
    },
    "JUNGSEONG": {
        "A": "AH?|AR(?=K)", "AE": "AE|AI", "YA": "YA", "EO": "EO|UH?|O", "E": "E", "YEO": "YEO|YU|YO|YOU", "YE": "YE",
        "O": "OH?", "WA": "WA", "OE": "OI|OE", "YO": "YO", "U": "U|W?OO", "WEO": "WO", "WI": "WI", "YU": "YU|YOO|YOU",
        "EU": "EU|U", "I": "I|EE$",
    },
    "JONGSEONG": {"KIYEOK": "K", "NIEUN": "N", "RIEUL": "L", "MIEUM": "M", "PIEUP": "P", "IEUNG": "NG"},
}  # fmt: skip
# Letters that writers use for one another, Japanese forms of Han that Unihan does not link, and their plain forms.
SAME_LETTERS = {
    **dict(zip("أإآٱىیةۃہکЁ", "ااااييهههكЕ", strict=True)),
    **dict(zip("髙﨑嵜邊邉辺澤沢濱浜廣広齋斎", "高崎崎边边边泽泽滨滨广广斋斋", strict=True)),
    **dict(zip("櫻桜恵徳榮栄龍竜", "樱樱惠德荣荣龙龙", strict=True)),
}
# Characters that are read otherwise as a surname than as a word.
SURNAME_READINGS = {
    "曾": "ZENG", "单": "SHAN", "解": "XIE", "仇": "QIU", "区": "OU", "查": "ZHA", "朴": "PIAO", "乐": "YUE",
    "翟": "ZHAI", "缪": "MIAO", "沈": "SHEN", "覃": "QIN", "盖": "GE", "尉迟": "YUCHI", "长孙": "ZHANGSUN",
}  # fmt: skip
# Spellings of one sound, or of sounds that scripts confuse, in the order that they are replaced.
SOUNDS = [
    ("X", "KS"), ("PH", "F"), ("TH|DH", "T"), ("D?ZH|DJ|DZ|GH", "G"), ("S?T?S?CH|SH|TS|TZ", "S"), ("KH", "H"),
    ("C(?=[EIY])", "S"), ("[CQGJ]", "K"), ("Z", "S"), ("D", "T"), ("P", "B"), ("[VW]", "F"),
]  # fmt: skip

Support = dict[str, Counter[str]]


def build() -> None:
    folds = sorted((ord(a), ord(b) if b else 0) for a, b in _folds().items())
    (source.NAMES / "script_folds.bin").write_bytes(b"".join(struct.pack("<II", *fold) for fold in folds))
    words, chinese, korean, kanji = _wikidata_support()
    japanese = _japanese_readings(kanji)
    native_kana = {kana for table in japanese.values() for readings in table.values() for kana in readings}
    tables = {
        **japanese,
        "c": {name: _chinese_surname(name, found) for name, found in chinese.items()},
        "k": {name: _korean_surname(name, korean[name]) for name in [*korean, *KOREAN_COMPOUND_SURNAMES]},
        "w": {word: _word(word, found) for word, found in words.items() if word not in native_kana},
    }
    lines = sorted(
        f"{kind}{name}\t{'|'.join(readings[:MOST_READINGS])}\n".encode()
        for kind, table in tables.items()
        for name, readings in table.items()
        if any(readings) or kind in "ck"
    )
    ducer.Set.build(source.NAMES / "readings.fst", lines)
    print(f"readings.fst: {len(lines):,} entries")


@cache
def _folds() -> dict[str, str]:
    """What `push_script` does to a character after NFKC and upper-casing."""
    folds = {chr(code): chr(code - 0x60) for code in range(ord("ァ"), ord("ヶ") + 1)}
    with bz2.open(debian("unicode-data") / "usr/share/unicode/Unihan_Variants.txt.bz2", "rt", encoding="utf-8") as file:
        for code, simplified in re.findall(r"^U\+(\w+)\tkSimplifiedVariant\tU\+(\w+)", file.read(), re.MULTILINE):
            # Some simplified forms are too new for any font or transliteration.
            if re.fullmatch(HAN, chr(int(simplified, 16))):
                folds[chr(int(code, 16))] = chr(int(simplified, 16))
    for code in [*range(0xC0, 0x250), *range(0x370, 0x400), *range(0x1E00, 0x2000)]:
        folds[chr(code)] = unicodedata.normalize("NFD", chr(code))[0]
    folds |= SAME_LETTERS | {"ـ": ""}
    return {a: folds.get(b, b) for a, b in folds.items() if a != b}


def _normalize(name: str) -> str:
    characters = unicodedata.normalize("NFKC", name).upper()
    return "".join(_folds().get(c, c) for c in characters if unicodedata.category(c)[0] == "L")


def _wikidata_support() -> tuple[Support, Support, Support, Support]:
    """How well each reading is attested: for any word, Chinese surnames, Korean surnames, and (as kana) kanji."""
    words, chinese, korean, kanji = (defaultdict(Counter) for _ in range(4))
    for group in source.wikidata_groups():
        latin = source.latin_names(group)
        # A name among many in its group is less surely the one that is meant.
        votes = dict.fromkeys(latin, 1 / math.sqrt(len(latin) or 1))
        own = {_normalize(name) for name in group if not source.LATIN_NAME.fullmatch(name)}
        hiragana = [name for name in group if re.fullmatch(f"{KANA}+", name)]
        is_surname = any(name.endswith(("姓", "씨")) for name in own)
        for name in own:
            if re.fullmatch(f"{HAN}{{1,2}}姓", name):
                chinese[name[:-1]].update(votes)
            elif is_surname and re.fullmatch(f"{HANGUL}{{1,2}}", name) and not name.endswith("씨"):
                korean[name].update({reading: vote * (1 + 9 * (f"{name}씨" in own)) for reading, vote in votes.items()})
            elif hiragana and re.fullmatch(f"{HAN}+", name):
                kanji[name].update(hiragana)
            elif not is_surname and len(name) > 1:
                words[name].update(votes)
    return words, chinese, korean, kanji


def _japanese_readings(attested: Support) -> dict[str, dict[str, list[str]]]:
    """Kana readings of family ("f") and given ("g") names."""
    path = debian("mecab-naist-jdic-eucjp") / "usr/share/mecab/dic/naist-jdic-eucjp/naist-jdic.csv"
    costs: dict[str, dict[str, dict[str, int]]] = {"姓": defaultdict(dict), "名": defaultdict(dict)}
    for line in path.read_text(encoding="euc_jp", errors="replace").splitlines():
        row = line.split(",")
        if row[6] == "人名" and row[7] in costs and re.search(HAN, row[0]):
            known, kana = costs[row[7]][_normalize(row[0])], _normalize(row[11])
            known[kana] = min(int(row[3]), known.get(kana, int(row[3])))
    tables = {
        kind: {
            name: sorted(known, key=lambda kana: (kana not in attested.get(name, ()), known[kana], kana))
            for name, known in costs[tag].items()
        }
        for kind, tag in (("f", "姓"), ("g", "名"))
    }
    unlisted = {name: sorted(found) for name, found in attested.items() if len(name) > 1}
    return tables | {
        "j": {name: found for name, found in unlisted.items() if not any(name in t for t in tables.values())}
    }


def _share(name: str) -> float:
    return source.given_shares().get(name, 0) + source.family_shares().get(name, 0)


def _ranked(found: Counter[str]) -> list[str]:
    return sorted(found, key=lambda name: (-round(found[name] * math.log2(2 + _share(name) * 1e7), 6), name))


def _consonants(name: str, silent: str) -> str:
    for spelling, sound in SOUNDS:
        name = re.sub(spelling, sound, name)
    return re.sub(f"[AEIOUY{silent}]", "", re.sub(r"(.)\1+", r"\1", name))


def _chinese_surname(name: str, found: Counter[str]) -> list[str]:
    pinyin = SURNAME_READINGS.get(name, source.letters(name))
    return [pinyin, *(reading for reading in _ranked(found) if reading != pinyin and _share(reading))][:5]


def _korean_surname(name: str, found: Counter[str]) -> list[str]:
    # A group also holds the Chinese and Vietnamese readings of the surname's character, which sound otherwise.
    jamo = [unicodedata.name(part).split()[1:] for part in unicodedata.normalize("NFD", name)]
    pattern = re.compile("".join(f"(?:{KOREAN_JAMO[place].get(letter, '-')})" for place, letter in jamo))
    spellings = [spelling for spelling in {*found, *source.family_shares()} if pattern.fullmatch(spelling)]
    return sorted(spellings, key=lambda it: (-_share(it) * (found[it] + 0.01), it not in found, it))


def _word(word: str, found: Counter[str]) -> list[str]:
    """The readings of a word, likeliest first. An empty one stands for the letter-by-letter romanization."""
    if re.fullmatch("[ء-ۓ]+", word):
        return _arabic_word(word, found)
    if re.fullmatch("[Ѐ-ӿ]+|[Α-Ω]+", word):
        return _alphabetic_word(word, found)
    literal, western = source.letters(word), _western_names(found)
    if re.fullmatch(f"{HANGUL}+", word) and literal in found:
        return ["", *(name for name in _ranked(found) if name != literal and _resemble(name, literal))]
    if re.fullmatch(f"{HANGUL}+|{HAN}+", word):
        return ["", *western]
    if re.fullmatch(f"{KANA}+", word):
        return ["", *western] if literal in found else western
    return []


def _western_names(found: Counter[str]) -> list[str]:
    scores = {name: votes * math.sqrt(_share(name)) for name, votes in found.items() if _share(name) >= COMMON}
    ranked = sorted(scores, key=lambda name: (-scores[name], name))
    return [name for name in ranked[:3] if name[0] == ranked[0][0] and scores[name] >= scores[ranked[0]] / 5]


def _resemble(a: str, b: str) -> bool:
    a, b = (re.sub("[JY]", "I", name).replace("X", "KS").replace("W", "V") for name in (a, b))
    return SequenceMatcher(None, a, b).ratio() >= 0.75


def _arabic_word(word: str, found: Counter[str]) -> list[str]:
    # Waw is a vowel as often as not, and a final ha is often silent.
    def sound(name: str) -> str:
        return _consonants(re.sub("W|H$", "", name), "")

    if word in ARABIC_PARTICLES:
        return ARABIC_PARTICLES[word]
    # A first E is a Hebrew, Kurdish or Turkish cognate more often than an Arabic name.
    votes = Counter({name: votes / (4 if name[0] == "E" else 1) for name, votes in found.items()})
    readings = [name for name in _ranked(votes) if sound(name) == sound(source.letters(word))]
    return [name for name in readings if not genders_differ(name, readings[0])]


def _alphabetic_word(word: str, found: Counter[str]) -> list[str]:
    literal = source.letters(word)
    sounds = {
        name: votes
        for name, votes in found.items()
        if _consonants(name if "ZH" in literal else name.replace("J", "Y"), "H") == _consonants(literal, "H")
        and name.endswith("A") == literal.endswith("A")
        and name != literal
        and not genders_differ(name, literal)
    }
    alike = [name for name in _ranked(Counter(sounds)) if _resemble(name, literal)]
    # Nobody spells Джон as Dzhon. Greek is always read by its rules, which `letters` does not follow.
    is_foreign = literal not in found and not _share(literal) and not re.match("[Α-Ω]", word)
    western = _western_names(Counter(sounds))
    return list(dict.fromkeys([*western, "", *alike] if is_foreign else ["", *alike, *western[:1]]))
