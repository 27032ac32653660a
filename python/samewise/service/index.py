"""The routes of a stored index. Ids go in bodies, because proxies log paths."""

import logging
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any, TypeVar

from fastapi import FastAPI

import samewise as sw
from samewise.errors import DuplicateError, IdError, StorageError, UnknownIdError
from samewise.index.ids import checked_id
from samewise.service import bodies, replies
from samewise.service.matching import EXAMPLES
from samewise.service.protection import Refusal
from samewise.service.routing import blaming, in_thread, post

# Writes take turns at the file anyway, and a queue of them must leave threads for reading.
_WRITING = ThreadPoolExecutor(1, "samewise-write")
_READING = ThreadPoolExecutor(2, "samewise-read")
_STORAGE = {503: {"description": "The disk is full, or the file stayed locked"}}
_BY_ID = {404: {"description": "No record has this id"}, **_STORAGE}
_CONFLICT = {409: {"description": "A duplicate was refused, or the id is taken", "model": replies.Duplicate}}
_log = logging.getLogger(__name__)

T = TypeVar("T")


def add_routes(app: FastAPI, index: sw.Index) -> None:
    new, stored = EXAMPLES[index.party]
    by_id = {"id": stored["id"]}

    @post(app, "index/search", bodies.Search, replies.Matches, {"record": new}, _STORAGE)
    async def search(body: bodies.Search, _: int) -> Any:
        """Find the stored records that match a record or need review, best first"""
        return {"matches": await _call(lambda: index.search(body.record, limit=body.limit), _READING)}

    @post(
        app, "index/add", bodies.Add, replies.Added, {"record": stored, "refuse_duplicate": True}, _CONFLICT | _STORAGE
    )
    async def add(body: bodies.Add, _: int) -> Any:
        """Store a record

        Its id is its field `id`, or else a new one. The check for a duplicate and the insert are one transaction.
        """
        return await _call(lambda: index.add(body.record, refuse_duplicate=body.refuse_duplicate), _WRITING)

    @post(app, "index/get", bodies.Stored, replies.Stored, by_id, _BY_ID)
    async def get(body: bodies.Stored, _: int) -> Any:
        """Read a stored record"""
        return {"record": await _call(lambda: index.get(body.id), _READING, "id")}

    @post(app, "index/update", bodies.Update, replies.Added, {**by_id, "record": new}, _CONFLICT | _BY_ID)
    async def update(body: bodies.Update, _: int) -> Any:
        """Replace a stored record, and renew its keys"""
        with blaming("id"):
            checked_id(body.id)
        return await _call(lambda: index.update(body.id, body.record, refuse_duplicate=body.refuse_duplicate), _WRITING)

    @post(app, "index/remove", bodies.Remove, replies.Removed, by_id, _BY_ID)
    async def remove(body: bodies.Remove, _: int) -> Any:
        """Erase stored records

        Erasing writes the whole file again, so send many ids at once.
        """
        ids = body.id if isinstance(body.id, list) else [body.id]
        return {"removed": True, "moved": await _call(lambda: index.remove(*ids), _WRITING, "id")}


async def _call(work: Callable[[], T], threads: Executor, field: str = "record") -> T:
    with blaming(field):
        try:
            return await in_thread(work, threads)
        except DuplicateError as error:
            raise Refusal(409, "duplicate", "matches a stored record", "record", matches=error.matches) from None
        except UnknownIdError:
            raise Refusal(404, "unknown_id", "no stored record has this id", "id") from None
        except IdError:
            raise Refusal(409, "id_taken", "a stored record has this id; update it instead", "record.id") from None
        except StorageError as error:
            _log.error("The index failed: %s", error)
            raise Refusal(503, "storage", "the index cannot be used now; the server's log says why") from None
