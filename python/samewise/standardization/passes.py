"""The passes that clean an input a part at a time. A table in memory is one part, and is cleaned once."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Protocol

import pyarrow as pa

from samewise import _core
from samewise.io.frames import Frame
from samewise.io.parallel import ahead, ordered_map
from samewise.io.source import Progress
from samewise.io.spool import Spool
from samewise.io.text import as_text
from samewise.io.witnesses import needs_witnesses, witnesses
from samewise.standardization.cleaning import Cleaned, apply_rules, run_pipelines
from samewise.standardization.fields import Binding, Field
from samewise.standardization.fillers import Suspect, suspect_in
from samewise.standardization.totals import Total

Part = tuple[Frame, list[Cleaned]]
"""Some rows of the input, and their bound fields."""


class Survey(Protocol):
    """What the findings need to know of a whole input, wherever it was cleaned."""

    frame: Frame
    totals: list[Total]

    def suspects(self) -> dict[Field, Suspect]: ...


class Passes:
    """Making one does all that must precede the first part, which for a large file is the screens' own pass.

    Attributes:
        totals: For each bound field, the counts of the parts that `parts` has yielded.
    """

    def __init__(
        self, frame: Frame, binding: Binding, *, screens: bool, threads: int | None, progress: Progress | None = None
    ) -> None:
        self.frame = frame
        self.totals: list[Total] = []
        self._binding, self._screens, self._threads = binding, screens, threads
        self._witnesses: dict[Field, pa.ChunkedArray] = {}
        self._shared: dict[Field, _core.SharedValues] | None = None
        self._whole: Part | None = None
        if frame.is_loaded:
            self._whole = self._clean(frame, binding.fields, progress)
        else:
            self._witnesses = self._find_witnesses()
            self._shared = self._find_shared(progress) if screens else {}

    def parts(self, progress: Progress | None = None) -> Iterator[Part]:
        """Yield one part or more. The next is cleaned while the caller works on this one."""
        self.totals = []
        for part, cleaned in self._cleaned(self._binding.fields):
            for total, each in zip(self.totals, cleaned, strict=False):
                total.add(each)
            self.totals = self.totals or list(map(Total, cleaned))
            yield part, cleaned
            self._advance(progress, self.totals[0].tally.rows)

    def suspects(self) -> dict[Field, Suspect]:
        """Count what may be fillers, once `parts` has ended. If there are any, a large file is read once more."""
        suspects = {total.field: suspect for total in self.totals if (suspect := suspect_in(total))}
        for _, cleaned in self._cleaned(list(suspects)) if suspects else ():
            for each in cleaned:
                suspects[each.field].count_in(each.values)
        return suspects

    def _cleaned(self, fields: Sequence[Field]) -> Iterator[Part]:
        if self._whole:
            return iter([(self.frame, [each for each in self._whole[1] if each.field in fields])])
        return ahead((self._clean(part, fields) for part in self.frame.parts()), self._threads)

    def _clean(self, part: Frame, fields: Sequence[Field], progress: Progress | None = None) -> Part:
        binding = self._binding
        for_rules = [binding.last_name, *binding.ssn_behind.values()]
        read = binding.read_fields if self._shared is None else [*fields, *filter(None, for_rules)]
        cleaned = self._run_pipelines(part, read, progress)
        apply_rules(cleaned, binding, screens=self._screens, threads=self._threads, shared=self._shared)
        return part, [cleaned[field] for field in fields]

    def _run_pipelines(
        self, part: Frame, fields: Sequence[Field], progress: Progress | None = None
    ) -> dict[Field, Cleaned]:
        columns = {field: part.column(part.name_for(field.column)) for field in fields}
        for field in columns.keys() & self._witnesses.keys():
            front = self._witnesses[field]
            with_witnesses = pa.chunked_array([*front.chunks, *columns[field].chunks], front.type)
            columns[field] = as_text(with_witnesses)[len(front) :]
        return run_pipelines(columns, self._threads, progress)

    def _find_witnesses(self) -> dict[Field, pa.ChunkedArray]:
        """Only for the rare field that reads timestamps or bytes as text."""
        names = {
            field: name
            for field in self._binding.read_fields
            if needs_witnesses(kind := self.frame.column_type(name := self.frame.name_for(field.column)))
            and not field.pipeline._reads_as_dates(kind)
        }
        found: list[pa.Table] = []
        for part in self.frame.parts() if names else ():
            found = [witnesses(pa.concat_tables([*found, pa.table({it: part.column(it) for it in names.values()})]))]
        return {field: found[0][name] for field, name in names.items()}

    def _find_shared(self, progress: Progress | None) -> dict[Field, _core.SharedValues]:
        """Spool each screened value with who holds it, and then decide a bucket of values at a time."""
        limits = {field: limit for field in self._binding.read_fields if (limit := field.max_people_per_value)}
        if not limits:
            return {}
        person = [self._binding.first_name, self._binding.date_of_birth]
        spool, rows = Spool(), 0
        places: dict[Field, list[list[range]]] = {field: [] for field in limits}
        for part in ahead(self.frame.parts(), self._threads):
            cleaned = self._run_pipelines(part, [*limits, *filter(None, person)])
            names, dates = (cleaned[it].values if it else None for it in person)
            for field in limits:
                buckets = _core.sightings(cleaned[field].values, names, dates, self._threads)
                places[field].append(list(map(spool.append, buckets)))
            self._advance(progress, rows := rows + part.likely_rows())

        shared = {field: _core.SharedValues() for field in limits}

        def decide(field: Field, bucket: Sequence[range]) -> None:
            shared[field].add_bucket(b"".join(map(spool.read, bucket)), limits[field])

        spread = map if self._threads == 1 else ordered_map
        for field in limits:
            list(spread(partial(decide, field), zip(*places[field], strict=True)))
        spool.close()
        return shared

    def _advance(self, progress: Progress | None, rows: int) -> None:
        if progress:
            progress(self.frame.share_of(rows))
