import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray

from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import MAX_DISTANCE, POINT, Domain, Flag, Real, Several, Text, Whole
from hopfloom.base.paths import beside
from hopfloom.core.edits import Action, Edit
from hopfloom.core.grid import Points
from hopfloom.knots import weaving
from hopfloom.knots.curves import unchecked_curves
from hopfloom.knots.names import fibre_count, is_name
from hopfloom.knots.selecting import FRAME, ChainName, CurveSpec
from hopfloom.knots.strands import topology
from hopfloom.knots.table import primes
from hopfloom.worlds.field.settings import MAX_FLUX
from hopfloom.worlds.field.world import Field, warm

BETWEEN_BEADS = 0.2  # the share of a bead's quanta that the strand holds between beads
BEAD_NODES = 3.2  # from a bead's middle to where it has fallen to 1/e
GOLDEN = (5**0.5 - 1) / 2


class Curves(Domain):
    """A name or curves. A file is read at once, so that a later change to the file does not change the action."""

    read_with = ("frame", "chain", "box", "closed")

    def check(self, name: str, value: Any, **options: Any) -> str | tuple[Points, ...]:
        whole = options.keys() <= {"closed", "box"} and Flag().check("closed", options.get("closed", True))
        named = isinstance(value, str) and is_name(value) and whole
        if named and (fibre_count(value) or value in primes()):  # these are known to be valid, and are slow to build
            return str(value)
        found = unchecked_curves(value, **options)
        return str(value) if named else tuple(found)

    def in_folder(self, value: Any, folder: Path) -> Any:
        return beside(value, folder) if isinstance(value, str) and not is_name(value) else value


class Box(Domain):
    """The lengths or the three edge vectors of a periodic box. The readers of curves check its shape."""

    def check(self, name: str, value: Any) -> Any:
        if isinstance(value := value.tolist() if isinstance(value, np.ndarray) else value, list | tuple):
            return tuple(self.check(name, part) for part in value)
        return Real(-1e100, 1e100).check(name, value)


@dataclass(frozen=True)
class Weave(Action):
    """Lays closed strands that circulate for ever, once it has proved that they have the curves' invariants."""

    worlds = ("field",)

    curves: Annotated[CurveSpec, Curves(), "A name such as 8_19 or hopf:24, a file, or points."]
    quanta: Annotated[int, Whole(1, MAX_FLUX), "Quanta on the fullest node of a strand."] = 60
    center: Annotated[tuple[float, ...] | None, POINT, "Where the curves go; by default the middle of the box."] = None
    radius: Annotated[float | None, Real(1, MAX_DISTANCE), "How far they reach; by default they fill the box."] = None
    beads: Annotated[int, Whole(0, 1000), "Dense beads on each strand, which show it circulating; 0 for none."] = 3
    taper: Annotated[float, Real(0, 1), "The share of quanta by which the last curve falls short of the first."] = 0.0
    rotate: Annotated[tuple[float, ...], Several(Real(-360, 360), 3), "Degrees about x, then y, then z."] = (0, 0, 0)
    overwrite: Annotated[bool, Flag(), "Whether strands may replace matter, and need not go round it."] = False
    name: Annotated[str, Text(), "What to call it, for Tow."] = ""
    frame: Annotated[int | None, FRAME, "Which frame of the file, from 0; by default the first."] = None
    chain: Annotated[str | int | None, ChainName(), "Which chain or molecule of the file; by default all."] = None
    box: Annotated[Any, Box(), "The periodic box to unwrap the points from, in place of the file's; 0 for none."] = None
    closed: Annotated[bool | None, Flag(), "Whether the ends are joined; by default the points decide."] = None

    @classmethod
    def from_stored(cls, keys: Mapping[str, Any]) -> Self:
        """Release 0.2 had no `closed`, and joined the ends of every array."""
        return cls.from_keys({"closed": True, "box": 0, **keys})

    def _woven(self, world: Field) -> weaving.Woven:
        grid = world.grid
        if grid.dimensions != 3:
            raise HopfloomError(f"weaving needs the 3D lattice fcc12, not {grid.lattice}")
        what = (isinstance(self.curves, str) and fibre_count(self.curves)) or unchecked_curves(
            self.curves, box=0, closed=True
        )
        center = grid.center if self.center is None else grid.vector("center", self.center)
        taken = np.empty(0, np.int32)
        if not self.overwrite:  # an empty node of a closed strand is part of it all the same
            taken = np.concatenate([world.occupied(), topology(world).nodes])
        return weaving.weave(grid, weaving.Placement(what, center, self.radius, self.rotate), taken)

    def resolve(self, world: Field) -> Edit:
        paths, skipped, inflated = self._woven(world)
        if unproved := [check for check in skipped if "whole link" not in check]:
            logging.getLogger("hopfloom").warning("woven, but too tangled to check %s", " or ".join(unproved))
        nodes, spins = (np.concatenate(parts) for parts in zip(*paths, strict=True))
        peaks = np.linspace(self.quanta, self.quanta * (1 - self.taper), len(paths))
        # Phases a golden ratio apart keep the beads of different strands from lining up.
        loads = [peaks[k] * self._beads(len(path), k * GOLDEN) for k, (path, _) in enumerate(paths)]
        quanta = np.maximum(1, np.rint(np.concatenate(loads)))
        edit = world.patch(nodes, {"quanta": quanta, "spin": spins, "buffer": 0, "heat": warm(quanta)})
        return edit.about(self.name, held=nodes, skipped=np.array(skipped, str), inflated=np.array(inflated))

    def _beads(self, length: int, phase: float) -> NDArray[np.float64]:
        if not self.beads:
            return np.ones(length)
        spacing = length / self.beads
        from_bead = (np.arange(length) + round(phase * spacing) + spacing / 2) % spacing - spacing / 2
        bead = np.exp(-((from_bead / min(BEAD_NODES, spacing / 4)) ** 2))
        return BETWEEN_BEADS + (1 - BETWEEN_BEADS) * bead
