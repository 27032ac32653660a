"""A job's cleaned rows, and the plan that cleans further rows alike."""

import json
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from samewise.database.full_run import no_full_run
from samewise.database.results import JOB_ID, Results
from samewise.errors import ConfigError, DataError
from samewise.io.frames import Frame, to_frame
from samewise.io.headers import all_named
from samewise.matching.arrays import plain, text
from samewise.matching.columns import require_columns
from samewise.matching.ids import id_faults
from samewise.standardization import watches
from samewise.standardization.config import load_config
from samewise.standardization.plan import Plan, Result
from samewise.standardization.planning import unused_name
from samewise.wording import quoted

_ROWS, _PLAN = "cleaned", "cleaned_plan"


def replace_cleaned(results: Results, table: Any, plan: Plan | None) -> None:
    rows = _storable(table)
    results.clear(_ROWS)
    results.clear(_PLAN)
    results.add(_ROWS, [rows])
    if plan is not None:
        settings = {"config": plan._config.to_document(), "screens": plan._screens, "columns": rows.column_names}
        results.add(_PLAN, [pa.table({"plan": [json.dumps(settings)]})])


def increment_cleaned(results: Results, frame: Frame, id: str, strict: bool, threads: int | None) -> Result:
    if not (found := results.only_row(_PLAN, ["plan"])):
        raise no_full_run("standardize")
    stored = json.loads(found["plan"])
    plan = Plan(load_config(stored["config"]), screens=stored["screens"], threads=threads, strict=strict)
    _refuse_screens(plan)
    plan._check(frame)
    _refuse_other_date_order(plan, frame)
    require_columns([id], frame.readable_names)
    id = frame.name_for(id)

    result = plan.run(frame)
    rows = _storable(result.table)
    if differing := sorted(set(rows.column_names) ^ set(stored["columns"])):
        raise DataError(
            f"the new rows and the full run must have the same columns, and only one has {all_named(differing)}"
        )
    if id not in rows.column_names or id in {field.name for field in plan.fields}:
        raise ConfigError(f"the id column {id!r} must be one that is stored as it is, and not cleaned")
    if faults := id_faults(ids := plain(rows[id])):
        raise DataError(f"the new rows: the id column {id!r} has {faults}; every row needs an id of its own")
    if not pa.types.is_integer(ids.type):
        rows = rows.set_column(rows.column_names.index(id), id, text(ids))
    results.replace_by(_ROWS, rows, id)
    return result


def arrow(table: Any) -> pa.Table:
    frame = to_frame(table).loaded()
    return pa.table({name: frame.column(name) for name in frame.readable_names})


def _storable(table: Any) -> pa.Table:
    """The input's own `job_id` gives way to ours."""
    rows = arrow(table)
    taken = {name.lower() for name in rows.column_names}
    return rows.rename_columns(
        [unused_name(JOB_ID, taken, "_input") if name.lower() == JOB_ID else name for name in rows.column_names]
    )


def _refuse_screens(plan: Plan) -> None:
    screened = [field.column for field in plan._binding.read_fields if field.max_people_per_value]
    if plan._screens and screened:
        raise ConfigError(
            f"the full run screened {quoted(list(dict.fromkeys(screened)))} by counting people across all its rows, "
            "so an increment could keep values that a full run drops; run the job in full each time, "
            "or once with --no-screens (screens=False in Python) to allow increments"
        )


def _refuse_other_date_order(plan: Plan, frame: Frame) -> None:
    """Dates in the other order would not all be dropped: some would be read as other dates."""
    for field in (it for it in plan._binding.read_fields if it.type == "date_of_birth"):
        layout = watches.parse_step(field.steps)[1]
        values = text(frame.column(frame.name_for(field.column)))
        day_first, month_first = (
            pc.sum(pc.match_substring_regex(values, it.pattern), min_count=0).as_py()
            for it in (watches.DAY_FIRST, watches.MONTH_FIRST)
        )
        if {"DD": month_first > day_first, "MM": day_first > month_first}.get(str(layout)[:2]):
            raise DataError(
                f"the full run read {field.column!r} as {layout}, and the new rows have day and month the other way "
                "round; write them in that layout, or clean them as a job of their own"
            )
