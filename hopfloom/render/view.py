"""How a world is looked at. It is plain data: a scene's [view] table, and the options of a screenshot."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from hopfloom._native import MAX_NODES
from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import MAX_DISTANCE, Checked, Choice, Real, Several, Text, Whole
from hopfloom.core.grid import Grid
from hopfloom.core.world import World
from hopfloom.render.storyboard import Keyframe, Keyframes
from hopfloom.render.style import style_of

MODES = {3: ("volume", "slice"), 2: ("torus", "flat")}  # by dimensions
AXES = "xyz"
ZOOM, ELEVATION, PAN = Real(0.1, 1000), Real(-90, 90), Real(-100, 100)
SPEED = Real(1, 2000)


@dataclass(frozen=True)
class View(Checked):
    """How a world is looked at. A kind of world may add options in a subclass."""

    mode: Annotated[str, Choice(*MODES[3], *MODES[2]), "In 3D, volume or slice. In 2D, torus or flat."]
    color: Annotated[str, Text(), "What the colours show."]
    beside: Annotated[str | None, Text(), "A second colouring, in a picture beside the first."] = None
    axis: Annotated[str, Choice(*AXES), "The axis that a slice cuts across."] = "z"
    position: Annotated[int | None, Whole(0, MAX_DISTANCE), "Where a slice lies on it; by default midway."] = None
    slab: Annotated[int, Whole(1, 1000), "The planes round a slice whose matter is not ghosted."] = 1
    picked: Annotated[int | None, Whole(0, MAX_NODES), "In a field, a node whose strand is lit."] = None
    azimuth: Annotated[float, Real(-360, 360), "The camera's angle round z, in degrees from +x."] = -70
    elevation: Annotated[float, ELEVATION, "The camera's angle above the xy plane, in degrees."] = 42
    zoom: Annotated[float, ZOOM, "Magnification."] = 1
    pan: Annotated[tuple[float, ...], Several(PAN, 2), "The look right and up, in world radii."] = (0, 0)
    speed: Annotated[float, SPEED, "The ticks a second at which the viewer plays it at first."] = 30
    keyframes: Annotated[tuple[Keyframe, ...], Keyframes(), "How these options change along a movie."] = ()

    def plane(self, grid: Grid) -> tuple[int, int]:
        """A slice's axis, and its place along that axis."""
        axis = AXES.index(self.axis)
        return axis, grid.size[axis] // 2 if self.position is None else self.position


def still_valid(world: World[Any], keys: Mapping[str, Any]) -> dict[str, Any]:
    """A view's keys, without the colourings and the options that a change of law has taken away."""
    style = style_of(world)
    options, defaults = (
        {each.name for each in style.view.parameters()},
        {"color": next(iter(style.colourings)), "beside": None},
    )
    gone = [key for key in defaults if keys.get(key) and str(keys[key]).strip().lower() not in style.colourings]
    return {key: defaults[key] if key in gone else value for key, value in keys.items() if key in options}


def view_of(world: World[Any], changes: Mapping[str, Any] = {}, notes: Mapping[str, Any] | None = None) -> View:
    """The view that the world's scene asks for, with `changes`, checked against that world.

    `notes` stands in for the scene's own keys.
    """
    grid, style = world.grid, style_of(world)
    modes, notes = MODES[grid.dimensions], world.notes.view if notes is None else notes
    if (valid := still_valid(world, notes)) != notes and world.layout_varies:
        notes = valid
    default = "flat" if grid.dimensions == 2 and grid.boundary != "periodic" else modes[0]
    keys = {
        "mode": default,
        "color": next(iter(style.colourings)),
        **notes,
        **changes,
    }
    colouring = Choice(*style.colourings)
    keys["color"] = colouring.check("color", keys["color"])
    keys["beside"] = colouring.check("color", keys["beside"]) if keys.get("beside") else None
    view = style.view.from_keys(keys, "view option")
    if view.mode not in modes:
        raise HopfloomError(f"a {grid.dimensions}D world has no {view.mode} view; use {' or '.join(modes)}")
    if grid.dimensions == 3:
        axis, position = view.plane(grid)
        Whole(0, grid.size[axis] - 1).check(f"position on {view.axis}", position)
    return view
