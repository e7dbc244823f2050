"""How a field is drawn and pointed at."""

import secrets
from typing import Any

import numpy as np

from hopfloom.actions.clear import Clear
from hopfloom.actions.foam import Foam
from hopfloom.actions.patches import sample
from hopfloom.actions.stamp import Stamp
from hopfloom.actions.throw import Throw
from hopfloom.actions.weave import Weave
from hopfloom.render.colourings import COLOURINGS
from hopfloom.render.strands import with_pick
from hopfloom.render.style import Aim, Style, Tool
from hopfloom.render.view import View
from hopfloom.worlds.field import Field
from hopfloom.worlds.grid import Points


def _inside_the_box(weave: Weave, aim: Aim, field: Field) -> dict[str, Any]:
    reach = np.minimum((weave.radius or 0) + 2, field.grid.center)
    return {"center": np.clip(aim.point, reach, field.grid.extent - reach).round(2)}


def _along_the_stroke(stamp: Stamp, aim: Aim, field: Field) -> dict[str, Any]:
    if aim.previous is None:
        return {"at": aim.point.round(2)}
    return {"at": aim.previous.round(2), "through": [aim.point.round(2)], "joined": True}


def _middle_to_the_front(field: Field, view: View) -> Points:
    """Scenes are laid round the middle, which would otherwise lie inside the torus's hole."""
    return (
        field.grid.extent * (np.array([View.azimuth, View.elevation]) / 360 - 0.5)
        if view.mode == "torus"
        else np.zeros(2)
    )


THROW = Tool(
    "Click to throw a ball at that place.",
    Throw((0, 0), (1, 0)),
    ("radius", "quanta"),
    lambda _, aim, __: {"target": aim.point.round(2), "direction": aim.direction.round(4)},
    flies=True,
)
WEAVE = Tool(
    "Click to weave a knot there.",
    Weave("4_1", 140, radius=16),
    ("curves", "radius", "quanta", "overwrite"),
    _inside_the_box,
    slow=True,
)
PAINT = Tool(
    "Drag to paint. A right drag orbits.",
    Stamp("fluid", (0, 0)),
    ("brush", "radius", "density_dose", "heat_dose", "spin_dose"),
    _along_the_stroke,
    strokes=True,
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

STYLE = Style(
    view=View,
    colourings={name: with_pick(colouring) for name, colouring in COLOURINGS.items()},
    layers={3: "hopfloom.render.loom:LoomLayer", 2: "hopfloom.render.skin:SkinLayer"},
    tools={"throw": THROW, "weave": WEAVE._replace(dimensions=(3,)), "paint": PAINT, "sample": SAMPLE},
    charted="mean_heat",
    matter=Field.occupied,
    fills={"clear": lambda _: Clear(), "random": lambda _: Foam(seed=secrets.randbelow(10**6))},
    variants=lambda field: {"lattice": ("oct8", "hex6")} if field.grid.dimensions == 2 else {},
    shift=_middle_to_the_front,
    strands=True,
    first_tool={2: "paint"},
)
