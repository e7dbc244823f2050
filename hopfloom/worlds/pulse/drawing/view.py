"""The options of a pulse's picture, and how far its skin is scrolled."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from hopfloom.base.parameters import Choice, Flag, Real
from hopfloom.core.grid import Points
from hopfloom.render.view import View
from hopfloom.worlds.pulse.world import Pulse


@dataclass(frozen=True)
class PulseView(View):
    look: Annotated[str, Choice("glow", "skin", "flat"), "Starlight, cells under stars, or cells alone."] = "glow"
    frame: Annotated[str, Choice("data", "fixed"), "Move with the data, or watch it stream by."] = "data"
    center: Annotated[bool, Flag(), "Keep the middle, or the heaviest well, in mid view."] = False
    stars: Annotated[bool, Flag(), "Draw bodies as points of light."] = True
    rings: Annotated[bool, Flag(), "The rings and the halo of each well and site."] = False
    crystals: Annotated[bool, Flag(), "The deepest places where rings keep meeting."] = False
    strings: Annotated[bool, Flag(), "Lines from each well and site to the well that holds it."] = False
    spin: Annotated[bool, Flag(), "The flow of the cells, and its axis."] = False
    throat: Annotated[bool, Flag(), "The middle row, which is the inner equator."] = False
    grid: Annotated[bool, Flag(), "Gaps between the cells, once they are wide enough."] = False
    numbers: Annotated[bool, Flag(), "Each cell's phase and exposure, when flat and zoomed far in."] = False
    fit: Annotated[str, Choice("planck", "helland"), "The colour of heat: Planck's law, or Helland's fit."] = "planck"
    gamma: Annotated[float, Real(0.1, 1), "The exponent from speed to lightness, under motion."] = 0.25


def focus(pulse: Pulse) -> Points:
    """The heaviest well, or else the middle of the field."""
    wells = pulse.wells
    return np.array([wells["x"][0], wells["y"][0]]) if len(wells) else pulse.grid.center


def shift(pulse: Pulse, view: PulseView) -> Points:
    if view.center:
        nearest_the_eye = np.array([view.azimuth, view.elevation]) / 360 * pulse.side
        return (pulse.grid.center if view.mode == "flat" else nearest_the_eye) - 0.5 - focus(pulse)
    return np.array([0, pulse.epoch_state.clock.offset if view.mode == "torus" or view.frame == "fixed" else 0.0])


def rolled(pulse: Pulse, view: PulseView) -> int:
    """The rows by which the texture itself is rolled."""
    return round(pulse.epoch_state.clock.offset) if view.frame == "fixed" else 0
