"""How a field is drawn and pointed at."""

import functools
import secrets
from pathlib import Path
from typing import Any

import numpy as np

from hopfloom.core.actions.clear import Clear
from hopfloom.core.actions.throw import BALL, Throw
from hopfloom.core.engine import Register
from hopfloom.core.grid import Points
from hopfloom.core.world import Notes
from hopfloom.knots.actions import Weave
from hopfloom.render.quantities import register_colourings
from hopfloom.render.strands import strand_points
from hopfloom.render.style import Aim, Style, Tool
from hopfloom.render.view import View
from hopfloom.render.weave_tool import weave_tool
from hopfloom.worlds.field.actions.foam import Foam
from hopfloom.worlds.field.actions.stamp import Stamp
from hopfloom.worlds.field.drawing.colourings import COLOURINGS, is_crowded
from hopfloom.worlds.field.drawing.shapes import draw
from hopfloom.worlds.field.painting.library import BrushLibrary
from hopfloom.worlds.field.painting.patches import sample
from hopfloom.worlds.field.steppers import REGISTERS
from hopfloom.worlds.field.world import Field


def _along_the_stroke(stamp: Stamp, aim: Aim, field: Field) -> dict[str, Any]:
    if aim.previous is None:
        return {"at": aim.point.round(2)}
    return {"at": aim.previous.round(2), "through": [aim.point.round(2)], "joined": True}


def _middle_to_the_front(field: Field, view: View) -> Points:
    """The shift that brings the middle of a field out of the torus's hole, to its front."""
    if view.mode != "torus":
        return np.zeros(2)
    return field.grid.extent * (np.array([View.azimuth, View.elevation]) / 360 - 0.5)


def _loom_with(curve_file: Path) -> Field:
    loom = Field()
    loom.apply(Weave(curve_file, quanta=140))
    loom.clear_undo()
    loom.notes = Notes(curve_file.stem, "Your curves, woven. With the Throw tool, click to throw a ball at them.")
    return loom


THROW = Tool(
    "Click to throw a ball at that place.",
    Throw((0, 0), (1, 0), BALL),
    ("radius", "quanta"),
    lambda _, aim, __: {"target": aim.point.round(2), "direction": aim.direction.round(4)},
    flies=True,
)
WEAVE = weave_tool(
    "Click to weave a knot there.", Weave("4_1", 140, radius=16), ("curves", "radius", "quanta", "overwrite"), margin=2
)
PAINT = Tool(
    "Drag to paint. A right drag orbits.",
    Stamp("fluid", (0, 0)),
    ("brush", "radius", "density_dose", "heat_dose", "spin_dose"),
    _along_the_stroke,
    drags=True,
    draws_lines=True,
    reach=lambda stamp: getattr(stamp.brush, "radius", stamp.radius),
)
SAMPLE = Tool(
    "Click to total a region, and to copy it as a brush.",
    Stamp("erase", (0, 0), radius=12),
    ("radius",),
    _along_the_stroke,
    reads=lambda stamp, field: sample(field, stamp.at, stamp.radius),
)


@functools.lru_cache(maxsize=16)
def _with_quantities(added: tuple[tuple[str, Register], ...]) -> dict[str, Any]:
    """A user's law may add registers and derived quantities to the field's own."""
    return {"colourings": {**COLOURINGS, **register_colourings(added)}} if added else {}


STYLE = Style(
    view=View,
    colourings=COLOURINGS,
    strands=lambda field: [] if field.grid.dimensions == 2 or is_crowded(field) else strand_points(field),
    framed=lambda field: field.grid.points(field.occupied()),
    draw=draw,
    shelves={3: ("The loom", "smash"), 2: ("The skin", "comets")},
    tools={"throw": THROW, "weave": WEAVE, "paint": PAINT, "sample": SAMPLE},
    charted="mean_heat",
    matter=Field.occupied,
    fills={"clear": lambda _: Clear(), "random": lambda _: Foam(seed=secrets.randbelow(10**6))},
    variants=lambda field: {"lattice": ("oct8", "hex6")} if field.grid.dimensions == 2 else {},
    shift=_middle_to_the_front,
    brushes=BrushLibrary,
    from_curves=_loom_with,
    first_tool={2: "paint"},
    adapted=lambda field: _with_quantities(tuple(field.layout.items())[len(REGISTERS) :]),
)
