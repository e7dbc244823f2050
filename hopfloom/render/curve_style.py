"""How curves that are not woven are drawn."""

from itertools import repeat

import numpy as np

from hopfloom.core.grid import Points
from hopfloom.knots.geometry import edge_lengths
from hopfloom.render.camera import Camera
from hopfloom.render.curves import Curves
from hopfloom.render.palettes import colour_table, looked_up
from hopfloom.render.shapes import Array, Colours, Drawing, Fade
from hopfloom.render.strands import hues
from hopfloom.render.style import Colouring, Legend, Style
from hopfloom.render.tubes import paths_of, tubes_along
from hopfloom.render.view import View

CORE, TAILS = (255, 150, 50), (110, 135, 175)
TAIL_THICKNESS = 0.55  # of the core's, so that the core shows through the rest of a protein
LONGEST_EDGE = 0.035  # in radii of the curves; longer ones are divided, so that their corners can be rounded
FEWEST_POINTS, MOST_POINTS = 1500, 200_000  # that this division aims at
PASSES, BLOOM, FADE = 14, 0.35, Fade(0.95, 0.3, 0.6)
MOST_LABELS = 12


def _corners(line: Points, closed: bool) -> Points:
    return np.vstack([line, line[:1]]) if closed else line


def _divided(line: Points, closed: bool, kept: Array, longest: float) -> tuple[Points, Array]:
    """The polygon of the `kept` points with no edge above `longest`, and for each point its place along the line."""
    corners = _corners(line[kept], closed)
    pieces = np.ceil(edge_lengths(corners)[:-1] / longest).astype(int)
    places = np.interp(np.arange(pieces.sum() + (not closed)), np.append(0, pieces.cumsum()), np.arange(len(corners)))
    points = np.column_stack([np.interp(places, np.arange(len(corners)), axis) for axis in corners.T])
    return points, np.interp(places, np.arange(len(kept)), kept)


def _draw(shown: Curves, view: View, camera: Camera) -> Drawing:
    length = sum(edge_lengths(line).sum() for line in shown.lines)
    longest = max(min(LONGEST_EDGE * camera.radius, length / FEWEST_POINTS), length / MOST_POINTS)
    lines, places = zip(*map(_divided, shown.lines, shown.closed, shown.outlines, repeat(longest)), strict=True)
    colours = np.concatenate([_colours(shown, view, number, along) for number, along in enumerate(places)])
    tubes = tubes_along(paths_of(lines, shown.closed), colours, view, camera, PASSES, longest)
    if shown.core and view.color == "strand" and view.thickness is None:
        steps = np.add(shown.core[:1] * 2 + shown.core[1:] * 2, (-1, 0, 0, 1))
        tubes = tubes._replace(radii=tubes.radii * np.interp(places[0], steps, (TAIL_THICKNESS, 1, 1, TAIL_THICKNESS)))
    return Drawing([tubes._replace(fade=FADE)], BLOOM)


def _colours(shown: Curves, view: View, number: int, places: Array) -> Colours:
    if view.color == "along":
        return looked_up(colour_table(view.cmap or "turbo"), places / max(places[-1], 1))
    if shown.core:
        return np.where(((places >= shown.core[0]) & (places <= shown.core[1]))[:, None], CORE, TAILS).astype(np.uint8)
    return hues([number]).repeat(len(places), axis=0)


def _numbers(shown: Curves, indices: Array | tuple[int, ...]) -> list[str]:
    """The labels of some points of the first chain: the file's residue or atom numbers, if it has any."""
    return [str(number) for number in np.take(shown.chains[0].numbers, indices)]  # type: ignore[arg-type]


def _strand_legend(shown: Curves, view: View) -> Legend:
    if shown.core:
        colours = _colours(shown, view, 0, np.linspace(0, len(shown.lines[0]) - 1, 240))
        return Legend(
            "The knotted core is {} to {}".format(*_numbers(shown, shown.core)), colours, _numbers(shown, (0, -1))
        )
    names = [chain.name for chain in shown.chains]
    labels = (
        [text for name in names for text in ("", name)] + [""] if len(names) <= MOST_LABELS else [names[0], names[-1]]
    )
    return Legend("A colour for each curve", hues(range(len(names))).repeat(1 + 60 // len(names), axis=0), labels)


def _along_legend(shown: Curves, view: View) -> Legend:
    labels = _numbers(shown, (0, -1)) if len(shown.chains) == 1 else ["start", "end"]
    return Legend("Along the curve", colour_table(view.cmap or "turbo")[::8], labels)


def _shown_clearly(shown: Curves) -> list[Points]:
    if shown.core:
        (first, last), beyond = shown.core, (shown.core[1] - shown.core[0]) // 6  # the ends decide what is threaded
        return [shown.lines[0][max(first - beyond, 0) : last + beyond + 1]]
    return list(map(_corners, shown.lines, shown.closed))


def _no_nodes(*_: object) -> Colours:
    return np.empty((0, 3), np.uint8)


STYLE = Style(
    view=View,
    colourings={"strand": Colouring(_no_nodes, _strand_legend), "along": Colouring(_no_nodes, _along_legend)},
    draw=_draw,
    tools={},
    charted="",
    modes=("volume",),
    strands=_shown_clearly,
    framed=lambda shown: np.concatenate(shown.lines),
    knots=lambda shown: shown.knot.label if shown.knot else "open chains",
)
