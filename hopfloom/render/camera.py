"""Where a view puts the camera, and the shape of the torus. Geometry only."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom.render.style import style_of
from hopfloom.render.view import View
from hopfloom.worlds.grid import Points
from hopfloom.worlds.world import World

VIEW_ANGLE = 26  # degrees, from the bottom of the picture to its top
# What fits across and up, in radii. A knot that fills a box reaches towards its corners.
FRAMES = {"volume": (1.6, 1.32), "slice": (1.6, 1.32), "torus": (1.2, 1.0)}
TORUS_MAJOR, TORUS_MINOR = 1.0, 0.46


def torus_points(u: NDArray[np.float64], v: NDArray[np.float64], lift: ArrayLike = 0) -> Points:
    """The skin at shares `u` of x, the long way round, and `v` of y. The middle row is the inner equator."""
    minor = TORUS_MINOR + np.asarray(lift)
    ring = TORUS_MAJOR + minor * np.cos(2 * np.pi * v)
    return np.stack([ring * np.cos(2 * np.pi * u), ring * np.sin(2 * np.pi * u), minor * np.sin(2 * np.pi * v)], -1)


def torus_shares(point: Points) -> Points:
    """The inverse of `torus_points`."""
    x, y, z = point
    return np.array([math.atan2(y, x), math.atan2(z, math.hypot(x, y) - TORUS_MAJOR)]) / (2 * np.pi) % 1


class Camera:
    def __init__(
        self, world: World[Any], view: View, size: tuple[int, int], fine: bool = False, supersampling: int = 1
    ) -> None:
        """`size` is that of the picture in pixels. A `fine` one is of a world at rest, and may take longer.

        It is drawn `supersampling` times as large as it is shown.
        """
        grid = self.grid = world.grid
        aspect, self.size, self.fine, self.mode = size[0] / size[1], size, fine, view.mode
        self.supersampling = supersampling
        self.shift = style_of(world).shift(world, view)
        azimuth, elevation = np.radians((-90, 90) if view.mode == "flat" else (view.azimuth, view.elevation))
        self.back = np.append(np.cos(elevation) * np.array([np.cos(azimuth), np.sin(azimuth)]), np.sin(elevation))
        self.right = np.array([-np.sin(azimuth), np.cos(azimuth), 0])
        self.up = np.cross(self.back, self.right)

        if view.mode == "torus":
            self.center, self.radius = np.zeros(3), TORUS_MAJOR + TORUS_MINOR
        else:
            self.center, self.radius = np.append(grid.center, 0)[:3], float(grid.extent.max() / 2)
        across, up = 1.04 * grid.center if view.mode == "flat" else np.multiply(FRAMES[view.mode], self.radius)
        self.distance = float(max(up, across / aspect)) / math.tan(math.radians(VIEW_ANGLE / 2))
        self.aspect = aspect
        # Zooming narrows the lens, so that the camera never ends up inside the world.
        self.slope = math.tan(math.radians(VIEW_ANGLE / 2)) / view.zoom
        self.focus = self.center + self.radius * (view.pan[0] * self.right + view.pan[1] * self.up)
        self.eye = self.focus + self.distance * self.back

    @property
    def half_cell(self) -> Points:
        return self.grid.extent / self.grid.shape[::-1] / 2

    @property
    def pixels_a_unit(self) -> float:
        """At the distance of the focus."""
        return self.size[1] / (2 * self.slope * self.distance)

    @property
    def projection(self) -> Points:
        """Shape (3, 4): takes (x, y, z, 1) to the pixel from the bottom left, times the depth, and the depth."""
        focal, (width, height) = self.size[1] / (2 * self.slope), self.size
        rows = np.array([focal * self.right, focal * self.up, np.zeros(3)]) - np.outer(
            [width / 2, height / 2, 1], self.back
        )
        return np.column_stack([rows, -rows @ self.eye])

    def projected(self, points: NDArray[Any]) -> NDArray[Any]:
        """Shape (3, n): `projection` of points in space, in their own precision."""
        matrix = self.projection.astype(np.result_type(points, np.float32))
        return np.einsum("ij,nj->in", matrix[:, :3], points) + matrix[:, 3:]  # BLAS would leave its threads spinning

    def project(self, points: Points) -> Points:
        """Shape (n, 2): the pixels, from the bottom left, at which points in space are drawn."""
        projected = self.projected(points)
        return (projected[:2] / projected[2]).T

    def place(self, points: Points, lift: ArrayLike = 0) -> Points:
        """Where points of the world are in space. Those of a 2D world lie `lift` above it, in radii."""
        grid = self.grid
        if grid.dimensions == 3:
            return points
        half_cell = self.half_cell
        from_corner = points + self.shift + half_cell
        if self.mode == "torus":
            shares = from_corner / grid.extent
            return torus_points(shares[..., 0], shares[..., 1], lift)
        flat = (from_corner % grid.extent if grid.boundary == "periodic" else from_corner) - half_cell
        return np.concatenate([flat, np.broadcast_to(np.multiply(lift, self.radius), flat.shape[:-1])[..., None]], -1)

    def ray(self, x: float, y: float) -> Points:
        """The unit direction from the eye through a place in the picture, in shares from its bottom left."""
        direction = self.slope * ((2 * x - 1) * self.aspect * self.right + (2 * y - 1) * self.up) - self.back
        return direction / np.linalg.norm(direction)
