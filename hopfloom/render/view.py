"""How a world is looked at. It is plain data: a scene's [view] table, and the options of a screenshot."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np

from hopfloom._native import MAX_NODES
from hopfloom.base.errors import HopfloomError, refusal
from hopfloom.base.parameters import MAX_DISTANCE, Checked, Choice, Direction, Flag, Real, Several, Text, Whole
from hopfloom.core.grid import Grid
from hopfloom.core.world import World
from hopfloom.render.framing import best_angles, best_frame, facing_plane, zoom_for_box
from hopfloom.render.palettes import TRANSPARENT, Colour, ColourMap
from hopfloom.render.planes import Plane
from hopfloom.render.storyboard import Keyframe, Keyframes
from hopfloom.render.style import colour_names, numeric_colour_names, style_of

MODES = {3: ("volume", "slice", "surface"), 2: ("torus", "flat")}  # by dimensions
STYLES = ("glow", "solid")
AXES = "xyz"
CAMERA = ("azimuth", "elevation", "zoom", "pan", "focus")
ZOOM, ELEVATION, PAN = Real(0.1, 1000), Real(-90, 90), Real(-100, 100)
SPEED, VALUE = Real(1, 2000), Real(-1e38, 1e38)
LONGEST_CAPTION = 300
NO_SCALE = dict.fromkeys(("cmap", "clim", "level"))  # the options that suit only the colouring that they were set for


class Span(Several):
    """A low value and a higher one."""

    def check(self, name: str, value: Any) -> Any:
        if isinstance(value, list | tuple) and not value:
            return None  # a control that was emptied
        low, high = span = super().check(name, value)
        if low >= high:
            raise refusal(name, "a low value and then a higher one", value)
        return span


class Caption(Text):
    def check(self, name: str, value: Any) -> str:
        if len(text := super().check(name, value)) > LONGEST_CAPTION:
            raise refusal(name, f"at most {LONGEST_CAPTION} characters", value)
        return text


@dataclass(frozen=True)
class View(Checked):
    """How a world is looked at. A kind of world may add options in a subclass."""

    mode: Annotated[str, Choice(*MODES[3], *MODES[2]), "In 3D, volume, slice or surface. In 2D, torus or flat."]
    color: Annotated[str, Text(), "What the colours show: a colouring, or any register."]
    beside: Annotated[str | None, Text(), "A second colouring, in a picture beside the first."] = None
    axis: Annotated[str, Choice(*AXES), "The axis that a slice cuts across."] = "z"
    position: Annotated[int | None, Whole(0, MAX_DISTANCE), "Where a slice lies; by default midway."] = None
    slab: Annotated[int, Whole(1, 1000), "The planes round a slice whose matter is not ghosted."] = 1
    picked: Annotated[int | None, Whole(0, MAX_NODES), "A node whose strand is lit."] = None
    azimuth: Annotated[float, Real(-360, 360), "The camera's angle round z, in degrees from +x."] = -70
    elevation: Annotated[float, ELEVATION, "The camera's angle above the xy plane, in degrees."] = 42
    zoom: Annotated[float, ZOOM, "Magnification."] = 1
    pan: Annotated[tuple[float, ...], Several(PAN, 2), "The look right and up, in world radii."] = (0, 0)
    speed: Annotated[float, SPEED, "The ticks a second at which the viewer plays it at first."] = 30
    keyframes: Annotated[tuple[Keyframe, ...], Keyframes(), "How these options change along a movie."] = ()
    focus: Annotated[tuple[float, ...] | None, Several(VALUE, 3), "In 3D, the point that the camera goes round."] = None
    normal: Annotated[tuple[float, ...] | None, Direction(VALUE, 3), "A slice's normal, in place of its axis."] = None
    level: Annotated[float | None, VALUE, "The value on the surface; by default halfway from vacuum."] = None
    style: Annotated[str, Choice(*STYLES), "Light on a dark ground, or lit solids with shadows."] = "glow"
    thickness: Annotated[float | None, Real(1e-12, 1e8), "Of strands, in the world's units."] = None
    cmap: Annotated[str | None, ColourMap(), "The colour map: ours, Matplotlib's, or a list of colours."] = None
    clim: Annotated[tuple[float, ...] | None, Span(VALUE, 2), "The values at the ends of the colour bar."] = None
    background: Annotated[str, Colour(), "A colour, or transparent."] = "#030409"
    colorbar: Annotated[bool, Flag(), "A colour bar, under the picture."] = False
    axes: Annotated[bool, Flag(), "The directions of the axes and a scale, under the picture."] = False
    caption: Annotated[str, Caption(), "A line over the picture. {tick} is the tick, and {knots} names them."] = ""
    parallel: Annotated[bool, Flag(), "No perspective, so that one scale holds at every depth."] = False

    def plane(self, grid: Grid) -> Plane:
        """The plane of the slice."""
        return Plane.across(grid, np.array(self.normal or np.eye(3)[AXES.index(self.axis)]), self.position)

    @property
    def background_bytes(self) -> bytes:
        return bytes(3) if self.background == TRANSPARENT else bytes.fromhex(self.background[1:])

    @property
    def paleness(self) -> float:
        """How pale the background is, from 0 to 1."""
        return float(np.dot(list(self.background_bytes), (0.3, 0.59, 0.11)) / 255)

    def second(self) -> Self:
        """The view of the picture `beside` this one."""
        blank = " " * bool(self.caption)  # which keeps the caption's margin
        return self.replace({"color": self.beside, "beside": None, **NO_SCALE, "caption": blank})

    def without_camera(self) -> Self:
        """A cache key for what does not depend on where the camera is."""
        view = copy.copy(self)
        vars(view).update(dict.fromkeys(CAMERA))
        return view

    def plain(self) -> dict[str, Any]:
        """It always has the zoom, since a scene that says nothing of its camera gets an automatic one."""
        return {**super().plain(), "zoom": self.zoom}


def modes_of(world: World[Any]) -> tuple[str, ...]:
    return style_of(world).modes or MODES[world.grid.dimensions]


def still_valid(world: World[Any], keys: Mapping[str, Any]) -> dict[str, Any]:
    """A view's keys, without the colourings and the options that a change of law has taken away."""
    options, names = {each.name for each in style_of(world).view.parameters()}, colour_names(world)
    defaults = {"color": names[0], "beside": None}
    gone = [key for key in defaults if keys.get(key) and str(keys[key]).strip().lower() not in names]
    return {key: defaults[key] if key in gone else value for key, value in keys.items() if key in options}


def view_of(world: World[Any], changes: Mapping[str, Any] = {}, notes: Mapping[str, Any] | None = None) -> View:
    """The view that the world's scene asks for, with `changes`, checked against that world.

    `notes` stands in for the scene's own keys. If they say nothing of the camera, it is placed to suit the world.
    """
    view, notes = checked_view(world, changes, notes), world.notes.view if notes is None else notes
    if notes.keys() & CAMERA or view.mode not in MODES[3]:
        return view
    is_only_fog = view.mode == "volume" and not (world.has_strands or style_of(world).framed)
    if is_only_fog or view.mode == "surface":  # these may fill the box to its corners, as a knot never does
        if "zoom" in changes or view.zoom != View.zoom:  # a kind of world may have a default of its own
            return view
        return view.replace({"zoom": zoom_for_box(world.grid.extent, view.azimuth, view.elevation)})
    if not changes.keys() & {"azimuth", "elevation"}:
        usual, sliced = (view.azimuth, view.elevation), view.mode == "slice"
        view = view.replace(
            facing_plane(view.plane(world.grid).normal, *usual) if sliced else best_angles(world, *usual)
        )
    found = best_frame(world, view.azimuth, view.elevation) if view.mode == "volume" and "pan" not in changes else {}
    return view.replace({key: value for key, value in found.items() if key not in changes})


def checked_view(world: World[Any], changes: Mapping[str, Any] = {}, notes: Mapping[str, Any] | None = None) -> View:
    """Like `view_of`, but quicker, since it does not place the camera."""
    grid, style, modes, names = world.grid, style_of(world), modes_of(world), colour_names(world)
    notes = world.notes.view if notes is None else notes
    if (valid := still_valid(world, notes)) != notes and world.layout_varies:
        notes = valid
    if changes.get("color", shown := notes.get("color", names[0])) != shown:
        notes = {**notes, **NO_SCALE}
    keys = {**notes, **({"level": None} if changes.get("mode") == "volume" else {}), **changes}
    default = "flat" if grid.dimensions == 2 and grid.boundary != "periodic" else modes[0]
    implied = "surface" if keys.get("level") is not None else "slice" if keys.get("normal") is not None else default
    keys["color"] = Choice(*names).check("color", keys.get("color", names[0]))
    keys["beside"] = Choice(*names).check("color", keys["beside"]) if keys.get("beside") else None
    view = style.view.from_keys({"mode": implied if implied in modes else default, **keys}, "view option")
    if view.mode not in modes:
        raise HopfloomError(f"this {world.kind} has no {view.mode} view; use {' or '.join(modes)}")
    if view.mode == "volume" and view.level is not None and "surface" in modes:  # or the level would be ignored
        view = view.replace({"mode": "surface"})
    if grid.dimensions == 3 and view.position is not None:
        Whole(0, view.plane(grid).last).check(
            f"position on {'the normal' if view.normal else view.axis}", view.position
        )
    needs = [f"a {key}" for key in ("cmap", "clim") if changes.get(key) is not None]
    needs += ["a surface"] * (view.mode == "surface")
    if needs and (numeric := numeric_colour_names(world)) and view.color not in numeric:
        if view.mode == "surface" and "color" not in changes and changes.keys() & {"mode", "level"}:
            return view.replace({"color": numeric[0]})
        raise HopfloomError(
            f"the colouring {view.color} is not one number for each node, so it cannot have {needs[0]}; set the color "
            f"to one of {', '.join(numeric)}"
        )
    return view
