"""Where a view puts the camera, and the shape of the torus. Geometry only."""

import math

import numpy as np
from numpy.typing import NDArray

from hopfloom.render.view import View
from hopfloom.worlds.grid import Grid, Points

VIEW_ANGLE = 26  # degrees, from the bottom of the picture to its top
# What fits across and up, in radii. A knot that fills a box reaches towards its corners.
FRAMES = {"volume": (1.6, 1.32), "slice": (1.6, 1.32), "torus": (1.2, 1.0)}
TORUS_MAJOR, TORUS_MINOR = 1.0, 0.46


def torus_points(u: NDArray[np.float64], v: NDArray[np.float64]) -> Points:
    """The skin at shares `u` of x, the long way round, and `v` of y. The middle row is the inner equator."""
    ring = TORUS_MAJOR + TORUS_MINOR * np.cos(2 * np.pi * v)
    return np.stack(
        [ring * np.cos(2 * np.pi * u), ring * np.sin(2 * np.pi * u), TORUS_MINOR * np.sin(2 * np.pi * v)], -1
    )


def torus_shares(point: Points) -> Points:
    """The inverse of `torus_points`."""
    x, y, z = point
    return np.array([math.atan2(y, x), math.atan2(z, math.hypot(x, y) - TORUS_MAJOR)]) / (2 * np.pi) % 1


class Camera:
    def __init__(self, grid: Grid, view: View, aspect: float) -> None:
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

    def ray(self, x: float, y: float) -> Points:
        """The unit direction from the eye through a place in the picture, in shares from its bottom left."""
        direction = self.slope * ((2 * x - 1) * self.aspect * self.right + (2 * y - 1) * self.up) - self.back
        return direction / np.linalg.norm(direction)
