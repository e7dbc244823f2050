"""All that a kind of world supplies in order to be drawn and pointed at. Its `World.style` names it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hopfloom.base.parameters import Text
from hopfloom.core.edits import Action
from hopfloom.core.grid import Nodes, Points
from hopfloom.core.registry import load
from hopfloom.core.world import World
from hopfloom.render.shapes import Array, Colours, Drawing

if TYPE_CHECKING:
    from hopfloom.render.camera import Camera
    from hopfloom.render.view import View


class Legend(NamedTuple):
    """The key to a colouring: a bar of colours, with labels under it.

    Args:
        title: What it shows.
        colours: RGB bytes, from left to right.
        labels: Evenly spaced, from end to end.
    """

    title: str
    colours: Colours
    labels: list[str]

    def with_swatch(self, label: str, colour: tuple[int, int, int]) -> Legend:
        """This legend with one more label, under a colour that is not on its scale and that a gap sets apart."""
        width = len(self.colours) // (len(self.labels) - 1)
        swatch = np.zeros((width, 3), np.uint8)
        swatch[width // 4 :] = colour
        return Legend(self.title, np.vstack([self.colours, swatch]), [*self.labels, label])


class Quantity(NamedTuple):
    """The numbers that a colouring shows. With them it takes the view's `cmap` and `clim`, and has a surface."""

    title: str
    read: Callable[[Any, Any, Nodes | None], Array]  # from a world, a view and some nodes, or None for all
    vacuum: float = 0
    cmap: str = "ember"


class Colouring(NamedTuple):
    """A way to colour the nodes, and its legend.

    Args:
        paint: From a world, a view and some nodes, or None for all, it gives RGB bytes of shape (n, 3).
        legend: From a world and a view, it gives the `Legend`.
        quantity: The numbers behind the colours, if there is one for each node.
    """

    paint: Callable[[Any, Any, Nodes | None], Colours]
    legend: Callable[[Any, Any], Legend]
    quantity: Quantity | None = None


class Aim(NamedTuple):
    """Where the pointer is, in the world's coordinates."""

    point: Points
    # In a volume, the line of sight; on a surface, the direction of the port that leads towards the middle.
    direction: Points
    previous: Points | None = None  # within a drag, where the pointer was before


class Tool(NamedTuple):
    """An action that the user aims with the pointer.

    Args:
        help: A line on how to use it.
        action: The action, with the values that its options start at.
        options: The fields that the user sets.
        aimed: From the action, the aim and the world, it gives the other fields. The aim has the pointer's `point`, a
            `direction`, and within a drag the `previous` point.
        drags: Whether a drag applies it all along, as one step of undo.
        draws_lines: Whether its action joins the previous point to this one. If not, a drag repeats it closely.
        flies: Whether its preview shows a line of flight.
        dimensions: Those of the worlds that it suits.
        alone: From the action, it gives the action for an emptied box, a title and a caption.
        slow: Whether its action may take seconds, so that the viewer works it out in the background.
        reach: From the action, it gives the radius of the ring that previews it.
        reads: For a tool that only reads: from the action and the world, it gives a sample.
    """

    help: str
    action: Action
    options: tuple[str, ...]
    aimed: Callable[[Any, Aim, Any], Mapping[str, Any]]
    drags: bool = False
    draws_lines: bool = False
    flies: bool = False
    dimensions: tuple[int, ...] = (2, 3)
    alone: Callable[[Any], tuple[Action, str, str]] | None = None
    slow: bool = False
    reach: Callable[[Any], float] = lambda action: getattr(action, "radius", None) or 0
    reads: Callable[[Any, Any], Any] | None = None


class Style(NamedTuple):
    """How one kind of world is drawn, and the viewer's tools for it.

    Args:
        view: `View`, or a subclass with more options, each of which gets a control.
        colourings: By name. The first is the default.
        draw: From a world, a view and the camera, which sets the level of detail, it gives a `shapes.Drawing`.
        tools: By name. The first is the default, and digits choose them in order.
        charted: The series that the timeline's chart shows at first, if the world has it.
        matter: From a world, it gives the nodes that the pointer can hit in a volume.
        shift: From a world and a view, it gives how far a periodic 2D world is scrolled in the picture.
        fills: For the commands "clear" and "random", a function from the world to the action.
        variants: From a world, it gives the arguments that the user can switch, with their options.
        epochs: From a world, it gives named spans of the timeline, by their first ticks.
        continuous: Whether a slice is a plain mean of the sites near it. If not, bright ones count for more.
        modes: The view's modes, if they are fewer than a world of its dimensions has.
        strands: From a 3D world, it gives the lines that the first camera should show clearly.
        framed: From such a world, it gives the other points that the camera must frame. Without it, that is the box.
        knots: From a world that has no `topology`, it gives what `{knots}` stands for in a caption.
        shelves: By dimensions: a title for its scenes in the gallery, and the name of the first.
        brushes: From the user's state folder, it gives the library of its tools' brushes.
        from_curves: From the path of a curve file, it gives a new world that holds the curves.
        first_tool: By dimensions, where the default is not the first.
        adapted: From a world, it gives the fields of the style that differ for it, since they depend on its law.
    """

    view: type[View]
    colourings: Mapping[str, Colouring]
    draw: Callable[[Any, Any, Camera], Drawing]
    tools: Mapping[str, Tool]
    charted: str
    matter: Callable[[Any], Nodes] = lambda world: np.empty(0, np.int32)
    shift: Callable[[Any, Any], Points] = lambda world, view: np.zeros(2)
    fills: Mapping[str, Callable[[Any], Action]] = {}
    variants: Callable[[Any], Mapping[str, tuple[str, ...]]] = lambda world: {}
    epochs: Callable[[Any], Mapping[int, str]] = lambda world: {}
    continuous: bool = False
    modes: tuple[str, ...] = ()
    strands: Callable[[Any], list[Points]] = lambda world: []
    framed: Callable[[Any], Points] | None = None
    knots: Callable[[Any], str] = lambda world: "no strands"
    shelves: Mapping[int, tuple[str, str]] = {}
    brushes: Callable[[Path], Any] | None = None
    from_curves: Callable[[Path], World[Any]] | None = None
    first_tool: Mapping[int, str] = {}
    adapted: Callable[[Any], Mapping[str, Any]] = lambda world: {}


_resolved = functools.cache(load)


def style_of(world: World[Any] | type[World[Any]]) -> Style:
    style: Style = _resolved(Text().check("a kind's style, as 'module:NAME',", world.style))
    return style._replace(**changes) if isinstance(world, World) and (changes := style.adapted(world)) else style


def scalar_registers(world: World[Any]) -> dict[str, str]:
    """The arrays with one number for each node, by their names in lower case. Each of them can be a view's `color`."""
    return {name.lower(): name for name, register in world.layout.items() if not (register.before or register.after)}


def colour_names(world: World[Any]) -> list[str]:
    return list({**style_of(world).colourings, **scalar_registers(world)})


def numeric_colour_names(world: World[Any]) -> list[str]:
    """Those that show one number for each node, and so can have a colour map, limits and a surface."""
    own = style_of(world).colourings
    return [name for name in colour_names(world) if name not in own or own[name].quantity]
