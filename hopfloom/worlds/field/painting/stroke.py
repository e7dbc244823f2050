"""The line that a brush is drawn along, and the nodes that it covers."""

import itertools
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hopfloom.base.machine import require_memory
from hopfloom.core.grid import Grid, Nodes, Points
from hopfloom.worlds.field.painting.injection import Registers
from hopfloom.worlds.field.sites import Sites, landing
from hopfloom.worlds.field.world import Field

Carried = Mapping[str, NDArray[Any]]

SHAKE = 3  # in node spacings


def divided(line: Points, longest: float) -> Points:
    """The same line, divided into steps that are at most `longest`."""
    pieces = [line[:1]]
    for start, end in itertools.pairwise(line):
        count = int(np.ceil(np.linalg.norm(end - start) / longest))
        pieces.append(start + np.outer(np.arange(1, count + 1) / max(count, 1), end - start))
    return np.concatenate(pieces)


class Mark(NamedTuple):
    """What a brush makes of a stroke."""

    nodes: Nodes
    registers: Registers
    carried: Carried  # for the stroke's next piece, with points measured from the end of this one

    @classmethod
    def on(cls, grid: Grid, sites: Sites, registers: Registers, carried: Carried) -> Self:
        nodes, last = landing(grid, sites)
        return cls(
            nodes, {name: value[last] if np.ndim(value) else value for name, value in registers.items()}, carried
        )


class Stroke(NamedTuple):
    field: Field
    line: Points
    radius: float
    direction: tuple[float, ...] | None
    joined: bool
    carried: Carried  # what the brush kept from the piece before, if there was one

    @property
    def grid(self) -> Grid:
        return self.field.grid

    def cover(self) -> tuple[Nodes, Points, Nodes]:
        """The nodes within the radius of the line, the offset of each from it, and the nodes to carry.

        A joined piece leaves out the brush at its start, and the carried nodes: those just beyond the brush that were
        covered already, and that a shaky hand would cover again.
        """
        grid = self.grid
        # Any thinner, and a line would have gaps that a diagonal hop could pass through.
        radius = max(self.radius, 0.71 * np.linalg.norm(grid.ports[0] * grid.scale)) + 1e-9
        # Short pieces keep each one's box small, and within one lap of a periodic world.
        longest = np.clip(grid.extent.min() - 2 * radius, max(1, radius / 4), max(32, 4 * radius))
        line = divided(grid.nearest_sites(self.line) * grid.scale, longest)
        pieces = list(itertools.pairwise(line)) or [(line[0], line[0])]
        largest = min(grid.count, (longest + 2 * radius) * (2 * radius) ** (grid.dimensions - 1))
        require_memory(int(40 * len(pieces) * largest), "a stroke this large")
        nodes, offsets = map(np.concatenate, zip(*(grid.near(*piece, radius) for piece in pieces), strict=True))
        if len(pieces) > 1:
            order = (offsets**2).sum(axis=1).argsort(kind="stable")
            nearest = order[np.unique(nodes[order], return_index=True)[1]]
            nodes, offsets = nodes[nearest], offsets[nearest]
        done = grid.near(line[0], line[0], radius)[0] if self.joined else nodes[:0]
        done = np.append(done, self.carried.get("rim", nodes[:0]))
        fresh = ~np.isin(nodes, done)
        around, from_end = grid.near(line[-1], line[-1], radius + SHAKE)
        rim = around[np.einsum("nd,nd->n", from_end, from_end) > radius**2]
        return nodes[fresh], offsets[fresh], rim[np.isin(rim, np.append(done, nodes))]
