"""Read several files as one input."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from samewise.errors import DataError
from samewise.io.headers import look_like_data, named
from samewise.io.source import Source
from samewise.io.text import is_text
from samewise.wording import counted, printable, quoted

_SKIPPED_SHOWN = 3


class Member(NamedTuple):
    """One file. `partition` has the columns that its folders' names give it."""

    source: Source
    size: int
    partition: Mapping[str, str | None]


class ManySource(Source):
    """Files with the same columns, one after another. The first gives the columns their names and their order."""

    def __init__(self, name: str, members: Sequence[Member], empty_files: int, skipped: Sequence[Path]) -> None:
        first = members[0].source
        self.name, self.delimiter = name, first.delimiter
        self._listing_notes = list(_listing_notes(len(members), empty_files, skipped))
        self.warning = " ".join(self._listing_notes) if empty_files or skipped else None
        self._members = members
        self._names = [_names_in(it.source, first) for it in members]
        self._fields = list(first.schema)
        for member, names in zip(members[1:], self._names[1:], strict=True):
            self._fields = [_common_field(it, member.source, names[it.name]) for it in self._fields]
        own = set(map(str.casefold, first.schema.names))
        self._keys = list(dict.fromkeys(key for it in members for key in it.partition if key.casefold() not in own))
        self.schema = pa.schema([*self._fields, *((key, pa.string()) for key in self._keys)])

    @property
    def notes(self) -> list[str]:
        notes = list(self._listing_notes)
        if self._keys:
            notes.append(f"Took {quoted(self._keys)} from the names of folders.")
        files_by_note: dict[str, list[str]] = {}
        for source, _, _ in self._members:
            for note in source.notes:
                files_by_note.setdefault(note, []).append(source.name)
        return notes + [f"{files[0]}{_and_more(len(files) - 1)}: {note}" for note, files in files_by_note.items()]

    def _scan(self) -> Iterator[tuple[pa.RecordBatch, float]]:
        before, total = 0, sum(it.size for it in self._members)
        for (source, size, partition), names in zip(self._members, self._names, strict=True):
            for batch, done in source._scan():
                columns = [_cast(batch.column(names[field.name]), field, source) for field in self._fields]
                columns += [pa.repeat(pa.scalar(partition.get(key), pa.string()), len(batch)) for key in self._keys]
                yield pa.RecordBatch.from_arrays(columns, schema=self.schema), (before + done * size) / total
            before += size


def _listing_notes(files: int, empty_files: int, by_name: Sequence[Path]) -> Iterator[str]:
    empty = f", and skipped {counted(empty_files, 'empty file')}" if empty_files else ""
    yield f"Read {counted(files, 'file')} as one input{empty}."
    if shown := [printable(str(it)) for it in by_name[:_SKIPPED_SHOWN]]:
        yield f"Skipped by name: {', '.join(shown)}{_and_more(len(by_name) - len(shown))}."


def _and_more(count: int) -> str:
    return f" and {count:,} more" if count else ""


def _names_in(other: Source, first: Source) -> dict[str, str]:
    """Return what `other` calls each column of `first`. Case counts only where it tells two columns apart."""
    ours, theirs = first.schema.names, other.schema.names
    spare = {it.casefold(): it for it in theirs if it not in ours}
    names = {it: found for it in ours if (found := it if it in theirs else spare.pop(it.casefold(), None)) is not None}
    if len(names) == len(ours) == len(theirs):
        return names
    # A row of people's names looks like any header, except that it has little in common with a real one.
    if look_like_data(ours) or look_like_data(theirs) or 2 * len(names) < min(len(ours), len(theirs)):
        how = "a header may be data, so it is not shown. Each file needs the same row of column names"
    else:
        lacks, adds = [it for it in ours if it not in names], [it for it in theirs if it not in names.values()]
        how = "it " + " and ".join(f"{verb} {quoted(it)}" for verb, it in [("lacks", lacks), ("adds", adds)] if it)
    raise DataError(f"{other.name}: its columns are not those of {first.name}; {how}")


def _kind(field: pa.Field) -> str:
    """A struct's type lists its keys, which are part of a cell."""
    return str(field.type).partition("<")[0]


def _common_field(field: pa.Field, source: Source, name: str) -> pa.Field:
    other = source.schema.field(name).with_name(field.name)
    both = [field, other] if field.type == other.type else [it.with_type(_decoded(it.type)) for it in (field, other)]
    try:
        return pa.unify_schemas([pa.schema([it]) for it in both], promote_options="permissive").field(0)
    except pa.ArrowException:
        raise DataError(
            f"{source.name}: the column {named(field.name, source.schema.names)} is {_kind(other)}, "
            f"but {_kind(field)} in the files before it; write every file with the same types"
        ) from None


def _decoded(kind: pa.DataType) -> pa.DataType:
    """Writers store the same values in several ways."""
    return pa.large_string() if is_text(kind) else kind.value_type if pa.types.is_dictionary(kind) else kind


def _cast(column: pa.Array, field: pa.Field, source: Source) -> pa.Array:
    if column.type == field.type:
        return column
    from samewise.io.render import plain  # deferred, because it imports pyarrow.compute

    try:
        return (plain(column) if is_text(column.type) else column).cast(field.type)
    except pa.ArrowException:
        # Arrow's own message may quote the data.
        raise DataError(
            f"{source.name}: the column {named(field.name, source.schema.names)} has a value that does not fit "
            f"{_kind(field)}, its type in the other files; write every file with the same types"
        ) from None
