"""Read several files as one input."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from samewise.errors import DataError
from samewise.io.headers import look_like_data
from samewise.io.source import Source
from samewise.wording import counted, quoted


class ManySource(Source):
    """Files with the same columns, one after another. The first gives the columns their order."""

    def __init__(self, name: str, sources: Sequence[Source], sizes: Sequence[int], empty_files: int) -> None:
        self.name, self.delimiter = name, sources[0].delimiter
        self._sources, self._sizes, self._empty_files = sources, sizes, empty_files
        self.schema = sources[0].schema
        for source in sources[1:]:
            _check_names(sources[0], source)
            self.schema = pa.schema(_common_field(field, source) for field in self.schema)

    @property
    def notes(self) -> list[str]:
        files_by_note: dict[str, list[str]] = {}
        for source in self._sources:
            for note in source.notes:
                files_by_note.setdefault(note, []).append(source.name)
        skipped = f", and skipped {counted(self._empty_files, 'empty file')}" if self._empty_files else ""
        return [
            f"Read {counted(len(self._sources), 'file')} as one input{skipped}.",
            *(
                f"{first}{f' and {len(others):,} more' if others else ''}: {note}"
                for note, (first, *others) in files_by_note.items()
            ),
        ]

    def _scan(self) -> Iterator[tuple[pa.RecordBatch, float]]:
        before, total = 0, sum(self._sizes)
        for source, size in zip(self._sources, self._sizes, strict=True):
            for batch, done in source._scan():
                columns = [_cast(batch.column(field.name), field, source) for field in self.schema]
                yield pa.RecordBatch.from_arrays(columns, schema=self.schema), (before + done * size) / total
            before += size


def _check_names(first: Source, other: Source) -> None:
    ours, theirs = first.schema.names, other.schema.names
    if set(ours) == set(theirs):
        return
    if look_like_data(ours) or look_like_data(theirs):
        how = "a header looks like data, so it is not shown. Each file needs a row of column names"
    else:
        lacks, adds = [it for it in ours if it not in theirs], [it for it in theirs if it not in ours]
        how = "it " + " and ".join(f"{verb} {quoted(it)}" for verb, it in [("lacks", lacks), ("adds", adds)] if it)
    raise DataError(f"{other.name}: its columns are not those of {first.name}; {how}")


def _common_field(field: pa.Field, source: Source) -> pa.Field:
    other = source.schema.field(field.name)
    try:
        return pa.unify_schemas([pa.schema([field]), pa.schema([other])], promote_options="permissive").field(0)
    except pa.ArrowException:
        raise DataError(
            f"{source.name}: the column {field.name!r} is {other.type}, but {field.type} in the files before it; "
            "write every file with the same types"
        ) from None


def _cast(column: pa.Array, field: pa.Field, source: Source) -> pa.Array:
    try:
        return column if column.type == field.type else column.cast(field.type)
    except pa.ArrowException:
        # Arrow's own message may quote the data.
        raise DataError(
            f"{source.name}: the column {field.name!r} has a value that does not fit {field.type}, "
            "its type in the other files; write every file with the same types"
        ) from None
