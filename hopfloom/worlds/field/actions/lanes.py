"""`Lanes`, which lays parallel tracks in a field."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.base.machine import require_memory
from hopfloom.base.parameters import Real, Several, Whole
from hopfloom.core.actions.lines import Line, line_through
from hopfloom.core.edits import Action, Edit
from hopfloom.core.grid import Grid, Points
from hopfloom.worlds.field.painting.tracks import follow
from hopfloom.worlds.field.settings import MAX_FLUX
from hopfloom.worlds.field.sites import landing
from hopfloom.worlds.field.world import Field, matter


class Spacings(Real):
    """One number, or a list of them."""

    def check(self, name: str, value: Any) -> Any:
        each = Real(self.low, self.high)
        items = value.tolist() if isinstance(value, np.ndarray) else value
        return (Several(each, len(items)) if isinstance(items, tuple | list) else each).check(name, items)


@dataclass(frozen=True)
class Lanes(Action):
    """Lays parallel tracks along a smooth curve. They steer the matter that flows into them."""

    worlds = ("field",)

    path: Annotated[tuple[tuple[float, ...], ...], Line(2), "Points that the middle of the lanes passes through."]
    count: Annotated[int, Whole(1, 4000), "The number of lanes."] = 1
    spacing: Annotated[
        float | tuple[float, ...], Spacings(1, 1000), "The distance between lanes: one, or one for each point."
    ] = 2.0
    quanta: Annotated[int, Whole(0, MAX_FLUX), "Quanta on each node. Empty lanes wait for a Beam."] = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.spacing, tuple) and len(self.spacing) != len(self.path):
            raise HopfloomError(f"spacing needs one number, or one for each of the {len(self.path)} points of path")

    def resolve(self, world: Field) -> Edit:
        grid = world.grid
        curves = self._curves(grid)
        tracks = follow(grid, curves, grid.nearest_sites(curves[:, 0]), np.zeros(self.count, np.uint8))
        nodes, last = landing(grid, tracks.sites)
        if not len(nodes):
            raise HopfloomError(f"the lanes hold no node of the world ({grid}); check their path")
        return world.patch(nodes, matter(self.quanta, tracks.spins[last]))

    def _curves(self, grid: Grid) -> Points:
        """A cubic through the points, and its copies to each side: in 3D, in the plane of x and y."""
        points = line_through(grid, self.path, short_way=False)
        chords = np.linalg.norm(np.diff(points, axis=0), axis=1)
        if chords.min() < 1e-6:
            raise HopfloomError("two points in a row of path are the same")
        if (width := (self.count - 1) * np.max(self.spacing)) > np.linalg.norm(grid.extent):
            raise HopfloomError(f"lanes {width:,.0f} across are wider than the world ({grid}); use fewer, or closer")
        knots = np.append(0, chords.cumsum())
        require_memory(int(200 * self.count * knots[-1]), "so many lanes")
        slopes = np.gradient(points, knots, axis=0)
        places = np.linspace(0, knots[-1], int(knots[-1]) + 2)
        k = np.minimum(np.searchsorted(knots, places, "right"), len(chords)) - 1
        t, chord = ((places - knots[k]) / chords[k])[:, None], chords[k, None]
        eased = t * t * (3 - 2 * t)
        middle = points[k] + eased * (points[k + 1] - points[k])
        middle += chord * t * (1 - t) * ((1 - t) * slopes[k] - t * slopes[k + 1])
        spacings = np.broadcast_to(self.spacing, len(points))[:, None]
        dx, dy = np.gradient(middle[:, :2], axis=0).T
        angle = np.arctan2(dy, dx)
        left = np.column_stack([-np.sin(angle), np.cos(angle), 0 * angle])[:, : grid.dimensions]
        abreast = np.arange(self.count) - (self.count - 1) / 2
        return middle + abreast[:, None, None] * (spacings[k] + eased * (spacings[k + 1] - spacings[k])) * left
