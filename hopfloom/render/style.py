"""All that a kind of world supplies in order to be drawn and pointed at. Its `World.style` names it."""

from __future__ import annotations

import functools
import pkgutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hopfloom.core.edits import Action
from hopfloom.core.grid import Nodes, Points
from hopfloom.core.world import World
from hopfloom.render.shapes import Colours, Drawing

if TYPE_CHECKING:
    from hopfloom.render.camera import Camera
    from hopfloom.render.view import View


class Legend(NamedTuple):
    """The key to a colouring: a bar of colours, with labels under it."""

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
    """A way to colour the nodes, and its legend."""

    paint: Callable[[Any, Any, Nodes | None], Colours]  # of a world and a view: shape (n, 3), for some nodes or all
    legend: Callable[[Any, Any], Legend]


class Aim(NamedTuple):
    """Where the pointer is, in the world's coordinates."""

    point: Points
    # In a volume, the line of sight; on a surface, the direction of the port that leads towards the middle.
    direction: Points
    previous: Points | None = None  # within a drag, where the pointer was before


class Tool(NamedTuple):
    """An action that the user aims with the pointer."""

    help: str
    action: Action  # with the values that its options start at
    options: tuple[str, ...]  # the fields that the user sets
    # Gives the action's other fields, from the action, the aim and the world.
    aimed: Callable[[Any, Aim, Any], Mapping[str, Any]]
    drags: bool = False  # whether a drag applies it all along, as one step of undo
    draws_lines: bool = False  # whether its action joins `Aim.previous` to the point; if not, a drag repeats it closely
    flies: bool = False  # whether its preview shows a line of flight
    dimensions: tuple[int, ...] = (2, 3)
    alone: Callable[[Any], tuple[Action, str, str]] | None = None  # its action in an emptied box, a title and a caption
    slow: bool = False  # whether its action may take seconds, so that the viewer works it out in the background
    # Gives the radius of the ring that previews the action.
    reach: Callable[[Any], float] = lambda action: getattr(action, "radius", None) or 0
    # For a tool that only reads: gives a sample from the action and the world.
    reads: Callable[[Any, Any], Any] | None = None


class Style(NamedTuple):
    """How one kind of world is drawn, and the viewer's tools for it."""

    view: type[View]  # a subclass adds options, and the viewer gives each a control
    colourings: Mapping[str, Colouring]  # the first is the default
    draw: Callable[[Any, Any, Camera], Drawing]  # from a world, a view and the camera, which sets the level of detail
    tools: Mapping[str, Tool]  # the first is the default, and digits choose them in order
    charted: str  # the series that the timeline's chart shows at first, if the world has it
    # Gives the nodes that the pointer can hit in a volume.
    matter: Callable[[Any], Nodes] = lambda world: np.empty(0, np.int32)
    # Gives how far a periodic 2D world is scrolled in the picture.
    shift: Callable[[Any, Any], Points] = lambda world, view: np.zeros(2)
    # The actions of the commands "clear" and "random", if the kind has them.
    fills: Mapping[str, Callable[[Any], Action]] = {}
    # Gives the arguments that the user can switch, with their options.
    variants: Callable[[Any], Mapping[str, tuple[str, ...]]] = lambda world: {}
    epochs: Callable[[Any], Mapping[int, str]] = lambda world: {}  # named spans of the timeline, by their first ticks
    # Whether a slice averages the places between sites; otherwise it takes the brightest neighbour.
    continuous: bool = False
    shelves: Mapping[int, tuple[str, str]] = {}  # by dimensions: a title for its scenes in the gallery, and the first
    brushes: Callable[[Path], Any] | None = None  # from the user's state folder, the library of its tools' brushes
    from_curves: Callable[[Path], World[Any]] | None = None  # a new world that holds the curves of a user's file
    first_tool: Mapping[int, str] = {}  # by dimensions, where the default is not the first
    # Gives the fields that differ for one world, since they depend on its law.
    adapted: Callable[[Any], Mapping[str, Any]] = lambda world: {}


_resolved = functools.cache(pkgutil.resolve_name)


def style_of(world: World[Any] | type[World[Any]]) -> Style:
    style: Style = _resolved(world.style)
    return style._replace(**changes) if isinstance(world, World) and (changes := style.adapted(world)) else style
