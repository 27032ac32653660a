"""Measure time and peak memory past each limit in docs/limits.md, and just below it.

    python benches/limits.py [WORD ...]

Each case runs alone, in a child process that is stopped if it takes too much. Prints Markdown, and exits with 1 if a
case ends in the wrong way, or misses its time or 2 GB. Words choose cases by name. Needs Linux.
"""

import gzip
import json
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import samewise as sw
import timing
import xlsxwriter
from samewise.io import open_source

MIB = 1 << 20
MOST_MB = 2000
STOP_MB, STOP_SECONDS = 3000, 60
REFUSAL_SECONDS, WORK_SECONDS = 5, 15

Work = Callable[[], Any]


class Case(NamedTuple):
    """`prepare` makes an input of a size in the current folder, and returns the work on it."""

    name: str
    prepare: Callable[[int], Work]
    below: int | None
    past: int | None


CASES: list[Case] = []


def case(name: str, below: int | None, past: int | None) -> Callable[[Callable[[int], Work]], None]:
    return lambda prepare: CASES.append(Case(name, prepare, below, past))


def read(name: str) -> Work:
    return lambda: open_source(name).read()


def written(name: str, text: str) -> str:
    Path(name).write_text(text)
    return name


def step(function: str, **params: object) -> dict[str, Any]:
    return {"function": function, "params": params}


def config(steps: list[dict[str, Any]], fields: int = 1) -> dict[str, Any]:
    names = [f"f{at}" for at in range(fields)]
    return {
        "linkage_terms": {"linkage_fields": [{"name": it, "type": "last_name"} for it in names]},
        "standardization": [{"output": it, "input": "last_name", "steps": steps} for it in names],
    }


ONE_NAME = pa.table({"last_name": ["Okafor"]})


@case("CSV row, MiB", 15, 200)
def _(size: int) -> Work:
    return partial(sw.standardize, written("a.csv", f"last_name,note\nOkafor,\n{'a' * size * MIB},b\n"))


@case("Cell to clean, MiB", 8, None)
def _(size: int) -> Work:
    cell = "é a-1 Jr." * (size * MIB // 10)
    return partial(sw.standardize, pa.table({it: [cell] for it in ("last_name", "dob")}))


@case("Cell to match, MiB", 8, None)
def _(size: int) -> Work:
    cell = " ".join(f"Ab{at}é" for at in range(size * MIB // 12))
    return partial(sw.dedupe, pa.table({it: [cell, f"{cell}x"] for it in ("full_name", "address", "email", "phone")}))


def wide(columns: int) -> str:
    header = ",".join(["first_name", "last_name", *(f"c{at}" for at in range(columns - 2))])
    return written("a.csv", header + ("\n" + ",".join(["Mira"] * columns)) * 3)


@case("Columns to clean", 16_384, 60_000)
def _(size: int) -> Work:
    return partial(sw.standardize, wide(size))


@case("Columns to match", 16_384, None)
def _(size: int) -> Work:
    return partial(sw.dedupe, wide(size))


@case("gzip, MiB", 250, 20_000)
def _(size: int) -> Work:
    Path("a.csv.gz").write_bytes(gzip.compress(b"a,b\n") + gzip.compress(b"Mira,Okafor-Ray\n" * (MIB // 16)) * size)
    return read("a.csv.gz")


@case("JSON Lines row, MiB", 15, 200)
def _(size: int) -> Work:
    return read(written("a.jsonl", f'{{"a": "{"a" * size * MIB}"}}\n'))


@case("JSON Lines keys, one a row", 5_000, 1_000_000)
def _(size: int) -> Work:
    return read(written("a.jsonl", "".join(f'{{"k{at}":"a"}}\n' for at in range(size))))


@case("JSON Lines nesting", 63, 1_000_000)
def _(size: int) -> Work:
    return read(written("a.jsonl", f'{{"a": {"[" * size}1{"]" * size}}}\n'))


@case("xlsx, rows of 1,000 empty cells", 9_000, 1_000_000)
def _(size: int) -> Work:
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["first_name", "last_name"])
        sheet.write_row(1, 0, ["Mira", "Okafor"])
        sheet.write(size, 999, "stray")
    return read("a.xlsx")


@case("xlsx, uses of a 32 KB string", 8_000, 100_000)
def _(size: int) -> Work:
    with xlsxwriter.Workbook("a.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["note", *["a" * 32_000] * size])
    return read("a.xlsx")


@case("xlsx, MiB of shared strings", None, 400)
def _(size: int) -> Work:
    with (
        zipfile.ZipFile("a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(size):
            part.write(b"a" * MIB)
    return read("a.xlsx")


def repeated(rows: int) -> pa.Array:
    return pa.DictionaryArray.from_arrays(pa.repeat(0, rows), ["a" * MIB])


@case("Parquet, uses of a 1 MiB value", 500, 1_000_000)
def _(size: int) -> Work:
    pq.write_table(pa.table({"note": repeated(size)}), "a.parquet", store_schema=False, compression="zstd")
    return read("a.parquet")


@case("Parquet, the same in one list", 400, 100_000)
def _(size: int) -> Work:
    table = pa.table({"notes": pa.ListArray.from_arrays([0, size], repeated(size))})
    pq.write_table(table, "a.parquet", store_schema=False, compression="zstd")
    return read("a.parquet")


@case("Arrow, uses of a 1 MiB value", 400, 1_000_000)
def _(size: int) -> Work:
    with pa.ipc.new_file("a.arrow", pa.table({"last_name": repeated(1)}).schema) as file:
        file.write(pa.table({"last_name": repeated(size)}))
    return read("a.arrow")


@case("Arrow, MiB of zeros in a batch", 496, 4000)
def _(size: int) -> Work:
    table = pa.table(dict.fromkeys(map(str, range(size // 8)), pa.repeat(0, MIB)))
    with pa.ipc.new_file("a.arrow", table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as file:
        file.write(table)
    return read("a.arrow")


def planned(text: str) -> Work:
    return partial(sw.standardize, ONE_NAME, config=written("a.yaml", text))


TERMS = "linkage_terms: {linkage_fields: [{name: last_name, type: last_name}]}\n"


@case("Config, values in JSON", 990_000, 2_000_000)
def _(size: int) -> Work:
    return planned(json.dumps({**config([]), "notes": [0] * size}, separators=(",", ":")))


@case("Config, values in YAML", 240_000, 1_000_000)
def _(size: int) -> Work:
    return planned(f"{TERMS}notes:\n" + "- a\n" * size)


@case("Config, levels", 30, 1_000_000)
def _(size: int) -> Work:
    return planned(f"{TERMS}notes: {'[' * size}{']' * size}")


def doubling(levels: int) -> str:
    merges = (f"a{at + 1}: &a{at + 1} {{<<: [*a{at}, *a{at}]}}" for at in range(levels))
    return f"a0: &a0 {{b: c}}, {', '.join(merges)}"


@case("Config, doublings by alias", 15, 60)
def _(size: int) -> Work:
    return planned(f"{TERMS}notes: {{{doubling(size)}}}")


@case("Option, doublings by alias", None, 60)
def _(size: int) -> Work:
    return partial(sw.Matcher, options=f"variants = {{{doubling(size)}}}")


@case("Profile, MiB of empty lists", None, 63)
def _(size: int) -> Work:
    return partial(sw.Profile, written("a.json", f'{{"guards": [{"[]," * (size * MIB // 3)}[]]}}'))


@case("Variants in a group", 500_000, 2_000_000)
def _(size: int) -> Work:
    names = [str(at).translate(str.maketrans("0123456789", "bcdfgklmnp")) for at in range(size)]
    return partial(sw.Profile, {"reading": {"variants": [names]}})


@case("Steps", 10_000, 10_001)
def _(size: int) -> Work:
    steps = [step("replace_regex", pattern=f"^{at}$", replacement=str(at + 1)) for at in range(size)]
    return lambda: sw.Pipeline(steps).apply(["0", "é"] * 10)


@case("Steps to explain", 1_000, 10_000)
def _(size: int) -> Work:
    return lambda: sw.Pipeline([step("to_upper_case"), step("to_lower_case")] * (size // 2)).explain("Mira")


@case("Pattern, bytes", 99_000, 1_000_000)
def _(size: int) -> Work:
    pattern = "|".join(f"n{at:07}" for at in range(size // 9))
    return lambda: sw.Pipeline([step("filter_regex", pattern=pattern)])("n0000042")


LARGE_PATTERN = step("filter_regex", pattern=r"\pL{200}")


@case("Large patterns in a pipeline", 10, 10_000)
def _(size: int) -> Work:
    return lambda: sw.Pipeline([LARGE_PATTERN] * size)("Mira")


@case("Large patterns in a config", 20, 256)
def _(size: int) -> Work:
    return partial(sw.standardize, ONE_NAME, config=config([LARGE_PATTERN], size))


@case("Rows that double 17 times", 300, 1_000_000)
def _(size: int) -> Work:
    pipeline = sw.Pipeline([step("replace_regex", pattern="^.+$", replacement="$&$&")] * 17)
    return partial(pipeline.apply, pa.repeat("Okafor", size))


@case("Rows padded to 1 MB", 250, 1_000_000)
def _(size: int) -> Work:
    return partial(sw.Pipeline([step("pad_left", length=1_000_000)]).apply, pa.repeat("1", size))


@case("Parts of a split", 1_000_000, None)
def _(size: int) -> Work:
    pipeline = sw.Pipeline([step("split_on", delimiter=" ", include_original=True)] * 3)
    return partial(pipeline.apply, [" ".join(map(str, range(size)))])


@case("Parts in each of a key's 8 fields", 100_000, None)
def _(size: int) -> Work:
    splitting = config([step("split_on", delimiter=" ")], 8)
    splitting["linkage_terms"]["linkage_keys"] = [{"name": "k", "elements": [{"field": f"f{at}"} for at in range(8)]}]
    table = pa.table({"last_name": [" ".join(map(str, range(size)))]})
    return partial(sw.exchange_keys, table, config=splitting)


def run_here(index: int, size: int) -> None:
    work = CASES[index].prepare(size)

    def outcome() -> str:
        try:
            work()
        except sw.SamewiseError as error:
            return "refused" if "limit" in str(error) or "at most" in str(error) else f"failed: {error}"
        return "done"

    took, ending = timing.measure(outcome)
    print(json.dumps([ending, took.wall, took.cpu, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024]))


def run_apart(index: int, size: int) -> tuple[str, timing.Timing, int]:
    command = [sys.executable, "-W", "ignore", Path(__file__).resolve(), "--child", str(index), str(size)]
    with tempfile.TemporaryDirectory() as folder, psutil.Popen(command, cwd=folder, stdout=subprocess.PIPE) as child:
        start, megabytes = time.monotonic(), 0
        while child.poll() is None:
            megabytes = max(megabytes, child.memory_info().rss // MIB)
            if megabytes > STOP_MB or time.monotonic() - start > STOP_SECONDS:
                child.kill()
            time.sleep(0.02)
        if child.returncode:
            return f"stopped ({child.returncode})", timing.Timing(time.monotonic() - start, 0), megabytes
        ending, wall, cpu, megabytes = json.loads(child.stdout.read())
    return ending, timing.Timing(wall, cpu), megabytes


def main(words: list[str]) -> int:
    print(timing.describe_machine(["samewise", "pyarrow"]), end="\n\n")
    widths = [36, 9, 7, 14, 7, 3]
    timing.print_header(["Input", "Size", "Result", "s (CPU s)", "Peak MB", "Met"], widths)
    missed = []
    for index, (name, _, below, past) in enumerate(CASES):
        for size, wanted, seconds in [(below, "done", WORK_SECONDS), (past, "refused", REFUSAL_SECONDS)]:
            if size is None or (words and not any(word in name for word in words)):
                continue
            ending, took, megabytes = run_apart(index, size)
            met = ending == wanted and took.wall <= seconds and megabytes <= MOST_MB
            timing.print_row([name, f"{size:,}", ending, took, megabytes, "yes" if met else "NO"], widths)
            if not met:
                missed.append(f"{name} at {size:,}")
    return timing.conclude(missed)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        run_here(*map(int, sys.argv[2:]))
    else:
        sys.exit(main(sys.argv[1:]))
