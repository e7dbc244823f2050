"""How much of something each site of a gas holds, as a picture shows it."""

import numpy as np
from numpy.typing import NDArray

from hopfloom.render.gas.view import GasView
from hopfloom.worlds.gas import planes
from hopfloom.worlds.gas.world import Gas
from hopfloom.worlds.grid import Nodes

Amounts = NDArray[np.float32]


def solid_weights(gas: Gas) -> NDArray[np.int8]:
    """Of the mass that stays put. Resting quanta that collide are part of the fluid."""
    return planes.weights(rest=not gas.settings.rest_collides, parked=1, core=1)


def amounts(gas: Gas, view: GasView, weights: NDArray[np.int8], nodes: Nodes | None) -> Amounts:
    """Shape (k, n): sums of the registers, smoothed as the view asks."""
    if not view.smoothing:
        return gas.weighed(weights, nodes).astype(np.float32)
    from scipy.ndimage import gaussian_filter

    grid, sums = gas.grid, gas.weighed(weights)
    box, rows = np.zeros((len(sums), *grid.size[::-1]), np.float32), sums.reshape(-1, *grid.shape)
    staggers = [(np.s_[:, z::2, y::2], np.s_[:, z::2, y::2, (y + z) % 2 :: 2]) for z in (0, 1) for y in (0, 1)]
    for in_rows, in_box in staggers:
        box[in_box] = rows[in_rows]
    edges = "wrap" if grid.boundary == "periodic" else "mirror"
    box = gaussian_filter(box, view.smoothing, mode=edges, truncate=3, axes=(1, 2, 3))
    # The share of the blur that falls on sites, from 1 when it is narrow to a half.
    taps = gaussian_filter(np.array([1.0, 0.0]), view.smoothing, mode="wrap", truncate=3)
    smooth = np.empty(rows.shape, np.float32)
    for in_rows, in_box in staggers:
        smooth[in_rows] = box[in_box] * (2 / (1 + (taps[0] - taps[1]) ** 3))
    return smooth.reshape(len(sums), -1)[:, np.s_[:] if nodes is None else nodes]
