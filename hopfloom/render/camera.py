"""Where a view puts the camera, and where the world's points then fall in the picture."""

from typing import Any, NamedTuple

import numpy as np

from hopfloom.core.grid import Points
from hopfloom.core.world import World
from hopfloom.render.framing import FRAME, TANGENT, picture_axes
from hopfloom.render.shapes import Fade
from hopfloom.render.style import style_of
from hopfloom.render.torus import TORUS_MAJOR, TORUS_MINOR, Axes, Floats, dot, facing, torus_surface
from hopfloom.render.view import View

TORUS_FRAME = 1.2, 1.0  # as FRAME is for a box
# A parallel view is taken from this many times as far, through a lens as much longer. What is left of the perspective
# is under a pixel, and all code that needs an eye still has one.
FAR_AWAY = 1000
CAPTION_MARGIN, LEGEND_MARGIN = 0.075, 0.125  # of the picture's height, or less in a tall one


class Projection(NamedTuple):
    """Where points fall in the picture."""

    x: Floats  # in pixels, from the bottom left
    y: Floats
    depth: Floats  # along the line of sight
    facing: Floats  # the cosine between the torus's normal and the direction to the eye, 0 where hidden, 1 off a torus
    stretch: Floats  # the area of a cell of the torus there, over the mean


class Camera:
    def __init__(
        self, world: World[Any], view: View, size: tuple[int, int], fine: bool = False, supersampling: int = 1
    ) -> None:
        """`size` is that of the picture in pixels. A `fine` one is of a world at rest, and may take longer.

        It is drawn `supersampling` times as large as it is shown.
        """
        grid = self.grid = world.grid
        aspect, self.size, self.fine, self.mode = size[0] / size[1], size, fine, view.mode
        self.supersampling, self.solid, self.parallel = supersampling, view.style == "solid", view.parallel
        self.paleness = view.paleness
        self.glare = 1 - 0.85 * view.paleness  # the share of a halo that is drawn; on a pale ground it is a smudge
        self.line_width = supersampling * max(0.9, min(size) / supersampling / 480)  # in pixels
        self.shift = style_of(world).shift(world, view)
        azimuth, elevation = (-90, 90) if view.mode == "flat" else (view.azimuth, view.elevation)
        self.right, self.up, self.back = picture_axes(azimuth, elevation)

        if view.mode == "torus":
            self.center, self.radius = np.zeros(3), TORUS_MAJOR + TORUS_MINOR
        else:
            self.center, self.radius = np.append(grid.center, 0)[:3], float(grid.extent.max() / 2)
        # The shares of the picture's height, at its top and its bottom, that a figure's caption and legends take.
        used = np.array([CAPTION_MARGIN * bool(view.caption), LEGEND_MARGIN * (view.colorbar or view.axes)])
        top, bottom = self.margins = used * min(1, aspect / 1.1)
        frame = TORUS_FRAME if view.mode == "torus" else FRAME
        across, up = grid.center if view.mode == "flat" else np.multiply(frame, self.radius)
        half_height = float(max(up / (1 - top - bottom), across / aspect))
        self.aspect, self.usual_distance = aspect, half_height / TANGENT
        self.distance = self.usual_distance * (FAR_AWAY if view.parallel else 1)
        # Zooming narrows the lens, so that the camera never ends up inside the world.
        self.slope = half_height / view.zoom / self.distance
        middle = np.array(view.focus) if view.focus and grid.dimensions == 3 else self.center
        middle = middle - np.append(self.half_cell, 0) if view.mode == "flat" else middle
        rise = self.radius * view.pan[1] + (top - bottom) * half_height / view.zoom
        self.focus = middle + self.radius * view.pan[0] * self.right + rise * self.up
        self.eye = self.focus + self.distance * self.back

    @property
    def half_cell(self) -> Points:
        return self.grid.extent / self.grid.shape[::-1] / 2

    @property
    def pixels_a_unit(self) -> float:
        """The pixels that one unit of length covers, at the distance of the focus."""
        return self.size[1] / (2 * self.slope * self.distance)

    def project(self, points: Floats, lift: Floats | float = 0) -> Projection:
        """Project points of the world, in their own precision. On a torus they lie `lift` above it, in major radii."""
        focal, (width, height) = self.size[1] / (2 * self.slope), self.size
        rows = np.array([focal * self.right, focal * self.up, np.zeros(3)])
        rows -= np.outer([width / 2, height / 2, 1], self.back)
        axes, facing, stretch = self._placed(points, lift)
        # By axes, since a matrix product would leave BLAS's threads spinning.
        x, y, depth = (dot(axes, row.tolist()) - float(row @ self.eye) for row in rows)
        return Projection(x / depth, y / depth, depth, facing, stretch)

    def place(self, points: Floats, lift: Floats | float = 0) -> Points:
        """Shape (n, 3): where points of the world are in the space that the camera looks at."""
        axes = self._placed(points, lift)[0]
        return np.column_stack([*axes, np.zeros(len(points))][:3])

    def faded(self, fade: Fade | None, depth: Floats) -> Floats | float:
        """The share of its light that a point at each depth keeps."""
        if fade is None:
            return 1.0
        return np.clip(fade.at_middle - (depth - self.distance) * (fade.slope / self.radius), fade.least, 1)

    def _placed(self, points: Floats, lift: Floats | float) -> tuple[Axes, Floats, Floats]:
        axes, ones = list(points.T), np.broadcast_to(np.float32(1), len(points))
        if self.grid.dimensions == 3:
            return axes, ones, ones
        shifts, halves, sides = (vector.tolist() for vector in (self.shift, self.half_cell, self.grid.extent))
        shares = [
            (axis + (shift + half)) / side for axis, shift, half, side in zip(axes, shifts, halves, sides, strict=True)
        ]
        if self.mode == "flat":
            shares = [share - np.floor(share) for share in shares] if self.grid.boundary == "periodic" else shares
            return [share * side - half for share, half, side in zip(shares, halves, sides, strict=True)], ones, ones
        foot, normal = torus_surface(*shares)
        lifted = [start + lift * outward for start, outward in zip(foot, normal, strict=True)]
        return lifted, facing(foot, normal, self.eye.tolist()), np.sqrt(dot(foot[:2], foot[:2])) / TORUS_MAJOR

    def ray(self, x: float, y: float) -> Points:
        """The unit direction from the eye through a place in the picture, in shares from its bottom left."""
        direction = self.slope * ((2 * x - 1) * self.aspect * self.right + (2 * y - 1) * self.up) - self.back
        return direction / np.linalg.norm(direction)
