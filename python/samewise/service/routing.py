"""What all routes share: how a body is read and a reply is written, where work runs, and how errors are told."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from fastapi import FastAPI, Request, Response
from pydantic import BaseModel
from pydantic_core import to_json
from starlette.routing import Route

from samewise.errors import SamewiseError
from samewise.service import replies
from samewise.service.bodies import AnyBody, parse
from samewise.service.protection import Refusal

# Work on a body up to this size is too short to be worth handing to a thread.
_SMALL_BODY_BYTES = 48 << 10
_MOST_MESSAGE_CHARACTERS = 1_000
_QUOTED = re.compile(r"""(did you mean )?(?<!\w)(['"`])((?:\\.|(?!\2)[^\\])*+)\2""", re.DOTALL)
_REFUSALS = {
    401: "The server has a token, and it was not sent",
    403: "A foreign `Host` or `Origin`",
    413: "The body is too large",
    422: "A field is wrong, or past its limit",
}
# Few, because each busy thread makes the event loop wait longer for the GIL.
_SLOW_WORK = ThreadPoolExecutor(2, "samewise-work")

T = TypeVar("T")


async def in_thread(work: Callable[[], T], threads: Executor = _SLOW_WORK) -> T:
    return await asyncio.get_running_loop().run_in_executor(threads, work)


async def by_size(work: Callable[[], T], size: int) -> T:
    """Do `work`, whose cost follows the `size` of a body, where it will not hold other requests up."""
    return work() if size <= _SMALL_BODY_BYTES else await in_thread(work)


def post(
    app: FastAPI,
    path: str,
    body: type[AnyBody],
    reply: type[BaseModel],
    example: Mapping[str, Any],
    refusals: Mapping[int, Mapping[str, Any]] | None = None,
) -> Callable[[Callable[[AnyBody, int], Awaitable[Any]]], None]:
    """Declare a route. Its function takes the checked body and its size in bytes, and returns plain data."""

    def declare(answer: Callable[[AnyBody, int], Awaitable[Any]]) -> None:
        async def endpoint(request: Request) -> Response:
            data = await request.body()
            content = await answer(await by_size(lambda: parse(body, data), len(data)), len(data))
            return Response(to_json(content), media_type="application/json")

        summary, _, description = re.sub(r"\n +", "\n", answer.__doc__ or "").partition("\n\n")
        usual = {status: {"description": it} for status, it in _REFUSALS.items()}
        content = {"application/json": {"schema": body.model_json_schema(), "example": example}}
        # The first route answers, without the cost of FastAPI's dependencies. The second describes it.
        app.router.routes.insert(0, Route(f"/v1/{path}", endpoint, methods=["POST"]))
        app.add_api_route(
            f"/v1/{path}",
            endpoint,
            methods=["POST"],
            operation_id=path.replace("/", "_"),
            tags=[path.partition("/")[0]],
            summary=summary,
            description=description,
            responses={
                200: {"model": reply},
                **{status: {"model": replies.Refused, **it} for status, it in {**usual, **(refusals or {})}.items()},
            },
            openapi_extra={"requestBody": {"required": True, "content": content}, "security": [{}, {"token": []}]},
        )

    return declare


@contextmanager
def blaming(
    field: str, names: Collection[str] | None = None, kind: type[SamewiseError] = SamewiseError
) -> Iterator[None]:
    """Lay the library's errors of one `kind` at `field`.

    Args:
        names: For a field that holds settings, all that a message may quote. The library quotes a wrong setting,
            though never a record's value.
    """
    try:
        yield
    except kind as error:
        message = str(error) if names is None else _quoting_only(names, str(error))
        message = message[:_MOST_MESSAGE_CHARACTERS].encode(errors="replace").decode()
        raise Refusal(422, "invalid", message, field) from None


def _quoting_only(names: Collection[str], message: str) -> str:
    known = {name.lower() for name in names}
    return _QUOTED.sub(lambda it: it[0] if it[1] or it[3].lower() in known else "(not shown)", message)
