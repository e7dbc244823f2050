"""A drag of a tool that paints. All its edits are one step of undo, though the world plays on meanwhile."""

import contextlib
import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from hopfloom.core.grid import Grid
from hopfloom.core.world import World
from hopfloom.render.style import Aim, Tool

Place = tuple[float, float]

STEP = 0.05  # of the picture; a longer one could take the short way round a periodic world
TIMEOUT = 30  # seconds without a move, after which the button's release is taken to have been lost


class Drag:
    def __init__(self, world: World[Any], start: Place, dab: Callable[[Place, Aim | None], Aim | None]) -> None:
        """`dab` paints at a place, from the last aim, and returns the new one: None where it misses the world."""
        self._dab, self._place, self._moved_at = dab, start, time.monotonic()
        self._aim: Aim | None = None
        self._group = contextlib.ExitStack()
        self._group.enter_context(world.edit())

    @property
    def abandoned(self) -> bool:
        return time.monotonic() > self._moved_at + TIMEOUT

    def carry_to(self, place: Place) -> None:
        start, self._place, self._moved_at = self._place, place, time.monotonic()
        for x, y in np.linspace(start, place, math.ceil(math.dist(start, place) / STEP) + 2)[1:]:
            last, self._aim = self._aim, None
            self._aim = self._dab((x, y), last)

    def end(self) -> None:
        self._group.close()


def aims_along(aim: Aim, tool: Tool, grid: Grid) -> list[Aim]:
    """Where to apply a tool on the way from `aim.previous` to `aim.point`, so that a quick drag leaves no gaps."""
    if aim.previous is None or tool.draws_lines:
        return [aim]
    way = grid.shortest(aim.point - aim.previous)
    count = math.ceil(np.linalg.norm(way) / max(1, tool.reach(tool.action) / 2))
    points = aim.previous + np.outer(np.arange(1, count) / max(1, count), way)
    if grid.boundary == "periodic":
        points %= grid.extent
    return [*(aim._replace(point=point) for point in points), aim]
