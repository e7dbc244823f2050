"""Ways to colour the nodes of a field, each with its legend. To add one, add it to COLOURINGS."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfloom._native import BURST, VACUUM_HEAT
from hopfloom.core.grid import Nodes
from hopfloom.core.world import World
from hopfloom.render.caching import cached_until_changed
from hopfloom.render.palettes import glow_table, wheel
from hopfloom.render.quantities import count_colouring
from hopfloom.render.shapes import Colours
from hopfloom.render.strands import hues, strand_colours, traced
from hopfloom.render.style import Colouring, Legend, Quantity
from hopfloom.render.view import View
from hopfloom.worlds.field.settings import DEADLOCK
from hopfloom.worlds.field.world import Field

SLATE = (0x1A, 0x24, 0x3A)  # deadlocked matter is as cold as vacuum, and would not show
LOOSE = (84, 90, 108)
CROWD = 60_000  # nodes


def occupancy(world: World[Any], nodes: Nodes | None) -> NDArray[np.uint16]:
    return np.add(world.read("quanta", nodes), world.read("buffer", nodes), dtype=np.uint16)


def kelvin_of(heat: NDArray[np.integer]) -> NDArray[np.float64]:
    excess = np.maximum(heat.astype(float) - VACUUM_HEAT, 0)
    return np.minimum(20_000, 800 + excess + excess**2 / 2500)


@functools.cache
def heat_table(dimmed: bool) -> Colours:
    """A colour for each of the 65,536 values of heat. If it is `dimmed`, the cold ones fade to black."""
    heat = np.arange(8192)  # neither colour nor brightness changes beyond this
    brightness = -np.expm1(-((np.maximum(heat - VACUUM_HEAT, 0) / 600) ** 1.25))
    return glow_table(kelvin_of(heat), brightness**dimmed).take(np.arange(65_536), axis=0, mode="clip")


@cached_until_changed
def is_crowded(field: Field) -> bool:
    """Whether its lines are too many and too short to follow."""
    return len(field.occupied()) > CROWD


def _heat_colours(world: Field, view: View) -> Colours:
    """A volume shows only matter, so there the cold need not fade to black, and a cool knot is still bright."""
    return heat_table(view.mode != "volume" or is_crowded(world))


def _paint_heat(world: Field, view: View, nodes: Nodes | None) -> Colours:
    colours = _heat_colours(world, view).take(world.read("heat", nodes), axis=0)
    colours[np.flatnonzero(occupancy(world, nodes) > getattr(world.settings, "deadlock", DEADLOCK))] = SLATE
    return colours


def _heat_legend(world: Field, view: View) -> Legend:
    heat = np.rint(np.linspace(0, 1, 61) ** 2 * 6000).astype(int) + VACUUM_HEAT
    labels = [f"{round(kelvin, -2):,.0f} K" for kelvin in kelvin_of(heat[::20])]
    return Legend("Heat, as a blackbody", _heat_colours(world, view)[heat], labels).with_swatch("rock", SLATE)


def _entropy(world: World[Any], nodes: Nodes | None) -> NDArray[np.uint16]:
    """Heat and buffered quanta for each quantum of mass. An undisturbed strand has about 18."""
    disorder = world.read("heat", nodes) - np.float32(VACUUM_HEAT) + np.float32(18) * world.read("buffer", nodes)
    return np.minimum(disorder / (occupancy(world, nodes) + np.float32(1)), 1800).astype(np.uint16)


def _paint_phase(world: World[Any], _: View, nodes: Nodes | None) -> Colours:
    hops = world.grid.directions
    # In 3D, ports that climb are paler and those that sink are darker.
    tints = wheel(np.arctan2(hops[:, 1], hops[:, 0]) / (2 * np.pi)) + 75 * hops[:, 2:].sum(axis=1, keepdims=True)
    tints[0], tints[BURST] = LOOSE, 255
    table = np.clip([0.2 * tints, tints], 0, 255).astype(np.uint8).reshape(-1, 3)
    table[0] = 0
    return table.take(world.read("spin", nodes) + np.uint8(16) * (occupancy(world, nodes) > 0), axis=0)


def _phase_legend(*_: object) -> Legend:
    colours = wheel(np.linspace(0, 1, 61)).astype(np.uint8)
    legend = Legend("Phase: the way of the spin, dim if empty", colours, ["+x", "+y", "−x", "−y", "+x"])
    return legend.with_swatch("inert", LOOSE).with_swatch("burst", (255, 255, 255))


def _paint_strands(world: World[Any], _: View, nodes: Nodes | None) -> Colours:
    colours = np.outer(occupancy(world, nodes) > 0, LOOSE).astype(np.uint8)
    found = traced(world)
    if found.strands:
        on_strands, painted = found.nodes, strand_colours(world, found)[found.owners]
        wanted, order = np.arange(world.grid.count) if nodes is None else nodes, on_strands.argsort()
        nearest = order.take(np.searchsorted(on_strands[order], wanted), mode="clip")
        hit = on_strands[nearest] == wanted
        colours[hit] = painted[nearest[hit]]
    return colours


def _strand_legend(*_: object) -> Legend:
    colours = np.vstack([np.array([LOOSE], np.uint8), hues(range(5))]).repeat(10, axis=0)
    return Legend("A colour for each strand", colours, ["loose", "", "closed", ""])


COLOURINGS = {
    "heat": Colouring(
        _paint_heat,
        _heat_legend,
        Quantity("Heat", lambda field, _, nodes: field.read("heat", nodes), cmap="blackbody"),
    ),
    "mass": count_colouring("Mass, in quanta a node", occupancy, "viridis", 255),
    "phase": Colouring(_paint_phase, _phase_legend),
    "entropy": count_colouring("Entropy: heat and buffer for each quantum", _entropy, "magma", 1800),
    "tension": count_colouring("Tension", lambda world, nodes: world.read("tension", nodes), "cividis", 255),
    "buffer": count_colouring(
        "Buffer, in quanta a node", lambda world, nodes: world.read("buffer", nodes), "plasma", 255
    ),
    "strand": Colouring(_paint_strands, _strand_legend),
}
