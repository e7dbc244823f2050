"""Takes closed strands out of a periodic box, each at the repeat where it meets the strands that it is linked with."""

import itertools
import logging
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom import _native
from hopfloom.base.errors import HopfloomError
from hopfloom.knots.geometry import Polygon, refusing_tangles


class Contact(NamedTuple):
    """The bounding boxes of two strands overlap when the second is moved by `shift`, a whole number of periods."""

    first: int
    second: int
    shift: NDArray[np.int32]
    volume: float  # of the overlap


def unwrapped(polygons: list[Polygon], box: tuple[int, ...]) -> list[Polygon]:
    """One repeat of each polygon, such that they link as they do in the periodic box. Refuses if there is none.

    Overlapping strands stay together, which also keeps links whose linking numbers are 0, such as the Borromean rings.
    """
    size = np.array(box, np.int32)
    if all(((polygon >= 0) & (polygon < size)).all() for polygon in polygons):
        return polygons
    contacts = sorted(_contacts(polygons, size), key=lambda contact: -contact.volume)
    moves, broken = _join(len(polygons), contacts)
    if broken:  # the overlaps go right round the box, so they are parted where the strands are not linked

        def is_linked(contact: Contact) -> bool:
            with refusing_tangles():
                return bool(_native.linking([polygons[contact.first], polygons[contact.second] + contact.shift])[0, 1])

        moves, broken = _join(len(polygons), sorted(contacts, key=is_linked, reverse=True))
        if any(map(is_linked, broken)):
            raise HopfloomError(
                "the strands are linked in a chain that goes right round the periodic box, which no set of curves can "
                "show; export a .vtp, or save the run"
            )
        logging.getLogger("hopfloom").warning(
            "the strands overlap right round the periodic box; the curves keep each knot and linking number, but may "
            "lose a link whose linking numbers are 0"
        )
    return [polygon + move for polygon, move in zip(polygons, moves, strict=True)]


def _contacts(polygons: list[Polygon], size: NDArray[np.int32]) -> Iterator[Contact]:
    lows, highs = np.array([p.min(axis=0) for p in polygons]), np.array([p.max(axis=0) for p in polygons])
    for first, (low, high) in enumerate(zip(lows, highs, strict=True)):
        starts, stops = (low - highs) // size + 1, (high - lows - 1) // size + 1
        for second in first + np.flatnonzero((starts < stops)[first:].all(axis=1)):
            for periods in itertools.product(*map(range, starts[second], stops[second])):
                if second != first or any(periods):
                    shift = size * np.array(periods, np.int32)
                    sides = np.minimum(high, highs[second] + shift) - np.maximum(low, lows[second] + shift) + 1.0
                    yield Contact(first, int(second), shift, sides.prod())


def _join(count: int, contacts: list[Contact]) -> tuple[NDArray[np.int32], list[Contact]]:
    """A move for each strand that keeps the contacts, the earlier ones first, and those that it cannot keep."""
    moves, groups, broken = np.zeros((count, 3), np.int32), np.arange(count), []
    for contact in contacts:
        gap = moves[contact.first] + contact.shift - moves[contact.second]
        if groups[contact.first] != groups[contact.second]:
            joining = groups == groups[contact.second]
            moves[joining] += gap
            groups[joining] = groups[contact.first]
        elif gap.any():
            broken.append(contact)
    return moves, broken
