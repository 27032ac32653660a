"""A run's outputs for the tests of review: small ones written out, and real ones."""

import csv

import pyarrow as pa
import samewise as sw
from households import RELATIVES, people
from samewise.io import write_table


def outputs(clusters, doubtful, **columns):
    """Return records and pairs. `clusters` is like "a1 a2|b1", and `doubtful` has weights by pairs like "a1 b1"."""
    ids = [(id, f"c{at}") for at, cluster in enumerate(clusters.split("|")) for id in cluster.split()]
    records = {"id": [id for id, _ in ids], **columns, "cluster_id": [cluster for _, cluster in ids]}
    fields = {"matchscore": 80, "reason": "", "nameresult": "N010 Name exact", "nameevidence": 3.0, "linked": False}
    pairs = [
        {"left_id": ids.split()[0], "right_id": ids.split()[1], "weight": weight, **fields}
        for ids, weight in doubtful.items()
    ]
    return pa.table(records), pa.Table.from_pylist(pairs)


def families(count=5):
    """Households, and `count` pairs of twins whom a run leaves for review."""
    rows = people(60)
    for at, name in enumerate(["Lund", "Okafor", "Petrakis", "Quiroga", "Szabo", "Takeda"][:count]):
        own = {"lastname": name, "dob": f"19{61 + 5 * at}-0{at + 2}-2{at}", "address1": f"{11 * at + 3} {name} Close"}
        rows += [
            {**twin, **own, "postalcode": f"4{at}107", "id": f"00{at}{n}"}
            for n, twin in enumerate(RELATIVES["unnamed twins"])
        ]
    return [{name: row.get(name) for name in rows[0] if name != "person"} for row in rows]


def saved(folder, records, pairs, extension="csv"):
    """Write the outputs, and return the arguments that review them."""
    paths = [folder / f"{name}.{extension}" for name in ("clusters", "pairs")]
    for table, path in zip((records, pairs), paths, strict=True):
        write_table(table, path)
    return ["review", str(paths[0]), "--pairs", str(paths[1]), "--decisions", str(folder / "decisions.csv")]


def saved_run(folder, rows, extension="csv"):
    matches = sw.dedupe(rows)
    return saved(folder, matches.records, matches.pairs, extension)


def on_disk(folder):
    with (folder / "decisions.csv").open(encoding="utf-8", newline="") as file:
        return [(row["left_id"], row["right_id"], row["decision"]) for row in csv.DictReader(file)]
