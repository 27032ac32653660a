"""Making an index of a table, which is one batch run and a bulk load."""

import sqlite3
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from samewise import _core
from samewise.errors import DataError, StorageError
from samewise.index.file import IndexFile
from samewise.index.ids import table_ids
from samewise.index.settings import Reading, Settings, save_first_settings
from samewise.index.store import IndexStore
from samewise.io import check_destination
from samewise.io.destination import explaining_failures
from samewise.io.formats import StrPath
from samewise.io.frames import to_frame
from samewise.io.scratch import scratch_folder
from samewise.matching.columns import Columns, checked_columns
from samewise.matching.inputs import Input
from samewise.matching.matcher import Matcher
from samewise.matching.memory import require_memory
from samewise.matching.profile import compiled

if TYPE_CHECKING:
    from samewise.matching.decisions import Decided

# What suits a few rows would not suit the file that they grow into.
_FEWEST_ROWS_TO_ADAPT = 1000


def build(
    path: StrPath,
    data: Any,
    matcher: Matcher,
    id: str | None,
    columns: Columns | None,
    decisions: Any,
    threads: int | None,
) -> None:
    if Path(path).exists():
        raise _taken(path)
    check_destination(path)
    given = checked_columns(columns, matcher.party)
    (table,) = matcher._inputs([to_frame(data).loaded()], id, given, threads)
    ids, decided = table_ids(table), None
    if decisions is not None:
        from samewise.matching.decisions import decided_in

        decided = decided_in(decisions, [table])
    settings = Settings(matcher, Reading.first(matcher).after_table(table, given))
    require_memory(settings.kernel, [table])
    _create(path, partial(_fill, settings, table, ids, decided, threads))


def _fill(
    settings: Settings,
    table: Input,
    ids: pa.ChunkedArray,
    decided: "Decided | None",
    threads: int | None,
    connection: sqlite3.Connection,
) -> None:
    profile, kernel = settings.matcher.profile, settings.kernel
    adapts = settings.matcher._calibrates and table.rows >= _FEWEST_ROWS_TO_ADAPT
    # From the stored text, as they will be when a record is removed and its keys must be found again.
    records = settings.stored_table(table, threads)
    prepared = kernel.prepare_stored(records, threads)
    outcome = _core.Outcome(prepared, None, [ids], False, adapts, threads, decided.by_row() if decided else ())
    if adapts:
        profile = compiled(outcome.profile_json(), profile._switched_off)
        kernel = profile._matcher
        # The same records, under the keys that the run chose.
        rows = pa.chunked_array([pa.arange(0, table.rows).cast(pa.int32())])
        prepared = _core.joined(prepared, kernel.prepare_stored([], 1), rows, None)
    assigned = pa.table({"id": ids, "cluster_id": outcome.cluster_ids(), "component_id": outcome.component_ids()})
    del outcome

    save_first_settings(connection, profile, settings.reading)
    store = IndexStore(connection, kernel, threads)
    store.insert(assigned, records, prepared, table.has_number_ids)
    if decided is not None:
        store.keep_decisions(decided.given)


def _create(path: StrPath, fill: Callable[[sqlite3.Connection], None]) -> None:
    """The file takes its name only once it is whole."""
    with explaining_failures(path), scratch_folder(Path(path).absolute().parent) as folder:
        unfinished = folder / Path(path).name
        try:
            IndexFile(unfinished, fill).close()
        except StorageError as error:
            raise StorageError(str(error).replace(str(unfinished), str(path))) from None
        try:
            Path(path).touch(0o600, exist_ok=False)
        except FileExistsError:
            raise _taken(path) from None
        Path(f"{path}-wal").unlink(missing_ok=True)  # that of a deleted index would be taken for this one's
        unfinished.replace(path)


def _taken(path: StrPath) -> DataError:
    return DataError(f"{path} exists, and is never overwritten; add to it, or choose another name")
