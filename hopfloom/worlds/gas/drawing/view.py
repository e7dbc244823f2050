"""The options of a gas's picture."""

from dataclasses import dataclass
from typing import Annotated

from hopfloom.base.parameters import Flag, Real
from hopfloom.render.view import ZOOM, View


@dataclass(frozen=True)
class GasView(View):
    zoom: Annotated[float, ZOOM, "Magnification."] = 0.74  # a gas fills its box to the corners
    exposure: Annotated[float, Real(0.05, 20), "How bright a few quanta are."] = 1
    smoothing: Annotated[float, Real(0, 4), "The reach of a blur that evens out the noise of single quanta."] = 0
    solids: Annotated[bool, Flag(), "Draw the mass that stays put as balls."] = True
    sparks: Annotated[bool, Flag(), "Draw some of the quanta in flight as streaks."] = True
    arrows: Annotated[bool, Flag(), "Draw the mean flow of mass as arrows."] = False
