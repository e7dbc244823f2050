"""What can be done to a pulse universe."""

from dataclasses import KW_ONLY, dataclass
from itertools import pairwise
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from hopfloom.base.errors import HopfloomError, refusal
from hopfloom.base.parameters import MAX_DISTANCE, Flag, Real, Several, Whole
from hopfloom.core.actions.lines import Line, line_through
from hopfloom.core.edits import Action, Edit
from hopfloom.worlds.pulse.arithmetic import cos_sin
from hopfloom.worlds.pulse.cells import FOLD, PLAIN_COLOUR, pulsers
from hopfloom.worlds.pulse.edits import PulseEdit
from hopfloom.worlds.pulse.matter import MAX_BODIES, MAX_MASS, new_bodies, new_sites
from hopfloom.worlds.pulse.settings import Purpose
from hopfloom.worlds.pulse.source_rings import Records
from hopfloom.worlds.pulse.world import Pulse

PAIR = Several(Real(-MAX_DISTANCE, MAX_DISTANCE), 2)
COLOUR = Several(Whole(0, 255), 3)
RADIUS = Real(0, 512)
MAX_STROKE = 50_000_000  # cells, summed over the discs at its points


class WellId(Whole):
    def check(self, name: str, value: Any) -> int:
        """Takes a well's id, or a record from `Pulse.wells`."""
        is_record = isinstance(value, np.void) and "id" in (value.dtype.names or ())
        return super().check(name, value["id"] if is_record else value)


@dataclass(frozen=True)
class Paint(Action):
    """Sets a disc of cells blinking, except for folds, and colours its cells and bodies."""

    worlds = ("pulse",)

    at: Annotated[tuple[float, ...], PAIR, "The middle of the disc."]
    radius: Annotated[float, RADIUS, "The radius of the disc."] = 6
    color: Annotated[tuple[int, ...], COLOUR, "Red, green and blue, from 0 to 255."] = PLAIN_COLOUR
    _: KW_ONLY
    through: Annotated[
        tuple[tuple[float, ...], ...], Line(0), "Further points that the disc is dragged through, the shortest way."
    ] = ()

    def resolve(self, world: Pulse) -> Edit:
        grid = world.grid
        places = [_place(world, "at", self.at), *(_place(world, "through", point) for point in self.through)]
        if len(places) * min(grid.count, (2 * self.radius) ** 2) > MAX_STROKE:
            raise HopfloomError(f"{len(places):,} points are too many for a radius of {self.radius:g}; give fewer")
        points = line_through(grid, np.array(places).tolist(), short_way=True)
        covered = np.zeros(grid.count, bool)
        covered[grid.nodes(np.floor(points + 0.5).astype(int))] = True  # however small the radius
        for start, end in pairwise([*points, points[-1]]):
            covered[grid.near(start, end, self.radius + 1e-9)[0]] = True
        tinted = np.flatnonzero(covered).astype(np.int32)
        nodes = tinted[world.read("state", tinted) != FOLD]
        patch = world.patch(nodes, {"state": pulsers(world.kernel, nodes), "exposure": 0, "lineage": self.color})
        return PulseEdit.of(patch)._replace(tinted=tinted, tint=np.array(self.color, np.uint8)).stored()


@dataclass(frozen=True)
class AddSite(Action):
    """Adds a fixed source of rings, with no mass. A star of mass 12 in its cell collapses into a well."""

    worlds = ("pulse",)

    at: Annotated[tuple[float, ...], PAIR, "Where it is."]

    def resolve(self, world: Pulse) -> Edit:
        return PulseEdit(new_sites=new_sites(*_place(world, "at", self.at))).stored()


@dataclass(frozen=True)
class AddBody(Action):
    """Adds dust, a star or a well. Before the big bang it waits where it is."""

    worlds = ("pulse",)

    at: Annotated[tuple[float, ...], PAIR, "Where it starts."]
    mass: Annotated[int, Whole(1, MAX_MASS), "Dust up to 4, and a star above. From 48 it collapses."] = 1
    velocity: Annotated[tuple[float, ...], PAIR, "In cells a flip, up to the speed of light."] = (0, 0)
    well: Annotated[bool, Flag(), "Whether it is a well from the start."] = False
    color: Annotated[tuple[int, ...], COLOUR, "Red, green and blue, from 0 to 255."] = PLAIN_COLOUR

    def resolve(self, world: Pulse) -> Edit:
        _require_room(world, 1)
        at = np.array([complex(*_place(world, "at", self.at))])
        body = new_bodies(at, complex(*self.velocity), self.mass, self.color)
        body["well"] = self.well
        return PulseEdit(new_bodies=body).stored()


@dataclass(frozen=True)
class AddDisc(Action):
    """Adds dust round a well, evenly in radius. It moves with the well, and circles it from +x toward +y."""

    worlds = ("pulse",)

    well: Annotated[int | None, WellId(0, 2**62), "The well, or its id; by default the heaviest."] = None
    count: Annotated[int, Whole(1, 1_000_000), "The number of bodies."] = 4000
    inner: Annotated[float, RADIUS, "The least radius."] = 6
    outer: Annotated[float, RADIUS, "The greatest radius."] = 28
    color: Annotated[tuple[int, ...], COLOUR, "Red, green and blue, from 0 to 255."] = PLAIN_COLOUR

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.inner <= self.outer or self.outer == 0:
            raise HopfloomError(f"outer must be above 0, and no less than inner ({self.inner:g}), not {self.outer:g}")

    def resolve(self, world: Pulse) -> Edit:
        _require_room(world, self.count)
        if self.outer > world.side / 2:
            raise refusal("outer", f"at most half of the field, {world.side // 2}", self.outer)
        law, well, places = world.kernel, self._chosen(world.wells), np.arange(self.count)
        radii = self.inner + (self.outer - self.inner) * (places + 0.5) / self.count
        across, up = cos_sin(2 * np.pi * law.rand(Purpose.DISC, places + (well["id"] << 32)))
        outward = across + 1j * up
        circular = np.sqrt(law.gravity * well["mass"] / np.maximum(radii, 1e-9))
        velocity = complex(well["vx"], well["vy"]) + 1j * outward * np.minimum(law.light, circular)
        dust = new_bodies(complex(well["x"], well["y"]) + radii * outward, velocity, 1, self.color)
        return PulseEdit(new_bodies=dust, caps=np.array([0, 0, np.count_nonzero(circular > law.light), 0])).stored()

    def _chosen(self, wells: Records) -> np.void:
        if not len(wells):
            raise HopfloomError("a disc needs a well to circle; add a well first")
        ids = wells["id"].tolist()
        if self.well is not None and self.well not in ids:
            raise refusal("well", f"the id of a well, such as {', '.join(map(str, ids[:8]))}", self.well)
        return wells[0 if self.well is None else ids.index(self.well)]


def _place(world: Pulse, name: str, point: tuple[float, ...]) -> NDArray[np.float64]:
    """The point wrapped into the field. One that is more than half a side outside is refused, as surely a mistake."""
    side, place = world.side, world.grid.vector(name, point)
    if abs(place - side / 2).max() > side:
        raise HopfloomError(f"{name} ({point[0]:g}, {point[1]:g}) is far outside the field, which is {side} a side")
    return place % side


def _require_room(world: Pulse, count: int) -> None:
    if (total := int(world.readout()["bodies"]) + count) > MAX_BODIES:
        raise HopfloomError(f"that would make {total:,} bodies, and the limit is {MAX_BODIES:,}")
