"""`Light`, which lays photons in a gas."""

from dataclasses import dataclass
from typing import Annotated

from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import DIRECTION, POINT, Whole
from hopfloom.core.edits import Action, Edit
from hopfloom.worlds.gas.actions.jet import LENGTH, RADIUS, nozzle
from hopfloom.worlds.gas.channels import FREQUENCIES, channel_towards
from hopfloom.worlds.gas.planes import PLANES
from hopfloom.worlds.gas.world import Gas


@dataclass(frozen=True)
class Light(Action):
    """Lays light of one frequency: a beam from a round nozzle, or a ball that shines in all directions."""

    worlds = ("gas",)

    at: Annotated[tuple[float, ...] | None, POINT, "The middle of the nozzle or ball; by default the world's."] = None
    direction: Annotated[tuple[float, ...] | None, DIRECTION, "A beam's direction; by default all directions."] = None
    radius: Annotated[float | None, RADIUS, "The radius of the nozzle or ball; by default it spans the world."] = None
    photons: Annotated[int, Whole(0, 255), "Photons on each site and channel."] = 8
    frequency: Annotated[int, Whole(1, FREQUENCIES), "The energy of each, from 1 (red) to 4 (violet)."] = 1
    length: Annotated[int, LENGTH, "The hops of a beam that are laid at once."] = 1

    def resolve(self, world: Gas) -> Edit:
        grid, planes = world.grid, PLANES["photons"][:, self.frequency - 1]
        at = grid.center if self.at is None else grid.vector("at", self.at)
        radius = float(grid.extent.sum()) if self.radius is None else self.radius
        if self.direction is not None:
            channel = channel_towards(grid.vector("direction", self.direction))
            return world.patch_planes(nozzle(grid, at, channel, radius, self.length), planes[channel], self.photons)
        nodes, _ = grid.ball(at, radius)
        if not len(nodes):
            raise HopfloomError(
                f"the ball of light holds no site of the world ({grid}); check where it is, and its radius"
            )
        return world.patch_planes(nodes, planes, self.photons)
