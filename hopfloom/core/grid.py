"""Lattices, and boxes of their sites.

A *site* has whole lattice coordinates. A *node* is a site's number: its place in a flattened register. A *point* is
in drawn coordinates, which are what users give and get, and which differ from a site's only on `hex6`.
"""

import functools
import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom import _native
from hopfloom.base.errors import HopfloomError
from hopfloom.base.machine import require_memory
from hopfloom.base.parameters import Choice, Several, Whole

Nodes = NDArray[np.int32]
Points = NDArray[np.float64]


class Lattice(NamedTuple):
    default_size: tuple[int, ...]
    default_boundary: str
    stride: int  # with 2, only the sites whose coordinates have an even sum exist
    scale: tuple[float, ...]  # from a site to its point


LATTICES = {
    "fcc12": Lattice((100, 100, 80), "open", 2, (1, 1, 1)),
    "oct8": Lattice((400, 400), "periodic", 1, (1, 1)),
    "hex6": Lattice((800, 400), "periodic", 2, (0.5, math.sqrt(3) / 2)),
}
BOUNDARIES = ("periodic", "open", "wall")


class Grid:
    """A box of one lattice, with its boundary.

    Args:
        lattice: "fcc12", "oct8" or "hex6".
        size: The sides of the box; by default the lattice's usual ones.
        boundary: "periodic", "open" or "wall"; by default the lattice's usual one.
    """

    def __init__(self, lattice: str, size: Sequence[int] | None = None, boundary: str | None = None) -> None:
        self.lattice = Choice(*LATTICES).check("lattice", lattice)
        default_size, default_boundary, self.stride, scale = LATTICES[self.lattice]
        self.boundary = Choice(*BOUNDARIES).check("boundary", default_boundary if boundary is None else boundary)
        self.dimensions = len(default_size)
        sides = Several(Whole(2, _native.MAX_SIDE), self.dimensions)
        self.size: tuple[int, ...] = sides.check(f"size on {self.lattice}", default_size if size is None else size)
        if any(side % self.stride for side in self.size):
            even = tuple(side + side % 2 for side in self.size)
            raise HopfloomError(f"every side of a box of {self.lattice} must be even, unlike {self.size}; try {even}")
        self.shape = (*self.size[:0:-1], self.size[0] // self.stride)
        self.count = math.prod(self.shape)
        if self.count > _native.MAX_NODES:
            raise HopfloomError(
                f"size {self.size} has {self.count:,} nodes and the limit is {_native.MAX_NODES:,}; use a smaller size"
            )
        self.native = _native.Grid(self.lattice, (*self.size, 1)[:3], self.boundary)
        self.scale = np.array(scale, float)
        self.ports = self.native.ports[:, : self.dimensions]  # row p is the hop of spin p + 1
        self.extent = self.scale * self.size
        self.center = self.extent / 2

    def __str__(self) -> str:
        return f"{self.lattice} {'×'.join(map(str, self.size))}, {self.boundary}"

    @property
    def directions(self) -> Points:
        """Shape (16, dimensions): the drawn unit vector of each spin, or zero if it is no port."""
        hops = self.ports * self.scale
        directions = np.zeros((16, self.dimensions))
        directions[1 : len(hops) + 1] = hops / np.linalg.norm(hops, axis=1, keepdims=True)
        return directions

    def sites(self, nodes: NDArray[np.integer]) -> NDArray[np.int32]:
        row, i = np.divmod(nodes, self.shape[-1])
        slow = np.divmod(row, self.size[1])[::-1] if self.dimensions == 3 else (row,)
        return np.stack([2 * i + (sum(slow) & 1) if self.stride == 2 else i, *slow], axis=-1, dtype=np.int32)

    def points(self, nodes: NDArray[np.integer]) -> Points:
        return self.sites(nodes) * self.scale

    def nodes(self, sites: NDArray[np.integer]) -> Nodes:
        """The node numbers of some sites. Sites beyond an edge wrap round."""
        x, *slow = np.moveaxis(sites, -1, 0)
        return np.asarray(np.ravel_multi_index((*slow[::-1], x // self.stride), self.shape, mode="wrap"), np.int32)

    def is_site(self, sites: NDArray[np.integer]) -> NDArray[np.bool_]:
        return sites.sum(axis=-1) % self.stride == 0

    def vector(self, name: str, value: ArrayLike) -> Points:
        vector = np.asarray(value, float)
        if vector.shape != (self.dimensions,):
            raise HopfloomError(f"{name} needs {self.dimensions} coordinates on {self.lattice}, not {vector.size}")
        return vector

    def shortest(self, offsets: Points) -> Points:
        """The offsets, each taken across the edge of a periodic box where that is the shorter way."""
        return offsets - np.rint(offsets / self.extent) * self.extent if self.boundary == "periodic" else offsets

    def nearest_site(self, name: str, point: ArrayLike) -> NDArray[np.int64]:
        vector = self.vector(name, point)
        if (vector < -self.scale).any() or (vector > self.extent).any():
            far = ", ".join(f"{side:g}" for side in self.extent)
            given = ", ".join(f"{part:g}" for part in vector)
            raise HopfloomError(f"{name} ({given}) is outside the box, which runs from 0 to ({far})")
        return self.nearest_sites(vector[None], in_box=True)[0]

    def nearest_sites(self, points: Points, in_box: bool = False) -> NDArray[np.int64]:
        """The nearest site to each point. Without `in_box`, it may lie beyond the box, as the point does."""
        around = np.array(list(itertools.product((0, -1, 1), repeat=self.dimensions)))
        limits = (0, np.subtract(self.size, 1)) if in_box else (-(2**62), 2**62)
        near = np.clip(np.clip(np.rint(points / self.scale).astype(np.int64), *limits)[:, None] + around, *limits)
        distances = np.where(self.is_site(near), ((near * self.scale - points[:, None]) ** 2).sum(axis=-1), np.inf)
        return near[np.arange(len(near)), distances.argmin(axis=1)]

    def nearest_spin(self, direction: ArrayLike) -> int:
        vector = self.vector("direction", direction)
        return int(self.nearest_spins(vector[None] / abs(vector).max())[0])

    def nearest_spins(self, vectors: Points) -> NDArray[np.uint8]:
        """The spin of the port that is nearest to each vector. A vector of no length gives 0, which is inert."""
        scores = np.einsum("nd,pd->np", vectors, self.directions[: len(self.ports) + 1])
        scores -= 1e-10 * np.arange(scores.shape[1])  # a tie goes to the lowest, whatever the rounding
        return scores.argmax(axis=1).astype(np.uint8)

    @property
    def staggers(self) -> list[tuple[tuple[slice, ...], tuple[slice, ...]]]:
        """Pairs of indices that select the same nodes: one into a register, and one into the result of `spread`."""
        starts = itertools.product(range(self.stride), repeat=self.dimensions - 1)
        rows = ((tuple(np.s_[first :: self.stride] for first in firsts), sum(firsts)) for firsts in starts)
        return [(each, (*each, np.s_[total % self.stride :: self.stride])) for each, total in rows]

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """From a row of `values` for each node to a full box, indexed [z, y, x], with zeros between the sites."""
        packed = values.reshape(*self.shape, *values.shape[1:])
        box = np.zeros((*self.size[::-1], *values.shape[1:]), values.dtype)
        for in_register, in_box in self.staggers:
            box[in_box] = packed[in_register]
        return box

    def filled(self, values: NDArray[Any]) -> NDArray[Any]:
        """Like `spread`, but each place between the sites has the mean of its neighbours.

        With zeros there, a contour would fall into thousands of pieces.
        """
        box = self.spread(values)
        if self.stride > 1:
            mean = self._sum_of_neighbours(box)  # 0 at a site, whose neighbours are all gaps
            mean *= self._neighbour_share.reshape(box.shape[: self.dimensions] + (1,) * (values.ndim - 1))
            box += (mean if box.dtype.kind == "f" else np.rint(mean, out=mean)).astype(box.dtype, copy=False)
        return box

    @functools.cached_property
    def _neighbour_share(self) -> NDArray[np.float32]:
        return np.reciprocal(np.maximum(self._sum_of_neighbours(self.spread(np.ones(self.count, np.uint8))), 1))

    def _sum_of_neighbours(self, box: NDArray[Any]) -> NDArray[np.float32]:
        total = np.zeros(box.shape, np.float32)
        for axis in range(self.dimensions):
            into, values = np.moveaxis(total, axis, 0), np.moveaxis(box, axis, 0)
            into[1:] += values[:-1]
            into[:-1] += values[1:]
            if self.boundary == "periodic":
                into[[0, -1]] += values[[-1, 0]]
        return total

    def near(self, start: Points, end: Points, radius: float) -> tuple[Nodes, Points]:
        """The nodes within `radius` of a segment, or of a point given twice, and the offset of each from it."""
        half = (end - start) / 2
        nodes, offsets = self.around(start + half, abs(half) + radius)
        if half.any():
            offsets -= np.outer(np.clip(np.einsum("nd,d->n", offsets, half) / (half @ half), -1, 1), half)
        near = np.einsum("nd,nd->n", offsets, offsets) <= radius**2
        return nodes[near], offsets[near]

    def ball(self, center: Points, radius: float) -> tuple[Nodes, Points]:
        """Like `near`, for one point. It has a tolerance, so that nodes exactly at the radius are included."""
        return self.near(center, center, radius + 1e-9)

    def around(self, center: Points, reach: ArrayLike) -> tuple[Nodes, Points]:
        """The nodes within `reach` of `center` along each axis, and their offsets from it.

        A periodic box wraps, and gives each node once, at its shortest offset. Other boxes clip.
        """
        axes: list[NDArray[Any]] = []
        reaches = np.broadcast_to(reach, center.shape) / self.scale + 1e-9
        for middle, half, side in zip(center / self.scale, reaches, self.size, strict=True):
            start = math.ceil(middle - side / 2) if self.boundary == "periodic" else 0
            axes.append(
                np.arange(max(start, math.ceil(middle - half)), min(start + side, math.floor(middle + half) + 1))
            )
        require_memory(80 * math.prod(map(len, axes)) // self.stride, "a region this large")
        # Each axis is worked out alone, and broadcasting makes the box.
        mesh = np.ix_(*axes[::-1])[::-1]
        places = [along % side for along, side in zip(mesh, self.size, strict=True)]
        steps = np.cumprod(self.shape[::-1])
        nodes = sum((place * step for place, step in zip(places[1:], steps, strict=False)), places[0] // self.stride)
        exists = np.equal(sum(along % self.stride for along in mesh[1:]) % self.stride, mesh[0] % self.stride)
        offsets = (along * scale - middle for along, scale, middle in zip(mesh, self.scale, center, strict=True))
        return nodes[exists].astype(np.int32), np.stack([part[exists] for part in np.broadcast_arrays(*offsets)], -1)


def point_in_words(point: Points) -> str:
    return ", ".join(f"{round(part, 1):g}" for part in point)
