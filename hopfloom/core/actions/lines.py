"""Lines through points, for the actions that are drawn along one."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hopfloom.base.errors import HopfloomError, refusal
from hopfloom.base.parameters import POINT, Domain
from hopfloom.core.grid import Grid, Points

MAX_POINTS, MAX_LENGTH = 10_000, 200_000


class Line(Domain):
    """A list of at least so many points."""

    def __init__(self, least: int) -> None:
        self.least = least

    def check(self, name: str, value: Any) -> tuple[tuple[float, ...], ...]:
        points = value.tolist() if isinstance(value, np.ndarray) else value
        if not isinstance(points, tuple | list) or not self.least <= len(points) <= MAX_POINTS:
            raise refusal(name, f"a list of {self.least} to {MAX_POINTS:,} points", value)
        return tuple(POINT.check(f"each point of {name}", point) for point in points)


def line_through(grid: Grid, points: Sequence[Sequence[float]], short_way: bool) -> Points:
    """The points as an array. With `short_way`, each step goes across the edge of a periodic box if that is shorter, so
    the line may run out of the box.
    """
    line = np.array([grid.vector("each point", point) for point in points])
    steps = np.diff(line, axis=0)
    if short_way:
        steps = grid.shortest(steps)
    if np.linalg.norm(steps, axis=1).sum() > MAX_LENGTH:
        raise HopfloomError(f"the line is too long; the limit is {MAX_LENGTH:,} node spacings")
    line[1:] = line[0] + steps.cumsum(axis=0)
    return line
