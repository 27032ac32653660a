"""The default pipelines as Spark SQL expressions, as a skilled user would write them: the peer of `spark.py`.

Only built-in functions are used, all in generated code, with `translate` and `IN` wherever they can replace a regex.
Accents are mapped from a table of Latin letters, and of the street rules only the last suffix and the first
directional are applied. Both favour the peer.
"""

import re
import string
import unicodedata

import baseline
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from samewise import Pipeline

WORDS = baseline.load()
LATIN = {it: unicodedata.normalize("NFD", it)[0] for it in map(chr, [*range(0xC0, 0x250), *range(0x1E00, 0x1F00)])}
PLAIN = {it: base for it, base in (LATIN | WORDS.LETTERS).items() if base.isascii() and len(base) == 1}
DIGRAPHS = {it: base for it, base in WORDS.LETTERS.items() if len(base) > 1}
SEPARATORS = "-'&/_\u2018\u2019\u2010\u2011\u2012\u2013\u2014\u2015"
LIMITS = {"ssn": 1, "phone_number": 5, "email_address": 5}


def unless_ascii(value: Column, changed: Column) -> Column:
    return F.when(F.length(value) == F.octet_length(value), value).otherwise(changed)


def without_accents(value: Column) -> Column:
    plain = F.translate(value, "".join(PLAIN), "".join(PLAIN.values()))
    for letter, pair in DIGRAPHS.items():
        plain = F.replace(plain, F.lit(letter), F.lit(pair))
    return unless_ascii(value, plain)


def looked_up(value: Column, table: dict[str, str]) -> Column:
    """Spark searches a map from its start, so a hashed `IN` first deals with what needs no search."""
    changes = {form: short for form, short in table.items() if form != short}
    search = F.create_map(*(F.lit(it) for pair in changes.items() for it in pair))[value]
    return F.when(value.isin(sorted(table.keys() - changes.keys())), value).when(value.isin(list(changes)), search)


def street_name(value: Column) -> Column:
    last = F.substring_index(value, " ", -1)
    front = F.left(value, F.length(value) - F.length(last))
    suffix = F.when(value.contains(" "), looked_up(last, WORDS.STREET_SUFFIXES))
    return F.when(suffix.isNotNull(), F.concat(front, suffix)).otherwise(value)


def apply_step(value: Column, step: dict) -> Column:
    params = step.get("params", {})
    match step["function"]:
        case "trim_whitespace":
            return F.trim(value)
        case "squash_spaces":
            return F.regexp_replace(value, r"\s{2,}|[\t\n\r\xa0]", " ")
        case "remove_accents":
            return without_accents(value)
        case "replace_separators_with_spaces":
            return F.translate(value, SEPARATORS, " " * len(SEPARATORS))
        case "remove_non_ascii":
            return unless_ascii(value, F.regexp_replace(value, r"[^\x00-\x7f]", ""))
        case "to_upper_case":
            return F.upper(value)
        case "to_lower_case":
            return F.lower(value)
        case "remove_affixes":
            return F.regexp_replace(value, rf"^(?:(?:{WORDS.TITLES})\.? )+|(?: (?:{WORDS.SUFFIXES})\.?,?)+$", "")
        case "remove_punctuation":
            return F.regexp_replace(value, f"[{re.escape(string.punctuation)}]", "")
        case "replace_regex":
            return F.regexp_replace(value, params["pattern"], params["replacement"])
        case "extract_regex":
            return F.nullif(F.regexp_extract(value, params["pattern"], 1), F.lit(""))
        case "filter_regex":
            return F.when(value.rlike(params["pattern"]), value)
        case "null_if":
            return F.when(~value.isin(params.get("values") or [params["value"]]), value)
        case "pad_left":
            return F.when(F.length(value) < params["length"], F.lpad(value, params["length"], "0")).otherwise(value)
        case "substring":
            return F.substring(value, params["start"], params["length"])
        case "parse_date":
            return F.date_format(F.try_to_date(value, "M/d/yyyy"), "yyyyMMdd")
        case "state_code":
            return looked_up(value, WORDS.STATES)
        case "usps_street_name":
            return street_name(value)
        case "usps_directional":
            first = F.substring_index(value, " ", 1)
            short = F.when(value.contains(" "), looked_up(first, WORDS.DIRECTIONALS))
            return F.coalesce(F.concat(short, F.substr(value, F.length(first) + 1)), value)
    raise ValueError(f"no Spark SQL form for {step['function']}")


def standardize(frame: DataFrame, *, screens: bool) -> DataFrame:
    """Clean each column but `id`. Each is named after its semantic type."""
    steps = {name: Pipeline.default(name).steps for name in frame.columns if name != "id"}
    steps["street_name"].insert(-1, {"function": "usps_directional"})
    # One projection per step, so that Spark computes no intermediate column twice.
    for depth in range(max(map(len, steps.values()))):
        todo = {name: it[depth] for name, it in steps.items() if depth < len(it)}
        frame = frame.withColumns({name: apply_step(F.col(name), step) for name, step in todo.items()})
    if screens:
        cleaned = frame = frame.localCheckpoint()
        for name, limit in LIMITS.items():
            people = cleaned.groupBy(name).agg(F.count_distinct("first_name", "date_of_birth").alias("people"))
            shared = people.where(F.col("people") > limit).select(name, F.lit(True).alias("shared"))
            frame = frame.join(F.broadcast(shared), name, "left")
            frame = frame.withColumn(name, F.when(F.isnull("shared"), F.col(name))).drop("shared")
    return frame
