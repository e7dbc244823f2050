"""The surface on which a quantity has one value."""

from typing import Any

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.core.world import World
from hopfloom.render.quantities import colouring_of, extremes, scale_of
from hopfloom.render.shapes import Level, Shape
from hopfloom.render.view import View

DIMMEST = 170  # a surface is brightened to this, or one near vacuum would be too dark to light


def level_shapes(world: World[Any], view: View) -> list[Shape]:
    """By default the level is halfway from vacuum to the furthest value. The surface encloses what is beyond it."""
    if (quantity := colouring_of(world, view).quantity) is None:
        return []
    (least, most), vacuum = extremes(world, view, quantity), quantity.vacuum
    furthest = most if most - vacuum >= vacuum - least else least
    level = (furthest + min(max(vacuum, least), most)) / 2 if view.level is None else view.level
    if not least <= level <= most or least == most:
        return []
    colour = scale_of(world, view, quantity).colours(np.array([level]))[0].astype(float) + 1
    colour = np.minimum(colour * max(1, DIMMEST / colour.max()), 255).astype(np.uint8)
    excess = quantity.read(world, view, None).astype(np.float32) - np.float32(level)
    return [Level(excess if level >= vacuum else -excess, colour)]


def require_level_reached(world: World[Any], view: View) -> None:
    """For a single picture. In a movie or the viewer, a later tick may reach it."""
    if view.mode == "surface" and view.level is not None and (quantity := colouring_of(world, view).quantity):
        least, most = extremes(world, view, quantity)
        if not least <= view.level <= most or least == most:
            raise HopfloomError(
                f"nothing crosses the level {view.level:g}: at tick {world.tick}, {view.color} runs from {least:.6g} "
                f"to {most:.6g}"
            )
