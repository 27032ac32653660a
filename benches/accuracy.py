"""Score the default profile on labelled data sets beside Splink, and the name-only profile beside RapidFuzz.

    python benches/accuracy.py [--ablations] [--only NAME]

Prints Markdown, and exits with 1 if a target is missed. The matcher gets the party, the column mapping and, for a link,
that it is one-to-one. Splink's figures are read from the data sets' README.
"""

import argparse
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import labelled
import name_pairs
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import samewise as sw
import timing
from labelled import LABEL, SOURCE, Score
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

README = "datasets/README.md"
ID = "record_id"
MOST_BELOW = 0.01  # of F1, on any one set
MOST_ERROR_RATIO = 0.75


@dataclass(frozen=True)
class DataSet:
    """A labelled file, which is linked if it has a column of sources and otherwise deduplicated."""

    name: str
    party: str = "individual"
    columns: Mapping[str, str | None] = field(default_factory=dict)
    variant: str = ""  # a second mapping of a file is held to the margin, but is not summed

    @property
    def file(self) -> str:
        return f"datasets/{self.name}.parquet"

    @property
    def title(self) -> str:
        return f"{self.name}, {self.variant}" if self.variant else self.name

    def read(self) -> pa.Table:
        """Return the rows in the order of a run's records, in which a link's left side comes first."""
        table = pq.read_table(labelled.shared(self.file))
        return table.sort_by(SOURCE) if SOURCE in table.column_names else table


FEBRL = {"soc_sec_id": "nationalidnumber", "address_1": "streetname", "suburb": "city"}
HISTORICAL = {
    "postcode_fake": "postalcode",
    "birth_place": "customstring1",
    "occupation": "customstring2",
    "first_and_surname": None,
}
W2 = {
    "mailing_address_street_number": "streetnumber",
    "mailing_address_street_name": "streetname",
    "mailing_address_unit_number": "unit",
    "mailing_address_po_box": "pobox",
    "mailing_address_city": "city",
    "mailing_address_state": "adminarea",
    "mailing_address_zipcode": "postalcode",
}
PATSTAT = {
    "person_name": "name",
    "Coauthor": "customstring1",
    "Class": "customstring2",
    "Lat": "customstring3",
    "Lng": "customstring3",
    "Name": None,
}
SETS = (
    DataSet("fake_1000"),
    DataSet("historical_50k", columns={**HISTORICAL, "full_name": None}),
    DataSet("historical_50k", columns={**HISTORICAL, "first_name": None, "surname": None}, variant="by full name"),
    *(DataSet(f"febrl{number}", columns=FEBRL) for number in range(1, 5)),
    DataSet("pseudopeople_census"),
    DataSet("pseudopeople_w2", columns=W2),
    DataSet("chicago_sites", "entity", {"Site name": "name"}),
    DataSet("patstat_companies", "entity", PATSTAT),
)


class Run:
    """A data set matched with no profile, and the same with one thing taken away."""

    def __init__(self, data: DataSet) -> None:
        self.data = data
        self.table = data.read()
        self.unlabelled = self.table.drop_columns([it for it in (LABEL, SOURCE) if it in self.table.column_names])
        self.matches = self.match(None)
        self.score = labelled.score(self.table, self.matches.records["cluster_id"])

    def match(self, profile: Mapping | None) -> sw.Matches:
        settings = {"party": self.data.party, "columns": self.data.columns, "profile": profile}
        if SOURCE not in self.table.column_names:
            return sw.dedupe(self.unlabelled, **settings)
        is_left = pc.equal(self.table[SOURCE], self.table[SOURCE][0])
        left, right = self.unlabelled.filter(is_left), self.unlabelled.filter(pc.invert(is_left))
        return sw.link(left, right, one_to_one=True, **settings)

    def under(self, profile: Mapping) -> Score:
        return labelled.score(self.table, self.match(profile).records["cluster_id"])

    def without_calibration(self) -> Score:
        return self.under({"keys": self.matches.profile.to_dict()["keys"]})

    def without_frequencies(self) -> Score:
        empty = sw.Profile("default", self.data.party).to_dict()["frequencies"]
        return self.under({**self.matches.profile.to_dict(), "frequencies": empty})

    def without_guards(self) -> Score:
        return self.under({**self.matches.profile.to_dict(), "guards": []})

    def without_clustering(self) -> Score:
        pairs = self.matches.pairs.select(["left_id", "right_id", "weight", "decision", "linked"])
        ends = [pc.index_in(pairs[side], self.table[ID]).to_numpy() for side in ("left_id", "right_id")]
        is_match = pc.equal(pairs["decision"], "match").to_numpy().copy()

        # A match that clustering overruled is listed for review, so such pairs are compared again on their own.
        matcher = sw.Matcher(profile=self.matches.profile)
        columns = self.matches.summary.inputs[0].columns
        records = self.unlabelled.select(list(columns)).to_pylist()
        is_heavy = pairs["weight"].to_numpy() >= matcher.profile.to_dict()["thresholds"]["match"]
        for at in (is_heavy & ~pairs["linked"].to_numpy()).nonzero()[0]:
            left, right = (records[rows[at]] for rows in ends)
            is_match[at] = matcher.compare(left, right, columns=columns)["decision"] == "match"

        graph = coo_matrix((is_match[is_match], [rows[is_match] for rows in ends]), shape=(len(records),) * 2)
        return labelled.score(self.table, pa.array(connected_components(graph, directed=False)[1]))


ABLATIONS: dict[str, Callable[[Run], Score]] = {
    "Everything": lambda run: run.score,
    "No calibration": Run.without_calibration,
    "No frequencies": Run.without_frequencies,
    "No guards": Run.without_guards,
    "No clustering": Run.without_clustering,
}
ABLATION_LEGEND = """\
F1 with one thing taken away. No calibration is the shipped profile with the keys that the full run chose. The next two
are the full run's profile, not fitted again, without the frequencies that it counted or without its guards. No
clustering takes the connected components of the pairs that score as a match, so its links are not one-to-one."""


def splink_figures() -> dict[str, float]:
    """Read the table under "Figures to beat", in which a row may serve several files: `febrl1, 2, 3`."""
    section = labelled.shared(README).read_text(encoding="utf-8").partition("## Figures to beat")[2]
    rows = [line.split("|")[1:3] for line in section.splitlines() if line.startswith("|")]
    figures = {}
    for names, scores in rows[2:]:
        first, *numbers = names.strip().split(", ")
        files = [first, *(first.rstrip("0123456789") + number for number in numbers)]
        figures.update(zip(files, map(float, scores.split(",")), strict=True))
    return figures


def summed_error(scores: Iterable[tuple[DataSet, float]]) -> float:
    return sum(1 - f1 for data, f1 in scores if not data.variant)


def report_sets(runs: Sequence[Run]) -> list[str]:
    """Print each set's score beside Splink's, and return the targets that were missed."""
    splink = splink_figures()
    widths = [28, 6, 9, 6, 6, 9, 7, 3]
    timing.print_header(["Data set", "Rows", "Precision", "Recall", "F1", "Splink F1", "Lead", "Met"], widths)
    missed = []
    for run in runs:
        theirs = splink[run.data.name]
        met = run.score.f1 >= theirs - MOST_BELOW
        figures = [f"{len(run.table):,}", *run.score.cells(), f"{theirs:.4f}", f"{run.score.f1 - theirs:+.4f}"]
        timing.print_row([run.data.title, *figures, "yes" if met else "NO"], widths)
        if not met:
            missed.append(run.data.title)
    if len(runs) == len(SETS):
        ours = summed_error((run.data, run.score.f1) for run in runs)
        theirs = summed_error((data, splink[data.name]) for data in SETS)
        print(
            f"\nSummed error (1 - F1), each file once by its first mapping: {ours:.3f} against Splink's {theirs:.3f}, "
            f"a ratio of {ours / theirs:.2f}. The target is at most {MOST_ERROR_RATIO}."
        )
        if ours > MOST_ERROR_RATIO * theirs:
            missed.append("the summed error")
    return missed


def report_ablations(runs: Sequence[Run]) -> None:
    print(f"\n{ABLATION_LEGEND}\n")
    widths = [28, *map(len, ABLATIONS)]
    timing.print_header(["Data set", *ABLATIONS], widths)
    rows = []
    for run in runs:
        rows.append([ablation(run).f1 for ablation in ABLATIONS.values()])
        timing.print_row([run.data.title, *(f"{f1:.4f}" for f1 in rows[-1])], widths)
    errors = (summed_error(zip((run.data for run in runs), column, strict=True)) for column in zip(*rows, strict=True))
    timing.print_row(["Summed error", *(f"{error:.3f}" for error in errors)], widths)


def main() -> int:
    names = [*dict.fromkeys(data.name for data in SETS), name_pairs.NAME]
    parser = argparse.ArgumentParser(description="Score matching on labelled data sets.")
    parser.add_argument("--ablations", action="store_true", help="also show what each stage contributes")
    parser.add_argument("--only", action="append", choices=names, metavar="NAME", help="a data set; may be repeated")
    args = parser.parse_args()
    chosen = args.only or names
    if labelled.skips(README) or labelled.skips(*(f"datasets/{name}.parquet" for name in chosen)):
        return 0

    print(timing.describe_machine(["samewise", "rapidfuzz"]), end="\n\n", flush=True)
    missed = []
    if runs := [Run(data) for data in SETS if data.name in chosen]:
        missed += report_sets(runs)
        if args.ablations:
            report_ablations(runs)
    if name_pairs.NAME in chosen:
        missed += name_pairs.report()
    return timing.conclude(missed)


if __name__ == "__main__":
    sys.exit(main())
