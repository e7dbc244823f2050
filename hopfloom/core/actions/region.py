"""The bases of the actions that happen round a point, or in a box, a ball, a disc or a ring."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import MAX_DISTANCE, POINT, Choice, Real, Several
from hopfloom.core.edits import Action
from hopfloom.core.grid import Grid, Nodes, Points

DISTANCE = Real(0, MAX_DISTANCE)
BLOCK = 50_000  # nodes that are worked on at once, so that their sums stay in the processor's cache
# The fields that shape each region, beyond its center.
SHAPES = {"box": ("size",), "ball": ("radius",), "disc": ("radius", "depth"), "ring": ("radius", "inner", "depth")}


@dataclass(frozen=True, kw_only=True)
class Placed(Action):
    """The base of actions that happen round a point."""

    center: Annotated[tuple[float, ...] | None, POINT, "Its middle; by default that of the world."] = None
    offset: Annotated[tuple[float, ...] | None, POINT, "A shift of its middle."] = None

    def middle(self, grid: Grid) -> Points:
        center = grid.center if self.center is None else grid.vector("center", self.center)
        return center if self.offset is None else center + grid.vector("offset", self.offset)


@dataclass(frozen=True)
class Region(Placed):
    """The base of actions on a region. It wraps round a periodic box, and is clipped by others."""

    region: Annotated[str, Choice(*SHAPES), "A box, a ball, or a disc or ring across an axis."] = "box"
    _: KW_ONLY
    size: Annotated[
        tuple[float, ...] | None, Several(DISTANCE, 2, 3), "The sides of a box; by default the whole world's."
    ] = None
    radius: Annotated[float | None, DISTANCE, "The radius of a ball or a disc, or the outer one of a ring."] = None
    inner: Annotated[float | None, DISTANCE, "The inner radius of a ring."] = None
    depth: Annotated[float | None, DISTANCE, "The thickness of a disc or a ring in 3D; by default 1."] = None
    axis: Annotated[str, Choice("z", "x", "y"), "The axis of a disc or a ring in 3D."] = "z"

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("size", "radius", "inner", "depth"):
            given, used = getattr(self, name) is not None, name in SHAPES[self.region]
            if given and not used:
                raise HopfloomError(f"a {self.region} has no {name}; it takes {' and '.join(SHAPES[self.region])}")
            if used and not given and name in ("radius", "inner"):
                raise HopfloomError(f"a {self.region} needs its {name}")
        if self.axis != "z" and "depth" not in SHAPES[self.region]:
            raise HopfloomError(f"a {self.region} has no axis; only a disc or a ring has")

    @property
    def everywhere(self) -> bool:
        return self.region == "box" and self.size is self.center is self.offset is None

    def share_along(self, grid: Grid, nodes: Nodes, direction: tuple[float, ...] | None) -> Points:
        """For each node, a number from 0 to 1: how far it lies along `direction`, or with None how far from the
        middle.
        """
        heading = None if direction is None else grid.vector("direction", direction)
        parts = []  # for each axis, what each place along it adds
        for axis, (middle, extent) in enumerate(zip(self.middle(grid), grid.extent, strict=True)):
            offsets = np.arange(grid.size[axis]) * grid.scale[axis] - middle
            if grid.boundary == "periodic":
                offsets -= np.floor(offsets / extent + 0.5) * extent
            parts.append(offsets**2 if heading is None else offsets * (heading[axis] / abs(heading).max()))
        reach = np.empty(len(nodes))
        for block in (slice(start, start + BLOCK) for start in range(0, len(nodes), BLOCK)):
            total = sum(map(np.take, parts, grid.sites(nodes[block]).T))
            reach[block] = np.sqrt(total) if heading is None else total
        reach -= reach.min()
        reach /= reach.max() or 1
        return reach

    def nodes(self, grid: Grid) -> Nodes:
        center = self.middle(grid)
        if (self.depth is not None or self.axis != "z") and grid.dimensions == 2:
            raise HopfloomError(f"{grid.lattice} is flat, so a {self.region} on it has no depth or axis")
        if self.radius is not None:
            round_axes = grid.dimensions if self.region == "ball" else 2
            depth = 1 if self.depth is None else self.depth
            reach = [self.radius] * round_axes + [depth / 2] * (grid.dimensions - round_axes)
            turn = "zxy".index(self.axis)  # brings the axis last
            nodes, offsets = grid.around(center, np.roll(reach, turn))
            offsets = np.roll(offsets, -turn, axis=1)
            distance = np.sqrt(sum(offsets.T[:round_axes] ** 2))
            in_depth = (offsets[:, round_axes:] < depth / 2 - 1e-9).all(axis=1)
            nodes = nodes[in_depth & (distance <= self.radius + 1e-9) & (distance >= (self.inner or 0) - 1e-9)]
        elif self.everywhere:
            nodes = np.arange(grid.count, dtype=np.int32)
        else:
            half = (grid.extent if self.size is None else grid.vector("size", self.size)) / 2
            nodes, offsets = grid.around(center, half)
            nodes = nodes[(offsets < half - 1e-9).all(axis=1)]  # half open, so that a side of n holds n sites
        if not len(nodes):
            raise HopfloomError(f"the {self.region} holds no node of the world ({grid}); check its center and size")
        return nodes
