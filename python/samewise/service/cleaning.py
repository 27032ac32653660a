"""The route that standardizes records."""

from functools import lru_cache
from typing import Any

from fastapi import FastAPI

import samewise as sw
from samewise.io.frames import Frame, to_frame
from samewise.service import bodies, replies
from samewise.service.routing import blaming, in_thread, post
from samewise.standardization.config import Config, load_config

_MOST_OUTPUT_BYTES = 16 << 20
_ROWS_IN_A_TRIAL = 32
_SCREENS_NOTE = "The whole-file screens saw only this request, so they keep a value that many people in a file share."
_INFERENCE_NOTE = "Types and date layouts were inferred from this request alone; send a saved plan to fix them."
_SETTINGS = ("types", "plan", "date_format", "latest_birth_year")
_EXAMPLE = {"records": [{"Given Name": " zoë ", "ZIP": "2057"}], "types": {"Given Name": "first_name"}}


def add_routes(app: FastAPI) -> None:
    @post(app, "standardize", bodies.Standardize, replies.Standardized, _EXAMPLE)
    async def standardize(body: bodies.Standardize, _: int) -> Any:
        """Clean records

        **The whole-file screens and date inference see only this request.** Send the `plan` that was saved from the
        whole file, and types and dates are read as they were there. A value that a screen drops from the whole file,
        because too many people hold it, may still be kept here.
        """
        return await in_thread(lambda: _standardize(body))


def _standardize(body: bodies.Standardize) -> dict[str, Any]:
    names = set().union(*body.records, body.types or ())
    with blaming("plan", names):
        config = None if body.plan is None else _config(body.plan)
    if not body.records:
        return {"records": [], "findings": [], "notes": []}
    options = body.model_dump(exclude={"records", "plan"})
    given = ", ".join(name for name in _SETTINGS if getattr(body, name))
    with blaming("records"), blaming(given or "records", names, sw.ConfigError):
        frame = to_frame(body.records)
        plan = sw.plan(frame, config, **options, threads=1)
        if config is not None:
            _require_modest_output(plan, frame)
        result = plan.run(frame)
    is_inferred = config is None or config.metadata is None or config.standardization is None
    notes = [*[_SCREENS_NOTE] * body.screens, *[_INFERENCE_NOTE] * is_inferred, *result.summary.notes]
    return {"records": result.table.to_pylist(), "findings": result.findings, "notes": notes}


def _require_modest_output(plan: sw.Plan, frame: Frame) -> None:
    """A step can make megabytes of one value, so a caller's steps are first tried on a few rows at a time."""
    if len(plan.fields) > bodies.MOST_FIELDS:
        raise sw.ConfigError(f"may have at most {bodies.MOST_FIELDS} fields")
    size = 0
    for field in plan.fields:
        column = frame.column(frame.name_for(field.column))
        for start in range(0, len(column), _ROWS_IN_A_TRIAL):
            size += field.pipeline.apply(column.slice(start, _ROWS_IN_A_TRIAL), threads=1).nbytes
            if size > _MOST_OUTPUT_BYTES:
                raise sw.ConfigError(f"its steps give more than the limit of {_MOST_OUTPUT_BYTES >> 20} MiB")


@lru_cache(maxsize=16)
def _config(text: str) -> Config:
    # With a line break it is text. Without one it would be taken for a path on the server.
    return load_config(f"{text}\n")
