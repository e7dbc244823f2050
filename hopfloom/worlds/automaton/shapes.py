"""An automaton as shapes: a skin, a volume or a surface, with the cores of its vortices if its law has any."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from hopfloom.core.grid import Points
from hopfloom.knots.strands import Strand
from hopfloom.render.camera import Camera
from hopfloom.render.fog import fog_of
from hopfloom.render.levels import level_shapes
from hopfloom.render.quantities import paint
from hopfloom.render.segments import box_lines, joined
from hopfloom.render.shapes import Colours, Drawing, Fade, Tubes
from hopfloom.render.slicing import slice_shapes
from hopfloom.render.strands import hues, traced, with_pick
from hopfloom.render.textures import plain_skin
from hopfloom.render.tubes import paths_of, tubes_along
from hopfloom.render.view import View
from hopfloom.worlds.automaton.world import Automaton

BLOOM, SLICE_BLOOM = 0.3, 0.15
FAINT = 0.12  # the share of the fog that is left round the cores of vortices
PASSES, LEASH, FADE = 10, 0.3, Fade(0.95, 0.3, 0.55)
MOST_FOLLOWED = 200  # strands whose colours are carried from one picture to the next


class Seen(NamedTuple):
    """Some points on the strands of a world's last picture, and the number of the colour that each had."""

    points: Points
    numbers: list[int]


_SEEN: WeakKeyDictionary[Automaton, Seen] = WeakKeyDictionary()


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
    return Drawing([*shapes, joined(box_lines(grid))], SLICE_BLOOM if sliced else BLOOM)


def _cores(world: Automaton, view: View, camera: Camera) -> Tubes:
    """A strand that crosses the edge of a periodic box is drawn in pieces."""
    found = traced(world)
    strands, lines, closed, colours = found.strands + found.open_strands, [], [], [np.empty((0, 3), np.uint8)]
    for strand, colour in zip(strands, _lasting_colours(world, strands), strict=True):
        points = strand.points
        starts = np.flatnonzero((abs(points - np.roll(points, 1, axis=0)) > world.grid.center).any(axis=1))
        first = starts[0] if len(starts) and strand.closed else 0
        pieces = np.split(np.roll(points, -first, axis=0), starts[starts > first] - first)
        lines += pieces
        closed += [strand.closed and not len(starts)] * len(pieces)
        colours.append(with_pick(world, view, strand.nodes, np.tile(colour, (len(points), 1))))
    return tubes_along(paths_of(lines, closed), np.vstack(colours), view, camera, PASSES, LEASH)._replace(fade=FADE)


def _lasting_colours(world: Automaton, strands: list[Strand]) -> Colours:
    """Longest first, each strand takes the colour of the nearest one in the last picture, or else an unused one."""
    seen, numbers = _SEEN.get(world, Seen(np.empty((0, 3)), [])), dict[int, int]()
    samples = [strand.points[:: len(strand.points) // 12 + 1] for strand in strands]
    for k in sorted(range(len(strands)), key=lambda k: -len(strands[k].points))[:MOST_FOLLOWED]:
        nearest = np.square(samples[k][:, None] - seen.points).sum(axis=2).argmin(axis=1) if seen.numbers else []
        votes = [seen.numbers[point] for point in nearest]
        wanted = (*sorted(set(votes), key=votes.count, reverse=True)[:1], *range(MOST_FOLLOWED))
        numbers[k] = next(number for number in wanted if number not in numbers.values())
    points = np.vstack([np.empty((0, 3)), *(samples[k] for k in numbers)])
    _SEEN[world] = Seen(points, [number for k, number in numbers.items() for _ in samples[k]])
    return hues(numbers.get(k, 0) for k in range(len(strands)))
