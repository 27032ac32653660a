"""The rows of a query, as a source."""

from collections.abc import Iterator

import pyarrow as pa

from samewise.database.dialect import INPUT, Dialect
from samewise.errors import DataError
from samewise.io import Source
from samewise.io.headers import named


class QuerySource(Source):
    is_repeatable = False

    def __init__(self, dialect: Dialect, sql: str, name: str) -> None:
        self.name = name
        self._dialect = dialect
        with dialect.transaction(f"read {name}", writes=False) as transaction:
            # The line breaks end a comment in `sql`.
            fields = transaction.fetch(f"SELECT * FROM (\n{sql}\n) AS {INPUT} LIMIT 0").schema
            with_input = f"WITH {INPUT} ({', '.join(f'c{at}' for at in range(len(fields)))}) AS (\n{sql}\n)"
            reading = dialect.reading(transaction, with_input, fields)
        self.schema = pa.schema(zip(fields.names, reading.types, strict=True))
        self._sql, self._skipped = f"{with_input} {reading.select}", reading.skipped

    def _scan(self) -> Iterator[tuple[pa.RecordBatch, float]]:
        with self._dialect.transaction(f"read {self.name}", writes=False) as transaction:
            for at, batch in enumerate(transaction.batches(self._sql)):
                yield self._checked(batch if at else batch.slice(self._skipped)), 0.0

    def _checked(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        for field, column in zip(self.schema, batch.columns, strict=True):
            if column.type != field.type:
                raise DataError(f"{self.name}: the column {named(field.name)} changed its type since it was opened")
            try:
                column.validate(full=True)
            except pa.ArrowInvalid:
                raise DataError(
                    f"{self.name}: the column {named(field.name, self.schema.names)} holds text that is not UTF-8"
                ) from None
        return pa.RecordBatch.from_arrays(batch.columns, schema=self.schema)

    def __repr__(self) -> str:
        return f"<samewise source: {self.name}>"
