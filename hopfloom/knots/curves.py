"""Curves from a name, a file or points, and their invariants."""

import contextlib
import logging
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfloom import _native
from hopfloom.base.errors import HopfloomError
from hopfloom.core.grid import Points
from hopfloom.knots.closing import OpenKnot, chain_polygon, closing_points, name_open_chain, type_of
from hopfloom.knots.ends import plainly_closed
from hopfloom.knots.geometry import from_arrays, polygons, refusing_tangles
from hopfloom.knots.naming import Knot, Link, name_knot, name_link
from hopfloom.knots.readers import Chain
from hopfloom.knots.selecting import CurveSpec, blaming_file, is_file, listed, one_frame

HOW_TO_SETTLE = "say which with closed=True or closed=False (--closed or --open)"


def curves(
    spec: CurveSpec,
    *,
    frame: int | None = None,
    chain: str | int | None = None,
    box: Any = None,
    closed: bool | None = None,
) -> list[Points]:
    """Closed curves, each of shape (n, 3). An open chain is closed into the knot that most of its closures give.

    Args:
        spec: A name such as "8_19", "3_1#4_1*", "borromean", "hopf:24", "torus:3,5" or "braid:1,-2,1,-2"; a file; an
            array of points; or a list of such arrays.
        frame: Which frame of a trajectory, from 0. By default the first.
        chain: Which chain or molecule, such as "A". By default all of them.
        box: The periodic box to unwrap the points from: one length, three, or three vectors. 0 means none.
        closed: Whether the ends are joined. By default the format or the points decide.
    """
    found = unchecked_curves(spec, frame, chain, box, closed)
    with blaming_file(spec):
        polygons(found)  # refuses curves that touch
    return found


def unchecked_curves(
    spec: CurveSpec,
    frame: int | None = None,
    chain: str | int | None = None,
    box: Any = None,
    closed: bool | None = None,
) -> list[Points]:
    """Like `curves`, but they may touch."""
    chains = one_frame(spec, frame, chain, box, closed)
    with blaming_file(spec):
        if len(chains) > 1 or chains[0].closed:
            return [plainly_closed(curve) for curve in rings_of(chains)]
        (points,) = from_arrays(chains[0].points)
        knot = name_chain(chains[0])
        assert isinstance(knot, OpenKnot)
        logging.getLogger("hopfloom").warning(
            "%s: open, closed as %s (%s)", spec if is_file(spec) else "the curve", knot.name, knot.tally
        )
        straight = _joined_straight(points)
        if straight and type_of(straight) == type_of(knot):
            return [plainly_closed(points)]
        return [plainly_closed(np.vstack([points, closing_points(chains[0].points, knot)]), added=3)]


def identify(
    points: CurveSpec,
    *,
    frame: int | None = None,
    chain: str | int | None = None,
    box: Any = None,
    closed: bool | None = None,
) -> Knot | Link:
    """The knot type of one curve, or the link type of several closed ones. An open chain's result has its `votes`.

    Args:
        points: A name, a file, an array of shape (n, 3) or a list of such arrays, as for `curves`.
        frame: Which frame of a trajectory, from 0. By default the first.
        chain: Which chain or molecule, such as "A". By default all of them.
        box: The periodic box to unwrap the points from: one length, three, or three vectors. 0 means none.
        closed: Whether the ends are joined. By default the format or the points decide.
    """
    chains = one_frame(points, frame, chain, box, closed)
    with blaming_file(points):
        return name_chain(chains[0]) if len(chains) == 1 else name_link(polygons(rings_of(chains)))


def linking(
    curves: CurveSpec, *, frame: int | None = None, box: Any = None, closed: bool | None = None
) -> NDArray[np.int32]:
    """The signed linking number of each pair of closed curves.

    Args:
        curves: A name, a file or arrays, as for `hl.curves`. The other parameters are as there too.

    Returns:
        Whole numbers, of shape (n, n).
    """
    with refusing_tangles():
        return _native.linking(polygons(unchecked_curves(curves, frame, None, box, closed)))


def name_chain(chain: Chain) -> Knot:
    """Name one chain. One that may be open is named as open, but is refused if joining its ends gives another knot."""
    if chain.closed:
        return name_knot(polygons(from_arrays(chain.points))[0])
    voted = name_open_chain(chain_polygon(chain.points)[0])
    straight = _joined_straight(chain.points) if chain.closed is None else None
    if straight and type_of(straight) != type_of(voted):
        raise HopfloomError(
            f"it is unclear whether the curve is closed. With its ends joined it is {straight.label}, and as an open "
            f"chain it is {voted.tally}; {HOW_TO_SETTLE}"
        )
    return voted


def _joined_straight(points: Points) -> Knot | None:
    with contextlib.suppress(HopfloomError):  # the joining edge touches the curve
        return name_knot(polygons(from_arrays(points))[0])
    return None


def rings_of(chains: list[Chain]) -> list[Points]:
    """Chains that must all be closed, as those of a link must."""
    for chain in chains:
        if chain.closed is False:
            raise HopfloomError(
                f"chain {chain.name} is open, and an open link has no type. Choose one of the chains {listed(chains)} "
                "with chain= (--chain), or join their ends with closed=True (--closed)"
            )
    rings = from_arrays([chain.points for chain in chains])
    for number, chain in enumerate(chains):
        if chain.closed is None:
            ends = chain.points[[0, -1]]
            others = np.vstack(rings[:number] + rings[number + 1 :])
            if np.linalg.norm(others - ends.mean(axis=0), axis=1).min() < np.linalg.norm(ends[0] - ends[1]) / 2:
                raise HopfloomError(f"it is unclear whether chain {chain.name} is closed; {HOW_TO_SETTLE}")
            name_chain(chain)  # refuses if the two readings differ
    return rings
