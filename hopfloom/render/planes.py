"""The plane of a slice."""

import itertools
from typing import NamedTuple

import numpy as np

from hopfloom.core.grid import Grid, Nodes, Points


class Plane(NamedTuple):
    normal: Points  # of length 1
    point: Points  # on the plane
    position: int  # its distance from the first node of the box that it would meet, on its way along the normal
    last: int  # the greatest position that still meets the box

    @classmethod
    def across(cls, grid: Grid, normal: Points, position: int | None) -> "Plane":
        """By default it goes through the middle of the box. It never leaves the box, even as a movie turns it."""
        normal = normal / abs(normal).max()  # first, so that a tiny one does not vanish when it is squared
        normal /= np.linalg.norm(normal)
        reaches = normal * np.subtract(grid.size, 1)
        first, middle = np.minimum(reaches, 0).sum(), normal @ grid.center
        last = int(abs(reaches).sum())
        point = grid.center if position is None else grid.center + (first + min(position, last) - middle) * normal
        return cls(normal, point, round(normal @ point - first), last)

    @property
    def axes(self) -> Points:
        """Shape (2, 3): two directions in the plane, at right angles. Across x, y or z, they are the other two."""
        first, second = np.delete(np.eye(3), abs(self.normal).argmax(), 0)
        first = first - (first @ self.normal) * self.normal
        first /= np.linalg.norm(first)
        across = np.cross(self.normal, first)
        return np.array([first, across * np.sign(across @ second)])

    def heights(self, points: Points) -> Points:
        """The signed distance of each point from the plane."""
        return np.einsum("ni,i->n", points, self.normal.astype(points.dtype)) - float(self.normal @ self.point)

    def outline(self, grid: Grid) -> Points:
        """The corners, in order, of the polygon in which the plane cuts the box."""
        starts, ends = box_edges(grid).swapaxes(0, 1)
        below, above = self.heights(starts), self.heights(ends)
        cut = (below < 0) != (above < 0)
        corners = starts[cut] + (ends - starts)[cut] * (below[cut] / (below - above)[cut])[:, None]
        x, y = self.axes @ (corners - corners.mean(axis=0)).T
        return corners[np.argsort(np.arctan2(y, x))]

    def nodes_near(self, grid: Grid, reach: float) -> tuple[Nodes, Points]:
        """The nodes within `reach` of the plane, and their points. Those just across a periodic edge count."""
        steepest, rim = abs(self.normal).argmax(), int(grid.boundary == "periodic")
        half = int(reach / abs(self.normal[steepest]) + 0.5)
        ranges = [np.arange(-rim, side + rim) for side in grid.size]
        ranges[steepest] = np.arange(-half, half + 1)
        sites = np.stack(np.meshgrid(*ranges, indexing="ij"), axis=-1).reshape(-1, 3)
        feet = sites * (np.arange(3) != steepest)
        sites[:, steepest] -= np.rint(self.heights(feet.astype(float)) / self.normal[steepest]).astype(int)
        inside = (sites[:, steepest] >= -rim) & (sites[:, steepest] < grid.size[steepest] + rim)
        sites = sites[inside & grid.is_site(sites)]
        return grid.nodes(sites), sites.astype(float)


def box_edges(grid: Grid) -> Points:
    """Shape (12, 2, 3): the ends of the edges of a 3D box."""
    corners = np.array(list(itertools.product(*([-0.5, side - 0.5] for side in grid.size))))
    return np.array([(a, b) for a, b in itertools.combinations(corners, 2) if (a != b).sum() == 1])
