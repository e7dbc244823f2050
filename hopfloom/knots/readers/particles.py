"""Turns a simulation's particles into chains, by their bonds, their molecules or their order."""

import itertools
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from hopfloom.base.errors import HopfloomError
from hopfloom.core.grid import Points
from hopfloom.knots.geometry import require_within_limits
from hopfloom.knots.readers.chains import Box, Chain, Frame, Integers, is_ring, step_lengths, typical

MAX_PARTICLES = 5_000_000  # in a frame, with the solvent
Walk = tuple[Integers, bool]  # the vertices of a chain in order, and whether it is closed


def require_few_particles(count: int) -> None:
    if not 0 <= count <= MAX_PARTICLES:
        raise HopfloomError(f"a frame has {count:,} particles, and the limit is {MAX_PARTICLES:,}")


def walk(edges: Iterable[tuple[int, int]], what: str = "vertex") -> list[Walk]:
    """The chains of a graph whose edges come in any order. Each runs the way of one of its edges."""
    onward: dict[int, list[int]] = {}
    back: dict[int, list[int]] = {}
    for a, b in edges:
        if a != b and b not in onward.get(a, ()) and b not in back.get(a, ()):
            onward.setdefault(a, []).append(b)
            back.setdefault(b, []).append(a)
            for vertex in (a, b):
                if len(onward.get(vertex, ())) + len(back.get(vertex, ())) > 2:
                    raise HopfloomError(f"the lines branch at {what} {vertex}, and a knot has no branches")
    neighbours = {vertex: onward.get(vertex, []) + back.get(vertex, []) for vertex in onward | back}
    rank = {vertex: k for k, vertex in enumerate(neighbours)}
    ends, walks = [vertex for vertex, near in neighbours.items() if len(near) == 1], []
    for vertex in [*ends, *neighbours]:
        chain, closed = [], len(neighbours.get(vertex, ())) == 2
        while vertex in neighbours:
            chain.append(vertex)
            vertex = next((near for near in neighbours.pop(vertex) if near in neighbours), vertex)
        if chain:
            walks.append((np.array(chain), closed))
    return sorted(walks, key=lambda found: rank[found[0][0]])


def walk_bonds(bonds: Integers) -> list[Walk]:
    """The bonded chains, each running from its lowest number up, without small molecules such as water."""
    walks = walk(map(tuple, np.unique(np.sort(bonds, axis=1), axis=0).tolist()), "atom")
    return [found for found in walks if len(found[0]) > 3] or walks


def bonded_chains(points: Points, ids: Integers, walks: list[Walk], molecules: Integers | None = None) -> list[Chain]:
    """The chains that `walks` make of the particles with the given ids. They are named by molecule, if that differs."""
    order = _order_by(ids)
    known, names = ids[order], []
    chains: list[Chain] = []
    for numbers, closed in walks:
        rows = order[known.searchsorted(numbers).clip(max=len(ids) - 1)] if len(ids) else order
        if not np.array_equal(ids[rows], numbers):
            raise HopfloomError(f"a bond joins atom {np.setdiff1d(numbers, ids)[0]}, and there is no such atom")
        chains.append(Chain(str(len(chains) + 1), points[rows], closed, numbers))
        names.append("" if molecules is None else str(molecules[rows[0]]))
    if molecules is not None and len(set(names)) == len(names):
        return [chain._replace(name=name) for chain, name in zip(chains, names, strict=True)]
    return chains


def unbonded_frame(points: Points, ids: Integers | None, molecules: Integers | None, box: Box | None) -> Frame:
    """Particles in order of id, with a chain for each molecule but the solvent's."""
    if ids is not None and not (ids[1:] > ids[:-1]).all():
        order = _order_by(ids)
        points, ids, molecules = points[order], ids[order], None if molecules is None else molecules[order]
    if molecules is None or (molecules == molecules[:1]).all():
        name = "1" if molecules is None or not len(molecules) else str(molecules[0])
        return Frame([Chain(name, points, None, ids)] * bool(len(points)), box, undivided=True)
    names, counts = np.unique(molecules, return_counts=True)
    order, stops, kept = molecules.argsort(kind="stable"), counts.cumsum(), np.flatnonzero(counts > 3)
    groups = {int(names[k]): order[stops[k] - counts[k] : stops[k]] for k in kept}
    if 0 in groups and len(groups) > 1:  # LAMMPS gives this number to loose particles, but others count from it
        bond = max(typical(step_lengths(points[rows], box), 0.9) for name, rows in groups.items() if name)
        loose = step_lengths(points[groups[0]], box)
        if typical(loose, 0.9) > 2 * max(bond, typical(loose, 0.1) / 1.5):
            del groups[0]
    require_within_limits(len(groups), 0)
    return Frame(
        [Chain(str(k), points[rows], None, None if ids is None else ids[rows]) for k, rows in groups.items()], box
    )


def split_molecules(chain: Chain, box: Box | None, gaps: bool) -> list[Chain]:
    """Splits a run of beads at its long steps, if that leaves rings, or several chains of one length."""
    steps = step_lengths(chain.points, box)
    bond = typical(steps)
    if steps.max(initial=0) <= 1.8 * bond and (gaps or bond <= 2 * typical(steps, 0.05)):
        return [chain]
    cuts, count = np.flatnonzero(steps > 1.8 * bond) + 1, len(chain.points)
    size = int(np.gcd.reduce([count, *cuts]))
    if size >= 5 and len(cuts) >= max(2, count // size // 2):  # by chance, some chains start near the end of the last
        return _split(chain, np.arange(size, count, size))
    if len(cuts) and np.diff(cuts, prepend=0, append=count).min() >= 5:
        pieces = _split(chain, cuts)
        if all(is_ring(piece.points, box) for piece in pieces):
            return pieces
    limit = 4 * min(bond, 2 * typical(steps, 0.05))
    is_far = steps > limit
    if chain.numbers is not None:
        is_far &= steps > limit * np.diff(chain.numbers)
    if not gaps and is_far.any():
        first = int(is_far.argmax())
        raise HopfloomError(
            f"particles {first + 1} and {first + 2} are {steps[first]:.3g} apart, too far for a bond, and nothing "
            "says where a chain ends; save the molecule ids or the bonds too, or only one chain"
        )
    return [chain]


def _split(chain: Chain, cuts: NDArray[np.intp]) -> list[Chain]:
    require_within_limits(len(cuts) + 1, 0)
    return [
        Chain(str(k), chain.points[start:stop], None, None if chain.numbers is None else chain.numbers[start:stop])
        for k, (start, stop) in enumerate(itertools.pairwise([0, *cuts, len(chain.points)]), 1)
    ]


def _order_by(ids: Integers) -> NDArray[np.intp]:
    order = ids.argsort()
    if len(repeated := ids[order][1:][np.diff(ids[order]) == 0]):
        raise HopfloomError(f"two atoms have the id {repeated[0]}")
    return order
