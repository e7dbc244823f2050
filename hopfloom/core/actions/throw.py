"""`Throw`, which aims a ball or a vortex ring at a point."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import DIRECTION, MAX_DISTANCE, POINT, Real, Whole
from hopfloom.core.edits import Action, Edit
from hopfloom.core.grid import Grid, Nodes
from hopfloom.core.world import World

BALL = 2.5  # the usual radius of a ball


@runtime_checkable
class Throwable(Protocol):
    """A world in which matter can fly."""

    def flight(self, direction: tuple[float, ...], quanta: int) -> tuple[NDArray[np.int32], Mapping[str, ArrayLike]]:
        """The hop that is nearest to `direction`, and the registers of a node with so many quanta flying along it."""


@dataclass(frozen=True)
class Throw(Action):
    """Lays a ball on the lattice line through `target`, aimed at it. The ball replaces what is where it starts.

    Under a law with @weaving it launches a vortex ring, or in 2D a pair, which has no quanta.
    """

    target: Annotated[tuple[float, ...], POINT, "The point to hit."]
    direction: Annotated[tuple[float, ...], DIRECTION, "The way to fly. A ball takes the nearest port or channel."]
    radius: Annotated[float | None, Real(0, 1000), "The radius; by default 2.5, or 3 cores for a ring."] = None
    quanta: Annotated[int, Whole(1, 255), "Quanta on each node. In a field, over 200 deadlock."] = 120
    hops: Annotated[
        int | None,
        Whole(0, MAX_DISTANCE),
        "Ticks (for a ring, units) to the target; by default as many as fit.",
    ] = None

    def check(self, world: World[Any]) -> None:
        if not (isinstance(world, Throwable) or world.can_weave):
            able = "a world in which matter flies, or whose law has @weaving"
            raise HopfloomError(f"throw acts on {able}, and not on this {world.kind}")

    def resolve(self, world: Any) -> Edit:
        self.check(world)  # the law may have changed since this was scheduled
        if not hasattr(world, "flight"):
            return world.thrown(self)
        hop, registers = world.flight(self.direction, self.quanta)
        return world.patch(self._ball(world.grid, hop), registers)

    def _ball(self, grid: Grid, hop: NDArray[np.int32]) -> Nodes:
        target, radius = grid.nearest_site("target", self.target), BALL if self.radius is None else self.radius
        moving = hop != 0
        behind = np.where(hop > 0, target, np.subtract(grid.size, 1) - target)
        most = max(0, int(((behind - np.floor(radius / grid.scale))[moving] // abs(hop[moving])).min()))
        if self.hops is not None and self.hops > most and grid.boundary != "periodic":
            raise HopfloomError(f"a ball {self.hops} hops from its target starts outside the box; {most} is the most")
        start = target - hop * np.int64(most if self.hops is None else self.hops)
        return grid.ball(start * grid.scale, radius)[0]
