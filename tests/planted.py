"""Inputs, sound and broken, in which every personal value holds a marker."""

import datetime
import gzip
import io
import json
import re
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
from households import people

MARKER = re.compile(r"(?i)zqx|583\W?62\W?9047|1931\W?07\W?19|07\W?19\W?1931|555\W?0147")
WORD, EMAIL, SSN = "Zqxwell", "zqx@mail.example.org", "583-62-9047"
PERSON = {
    "id": "zqx-1",
    "firstname": "Zqxa",
    "lastname": WORD,
    "dob": "1931-07-19",
    "ssn": SSN,
    "phone": "413 555 0147",
    "email": EMAIL,
    "address1": "12 Zqx Street",
}
# One SSN and phone on so many people is screened, and is their commonest key.
ROWS = [
    {
        **PERSON,
        **{name: f"{row[name]}zqx" for name in ("id", "firstname", "lastname")},
        **({"dob": row["dob"] or "", "email": f"zqx{row['email']}", "address1": f"{at} Zqx Road"} if at % 3 else {}),
    }
    for at, row in enumerate(people(40))
]
ROWS += [{**ROWS[1], "id": "again-zqx"}, dict.fromkeys(PERSON, "zqx?!"), dict.fromkeys(PERSON, "Zqx Ã© \u202e 1e+9")]
IDS = [row["id"] for row in ROWS]
TABLE = pa.Table.from_pylist(ROWS)
GRID = [list(PERSON), *(list(row.values()) for row in ROWS)]
NOT_UTF8 = pa.array([b"zqx\xff"] * len(ROWS))


def delimited(rows):
    return "".join(",".join(row) + "\n" for row in rows).encode()


def lines(*records):
    return "".join(json.dumps(it) + "\n" for it in records).encode()


def parquet(table):
    pq.write_table(table, sink := io.BytesIO())
    return sink.getvalue()


def arrow(table):
    with pa.ipc.new_file(sink := io.BytesIO(), table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue()


def workbook(rows):
    with xlsxwriter.Workbook(sink := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
    return sink.getvalue()


def with_column(name, values):
    kept = TABLE.drop_columns([name] if name in PERSON else [])
    return kept.append_column(name, values if isinstance(values, pa.Array) else pa.array([values] * len(ROWS)))


def files():
    """Return contents by file name. The files of a folder are one input."""
    csv, first, pair = delimited(GRID), list(PERSON.values()), ["left_id", "right_id"]
    return {
        "sound.csv": csv,
        "sound.xlsx": workbook([[f"Report on {WORD}"], [], *GRID, [], [f"Printed by {WORD}"]]),
        "one.csv": delimited(GRID[:2]),
        "headerless.csv": delimited([first, *GRID[1:]]),
        "headerless.xlsx": workbook([first, *GRID[1:]]),
        "headerless-repeat.csv": delimited([[WORD, WORD, SSN]] * 3),
        "headerless-like-names.csv": delimited([["Zqx Name", "Zqx City", "zqx@email.org", "Zqx ID", SSN], first[:5]]),
        "two-headers.csv": delimited([["Zqxa", WORD, "", ""], [WORD, "Zqxa", "Zqxb", "Zqxc"], [WORD] * 4]),
        "ragged.csv": csv + delimited([first * 2]),
        "quote.csv": csv + b'"zqx,zqx\n',
        "quote-in-header.csv": b'"zqx"zqx,"zqx\n',
        "delimiters.csv": b"zqx;zqxa|zqxb\n" * 4,
        "bytes.csv": b"\xef\xbb\xbf" + csv + b"zqx\xff" + delimited([first]),
        "utf16.csv": csv.decode().encode("utf-16") + b"\x00\xd8z\x00q\x00x",
        "nul.csv": csv + b"zqx\x00" + delimited([first]),
        "long-header.csv": b"zqx," * 200_000,
        "ids.csv": csv + delimited([GRID[1], ["", *first[1:]]]),
        "cut.csv.gz": gzip.compress(csv)[:-20],
        "text.csv.gz": csv,
        "text.parquet": csv,
        "text.arrow": csv,
        "text.xlsx": csv,
        "parquet.csv": parquet(TABLE),
        "cut.parquet": parquet(TABLE)[200:],
        "keys.jsonl": lines(*({**row, EMAIL: WORD * 5000 + "\0"} for row in ROWS[:2])),
        "keys-only.jsonl": lines({EMAIL: PERSON, SSN: PERSON}),
        "key-twice.jsonl": f'{{"{EMAIL}": 1, "{EMAIL}": 2}}\n'.encode(),
        "inner-key-twice.jsonl": f'{{"lastname": {{"{WORD}": 1, "{WORD}": 2}}}}\n'.encode(),
        "nested.jsonl": lines(PERSON, {**PERSON, "id": [WORD], "lastname": {WORD: [SSN]}, "dob": 583629047}),
        "surrogate.jsonl": lines(PERSON, {**PERSON, "lastname": "zqx\ud800"}),
        "bytes.jsonl": b"\xef\xbb\xbf" + lines(PERSON) + b'{"lastname": "zqx\xff"}\n',
        "deep.jsonl": b'{"zqx":' * 500 + b"1" + b"}" * 500,
        "cut.jsonl": lines(PERSON, PERSON)[:-9],
        "list.jsonl": lines(PERSON, first),
        "record.json": lines({**PERSON, SSN: WORD}),
        "name-twice.arrow": arrow(pa.table([[WORD]] * 3, [WORD, WORD, SSN])),
        "bytes.parquet": parquet(with_column("lastname", NOT_UTF8)),
        "not-utf8.arrow": arrow(with_column("lastname", NOT_UTF8.view(pa.string()))),
        "nested.parquet": parquet(with_column("lastname", {EMAIL: [WORD]})),
        "nested-id.parquet": parquet(with_column("id", {EMAIL: WORD})),
        "far-date.parquet": parquet(with_column("dob", pa.array([583629047] * len(ROWS), pa.date32()))),
        "names/a.csv": csv,
        "names/b.csv": delimited([first, first]),
        "types/a.parquet": parquet(with_column(EMAIL, WORD)),
        "types/b.parquet": parquet(with_column(EMAIL, {SSN: WORD})),
        "inner-types/a.parquet": parquet(with_column("notes", WORD)),
        "inner-types/b.parquet": parquet(with_column("notes", {SSN: WORD})),
        "values/a.parquet": parquet(with_column(EMAIL, 5836290475836290475)),
        "values/b.parquet": parquet(with_column(EMAIL, 0.5)),
        "decided.csv": delimited([[*pair, "decision"], [*IDS[:2], "same"], [*IDS[1:3], "same"], [*IDS[:3:2], "no"]]),
        "decided-word.csv": delimited([[*pair, "decision"], [*IDS[:2], WORD]]),
        "decided-word.xlsx": workbook([[*pair, "decision"], [*IDS[:2], WORD]]),
        "decided-strangers.csv": delimited([[*pair, "decision"], [WORD, SSN, "same"]]),
        "decided-blank.csv": delimited([[*pair, "decision"], [WORD, "", "same"]]),
        "decided-self.csv": delimited([[*pair, "decision"], [IDS[0], IDS[0], "different"]]),
        "decided-twice.csv": delimited([[*pair, "decision"], [*IDS[:2], "same"], [*IDS[:2], "different"]]),
        "decided-extra.csv": delimited([[*pair, "decision", SSN], [*IDS[:2], "same", WORD]]),
        "column-twice.parquet": parquet(TABLE.append_column(EMAIL, TABLE[0]).append_column(EMAIL.upper(), TABLE[0])),
        "labels.csv": delimited([["id", "person"], *([it, WORD] for it in IDS[:5])]),
        "labels-twice.csv": delimited([["id", "person"], *[[IDS[0], WORD]] * 2]),
        "labels-strangers.csv": delimited([["id", "person"], [WORD, WORD]]),
        "previous-twice.csv": delimited([["id", "cluster_id"], *[[IDS[0], WORD]] * 2]),
    }


def write_files(folder):
    """Return the inputs, once they are in `folder`."""
    for name, content in files().items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return sorted(Path(folder).iterdir())


class Unreadable:
    def __repr__(self):
        return WORD


ODD_VALUES = {
    "surrogate": "zqx\ud800",
    "nul": "zqx\0",
    "bytes": b"zqx\xff",
    "huge number": 583629047 * 10**30,
    "mapping": {EMAIL: [WORD, 1]},
    "list of bytes": [WORD, b"zqx\xff"],
    "set": {WORD},
    "object": Unreadable(),
    "date": datetime.date(1931, 7, 19),
}


def frames():
    """Return tables in memory, and what is mistaken for one, by a description."""
    odd = {name: [ROWS[0], {**PERSON, "id": it, "dob": it}] for name, it in ODD_VALUES.items()}
    return {
        **odd,
        **{
            f"pandas with {name}": pd.DataFrame(rows, dtype=object)
            for name, rows in odd.items()
            if name.startswith("b")
        },
        "polars": pl.DataFrame(ROWS),
        "rows as lists": GRID[1:],
        "rows and text": [PERSON, WORD],
        "one record": PERSON,
        "records by id": {EMAIL: PERSON, SSN: PERSON},
        "uneven columns": {SSN: [WORD], EMAIL: [WORD, WORD]},
        "keys that are data": [{**row, EMAIL: WORD} for row in ROWS],
        "odd key": [{**PERSON, "zqx@\ud800": WORD, 583629047: WORD}],
        "headerless": pd.DataFrame(GRID[1:], columns=list(PERSON.values())),
        "headerless repeat": pa.table([[WORD]] * 3, [WORD, WORD, SSN]),
    }
