"""What a job's full run settled, by which its increments are read."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from samewise import _core
from samewise.database.results import Results
from samewise.errors import DataError
from samewise.io.frames import Frame
from samewise.matching.columns import Columns, require_columns
from samewise.matching.inputs import Input, require_ids
from samewise.matching.matcher import Matcher
from samewise.matching.profile import Profile, compiled

FORMAT = 1


class FullRun:
    """The profile of a run of `keys`, `dedupe` or `link`, and how it read each input."""

    def __init__(self, keys_version: str, profile: str, reading: str) -> None:
        whole = json.loads(reading)
        if whole["format"] != FORMAT:
            raise DataError(f"the job has format {whole['format']}, and this release reads format {FORMAT}")
        self.has_current_keys = keys_version == _core.KEYS_VERSION
        self._profile = profile
        self.one_to_one: bool = whole["one_to_one"]
        self._inputs: list[dict[str, Any]] = whole["inputs"]

    @classmethod
    def find(cls, results: Results, kind: str) -> "FullRun | None":
        found = results.only_row(kind, ["keys_version", "profile", "reading"])
        return cls(**found) if found else None

    @classmethod
    def load(cls, results: Results, kind: str, command: str) -> "FullRun":
        if run := cls.find(results, kind):
            return run
        raise no_full_run(command)

    @staticmethod
    def row(profile: Profile, inputs: Sequence[Input], one_to_one: bool = False) -> pa.Table:
        run = {
            "keys_version": _core.KEYS_VERSION,
            "key_profile": profile.key_profile,
            "profile": profile._matcher.profile_json(),
            "reading": json.dumps({"format": FORMAT, "one_to_one": one_to_one, "inputs": list(map(_how_read, inputs))}),
        }
        return pa.Table.from_pylist([run])

    @property
    def profile(self) -> Profile:
        return compiled(self._profile)

    @property
    def id_columns(self) -> list[str]:
        return [how["id"] for how in self._inputs]

    def read(self, at: int, frame: Frame, id: str | None, columns: Columns | None, threads: int | None) -> Input:
        """Read new rows as the input `at` was. A few rows may not show what a column holds, or the order of dates."""
        how, names = self._inputs[at], frame.readable_names
        known = {name: attribute for name, attribute in how["columns"].items() if name in names}
        given = {name: it for name, it in (columns or {}).items() if name in names or len(self._inputs) == 1}
        if id is None:
            require_columns([id := how["id"]], names)
        (table,) = Matcher(profile=self.profile)._inputs([frame], id, {**known, **given}, threads, fewest=1)
        require_ids([table], "an increment")
        if missing := sorted(set(how["subjects"]) - table.subjects):
            raise DataError(f"the new rows have no column for {', '.join(missing)}, which the full run matched on")
        compared = {subject for it in self._inputs for subject in it["subjects"]}
        for name, attribute in table.columns.items():
            if attribute.startswith("custom") and attribute not in compared:
                raise DataError(
                    f"the full run had no {attribute}, so the column {name!r} would not count; "
                    "run the job in full with it, or map it to ignore"
                )
        return replace(table, day_first={**how["day_first"], **table.day_first})


def no_full_run(command: str) -> DataError:
    return DataError(f"the job has no full run in this database; run {command} with its id first")


def _how_read(table: Input) -> dict[str, Any]:
    unused = [name for name in table.frame.readable_names if name not in table.columns]
    columns = {**table.columns, **dict.fromkeys(unused)}
    return {"id": table.id_column, "columns": columns, "subjects": sorted(table.subjects), "day_first": table.day_first}
