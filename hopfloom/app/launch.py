"""Starts the viewer. Each of these runs until it is closed or interrupted."""

import contextlib
import os
import sys
import threading
import webbrowser
from typing import Any

from hopfloom.app.controller import Controller
from hopfloom.parameters import Whole
from hopfloom.render.canvas import Canvas
from hopfloom.render.gl import has_screen
from hopfloom.worlds.world import World, a_world


def show(world: World[Any]) -> None:
    """Open the viewer on `world`: a window or, with no screen, a page for a browser. Edits made there stay."""
    view(Controller(a_world(world)))


def view(controller: Controller) -> None:
    if not has_screen():
        print("There is no screen, so the viewer is served to a browser.", file=sys.stderr)
        serve(controller, browser=False)
        return
    from hopfloom.app.window import WindowScreen

    with Canvas() as canvas, contextlib.suppress(KeyboardInterrupt):
        WindowScreen(controller, canvas).run()


def serve(controller: Controller, port: int = 0, browser: bool = True) -> None:
    """Port 0 is any free one."""
    from hopfloom.app.web import WebScreen

    port = Whole(0, 65_535).check("port", port)
    with Canvas() as canvas, contextlib.suppress(KeyboardInterrupt):
        screen = WebScreen(controller, canvas, port)
        try:
            print(screen.server.url, flush=True)
            print("The viewer is at the address above. Ctrl-C stops it.", file=sys.stderr)
            # With no desktop, `webbrowser` would start a text browser in this terminal.
            if browser and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys()):
                threading.Thread(target=webbrowser.open, args=[screen.server.url], daemon=True).start()
            while True:
                screen.player.turn(patience=1)
        finally:
            screen.server.stop()
