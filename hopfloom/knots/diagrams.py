"""Diagrams of knots and links: from polygons and braids, into factors, and out as PD codes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hopfloom import _native
from hopfloom.knots.geometry import Polygon


class Diagram(NamedTuple):
    """A signed Gauss code. Each strand lists its visits: twice the crossing's number, plus 1 if it is on top."""

    strands: list[list[int]]
    signs: list[int]


class Piece(NamedTuple):
    """Strands that cross one another and no other strand, and the diagrams of which they are the connected sum."""

    strands: list[int]
    factors: list[Diagram]  # a free ring has none


def simplest_diagram(polygons: list[Polygon]) -> Diagram | None:
    """The best of the views along the three axes. None if they are too tangled."""
    try:
        shrunk, diagrams = _native.shrink(polygons), []
        for axes in ([0, 1, 2], [1, 2, 0], [2, 0, 1]):
            diagrams.append(Diagram(*_native.simple_diagram([np.take(polygon, axes, axis=1) for polygon in shrunk])))
            if not diagrams[-1].signs:
                break
    except _native.TooTangled:
        return None
    return min(diagrams, key=lambda diagram: len(diagram.signs))


def braid_diagram(word: Sequence[int]) -> Diagram:
    """The closure of a braid, untangled. `1 1 1` is the right-handed trefoil."""
    strands, unvisited = [], list(range(1, max(map(abs, word), default=0) + 2))
    while unvisited:
        lane, visits = unvisited[0], []
        while lane in unvisited:
            unvisited.remove(lane)
            for crossing, letter in enumerate(word):
                if outward := (lane == abs(letter)) - (lane == abs(letter) + 1):
                    visits.append(2 * crossing + (outward * letter > 0))
                    lane += outward
        strands.append(visits)
    return untangled(Diagram(strands, [1 if letter > 0 else -1 for letter in word]))


def untangled(diagram: Diagram, patience: int = 30) -> Diagram:
    """Simplified further by Reidemeister moves, until `patience` rounds of them have gained nothing.

    The strands keep their order and their directions.
    """
    return Diagram(*_native.untangle(*diagram, patience))


def pieces(diagram: Diagram) -> list[Piece]:
    return [Piece(strands, [Diagram(*factor) for factor in factors]) for strands, factors in _native.split(*diagram)]


def linking_numbers(diagram: Diagram) -> dict[tuple[int, int], int]:
    """The linking number of each pair of strands that cross, keyed with the lower number first."""
    owner = {visit: number for number, strand in enumerate(diagram.strands) for visit in strand}
    found: dict[tuple[int, int], int] = {}
    for crossing, sign in enumerate(diagram.signs):
        if (pair := (owner[2 * crossing], owner[2 * crossing + 1]))[0] < pair[1]:
            found[pair] = found.get(pair, 0) + sign
    return found


def pd_code(diagram: Diagram) -> list[list[int]]:
    """The four edges at each crossing, anticlockwise from the lower one that enters. Edges count from 1.

    The unknot has an empty code. A free ring in a link is given one kink, since the code has no other way to hold it.
    """
    signs = list(diagram.signs)
    edges: dict[int, tuple[int, int]] = {}  # that enter and leave each visit
    for strand in diagram.strands:
        if not strand and len(diagram.strands) > 1:
            strand = [2 * len(signs), 2 * len(signs) + 1]
            signs.append(1)
        first = len(edges) + 1
        edges |= {visit: (first + k, first + (k + 1) % len(strand)) for k, visit in enumerate(strand)}
    code = []
    for crossing, sign in enumerate(signs):
        (under_in, under_out), (over_in, over_out) = edges[2 * crossing], edges[2 * crossing + 1]
        code.append([under_in, over_out, under_out, over_in] if sign > 0 else [under_in, over_in, under_out, over_out])
    return code
