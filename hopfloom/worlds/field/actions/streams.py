"""`Streams`, which fills a flat periodic field with strands along a torus knot."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from hopfloom.base.errors import HopfloomError
from hopfloom.base.machine import require_memory
from hopfloom.base.parameters import Choice, Direction, Real, Whole
from hopfloom.core.actions.region import Placed
from hopfloom.core.edits import Edit
from hopfloom.core.grid import Grid
from hopfloom.worlds.field.settings import MAX_FLUX
from hopfloom.worlds.field.world import Field, matter

TAIL = 0.05  # the share of a comet's quanta that its stream holds far behind it
HAZE_SPACING = 16


@dataclass(frozen=True)
class Streams(Placed):
    """Fills a torus with parallel closed strands along a torus knot, and sets comets running on the middle ones."""

    worlds = ("field",)

    winding: Annotated[tuple[int, ...], Direction(Whole(-100, 100), 2), "Times round the torus along x and along y."]
    quanta: Annotated[int, Whole(1, MAX_FLUX), "Quanta at the head of a comet."] = 160
    width: Annotated[float, Real(0.1, 10_000), "A comet's half-width in strands, at 1/e of its peak."] = 8.0
    comets: Annotated[int, Whole(1, 10_000), "Comets along the whole knot."] = 13
    strands: Annotated[
        str, Choice("all", "even", "odd"), "Which to lay. On oct8, the odd ones of a mirror image cross the even ones."
    ] = "all"
    haze: Annotated[int, Whole(0, MAX_FLUX), "Quanta on every 16th strand, away from the comets."] = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if (common := math.gcd(*self.winding)) > 1:
            simplest = [turns // common for turns in self.winding]
            raise HopfloomError(f"a strand cannot wind {list(self.winding)} without meeting itself; try {simplest}")

    def resolve(self, world: Field) -> Edit:
        grid = world.grid
        if grid.dimensions != 2 or grid.boundary != "periodic":
            raise HopfloomError(f"streams need a torus, which is a flat periodic field, and not {grid}")
        require_memory(40 * grid.count, "streams this large")
        first, second, firsts, seconds = self._mix(grid)
        length, odd = firsts + seconds, self.strands == "odd"
        if (room := grid.count // length) < 1 + odd:
            raise HopfloomError(f"a strand that winds {list(self.winding)} does not fit the world ({grid})")
        abreast = np.arange(-(room // 2), room - room // 2)
        abreast = abreast if self.strands == "all" else abreast[abreast % 2 == odd]

        # The strands are one digital line, shifted by the difference of its two hops.
        steps, hops = np.arange(length + 1), grid.ports[[first, second]]
        turned = -(-steps * seconds // length)
        line = grid.nearest_sites(self.middle(grid)[None]) + np.column_stack([steps - turned, turned])[:-1] @ hops
        spins = np.where(np.diff(turned), second + 1, first + 1).astype(np.uint8)
        # Laid out as the field is, since an edit in the order of its nodes is far quicker to store and to write.
        quanta, spin = np.zeros((2, grid.count), np.uint8)
        for rows in np.array_split(steps[:-1, None], 1 + length * len(abreast) // 50_000):  # blocks that stay in cache
            nodes = grid.nodes(line[rows] + np.outer(abreast, hops[1] - hops[0]))
            quanta[nodes], spin[nodes] = self._quanta(rows, abreast, length), spins[rows]
        if spin.all():
            return world.patch(None, matter(quanta.reshape(grid.shape), spin.reshape(grid.shape)))
        nodes = np.flatnonzero(spin).astype(np.int32)
        return world.patch(nodes, matter(quanta[nodes], spin[nodes]))

    def _quanta(self, along: NDArray[np.integer], abreast: NDArray[np.integer], length: int) -> NDArray[np.float64]:
        phase = self.comets * (along + abreast**2 / 8) / length  # a comet's flanks trail its head
        head = np.square(np.square(phase - np.floor(phase)))
        quanta = np.rint(self.quanta * np.exp(-((abreast / self.width) ** 2)) * (TAIL + (1 - TAIL) * head))
        hazy = (abreast - (self.strands == "odd")) % HAZE_SPACING == HAZE_SPACING // 2
        return np.minimum(quanta + self.haze * (hazy & (abs(abreast) > 2 * self.width)), MAX_FLUX)

    def _mix(self, grid: Grid) -> tuple[int, int, int, int]:
        """Two neighbouring ports, and the hops along each that add up to the winding."""
        (x, y), hops = np.multiply(self.winding, grid.size).tolist(), grid.ports.tolist()
        lefts = [(hop_x * y - hop_y * x) // grid.stride for hop_x, hop_y in hops]
        second = next(port for port in range(len(hops)) if lefts[port - 1] >= 0 > lefts[port])
        return (second - 1) % len(hops), second, -lefts[second], lefts[second - 1]
