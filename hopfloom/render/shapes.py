"""What a world looks like, as plain data. A kind of world makes shapes, and a renderer draws them.

Points are in the world's coordinates, with two columns in a 2D world, whether it is shown flat or on the torus.
Colours are RGB from 0 to 255.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom.core.grid import Nodes

Array = NDArray[Any]
Colours = NDArray[np.uint8]


class Fade(NamedTuple):
    """How light falls off with distance from the eye, which shows depth."""

    at_middle: float  # the share of the light that is left at the middle of the world
    slope: float  # the share that is lost over one radius of the world
    least: float


class Lines(NamedTuple):
    points: Array
    colours: Array  # at each point
    following: NDArray[np.int32]  # the index of the point that each is joined to, or -1
    brightness: Array | float = 1.0
    width: float = 1.0  # in the camera's line widths
    fade: Fade | None = None
    lift: Array | float = 0.0  # the height above a torus, in its major radii


class Paths(NamedTuple):
    """Lines of points in a 3D world, one line after another."""

    points: NDArray[np.float64]
    counts: NDArray[np.int32]  # of each line's points
    closed: NDArray[np.bool_]  # for each line

    @property
    def following(self) -> NDArray[np.int32]:
        """The index of the point that each is joined to, or -1."""
        following, ends = np.arange(1, len(self.points) + 1, dtype=np.int32), self.counts.cumsum()
        following[ends - 1] = np.where(self.closed, ends - self.counts, -1)
        return following

    @property
    def lengths(self) -> NDArray[np.float64]:
        """The length of each line."""
        following = self.following
        edges = self.points[following] - self.points
        steps = np.sqrt(np.einsum("ni,ni->n", edges, edges)) * (following >= 0)
        return np.add.reduceat(steps, self.counts.cumsum() - self.counts)

    def only(self, lines: NDArray[np.bool_]) -> "Paths":
        return Paths(self.points[lines.repeat(self.counts)], self.counts[lines], self.closed[lines])


class Tubes(NamedTuple):
    """Strands, which hide what lies behind them. A path of one point is a ball."""

    paths: Paths
    radii: Array  # at each point
    colours: Colours
    opacity: Array | float = 1.0  # in the glow
    fade: Fade | None = None


class Level(NamedTuple):
    """The surface round the nodes whose excess is above 0."""

    excess: NDArray[np.float32]  # of every node
    colour: Colours


class Surface(NamedTuple):
    """A lit mesh in the space that the camera looks at. Seen from outside, its triangles run anticlockwise."""

    points: Array
    triangles: Array
    normals: Array  # at each point
    colours: Colours
    picture: Colours | None = None  # which repeats, and which the colours multiply
    shares: Array | None = None  # where each point is in the picture, along its columns and its rows


class Glows(NamedTuple):
    """Soft spots in a 3D world, whose light adds up."""

    points: Array
    colours: Array
    radii: Array
    fade: Fade | None = None


class Stars(NamedTuple):
    """Sharp points of light on a 2D world."""

    points: Array
    colours: Colours
    sizes: Array  # 1 is about a line's width
    brightness: Array
    lift: Array


class Gems(NamedTuple):
    """Octahedra that stand on a 2D world."""

    points: Array
    colours: Colours
    sizes: Array  # their radii, in the camera's line widths


class Balls(NamedTuple):
    """Opaque balls on nodes. They hide the fog and the lines behind them."""

    nodes: Nodes
    radii: NDArray[np.float32]
    colours: Colours  # what they reflect
    glow: Colours  # what they give off

    @property
    def lit(self) -> Colours:
        """For a mesh, which has one colour for each: the sum of the two, up to 255."""
        return np.minimum(self.colours, ~self.glow) + self.glow


class Fog(NamedTuple):
    """A glowing volume."""

    colours: Colours  # of every node
    gain: float  # the light that white gives along one unit of length


class Panel(NamedTuple):
    """A picture on a convex polygon in a 3D world."""

    corners: Array  # in order round it
    shares: Array  # where each is in the picture, along its columns and its rows
    picture: Colours


class Skin(NamedTuple):
    """The surface of a 2D world."""

    paint: Callable[[Nodes | None], Colours]  # of some nodes or all, so that only what is in sight is coloured
    rolled: int = 0  # the rows by which `paint` has already applied the camera's shift
    ambient: float = 1.0  # the light on its dark parts
    shows_cells: bool = True  # whether cells have sharp edges once they are large enough


class CellGrid(NamedTuple):
    """Lines between the cells of a flat, square world."""


class CellLabels(NamedTuple):
    """Numbers in the cells of a flat, square world."""

    lines: Sequence[Array]  # for each line of a label, an array with the grid's shape


Shape = Lines | Tubes | Level | Surface | Glows | Stars | Gems | Balls | Fog | Panel | Skin | CellGrid | CellLabels


class Drawing(NamedTuple):
    shapes: Sequence[Shape]
    bloom: float = 0.0  # the strength of the halo round bright things
