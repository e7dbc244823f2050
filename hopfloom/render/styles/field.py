"""How a field is drawn and pointed at."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from hopfloom._native import MAX_NODES
from hopfloom.actions.throw import Throw
from hopfloom.actions.weave import Weave
from hopfloom.parameters import Whole
from hopfloom.render.colourings import COLOURINGS
from hopfloom.render.style import Aim, Style, Tool
from hopfloom.render.view import View
from hopfloom.worlds.field import Field


@dataclass(frozen=True)
class FieldView(View):
    picked: Annotated[int | None, Whole(0, MAX_NODES), "A node, the strand through which is lit."] = None


def _inside_the_box(weave: Weave, aim: Aim, field: Field) -> dict[str, Any]:
    reach = np.minimum((weave.radius or 0) + 2, field.grid.center)
    return {"center": np.clip(aim.point, reach, field.grid.extent - reach)}


STYLE = Style(
    view=FieldView,
    colourings=COLOURINGS,
    layers={3: "hopfloom.render.loom:LoomLayer", 2: "hopfloom.render.skin:SkinLayer"},
    tools={
        "throw": Tool(
            "Click to throw a ball at that place.",
            Throw((0, 0), (1, 0)),
            ("radius", "quanta"),
            lambda _, aim, __: {"target": aim.point, "direction": aim.direction},
            flies=True,
        ),
        "weave": Tool(
            "Click to weave a knot there.",
            Weave("4_1", 140, radius=16),
            ("curves", "radius", "quanta", "overwrite"),
            _inside_the_box,
            dimensions=(3,),
        ),
    },
    charted="mean_heat",
    matter=Field.occupied,
)
