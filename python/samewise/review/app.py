"""The review page and the one route that it calls. The page's own files hold no data, so they need no token."""

from dataclasses import asdict
from importlib import resources
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from samewise.errors import SamewiseError
from samewise.review.api import Review, SettledError
from samewise.service.protection import Protection, Refusal

_FILES = {
    "/": ("index.html", "text/html"),
    "/review.css": ("review.css", "text/css"),
    **{f"/{name}": (name, "text/javascript") for name in ("review.js", "view.js", "differences.js")},
}
_PAGE_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    "referrer-policy": "no-referrer",
}


class _Change(BaseModel):
    model_config = ConfigDict(extra="forbid")
    action: Literal["same", "different", "undo"]
    ids: tuple[str, str]


class _Step(BaseModel):
    """Each tab keeps its own skipped pairs."""

    model_config = ConfigDict(extra="forbid")
    change: _Change | None = None
    skipped: list[tuple[str, str]] = []


def make_app(review: Review, token: str) -> ASGIApp:
    async def file(request: Request) -> Response:
        name, kind = _FILES[request.scope["path"]]
        return Response((resources.files("samewise.review") / "page" / name).read_bytes(), 200, _PAGE_HEADERS, kind)

    # It runs on the event loop, so that steps are taken one at a time.
    async def step(request: Request) -> Response:
        try:
            asked = _Step.model_validate_json(await request.body())
            outcome = asked.change and _apply(review, asked.change)
            return JSONResponse({**asdict(review.status(asked.skipped)), "outcome": outcome})
        except ValidationError:
            return Refusal(400, "invalid", "not a step of a review", "body").response()
        except SamewiseError as error:
            return Refusal(409, "failed", str(error)).response()

    routes = [*(Route(path, file) for path in _FILES), Route("/step", step, methods=["POST"])]
    return Protection(Starlette(routes=routes), token=token, is_public=_FILES.__contains__)


def _apply(review: Review, change: _Change) -> str:
    if change.action == "undo":
        review.undo(*change.ids)
        return "saved"
    try:
        return "saved" if review.decide(*change.ids, same=change.action == "same") else "known"
    except SettledError:
        return "opposed"
