"""The surface on which a quantity has one value."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.core.world import World
from hopfloom.render.quantities import colouring_of, extremes, scale_of
from hopfloom.render.shapes import Level
from hopfloom.render.view import View

DIMMEST = 170  # a surface is brightened to this, or one near vacuum would be too dark to light


def level_shapes(world: World[Any], view: View) -> list[Level]:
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


def require_level_reached(world: World[Any], frames: Iterable[tuple[int, View]]) -> None:
    """Refuse a picture, a movie or a page whose surface would be empty at every tick. It moves the world to the ticks.

    Args:
        world: The world that is shown.
        frames: The tick and the view of each frame.
    """
    missed = []
    for tick, view in frames:
        if view.mode != "surface" or view.level is None:
            continue
        if tick != world.tick:
            world.seek(tick)
        if quantity := colouring_of(world, view).quantity:
            least, most = extremes(world, view, quantity)
            if least <= view.level <= most and least < most:
                return
            missed.append((view, tick, least, most))
    if missed:
        views, ticks, lows, highs = zip(*missed, strict=True)
        when = f"at tick {ticks[0]}" if len(set(ticks)) == 1 else f"over ticks {min(ticks)} to {max(ticks)}"
        raise HopfloomError(
            f"nothing crosses the level {views[0].level:g}: {when}, {views[0].color} runs from {min(lows):.6g} to "
            f"{max(highs):.6g}"
        )
