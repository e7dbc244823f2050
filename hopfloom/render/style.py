"""All that a kind of world supplies in order to be drawn and pointed at. Each has a module in `styles/`."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom.worlds.edits import Action
from hopfloom.worlds.grid import Nodes, Points
from hopfloom.worlds.world import World

if TYPE_CHECKING:
    from hopfloom.render.view import View

Colours = NDArray[np.uint8]


class Legend(NamedTuple):
    title: str
    colours: Colours  # from left to right
    labels: list[str]  # evenly spaced, from end to end

    def with_swatch(self, label: str, colour: tuple[int, int, int]) -> Legend:
        """This legend with one more label, under a colour that is not on its scale and that a gap sets apart."""
        width = len(self.colours) // (len(self.labels) - 1)
        swatch = np.zeros((width, 3), np.uint8)
        swatch[width // 4 :] = colour
        return Legend(self.title, np.vstack([self.colours, swatch]), [*self.labels, label])


class Colouring(NamedTuple):
    paint: Callable[[Any, Any, Nodes | None], Colours]  # of a world and a view: shape (n, 3), for some nodes or all
    legend: Callable[[Any, Any], Legend]


class Aim(NamedTuple):
    """Where the pointer is, in the world's coordinates."""

    point: Points
    direction: Points  # the line of sight in a volume; on a surface, the port that leads towards its middle
    previous: Points | None = None  # within a stroke, where it was before


class Tool(NamedTuple):
    help: str
    action: Action  # with the values that its options start at
    options: tuple[str, ...]  # the fields that the user sets
    aimed: Callable[[Any, Aim, Any], Mapping[str, Any]]  # the other fields, from the action, the aim and the world
    strokes: bool = False  # whether a drag applies it all along, as one step of undo
    draws_lines: bool = False  # whether its action joins `Aim.previous` to the point; if not, a drag repeats it closely
    flies: bool = False  # whether its preview shows a line of flight
    dimensions: tuple[int, ...] = (2, 3)
    slow: bool = False  # whether its action may take seconds, so that the viewer works it out in the background
    reach: Callable[[Any], float] = lambda action: getattr(action, "radius", None) or 0  # of its preview's ring
    reads: Callable[[Any, Any], Any] | None = None  # from the action and the world, a sample in place of an edit


class Style(NamedTuple):
    view: type[View]  # a subclass adds options, and the viewer gives each a control
    colourings: Mapping[str, Colouring]  # the first is the default
    layers: Mapping[int, str]  # by dimensions, as "module:class", so that VTK loads only when something is drawn
    tools: Mapping[str, Tool]  # the first is the default, and digits choose them in order
    charted: str  # the series behind the timeline, at first
    matter: Callable[[Any], Nodes] = lambda world: np.empty(0, np.int32)  # what the pointer can hit in a volume
    shift: Callable[[Any, Any], Points] = lambda world, view: np.zeros(2)  # of a periodic 2D world, as it is drawn
    fills: Mapping[str, Callable[[Any], Action]] = {}  # "clear" and "random", where the kind has them
    variants: Callable[[Any], Mapping[str, tuple[str, ...]]] = lambda world: {}  # arguments that a scene can switch
    epochs: Callable[[Any], Mapping[int, str]] = lambda world: {}  # named spans of the timeline, by their first ticks
    continuous: bool = False  # whether a slice blends the places between sites, and does not keep thin things bright
    strands: bool = False  # whether it has closed strands to name and pick
    first_tool: Mapping[int, str] = {}  # by dimensions, where the default is not the first


def style_of(world: World[Any]) -> Style:
    return importlib.import_module(f"hopfloom.render.styles.{world.kind}").STYLE
