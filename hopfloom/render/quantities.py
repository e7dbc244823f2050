"""Colourings for arrays whose range is not known in advance, such as the registers of a user's law."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom.base.errors import refusal
from hopfloom.base.parameters import Choice, Real, Several
from hopfloom.core.grid import Nodes
from hopfloom.core.world import World
from hopfloom.render.caching import cached_until_changed
from hopfloom.render.colours import gradient, looked_up, matplotlib_table
from hopfloom.render.shapes import Colours
from hopfloom.render.style import Colouring, Legend
from hopfloom.render.view import View

# Each rises steadily in lightness from black, which is vacuum.
PALETTES = {
    "ember": ((0, 0, 0), (58, 12, 84), (152, 36, 98), (230, 92, 44), (252, 178, 52), (255, 248, 200)),
    "ice": ((0, 0, 0), (16, 28, 88), (24, 84, 168), (36, 156, 208), (104, 204, 232), (186, 238, 250)),
    "lagoon": ((0, 0, 0), (10, 40, 70), (8, 100, 112), (40, 164, 120), (156, 216, 96), (250, 252, 190)),
}
MATPLOTLIB_MAPS = ("viridis", "magma", "cividis", "coolwarm", "twilight")
ROUND_NUMBERS = np.array([1, 1.5, 2, 3, 4, 5, 6, 8, 10])


class Span(Several):
    def check(self, name: str, value: Any) -> Any:
        if isinstance(value, list | tuple) and not value:
            return None  # a control that was emptied
        low, high = span = super().check(name, value)
        if low >= high:
            raise refusal(name, "a low value and then a higher one", value)
        return span


@dataclass(frozen=True)
class QuantityView(View):
    """The view of a world whose colourings find their own scale."""

    cmap: Annotated[str, Choice(*PALETTES, *MATPLOTLIB_MAPS), "The colours of the scale."] = "ember"
    clim: Annotated[
        tuple[float, ...] | None,
        Span(Real(-1e38, 1e38), 2),
        "The values at the ends of the colour bar. By default they follow the state.",
    ] = None


class Scale(NamedTuple):
    low: float
    high: float
    vacuum: float

    def shares(self, values: NDArray[Any]) -> NDArray[np.float64]:
        """How far each value is from vacuum, where the further end of the scale is at 1 or −1."""
        reach = max(self.high - self.vacuum, self.vacuum - self.low)
        return (np.clip(values.astype(float), self.low, self.high) - self.vacuum) / reach

    def colours(self, values: NDArray[Any], view: View) -> Colours:
        """On a scale with two sides, what is below vacuum takes a second palette."""
        if (name := getattr(view, "cmap", "ember")) in MATPLOTLIB_MAPS:
            return looked_up(_matplotlib_map(name), self._replace(vacuum=self.low).shares(values))
        shares = self.shares(values)
        if not self.low < self.vacuum < self.high:
            return looked_up(gradient(PALETTES[name]), abs(shares))
        below = PALETTES["ember" if name == "ice" else "ice"]
        return looked_up(gradient((*below[:0:-1], *PALETTES[name])), (shares + 1) / 2)


@cache
def _matplotlib_map(name: str) -> Colours:
    return matplotlib_table(name, np.linspace(0, 1, 256))


def scale_of(world: World[Any], view: View, name: str) -> Scale:
    """The view's `clim`, or else the round numbers that enclose vacuum and all the values."""
    vacuum = world.layout[name].vacuum
    if (span := getattr(view, "clim", None)) and name.lower() == view.color:
        return Scale(span[0], span[1], min(max(vacuum, span[0]), span[1]))
    least, most = _extremes(world, name)
    below, above = max(vacuum - least, 0), max(most - vacuum, 0)
    # An overshoot of under 1% is not worth a second side.
    below, above = (_rounded_up(side) if side > 0.01 * max(below, above) else 0 for side in (below, above))
    return Scale(vacuum - below, vacuum + (above if above or below else 1), vacuum)


@cached_until_changed
def _extremes(world: World[Any], name: str) -> tuple[float, float]:
    values = world.read(name, None)
    return float(values.min()), float(values.max())


def _rounded_up(number: float) -> float:
    decade = 10.0 ** math.floor(math.log10(number := min(max(number, 1e-30), 1e38)))
    return float(decade * ROUND_NUMBERS[np.searchsorted(ROUND_NUMBERS, number / decade * 0.9999)])


def _paint(name: str, world: World[Any], view: View, nodes: Nodes | None) -> Colours:
    return scale_of(world, view, name).colours(world.read(name, nodes), view)


def _legend(name: str, world: World[Any], view: View) -> Legend:
    scale = scale_of(world, view, name)
    values = np.linspace(scale.low, scale.high, 61)
    return Legend(name.replace("_", " "), scale.colours(values, view), [f"{value:,.6g}" for value in values[::30]])


class Colourings(dict[str, Colouring]):
    """The law can change within a movie. At the ticks whose law lacks a quantity, its colouring is black."""

    def __missing__(self, name: str) -> Colouring:
        return Colouring(
            lambda world, _, nodes: np.zeros((world.grid.count if nodes is None else len(nodes), 3), np.uint8),
            lambda *_: blank_legend(f"this law has no {name}"),
        )


def blank_legend(why: str) -> Legend:
    return Legend(why, np.zeros((2, 3), np.uint8), ["", ""])


def quantity_colourings(names: Iterable[str], first: Any = ()) -> Colourings:
    """The `first` colourings, and then one for each of these arrays. The names of colourings are in lower case."""
    found = {name.lower(): Colouring(partial(_paint, name), partial(_legend, name)) for name in names}
    return Colourings({**dict(first), **found})
