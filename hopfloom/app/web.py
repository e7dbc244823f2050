"""The viewer in a browser: frames go out as JPEG, and commands come back."""

import asyncio
import functools
import io
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PIL import Image
from trame.ui.html import DivLayout
from trame_rca import module as rca_module

from hopfloom.app import panels
from hopfloom.app.commands import COMMANDS
from hopfloom.app.controller import Controller
from hopfloom.app.player import Player
from hopfloom.app.pointer import Pointer
from hopfloom.app.server import PrivateServer
from hopfloom.parameters import Choice, Real
from hopfloom.render.canvas import Canvas

PAGE = Path(__file__).with_name("page")
IN_FLIGHT = 2  # frames sent and not yet shown; with more, a slow browser would fall ever further behind
SIDE = Real(16, 4096)


class WebScreen:
    """The player's screen, and the handler of the page's remote-controlled area."""

    area_name = "picture"

    def __init__(self, controller: Controller, canvas: Canvas, port: int) -> None:
        self._controller, self._canvas, self._pointer = controller, canvas, Pointer(controller)
        self.player = Player(controller, canvas, self)
        self._sent, self._shown = 0, -IN_FLIGHT  # nothing is drawn until a page gives its size
        self._first_state = panels.CONSTANTS | panels.describe(controller)
        self.server = PrivateServer(port, self._set_up)

    # On the player's thread

    def ready(self) -> bool:
        return self._sent - self._shown < IN_FLIGHT

    def show(self, picture: Image.Image, fine: bool) -> None:
        jpeg = io.BytesIO()
        picture.save(jpeg, "JPEG", quality=95 if fine else 85, subsampling=0)  # thin red lines need all their colour
        self._sent += 1
        meta = {"type": "image/jpeg", "number": self._sent}
        self.server.call(self._streamer.push_content, self.area_name, meta, jpeg.getvalue())

    def describe(self) -> None:
        self.server.call(self._update_state, panels.describe(self._controller))

    def complain(self, message: str) -> None:
        self.server.call(self.server.trame.protocol.publish, "hopfloom.toast", message)

    def _resize(self, width: float, height: float) -> None:
        self._controller.size = round(SIDE.clamp(width)), round(SIDE.clamp(height))
        self._shown = self._sent

    def _file(self, suffix: str) -> bytes:
        from hopfloom.files.vtk import export

        controller = self._controller
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "download" + Choice(*panels.DOWNLOADS).check("download", suffix))
            if path.suffix == ".png":
                width, height = controller.size
                self._canvas.draw(controller.world, controller.view, (2 * width, 2 * height), fine=True).save(path)
            else:
                export(controller.world, path)
            return path.read_bytes()

    # On the server's thread

    def _set_up(self, server: Any) -> None:
        server.enable_module(rca_module)
        server.enable_module({"serve": {"page": str(PAGE)}, "styles": ["page/page.css"], "scripts": ["page/page.js"]})
        server.state.update(self._first_state | {"trame__favicon": "page/icon.svg"})
        server.controller.on_server_ready.add(lambda **_: server.controller.rc_area_register(self))
        server.trigger("run")(self._run_command)
        server.trigger("file")(lambda suffix: self._between_frames(self._file, suffix))
        server.trigger("shown")(self._acknowledge)
        with DivLayout(server) as layout:
            layout.root.add_child((PAGE / "page.html").read_text(encoding="utf-8"))

    def _update_state(self, changes: dict[str, Any]) -> None:
        with self.server.trame.state as state:
            state.update(changes)

    def _between_frames(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return asyncio.wrap_future(self.player.submit(functools.partial(function, *arguments)))

    def _run_command(self, name: str, *arguments: Any) -> Any:
        return self._between_frames(lambda: COMMANDS[name].run(self._controller, *arguments))

    def _acknowledge(self, number: int) -> None:
        self._shown = max(self._shown, min(number, self._sent))
        self.player.wake()

    def set_streamer(self, streamer: Any) -> None:
        self._streamer = streamer

    def update_size(self, origin: str, size: dict[str, float]) -> None:
        self._between_frames(self._resize, size["w"], size["h"])

    def reset(self) -> None:
        """A stream of JPEGs keeps no state."""

    def on_interaction(self, origin: str, event: dict[str, Any]) -> None:
        kind = event["type"]
        if "x" not in event:
            return
        place = event["x"] / event["w"], event["y"] / event["h"]
        if kind.endswith("ButtonPress"):
            self._between_frames(self._pointer.press, *place, kind != "LeftButtonPress" or bool(event["shiftKey"]))
        elif kind.endswith("ButtonRelease"):
            self._between_frames(self._pointer.release, *place)
        elif kind == "MouseMove":
            self._between_frames(self._pointer.move, *place)
        elif kind == "MouseWheel":
            self._between_frames(self._pointer.wheel, -event["spinY"])
