"""The actions that lay strands, in any world that can weave."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import MAX_DISTANCE, POINT, Domain, Flag, Real, Several, Text, Whole
from hopfloom.base.paths import beside
from hopfloom.core.actions.lines import Line
from hopfloom.core.edits import Action, Edit
from hopfloom.core.grid import Grid, Points
from hopfloom.core.world import World
from hopfloom.knots.curves import unchecked_curves
from hopfloom.knots.names import fibre_count, is_name
from hopfloom.knots.selecting import FRAME, ChainName, CurveSpec
from hopfloom.knots.table import primes
from hopfloom.knots.weaving import Placement

MAX_QUANTA = 160  # the most that can leave a field's node in a tick, by default
Places = tuple[tuple[float, ...], ...]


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
    """Lays closed strands, once it has proved that they have the curves' invariants.

    In a field they circulate for ever. Under a law with @weaving they are vortices, which have no quanta or beads.
    """

    curves: Annotated[CurveSpec, Curves(), "A name such as 8_19 or hopf:24, a file, or points."]
    quanta: Annotated[int, Whole(1, MAX_QUANTA), "Quanta on the fullest node of a strand."] = 60
    center: Annotated[tuple[float, ...] | None, POINT, "Where the curves go; by default the middle of the box."] = None
    radius: Annotated[float | None, Real(1, MAX_DISTANCE), "How far they reach; by default they fit the box."] = None
    beads: Annotated[int, Whole(0, 1000), "Dense beads on each strand, which show it circulating; 0 for none."] = 3
    taper: Annotated[float, Real(0, 1), "The share of quanta by which the last curve falls short of the first."] = 0.0
    rotate: Annotated[tuple[float, ...], Several(Real(-360, 360), 3), "Degrees about x, then y, then z."] = (0, 0, 0)
    overwrite: Annotated[bool, Flag(), "Whether strands may replace matter, or come close to a vortex."] = False
    name: Annotated[str, Text(), "What to call it, for Tow."] = ""
    frame: Annotated[int | None, FRAME, "Which frame of the file, from 0; by default the first."] = None
    chain: Annotated[str | int | None, ChainName(), "Which chain or molecule of the file; by default all."] = None
    box: Annotated[Any, Box(), "The periodic box to unwrap the points from, in place of the file's; 0 for none."] = None
    closed: Annotated[bool | None, Flag(), "Whether the ends are joined; by default the points decide."] = None
    fit: Annotated[bool, Flag(), "Whether to turn, scale and move the curves, or take them as they are."] = True

    @classmethod
    def from_stored(cls, keys: Mapping[str, Any]) -> Self:
        """Runs that were saved by release 0.2 have no `closed`, since it joined the ends of every array."""
        return cls.from_keys({"closed": True, "box": 0, **keys})

    def check(self, world: World[Any]) -> None:
        _require_weaving(self, world)

    def placement(self, grid: Grid) -> Placement:
        """For a world's `woven`: the curves, and where they go in its box."""
        if grid.dimensions != 3:
            raise HopfloomError(f"weaving needs the 3D lattice fcc12, not {grid.lattice}")
        fibres = fibre_count(self.curves) if isinstance(self.curves, str) else None
        what = fibres or unchecked_curves(self.curves, box=0, closed=True)
        if not self.fit:
            if isinstance(self.curves, str) or self.center or self.radius or any(self.rotate):
                raise HopfloomError("with fit false, give points or a file, and no center, radius or rotate")
            assert not isinstance(what, int)
            return Placement.as_given(what)
        center = grid.center if self.center is None else grid.vector("center", self.center)
        return Placement(what, center, self.radius, self.rotate)

    def resolve(self, world: Any) -> Edit:
        self.check(world)  # the law may have changed since this was scheduled
        return world.woven(self)


@dataclass(frozen=True)
class Vortices(Action):
    """Lays point vortices in a flat world whose law has @weaving, once it has traced them with the right signs.

    Example:
        pond = hl.Automaton("superfluid", "oct8", (200, 100))
        pond.apply(hl.Vortices(positive=[(40, 56)], negative=[(40, 44)]))
    """

    positive: Annotated[Places, Line(0), "The points round which the phase grows anticlockwise."] = ()
    negative: Annotated[Places, Line(0), "The points round which it grows clockwise."] = ()

    def check(self, world: World[Any]) -> None:
        if not hasattr(world, "with_vortices") or world.grid.dimensions != 2:
            raise HopfloomError("vortices acts on a flat world whose law has @weaving; in 3D, use weave")
        _require_weaving(self, world)
        if not self.positive + self.negative:
            raise HopfloomError("vortices needs at least one point, as positive or as negative")

    def resolve(self, world: Any) -> Edit:
        self.check(world)
        points = np.array([world.grid.vector("each point", point) for point in self.positive + self.negative])
        return world.with_vortices(points, np.repeat([1, -1], [len(self.positive), len(self.negative)]))


def _require_weaving(action: Action, world: World[Any]) -> None:
    if not world.can_weave:
        able = "a field, or on a world whose law has @weaving"
        raise HopfloomError(f"{action.verb()} acts on {able}, and not on this {world.kind}")
