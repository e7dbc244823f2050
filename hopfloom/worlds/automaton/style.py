"""How an automaton is drawn and pointed at. Its colourings and brushes follow from its law."""

import functools
import secrets
from typing import Any

import numpy as np

from hopfloom.core.actions.clear import Clear
from hopfloom.core.actions.fill import Fill
from hopfloom.core.engine import Register
from hopfloom.core.grid import Nodes
from hopfloom.render.quantities import register_colourings
from hopfloom.render.strands import strand_points
from hopfloom.render.style import Aim, Style, Tool
from hopfloom.render.view import View
from hopfloom.worlds.automaton.shapes import draw
from hopfloom.worlds.automaton.vortex_tools import with_vortex_tools
from hopfloom.worlds.automaton.world import Automaton


def _matter(world: Automaton) -> Nodes:
    """The nodes that are at least half as far from vacuum as any."""
    distances = abs(world.read(name := _painted(world), None).astype(float) - world.layout[name].vacuum)
    return np.flatnonzero(distances > distances.max() / 2).astype(np.int32)


def _painted(world: Automaton) -> str:
    """The register that the brush sets at first: the one that the scene shows, or else the first."""
    shown = str(world.notes.view.get("color")).lower()
    return next((name for name in world.registers if name.lower() == shown), next(iter(world.registers)))


def _unlike_vacuum(register: Register) -> float:
    if issubclass(register.dtype, np.integer):
        return 1 if register.vacuum == 0 else 0
    return register.vacuum / 2 or 0.5


def _centered(_: object, aim: Aim, __: Automaton) -> dict[str, Any]:
    return {"center": aim.point.round(2)}


def _scattered(world: Automaton) -> Fill:
    value = _unlike_vacuum(world.layout[name := _painted(world)])
    return Fill(chance=0.3, seed=secrets.randbelow(10**6), values={name: value})


@functools.lru_cache(maxsize=16)
def _style_for(layout: tuple[tuple[str, Register], ...], painted: str) -> dict[str, Any]:
    registers = {name: register for name, register in layout if not register.derived}
    values = {name: register.vacuum for name, register in registers.items()}
    brush = Fill("ball", radius=4, values=values | {painted: _unlike_vacuum(registers[painted])})
    options = ("radius", "chance", *(name for name in registers if name not in vars(brush)))
    tools = {
        "paint": Tool("Click or drag to set the registers to these values.", brush, options, _centered, drags=True),
        "erase": Tool("Click or drag to make vacuum.", Clear("ball", radius=8), ("radius",), _centered, drags=True),
    }
    return {"colourings": register_colourings(layout), "tools": tools}


STYLE = Style(
    view=View,
    strands=strand_points,
    colourings={},
    draw=draw,
    tools={},
    charted="",
    matter=_matter,
    continuous=True,
    fills={"clear": lambda _: Clear(), "random": _scattered},
    shelves={3: ("Your own law", "untying"), 2: ("Your own law", "gray-scott")},
    adapted=lambda world: with_vortex_tools(world, _style_for(tuple(world.layout.items()), _painted(world))),
)
