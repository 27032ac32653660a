"""The application: its routes, its OpenAPI page and its protection."""

import warnings
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

import samewise as sw
from samewise.matching.columns import PARTIES
from samewise.matching.profile import SHIPPED
from samewise.service import cleaning, index, matching, replies
from samewise.service.protection import Protection, Refusal, internal_failure

_PAGE_FILES = "/docs/static"
_PUBLIC = ("/healthz", "/docs", "/openapi.json")


@dataclass(frozen=True)
class Service:
    """All that a worker process needs to make the application."""

    profiles: dict[str, sw.Profile]
    index_path: str | None
    loopback: bool
    token: str | None = field(repr=False)

    def make_app(self) -> ASGIApp:
        warnings.simplefilter("ignore", sw.FindingWarning)  # the reply has them
        resources = ExitStack()
        app = _bare_app(resources)
        for profile in self.profiles.values():
            matching.add_routes(app, profile)
        cleaning.add_routes(app)
        if self.index_path is not None:
            index.add_routes(app, resources.enter_context(sw.Index(self.index_path, create=False)))
        app.openapi()["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return Protection(app, loopback=self.loopback, token=self.token, is_public=_is_public)


def choose_profiles(sources: Sequence[str], index_path: str | None) -> dict[str, sw.Profile]:
    """Return each party's profile: the index's, or the one given, or the default."""
    given = [
        sw.Profile(it, party) for it in sources for party in (("individual", "entity") if it in SHIPPED else [None])
    ]
    if index_path is not None:
        with sw.Index(index_path, create=False) as opened:
            given.append(opened.profile)
    chosen = {profile.party: profile for profile in given}
    for profile in given:
        if profile != chosen[profile.party]:
            raise sw.ConfigError(
                f"the party {profile.party!r} has two profiles; give one, or none if the index is for that party"
            )
    return {party: chosen.get(party) or sw.Profile("default", party) for party in PARTIES}


def _bare_app(resources: ExitStack) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with resources:
            yield

    app: FastAPI = FastAPIOffline(
        title="samewise",
        version=sw.__version__,
        summary="Clean and match records about people, companies and addresses",
        lifespan=lifespan,
        exception_handlers={Refusal: _refused, HTTPException: _unrouted, Exception: _failed},
        redirect_slashes=False,
        redoc_url=None,  # ReDoc fetches its logo from the internet
        static_url=_PAGE_FILES,
        swagger_ui_parameters={"validatorUrl": None},
        # It would export paths and the messages of exceptions.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )

    @app.get("/healthz", operation_id="health", tags=["health"], summary="Tell that the server is up")
    async def health() -> replies.Health:
        return replies.Health(status="ok", version=sw.__version__)

    return app


def _is_public(path: str) -> bool:
    return path in _PUBLIC or path.startswith(f"{_PAGE_FILES}/")


async def _refused(_: Request, refusal: Refusal) -> Response:
    return refusal.response()


async def _unrouted(_: Request, error: HTTPException) -> Response:
    return Refusal(error.status_code, "no_route", f"{error.detail.lower()}; /docs lists the routes").response(
        error.headers
    )


async def _failed(*_: Any) -> Response:
    return internal_failure()
