"""Starts the viewer."""

import contextlib
import logging
import os
import signal
import sys
import threading
import webbrowser
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from hopfloom.app.model.controller import Controller
from hopfloom.app.runtime.player import Player
from hopfloom.core.world import World, a_world
from hopfloom.render.canvas import Canvas
from hopfloom.render.gl import has_screen

if TYPE_CHECKING:
    from hopfloom.app.web.notebook import Viewer
    from hopfloom.app.web.screen import WebScreen


def show(world: World[Any], port: int = 0, public_url: str | None = None) -> "Viewer | None":
    """Open the viewer on a world: in a notebook's cell, in a window or, with no screen, in a browser.

    Edits that are made there stay in the world. Outside a notebook, the call returns when the viewer is closed.

    Args:
        world: Any world.
        port: The port of its page; 0 is any free one.
        public_url: Where a proxy serves that page, with `{port}` for the port. Under JupyterHub it is found by itself.

    Returns:
        In a notebook, the viewer, which shows itself in the cell.
    """
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        from hopfloom.app.web.notebook import embed

        return embed(a_world(world), port, public_url)
    view(Controller(a_world(world)), port, public_url)
    return None


def view(controller: Controller, port: int = 0, public_url: str | None = None) -> None:
    if not has_screen():
        print("There is no screen, so the viewer is served to a browser.", file=sys.stderr)
        serve(controller, port, browser=False, public_url=public_url)
        return
    from hopfloom.app.desktop.window import WindowScreen

    with playing(controller) as player, contextlib.ExitStack() as later:
        pages: list[WebScreen] = []

        def open_page() -> None:
            pages[:] = pages or [later.enter_context(web_screen(controller, player, port, public_url=public_url))]
            _announce(pages[0].server.url, browser=True)

        WindowScreen(controller, player, open_page).run()


def serve(
    controller: Controller, port: int = 0, host: str = "127.0.0.1", browser: bool = True, public_url: str | None = None
) -> None:
    with playing(controller) as player, web_screen(controller, player, port, host, public_url) as screen:
        _announce(screen.server.url, browser)
        print("The viewer is at the address above. Ctrl-C stops it.", file=sys.stderr)
        while True:
            player.turn(patience=1)


@contextlib.contextmanager
def playing(controller: Controller) -> Iterator[Player]:
    """Gives a player for the controller. However the block ends, unless the process is killed, the edits are
    autosaved.
    """
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) == signal.SIG_DFL:
                    stack.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        logging.getLogger("hopfloom").addFilter(controller.command_queue.pass_on)
        stack.callback(logging.getLogger("hopfloom").removeFilter, controller.command_queue.pass_on)
        stack.callback(controller.close)
        stack.enter_context(contextlib.suppress(KeyboardInterrupt))
        yield Player(controller, stack.enter_context(Canvas()))


@contextlib.contextmanager
def web_screen(
    controller: Controller, player: Player, port: int, host: str = "127.0.0.1", public_url: str | None = None
) -> Iterator["WebScreen"]:
    from hopfloom.app.web.screen import WebScreen

    screen = WebScreen(controller, port, host, public_url)
    player.screens.append(screen)
    try:
        yield screen
    finally:
        screen.server.stop()


def _announce(url: str, browser: bool) -> None:
    print(url, flush=True)
    # With no desktop, `webbrowser` would start a text browser in this terminal.
    if (
        browser
        and "://" in url
        and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys())
    ):
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
