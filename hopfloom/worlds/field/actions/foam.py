"""`Foam`, which fills a region of a field with random matter."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import DIRECTION, Real, Whole
from hopfloom.core.actions.region import Region
from hopfloom.core.edits import Edit
from hopfloom.worlds.field.world import Field, matter


@dataclass(frozen=True)
class Foam(Region):
    """Replaces a region, by default the whole field, with random quanta that move in random directions."""

    worlds = ("field",)

    _: KW_ONLY
    least: Annotated[int, Whole(0, 255), "The fewest quanta on a node."] = 0
    most: Annotated[int, Whole(0, 255), "The most quanta on a node."] = 5
    chance: Annotated[float, Real(0, 1), "The chance that each node of the region is set."] = 1.0
    thinning: Annotated[
        tuple[float, ...] | None, DIRECTION, "The direction along which the chance falls to zero, quadratically."
    ] = None
    seed: Annotated[int, Whole(0, 2**63 - 1), "The seed of the noise and the chance."] = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.least > self.most:
            raise HopfloomError(f"least ({self.least}) must not be more than most ({self.most})")

    def resolve(self, world: Field) -> Edit:
        grid, random = world.grid, np.random.default_rng(self.seed)
        nodes = None if self.everywhere and self.chance == 1 and not self.thinning else self.nodes(grid)
        if nodes is not None:
            thinned = (1 - self.share_along(grid, nodes, self.thinning)) ** 2 if self.thinning else 1
            nodes = nodes[random.random(len(nodes), np.float32) < self.chance * thinned]
        shape = world.shape_of("quanta", nodes)
        quanta = random.integers(self.least, self.most, shape, np.uint8, endpoint=True)
        return world.patch(nodes, matter(quanta, random.integers(1, len(grid.ports), shape, np.uint8, endpoint=True)))
