"""Where the registers lie among the engine's 186 planes, and the sums of them that people want."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom.worlds.gas.channels import CHANNELS, FREQUENCIES

COUNT = 186
_BLOCKS = np.arange(180, dtype=np.int16).reshape(10, len(CHANNELS))  # as in native/gas/kernel.hpp
_SCALARS = dict(zip(("rest", "excitation", "transit", "cadence", "core", "phase"), range(180, COUNT), strict=True))

# The plane of each entry of a register's leading axes.
PLANES: Mapping[str, NDArray[np.int16]] = {
    "moving": _BLOCKS[0],
    "parked": _BLOCKS[5],
    "photons": _BLOCKS[1:5].T,
    "delayed": _BLOCKS[6:].T,
    **{name: np.array(plane, np.int16) for name, plane in _SCALARS.items()},
}
ENERGIES = np.arange(1, FREQUENCIES + 1)  # of a photon, along the last leading axis of `photons`


def weights(**registers: ArrayLike) -> NDArray[np.int8]:
    """A weight for each plane. Each register's broadcasts over its leading axes, and the other registers get 0."""
    row = np.zeros(COUNT, np.int8)
    for name, weight in registers.items():
        row[PLANES[name]] = weight
    return row


MASS = weights(moving=1, rest=1, parked=1, delayed=1, core=1)
FLYING = weights(moving=1, delayed=1)
LIGHT, PHOTONS = weights(photons=ENERGIES), weights(photons=1)
FLUX = np.array([weights(moving=v, delayed=v[:, None]) for v in CHANNELS.T])
MOMENTUM = FLUX + np.array([weights(parked=v, photons=np.outer(v, ENERGIES)) for v in CHANNELS.T])
