"""The commands that draw."""

from pathlib import Path
from typing import Any

import hopfloom as hl
from hopfloom.base.errors import HopfloomError
from hopfloom.base.override_text import table_of
from hopfloom.base.paths import destination
from hopfloom.base.text import printable
from hopfloom.cli.common import Commands, Options, add, add_overwrite, open_world, overrides


def add_to(commands: Commands) -> None:
    serve = add(commands, _serve)
    serve.add_argument("--port", type=int, default=0, help="the port (default: any free one)")
    serve.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    serve.add_argument("--public-url", metavar="URL", help="where a proxy serves it, as https://lab.example/viewer/")
    serve.add_argument("--no-browser", action="store_true", help="only print the address")
    add(commands, _view)
    render = add(commands, _render)
    render.add_argument(
        "-o", "--output", required=True, metavar="FILE", help="a .png or .jpg; or a movie: .mp4, .gif or name_####.png"
    )
    render.add_argument("--tick", type=int, metavar="N", help="the tick to draw (default: where the scene opens)")
    render.add_argument(
        "--size", type=int, nargs=2, metavar=("W", "H"), help="in pixels (default: 1600 900, or 1280 720)"
    )
    add_overwrite(render)
    movie = render.add_argument_group("for a movie")
    movie.add_argument("--ticks", type=int, nargs=2, metavar=("FIRST", "LAST"), help="either way round (default: all)")
    movie.add_argument("--every", type=int, metavar="K", help="ticks from one frame to the next (default: 1)")
    movie.add_argument("--fps", type=float, help="frames a second (default: 30)")
    movie.add_argument("--turntable", type=float, nargs="?", const=1, metavar="TURNS", help="take the camera round")
    movie.add_argument("--slow", type=float, metavar="N", help="slow motion: N frames for each step (default: 1)")
    example = "a tick or a second, then view options or slow, as in tick=40 zoom=2 caption=Impact; may be repeated"
    movie.add_argument("--keyframe", action="append", nargs="+", metavar="KEY=VALUE", help=example)


def _serve(options: Options) -> None:
    """open the viewer in a browser (the default)"""
    from hopfloom.app import launch

    launch.serve(_controller(options), options.port, options.host, not options.no_browser, options.public_url)


def _view(options: Options) -> None:
    """open the viewer in a window, or with no screen in a browser"""
    from hopfloom.app import launch

    launch.view(_controller(options))


def _render(options: Options) -> None:
    """save a picture or a movie of a scene"""
    from hopfloom.base.parameters import Whole
    from hopfloom.core.seeking import go_to
    from hopfloom.core.world import MAX_TICK
    from hopfloom.render import movies, pictures

    target = destination(options.output, *pictures.FORMATS, *movies.FORMATS)
    moves = movies.is_movie(target)
    given = {name: value for name, value in vars(options).items() if value is not None}
    for name in given.keys() & ({"tick"} if moves else {"ticks", "every", "fps", "turntable", "slow", "keyframe"}):
        raise HopfloomError(f"--{name} is not for a {target.suffix} file; see `hopfloom render --help`")
    world, keys = (
        open_world(options),
        {name: given[name] for name in given.keys() & {"size", "fps", "turntable", "slow"}},
    )
    if options.keyframe:
        keys["keyframes"] = [table_of(words, "--keyframe", "tick=40") for words in options.keyframe]
    if moves:
        first, last = options.ticks or (0, world.end_tick)
        way, every = 1 if last >= first else -1, Whole(1, MAX_TICK).check("--every", given.get("every", 1))
        hl.movie(world, target, range(first, last + way, way * every), **keys)
    else:
        go_to(world, given.get("tick", world.tick))
        hl.screenshot(world, target, **keys)
    print(printable(target))


def _controller(options: Options) -> Any:
    from hopfloom.app.model.controller import Controller
    from hopfloom.scenes.catalogue import BUILT_IN

    world, name = open_world(options), options.source.lower()
    return Controller(
        world, name if name in BUILT_IN else Path(options.source).name, overrides(options) if name in BUILT_IN else None
    )
