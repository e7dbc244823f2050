"""The cells, and the core in which they begin."""

import functools
import math
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hopfloom._native import PulseLaw
from hopfloom.worlds.pulse.epochs import COLDEST, HOTTEST, NOVA_FLIPS
from hopfloom.worlds.pulse.settings import Purpose

Bytes = NDArray[np.uint8]

NULL, DARK, LIT, FOLD = range(4)
PLAIN_COLOUR = (120, 200, 255)
CORE_RADIUS, NOVA_RADIUS, FULL_HEAT = 0.42, 0.75, 0.4  # in sides of the field
RIM_WIDTH = 1.5
FOLD_CHANCE = 1 / 48
# Added to the flow, so that a flow of under one cell a flip still moves things on average.
DITHER = np.array([0.7548776662, 0.5698402910])


class Core(NamedTuple):
    offsets: NDArray[np.complex128]  # of each cell from the middle, as x + iy
    radii: NDArray[np.float64]
    inside: NDArray[np.bool_]
    walls: Bytes  # the state outside the core
    spin: NDArray[np.float32]  # the flow of the pinpoint
    burst: NDArray[np.float32]  # the flow of the nova


@functools.cache
def core(side: int) -> Core:
    along = np.arange(side) - side / 2
    offsets = along + 1j * along[:, None]
    radii, edge = np.sqrt(along**2 + along[:, None] ** 2), CORE_RADIUS * side
    inside = radii < edge
    walls = np.where(~inside & (radii < edge + RIM_WIDTH), FOLD, NULL).astype(np.uint8)
    flows = (
        8 / side * (1 - radii / edge) * inside * 1j * offsets,
        math.log(NOVA_RADIUS / CORE_RADIUS) / NOVA_FLIPS * offsets,
    )
    return Core(offsets, radii, inside, walls, *(np.stack([u.real, u.imag], -1).astype(np.float32) for u in flows))


def wheel_colours(angles: NDArray[np.floating]) -> Bytes:
    return np.rint((156, 143, 168) + (99, 82, 87) * np.cos(angles[:, None] - (0, 2, 4))).astype(np.uint8)


def pulsers(law: PulseLaw, cells: NDArray[np.integer]) -> Bytes:
    """A random state for each cell, lit or dark, since a patch that is all in phase would die."""
    return np.where(law.rand(Purpose.PAINT, cells) < 0.5, LIT, DARK).astype(np.uint8)


class Cells(NamedTuple):
    """The cells' registers. The arrays are never changed in place, so snapshots can share them."""

    state: Bytes
    exposure: Bytes
    lineage: Bytes
    heat: NDArray[np.uint32]

    @classmethod
    def empty(cls, side: int) -> Self:
        blank = np.zeros((side, side), np.uint8)
        return cls(blank, blank, np.zeros((side, side, 3), np.uint8), blank.astype(np.uint32))

    @classmethod
    def pinpoint(cls, law: PulseLaw, wheel: bool) -> Self:
        middle = core(law.side)
        disc = np.flatnonzero(middle.radii <= max(4, law.side / 24))
        colours = wheel_colours(np.angle(middle.offsets.ravel()[disc])) if wheel else np.array(PLAIN_COLOUR)
        walled = cls.empty(law.side)._replace(state=middle.walls)
        return walled.patched(disc, {"state": pulsers(law, disc), "lineage": colours})

    def patched(self, cells: NDArray[np.integer] | slice, values: dict[str, NDArray[Any]]) -> Self:
        changed = {name: getattr(self, name).copy() for name in values}
        for name, register in changed.items():
            register.reshape(self.state.size, *register.shape[2:])[cells] = values[name]
        return self._replace(**changed)

    def flipped(self, law: PulseLaw, tick: int, flow: NDArray[np.float32]) -> Self:
        _, state, exposure, lineage = law.pulse(self.state, self.exposure, self.lineage, flow, tick * DITHER % 1, 0)
        return self._replace(state=state, exposure=exposure, lineage=lineage)

    def flipped_in_core(self, law: PulseLaw, tick: int) -> Self:
        middle = core(law.side)
        carried, state, exposure, lineage = law.pulse(
            self.state, self.exposure, self.lineage, middle.spin, tick * DITHER % 1, FOLD_CHANCE
        )
        state = state * middle.inside + middle.walls
        warmed = ((carried == LIT) != (state == LIT)) & (self.heat < np.iinfo(np.uint32).max)
        return type(self)(state, exposure * middle.inside, lineage, self.heat + warmed)

    def unwalled(self) -> Self:
        return self._replace(state=self.state * core(len(self.state)).inside)

    def folded(self, folds: NDArray[np.bool_]) -> Self:
        """The same cells, with folds in exactly these places."""
        return self._replace(state=np.maximum(self.state * (self.state != FOLD), folds * np.uint8(FOLD)))

    def fill(self) -> float:
        """How near the core is to its nova, from 0 to 1."""
        side = len(self.heat)
        return min(1, float(self.heat[core(side).inside].mean()) / (FULL_HEAT * side))

    def temperature(self) -> NDArray[np.float32]:
        return COLDEST + (HOTTEST - COLDEST) / (FULL_HEAT * len(self.heat)) * self.heat.astype(np.float32)

    def intensity(self) -> NDArray[np.float32]:
        steady = np.array([0, 0.3, 1, 1], np.float32).take(self.state)
        return steady + np.float32(0.22 / 255) * (self.exposure * (self.state == NULL))

    def colours(self) -> Bytes:
        """The colour of each cell's lineage. A cell with none takes that of the middle row's first lit cell."""
        row = len(self.state) // 2
        lit = self.lineage[row, self.state[row] == LIT]
        spare = lit[0] if len(lit) and lit[0].any() else np.array(PLAIN_COLOUR, np.uint8)
        return np.where(self.lineage.any(axis=-1, keepdims=True), self.lineage, spare)
