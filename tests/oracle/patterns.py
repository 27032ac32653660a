r"""RE2 patterns and replacement templates, run on the `regex` module.

Classes, assertions and flags are all spelled out, so that little is left to the engine but sequence, choice and
repetition. Outside the subset:

- Invalid patterns, which may be accepted.
- Repetition of a group that can match nothing, such as `(a*)*` or `(|a)+`. A backtracking engine and RE2 leave such
  a loop at different points, so matches and groups can differ.
- Case folding of characters that Python's Unicode tables lack.
"""

import functools
import re
from collections import defaultdict

import regex

PERL_CLASSES = {"d": "0-9", "s": r"\t\n\f\r ", "w": "0-9A-Za-z_"}
POSIX_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "ascii": r"\x00-\x7f",
    "blank": r"\t ",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": r"\x21-\x7e",
    "lower": "a-z",
    "print": r"\x20-\x7e",
    "punct": r"\x21-\x2f\x3a-\x40\x5b-\x60\x7b-\x7e",
    "space": r"\t-\r ",
    "upper": "A-Z",
    "word": "0-9A-Za-z_",
    "xdigit": "0-9A-Fa-f",
}
CONTROLS = {"a": "\a", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}

_WORD = "[0-9A-Za-z_]"
_EDGE = f"(?<={_WORD})(?!{_WORD})|(?<!{_WORD})(?={_WORD})"
ASSERTIONS = {r"\A": r"(?:\A)", r"\z": r"(?:\Z)", r"\b": f"(?:{_EDGE})", r"\B": f"(?!{_EDGE})"}

CHAR = r"(?:\\x\{\w+\}|\\x\w\w|\\[0-7]{1,3}|\\.|.)"
NAMED_CLASS = r"\\[dDsSwW]|\\[pP](?:\{\^?\w+\}|\w)"
CLASS_ITEM = re.compile(rf"(?P<named>{NAMED_CLASS}|\[:\^?\w+:\])|(?P<low>{CHAR})(?:-(?P<high>{CHAR}))?", re.DOTALL)
TOKEN = re.compile(
    rf"""
      \\Q (?P<quoted> .*? ) (?: \\E | \Z )
    | \[ (?P<negated> \^? ) (?P<items> \]? (?: \[:\^?\w+:\] | \\. | [^\]] )* ) \]
    | (?P<named> {NAMED_CLASS} )
    | (?P<assertion> \\[AzbB] )
    | \(\? (?P<on> [imsU]* ) -? (?P<off> [imsU]* ) (?P<scope> [:)] )
    | (?P<capture> \( ) (?: \?P?< (?P<name> \w+ ) > )?
    | (?P<repeat> [*+?] | \{{ (?:0|[1-9][0-9]*) (?: , (?:0|[1-9][0-9]*)? )? \}} ) (?P<lazy> \?? )
    | (?P<operator> [)|.^$] )
    | (?P<char> {CHAR} )
    """,
    re.VERBOSE | re.DOTALL,
)
REFERENCE = re.compile(r"\$(?:(?P<symbol>[$&`'])|(?P<digits>[1-9][0-9]*)|<(?P<name>[^> ]*)(?P<end>.?))")


@functools.cache
def case_groups():
    """The sets of characters that simple case folding makes equal."""
    groups = defaultdict(str)
    for char in map(chr, range(0x20000)):
        groups[next(form for form in (char.casefold(), char.lower(), char) if len(form) == 1)] += char
    return [group for group in groups.values() if len(group) > 1]


def spell(char):
    return rf"\U{ord(char):08x}"


def unescape(token):
    if len(token) == 1:
        return token
    if token[1] == "x":
        return chr(int(token[2:].strip("{}"), 16))
    if token[1] in "01234567":
        return chr(int(token[1:], 8))
    return CONTROLS.get(token[1], token[1])


@functools.cache
def one_of(members, *, ignore_case, negated=False):
    """A class. RE2 adds the other cases first and negates afterwards."""
    if ignore_case:
        holds = regex.compile(f"[{members}]", cache_pattern=False).search
        members += "".join(spell(char) for group in case_groups() if holds(group) for char in group)
    return f"[^{members}]" if negated else f"[{members}]"


def named_class(token, ignore_case):
    name = token[2:].strip("{^:]}")
    if token[0] == "[":
        members, negated = POSIX_CLASSES[name], "^" in token
    elif token[1] in "pP":
        members, negated = rf"\p{{{name}}}", (token[1] == "P") != ("^" in token)
    else:
        members, negated = PERL_CLASSES[token[1].lower()], token[1].isupper()
    return one_of(members, ignore_case=ignore_case, negated=negated)


def bracket_class(items, negated, ignore_case):
    choices = []
    for item in CLASS_ITEM.finditer(items):
        if item["named"]:
            choices.append(named_class(item["named"], ignore_case))
        else:
            low, high = unescape(item["low"]), unescape(item["high"] or item["low"])
            choices.append(one_of(f"{spell(low)}-{spell(high)}", ignore_case=ignore_case))
    # A lookahead takes the union of items that may themselves be negated.
    return f"(?:(?{'!' if negated else '='}{'|'.join(choices)})(?s:.))"


def operator(token, flags):
    if token == ".":
        return "(?s:.)" if "s" in flags else r"[^\n]"
    if token == "^":
        return r"(?<![^\n])" if "m" in flags else r"(?:\A)"
    if token == "$":
        return r"(?![^\n])" if "m" in flags else r"(?:\Z)"
    return token


@functools.lru_cache(maxsize=1024)
def translate(pattern):
    """The compiled pattern, and the number of each named group."""
    out, names, groups = [], {}, 0
    scopes = [set()]  # the flags in force in each open group
    for token in TOKEN.finditer(pattern):
        flags = scopes[-1]
        ignore_case = "i" in flags
        if token["quoted"] is not None:
            out += [one_of(spell(char), ignore_case=ignore_case) for char in token["quoted"]]
        elif token["items"] is not None:
            out.append(bracket_class(token["items"], token["negated"], ignore_case))
        elif token["named"]:
            out.append(named_class(token["named"], ignore_case))
        elif token["assertion"]:
            out.append(ASSERTIONS[token["assertion"]])
        elif token["scope"]:
            if token["scope"] == ":":
                scopes.append(flags)
                out.append("(?:")
            scopes[-1] = (flags | set(token["on"])) - set(token["off"])
        elif token["capture"]:
            groups += 1
            if token["name"]:
                names[token["name"]] = groups
            scopes.append(flags)
            out.append("(")
        elif token["repeat"]:
            out.append(token["repeat"] + ("?" if bool(token["lazy"]) != ("U" in flags) else ""))
        elif token["operator"]:
            if token["operator"] == ")":
                scopes.pop()
            out.append(operator(token["operator"], flags))
        else:
            out.append(one_of(spell(unescape(token["char"])), ignore_case=ignore_case))
    # Uncached, because the module evicts with the global `random`, which Hypothesis watches.
    return regex.compile("".join(out), cache_pattern=False), names


def search(pattern, value, start=0):
    return translate(pattern)[0].search(value, start)


def matches(pattern, value):
    """Every match, as JavaScript iterates: an empty match may follow a non-empty one."""
    start = 0
    while start <= len(value) and (match := search(pattern, value, start)):
        yield match
        start = match.end() if match[0] else match.end() + 1


def expand(template, match, names):
    def substitute(token):
        if token["symbol"]:
            before, after = match.string[: match.start()], match.string[match.end() :]
            return {"$": "$", "&": match[0], "`": before, "'": after}[token["symbol"]]
        if digits := token["digits"]:
            for width in range(len(digits), 0, -1):
                if int(digits[:width]) <= len(match.groups()):
                    return (match[int(digits[:width])] or "") + digits[width:]
        elif token["end"] == ">" and token["name"] in names:
            return match[names[token["name"]]] or ""
        return token[0]

    return REFERENCE.sub(substitute, template)


def replace(pattern, template, value):
    names = translate(pattern)[1]
    out, position = "", 0
    for match in matches(pattern, value):
        out += value[position : match.start()] + expand(template, match, names)
        position = match.end()
    return out + value[position:]


def split(pattern, value):
    parts, position = [], 0
    for match in matches(pattern, value):
        parts.append(value[position : match.start()])
        position = match.end()
    return [*parts, value[position:]]
