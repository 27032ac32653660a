"""One merged record for each cluster. The kernel chooses rows, and their cells are taken as they are."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import count
from typing import NamedTuple
from unicodedata import category

import pyarrow as pa
import pyarrow.compute as pc

from samewise import _core
from samewise.errors import ConfigError, DataError
from samewise.io.frames import to_frame
from samewise.io.storage import with_views
from samewise.matching.arrays import cell_text, plain, text
from samewise.matching.columns import attributes, subject_of
from samewise.matching.inputs import Input
from samewise.matching.matches import SIDE, SIDES, Matches, stacked
from samewise.matching.serial_dates import as_dates, holds_serials
from samewise.matching.survivor_rules import ALL, Rule, Rules, check_rules
from samewise.synonyms import asks_yes_or_no, folded, read_header
from samewise.wording import counted, printable

__all__ = ["check_rules", "conflict_notes", "merged_records"]

_CONTACTS = ("phone", "email")
_COORDINATES = ("latitude", "lat", "longitude", "lon", "lng")
_Column = tuple[str | None, pa.Array, tuple[bool | None, bool | None]]


class _Role(NamedTuple):
    """How a column is read. Columns of one `group` come from one record."""

    attribute: str | None
    group: tuple[str, str]


def merged_records(
    matches: Matches, *, rules: Mapping[str, str] | None = None, newest: str | None = None, source: str | None = None
) -> pa.Table:
    """Return one record for each cluster, in the order of the clusters' first rows.

    Args:
        rules: `commonest`, `newest` or `prefer:A,B` by column name, or under `*` for all the others.
        newest: The column of dates that the rule `newest` follows.
        source: The column whose values the rule `prefer` lists. For a link it defaults to `side`.

    Raises:
        ConfigError: As for `check_rules`, or two columns of one address have different rules.
        DataError: `newest` has no date, or `source` has none of a rule's values.
    """
    rows = _Rows(matches)
    checked = check_rules([*rows.table.column_names, *rows.renamed], rules, newest, source)
    fields = rows.fields()
    ranks = cache(lambda rule: rows.ranks(rule, checked))

    def ranks_for(names: Sequence[str]) -> pa.Array | None:
        return ranks(_rule_for(names, checked, rows.renamed))

    purposed = {rows.renamed.get(it, it) for it in [*checked.by_column, checked.newest, checked.source] if it}

    def asks(name: str) -> bool | None:
        return True if asks_yes_or_no(name) else False if name in purposed else None

    clusters = matches._cluster_ids().combine_chunks().dictionary_encode()
    columns = [([rows.cells(name) for name in names], ranks_for(names), asks(names[0])) for names in fields]
    numbers, record_ranks = pa.chunked_array([clusters.indices]), ranks_for(rows.id_columns)
    ids = _whole(text(rows.ids))
    chosen = dict(_core.surviving_rows(rows.matcher, numbers, ids, rows.on_left, columns, record_ranks, rows.threads))

    supplier = {name: chosen[str(at)] for at, names in enumerate(fields) for name in names}
    supplier |= {name: rows.id_supplier(name, chosen) for name in rows.id_columns}
    merged = {name: _take(rows.table[name], supplier[name]) for name in rows.table.column_names if name in supplier}
    if not rows.is_link:
        merged = {name: with_views(it, rows.inputs[0].frame.stored_type(name)) for name, it in merged.items()}
    merged[matches._cluster_column] = clusters.dictionary
    for name, column in _added(rows, fields, chosen):
        spellings = (name if number == 1 else f"{name}_{number}" for number in count(1))
        # Spreadsheets and databases ignore the case of a name.
        taken = {it.lower() for it in merged}
        merged[next(it for it in spellings if it not in taken)] = column
    return pa.table(merged)


def conflict_notes(merged: pa.Table) -> list[str]:
    """Say how many cells of each column of `merged_records` were left empty."""
    counts = pc.value_counts(pc.list_flatten(merged.columns[-1])).to_pylist()
    listed = ", ".join(f"{it['values']!r} in {counted(it['counts'], 'merged record')}" for it in counts)
    note = (
        f"Answers disagree, and so were left empty: {listed}. An empty opt-out is not consent: before you use the "
        f"file, settle the records that have anything in {merged.column_names[-1]!r}."
    )
    return [printable(note)] * bool(counts)


class _Rows:
    """A run's rows as one table, in which an attribute has one name on both sides."""

    def __init__(self, matches: Matches) -> None:
        self.matcher, self.threads = matches.profile._matcher, matches._threads
        self.inputs = [replace(it, frame=it.frame.loaded()) for it in matches._inputs]
        self.is_link, self.on_left = len(self.inputs) > 1, self.inputs[0].rows
        self.renamed = _left_names(*self.inputs) if self.is_link else {}
        self.roles = _roles(self.inputs[0])
        if self.is_link:
            for name, role in _roles(self.inputs[1]).items():
                left_role = self.roles.get(name := self.renamed.get(name, name))
                self.roles[name] = left_role if left_role and left_role.attribute else role
            self.inputs[1] = _with_names(self.inputs[1], self.renamed)
            self.table = pa.concat_tables(stacked(self.inputs))
        else:
            self.table = pa.table({name: self.inputs[0].frame.column(name) for name in self.roles})
        self.id_columns = list(dict.fromkeys(it.id_column for it in self.inputs if it.id_column is not None))

    def fields(self) -> list[list[str]]:
        groups: dict[tuple[str, str], list[str]] = {}
        for name, role in self.roles.items():
            if name not in self.id_columns:
                groups.setdefault(role.group, []).append(name)
        # The kernel reads a field by the attribute of its first column.
        return [sorted(names, key=lambda it: self.roles[it].attribute is None) for names in groups.values()]

    def cells(self, name: str) -> _Column:
        attribute = self.roles[name].attribute
        if attribute == "dob":
            return self._dates(name, attribute)
        return attribute, _whole(cell_text(self.table[name])), (None, None)

    @cached_property
    def side_ids(self) -> list[pa.ChunkedArray]:
        return [
            pa.chunked_array([pa.arange(0, it.rows)]) if it.id_column is None else plain(it.frame.column(it.id_column))
            for it in self.inputs
        ]

    @cached_property
    def ids(self) -> pa.ChunkedArray:
        sides = self.side_ids if len({it.type for it in self.side_ids}) == 1 else [text(it) for it in self.side_ids]
        return pa.chunked_array([chunk for side in sides for chunk in side.chunks], sides[0].type)

    def id_supplier(self, name: str, chosen: Mapping[str, pa.ChunkedArray]) -> pa.ChunkedArray:
        """An id column that only one side has comes from the best record of that side."""
        sides = [side for side, table in zip(SIDES, self.inputs, strict=False) if table.id_column == name]
        if len(sides) == len(self.inputs):
            return chosen["survivor"]
        return pc.coalesce(chosen[f"{sides[0]}_survivor"], chosen["survivor"])

    def ranks(self, rule: Rule, rules: Rules) -> pa.Array | None:
        """For each row, how much `rule` favours it."""
        if rule.kind == "commonest":
            return None
        given = str(rules.newest if rule.kind == "newest" else rules.source)
        name = self.renamed.get(given, given)
        if rule.kind == "newest":
            ranks = _core.moments(self.matcher, self._dates(name, "customdate1"), self.on_left, self.threads)
            fault = f"the newest column {given!r} has no date that can be read"
        else:
            sources = pc.utf8_lower(pc.utf8_trim_whitespace(text(self.table[name])))
            places = pc.index_in(sources, pa.array(rule.sources[::-1], sources.type))
            ranks = pc.add(places.cast(pa.int64()), 1).fill_null(0)
            fault = (
                f"the source column {given!r} has none of the values that the rule prefer lists; check their spelling"
            )
        if pc.max(ranks).as_py() == 0 and not (self.is_link and name == SIDE and rule.sources):
            raise DataError(fault)
        return _whole(ranks)

    def _dates(self, name: str, attribute: str) -> _Column:
        """Each side has its own order of day and month, and its own way to number days."""
        parts, orders = [], []
        for table in self.inputs:
            column = table.frame.column(name) if name in table.frame.readable_names else pa.nulls(table.rows)
            if pa.types.is_timestamp(column.type) and attribute != "dob":
                column = column.cast(pa.timestamp(column.type.unit))  # UTC, since a wall clock goes back in autumn
            parts.append(text(as_dates(column) if holds_serials(column) else cell_text(column)))
            orders.append(
                table.day_first.get(name)
                if attribute == "dob"
                else _core.day_first(_core.date_votes(parts[-1], self.threads))
            )
        chunks = [chunk for part in parts for chunk in part.chunks]
        return attribute, _whole(pa.chunked_array(chunks, pa.large_string())), (orders[0], orders[-1])


def _roles(table: Input) -> dict[str, _Role]:
    """A second address is kept whole too, and a company's emails are emails, though matching reads neither."""
    headers = {name: read_header(name) for name in table.frame.readable_names}
    address = attributes("address")
    matched_kinds = {
        it.kind if (it := headers[name]) else "" for name, part in table.columns.items() if part in address
    }
    roles = {}
    for name, header in headers.items():
        attribute, group = table.columns.get(name), ("column", name)
        if attribute is None and header and header.attribute in _CONTACTS:
            attribute = header.attribute
        elif attribute is None and header and header.attribute in address:
            attribute, group = header.attribute, ("address", "" if header.kind in matched_kinds else header.kind or "-")
        elif attribute and subject_of(attribute) in ("address", "dob"):
            group = (subject_of(attribute), "")
        elif attribute and not attributes(table.party)[attribute]:
            group = (attribute, "")
        elif attribute is None and folded(name) in _COORDINATES:
            group = ("address", "")
        roles[name] = _Role(attribute, group)
    return roles


def _left_names(left: Input, right: Input) -> dict[str, str]:
    """Return the left's name for each right column that holds the same thing under another."""

    def keys(table: Input, other: Input) -> dict[str, tuple[object, ...]]:
        """For each column that only this side has, what would make another its like, the surest first."""
        found: dict[str, tuple[object, ...]] = {}
        for name, (attribute, group) in _roles(table).items():
            if name not in other.frame.readable_names and name != table.id_column:
                meaning = attribute and (attribute, group if group[0] == "address" else None)
                kind = header.kind if (header := read_header(name)) else ""
                found[name] = ((attribute, _spelling(name)), meaning and (meaning, kind), meaning)
        return found

    lefts, rights, renamed = keys(left, right), keys(right, left), {}
    for sureness in range(3):
        for name, its in rights.items():
            alike = (other for other, theirs in lefts.items() if its[sureness] and theirs[sureness] == its[sureness])
            if name not in renamed and (found := next(alike, None)) is not None:
                renamed[name] = found
                del lefts[found]
    return renamed


def _spelling(header: str) -> tuple[str, str]:
    """`Discount $` and `Discount %` are different columns, though `folded` drops their signs."""
    return folded(header) or header, "".join(it for it in header if it == "%" or category(it) in ("Sc", "Sm"))


def _with_names(table: Input, names: Mapping[str, str]) -> Input:
    columns = {names.get(name, name): table.frame.column(name) for name in table.frame.readable_names}
    day_first = {names.get(name, name): it for name, it in table.day_first.items()}
    return replace(table, frame=to_frame(pa.table(columns)), day_first=day_first)


def _rule_for(names: Sequence[str], rules: Rules, renamed: Mapping[str, str]) -> Rule:
    given = {rule: name for name, rule in rules.by_column.items() if renamed.get(name, name) in names}
    if len(given) > 1:
        first, second, *_ = given.values()
        raise ConfigError(f"{first!r} and {second!r} come from one record, so they cannot have different merge rules")
    is_the_date = rules.newest is not None and list(names) == [renamed.get(rules.newest, rules.newest)]
    return next(iter(given), Rule("newest") if is_the_date else rules.by_column.get(ALL, Rule()))


def _added(
    rows: _Rows, fields: Sequence[Sequence[str]], chosen: Mapping[str, pa.ChunkedArray]
) -> Iterator[tuple[str, pa.ChunkedArray | pa.Array]]:
    yield "surviving_id", rows.ids.take(chosen["survivor"])
    if rows.is_link:
        yield "surviving_side", rows.table[SIDE].take(chosen["survivor"])
        yield "left_ids", _lists(chosen["left_members"], rows.side_ids[0])
        yield "right_ids", _lists(chosen["right_members"], rows.side_ids[1], first_row=rows.on_left)
    else:
        yield "merged_ids", _lists(chosen["left_members"], rows.ids)
    for contact in _CONTACTS:
        if any(rows.roles[name].attribute == contact for name, *_ in fields):
            yield f"other_{contact}s", chosen[contact]
    yield "conflicts", _lists(chosen["conflicts"], pa.chunked_array([[names[0] for names in fields]], pa.string()))


def _lists(places: pa.ChunkedArray, values: pa.ChunkedArray, first_row: int = 0) -> pa.Array:
    lists = _whole(places)
    items = _whole(values.take(pc.subtract(lists.values, first_row)))
    return pa.LargeListArray.from_arrays(lists.offsets, items, mask=lists.is_null())


def _take(column: pa.ChunkedArray, rows: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(kind := column.type):
        # The chunks' dictionaries are joined, and together may have more entries than a narrow index counts.
        is_narrow = column.num_chunks > 1 and kind.index_type.bit_width < 32
        return column.cast(pa.dictionary(pa.int32(), kind.value_type, kind.ordered) if is_narrow else kind).take(rows)
    return _large(column).take(rows).cast(kind)


def _large(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Arrow takes no rows from views, and first joins the chunks, which together may hold more than 2 GB."""
    return column.cast(pa.large_string()) if pa.types.is_string(column.type) else plain(column)


def _whole(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else _large(plain(column)).combine_chunks()
