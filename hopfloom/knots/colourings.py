"""Tells apart knots and links that share their polynomials, by counting colourings with permutations.

A colouring gives each arc a permutation of one cycle type, so that an arc that passes under another is conjugated by
it. The count is that of some homomorphisms from the link's group, so it depends on neither hand nor direction.
"""

import functools
import itertools
import math

import numpy as np

from hopfloom import _native
from hopfloom.knots import table
from hopfloom.knots.diagrams import Diagram, braid_diagram

CycleType = tuple[int, ...]

# The cheapest come first. Together they settle every tie in the tables, and the first few also test a match.
CYCLE_TYPES = (3, 2), (5,), (4, 1), (4, 2), (4, 1, 1), (3, 2, 1), (4, 1, 1, 1), (3, 3, 1), (3, 2, 1, 1), (7,)
TESTS_OF_A_MATCH = 6


def sift(diagram: Diagram, candidates: list[table.Sum], complete: bool) -> list[table.Sum]:
    """The candidates whose counts are the diagram's, as far as the budget reaches.

    If they are `complete`, the diagram is known to be one of them, so the last that is left needs no test.
    """
    for number, cycle_type in enumerate(CYCLE_TYPES):
        if len(candidates) <= (complete or number >= TESTS_OF_A_MATCH):
            break
        try:
            found = count(diagram, cycle_type)
            candidates = [
                knot for knot in candidates if math.prod(_listed_count(f.name, cycle_type) for f in knot) == found
            ]
        except _native.TooTangled:
            break
    return candidates


def count(diagram: Diagram, cycle_type: CycleType) -> int:
    """The number of colourings with one arc's colour fixed, so that the counts of a connected sum's factors
    multiply.
    """
    return _native.colourings(*diagram, _conjugation_table(cycle_type))


@functools.cache
def _listed_count(name: str, cycle_type: CycleType) -> int:
    prime = table.find(name)
    assert prime
    return count(braid_diagram(prime.braid), cycle_type)


@functools.cache
def _conjugation_table(cycle_type: CycleType) -> list[list[int]]:
    """Row y and column x hold the number of y x y⁻¹, among the permutations of the cycle type."""
    size = sum(cycle_type)
    one = np.concatenate([np.roll(cycle, 1) for cycle in np.split(np.arange(size), np.cumsum(cycle_type)[:-1])])
    group = np.array(list(itertools.permutations(range(size))))
    members = np.unique(np.take_along_axis(group, one[group.argsort()], axis=1), axis=0)
    digits = size ** np.arange(size)[::-1]
    return np.searchsorted(members @ digits, [y[members[:, y.argsort()]] @ digits for y in members]).tolist()
