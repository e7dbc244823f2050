"""`Ramp`, which lays a gradient of density in a field."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from hopfloom.base.parameters import DIRECTION, Several, Whole
from hopfloom.core.actions.region import Region
from hopfloom.core.edits import Edit
from hopfloom.worlds.field.world import Field, matter


@dataclass(frozen=True)
class Ramp(Region):
    """Replaces a region with inert matter whose density changes evenly across it."""

    worlds = ("field",)

    _: KW_ONLY
    quanta: Annotated[tuple[int, ...], Several(Whole(0, 255), 2), "Quanta on a node at the start and at the end."]
    direction: Annotated[tuple[float, ...] | None, DIRECTION, "The direction of the change; by default outward."] = None

    def resolve(self, world: Field) -> Edit:
        nodes = self.nodes(world.grid)
        quanta = np.interp(self.share_along(world.grid, nodes, self.direction), (0, 1), self.quanta)
        return world.patch(nodes, matter(np.rint(quanta), 0))
