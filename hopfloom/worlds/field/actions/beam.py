"""`Beam`, which feeds moving matter into a field."""

import functools
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from hopfloom.base.parameters import DIRECTION, Flag, Real, Whole
from hopfloom.core.actions.fill import pulse_share
from hopfloom.core.actions.region import DISTANCE, Placed
from hopfloom.core.edits import Edit
from hopfloom.core.grid import Grid, Nodes
from hopfloom.core.world import MAX_TICK
from hopfloom.worlds.field.steppers import REGISTERS
from hopfloom.worlds.field.world import Field, matter


@dataclass(frozen=True)
class Beam(Placed):
    """Lays one row of moving matter. Schedule it with `every=1` to make a steady beam."""

    worlds = ("field",)

    direction: Annotated[tuple[float, ...], DIRECTION, "The direction, rounded to the lattice's nearest."]
    width: Annotated[float, DISTANCE, "The beam's width, or in 3D its diameter."] = 21.0
    quanta: Annotated[int, Whole(1, 255), "Quanta on each node, at the peak of a pulse."] = 60
    period: Annotated[int | None, Whole(2, MAX_TICK), "Ticks in one pulse."] = None
    swing: Annotated[float, Real(0, 1), "The share of the quanta by which a pulse falls from its peak."] = 0.8
    lanes: Annotated[bool, Flag(), "Whether to feed only the nodes that are aimed already, along their own spins."] = (
        False
    )

    def resolve(self, world: Field) -> Edit:
        nodes, spin = _front(self, world.grid)
        quanta = round(self.quanta * pulse_share(world.tick, self.period, self.swing))
        if not self.lanes:
            return _feed(nodes.tobytes(), bytes([spin]), quanta)
        spins = world.read("spin", nodes)
        aimed = (spins > 0) & (spins <= len(world.grid.ports))
        return _feed(nodes[aimed].tobytes(), spins[aimed].tobytes(), quanta)


# A feed is resolved on every tick, so both steps are cached.


@functools.lru_cache(maxsize=64)
def _front(beam: Beam, grid: Grid) -> tuple[Nodes, int]:
    spin = grid.nearest_spin(beam.direction)
    hop = grid.ports[spin - 1] * grid.scale
    length = np.linalg.norm(hop)
    middle = beam.middle(grid) % grid.extent if grid.boundary == "periodic" else beam.middle(grid)
    middle = grid.nearest_site("the beam's middle", middle) * grid.scale
    across = np.sqrt(np.maximum(0, 1 - (hop / length) ** 2))
    nodes, offsets = grid.around(middle, beam.width / 2 * across + abs(hop))
    hops = np.einsum("nd,d->n", offsets, hop) / length**2
    aside = np.linalg.norm(offsets - np.outer(hops, hop), axis=1)
    return nodes[(np.floor(hops + 1e-9) == 0) & (aside <= beam.width / 2 + 1e-9)], spin


@functools.lru_cache(maxsize=512)
def _feed(nodes: bytes, spins: bytes, quanta: int) -> Edit:
    values = matter(quanta, np.frombuffer(spins, np.uint8))
    typed = {name: np.array(values[name], kind.dtype) for name, kind in REGISTERS.items()}
    return Edit.of({"nodes": np.frombuffer(nodes, np.int32), **typed})
