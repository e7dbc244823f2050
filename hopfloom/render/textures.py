"""Flat pictures of a world's registers, one pixel a cell."""

import functools
from typing import Any

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.core.world import World, a_world
from hopfloom.render.quantities import paint
from hopfloom.render.shapes import Colours, Drawing, Skin
from hopfloom.render.style import colour_names
from hopfloom.render.view import View, checked_view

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
    chosen = checked_view(world, {**view, "color": colour_names(world)[0] if color is None else color})
    with world.lock:
        return paint(world, chosen).reshape(*world.grid.shape, 3)


def plain_skin(world: World[Any], view: View, camera: object) -> Drawing:
    """For `Style.draw`: a 2D world in the view's colouring, with nothing on top of it.

    Args:
        world: A 2D world.
        view: How it is looked at.
        camera: Not used.
    """
    return Drawing([Skin(functools.partial(paint, world, view))], TORUS_BLOOM if view.mode == "torus" else 0)


def on_ground(colours: Colours, ground: tuple[int, int, int]) -> Colours:
    """The colours with black replaced by a dark `ground`, and bright ones left as they are."""
    lift = np.outer(np.linspace(1, 0, 80), ground).astype(np.uint8)
    brightness = np.maximum(np.maximum(colours[..., 0], colours[..., 1]), colours[..., 2])
    return np.maximum(colours, lift.take(brightness, axis=0, mode="clip"))
