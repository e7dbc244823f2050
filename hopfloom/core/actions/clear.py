"""`Clear`, which empties a region of any world."""

from dataclasses import dataclass
from typing import Any

from hopfloom.core.actions.region import Region
from hopfloom.core.edits import Edit
from hopfloom.core.world import World


@dataclass(frozen=True)
class Clear(Region):
    """Leaves vacuum in a region, by default the whole world. Whatever lies between the nodes there goes too."""

    def resolve(self, world: World[Any]) -> Edit:
        return world.cleared(None if self.everywhere else self.nodes(world.grid))
