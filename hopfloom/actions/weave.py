from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from hopfloom._native import MAX_FLUX
from hopfloom.errors import HopfloomError
from hopfloom.knots import weaving
from hopfloom.knots.curves import HOPF_MAJOR, HOPF_MINOR, CurveSpec, curves, fibre_count, hopf_fibres
from hopfloom.parameters import MAX_DISTANCE, POINT, Kind, Real, Whole
from hopfloom.worlds.edits import Action, Edit
from hopfloom.worlds.field import Field, warm
from hopfloom.worlds.grid import Grid, Points

THREAD = 0.2  # the share of a bead's quanta that the strand holds between beads
BEAD_NODES = 3.2  # from a bead's middle to where it has fallen to 1/e
GOLDEN = (5**0.5 - 1) / 2


class Curves(Kind):
    def check(self, name: str, value: Any) -> str | tuple[Points, ...]:
        return f"hopf:{fibre_count(value)}" if isinstance(value, str) else tuple(curves(value))


@dataclass(frozen=True)
class Weave(Action):
    """Lays closed strands that circulate for ever, round any matter that is there. It keeps their linking numbers."""

    curves: Annotated[CurveSpec, Curves(), "'hopf:N', or closed curves as arrays of points."]
    quanta: Annotated[int, Whole(1, MAX_FLUX), "Quanta on the fullest node of a strand."] = 60
    center: Annotated[tuple[float, ...] | None, POINT, "Where the curves go; by default the middle of the box."] = None
    radius: Annotated[float | None, Real(1, MAX_DISTANCE), "How far they reach; by default they fill the box."] = None
    beads: Annotated[int, Whole(0, 1000), "Dense beads on each strand, which show it circulating; 0 for none."] = 3
    taper: Annotated[float, Real(0, 1), "The share of quanta by which the last curve falls short of the first."] = 0.0

    def resolve(self, world: Field) -> Edit:
        if world.grid.dimensions != 3:
            raise HopfloomError(f"weaving needs the 3D lattice fcc12, not {world.grid.lattice}")
        paths = weaving.weave(world.grid, self._placed(world.grid), world.occupied())
        nodes, spins = (np.concatenate(parts) for parts in zip(*paths, strict=True))
        peaks = np.linspace(self.quanta, self.quanta * (1 - self.taper), len(paths))
        # Golden steps keep the beads of different strands out of line.
        loads = [peaks[k] * self._beads(len(path), k * GOLDEN) for k, (path, _) in enumerate(paths)]
        quanta = np.maximum(1, np.rint(np.concatenate(loads)))
        return world.patch(nodes, {"quanta": quanta, "spin": spins, "heat": warm(quanta)})

    def _placed(self, grid: Grid) -> list[Points]:
        center = grid.center if self.center is None else grid.vector("center", self.center)
        room = np.maximum(1, np.minimum(center, grid.extent - center))
        if isinstance(self.curves, str):
            radius = self.radius or 2 * min(room[:2]) * (HOPF_MAJOR + HOPF_MINOR)
            shapes = hopf_fibres(fibre_count(self.curves), radius, max(0, room[2] - 2.5))
        else:
            shapes = weaving.fit(curves(self.curves), room, self.radius)
        return [shape + center for shape in shapes]

    def _beads(self, length: int, phase: float) -> NDArray[np.float64]:
        if not self.beads:
            return np.ones(length)
        spacing = length / self.beads
        from_bead = (np.arange(length) + round(phase * spacing) + spacing / 2) % spacing - spacing / 2
        bead = np.exp(-((from_bead / min(BEAD_NODES, spacing / 4)) ** 2))
        return THREAD + (1 - THREAD) * bead
