"""How a pulse is drawn and pointed at."""

from typing import Any

import numpy as np

from hopfloom.core.actions.clear import Clear
from hopfloom.render.style import Aim, Style, Tool
from hopfloom.worlds.pulse.actions import AddBody, AddDisc, AddSite, Paint
from hopfloom.worlds.pulse.drawing.colourings import COLOURINGS
from hopfloom.worlds.pulse.drawing.shapes import draw
from hopfloom.worlds.pulse.drawing.view import PulseView, shift
from hopfloom.worlds.pulse.epochs import EPOCHS
from hopfloom.worlds.pulse.world import Pulse

AMBER = (255, 170, 70)


def _there(_: object, aim: Aim, __: Pulse) -> dict[str, Any]:
    return {"at": aim.point}


def _along_the_stroke(paint: Paint, aim: Aim, pulse: Pulse) -> dict[str, Any]:
    return {"at": aim.point} if aim.previous is None else {"at": aim.previous, "through": [aim.point]}


def _round_the_nearest_well(disc: AddDisc, aim: Aim, pulse: Pulse) -> dict[str, Any]:
    wells = pulse.wells
    offsets = pulse.shortest(np.column_stack([wells["x"], wells["y"]]) - aim.point)
    return {"well": wells["id"][(offsets**2).sum(axis=1).argmin()].item() if len(wells) else None}


def _epochs(pulse: Pulse) -> dict[int, str]:
    numbers, first_ticks = np.unique(pulse.series["epoch"], return_index=True)
    return {int(tick): EPOCHS[number] for number, tick in zip(numbers, first_ticks, strict=True)}


STYLE = Style(
    view=PulseView,
    colourings=COLOURINGS,
    draw=draw,
    shelves={2: ("The pulse", "life")},
    tools={
        "paint": Tool(
            "Drag to paint cells and bodies. The colour spreads with them.",
            Paint((0, 0), color=AMBER),
            ("radius", "color"),
            _along_the_stroke,
            drags=True,
            draws_lines=True,
        ),
        "well": Tool("Click to drop a well.", AddBody((0, 0), 20_000, well=True), ("mass", "well"), _there),
        "disc": Tool(
            "Click near a well to put a disc of dust round it.",
            AddDisc(color=AMBER),
            ("count", "inner", "outer", "color"),
            _round_the_nearest_well,
        ),
        "site": Tool("Click to add a source of rings. Show the rings to see it.", AddSite((0, 0)), (), _there),
        "erase": Tool(
            "Click or drag to remove cells, bodies, wells and sites.",
            Clear("ball", radius=8),
            ("radius",),
            lambda _, aim, __: {"center": aim.point},
            drags=True,
        ),
    },
    charted="stars",
    shift=shift,
    epochs=_epochs,
    fills={"clear": lambda _: Clear()},
)
