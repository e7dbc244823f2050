"""One node of a world, followed through time."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom.base.parameters import MAX_DISTANCE, Real, Several
from hopfloom.base.progress import tracked
from hopfloom.core.grid import Nodes
from hopfloom.core.world import World, a_world, tick_list

MOST_TICKS = 10_000_000


def probe(
    world: World[Any], point: ArrayLike, *names: str, ticks: Iterable[int] | None = None
) -> dict[str, NDArray[Any]]:
    """Read one node at every tick. The world stays as it is.

    Args:
        world: Any world.
        point: Where to read. The nearest node is taken.
        *names: The registers or derived arrays to read; by default all the registers.
        ticks: The ticks to read, in any order; by default from 0 to `last_tick`, as in `world.series`.

    Returns:
        A dict with "tick" and each name. Each is an array with a row for each tick, which holds the node's value, or
        its block of values.

    Example:
        hl.probe(hl.open("smash"), (50, 50, 40), "heat", ticks=range(300))["heat"].max()
    """
    grid = a_world(world).grid
    place = Several(Real(-MAX_DISTANCE, MAX_DISTANCE), grid.dimensions).check("point", point)
    node = grid.nodes(grid.nearest_site("point", place)[None])
    listed = tick_list(range(world.last_tick + 1) if ticks is None else ticks, MOST_TICKS, "range(300)")
    for name in names:
        world.shape_of(name)  # which refuses an unknown name
    twin, columns = world.fork(), {name: list[NDArray[Any]]() for name in names or world.registers}
    in_order, rows = np.unique(listed, return_inverse=True)  # each step back would replay from a keyframe
    for tick in tracked(in_order.tolist(), "tick"):
        twin.seek(tick)
        for name, column in columns.items():
            column.append(value_at(twin, name, node))
    return {"tick": np.array(listed), **{name: np.array(column)[rows] for name, column in columns.items()}}


def value_at(world: World[Any], name: str, node: Nodes) -> NDArray[Any]:
    """An array's value or values at one node. It is NaN at a tick whose law lacks that array."""
    if name not in world.layout:
        return np.array(np.nan)
    return world.read(name, node).squeeze(len(world.layout[name].before))
