"""From curves to lattice paths that persist under the law."""

import numpy as np
from numpy.typing import NDArray

from hopfloom import _native
from hopfloom.errors import HopfloomError
from hopfloom.knots.curves import resample
from hopfloom.worlds.grid import Grid, Nodes, Points

MARGIN = 4  # between fitted curves and the faces of the box
SPACING = 0.7  # of the points that guide a path


def fit(curves: list[Points], room: Points, radius: float | None) -> list[Points]:
    """Centred on the origin, and scaled evenly to `radius` or else to within `room` of it along each axis."""
    points = np.vstack(curves)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    if radius is None:
        scale = 1 / (abs(points - middle).max(axis=0) / np.maximum(room - MARGIN, 1)).max()
    else:
        scale = radius / np.linalg.norm(points - middle, axis=1).max()
    return [(curve - middle) * scale for curve in curves]


def weave(grid: Grid, curves: list[Points], taken: Nodes) -> list[tuple[Nodes, NDArray[np.uint8]]]:
    """The nodes and spins of a closed path beside each curve, clear of `taken`, and linked as the curves are."""
    points = np.vstack(curves)
    if (points < 0).any() or (points > grid.size).any():
        raise HopfloomError(f"the curves reach outside the box ({grid}); move their center or reduce their radius")
    way_out = "use a larger size or radius, or fewer curves"
    if sum(np.linalg.norm(np.diff(curve, axis=0), axis=1).sum() for curve in curves) > grid.count:
        raise HopfloomError(f"the curves are too long for the box ({grid}); {way_out}")

    guides = [resample(curve, SPACING) for curve in curves]
    paths = _native.route(grid.native, guides, taken)
    for number, (nodes, _) in enumerate(paths, 1):
        if not len(nodes):
            others = "another curve or matter that is already there" if len(taken) else "another curve"
            raise HopfloomError(
                f"curve {number} of {len(paths)} finds no closed path in the box ({grid}): it bends too sharply, "
                f"or runs too near itself or {others}; {way_out}"
            )

    fine = _native.MAX_COORDINATE / max(grid.size)
    wanted = _native.linking([np.rint(guide * fine).astype(np.int32) for guide in guides])
    changed = np.argwhere(_native.linking([grid.sites(nodes) for nodes, _ in paths]) != wanted)
    if len(changed):
        first, second = changed[0] + 1
        raise HopfloomError(
            f"curves {first} and {second} are too close in the box ({grid}) to keep their linking number; {way_out}"
        )
    return paths
