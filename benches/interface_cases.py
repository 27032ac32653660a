"""What `interfaces.py` times: each public function, file format, command and route."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import samewise as sw
from interface_inputs import Inputs
from samewise.io import open_source, write_table

FORMATS = ("csv", "tsv", "csv.gz", "jsonl", "jsonl.gz", "parquet", "arrow", "xlsx")
AUTHORED = {
    "email_address": [
        {"function": "replace_regex", "params": {"pattern": r"^([^+@]+)(\+[^@]*)?@(.+)$", "replacement": "$3/$1"}},
        {"function": "filter_regex", "params": {"pattern": r"(?i)\.(com|org|net)/"}},
    ],
    "street_name": [
        {"function": "replace_regex", "params": {"pattern": r"(?i)\b(st|ave|rd|dr)\b\.?", "replacement": ""}},
        {"function": "extract_regex", "params": {"pattern": r"(\pL{3,})"}},
    ],
    "last_name": [{"function": "split_on", "params": {"delimiter": r"[\s-]+", "include_original": True}}],
}


@dataclass(frozen=True)
class Case:
    """`work` is timed, on what `make` gives for a number of rows.

    Attributes:
        divisor: A slow case has its rows divided by this.
        grows: Whether it takes a table, and so is timed on more than ten rows.
        warms_up: Whether a first call pays for imports that later ones do not.
    """

    name: str
    make: Callable[[int], Any]
    work: Callable[[Any], Any]
    divisor: int = 1
    grows: bool = True
    warms_up: bool = True


def cleaning(inputs: Inputs) -> Iterator[Case]:
    table, surnames = inputs.table, sw.Pipeline.default("last_name")

    def planned(rows: int) -> tuple[sw.Plan, Any]:
        return sw.plan(table(rows)), table(rows)

    def listed(name: str, rows: int) -> list[str | None]:
        return inputs.people(rows)[name].to_list()

    yield Case("standardize", table, sw.standardize)
    for shape, (make, divisor) in inputs.shapes().items():
        yield Case(f"standardize: {shape}", make, sw.standardize, divisor)
    yield Case("standardize: DuckDB", lambda rows: duckdb.from_arrow(table(rows)), sw.standardize)
    yield Case("plan", table, sw.plan)
    yield Case("Plan.run", planned, lambda it: it[0].run(it[1]).summary)
    yield Case("Plan.audit", planned, lambda it: it[0].audit(it[1]))
    yield Case("Plan.to_yaml, fingerprint", planned, lambda it: (it[0].to_yaml(), it[0].fingerprint()), grows=False)
    yield Case("exchange_keys", table, sw.exchange_keys)
    yield Case("exchange_keys: receiver", table, partial(sw.exchange_keys, receiver=True))
    yield Case("infer_metadata", lambda rows: table(rows).column_names, sw.infer_metadata, grows=False)
    yield Case("infer_date_format: list", partial(listed, "date_of_birth"), sw.infer_date_format)
    yield Case("Pipeline.apply: list", partial(listed, "last_name"), surnames.apply)
    for name, steps in AUTHORED.items():
        yield Case(f"Pipeline.apply: regex on {name}", lambda rows, it=name: table(rows)[it], sw.Pipeline(steps).apply)
    yield Case("Pipeline: each value", partial(listed, "last_name"), each(surnames))
    yield Case("Pipeline: each number", range, each(sw.Pipeline.default("zip_code")))
    yield Case("Pipeline.explain: each value", partial(listed, "last_name"), each(surnames.explain))


def matching(inputs: Inputs) -> Iterator[Case]:
    table, matcher = inputs.table, sw.Matcher("individual")

    def dedupe(data: Any, party: str = "individual") -> Any:
        return sw.dedupe(data, party).records

    def matched(rows: int) -> sw.Matches:
        return sw.dedupe(table(rows))

    yield Case("dedupe", table, dedupe)
    for shape, (make, divisor) in inputs.shapes().items():
        if shape not in ("Polars", "pandas", "pandas, objects"):  # these are converted as for cleaning
            yield Case(f"dedupe: {shape}", make, dedupe, divisor)
    yield Case("dedupe: entities", inputs.entities, partial(dedupe, party="entity"))
    yield Case("dedupe: addresses", inputs.addresses, partial(dedupe, party="address"))
    yield Case("Matches.pairs", matched, lambda it: it.pairs)
    yield Case("Matches.merged", matched, lambda it: it.merged())
    yield Case("link", table, lambda it: sw.link(it[: len(it) // 2], it[len(it) // 2 :]).records)
    yield Case("evaluate", table, partial(sw.evaluate, truth="ssn"))
    yield Case("generate_keys", table, sw.generate_keys)
    yield Case("analyze_keys", table, sw.analyze_keys)
    yield Case("compare: each record", inputs.records, each(lambda it: sw.compare(it, it)), 10)
    yield Case("Matcher.keys: each record", inputs.records, each(matcher.keys))
    yield Case("Matcher.match: candidates", inputs.records, lambda it: matcher.match(it[0], it))


def files(inputs: Inputs) -> Iterator[Case]:
    def write(extension: str) -> Callable[[Any], Any]:
        return lambda table: write_table(table, inputs.folder / f"written.{extension}")

    def written(make: Callable[[int], Any], extension: str, rows: int) -> Path:
        write(extension)(make(rows))
        return inputs.folder / f"written.{extension}"

    def read(path: Path) -> Any:
        return open_source(path).read()

    for extension in FORMATS:
        yield Case(f"write {extension}", inputs.table, write(extension))
        yield Case(f"read {extension}", partial(written, inputs.table, extension), read)
    awkward = {
        "quotes and line breaks": (inputs.quoted_text, 1),
        "numbers and timestamps": (lambda rows: inputs.typed(rows).to_arrow(), 1),
        "tiny chunks": (inputs.tiny_chunks, 1),
        "300 columns": (inputs.wide, 10),
    }
    for shape, (make, divisor) in awkward.items():
        for extension in ("csv", "jsonl", "parquet"):
            yield Case(f"write {extension}: {shape}", make, write(extension), divisor)
            if shape != "tiny chunks":
                yield Case(f"read {extension}: {shape}", partial(written, make, extension), read, divisor)


def commands(inputs: Inputs) -> Iterator[Case]:
    record = json.dumps(inputs.records(10)[0])

    def run(line: str, path: Path) -> None:
        arguments = [{"IN": path, "RECORD": record}.get(word, word) for word in line.split()]
        subprocess.run(
            [sys.executable, "-m", "samewise", *arguments], cwd=inputs.folder, check=True, capture_output=True
        )

    def case(name: str, line: str, divisor: int = 1, *, after: str = "", grows: bool = True) -> Case:
        def make(rows: int) -> Path:
            for earlier in inputs.folder.glob("out*"):
                earlier.unlink()
            if after:
                run(after, inputs.file(rows))
            return inputs.file(rows)

        return Case(f"samewise {name}", make, partial(run, line), divisor, grows, warms_up=False)

    build, dedupe = "index build IN -o out.index", "dedupe IN -o out.csv --pairs out-pairs.csv"
    review = "review out.csv --pairs out-pairs.csv --decisions out-decisions.csv --export out.xlsx"
    yield case("standardize", "standardize IN -o out.csv")
    yield case("standardize --report", "standardize IN -o out.csv --report out.html")
    yield case("standardize --handoff", "standardize IN -o out.csv --handoff")
    yield case("plan", "plan IN -o out.yaml")
    yield case("audit", "audit IN")
    yield case("fingerprint", "fingerprint IN -o out.json")
    yield case("exchange-keys", "exchange-keys IN -o out.csv")
    yield case("keys", "keys IN -o out.csv")
    yield case("analyze-keys", "analyze-keys IN -o out.json")
    yield case("dedupe --pairs", dedupe)
    yield case("dedupe --report", "dedupe IN -o out.csv --report out.html")
    yield case("link", "link IN IN -o out.csv")
    yield case("evaluate", "evaluate IN --truth ssn")
    yield case("review --export", review, after=dedupe)
    yield case("index build", build)
    yield case("index add", "index add out.index IN --replace -o out.csv", 10, after=build)
    yield case("index export", "index export out.index -o out.csv", 10, after=build)
    yield case("index search", "index search out.index RECORD", after=build, grows=False)
    yield case("index remove", "index remove out.index 1", after=build, grows=False)
    yield case("explain", "explain last_name Smith", grows=False)
    yield case("compare", "compare RECORD RECORD", grows=False)
    yield case("conformance", "conformance", grows=False)

    def request(rows: int) -> str:
        steps, values = sw.Pipeline.default("last_name").steps, inputs.people(rows)["last_name"].drop_nulls().to_list()
        return json.dumps({"protocol": 1, "function": "run_pipeline", "params": {"steps": steps, "inputs": values}})

    def ask(line: str) -> Any:
        answer = subprocess.check_output([sys.executable, "-m", "samewise", "worker"], input=line, text=True)
        return json.loads(answer)["result"]

    yield Case("samewise worker", request, ask, warms_up=False)


def routes(inputs: Inputs, client: Callable[[], Any]) -> Iterator[Case]:
    """A body has a size limit, so these stop at a thousandth of the rows. `client` starts the server on first use."""

    def case(route: str, body: Callable[[list[dict[str, Any]]], Any], *, grows: bool = False) -> Case:
        def post(content: bytes) -> None:
            client().post(route, content=content, headers={"content-type": "application/json"}).raise_for_status()

        def make(rows: int) -> bytes:
            client()
            return json.dumps(body(inputs.records(rows))).encode()

        return Case(f"POST {route}", make, post, 1000, grows)

    def match(names: list[str], records: list[dict[str, Any]]) -> dict[str, Any]:
        candidates = [{name: it[name] for name in names} for it in records]
        return {"driver": candidates[0], "candidates": candidates}

    yield Case("GET /healthz", lambda _: client(), lambda it: it.get("/healthz").raise_for_status(), grows=False)
    yield case("/v1/standardize", lambda it: {"records": it}, grows=True)
    place = inputs.addresses(10).column_names
    for party, names in {"individual": inputs.table(10).column_names, "entity": place, "address": place}.items():
        yield case(f"/v1/{party}/match", partial(match, names), grows=True)
        yield case(f"/v1/{party}/keys", lambda it, names=names: {"record": match(names, it)["driver"]})
    new_ids = iter(range(10**9, 2 * 10**9))
    stored_ids = iter(range(2, 1000))
    yield case("/v1/index/search", lambda it: {"record": it[0]})
    yield case("/v1/index/add", lambda it: {"record": {**it[0], "id": next(new_ids)}})
    yield case("/v1/index/update", lambda it: {"id": 1, "record": it[0]})
    yield case("/v1/index/get", lambda _: {"id": 1})
    yield case("/v1/index/remove", lambda _: {"id": next(stored_ids)})


def each(call: Callable[[Any], Any]) -> Callable[[Any], list[Any]]:
    return lambda values: list(map(call, values))
