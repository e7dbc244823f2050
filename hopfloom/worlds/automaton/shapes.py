"""An automaton as shapes: a skin, a volume or a surface, with the cores of its vortices if its law has any."""

import numpy as np

from hopfloom.render.camera import Camera
from hopfloom.render.fog import fog_of
from hopfloom.render.levels import level_shapes
from hopfloom.render.quantities import paint
from hopfloom.render.segments import box_lines, joined
from hopfloom.render.shapes import Drawing, Fade, Tubes
from hopfloom.render.slicing import slice_shapes
from hopfloom.render.strands import lasting_colours, traced, with_pick
from hopfloom.render.textures import plain_skin
from hopfloom.render.tubes import paths_of, tubes_along
from hopfloom.render.view import View
from hopfloom.worlds.automaton.world import Automaton

BLOOM = 0.3
FAINT = 0.12  # the share of the fog that is left round the cores of vortices
PASSES, LEASH, FADE = 10, 0.3, Fade(0.95, 0.3, 0.55)


def draw(world: Automaton, view: View, camera: Camera) -> Drawing:
    if (grid := world.grid).dimensions == 2:
        return plain_skin(world, view, camera)
    shapes, sliced = slice_shapes(world, view, camera), view.mode == "slice"
    if world.has_strands:
        shapes.append(_cores(world, view, camera))
        if not (sliced or camera.solid):
            fog = fog_of(grid, paint(world, view), view, camera)
            shapes.append(fog._replace(gain=FAINT * fog.gain))
    elif not camera.solid:
        shapes.append(fog_of(grid, paint(world, view), view, camera))
    elif not sliced:
        shapes += level_shapes(world, view)
    return Drawing([*shapes, joined(box_lines(grid))], 0 if sliced else BLOOM)


def _cores(world: Automaton, view: View, camera: Camera) -> Tubes:
    """A strand that crosses the edge of a periodic box is drawn in pieces."""
    found = traced(world)
    strands, lines, closed, colours = found.strands + found.open_strands, [], [], [np.empty((0, 3), np.uint8)]
    for strand, colour in zip(strands, lasting_colours(world), strict=True):
        points = strand.points
        starts = np.flatnonzero((abs(points - np.roll(points, 1, axis=0)) > world.grid.center).any(axis=1))
        first = starts[0] if len(starts) and strand.closed else 0
        pieces = np.split(np.roll(points, -first, axis=0), starts[starts > first] - first)
        lines += pieces
        closed += [strand.closed and not len(starts)] * len(pieces)
        colours.append(with_pick(world, view, strand.nodes, np.tile(colour, (len(points), 1))))
    return tubes_along(paths_of(lines, closed), np.vstack(colours), view, camera, PASSES, LEASH)._replace(fade=FADE)
