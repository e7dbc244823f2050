"""How a gas is drawn and pointed at."""

import secrets
from typing import Any

import numpy as np

from hopfloom.core.actions.clear import Clear
from hopfloom.core.actions.fill import Fill
from hopfloom.core.actions.throw import BALL, Throw
from hopfloom.core.grid import Nodes
from hopfloom.render.style import Aim, Style, Tool
from hopfloom.worlds.gas.actions.jet import Jet
from hopfloom.worlds.gas.actions.light import Light
from hopfloom.worlds.gas.actions.pour import Pour
from hopfloom.worlds.gas.drawing.amounts import solid_weights
from hopfloom.worlds.gas.drawing.colourings import LOOKS
from hopfloom.worlds.gas.drawing.shapes import draw
from hopfloom.worlds.gas.drawing.view import GasView
from hopfloom.worlds.gas.world import Gas

LUMP = 8  # quanta


def _lumps(gas: Gas) -> Nodes:
    """The sites that are drawn as large balls, or that stand out from the gas round them."""
    density = gas.read("density", None)
    solid = gas.weighed(solid_weights(gas))[0]
    return np.flatnonzero((solid >= LUMP) | (density >= LUMP + 2 * density.mean())).astype(np.int32)


def _centered(_: object, aim: Aim, __: Gas) -> dict[str, Any]:
    return {"center": aim.point}


def _from_there(_: object, aim: Aim, __: Gas) -> dict[str, Any]:
    return {"at": aim.point, "direction": aim.direction}


STYLE = Style(
    view=GasView,
    colourings={name: look.colouring for name, look in LOOKS.items()},
    draw=draw,
    shelves={3: ("The gas", "jets")},
    tools={
        "throw": Tool(
            "Click to throw a ball of moving mass at that place.",
            Throw((0, 0, 0), (1, 0, 0), BALL, quanta=60),
            ("radius", "quanta"),
            lambda _, aim, __: {"target": aim.point, "direction": aim.direction},
            flies=True,
        ),
        "pour": Tool(
            "Click or drag to pour gas.",
            Pour("ball", radius=4, density=96),
            ("radius", "density"),
            _centered,
            drags=True,
        ),
        "lump": Tool(
            "Click or drag to lay resting mass.",
            Fill("ball", radius=3, rest=64),
            ("radius", "rest"),
            _centered,
            drags=True,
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
            Clear("ball", radius=4),
            ("radius",),
            _centered,
            drags=True,
        ),
    },
    charted="moving",
    matter=_lumps,
    continuous=True,
    fills={"clear": lambda _: Clear(), "random": lambda _: Pour(seed=secrets.randbelow(10**6))},
)
