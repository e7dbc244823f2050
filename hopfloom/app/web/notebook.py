"""The viewer in a notebook's cell. It runs on a thread of its own, so that other cells can use the same world."""

import atexit
import threading
from concurrent.futures import Future
from html import escape
from typing import Any

from hopfloom.app.launch import playing, web_screen
from hopfloom.app.model.controller import Controller
from hopfloom.app.web.proxy import configured_url, jupyterhub_url
from hopfloom.core.world import World

WATCH = 0.2  # seconds between looks at whether a cell has changed the world
HUB_NOTE = "Under JupyterHub the viewer needs jupyter-server-proxy, installed where the Jupyter server runs."
_OPEN: dict[World[Any], "Viewer"] = {}


class Viewer:
    """A running viewer, which shows itself in a cell. `url` opens it in a tab, and `close()` stops it."""

    def __init__(self, world: World[Any], port: int, public_url: str | None) -> None:
        self._world, self._closing, started = world, False, Future[tuple[str, int]]()
        self.public_url = public_url
        self._controller = Controller(world)
        self._session = self._controller.session
        self._controller.transport.play(0)  # or the world would move under the next cell
        self._thread = threading.Thread(target=self._run, args=[port, started], daemon=True)
        self._thread.start()
        self.url, self.port = started.result()
        atexit.register(self.close)

    def come_back(self) -> None:
        """Show the notebook's world again, after any other that the user has opened in the viewer."""
        self._controller.command_queue.post(lambda: self._controller.enter(self._session))
        self._controller.command_queue.post(lambda: self._controller.transport.play(0))

    def close(self) -> None:
        self._closing = True
        self._controller.command_queue.wake()
        self._thread.join()
        _OPEN.pop(self._world, None)
        atexit.unregister(self.close)

    def __repr__(self) -> str:
        return f"<Viewer of {self._world.grid}>"

    def _repr_html_(self) -> str:
        style = "width:100%;height:640px;border:0"
        frame = f'<iframe src="{escape(self.url)}" allow="clipboard-write" style="{style}"></iframe>'
        # A kernel cannot tell whether its server has that extension, and without it the frame says only "404".
        return f"{frame}<small>{HUB_NOTE}</small>" if self.public_url and self.public_url == jupyterhub_url() else frame

    def _run(self, port: int, started: Future[tuple[str, int]]) -> None:
        try:
            with (
                playing(self._controller) as player,
                web_screen(self._controller, player, port, public_url=self.public_url) as screen,
            ):
                started.set_result((screen.server.url, screen.server.port))
                while not self._closing:
                    player.turn(WATCH)
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)


def embed(world: World[Any], port: int, public_url: str | None = None) -> Viewer:
    """A world that is shown again keeps its one viewer, unless another port or public URL is asked for."""
    if world in _OPEN and (port not in (0, _OPEN[world].port) or public_url not in (None, _OPEN[world].public_url)):
        _OPEN[world].close()
    if world in _OPEN:
        _OPEN[world].come_back()
    else:
        _OPEN[world] = Viewer(world, port, public_url or configured_url() or jupyterhub_url())
    return _OPEN[world]
