"""Ways to colour nodes, each with its legend. To add one, add it to COLOURINGS."""

import colorsys
import functools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from hopfloom._native import DEADLOCK, VACUUM_HEAT
from hopfloom.knots.strands import Topology, topology
from hopfloom.render.blackbody import encode, planck_light
from hopfloom.worlds.grid import Nodes
from hopfloom.worlds.world import World

Colours = NDArray[np.uint8]
SLATE = (0x1A, 0x24, 0x3A)  # deadlocked matter is as cold as vacuum, and would not show
LOOSE = (84, 90, 108)


class Legend(NamedTuple):
    title: str
    colours: Colours  # from left to right
    labels: list[str]  # evenly spaced, from end to end


class Colouring(NamedTuple):
    paint: Callable[[World[Any], Nodes | None], Colours]  # shape (n, 3), for the given nodes or for all
    legend: Callable[[], Legend]


def occupancy(world: World[Any], nodes: Nodes | None) -> NDArray[np.uint16]:
    return np.add(world.read("quanta", nodes), world.read("buffer", nodes), dtype=np.uint16)


def kelvin_of(heat: NDArray[np.integer]) -> NDArray[np.float64]:
    excess = np.maximum(heat.astype(float) - VACUUM_HEAT, 0)
    return np.minimum(20_000, 800 + excess + excess**2 / 2500)


@functools.cache
def heat_table() -> Colours:
    """A colour for each of the 65,536 values of heat."""
    heat = np.arange(8192)  # neither colour nor brightness changes beyond this
    brightness = -np.expm1(-((np.maximum(heat - VACUUM_HEAT, 0) / 600) ** 1.25))
    return encode(planck_light(kelvin_of(heat)) * brightness[:, None]).take(np.arange(65_536), axis=0, mode="clip")


def _paint_heat(world: World[Any], nodes: Nodes | None) -> Colours:
    colours = heat_table().take(world.read("heat", nodes), axis=0)
    colours[np.flatnonzero(occupancy(world, nodes) > DEADLOCK)] = SLATE
    return colours


def _heat_legend() -> Legend:
    heat = np.rint(np.linspace(0, 1, 61) ** 2 * 6000).astype(int) + VACUUM_HEAT
    labels = [f"{round(kelvin, -2):,.0f} K" for kelvin in kelvin_of(heat[::20])]
    return Legend("Heat, as a blackbody", heat_table()[heat], labels)


@functools.cache
def _mass_table() -> Colours:
    from matplotlib import colormaps

    table: Colours = colormaps["viridis"](np.sqrt(np.arange(256) / 255), bytes=True)[:, :3]
    table[0] = 0
    return table


def _paint_mass(world: World[Any], nodes: Nodes | None) -> Colours:
    return _mass_table().take(occupancy(world, nodes), axis=0, mode="clip")


def _mass_legend() -> Legend:
    quanta = np.rint(np.linspace(0, 1, 61) ** 2 * 255).astype(int)
    return Legend("Mass, in quanta a node", _mass_table()[quanta], [str(count) for count in quanta[::20]])


def _hues(numbers: Iterable[int]) -> Colours:
    rgb = [colorsys.hsv_to_rgb((0.08 + 0.381966 * number) % 1, 0.72, 255) for number in numbers]  # the golden angle
    return np.array(rgb).reshape(-1, 3).astype(np.uint8)


_NUMBERS: WeakKeyDictionary[World[Any], dict[int, int]] = WeakKeyDictionary()


def strand_colours(world: World[Any], found: Topology) -> Colours:
    """Strands are numbered as they are first seen, by their shape, so each keeps its colour as others are cut."""
    numbers = _NUMBERS.setdefault(world, {})
    return _hues(numbers.setdefault(hash(strand.spins.tobytes()), len(numbers)) for strand in found.strands)


def _paint_strands(world: World[Any], nodes: Nodes | None) -> Colours:
    colours = np.outer(occupancy(world, nodes) > 0, LOOSE).astype(np.uint8)
    found = topology(world)
    if found.strands:
        on_strands, painted = found.nodes, strand_colours(world, found)[found.owners]
        wanted, order = np.arange(world.grid.count) if nodes is None else nodes, on_strands.argsort()
        nearest = order.take(np.searchsorted(on_strands[order], wanted), mode="clip")
        hit = on_strands[nearest] == wanted
        colours[hit] = painted[nearest[hit]]
    return colours


def _strand_legend() -> Legend:
    colours = np.vstack([np.array([LOOSE], np.uint8), _hues(range(5))]).repeat(10, axis=0)
    return Legend("A colour for each strand", colours, ["loose", "", "closed", ""])


COLOURINGS = {
    "heat": Colouring(_paint_heat, _heat_legend),
    "mass": Colouring(_paint_mass, _mass_legend),
    "strand": Colouring(_paint_strands, _strand_legend),
}
