"""Flat pictures of a world's registers, one pixel a cell."""

import functools
from typing import Any

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.core.world import World, a_world
from hopfloom.render.shapes import Colours, Drawing, Skin
from hopfloom.render.style import style_of
from hopfloom.render.view import View, view_of

TORUS_BLOOM = 0.15


def texture(world: World[Any], color: str | None = None, **view: Any) -> Colours:
    """A 2D world as a picture with one pixel for each cell.

    Args:
        world: A 2D world.
        color: The colouring; by default the kind's first.
        **view: The other keys of a scene's [view] table.

    Returns:
        RGB bytes, with the grid's shape and then 3. Row 0 is y = 0, which is the bottom of the flat view.
    """
    if a_world(world).grid.dimensions != 2:
        raise HopfloomError("only a 2D world has a texture; for a 3D one, use screenshot(world, path, mode='slice')")
    colourings = style_of(world).colourings
    chosen = view_of(world, {**view, "color": next(iter(colourings)) if color is None else color})
    with world.lock:
        return colourings[chosen.color].paint(world, chosen, None).reshape(*world.grid.shape, 3)


def plain_skin(world: World[Any], view: View, camera: object) -> Drawing:
    """For `Style.draw`: a 2D world in the view's colouring, with nothing on top of it.

    Args:
        world: A 2D world.
        view: How it is looked at.
        camera: Not used.
    """
    paint = functools.partial(style_of(world).colourings[view.color].paint, world, view)
    return Drawing([Skin(paint)], TORUS_BLOOM if view.mode == "torus" else 0)


def on_ground(colours: Colours, ground: tuple[int, int, int]) -> Colours:
    """The colours with black replaced by a dark `ground`, and bright ones left as they are."""
    lift = np.outer(np.linspace(1, 0, 80), ground).astype(np.uint8)
    brightness = np.maximum(np.maximum(colours[..., 0], colours[..., 1]), colours[..., 2])
    return np.maximum(colours, lift.take(brightness, axis=0, mode="clip"))


def section(world: World[Any], view: View) -> Colours:
    """One plane of a 3D world, with the lower of the other two axes along the rows.

    Half of its places are not sites. Each of those takes the brightest of its six neighbours, so that a thin strand
    looks the same whichever of the two kinds of place it crosses the plane at. In a continuous medium it takes the
    mean of the four in the plane.
    """
    grid = world.grid
    axis, index = view.plane(grid)
    ranges = [np.arange(-1, side + 1) for side in grid.size]
    ranges[axis] = np.arange(index - 1, index + 2)
    sites = np.stack(np.meshgrid(*ranges, indexing="ij"), axis=-1)
    real = grid.is_site(sites)
    if grid.boundary != "periodic":
        real &= ((sites >= 0) & (sites < grid.size)).all(axis=-1)
    slab = np.zeros((*real.shape, 3), np.uint8)
    slab[real] = style_of(world).colourings[view.color].paint(world, view, grid.nodes(sites[real]))

    below, plane, above = np.moveaxis(slab, axis, 0)
    inner = np.s_[1:-1, 1:-1]
    around = [below[inner], above[inner], plane[:-2, 1:-1], plane[2:, 1:-1], plane[1:-1, :-2], plane[1:-1, 2:]]
    is_site = np.moveaxis(real, axis, 0)[1][inner]
    between = np.mean(around[2:], axis=0).astype(np.uint8) if style_of(world).continuous else np.maximum.reduce(around)
    return np.where(is_site[..., None], plane[inner], between).swapaxes(0, 1)
