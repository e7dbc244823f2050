"""Periodic boxes: unwrapping each chain, and choosing the images in which the chains lie together."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfloom import _native
from hopfloom.base.errors import HopfloomError, refusal
from hopfloom.core.grid import Points
from hopfloom.knots.geometry import STEPS
from hopfloom.knots.readers.chains import Box, Chain, is_ring, lengths, typical

MOST_LINK_TESTED = 8  # chains in a frame; with more, their centres alone choose their images
NEAR_IMAGES = np.array(list(itertools.product((0, -1, 1), repeat=3)), float)


def make_box(edges: ArrayLike, periodic: ArrayLike = True) -> Box:
    """A box from three vectors. One of length 0 is not periodic."""
    vectors = np.array(edges, float).reshape(3, 3)
    sizes = lengths(vectors)
    if not (sizes < 1e100).all():
        raise HopfloomError("the box has an edge that is not a finite number")
    flat = sizes < 1e-100
    vectors[flat], sizes[flat] = np.eye(3)[flat], 1
    if abs(np.linalg.det(vectors / sizes[:, None])) < 1e-6:
        raise HopfloomError("the edges of the box lie in one plane")
    return Box(vectors, np.linalg.inv(vectors) * (~flat & np.asarray(periodic)))


def parse_box(given: Any) -> Box:
    """The box that a user gives."""
    wanted = "one length, three lengths or three edge vectors"
    try:
        values = np.array(given, float)
    except (TypeError, ValueError, OverflowError) as error:
        raise refusal("box", wanted, given) from error
    if values.shape in ((), (1,), (3,)) and given is not True and (values >= 0).all():
        return make_box(np.diag(np.broadcast_to(values, 3)))
    if values.shape in ((9,), (3, 3)):
        return make_box(values)
    raise refusal("box", wanted, given)


def unwrap(chains: list[Chain], box: Box, wrapped: bool) -> list[Chain]:
    """Whole chains. Unless they are known to be `wrapped`, they change only where they plainly have to."""
    whole = [_made_whole(chain, box) if wrapped or is_cut(chain, box) else chain for chain in chains]
    if len(chains) == 1:
        return whole
    return _gathered(whole, box, wrapped or any(new is not old for new, old in zip(whole, chains, strict=True)))


def is_cut(chain: Chain, box: Box) -> bool:
    """Whether a step is far too long, and its minimum image is an ordinary one. A gap in the numbers does not count."""
    steps = np.diff(chain.points, axis=0)
    shortest = lengths(box.shortest(steps))
    usual = typical(shortest)
    cut = (lengths(steps) > 2.5 * usual) & (shortest <= 1.5 * usual)
    if chain.closed is False and chain.numbers is not None:
        cut &= np.diff(chain.numbers) == 1
    return bool(cut.any())


def _made_whole(chain: Chain, box: Box) -> Chain:
    points = chain.points
    fractions = (np.diff(points, axis=0, append=points[:1]) if chain.closed else np.diff(points, axis=0)) @ box.inverse
    crossings = np.rint(fractions)
    fractions -= crossings
    if abs(fractions).max(initial=0) > 0.4:
        steps = lengths(fractions @ box.vectors)
        if len(unsure := np.flatnonzero((abs(fractions).max(axis=1) > 0.4) & (steps > 2 * typical(steps, 0.1)))):
            raise HopfloomError(
                f"the step after point {unsure[0] + 1} of curve {chain.name} is nearly half the box long, so there is "
                "no telling which way it goes; unwrap the curve yourself, and give box=0"
            )
    if chain.closed and crossings.sum(axis=0).any():
        raise HopfloomError(f"ring {chain.name} goes round the periodic box, so it has no knot type")
    if not crossings.any():
        return chain
    shifts = np.vstack([np.zeros(3), crossings[: len(points) - 1].cumsum(axis=0)])
    return chain._replace(points=points - shifts @ box.vectors)


def _gathered(chains: list[Chain], box: Box, wrapped: bool) -> list[Chain]:
    """Moves each chain by whole edges of the box to the image that links with the others, or else overlaps them.

    The chains are placed in the order of a minimum spanning tree, so that a long catenane holds together.
    """
    few = len(chains) <= MOST_LINK_TESTED
    rings = [few and len(c.points) > 2 and (is_ring(c.points) if c.closed is None else c.closed) for c in chains]
    if not wrapped and sum(rings) < 2:
        return chains
    low, high = (np.array([bound(chain.points, axis=0) for chain in chains]) for bound in (np.min, np.max))
    centers, halves = (low + high) / 2, (high - low) / 2
    radii, images = lengths(halves), np.unique(NEAR_IMAGES * box.inverse.any(axis=0), axis=0) @ box.vectors
    placed, waiting = {0: chains[0].points}, np.arange(1, len(chains))
    distances, parents, last = np.full(len(chains), np.inf), np.zeros(len(chains), int), 0
    while len(waiting):
        to_last = lengths(box.shortest(centers[waiting] - centers[last])) - radii[waiting] - radii[last]
        parents[waiting[to_last < distances[waiting]]] = last
        distances[waiting] = np.minimum(to_last, distances[waiting])
        last = int(waiting[distances[waiting].argmin()])
        waiting, parent = waiting[waiting != last], parents[last]

        offset = centers[last] - centers[parent]
        nearest = images - np.rint(offset @ box.inverse) @ box.vectors
        nearest = nearest[lengths(offset + nearest).argsort()]
        overlapping = list(nearest[(abs(offset + nearest) <= halves[last] + halves[parent]).all(axis=1)])
        shifts = overlapping if wrapped and overlapping else [np.zeros(3), *filter(np.any, overlapping)]
        others = [points for k, points in placed.items() if rings[k]]
        shift = shifts[0]
        if len(shifts) > 1 and rings[last] and others:
            shift = next((each for each in shifts if are_linked(chains[last].points + each, others)), shift)
        placed[last] = chains[last].points + shift
        centers[last] += shift
    return [chain._replace(points=placed[k]) for k, chain in enumerate(chains)]


def are_linked(ring: Points, others: list[Points]) -> bool:
    """Whether the ring has a linking number other than 0 with one of the others."""
    every = np.concatenate([ring, *others])
    low, scale = every.min(axis=0), STEPS / np.ptp(every, axis=0).max()
    try:
        return bool(_native.linking([np.rint((c - low) * scale).astype(np.int32) for c in (ring, *others)])[0].any())
    except (_native.TooTangled, ValueError):
        return False
