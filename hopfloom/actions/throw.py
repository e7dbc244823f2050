from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom.errors import HopfloomError
from hopfloom.parameters import DIRECTION, MAX_DISTANCE, POINT, Real, Whole
from hopfloom.worlds.edits import Action, Edit
from hopfloom.worlds.field import Field, warm
from hopfloom.worlds.gas.channels import CHANNELS, channel_towards
from hopfloom.worlds.gas.world import Gas
from hopfloom.worlds.grid import Grid, Nodes


@dataclass(frozen=True)
class Throw(Action):
    """Lays a ball on the lattice line through `target`, aimed at it. The ball replaces what is where it starts."""

    worlds = ("field", "gas")

    target: Annotated[tuple[float, ...], POINT, "The point to hit."]
    direction: Annotated[tuple[float, ...], DIRECTION, "The way to fly. The nearest port or channel is taken."]
    radius: Annotated[float, Real(0, 1000), "The radius of the ball."] = 2.5
    quanta: Annotated[int, Whole(1, 255), "Quanta on each node. In a field, over 200 deadlock."] = 120
    hops: Annotated[
        int | None, Whole(0, MAX_DISTANCE), "Ticks of flight to the target; by default as many as the box allows."
    ] = None

    def resolve(self, world: Field | Gas) -> Edit:
        grid = world.grid
        if isinstance(world, Gas):
            channel = channel_towards(grid.vector("direction", self.direction))
            moving = self.quanta * (np.arange(len(CHANNELS)) == channel)[:, None]
            emptied = dict.fromkeys(("rest", "parked", "delayed", "core"), 0)
            return world.patch(self._ball(grid, CHANNELS[channel]), {"moving": moving, **emptied})
        spin = grid.nearest_spin(self.direction)
        values: dict[str, ArrayLike] = {"quanta": self.quanta, "spin": spin, "buffer": 0, "heat": warm(self.quanta)}
        return world.patch(self._ball(grid, grid.ports[spin - 1]), values)

    def _ball(self, grid: Grid, hop: NDArray[np.int32]) -> Nodes:
        target = grid.nearest_site("target", self.target)
        moving = hop != 0
        behind = np.where(hop > 0, target, np.subtract(grid.size, 1) - target)
        most = max(0, int(((behind - np.floor(self.radius / grid.scale))[moving] // abs(hop[moving])).min()))
        if self.hops is not None and self.hops > most and grid.boundary != "periodic":
            raise HopfloomError(f"a ball {self.hops} hops from its target starts outside the box; {most} is the most")
        start = target - hop * np.int64(most if self.hops is None else self.hops)
        return grid.ball(start * grid.scale, self.radius)[0]
