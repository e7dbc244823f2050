"""Exported files wait on the server until a tab has fetched them, so that a reload or a closed tab loses none."""

import asyncio
import contextlib
import secrets
import tempfile
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aiohttp import web

from hopfloom.app.model import downloads
from hopfloom.app.model.controller import Controller

CHUNK = 2**20
GRACE = 60  # seconds for which a fetched file is kept, since a browser may ask for it twice


@dataclass
class Delivery:
    name: str
    tab: str  # the tab that asked for it, which fetches it without a click
    path: Path | None = None  # once it is made
    on_fetched: Callable[[], object] = lambda: None
    ended: asyncio.Event = field(default_factory=asyncio.Event)  # made, failed or cancelled
    taken: asyncio.Event = field(default_factory=asyncio.Event)  # fetched or discarded


class Deliveries:
    """It belongs to the server's thread. `on_change` is given the list of the files that are ready."""

    def __init__(self, controller: Controller, on_change: Callable[[list[dict[str, str]]], None]) -> None:
        self._controller, self._on_change = controller, on_change
        self._all: dict[str, Delivery] = {}
        self._tasks: set[asyncio.Task[None]] = set()  # the event loop holds them only weakly

    async def order(self, request: web.Request) -> web.Response:
        """Begin to make a file, and answer at once with its key: a proxy would not wait for a long movie."""
        key, query = secrets.token_hex(8), request.query
        self._all[key] = Delivery(query.get("name", ""), query.get("tab", ""))
        task = asyncio.create_task(self._make_and_hold(key, query.get("suffix", "")))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return web.Response(text=key)

    async def fetch(self, request: web.Request) -> web.StreamResponse:
        delivery = self._find(request)
        await delivery.ended.wait()
        if delivery.path is None:
            raise web.HTTPConflict  # the user has been told why
        response = web.StreamResponse(headers={"Content-Disposition": "attachment", "Cache-Control": "no-store"})
        response.content_length = delivery.path.stat().st_size
        with contextlib.suppress(ConnectionError), delivery.path.open("rb") as file:
            await response.prepare(request)
            while chunk := file.read(CHUNK):
                await response.write(chunk)
            if not delivery.taken.is_set():
                delivery.taken.set()
                await self._ask(delivery.on_fetched)
        return response

    async def discard(self, request: web.Request) -> web.Response:
        self._find(request).taken.set()
        return web.Response()

    def _find(self, request: web.Request) -> Delivery:
        if delivery := self._all.get(request.query.get("key", "")):
            return delivery
        raise web.HTTPGone

    def _ask(self, job: Callable[[], Any]) -> Awaitable[Any]:
        return asyncio.wrap_future(self._controller.command_queue.post(job))

    async def _make_and_hold(self, key: str, suffix: str) -> None:
        delivery = self._all[key]
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            await self._make(delivery, suffix, Path(folder))
            delivery.ended.set()
            if delivery.path:
                self._announce()
                await delivery.taken.wait()
                self._announce()
            await asyncio.sleep(GRACE)
            del self._all[key]

    async def _make(self, delivery: Delivery, suffix: str, folder: Path) -> None:
        controller = self._controller

        def begin() -> Any:
            path, work = downloads.plan(controller, suffix, folder)
            if suffix == ".hopf":
                session, edits = controller.session, controller.session.edits
                delivery.on_fetched = lambda: controller.library.autosaver.keep_download(session, edits, path)
            return path, controller.background_tasks.start(f"Making the {suffix} file", work)

        if begun := await self._ask(begin):
            path, making = begun
            await asyncio.gather(asyncio.wrap_future(making), return_exceptions=True)
            if making.exception():
                controller.command_queue.post(making.result)  # which tells the user why
            else:
                delivery.path = path

    def _announce(self) -> None:
        waiting = {key: each for key, each in self._all.items() if each.tab and each.path and not each.taken.is_set()}
        self._on_change([{"key": key, "name": each.name, "tab": each.tab} for key, each in waiting.items()])
