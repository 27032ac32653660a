"""Every call that takes a table gives the same result however Arrow stores that table."""

import traceback
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
import samewise as sw
from reviewing import families
from samewise.database import Database
from samewise.io import open_source, write_table
from samewise.report import page_of
from samewise.review import Review

PEOPLE = pa.Table.from_pylist(families(2)[-24:])
ROWS = len(PEOPLE)
TEXTS = {name: PEOPLE[name].combine_chunks().cast(pa.string()) for name in ("id", "firstname", "lastname", "dob")}
TEXTS |= {
    "address1": PEOPLE["address1"].combine_chunks(),
    "postalcode": pa.array([None, *PEOPLE["postalcode"].to_pylist()[1:]]),
    "phone": pa.array([*PEOPLE["phone"].to_pylist()[:-1], None]),
    "entity": pa.array([str(row // 2) for row in range(ROWS)]),
    "note": pa.array(["é", "é", None, "a note that is too long to lie in a view"] * (ROWS // 4)),
}
SECRET = "Zyzzyva"


def views(values):
    return values.cast(pa.string_view())


def coded(values, entries=lambda it: it, nulls="mask"):
    encoded = pc.dictionary_encode(values, null_encoding=nulls)
    return pa.DictionaryArray.from_arrays(encoded.indices.cast(pa.int8()), entries(encoded.dictionary))


def runs(values, inner=lambda it: it):
    encoded = pc.run_end_encode(pa.concat_arrays([values[:1], values]))
    return pa.RunEndEncodedArray.from_arrays(encoded.run_ends, inner(encoded.values))[1:]


def halves(values, store):
    return pa.chunked_array([store(values[:7]), store(values[:1])[:0], store(values[7:])])


def lists(values, inner=lambda it: it):
    return pa.ListArray.from_arrays(pa.arange(0, len(values) + 1), inner(values))


def list_views(values, inner=lambda it: it):
    starts = pa.arange(len(values) - 1, -1, -1)
    return pa.LargeListViewArray.from_arrays(starts, pa.repeat(1, len(values)), inner(values[::-1]))


def structs(values, inner=lambda it: it):
    return pa.StructArray.from_arrays([inner(values)], ["it"], mask=values.is_null())


def maps(values, inner=lambda it: it):
    return pa.MapArray.from_arrays(pa.arange(0, len(values) + 1), pa.repeat("it", len(values)), inner(values))


def as_is(values):
    return values


null_entries = partial(coded, nulls="encode")
# How to store a column plainly, and how else.
LAYOUTS = {
    "views": (as_is, partial(halves, store=views)),
    "bytes in views": (lambda it: it.cast(pa.binary()), lambda it: it.cast(pa.binary_view())),
    "runs": (as_is, partial(halves, store=runs)),
    "runs of views": (as_is, partial(runs, inner=views)),
    "runs of a dictionary": (as_is, partial(runs, inner=null_entries)),
    "null entries": (as_is, partial(halves, store=null_entries)),
    "a dictionary of views": (as_is, partial(halves, store=partial(null_entries, entries=views))),
    "a dictionary of a dictionary": (as_is, partial(coded, entries=coded)),
    "a dictionary of lists": (lists, lambda it: null_entries(it, lists)),
    "an extension": (as_is, lambda it: pa.opaque(pa.string_view(), "text", "tests").wrap_array(views(it))),
    "lists of views": (lists, partial(halves, store=partial(lists, inner=views))),
    "lists of null entries": (lists, partial(halves, store=partial(lists, inner=null_entries))),
    "list views": (lists, partial(list_views, inner=views)),
    "lists of one size": (lists, lambda it: pa.FixedSizeListArray.from_arrays(views(it), 1)),
    "structs of runs": (structs, partial(structs, inner=runs)),
    "maps of views": (maps, partial(maps, inner=views)),
}


def stored(store, table=TEXTS):
    return pa.table({name: store(values) for name, values in table.items()})


def restored(store, table):
    """Store the text of a result, which is an input in its turn. Ids that were nested stay as they came."""
    texts = [it.name for it in table.schema if it.type in (pa.string(), pa.large_string())]
    is_flat = isinstance(store(pa.array(["a"] * 8)).to_pylist()[0], str)
    columns = {name: store(table[name].combine_chunks().cast(pa.string())) for name in texts if is_flat}
    return pa.table({name: table[name] for name in table.column_names} | columns)


def decisions(store):
    return pa.table({"left_id": store(TEXTS["id"][:8]), "right_id": store(TEXTS["id"][8:16]), "decision": ["no"] * 8})


def outputs(matches):
    merged = matches.merged()
    return matches.records, matches.pairs, merged, matches.contradictions, repr(matches), page_of(matches)


def cleaned(store, _):
    table, plan = stored(store), sw.plan(stored(store))
    streamed = sw.standardize(table.to_reader(), stream=True).read_all()
    return sw.standardize(table), streamed, plan.to_yaml(), repr(plan.run(table).summary), repr(plan.audit(table))


def columns(store, _):
    return sw.Pipeline.default("last_name").apply(store(TEXTS["lastname"])), sw.infer_date_format(store(TEXTS["dob"]))


def keys(store, _):
    table = stored(store)
    return sw.exchange_keys(table), sw.generate_keys(table), sw.analyze_keys(table).report


def deduped(store, _):
    first = sw.dedupe(stored(store))
    again = sw.dedupe(stored(store), previous=restored(store, first.records), decisions=decisions(store))
    return *outputs(first), again.records, again.contradictions


def linked(store, _):
    matches = sw.link(stored(store), stored(store)[3:])
    return *outputs(matches), sw.Matcher().match(PEOPLE.to_pylist()[0], stored(store))


def evaluated(store, _):
    table = stored(store)
    pairs = decisions(store).drop_columns("decision")
    runs = [{"truth": "entity"}, {"labels": table.select(["id", "entity"])}, {"labels": pairs}]
    return [sw.evaluate(table, thresholds=[], **it).to_json() for it in runs]


def indexed(store, folder):
    with sw.Index.build(folder / "it.index", stored(store)[:12]) as index:
        added = index.add(stored(store)[12:], decisions=decisions(store))
        return added.records, added.pairs, index.records()


def reviewed(store, folder):
    matches = sw.dedupe(stored(store))
    review = Review(restored(store, matches.records), restored(store, matches.pairs), folder / "decisions.csv")
    review.export_sheet(folder / "sheet.xlsx")
    return review.status().open, open_source(folder / "sheet.xlsx").read()


def in_a_database(store, folder):
    (folder / "it.db").touch()
    job = Database(f"sqlite:///{folder / 'it.db'}").job("it")
    job.save_cleaned(sw.standardize(stored(store)))
    job.generate_keys(stored(store))
    return job.dedupe(stored(store)[:12]).records, job.increment(stored(store)[12:]).assignments


def written(store, folder):
    paths = [folder / f"it.{extension}" for extension in ("csv", "jsonl", "xlsx", "parquet", "arrow")]
    for path in paths:
        write_table(stored(store), path)
    return [open_source(path).read() for path in paths]


CALLS = [cleaned, columns, keys, deduped, linked, evaluated, indexed, reviewed, in_a_database, written]


def result(call, store, folder):
    folder.mkdir()
    return [it.to_pylist() if hasattr(it, "to_pylist") else it for it in call(store, folder)]


@pytest.fixture(scope="module")
def plain_results():
    return {}


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_odd_layout_gives_the_result_of_the_plain_one(layout, call, tmp_path, plain_results):
    plain, odd = LAYOUTS[layout]
    if (plain, call) not in plain_results:
        plain_results[plain, call] = result(call, plain, tmp_path / "plain")
    assert result(call, odd, tmp_path / "odd") == plain_results[plain, call]


def garbled(values):
    return pa.array([f"{SECRET}ñ".encode("cp1252")] * len(values)).view(pa.string())


@pytest.mark.parametrize("call", [it for it in CALLS if it is not columns])
@pytest.mark.parametrize("store", [as_is, views, coded, lists])
def test_text_that_is_not_utf8_is_refused(store, call, tmp_path):
    with pytest.raises(sw.DataError, match=r"the column '\w+' holds text that is not UTF-8") as caught:
        call(lambda values: store(garbled(values)), tmp_path)
    assert SECRET not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string()])
def test_only_the_cells_of_a_long_column_need_be_utf8(kind):
    names = pa.concat_arrays([pa.repeat("Zoë", 5000), garbled([0])]).cast(kind)
    masked = pa.Array.from_buffers(kind, 5001, [pc.equal(names, "Zoë").buffers()[1], *names.buffers()[1:]])
    for good in (names[1:-1], masked):
        assert sw.standardize({"first_name": good})["first_name"][0].as_py() == "ZOE"
    with pytest.raises(sw.DataError, match="'first_name' holds text that is not UTF-8"):
        sw.standardize({"first_name": names[1:]})


def test_narrow_dictionaries_that_differ_are_merged():
    notes = [coded(pa.array([f"{half} {row}" for row in range(100)])) for half in "ab"]
    table = pa.table({"email": [f"p{row}@example.org" for row in range(200)], "note": pa.chunked_array(notes)})
    assert sw.dedupe(table).merged()["note"].to_pylist() == table["note"].to_pylist()


@pytest.mark.parametrize("in_a_file", [False, True])
def test_a_character_split_between_two_cells_is_refused(in_a_file, tmp_path):
    halves = pa.array([b"Jos\xc3", b"\xa9 Ann", *[b"Al"] * 2000]).view(pa.string())
    data = pa.table({"first_name": halves, "last_name": ["Lund"] * len(halves)})
    if in_a_file:
        pq.write_table(data, data := tmp_path / "halves.parquet")
    with pytest.raises(sw.DataError, match=r"not UTF-8|damaged"):
        sw.dedupe(data)
