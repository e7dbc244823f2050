"""Colourings that show one number for each node, their scales, and the choice of a view's colouring."""

import functools
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.core.engine import Register
from hopfloom.core.grid import Nodes
from hopfloom.core.world import World
from hopfloom.render.caching import cached_until_changed
from hopfloom.render.palettes import FROM_BLACK, colour_table, gradient, looked_up
from hopfloom.render.shapes import Array, Colours
from hopfloom.render.strands import with_pick
from hopfloom.render.style import Colouring, Legend, Quantity, scalar_registers, style_of
from hopfloom.render.view import View

ROUND_NUMBERS = np.array([1, 1.5, 2, 3, 4, 5, 6, 8, 10])


class Scale(NamedTuple):
    """The values at the two ends of a colour bar, the value of vacuum, and the name of the colour map."""

    low: float
    high: float
    vacuum: float
    cmap: str

    def colours(self, values: Array) -> Colours:
        """Our maps that rise from black show the distance from vacuum, with a second map for what is below it."""
        low, high, vacuum, name = self
        inside = np.clip(values.astype(float), low, high)
        if name not in (*FROM_BLACK, "blackbody"):
            return looked_up(colour_table(name), (inside - low) / (high - low))
        shares = (inside - vacuum) / max(high - vacuum, vacuum - low)
        if name == "blackbody" or not low < vacuum < high:
            return looked_up(colour_table(name), abs(shares))
        below = FROM_BLACK["ember" if name == "ice" else "ice"]
        return looked_up(gradient((*below[:0:-1], *FROM_BLACK[name])), (shares + 1) / 2)


def scale_of(world: World[Any], view: View, quantity: Quantity) -> Scale:
    """The view's `clim`, or else the round numbers that enclose vacuum and all the values."""
    vacuum, cmap = quantity.vacuum, view.cmap or quantity.cmap
    if view.clim:
        return Scale(view.clim[0], view.clim[1], min(max(vacuum, view.clim[0]), view.clim[1]), cmap)
    least, most = extremes(world, view, quantity)
    if cmap == "wheel" and -3.15 < least <= most < 3.15:  # an angle in radians
        return Scale(-math.pi, math.pi, vacuum, cmap)
    below, above = max(vacuum - least, 0), max(most - vacuum, 0)
    # An overshoot of under 1% is not worth a second side.
    below, above = (_rounded_up(side) if side > 0.01 * max(below, above) else 0 for side in (below, above))
    return Scale(vacuum - below, vacuum + (above if above or below else 1), vacuum, cmap)


def extremes(world: World[Any], view: View, quantity: Quantity) -> tuple[float, float]:
    """The least value and the greatest."""
    return _extremes(world, view.without_camera(), quantity)


@cached_until_changed
def _extremes(world: World[Any], view: View, quantity: Quantity) -> tuple[float, float]:
    values = quantity.read(world, view, None)
    return float(values.min()), float(values.max())


def _rounded_up(number: float) -> float:
    decade = 10.0 ** math.floor(math.log10(number := min(max(number, 1e-30), 1e38)))
    return float(decade * ROUND_NUMBERS[np.searchsorted(ROUND_NUMBERS, number / decade * 0.9999)])


def scaled_colouring(quantity: Quantity) -> Colouring:
    """A colouring that is linear in the quantity."""

    def paint(world: World[Any], view: View, nodes: Nodes | None) -> Colours:
        return scale_of(world, view, quantity).colours(quantity.read(world, view, nodes))

    def legend(world: World[Any], view: View) -> Legend:
        scale = scale_of(world, view, quantity)
        values = np.linspace(scale.low, scale.high, 61)
        labels = ["−π", "0", "π"] if scale.high == math.pi else [f"{value:,.6g}" for value in values[::30]]
        return Legend(quantity.title, scale.colours(values), labels)

    return Colouring(paint, legend, quantity)


def count_colouring(title: str, read: Callable[[Any, Nodes | None], Array], name: str, top: int) -> Colouring:
    """A colouring of whole numbers, by their square root so that small ones show. 0 is black.

    Args:
        title: That of the legend.
        read: From a world and some nodes, or None for all, it gives the numbers.
        name: A Matplotlib colour map.
        top: The number at the end of the scale.
    """
    table = functools.cache(lambda: looked_up(colour_table(name), np.sqrt(counts / top)) * (counts > 0)[:, None])
    counts, levels = np.arange(top + 1), np.rint(np.linspace(0, 1, 61) ** 2 * top).astype(int)
    return Colouring(
        lambda world, _, nodes: table().take(read(world, nodes), axis=0, mode="clip"),
        lambda *_: Legend(title, table()[levels], [f"{level:,}" for level in levels[::20]]),
        Quantity(title, lambda world, _, nodes: read(world, nodes), cmap=name),
    )


@functools.lru_cache(maxsize=256)
def register_colouring(name: str, vacuum: float) -> Colouring:
    cmap = "wheel" if name == "phase" else "ember"
    return scaled_colouring(Quantity(name.replace("_", " "), lambda world, _, at: world.read(name, at), vacuum, cmap))


def register_colourings(layout: Iterable[tuple[str, Register]]) -> Mapping[str, Colouring]:
    """A colouring for each of these arrays. The names of colourings are in lower case."""
    return {name.lower(): register_colouring(name, register.vacuum) for name, register in layout}


def blank_legend(why: str) -> Legend:
    return Legend(why, np.zeros((2, 3), np.uint8), ["", ""])


def colouring_of(world: World[Any], view: View) -> Colouring:
    """The kind's own colouring, on the view's scale if it sets one, or else that of a register."""
    rescaled = view.cmap or view.clim or view.mode == "surface"  # a level must be read in the numbers that set it
    if own := style_of(world).colourings.get(view.color):
        return scaled_colouring(own.quantity) if own.quantity and rescaled else own
    if name := scalar_registers(world).get(view.color):
        return register_colouring(name, world.layout[name].vacuum)
    # The law can change within a movie. At the ticks whose law lacks a quantity, its colouring is black.
    return Colouring(
        lambda world, _, nodes: np.zeros((world.grid.count if nodes is None else len(nodes), 3), np.uint8),
        lambda *_: blank_legend(f"this law has no {view.color}"),
    )


def paint(world: World[Any], view: View, nodes: Nodes | None = None) -> Colours:
    """The colours that a view gives to some nodes, or to all."""
    return with_pick(world, view, nodes, colouring_of(world, view).paint(world, view, nodes))


def legend_of(world: World[Any], view: View) -> Legend:
    try:
        return colouring_of(world, view).legend(world, view)
    except HopfloomError as error:  # a user's law may fail to work its quantity out
        return blank_legend(str(error))
