from dataclasses import dataclass
from typing import Any

import numpy as np

from hopfloom.actions.region import Region
from hopfloom.worlds.edits import Edit
from hopfloom.worlds.field import Field, matter
from hopfloom.worlds.pulse.world import Pulse
from hopfloom.worlds.world import World


@dataclass(frozen=True)
class Clear(Region):
    """Leaves vacuum in a region, by default the whole world. In a pulse, the bodies and sites there go too."""

    worlds = ("field", "gas", "pulse")

    def resolve(self, world: World[Any]) -> Edit:
        nodes = None if self.everywhere else self.nodes(world.grid)
        edit = world.patch(nodes, matter(0, 0) if isinstance(world, Field) else dict.fromkeys(world.registers, 0))
        return Edit.of({**edit.arrays, "empties": np.ones(1, np.uint8)}) if isinstance(world, Pulse) else edit
