"""The slice through a 3D world."""

import functools
from typing import Any

import numpy as np

from hopfloom import _native
from hopfloom.core.grid import Grid, Nodes
from hopfloom.core.world import World
from hopfloom.render.camera import Camera
from hopfloom.render.planes import Plane
from hopfloom.render.quantities import paint
from hopfloom.render.segments import divided, joined
from hopfloom.render.shapes import Array, Panel, Shape
from hopfloom.render.style import style_of
from hopfloom.render.textures import on_ground
from hopfloom.render.view import View

GHOST = 0.3  # the brightness of matter outside the slab
PLANE = (9, 11, 20)
FRAME = (70, 86, 130)
REACH = 1.75  # of the sites that a place on a slice takes its colour from. No place is further than 1 from a site.
TEXELS = 240  # about so many span a slice during playback, and twice as many at rest


def slab_light(grid: Grid, view: View, points: Array, camera: Camera) -> Array:
    """The share of its light that each point keeps in the slice view. Points that the slice hides keep none."""
    plane = view.plane(grid)
    heights, eye_height = plane.heights(points), plane.heights(camera.eye[None])[0]
    light = np.clip(1.5 - (abs(heights) - (view.slab - 1) / 2) / 2, GHOST, 1)
    if view.slab == 1:
        beyond = np.flatnonzero(heights * eye_height < 0)
        to_eye, share = camera.eye - points[beyond], heights[beyond] / (heights[beyond] - eye_height)
        crossing = points[beyond] + to_eye * share[:, None] + 0.5
        light[beyond[((crossing >= 0) & (crossing <= grid.size)).all(axis=1)]] = 0
    return light


def slice_shapes(world: World[Any], view: View, camera: Camera) -> list[Shape]:
    """The slice and its frame, if the view has one. A slab has only the frame, so that the matter behind it shows."""
    if view.mode != "slice":
        return []
    outline = view.plane(world.grid).outline(world.grid)
    frame = joined(divided(np.stack([outline, np.roll(outline, -1, axis=0)], axis=1), FRAME))
    if view.slab > 1:
        return [frame]
    panel = section(world, view, camera.fine)
    return [panel._replace(picture=on_ground(panel.picture, PLANE)), frame]


def section(world: World[Any], view: View, fine: bool = False) -> Panel:
    """The picture on the plane of a slice. Each texel is a mean of the sites round it, weighted by their distance.

    In a world that is not a continuous medium, bright sites count for more. So a thin strand is a round spot in its own
    colour, wherever among the sites it crosses the plane.
    """
    plane = view.plane(world.grid)
    nodes, places, scale, panel = _layout(world.grid, tuple(plane.normal), view.position, fine)
    colours = paint(world, view, nodes)
    brightest = np.maximum(np.maximum(colours[:, 0], colours[:, 1]), colours[:, 2])
    weights = np.ones(len(nodes), np.float32) if style_of(world).continuous else brightest + np.float32(40)
    picture = np.empty_like(panel.picture)
    _native.blend_section(picture, np.column_stack([places, weights, colours]), REACH * scale)
    return panel._replace(picture=picture[..., :3])


@functools.lru_cache(maxsize=2)
def _layout(
    grid: Grid, normal: tuple[float, ...], position: int | None, fine: bool
) -> tuple[Nodes, Array, float, Panel]:
    """The nodes near a slice, their places in texels, the texels in a unit of length, and a blank panel."""
    plane = Plane.across(grid, np.array(normal), position)
    outline, axes = plane.outline(grid), plane.axes
    flat = (outline - plane.point) @ axes.T
    low, sides = flat.min(axis=0), np.ptp(flat, axis=0)
    scale = max(1, round((1 + fine) * TEXELS / max(grid.size)))
    texels = np.maximum(np.ceil(sides * scale - 1e-6), 1).astype(int)
    nodes, points = plane.nodes_near(grid, REACH)
    in_plane = np.einsum("ni,ki->nk", points - plane.point, axes) - low
    places = np.column_stack([in_plane * scale - 0.5, plane.heights(points) * scale]).astype(np.float32)
    blank = np.empty((texels[1], texels[0], 4), np.uint8)
    return nodes, places, scale, Panel(outline, (flat - low) * scale / texels, blank)
