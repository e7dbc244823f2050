"""The viewer in a browser. trame carries the commands and the controls' state; frames and files have routes."""

import asyncio
import functools
import io
import secrets
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from aiohttp import web
from PIL import Image
from trame.ui.html import DivLayout
from trame_server import auth

from hopfloom.app.model import commands, panels, uploads
from hopfloom.app.model.controller import Controller
from hopfloom.app.model.pointer import Pointer
from hopfloom.app.runtime.player import Frame
from hopfloom.app.web.deliveries import CHUNK, Deliveries
from hopfloom.app.web.server import LOOPBACK, PrivateServer
from hopfloom.app.web.stream import FrameStream
from hopfloom.base.parameters import Real
from hopfloom.scenes.catalogue import scene_folders

PAGE = Path(__file__).with_name("page")
SIDE = Real(32, 4096)
MOST_UPLOADED = 4 * 10**9  # bytes


class WebScreen:
    def __init__(
        self, controller: Controller, port: int = 0, host: str = LOOPBACK, public_url: str | None = None
    ) -> None:
        self._controller = controller
        self._pointers: defaultdict[float, Pointer] = defaultdict(lambda: Pointer(controller))  # by tab
        self._stream = FrameStream(controller.command_queue.wake)
        self._encoded: tuple[Image.Image | None, bytes] = None, b""
        # Only a page that has given the token is told this. A cookie would not reach a notebook's frame.
        self._routes = f"io/{secrets.token_urlsafe(32)}"
        self._deliveries = Deliveries(controller, lambda files: self._update_state({"ready_files": files}))
        self._heartbeat_job: Future[None] | None = None
        self._heartbeat_at = 0.0
        self._state = panels.describe(controller)
        self.server = PrivateServer(host, port, self._set_up, public_url)

    # On the player's thread

    def ready(self) -> bool:
        return self._stream.wanted

    def show(self, frame: Frame) -> None:
        self._stream.wanted = False
        if frame.picture is not self._encoded[0]:
            jpeg = io.BytesIO()
            # No chroma subsampling, which would blur thin red lines.
            frame.picture.save(jpeg, "JPEG", quality=95 if frame.fine else 85, subsampling=0)
            self._encoded = frame.picture, jpeg.getvalue()
        self.server.call(self._stream.publish, self._encoded[1], frame.now)

    def describe(self) -> None:
        old, self._state = self._state, panels.describe(self._controller)
        if changes := {name: value for name, value in self._state.items() if value != old[name]}:
            self.server.call(self._update_state, changes)

    def say(self, message: str, trouble: bool) -> None:
        self.server.call(self.server.trame.protocol.publish, "hopfloom.toast", [message, trouble])

    def _point(self, tab: float, *event: Any) -> None:
        self._pointers[tab].handle(*event)

    def _resize(self, width: float, height: float, dense: bool) -> None:
        self._controller.size = round(SIDE.clamp(width)), round(SIDE.clamp(height))
        self._controller.dense = bool(dense)

    # On the server's thread

    def _set_up(self, server: Any) -> None:
        serve = {"page": str(PAGE), **{f"covers/{kind}": str(folder) for kind, folder in scene_folders()}}
        files = {"styles": ["page/page.css"], "module_scripts": ["page/page.js"], "vue_use": ["hopfloom"]}
        server.enable_module({"serve": serve, **files})
        constants = {"routes": self._routes, "ready_files": []} | panels.CONSTANTS
        server.state.update(constants | self._state | {"trame__favicon": "page/icon.svg"})
        server.trigger("run")(functools.partial(self._post, commands.run, self._controller))
        server.trigger("pointer")(functools.partial(self._post, self._point))
        server.trigger("resize")(functools.partial(self._post, self._resize))
        server.trigger("heartbeat")(self._heartbeat)
        routes = [
            web.get(f"/{self._routes}/frames", self._stream.serve),
            web.post(f"/{self._routes}/download", self._deliveries.order),
            web.get(f"/{self._routes}/download", self._deliveries.fetch, allow_head=False),
            web.delete(f"/{self._routes}/download", self._deliveries.discard),
            web.post(f"/{self._routes}/upload", self._upload),
            web.get("/io/{secret}/alive", self._alive),
        ]
        server.controller.on_server_bind.add(lambda site: site.app.add_routes(routes))
        with DivLayout(server) as layout:
            layout.root.add_child((PAGE / "page.html").read_text(encoding="utf-8"))

    def _update_state(self, changes: dict[str, Any]) -> None:
        with self.server.trame.state as state:
            state.update(changes)

    def _post(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._controller.command_queue.post(functools.partial(function, *arguments))

    async def _ask(self, job: Callable[[], Any]) -> Any:
        return await asyncio.wrap_future(self._controller.command_queue.post(job))

    def _heartbeat(self) -> float:
        """The seconds for which the player has left a job waiting."""
        if self._heartbeat_job is None or self._heartbeat_job.done():
            self._heartbeat_job = self._controller.command_queue.post(lambda: None)
            self._heartbeat_at = time.monotonic()
        return time.monotonic() - self._heartbeat_at

    async def _alive(self, request: web.Request) -> web.Response:
        """Tell a page that has lost its connection whether this is still the server that it knew."""
        return web.Response(status=200 if auth.check_secret(f"/{self._routes}/alive", request.path) else 410)

    async def _upload(self, request: web.Request) -> web.StreamResponse:
        name = Path(request.query.get("name", "").replace("\0", "")).name.lstrip(".")[-60:] or "upload"
        if request.content_length is None or request.content_length > MOST_UPLOADED:
            self._controller.command_queue.say(f"{name} is over the limit of {MOST_UPLOADED / 1e9:g} GB for an upload")
            raise web.HTTPConflict
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            path = Path(folder, name)
            with path.open("wb") as file:
                async for chunk in request.content.iter_chunked(CHUNK):
                    file.write(chunk)
            if task := await self._ask(lambda: uploads.take(self._controller, path, "palette" in request.query)):
                await asyncio.gather(asyncio.wrap_future(task), return_exceptions=True)
        return web.Response()
