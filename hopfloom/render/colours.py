"""Colour tables, and the colourings that show one quantity through a table."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom.core.grid import Nodes
from hopfloom.render.blackbody import encode, planck_light
from hopfloom.render.shapes import Colours
from hopfloom.render.style import Colouring, Legend

STEPS = 1024  # of a table that is looked up by a share


@functools.cache
def gradient(stops: tuple[tuple[int, int, int], ...]) -> Colours:
    """A table that runs evenly through some colours."""
    places = np.linspace(0, len(stops) - 1, STEPS + 1)
    channels = [np.interp(places, range(len(stops)), channel) for channel in zip(*stops, strict=True)]
    return np.stack(channels, axis=1).astype(np.uint8)


def glow_table(kelvin: NDArray[Any], brightness: NDArray[Any]) -> Colours:
    """The colours of blackbodies at these temperatures, each dimmed to its share of full brightness."""
    return encode(planck_light(kelvin) * brightness[:, None])


def matplotlib_table(name: str, shares: ArrayLike) -> Colours:
    from matplotlib import colormaps

    return np.asarray(colormaps[name](shares, bytes=True))[:, :3].copy()


def looked_up(table: Colours, shares: NDArray[Any]) -> Colours:
    """Shares run from 0 to 1 along the table, and those beyond take the colours of its ends."""
    return table.take(((len(table) - 1) * shares + 0.5).astype(np.intp), axis=0, mode="clip")


def count_colouring(
    title: str, read: Callable[[Any, Nodes | None], NDArray[np.integer]], name: str, top: int
) -> Colouring:
    """A colouring of whole numbers, by their square root so that small ones show. 0 is black.

    Args:
        title: That of the legend.
        read: From a world and some nodes, or None for all, it gives the numbers.
        name: A Matplotlib colour map.
        top: The number at the end of the scale.
    """
    table = functools.cache(lambda: matplotlib_table(name, np.sqrt(counts / top)) * (counts > 0)[:, None])
    counts, levels = np.arange(top + 1), np.rint(np.linspace(0, 1, 61) ** 2 * top).astype(int)
    return Colouring(
        lambda world, _, nodes: table().take(read(world, nodes), axis=0, mode="clip"),
        lambda *_: Legend(title, table()[levels], [f"{level:,}" for level in levels[::20]]),
    )
