"""The exports that hold what a view shows, and not the world's data: a page, a mesh or a diagram."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.core.world import World
from hopfloom.files import gltf, stl, svg
from hopfloom.files.formats import PAGE
from hopfloom.files.page.writing import page_text
from hopfloom.render.camera import Camera
from hopfloom.render.drawing import drawing_of
from hopfloom.render.figures import caption_of
from hopfloom.render.levels import require_level_reached
from hopfloom.render.meshes import surfaces_of
from hopfloom.render.palettes import TRANSPARENT
from hopfloom.render.shapes import Panel, Shape, Tubes
from hopfloom.render.style import colour_names
from hopfloom.render.view import view_of

SIZE = (1600, 900)  # of the picture that a diagram is cut out of, in pixels
SIDES = 24  # of a mesh's tubes
PAPER = 0.84  # on a pale background a diagram's colours are darkened to this share, since they are made to glow
MOST_DIAGRAM_POINTS = 250_000
LEFT_OUT = {PAGE: ("beside", "keyframes"), ".svg": ("beside", "colorbar", "axes")}  # the view options that each lacks


def contents(world: World[Any], suffix: str, keys: Mapping[str, Any], ticks: list[int]) -> bytes:
    """The file. A page moves the world to each of `ticks`."""
    if lacking := [key for key in LEFT_OUT.get(suffix, ()) if keys.get(key)]:
        logging.getLogger("hopfloom").warning("a %s file leaves out %s", suffix, " and ".join(lacking))
    if suffix == PAGE:
        view = view_of(world, {"style": world.notes.view.get("style", "solid"), **keys})
        require_level_reached(world, ((tick, view) for tick in ticks))
        return page_text(world, view, ticks).encode()
    if suffix == ".svg":
        return _diagram(world, keys).encode()
    view = view_of(world, {**keys, "style": "solid"})
    require_level_reached(world, [(world.tick, view)])
    camera = Camera(world, view, SIZE, fine=True)
    shapes = drawing_of(world, view, camera).shapes
    if suffix == ".stl":  # a slice has no inside, and the debris round the strands would be printed as crumbs
        strands: list[Shape] = [shape for shape in shapes if isinstance(shape, Tubes)]
        shapes = strands[:1] or [shape for shape in shapes if not isinstance(shape, Panel)]
    if not (surfaces := list(surfaces_of(shapes, camera, SIDES))):
        raise HopfloomError(
            f"the view has no strand or solid at tick {world.tick}, so there is nothing to write; choose another "
            "tick, or the mode surface"
        )
    return stl.stl(surfaces) if suffix == ".stl" else gltf.glb(surfaces, world.notes.title)


def _diagram(world: World[Any], keys: Mapping[str, Any]) -> str:
    usual = {"style": "glow", "mode": "volume", "background": world.notes.view.get("background", TRANSPARENT)}
    view = view_of(world, usual | ({"color": "strand"} if "strand" in colour_names(world) else {}) | dict(keys))
    camera = Camera(world, view, SIZE, fine=True)
    tubes = next((shape for shape in drawing_of(world, view, camera).shapes if isinstance(shape, Tubes)), None)
    if tubes is None or not (tubes.paths.counts > 1).any():
        raise HopfloomError(f"the view has no strand at tick {world.tick}, so there is no diagram to draw")
    if (count := len(tubes.radii)) > MOST_DIAGRAM_POINTS:
        raise HopfloomError(f"the strands have {count:,} points, and a diagram's limit is {MOST_DIAGRAM_POINTS:,}")
    width = (view.thickness or 2 * float(tubes.radii.max())) * camera.pixels_a_unit
    background = None if view.background == TRANSPARENT else view.background
    on_paper = background is None or view.paleness > 0.5
    lines = _seen(tubes._replace(colours=(tubes.colours * (PAPER if on_paper else 1)).astype(np.uint8)), camera)
    ink = "black" if on_paper else "white"
    return svg.diagram(lines, width, world.notes.title, caption_of(world, view), background, ink)


def _seen(tubes: Tubes, camera: Camera) -> list[svg.Line]:
    x, y, depth, *_ = camera.project(tubes.paths.points)
    # In perspective, it is the inverse of the depth that changes evenly along a line in the picture.
    points = np.column_stack([x, camera.size[1] - y, camera.distance * (1 - camera.distance / depth)])
    lines = np.split(np.arange(len(points)), tubes.paths.counts.cumsum()[:-1])
    laps = [(np.append(line, line[: int(ring)]), ring) for line, ring in zip(lines, tubes.paths.closed, strict=True)]
    return [svg.Line(points[lap], tubes.colours[lap], bool(ring)) for lap, ring in laps if len(lap) > 1]
