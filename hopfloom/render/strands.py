"""The strands of a world, as pictures show them."""

import colorsys
from collections.abc import Iterable
from typing import Any

import numpy as np

from hopfloom.core.grid import Nodes, Points
from hopfloom.core.world import World
from hopfloom.knots.strands import Topology, topology
from hopfloom.render.caching import cached_until_changed
from hopfloom.render.shapes import Colours
from hopfloom.render.view import View

PICKED = (120, 225, 255)
MOST_REMEMBERED = 20_000  # strand shapes whose colours are cached, since a foam makes new loops for ever
MOST_FOLLOWED = 200  # moving strands whose colours are carried from one picture to the next

traced = cached_until_changed(topology)


def strand_through(found: Topology, node: int | None) -> int | None:
    owners = [] if node is None else found.owners[found.nodes == node].tolist()
    return owners[0] if owners else None


def strand_points(world: World[Any]) -> list[Points]:
    """For `Style.strands`: each closed strand of a 3D world, from its first point round to that point again."""
    loops = traced(world).strands if world.has_strands and world.grid.dimensions == 3 else []
    return [np.vstack([strand.points, strand.points[:1]]) for strand in loops]


def with_pick(world: World[Any], view: View, nodes: Nodes | None, colours: Colours) -> Colours:
    """While the view's picked node is on a closed strand, that strand is lit and the rest is dimmed."""
    if view.picked is None or not world.has_strands or (number := strand_through(traced(world), view.picked)) is None:
        return colours
    strand = traced(world).strands[number].nodes
    lit, dimmed = strand if nodes is None else np.isin(nodes, strand), colours // 3
    dimmed[lit] = PICKED
    return dimmed


def hues(numbers: Iterable[int]) -> Colours:
    rgb = [colorsys.hsv_to_rgb((0.08 + 0.381966 * number) % 1, 0.72, 255) for number in numbers]  # the golden angle
    return np.array(rgb).reshape(-1, 3).astype(np.uint8)


def strand_colours(world: World[Any], found: Topology) -> Colours:
    """Strands are numbered as they are first seen, by their shape, so each keeps its colour as others are cut."""
    if any(strand.steps > 1 for strand in found.strands):  # these lie between the nodes, and never keep their shape
        return lasting_colours(world)[: len(found.strands)]
    numbers = world.remembered.setdefault("strand numbers", {})
    if len(numbers) > MOST_REMEMBERED:
        numbers.clear()
    return hues(numbers.setdefault(hash(strand.shape_key), len(numbers)) for strand in found.strands)


@cached_until_changed
def lasting_colours(world: World[Any]) -> Colours:
    """The colours of strands that move, such as vortices: first the closed ones, and then the open ones.

    Longest first, each takes the colour of the nearest one in the last picture, or else an unused one.
    """
    strands, numbers = traced(world).strands + traced(world).open_strands, dict[int, int]()
    samples = [strand.points[:: len(strand.points) // 12 + 1] for strand in strands]
    nowhere = np.empty((0, world.grid.dimensions))
    seen, seen_numbers = world.remembered.get("strands seen", (nowhere, []))  # points, and the number that each had
    for k in sorted(range(len(strands)), key=lambda k: -len(strands[k].points))[:MOST_FOLLOWED]:
        nearest = np.square(samples[k][:, None] - seen).sum(axis=2).argmin(axis=1) if seen_numbers else []
        votes = [seen_numbers[point] for point in nearest]
        wanted = (*sorted(set(votes), key=votes.count, reverse=True)[:1], *range(MOST_FOLLOWED))
        numbers[k] = next(number for number in wanted if number not in numbers.values())
    points = np.vstack([nowhere, *(samples[k] for k in numbers)])
    world.remembered["strands seen"] = points, [number for k, number in numbers.items() for _ in samples[k]]
    return hues(numbers.get(k, 0) for k in range(len(strands)))
