"""Finds vortices room in a box: their cores must stay clear of one another, of their repeats and of the faces."""

import math
from dataclasses import replace

import numpy as np

from hopfloom import _native
from hopfloom.base.errors import HopfloomError
from hopfloom.core.grid import Grid, Points
from hopfloom.knots import geometry, weaving
from hopfloom.knots.weaving import Placement

SHARES = (0.65, 0.8, 1.0)  # of the box, that curves with no radius may fill. The least leaves them room to move.
INSIDE = 2  # the least distance from a vortex to a face of the box, unless that is periodic
FASTEST = 1.2  # radians in a unit. At 1.4, the phase turns so far between nodes that false vortices appear.
PROBES, SOFTENING = 100, 2.5  # the places on the curves at which that speed is taken, and a length in units
MOST_EDGES = 200_000  # in the sum for that speed, so that curves in huge units are refused quickly
GROWTH, RETRIES = 1.05, 20  # of the sizes that are tried for the advice in a refusal


def fitted(grid: Grid, placement: Placement, gap: float) -> list[Points]:
    """The curves where they go in the box, with their strands at least `gap` apart."""
    center = placement.center  # in a periodic box, every place has as much room as the middle
    placement = replace(placement, center=grid.center if grid.boundary == "periodic" else center)
    placement = replace(placement, margin=max(placement.margin, gap))
    geometry.polygons(curves := placement.shapes(grid))  # which refuses curves that touch
    is_free = placement.fit and not placement.radius
    sizes = ([share * curve for curve in curves] for share in (SHARES if is_free else [1]))
    roomy = next((size for size in sizes if _shortfall(size, gap) <= 1), None)
    if not roomy and is_free and isinstance(placement.what, list):
        roomy = _inflated(grid, placement, curves, gap)
    if not roomy:
        fault = "the flow between so many strands is too fast for the lattice"
        if (clearance := geometry.clearance(curves)) < gap:
            fault = f"the strands come within {clearance:.3g} units, and their cores need {gap:.3g}"
        raise HopfloomError(f"{fault}; {_advice(grid, placement, gap, _shortfall(curves, gap))}")
    curves = [curve + center for curve in roomy]
    require_room(grid, curves, gap, "move them or " * (grid.boundary != "periodic") + "make them smaller")
    return curves


def is_inside(grid: Grid, curves: list[Points], margin: float) -> bool:
    low, high = geometry.bounds(curves)
    return bool((low >= margin).all() and (high <= grid.extent - grid.scale - margin).all())


def require_room(grid: Grid, curves: list[Points], gap: float, advice: str) -> None:
    if not _has_room(grid, curves, gap):
        fault = "are too wide for" if grid.boundary == "periodic" else f"must stay {INSIDE} units inside"
        raise HopfloomError(f"the vortices {fault} the box ({grid}); {advice}")


def _has_room(grid: Grid, curves: list[Points], gap: float) -> bool:
    """Vortices may cross the faces of a periodic box, if they stay clear of their own repeats."""
    if grid.boundary != "periodic":
        return is_inside(grid, curves, INSIDE)
    return bool((np.ptp(np.vstack(curves), axis=0) <= grid.extent - gap + 1e-9).all())


def _shortfall(curves: list[Points], gap: float) -> float:
    """About how many times as large they would have to be, for their cores and for the speed of their flow."""
    if (crowding := gap / geometry.clearance(curves)) > 1:
        return crowding
    spacing = max(1, sum(geometry.edge_lengths(curve).sum() for curve in curves) / MOST_EDGES)
    curves = [geometry.resample(curve, spacing) for curve in curves]
    points, edges = np.vstack(curves), np.vstack([np.roll(curve, -1, axis=0) - curve for curve in curves])
    offsets = (probe - points for probe in points[:: len(points) // PROBES + 1])
    # By the law of Biot and Savart, softened so as to leave out a strand's own core.
    flows = (((offset**2).sum(axis=1) + SOFTENING**2) ** -1.5 @ np.cross(edges, offset) / 2 for offset in offsets)
    return max(crowding, float(max(map(np.linalg.norm, flows))) / FASTEST)


def _inflated(grid: Grid, placement: Placement, curves: list[Points], gap: float) -> list[Points]:
    """The same link with its strands pushed apart, or no curves if they find no room."""
    try:
        curves = weaving.inflated(curves, 1.25 * gap, np.maximum(placement.room(grid) - gap, 1))
    except _native.TooTangled:
        return []
    return curves if _shortfall(curves, gap) <= 1 else []


def _advice(grid: Grid, placement: Placement, gap: float, shortfall: float) -> str:
    """The radius, and if need be the box, at which the curves are found to have room."""
    if not placement.fit:
        return f"make them {math.ceil(100 * shortfall) / 100:g} times as large, or set fit to true"
    for growth in shortfall * GROWTH ** np.arange(RETRIES):
        radius = placement.radius and math.ceil(placement.radius * growth)
        larger = replace(placement, radius=radius)
        if radius and _works(grid, larger, gap):
            return f"radius {radius} works"
        sides = 2 * (abs(np.vstack(larger.shapes(grid))).max(axis=0) + gap) if radius else grid.extent * growth
        if radius and isinstance(placement.what, int):  # the fibres' height follows that of the box
            sides[2] = sides[0]
        size = tuple(max(old, 2 * math.ceil(side / 2)) for old, side in zip(grid.size, sides, strict=True))
        if max(size) > _native.MAX_SIDE or math.prod(size) / 2 > weaving.MOST_TRIAL_NODES:
            break
        if _works(box := Grid(grid.lattice, size, grid.boundary), replace(larger, center=box.center), gap):
            return f"a box of size {size} works" + (f", with radius {radius} round its middle" if radius else "")
    return "no box of a practical size works, so simplify the curves"


def _works(grid: Grid, placement: Placement, gap: float) -> bool:
    curves = placement.shapes(grid)
    return _has_room(grid, [curve + placement.center for curve in curves], gap) and _shortfall(curves, gap) <= 1
