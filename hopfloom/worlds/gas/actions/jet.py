"""`Jet`, which feeds moving mass into a gas, and the nozzle that it shares with `Light`."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import DIRECTION, MAX_DISTANCE, POINT, Real, Whole
from hopfloom.core.edits import Action, Edit
from hopfloom.core.grid import Grid, Nodes, Points
from hopfloom.worlds.gas.channels import CHANNELS, channel_towards
from hopfloom.worlds.gas.planes import PLANES
from hopfloom.worlds.gas.world import Gas

RADIUS, LENGTH = Real(0, MAX_DISTANCE), Whole(1, 1000)


def nozzle(grid: Grid, at: Points, channel: int, radius: float, length: int) -> Nodes:
    """On each of the channel's lines within `radius` of `at`, the first `length` sites from there on."""
    hop = CHANNELS[channel]
    square = int(hop @ hop)
    reach = radius * np.sqrt(1 - hop**2 / square) + length * abs(hop) / 2
    nodes, offsets = grid.around(at + length * hop / 2, reach)
    along = np.einsum("nk,k->n", offsets, hop) / square  # in hops, from the middle
    aside = np.linalg.norm(offsets - np.outer(along, hop), axis=1)
    nodes = nodes[(aside <= radius + 1e-9) & (along >= -length / 2 - 1e-9) & (along < length / 2 - 1e-9)]
    if not len(nodes):
        raise HopfloomError(f"the nozzle holds no site of the world ({grid}); check where it is, and its radius")
    return nodes


@dataclass(frozen=True)
class Jet(Action):
    """Lays moving mass across a round nozzle. Schedule it with `every=1` to make a steady jet."""

    worlds = ("gas",)

    at: Annotated[tuple[float, ...], POINT, "The middle of the nozzle."]
    direction: Annotated[tuple[float, ...], DIRECTION, "The direction, rounded to the nearest channel."]
    radius: Annotated[float, RADIUS, "The radius of the nozzle."] = 4
    quanta: Annotated[int, Whole(0, 255), "Quanta on each site."] = 12
    length: Annotated[int, LENGTH, "The hops of the jet that are laid at once."] = 1

    def resolve(self, world: Gas) -> Edit:
        grid = world.grid
        channel = channel_towards(grid.vector("direction", self.direction))
        nodes = nozzle(grid, grid.vector("at", self.at), channel, self.radius, self.length)
        return world.patch_planes(nodes, PLANES["moving"][channel], self.quanta)
