"""The brushes. To add one, add it to BRUSHES."""

import functools
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from hopfloom._native import BURST, VACUUM_HEAT
from hopfloom.base.machine import require_memory
from hopfloom.core.grid import Grid
from hopfloom.worlds.field.painting.injection import Doses, Registers
from hopfloom.worlds.field.painting.lane_brush import lane
from hopfloom.worlds.field.painting.stroke import Mark, Stroke, divided
from hopfloom.worlds.field.painting.tracks import beaded, nest, smallest_ring
from hopfloom.worlds.field.settings import FieldSettings
from hopfloom.worlds.field.sites import Sites
from hopfloom.worlds.field.steppers import REGISTERS
from hopfloom.worlds.field.world import matter

OVERWRITE, POUR = Doses(1, 1, 1), Doses(1, None, 1)
ROTOR_QUANTA, ROTOR_BEADS = 160, 3


class Brush(NamedTuple):
    help: str
    draw: Callable[[Stroke], Mark]
    doses: Doses = OVERWRITE  # the doses that it takes by default
    removes: bool = False


def _smear(quanta: int, upward: int = 0) -> Callable[[Stroke], Mark]:
    def draw(stroke: Stroke) -> Mark:
        grid = stroke.grid
        heading = stroke.direction or (0,) * (grid.dimensions - 1) + (upward,)
        nodes, _, rim = stroke.cover()
        return Mark(nodes, matter(quanta, grid.nearest_spin(heading) if upward else 0), {"rim": rim})

    return draw


def _igniter(stroke: Stroke) -> Mark:
    nodes, offsets, rim = stroke.cover()
    return Mark(nodes, matter(180, stroke.grid.nearest_spins(offsets)) | {"heat": 65_000}, {"rim": rim})


def _cryo(stroke: Stroke) -> Mark:
    """It lays no matter, since a flow heats up against any obstacle and would catch fire there."""
    field = stroke.field
    nodes, _, rim = stroke.cover()
    registers = {name: field.read(name, nodes) for name in REGISTERS}
    limit = getattr(field.settings, "thermal_limit", FieldSettings.thermal_limit)  # a user's law may lack it
    burning = (registers["spin"] == BURST) | (registers["heat"] > limit)
    kept = {name: values * ~burning for name, values in registers.items()}
    return Mark(nodes, kept | {"heat": VACUUM_HEAT}, {"rim": rim})


def repeated(stroke: Stroke, offsets: Sites, registers: Registers) -> Mark:
    """Copies of a figure along a stroke, each clear of the last."""
    grid = stroke.grid
    apart = 2 * np.linalg.norm(offsets * grid.scale, axis=1).max() + 1
    last = stroke.line[0] + stroke.carried["last"] if stroke.carried else None
    centers = []
    for site in grid.nearest_sites(divided(stroke.line, 1)):
        if last is None or np.linalg.norm(site * grid.scale - last) >= apart:
            centers.append(site)
            last = site * grid.scale
    require_memory(100 * len(centers) * len(offsets), "a stroke this large")
    sites = (np.array(centers, int).reshape(-1, 1, grid.dimensions) + offsets).reshape(-1, grid.dimensions)
    copies = {name: np.tile(value, len(centers)) if np.ndim(value) else value for name, value in registers.items()}
    return Mark.on(grid, sites, copies, {"last": last - stroke.line[-1]})


def _rotor(stroke: Stroke) -> Mark:
    fitting = int(min(stroke.radius, 0.4 * stroke.grid.extent.min()))  # a larger one would cut itself
    return repeated(stroke, *_rotor_figure(stroke.grid, max(fitting, smallest_ring(stroke.grid))))


@functools.lru_cache(maxsize=1)  # every piece of a stroke asks for it
def _rotor_figure(grid: Grid, radius: int) -> tuple[Sites, Registers]:
    rings = nest(grid, radius, "circle")
    spins = rings.spins * (2 * rings.ring >= radius)
    return rings.offsets, matter(np.rint(ROTOR_QUANTA * beaded(ROTOR_BEADS * rings.along)) * (spins > 0), spins)


BRUSHES: Mapping[str, Brush] = MappingProxyType(
    {
        "wall": Brush("Rock: 255 inert quanta a node, which send back what meets them.", _smear(255)),
        "fluid": Brush("120 quanta a node, which pour down.", _smear(120, -1), POUR),
        "gas": Brush("5 quanta a node, which rise.", _smear(5, 1), POUR),
        "igniter": Brush("180 quanta a node at heat 65,000, which unwind at once.", _igniter, Doses(1, 1, None)),
        "cryo": Brush("Puts out a fire: it empties the nodes that burn, and cools the rest.", _cryo, removes=True),
        "rotor": Brush("Nested rings that circulate until something cuts them.", _rotor),
        "erase": Brush("Leaves vacuum.", _smear(0), removes=True),
        "lane": Brush("Drag to lay a flow, whose track guides later flows. A click lays nothing.", lane),
    }
)
