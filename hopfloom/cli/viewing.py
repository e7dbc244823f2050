"""The commands that draw."""

from pathlib import Path
from typing import Any

import hopfloom as hl
from hopfloom.cli.common import Commands, Options, add, go_to, open_world
from hopfloom.paths import destination


def add_to(commands: Commands) -> None:
    serve = add(commands, _serve)
    serve.add_argument("--port", type=int, default=0, help="the port on 127.0.0.1 (default: any free one)")
    serve.add_argument("--no-browser", action="store_true", help="only print the address")
    add(commands, _view)
    render = add(commands, _render)
    render.add_argument("-o", "--output", required=True, metavar="FILE", help="a .png or .jpg")
    render.add_argument("--tick", type=int, metavar="N", help="the tick to draw (default: where the scene opens)")
    render.add_argument("--size", type=int, nargs=2, default=(1600, 900), metavar=("W", "H"), help="in pixels")


def _serve(options: Options) -> None:
    """open the viewer in a browser (the default)"""
    from hopfloom.app import launch

    launch.serve(_controller(options), options.port, browser=not options.no_browser)


def _view(options: Options) -> None:
    """open the viewer in a window, or with no screen in a browser"""
    from hopfloom.app import launch

    launch.view(_controller(options))


def _render(options: Options) -> None:
    """save a picture of a scene"""
    from hopfloom.render.pictures import FORMATS

    target, world = destination(options.output, *FORMATS), open_world(options)
    go_to(world, world.tick if options.tick is None else options.tick)
    hl.screenshot(world, target, options.size)
    print(target)


def _controller(options: Options) -> Any:
    from hopfloom.app.controller import Controller
    from hopfloom.scenes.loader import BUILT_IN

    world, name = open_world(options), options.source.lower()
    return Controller(world, name if name in BUILT_IN else Path(options.source).name)
