"""A knot diagram as SVG. The under strand is cut at each crossing, so the gaps show on any background."""

import itertools
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from hopfloom.base.text import printable
from hopfloom.render.palettes import hex_colour
from hopfloom.render.shapes import Array

GAP = 0.55  # on each side of the over strand, in widths of the line
LEAST_SINE = 0.35  # a crossing at a shallower angle gets no longer a gap
MARGIN = 2  # round the diagram, in widths of the line


class Line(NamedTuple):
    """A strand as the camera sees it."""

    points: Array  # x to the right and y down, in pixels, and then the depth; a ring ends on its first point again
    colours: Array  # at each point
    closed: bool

    @property
    def distances(self) -> Array:
        """How far along the drawn line each point is."""
        return np.append(0, np.hypot(*np.diff(self.points[:, :2], axis=0).T).cumsum())


def diagram(lines: Sequence[Line], width: float, title: str, caption: str, background: str | None, ink: str) -> str:
    """The text of the file. It has a group for each strand, with a path for each arc from one gap to the next."""
    every = np.concatenate([line.points[:, :2] for line in lines])
    (left, top), (across, down) = every.min(axis=0) - MARGIN * width, np.ptp(every, axis=0) + 2 * MARGIN * width
    letters = across / max(20, 0.6 * len(caption))
    down += 2 * letters * bool(caption)
    box = f'x="{left:.2f}" y="{top:.2f}" width="{across:.2f}" height="{down:.2f}"'
    rows = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left:.2f} {top:.2f} {across:.2f} {down:.2f}" '
        f'width="{across:.2f}" height="{down:.2f}">',
        f"<title>{escape(printable(title))}</title>",
        *([f'<rect {box} fill="{background}"/>'] if background else []),
    ]
    for number, (line, gaps) in enumerate(zip(lines, _gaps(lines, width), strict=True)):
        rows.append(f'<g id="strand-{number}" fill="none" stroke-width="{width:.2f}" stroke-linejoin="round">')
        rows += [*_paths(line, gaps), "</g>"]
    if caption:
        place = f'x="{left + across / 2:.2f}" y="{top + down - 0.8 * letters:.2f}" text-anchor="middle"'
        font = f'font-family="sans-serif" font-size="{letters:.2f}" fill="{ink}"'
        rows.append(f"<text {place} {font}>{escape(printable(caption))}</text>")
    return "\n".join([*rows, "</svg>\n"])


def _gaps(lines: Sequence[Line], width: float) -> Iterator[Array]:
    """For each line, the distances along it at which each of its gaps starts and ends."""
    owners, places, sines = _crossings(lines)
    reaches = width * (0.5 + GAP + 0.5 * np.sqrt(1 - sines**2)) / np.maximum(sines, LEAST_SINE)
    for number, line in enumerate(lines):
        is_under, is_over = owners == number
        under, over, length = places[0, is_under], places[1, is_over], line.distances[-1]
        laps = [-length, 0, length] if line.closed else [0]
        # A gap stops short of any crossing at which this line is on top, since that could not be read otherwise.
        over = np.sort(np.append(np.add.outer(laps, over), [-np.inf, np.inf]))
        after = np.searchsorted(over, under)
        back, on = (np.minimum(reaches[is_under], 0.6 * abs(over[k] - under)) for k in (after - 1, after))
        yield np.column_stack([under - back, under + on])


def _crossings(lines: Sequence[Line]) -> tuple[Array, Array, Array]:
    """The lines that cross and the distances along them, the under one in row 0; and the sine of each angle."""
    starts = np.concatenate([line.points[:-1] for line in lines])
    steps = np.concatenate([np.diff(line.points, axis=0) for line in lines])
    owners = np.arange(len(lines)).repeat([len(line.points) - 1 for line in lines])
    distances, lengths = np.concatenate([line.distances[:-1] for line in lines]), np.hypot(*steps[:, :2].T)
    pairs = KDTree((starts + steps / 2)[:, :2]).query_pairs(lengths.max(), output_type="ndarray").T
    area, apart = _cross(*steps[pairs]), starts[pairs[1]] - starts[pairs[0]]
    with np.errstate(divide="ignore", invalid="ignore"):  # parallel segments do not cross
        shares = np.array([_cross(apart, steps[pairs[1]]), _cross(apart, steps[pairs[0]])]) / area
        depths = starts[pairs, 2] + shares * steps[pairs, 2]
    # The tolerance finds a crossing that falls exactly on a point. Neighbours on a line meet too, but at one depth.
    meet = (abs(shares - 0.5) < 0.5 + 1e-9).all(axis=0) & (abs(depths[0] - depths[1]) > 1e-7 * np.ptp(starts[:, 2]))
    order = np.argsort(-depths[:, meet], axis=0)
    pairs, shares = (np.take_along_axis(each[:, meet], order, axis=0) for each in (pairs, shares))
    sines = np.minimum(1, abs(area[meet]) / lengths[pairs].prod(axis=0))
    return owners[pairs], distances[pairs] + shares * lengths[pairs], sines


def _cross(first: Array, second: Array) -> Array:
    return first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]


def _paths(line: Line, gaps: Array) -> Iterator[str]:
    """A path for each stretch of one colour between two gaps."""
    distances, points, colours = line.distances, line.points[:, :2], line.colours
    length, gaps = distances[-1], gaps[np.argsort(gaps[:, 0])]
    first, last = 0.0, length
    if line.closed:  # an arc may run on past the first point, so the ring is laid out for three laps
        distances = np.add.outer([-length, 0, length], distances[:-1]).ravel()
        points, colours = np.tile(points[:-1], (3, 1)), np.tile(colours[:-1], (3, 1))
        if len(gaps):
            first, last = max(gaps[0, 1], gaps[:, 1].max() - length), gaps[0, 0] + length
    directions = np.gradient(points, axis=0)
    directions /= np.maximum(np.hypot(*directions.T), 1e-12)[:, None]
    both, changes = np.vstack([points.T, directions.T]), distances[1:][np.diff(colours, axis=0).any(axis=1)]
    for start, end in zip(np.maximum.accumulate([first, *gaps[:, 1]]), [*gaps[:, 0], last], strict=True):
        stops = [start, *changes[(start < changes) & (changes < end)], end] if start < end else []
        for low, stop in itertools.pairwise(stops):
            high = min(stop + 1, end)  # colours overlap by a pixel, or a hairline would show between them
            inner = slice(np.searchsorted(distances, low, "right"), np.searchsorted(distances, high))
            near, knots = slice(inner.start - 1, inner.stop + 1), [low, *distances[inner], high]
            curve = np.column_stack([np.interp(knots, distances[near], row[near]) for row in both])
            path = _bezier(curve[:, :2], curve[:, 2:]) + "Z" * bool(line.closed and high - low == length)
            yield f'<path stroke="{hex_colour(colours[inner.start - 1])}" d="{path}"/>'


def _bezier(points: Array, directions: Array) -> str:
    """Cubic curves through the points, which leave each in its direction."""
    handles = np.hypot(*np.diff(points, axis=0).T)[:, None] / 3
    curves = np.hstack([points[:-1] + handles * directions[:-1], points[1:] - handles * directions[1:], points[1:]])
    return "M{:.2f} {:.2f}C".format(*points[0]) + " ".join(f"{number:.2f}" for number in curves.ravel().tolist())
