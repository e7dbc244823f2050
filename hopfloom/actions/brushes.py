"""The brushes. To add one, add it to BRUSHES."""

import functools
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom.actions.band import Front, steer
from hopfloom.actions.injection import Doses, Registers
from hopfloom.actions.sites import Sites, landing, nearest_sites, nearest_spins
from hopfloom.actions.stroke import SHAKE, Stroke, divided
from hopfloom.actions.tracks import beaded, follow, nest, smallest_ring
from hopfloom.worlds.field import matter
from hopfloom.worlds.grid import Grid, Nodes, Points
from hopfloom.worlds.machine import require_memory

OVERWRITE, POUR = Doses(1, 1, 1), Doses(1, None, 1)
LANE_QUANTA, LANE_BEAD = 80, 40  # two lanes can merge without congestion; hops from bead to bead
ROTOR_QUANTA, ROTOR_BEADS = 160, 3


class Mark(NamedTuple):
    nodes: Nodes
    registers: Registers
    carried: NDArray[Any]  # for the stroke's next piece, with points measured from the end of this one


class Brush(NamedTuple):
    help: str
    draw: Callable[[Stroke], Mark]
    doses: Doses  # those that suit it best
    insists: bool = True  # whether it takes its own doses of heat and spin when it is given neither
    removes: bool = False


def _laid(grid: Grid, sites: Sites, registers: Registers, carried: Points) -> Mark:
    nodes, last = landing(grid, sites)
    values = {name: value[last] if np.ndim(value) else value for name, value in registers.items()}
    return Mark(nodes, values, carried)


def _smear(quanta: int, upward: int = 0) -> Callable[[Stroke], Mark]:
    def draw(stroke: Stroke) -> Mark:
        grid = stroke.grid
        heading = stroke.direction or (0,) * (grid.dimensions - 1) + (upward,)
        nodes, _, rim = stroke.cover()
        return Mark(nodes, matter(quanta, grid.nearest_spin(heading) if upward else 0), rim)

    return draw


def _igniter(stroke: Stroke) -> Mark:
    nodes, offsets, rim = stroke.cover()
    return Mark(nodes, matter(180, nearest_spins(stroke.grid, offsets)) | {"heat": 65_000}, rim)


def repeated(stroke: Stroke, offsets: Sites, registers: Registers) -> Mark:
    """Copies of a figure along a stroke, each clear of the last."""
    grid = stroke.grid
    apart = 2 * np.linalg.norm(offsets * grid.scale, axis=1).max() + 1
    last = None if stroke.carried is None else stroke.line[0] + stroke.carried
    centers = []
    for site in nearest_sites(grid, divided(stroke.line, 1)):
        if last is None or np.linalg.norm(site * grid.scale - last) >= apart:
            centers.append(site)
            last = site * grid.scale
    require_memory(100 * len(centers) * len(offsets), "a stroke this large")
    sites = (np.array(centers, int).reshape(-1, 1, grid.dimensions) + offsets).reshape(-1, grid.dimensions)
    copies = {name: np.tile(value, len(centers)) if np.ndim(value) else value for name, value in registers.items()}
    return _laid(grid, sites, copies, last - stroke.line[-1])


def _rotor(stroke: Stroke) -> Mark:
    fitting = int(min(stroke.radius, 0.4 * stroke.grid.extent.min()))  # a larger one would cut itself
    return repeated(stroke, *_rotor_figure(stroke.grid, max(fitting, smallest_ring(stroke.grid))))


@functools.lru_cache(maxsize=1)  # every piece of a stroke asks for it
def _rotor_figure(grid: Grid, radius: int) -> tuple[Sites, Registers]:
    rings = nest(grid, radius, "circle")
    spins = rings.spins * (2 * rings.ring >= radius)
    return rings.offsets, matter(np.rint(ROTOR_QUANTA * beaded(ROTOR_BEADS * rings.along)) * (spins > 0), spins)


def _lane(stroke: Stroke) -> Mark:
    grid, line = stroke.grid, stroke.line
    if len(line) == 1 and stroke.direction:  # a dab has no course of its own
        half = grid.directions[grid.nearest_spin(stroke.direction)] * (stroke.radius + 0.5)
        line = nearest_sites(grid, line - half) * grid.scale + [0 * half, 2 * half]
    dimensions, end = grid.dimensions, stroke.line[-1]
    if stroke.carried is None:
        head, course = nearest_sites(grid, line[:1])[0] * grid.scale, []
    else:
        head, course = line[0] + stroke.carried[:dimensions], stroke.carried[dimensions:].tolist()
    if dimensions == 2:
        targets = divided(line, 1)
        require_memory(int(200 * len(targets) * (2 * stroke.radius + 1)), "a stroke this large")
        band = steer(grid, Front(*head, *course), targets, int(stroke.radius), not stroke.joined)
        sites, spins, head, course = band.sites, band.spins, np.array(band.front[:2]), list(band.front[2:])
        quanta = np.rint(LANE_QUANTA * beaded(band.travelled / LANE_BEAD))
    else:
        waits = stroke.joined and np.linalg.norm(line - head, axis=1).max() < 2 * SHAKE
        targets = head[None] if waits else divided(np.vstack([head, line[1:]]), 1)
        thread = follow(grid, targets[None], np.rint(head[None]).astype(int), np.array(course or [0], np.uint8))
        sites, spins, head, course = thread.sites, thread.spins, thread.heads[0] * grid.scale, list(thread.headings)
        quanta = np.full(len(sites), LANE_QUANTA)
    return _laid(grid, sites, matter(quanta, spins), np.append(head - end, course))


BRUSHES: Mapping[str, Brush] = MappingProxyType(
    {
        "wall": Brush("Rock: 255 inert quanta a node, which send back whatever meets them.", _smear(255), POUR),
        "fluid": Brush(
            "120 quanta a node. They join a flow, or with the spin channel pour down.",
            _smear(120, -1),
            POUR,
            insists=False,
        ),
        "gas": Brush(
            "5 quanta a node. They join a flow, or with the spin channel rise.", _smear(5, 1), POUR, insists=False
        ),
        "igniter": Brush("180 quanta a node at heat 65,000, which unwind at once.", _igniter, Doses(1, 1, None)),
        "cryo": Brush(
            "Ice: cold, deadlocked matter that puts out a fire, and melts in a flow.",
            _smear(255, -1),
            Doses(1, 1, 0),
        ),
        "rotor": Brush("Nested rings that circulate until something cuts them.", _rotor, OVERWRITE),
        "erase": Brush("Leaves vacuum.", _smear(0), OVERWRITE, removes=True),
        "lane": Brush("A flow along the stroke, and a track that guides later flows.", _lane, OVERWRITE),
    }
)
