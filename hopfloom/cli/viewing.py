"""The commands that open the viewer."""

from pathlib import Path
from typing import Any

from hopfloom.cli.common import Commands, Options, add, open_world, overrides


def add_to(commands: Commands) -> None:
    serve = add(commands, _serve)
    serve.add_argument("--port", type=int, default=0, help="the port to listen on (default: any free one)")
    serve.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    serve.add_argument("--public-url", metavar="URL", help="the address at which browsers reach it through a proxy")
    serve.add_argument("--no-browser", action="store_true", help="print the address, and do not open a browser")
    add(commands, _view)


def _serve(options: Options) -> None:
    """open the viewer in a browser (the default)"""
    from hopfloom.app import launch

    launch.serve(_controller(options), options.port, options.host, not options.no_browser, options.public_url)


def _view(options: Options) -> None:
    """open the viewer in a desktop window, or in a browser if there is no screen"""
    from hopfloom.app import launch

    launch.view(_controller(options))


def _controller(options: Options) -> Any:
    from hopfloom.app.model.controller import Controller
    from hopfloom.scenes.catalogue import BUILT_IN

    world, name = open_world(options), options.source.lower()
    return Controller(
        world, name if name in BUILT_IN else Path(options.source).name, overrides(options) if name in BUILT_IN else None
    )
