"""How a gas is drawn and pointed at."""

import secrets
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from hopfloom.actions.fill import Fill
from hopfloom.actions.jet import Jet
from hopfloom.actions.light import Light
from hopfloom.actions.pour import Pour
from hopfloom.actions.throw import Throw
from hopfloom.parameters import Flag, Real
from hopfloom.render.gas.colours import LOOKS
from hopfloom.render.style import Aim, Style, Tool
from hopfloom.render.view import View
from hopfloom.worlds.gas.planes import PLANES
from hopfloom.worlds.gas.world import Gas
from hopfloom.worlds.grid import Nodes

VACUUM = Fill.from_keys(dict.fromkeys(PLANES, 0))


@dataclass(frozen=True)
class GasView(View):
    exposure: Annotated[float, Real(0.05, 20), "How bright a few quanta are."] = 1
    smoothing: Annotated[float, Real(0, 4), "The reach of a blur that evens out the noise of single quanta."] = 0
    solids: Annotated[bool, Flag(), "Draw the mass that stays put as balls."] = True
    sparks: Annotated[bool, Flag(), "Draw some of the quanta in flight as streaks."] = True
    arrows: Annotated[bool, Flag(), "Draw the mean flow of mass as arrows."] = False


def _lumps(gas: Gas) -> Nodes:
    """The sites that stand out from the gas round them."""
    density = gas.read("density", None)
    return np.flatnonzero(density >= 8 + 2 * density.mean()).astype(np.int32)


def _centered(_: object, aim: Aim, __: Gas) -> dict[str, Any]:
    return {"center": aim.point}


def _from_there(_: object, aim: Aim, __: Gas) -> dict[str, Any]:
    return {"at": aim.point, "direction": aim.direction}


STYLE = Style(
    view=GasView,
    colourings={name: look.colouring for name, look in LOOKS.items()},
    layers={3: "hopfloom.render.gas.layer:GasLayer"},
    tools={
        "throw": Tool(
            "Click to throw a ball of moving mass at that place.",
            Throw((0, 0, 0), (1, 0, 0), quanta=60),
            ("radius", "quanta"),
            lambda _, aim, __: {"target": aim.point, "direction": aim.direction},
            flies=True,
        ),
        "pour": Tool(
            "Click or drag to pour gas.",
            Pour("ball", radius=4, density=96),
            ("radius", "density"),
            _centered,
            strokes=True,
        ),
        "lump": Tool(
            "Click or drag to lay resting mass.",
            Fill("ball", radius=3, rest=64),
            ("radius", "rest"),
            _centered,
            strokes=True,
        ),
        "jet": Tool(
            "Click to fire a jet from that place.",
            Jet((0, 0, 0), (1, 0, 0), 3, 24, 6),
            ("radius", "quanta", "length"),
            _from_there,
        ),
        "flash": Tool(
            "Click to set off a flash of light.",
            Light(radius=3, frequency=3),
            ("radius", "photons", "frequency"),
            lambda _, aim, __: {"at": aim.point},
        ),
        "erase": Tool(
            "Click or drag to make vacuum.",
            VACUUM.replace({"region": "ball", "radius": 4}),
            ("radius",),
            _centered,
            strokes=True,
        ),
    },
    charted="moving",
    matter=_lumps,
    continuous=True,
    fills={"clear": lambda _: VACUUM, "random": lambda _: Pour(seed=secrets.randbelow(10**6))},
)
