"""Colourings of one quantity, through a perceptual map."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfloom.render.style import Colouring, Colours, Legend
from hopfloom.worlds.grid import Nodes


@functools.cache
def ramp(name: str, top: int) -> Colours:
    """A Matplotlib map over 0 to `top`, by the square root so that small values show. Zero is black."""
    from matplotlib import colormaps

    table: Colours = colormaps[name](np.sqrt(np.arange(top + 1) / top), bytes=True)[:, :3].copy()
    table[0] = 0
    return table


def scalar(title: str, read: Callable[[Any, Nodes | None], NDArray[np.integer]], name: str, top: int) -> Colouring:
    """Values beyond `top` take its colour."""
    levels = np.rint(np.linspace(0, 1, 61) ** 2 * top).astype(int)
    return Colouring(
        lambda world, _, nodes: ramp(name, top).take(read(world, nodes), axis=0, mode="clip"),
        lambda *_: Legend(title, ramp(name, top)[levels], [f"{level:,}" for level in levels[::20]]),
    )
