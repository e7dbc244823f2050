"""Puts a page together from its frames, its scripts and the library."""

import functools
import json
from collections.abc import Sequence
from html import escape
from importlib import metadata
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.base.progress import tracked
from hopfloom.base.text import printable
from hopfloom.core.world import Notes, World
from hopfloom.files.page.packing import Arrays, deflated
from hopfloom.files.page.parts import part_of
from hopfloom.render.camera import Camera
from hopfloom.render.drawing import drawing_of
from hopfloom.render.figures import AXIS_COLOURS, caption_of, torus_sides
from hopfloom.render.palettes import TRANSPARENT, hex_colour
from hopfloom.render.quantities import legend_of
from hopfloom.render.view import View

HERE = Path(__file__).parent
SCRIPTS = ("loading.js", "parts.js", "player.js")
LIBRARY = "k3d/static/standalone.js"  # the bundle that K3D puts into its own pages, which exports three.js
WIDE, TALL = (1280, 720), (720, 1280)  # the page frames the world as pictures of these sizes would
MOST_MEGABYTES = 100
TRIAL_FRAMES = 5  # after so many, a page that is heading for several times the limit is refused


def page_text(world: World[Any], view: View, ticks: Sequence[int]) -> str:
    """The page that plays `ticks`, for which it moves the world; or with no ticks, the page of the world as it is."""
    view = view.replace({"background": "white"}) if view.background == TRANSPARENT else view
    bare = view.replace({"caption": "", "colorbar": False, "axes": False})  # the page has its own places for text
    arrays, frames, legends = Arrays(), [], dict[str, int]()
    for done, tick in enumerate(tracked(ticks or [world.tick], "frame"), 1):
        if ticks:
            world.seek(tick)
        camera = Camera(world, bare, WIDE, fine=True)
        parts = (part_of(shape, camera) for shape in drawing_of(world, view, camera).shapes)
        packed = [arrays.packed(part) for part in parts if part and len(part["points"])]
        legend = legends.setdefault(json.dumps(_legend(world, view)), len(legends))
        frames.append({"tick": tick, "parts": packed, "caption": caption_of(world, view), "legend": legend})
        _require_room(arrays.size, done, len(ticks or frames))

    stride = np.abs(np.diff(ticks)).mean() if len(ticks) > 1 else 1
    library, notices = _library()
    data = {"frames": frames, "legends": [*map(json.loads, legends)], "rate": view.speed / max(stride, 1)}
    data |= {"background": view.background, "paleness": view.paleness, "axes": _axes(world, view)}
    data |= {"camera": _camera(world, bare), "blobs": arrays.blobs, "library": library}
    return Template((HERE / "page.html").read_text("utf-8")).substitute(
        title=(title := escape(printable(world.notes.title))),
        heading=title * (world.notes.title != Notes.title),  # a world that was made in Python has none
        notices=escape(notices, quote=False),
        data=json.dumps(data, separators=(",", ":")).replace("<", r"\u003c"),  # so that no caption ends the script
        script="\n".join((HERE / name).read_text("utf-8") for name in SCRIPTS),
    )


def _require_room(size: int, done: int, count: int) -> None:
    room = MOST_MEGABYTES * 10**6 - len(_library()[0])
    if size > room or (done >= TRIAL_FRAMES and size / done * count > 3 * room):
        fitting = min(room * done // size, done if size > room else count)
        raise HopfloomError(
            f"the page would take about {size / done * count / 1e6:,.0f} MB, and the limit is {MOST_MEGABYTES} MB; "
            f"about {fitting:,} frames would fit, so choose fewer ticks, or save a movie"
        )


def _legend(world: World[Any], view: View) -> dict[str, Any] | None:
    if not view.colorbar:
        return None
    title, colours, labels = legend_of(world, view)
    return {"title": title, "colours": list(map(hex_colour, colours)), "labels": labels}


def _axes(world: World[Any], view: View) -> dict[str, Any] | None:
    if not view.axes:
        return None
    colours = list(map(hex_colour, AXIS_COLOURS[: world.grid.dimensions]))
    return {"colours": colours, "torus": torus_sides(world.grid) if view.mode == "torus" else None}


def _camera(world: World[Any], view: View) -> dict[str, Any]:
    wide, tall = Camera(world, view, WIDE), Camera(world, view, TALL)
    return {
        "azimuth": np.arctan2(-wide.right[0], wide.right[1]),
        "elevation": np.arctan2(wide.back[2], wide.up[2]),
        "focus": wide.focus.tolist(),
        "distance": wide.usual_distance,
        "half": [TALL[0] / 2 / tall.pixels_a_unit, WIDE[1] / 2 / wide.pixels_a_unit],  # the least that is in sight
        "centre": wide.center.tolist(),
        "radius": wide.radius if view.mode == "torus" else float(np.linalg.norm(wide.grid.extent) / 2),
        "flat": view.mode == "flat",
        "parallel": view.parallel,
    }


@functools.cache
def _library() -> tuple[str, str]:
    """The packed script and its licence notices. They are read as files, since importing K3D loads all of Jupyter."""
    k3d = metadata.distribution("k3d")
    script, notices = (Path(str(k3d.locate_file(name))).read_bytes() for name in (LIBRARY, f"{LIBRARY}.LICENSE.txt"))
    heading = f"This page draws with three.js, from the bundle of K3D {k3d.version}, under these licences."
    return deflated(script), "\n\n".join([heading, k3d.read_text("licenses/LICENSE.txt") or "", notices.decode()])
