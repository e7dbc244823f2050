"""The commands that write pictures, movies and files for other programs, from a world or from bare curves."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import hopfloom as hl
from hopfloom.base.errors import HopfloomError
from hopfloom.base.override_text import table_of
from hopfloom.base.paths import destination
from hopfloom.base.text import printable
from hopfloom.cli.common import Commands, Options, add, add_overwrite, open_world, overrides
from hopfloom.cli.identifying import add_selection, selection

MOVIE_OPTIONS = ("ticks", "every", "fps", "turntable", "slow", "keyframe")


def add_to(commands: Commands) -> None:
    render = _add(commands, _render, "a picture (.png .jpg), a movie (.mp4 .gif) or frames (name_####.png)")
    size = "width and height in pixels (default: 1600 900, or 1280 720 for a movie)"
    render.add_argument("--size", type=int, nargs=2, metavar=("W", "H"), help=size)
    movie = render.add_argument_group("for a movie")
    _add_ticks(movie, "1")
    movie.add_argument("--fps", type=float, help="frames a second (default: 30)")
    turns = "circle the camera round the scene, once or TURNS times"
    movie.add_argument("--turntable", type=float, nargs="?", const=1, metavar="TURNS", help=turns)
    movie.add_argument("--slow", type=float, metavar="N", help="slow motion: N frames for each step (default: 1)")
    example = "set the view at a tick or a second, as in tick=40 zoom=2 slow=4 caption=Impact; may be repeated"
    movie.add_argument("--keyframe", action="append", nargs="+", metavar="KEY=VALUE", help=example)

    formats = (
        "a web page (.html), a mesh (.glb .stl), a knot diagram (.svg), curves (.txt .vect .obj), "
        "or for ParaView one tick (.vti .vtp .vts .vtu) or a time series (.pvd)"
    )
    series = _add(commands, _export, formats).add_argument_group("for a page or a time series")
    _add_ticks(series, "about 50 frames in all")
    parts = "what a .pvd holds: volume, flat, torus, strands, things (default: all that the world has)"
    series.add_argument("--parts", nargs="+", metavar="PART", help=parts)


def _add(commands: Commands, function: Callable[[Options], None], formats: str) -> argparse.ArgumentParser:
    command = add(commands, function, source="a scene, a saved run, a curve file, or a knot's name such as 8_19")
    command.add_argument("-o", "--output", required=True, metavar="FILE", help=formats)
    command.add_argument("--tick", type=int, metavar="N", help="the tick to show (default: where the scene opens)")
    add_overwrite(command)
    add_selection(command.add_argument_group("for a curve file"), "the first")
    return command


def _add_ticks(group: Any, usual_step: str) -> None:
    span = "the ticks to cover, backwards if FIRST is after LAST (default: the whole timeline)"
    group.add_argument("--ticks", type=int, nargs=2, metavar=("FIRST", "LAST"), help=span)
    group.add_argument("--every", type=int, metavar="K", help=f"ticks between frames (default: {usual_step})")


def _render(options: Options) -> None:
    """save a picture or a movie of a scene or of curves"""
    from hopfloom.render import movies, pictures

    target = destination(options.output, *pictures.FORMATS, *movies.FORMATS)
    moves = movies.is_movie(target)
    _refuse(options, ["tick"] if moves else MOVIE_OPTIONS, f"a {target.suffix} file")
    source, keys = _opened(options)
    keys |= {name: value for name in ("size", "fps", "turntable", "slow") if (value := vars(options)[name]) is not None}
    if options.keyframe:
        keys["keyframes"] = [table_of(words, "--keyframe", "tick=40") for words in options.keyframe]
    if moves:
        hl.movie(source, target, _ticks(options, source, lambda _: 1), **keys)
    else:
        hl.screenshot(source, target, **keys)
    print(printable(target))


def _export(options: Options) -> None:
    """export a scene or curves as a web page, a mesh, a knot diagram or a file for ParaView"""
    from hopfloom.files.exporting import USUAL_FRAMES
    from hopfloom.files.formats import SUFFIXES, TIMELINES

    target = destination(options.output, *SUFFIXES)
    _refuse(options, ["tick"] if target.suffix.lower() in TIMELINES else ["ticks", "every"], f"a {target.suffix} file")
    source, keys = _opened(options)
    ticks = _ticks(options, source, lambda span: max(1, span // USUAL_FRAMES))
    hl.export(source, target, ticks, options.parts and " ".join(options.parts).replace(",", " ").split(), **keys)
    print(printable(target))


def _refuse(options: Options, names: Iterable[str], what: str) -> None:
    for name in names:
        if vars(options).get(name) is not None:
            raise HopfloomError(f"--{name} is not for {what}; see `hopfloom {options.command.__name__[1:]} --help`")


def _opened(options: Options) -> tuple[Any, dict[str, Any]]:
    """The world at the tick to show; or else the name of the curves, with the keywords that choose and draw them."""
    from hopfloom.core.seeking import go_to

    if not _names_curves(options.source):
        _refuse(options, selection(options), "a scene or a saved run")
        world = open_world(options)
        go_to(world, world.tick if options.tick is None else options.tick)
        return world, {}
    _refuse(options, ["tick", "ticks", "every"], "curves that are not woven")
    keys = {name: value for name, value in selection(options).items() if value is not None}
    for key, value in overrides(options).items():
        if not key.lower().startswith("view."):
            raise HopfloomError(f"curves that are not woven take only view options, as in view.zoom=2, and not {key!r}")
        keys[key.partition(".")[2]] = value
    return options.source, keys


def _names_curves(source: str) -> bool:
    """A built-in scene wins over a knot of the same name, such as trefoil."""
    from hopfloom.files.opening import is_run
    from hopfloom.knots.names import is_name
    from hopfloom.laws.settings import SUFFIX as LAW
    from hopfloom.scenes.catalogue import BUILT_IN

    if source.lower() in BUILT_IN:
        return False
    return is_name(source) or (Path(source).suffix.lower() not in ("", ".toml", LAW) and not is_run(source))


def _ticks(options: Options, source: Any, usual_step: Callable[[int], int]) -> range | None:
    from hopfloom.base.parameters import Whole
    from hopfloom.core.world import MAX_TICK

    if options.ticks is None and options.every is None:
        return None
    first, last = options.ticks or (0, source.end_tick)
    every = usual_step(abs(last - first)) if options.every is None else options.every
    way = 1 if last >= first else -1
    return range(first, last + way, way * Whole(1, MAX_TICK).check("--every", every))
