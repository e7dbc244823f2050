"""The overlays that are lines on the skin. Points are x + iy, in cells."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom.core.grid import Points
from hopfloom.worlds.pulse.drawing.marks import STRING_COLOUR
from hopfloom.worlds.pulse.drawing.view import PulseView, focus
from hopfloom.worlds.pulse.world import Pulse

RING_COLOUR, HALO_COLOUR = (90, 220, 255), (200, 240, 255)
THROAT_COLOUR, SPIN_COLOUR = (255, 120, 200), (235, 240, 255)
MOST_CORNERS = 200_000  # of an overlay; beyond this every path is still drawn, with fewer each
ARROW = np.array([-0.5, 0, 0.5, 0.2 + 0.2j, 0.5, 0.2 - 0.2j])
AXIS_HEIGHT = 0.35  # above the skin, in the torus's major radii


class Paths(NamedTuple):
    points: NDArray[Any]  # a row for each path
    colour: tuple[int, int, int]
    alpha: ArrayLike  # one for all, or a column with one for each
    lift: ArrayLike = 0


def paths(pulse: Pulse, view: PulseView, shift: Points, cell_pixels: float) -> Iterator[Paths]:
    side = pulse.side
    if view.rings:
        yield from _rings(pulse, cell_pixels)
    if view.strings:
        strings = pulse.strings[:, None]
        starts, ways = strings["x"] + 1j * strings["y"], strings["dx"] + 1j * strings["dy"]
        yield Paths(starts + ways * _along(side / 2, len(strings)), STRING_COLOUR, 0.5)
    if view.throat:
        row = side / 2 - shift[1]  # the overlay stays put while the skin scrolls
        yield Paths(side * _along(side / 2, 1) + 1j * row, THROAT_COLOUR, 0.8)
    if view.spin:
        yield from _spin(pulse)


def _along(corners: float, count: int) -> NDArray[Any]:
    """One row of even shares from 0 to 1, for `count` paths that would each like so many corners."""
    return np.linspace(0, 1, 1 + int(np.clip(min(corners, MOST_CORNERS / max(1, count)), 8, 512)))[None]


def _circles(middles: NDArray[Any], radii: NDArray[Any], cell_pixels: float) -> NDArray[Any]:
    smooth = 6 * np.sqrt(radii.max(initial=1) * cell_pixels)  # corners, for an error of a seventh of a pixel
    return middles[:, None] + radii[:, None] * np.exp(2j * np.pi * _along(smooth, len(radii)))


def _rings(pulse: Pulse, cell_pixels: float) -> Iterator[Paths]:
    wells, sites = pulse.wells, pulse.sites
    x, y, born = (np.concatenate([wells[name], sites[name]]) for name in ("x", "y", "born"))
    radii = pulse.ring_rules.radii(pulse.tick - born)
    owners, _ = np.nonzero(radii > 0)
    radii = radii[radii > 0]
    alpha = np.maximum(0.05, 0.35 - radii / pulse.side)
    yield Paths(_circles((x + 1j * y)[owners], radii, cell_pixels), RING_COLOUR, alpha[:, None])
    halos = np.pad(wells["horizon"], (0, len(sites))) + 1
    seen = halos < pulse.side / 2
    yield Paths(_circles((x + 1j * y)[seen], halos[seen], cell_pixels), HALO_COLOUR, 0.8)


def _spin(pulse: Pulse) -> Iterator[Paths]:
    gap = pulse.side // 16
    places = np.arange(gap // 2, pulse.side, gap)
    sampled = pulse["flow"][np.ix_(places, places)].reshape(-1, 2)
    flows, middles = sampled[:, 0] + 1j * sampled[:, 1], (places + 1j * places[:, None]).ravel()
    if (moving := flows != 0).any():
        # Lengths go as the square root of the speed, so that the slow edge of a swirl shows beside its centre.
        arrows = 0.9 * gap * flows[moving] / np.sqrt(abs(flows[moving]) * abs(flows).max())
        yield Paths(middles[moving, None] + arrows[:, None] * ARROW, SPIN_COLOUR, 0.7)
    axis = complex(*focus(pulse))
    yield Paths(_circles(np.full(2, axis), gap * np.array([0.03, 0.25]), 64), SPIN_COLOUR, 1)
    yield Paths(np.full((1, 2), axis), SPIN_COLOUR, 1, np.array([0, AXIS_HEIGHT]))
