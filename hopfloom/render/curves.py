"""Curves that are drawn as they are, without weaving them into a world."""

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, cast

import numpy as np

from hopfloom.base.errors import refusal
from hopfloom.core.grid import Grid, Points
from hopfloom.core.world import Notes, World
from hopfloom.knots.closing import chain_polygon
from hopfloom.knots.cores import knotted_core
from hopfloom.knots.curves import curves, name_chain
from hopfloom.knots.geometry import bounds, edge_lengths
from hopfloom.knots.polynomials import ONE
from hopfloom.knots.readers import Chain
from hopfloom.knots.selecting import CurveSpec, blaming_file, is_file, one_frame
from hopfloom.render.camera import Camera
from hopfloom.render.palettes import colour_table, looked_up
from hopfloom.render.shapes import Array, Colours, Drawing, Fade
from hopfloom.render.strands import hues
from hopfloom.render.style import Colouring, Legend, Style
from hopfloom.render.tubes import paths_of, tubes_along
from hopfloom.render.view import View

READING = ("frame", "chain", "box", "closed")  # the options that say how to read the curves, as in `hl.curves`
CORE, TAILS = (255, 150, 50), (110, 135, 175)
LONGEST_EDGE = 0.035  # in radii of the curves; longer ones are divided, so that their corners can be rounded
MOST_POINTS = 200_000  # after that division
PASSES, BLOOM, FADE = 14, 0.35, Fade(0.95, 0.3, 0.6)


class Curves:
    """Has as much of a world as the renderers use.

    Attributes:
        lines: The points of each curve, in their own units. An open chain stays open.
        closed: Whether each is closed.
        core: For a single open chain that is knotted, the indices of the first and the last point of its core.
    """

    style, kind, tick, revision = "hopfloom.render.curves:STYLE", "set of curves", 0, object()
    has_strands = layout_varies = False
    layout: ClassVar[Mapping[str, Any]] = {}

    def __init__(self, spec: CurveSpec, **reading: Any) -> None:
        chains = one_frame(spec, *(reading.get(key) for key in READING))
        with blaming_file(spec):
            self.closed = [_is_closed(chain) for chain in chains]
            self.core = _core(chains[0]) if self.closed == [False] else None
        self.lines = [_without_repeats(chain.points, ring) for chain, ring in zip(chains, self.closed, strict=True)]
        if all(self.closed):
            curves(self.lines, closed=True)  # refuses curves that touch, since no picture could show which is over
        title = Path(spec).stem if is_file(spec) else spec if isinstance(spec, str) else "Curves"  # type: ignore[arg-type]
        self.notes, self.lock = Notes(title, ticks=0), threading.RLock()
        low, high = bounds(self.lines)
        if not (high > low).any():
            raise refusal("the curves", "at least two different points", spec)
        self.grid = Grid("fcc12", (2, 2, 2), "open")  # only its middle and its extent count
        self.grid.center, self.grid.extent = (low + high) / 2, np.full(3, (high - low).max())


def subject_of(source: World[Any] | CurveSpec, options: Mapping[str, Any]) -> tuple[World[Any], dict[str, Any]]:
    """The thing to draw, from a world or from anything that `hl.curves` takes, and the options left for its view."""
    if isinstance(source, World | Curves):
        return source, dict(options)
    reading = {key: value for key, value in options.items() if key in READING}
    return cast(World[Any], Curves(source, **reading)), {k: v for k, v in options.items() if k not in READING}


def _is_closed(chain: Chain) -> bool:
    """If the file does not say, the ends are joined when they are no further apart than the other points are."""
    edges = edge_lengths(chain.points)
    return bool(len(edges) > 2 and edges[-1] <= 1.5 * edges[:-1].max()) if chain.closed is None else chain.closed


def _without_repeats(points: Points, closed: bool) -> Points:
    differs = edge_lengths(points) > 1e-9 * np.ptp(points)
    differs[-1] |= not closed or not differs.any()
    return points[differs]


def _core(chain: Chain) -> tuple[int, int] | None:
    points = _without_repeats(chain.points, False)
    knot = name_chain(Chain(chain.name, points, False))
    if not knot.diagram or knot.alexander in (None, ONE):
        return None
    polygon, kept = chain_polygon(points)
    first, last = knotted_core(polygon, knot.diagram, False)
    return int(kept[first]), int(kept[last])


def _corners(line: Points, closed: bool) -> Points:
    return np.vstack([line, line[:1]]) if closed else line


def _divided(line: Points, closed: bool, longest: float) -> tuple[Points, Array]:
    """The same polygon with no edge above `longest`, and for each point its place among the old ones."""
    corners = _corners(line, closed)
    pieces = np.ceil(edge_lengths(corners)[:-1] / longest).astype(int)
    places = np.interp(np.arange(pieces.sum() + (not closed)), np.append(0, pieces.cumsum()), np.arange(len(corners)))
    return np.column_stack([np.interp(places, np.arange(len(corners)), axis) for axis in corners.T]), places


def _draw(shown: Curves, view: View, camera: Camera) -> Drawing:
    length = sum(edge_lengths(line).sum() for line in shown.lines)
    longest = max(min(LONGEST_EDGE * camera.radius, length / 1500), length / MOST_POINTS)
    lines, places = zip(*map(_divided, shown.lines, shown.closed, [longest] * len(shown.lines)), strict=True)
    colours = np.concatenate([_colours(shown, view, number, along) for number, along in enumerate(places)])
    tubes = tubes_along(paths_of(lines, shown.closed), colours, view, camera, PASSES, longest)
    return Drawing([tubes._replace(fade=FADE)], BLOOM)


def _colours(shown: Curves, view: View, number: int, places: Array) -> Colours:
    if view.color == "along":
        return looked_up(colour_table(view.cmap or "turbo"), places / max(places[-1], 1))
    if shown.core:
        return np.where(((places >= shown.core[0]) & (places <= shown.core[1]))[:, None], CORE, TAILS).astype(np.uint8)
    return hues([number]).repeat(len(places), axis=0)


def _strand_legend(shown: Curves, _: View) -> Legend:
    if shown.core:
        first, last = shown.core
        colours = np.array([TAILS, CORE], np.uint8).repeat(30, axis=0)
        return Legend(f"The knot lies in points {first + 1} to {last + 1}", colours, ["tails", "core"])
    return Legend("A colour for each curve", hues(range(len(shown.lines))), ["1", str(len(shown.lines))])


def _along_legend(_: Curves, view: View) -> Legend:
    return Legend("Along the curve", colour_table(view.cmap or "turbo")[::8], ["start", "end"])


def _no_nodes(*_: object) -> Colours:
    return np.empty((0, 3), np.uint8)


STYLE = Style(
    view=View,
    colourings={"strand": Colouring(_no_nodes, _strand_legend), "along": Colouring(_no_nodes, _along_legend)},
    draw=_draw,
    tools={},
    charted="",
    modes=("volume",),
    strands=lambda shown: list(map(_corners, shown.lines, shown.closed)),
    framed=lambda shown: np.empty((0, 3)),
)
