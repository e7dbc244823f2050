"""Finds the knotted core: a stretch of a chain that holds its knot, and would lose it if either end were cut back."""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from hopfloom import _native
from hopfloom.knots.closing import chain_polygon, leading_hash
from hopfloom.knots.diagrams import Diagram
from hopfloom.knots.geometry import Polygon
from hopfloom.knots.naming import Knot
from hopfloom.knots.polynomials import ONE
from hopfloom.knots.readers import Chain

CLOSURES = 16  # for each stretch that is tried
RING_CUTS = 4
SCAN = 6  # places that are tried for each end before it is bisected


def core_of(chain: Chain, knot: Knot) -> tuple[int, int] | None:
    """The indices in the chain's points of its core's ends. A knot whose Alexander polynomial is 1 has none."""
    if not knot.diagram or knot.alexander in (None, ONE):
        return None
    polygon, kept = chain_polygon(chain.points)
    first, last = knotted_core(polygon, knot.diagram, bool(chain.closed))
    return int(kept[first]), int(kept[last])


def knotted_core(chain: Polygon, knot: Diagram, closed: bool) -> tuple[int, int]:
    """The indices of the core's first and last points. On a ring the first may be the greater.

    Knots are compared by their Alexander polynomials. The chain is on the grid of open chains. If no stretch
    holds the knot, the core is the whole chain.
    """
    count, wanted = len(chain), _native.alexander_hash(*knot)
    line = np.vstack([chain, chain]) if closed else chain

    def holds(first: int, last: int) -> bool:
        return leading_hash(line[first : last + 1], CLOSURES) == wanted

    first, last = 0, count - 1
    if closed:  # short arcs first, since a long one may have been cut inside the knot
        starts = [count * k // RING_CUTS for k in range(RING_CUTS)]
        arcs = ((start, start + length - 1) for length in (count // 2, 3 * count // 4, count) for start in starts)
        first, last = next((arc for arc in arcs if holds(*arc)), (first, last))
    first = _first_that_holds(range(last, first - 1, -1), lambda start: holds(start, last))
    last = _first_that_holds(range(first, last + 1), lambda end: holds(first, end))
    return first % count, last % count


def _first_that_holds(places: range, holds: Callable[[int], bool]) -> int:
    """The first place at which the knot is held. A longer stretch may untie it again, so a scan comes before
    bisection.
    """
    stride, failed = -(-len(places) // SCAN), 0
    while failed + stride < len(places) - 1 and not holds(places[failed + stride]):
        failed += stride
    held = min(failed + stride, len(places) - 1)
    return places[bisect_left(places, True, min(failed + 1, held), held, key=holds)]
