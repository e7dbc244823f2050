from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np

from hopfloom.errors import HopfloomError
from hopfloom.parameters import MAX_DISTANCE, POINT, Choice, Real, Several
from hopfloom.worlds.edits import Action
from hopfloom.worlds.grid import Grid, Nodes

DISTANCE = Real(0, MAX_DISTANCE)
# The fields that shape each region, beyond its center.
SHAPES = {"box": ("size",), "ball": ("radius",), "disc": ("radius", "depth"), "ring": ("radius", "inner", "depth")}


@dataclass(frozen=True)
class Region(Action):
    """The base of actions on a region. It wraps round a periodic box, and is clipped by others."""

    region: Annotated[str, Choice(*SHAPES), "A box, a ball, or a disc or ring in the xy plane."] = "box"
    _: KW_ONLY
    center: Annotated[tuple[float, ...] | None, POINT, "The region's middle; by default that of the world."] = None
    size: Annotated[
        tuple[float, ...] | None, Several(DISTANCE, 2, 3), "The sides of a box; by default the whole world's."
    ] = None
    radius: Annotated[float | None, DISTANCE, "The radius of a ball or a disc, or the outer one of a ring."] = None
    inner: Annotated[float | None, DISTANCE, "The inner radius of a ring."] = None
    depth: Annotated[float | None, DISTANCE, "The thickness along z of a disc or a ring in 3D; by default 1."] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("size", "radius", "inner", "depth"):
            given, used = getattr(self, name) is not None, name in SHAPES[self.region]
            if given and not used:
                raise HopfloomError(f"a {self.region} has no {name}; it takes {' and '.join(SHAPES[self.region])}")
            if used and not given and name in ("radius", "inner"):
                raise HopfloomError(f"a {self.region} needs its {name}")

    def nodes(self, grid: Grid) -> Nodes:
        center = grid.center if self.center is None else grid.vector("center", self.center)
        if self.depth is not None and grid.dimensions == 2:
            raise HopfloomError(f"{grid.lattice} is flat, so a {self.region} on it has no depth")
        if self.radius is not None:
            round_axes = grid.dimensions if self.region == "ball" else 2
            depth = 1 if self.depth is None else self.depth
            reach = [self.radius] * round_axes + [depth / 2] * (grid.dimensions - round_axes)
            nodes, offsets = grid.around(center, reach)
            distance = np.linalg.norm(offsets[:, :round_axes], axis=1)
            in_depth = (offsets[:, round_axes:] < depth / 2 - 1e-9).all(axis=1)
            nodes = nodes[in_depth & (distance <= self.radius + 1e-9) & (distance >= (self.inner or 0) - 1e-9)]
        elif self.size is None and self.center is None:
            nodes = np.arange(grid.count, dtype=np.int32)
        else:
            half = (grid.extent if self.size is None else grid.vector("size", self.size)) / 2
            nodes, offsets = grid.around(center, half)
            nodes = nodes[(offsets < half - 1e-9).all(axis=1)]  # half open, so that a side of n holds n sites
        if not len(nodes):
            raise HopfloomError(f"the {self.region} holds no node of the world ({grid}); check its center and size")
        return nodes
