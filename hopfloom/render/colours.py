"""A colouring of whole numbers through a fixed table."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfloom.core.grid import Nodes
from hopfloom.render.palettes import colour_table, looked_up
from hopfloom.render.style import Colouring, Legend, Quantity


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
    table = functools.cache(lambda: looked_up(colour_table(name), np.sqrt(counts / top)) * (counts > 0)[:, None])
    counts, levels = np.arange(top + 1), np.rint(np.linspace(0, 1, 61) ** 2 * top).astype(int)
    return Colouring(
        lambda world, _, nodes: table().take(read(world, nodes), axis=0, mode="clip"),
        lambda *_: Legend(title, table()[levels], [f"{level:,}" for level in levels[::20]]),
        Quantity(title, lambda world, _, nodes: read(world, nodes), cmap=name),
    )
