"""The strands of a world, as pictures show them."""

import colorsys
from collections.abc import Iterable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from hopfloom.core.grid import Nodes, Points
from hopfloom.core.world import World
from hopfloom.knots.strands import Topology, topology
from hopfloom.render.caching import cached_until_changed
from hopfloom.render.shapes import Colours
from hopfloom.render.view import View

PICKED = (120, 225, 255)
MOST_REMEMBERED = 20_000  # strand shapes whose colours are cached, since a foam makes new loops for ever

_NUMBERS: WeakKeyDictionary[World[Any], dict[int, int]] = WeakKeyDictionary()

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
    dimmed[lit] = np.maximum(colours[lit], PICKED)
    return dimmed


def hues(numbers: Iterable[int]) -> Colours:
    rgb = [colorsys.hsv_to_rgb((0.08 + 0.381966 * number) % 1, 0.72, 255) for number in numbers]  # the golden angle
    return np.array(rgb).reshape(-1, 3).astype(np.uint8)


def strand_colours(field: World[Any], found: Topology) -> Colours:
    """Strands are numbered as they are first seen, by their shape, so each keeps its colour as others are cut."""
    numbers = _NUMBERS.setdefault(field, {})
    if len(numbers) > MOST_REMEMBERED:
        numbers.clear()
    return hues(numbers.setdefault(hash(strand.shape_key), len(numbers)) for strand in found.strands)
