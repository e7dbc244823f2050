"""Crystals, strings and bodies as marks: which show, in what colour, and as the flat look paints them in cells."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfloom._native import FULL_MASS
from hopfloom.worlds.pulse.cells import DITHER
from hopfloom.worlds.pulse.drawing.light import Light, hsl, light, mix
from hopfloom.worlds.pulse.matter import cells_of
from hopfloom.worlds.pulse.source_rings import Records
from hopfloom.worlds.pulse.world import Pulse

STRING_COLOUR = (255, 214, 140)
DUST, STAR, GIANT = light((120, 120, 130)), light((170, 200, 255)), light((255, 170, 70))
MOST_CRYSTALS = 120


def deepest_crystals(pulse: Pulse) -> Records:
    crystals = pulse.crystals
    # Ties go by a hash of the place, or all would be taken from the first rows.
    scatter = (crystals["x"] * DITHER[0] + crystals["y"] * DITHER[1]) % 1
    return crystals.take(np.argsort(scatter - crystals["depth"])[:MOST_CRYSTALS])


def crystal_colours(depths: NDArray[Any]) -> Light:
    return hsl(0.3 + 0.1 * depths, 0.9, 0.62)


def painted_in(pulse: Pulse, picture: Light) -> Light:
    side, cells = pulse.side, picture.reshape(3, -1)
    strings, along = pulse.strings[:, None], np.linspace(0, 1, side)
    x, y = (np.rint(strings[axis] + along * strings[f"d{axis}"]).astype(np.intp) % side for axis in "xy")
    tied = np.unique(y * side + x)
    cells[:, tied] = mix(cells[:, tied], light(STRING_COLOUR)[:, 0], 0.5)
    for group in (pulse.bodies, pulse.wells):
        places, mass = cells_of(group, side), group["mass"]
        cells[:, places] = DUST[:, 0]
        cells[:, places[mass > FULL_MASS]] = STAR[:, 0]
        rows, columns = np.divmod(places[mass > 3 * FULL_MASS, None], side)
        picture[:, (rows + np.array([0, 0, 1, 1])) % side, (columns + np.array([0, 1, 0, 1])) % side] = GIANT
    crystals = deepest_crystals(pulse)
    picture[:, crystals["y"], crystals["x"]] = crystal_colours(crystals["depth"])[:, 0]
    return picture
