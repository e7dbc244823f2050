"""`Rings`, which lays circulating rings inside one another."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import Choice, Flag, Whole
from hopfloom.core.actions.region import Placed
from hopfloom.core.edits import Edit
from hopfloom.worlds.field.painting.tracks import beaded, nest, smallest_ring
from hopfloom.worlds.field.settings import MAX_FLUX
from hopfloom.worlds.field.sites import landing
from hopfloom.worlds.field.world import Field, matter

RADIUS = Whole(1, 2000)


@dataclass(frozen=True)
class Rings(Placed):
    """Lays nested rings, one for each whole radius, that circulate until something cuts them."""

    worlds = ("field",)

    radius: Annotated[int, RADIUS, "The radius of the outermost ring, in node spacings."]
    inner: Annotated[int | None, RADIUS, "The radius of the innermost ring. By default there is one ring."] = None
    shape: Annotated[str, Choice("polygon", "circle"), "A polygon is the lattice's own octagon or hexagon."] = "polygon"
    quanta: Annotated[int, Whole(0, MAX_FLUX), "Quanta on the fullest node."] = 60
    beads: Annotated[int, Whole(0, 1000), "Dense stretches on each ring, which show it circulating; 0 for none."] = 6
    profile: Annotated[str, Choice("flat", "bell", "fade"), "How the quanta vary from the inner ring out."] = "flat"
    clockwise: Annotated[bool, Flag(), "Whether the innermost ring runs clockwise."] = False
    reverse_every: Annotated[int | None, RADIUS, "The number of rings after which the direction reverses."] = None
    halo: Annotated[int, Whole(0, 2000), "Empty rings on each side, which catch what strays into them."] = 0
    core: Annotated[int | None, RADIUS, "The radius of a rock of the same shape at the middle."] = None

    def resolve(self, world: Field) -> Edit:
        grid, inner = world.grid, self.inner or self.radius
        if inner > self.radius:
            raise HopfloomError(f"inner ({inner}) must not be more than radius ({self.radius})")
        if inner < smallest_ring(grid):
            raise HopfloomError(f"the smallest ring that lasts on {grid.lattice} has radius {smallest_ring(grid)}")
        if self.core and self.core >= inner:
            raise HopfloomError(f"a core of radius {self.core} would bury the ring of radius {inner}")
        if 2 * (reach := self.radius + self.halo) >= grid.extent.min():
            raise HopfloomError(f"rings out to radius {reach} do not fit the world ({grid})")
        offsets, ring, spins, spins_back, along = nest(grid, reach, self.shape)
        rock = ring <= (self.core or -1)
        laid = np.flatnonzero(rock | (spins > 0) & (ring >= inner - self.halo))
        nodes, last = landing(grid, grid.nearest_sites(self.middle(grid)[None]) + offsets[laid])
        if not len(nodes):
            raise HopfloomError(f"the rings hold no node of the world ({grid}); check their center")
        quanta = np.rint(self.quanta * self._profile(ring - inner, self.radius - inner) * beaded(self.beads * along))
        backwards = self.clockwise ^ ((ring - inner) // (self.reverse_every or 2**30) * (ring >= inner) % 2 == 1)
        spins = np.where(backwards, spins_back, spins)
        quanta, spins, rock = quanta[laid[last]], spins[laid[last]], rock[laid[last]]
        return world.patch(nodes, matter(np.where(rock, 255, quanta), spins * ~rock))

    def _profile(self, place: NDArray[np.int32], last: int) -> NDArray[np.float64]:
        across = (place + 1) / (last + 2)
        shapes = {"bell": np.sin(np.pi * across) ** 2, "fade": np.exp(-4 * (place / (last + 1)) ** 2)}
        return shapes.get(self.profile, np.ones(1)) * ((place >= 0) & (place <= last))
