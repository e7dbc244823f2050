"""Tells a curve that was wrapped in an undeclared periodic box from one that merely has long steps."""

import itertools

import numpy as np
from numpy.typing import NDArray

from hopfloom.base.errors import HopfloomError
from hopfloom.core.grid import Points
from hopfloom.knots.readers.chains import Chain, lengths, step_lengths, typical

FEWEST_POINTS = 16  # with fewer, no length is the ordinary one
LARGEST_BOX = 10**4  # in ordinary steps; a longer step closes a chain far away


def refuse_jumps(chain: Chain, has_box: bool) -> None:
    """Refuses a chain of short steps that leaps from one side of its extent to the other."""
    for place in _jumps(chain.points) if len(chain.points) >= FEWEST_POINTS else ():
        steps = step_lengths(chain.points)
        if chain.numbers is None or steps[place] > 1.5 * typical(steps) * np.diff(chain.numbers)[place]:  # or a gap
            remedy = "check the size of the box" if has_box else "give the size of the box as box="
            raise HopfloomError(
                f"curve {chain.name} jumps by {steps[place]:.4g} after point {place + 1}, from one side to the other, "
                f"as it would across a periodic box; {remedy}, or box=0 if there is none"
            )


def _jumps(points: Points) -> NDArray[np.intp]:
    steps = np.diff(points, axis=0)
    sizes = lengths(steps)
    is_long = sizes > 2 * typical(sizes, 0.4)
    if not is_long.any() or is_long.mean() > 0.55:
        return np.arange(0)
    bond = 1.25 * typical(sizes[~is_long], 0.9)  # an upper bound on an ordinary step
    is_even = bond <= 3 * typical(sizes, 0.1)  # unlike the sticks of a stick knot
    least = (1.4 if is_even else 5) * bond
    places = np.flatnonzero((sizes > least) & (sizes < LARGEST_BOX * bond))
    long = steps[places]

    # In an upright box, each coordinate of a jump is either ordinary or as long as the curve's whole extent.
    spans = (abs(long) >= np.ptp(points, axis=0) - bond) & (abs(long) > least)
    is_jump = spans.any(axis=1) & (spans | (abs(long) <= bond)).all(axis=1)
    if is_jump.any():
        gaps = sizes[places[~is_jump]]
        only_gaps = len(gaps) <= 1 + len(steps) / 25 and gaps.max(initial=0) < 0.45 * np.ptp(points, axis=0).max()
        # A ring leaves a box as often as it enters. One that does not is shaped like the letter D.
        goes_round = lengths(points[0] - points[-1]) <= bond and (np.sign(long) * spans)[is_jump].sum(axis=0).any()
        if only_gaps and not goes_round:
            return places[is_jump]

    # In a slanted box, or among long gaps, it takes two steps that cross the whole curve. One may join the ends.
    places = places[sizes[places] > 3 * bond]
    crossing = list(itertools.islice((k for k in places[:20] if _crosses(points, steps[k], bond)), 2))
    if len(crossing) == 1 and lengths(steps[crossing[0]] + points[0] - points[-1]) <= 2 * bond:
        return np.array(crossing)
    return np.array(crossing if len(crossing) == 2 else [], int)


def _crosses(points: Points, step: Points, bond: float) -> bool:
    """Whether the step spans the narrowest slab that holds all the points, with several of them on each side."""
    if step @ step < 0.5 * np.ptp(points @ step):
        return False
    from scipy.optimize import linprog

    sample = (points[:: 1 + len(points) // 2000] - points[0]) / bond
    ones = np.ones((len(sample), 1))
    # The unknowns are the slab's normal and the heights of its faces, scaled so that the step rises by 1.
    slab = linprog(
        [0, 0, 0, -1, 1],
        np.block([[-sample, ones, 0 * ones], [sample, 0 * ones, -ones]]),
        np.zeros(2 * len(sample)),
        [[*(step / bond), 0, 0]],
        [1],
        bounds=(None, None),
    )
    if not slab.success:
        return False
    normal, above = lengths(slab.x[:3]), np.count_nonzero(sample @ slab.x[:3] > slab.x[3:].mean())
    is_steep = normal * lengths(step) / bond < 2.5
    return bool(is_steep and slab.fun - 1 <= min(normal, 0.35) and 3 <= above <= len(sample) - 3)
