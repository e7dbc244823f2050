"""How much of something each site of a gas holds, as a picture shows it."""

import numpy as np
from numpy.typing import NDArray

from hopfloom.core.grid import Nodes
from hopfloom.worlds.gas import planes
from hopfloom.worlds.gas.drawing.view import GasView
from hopfloom.worlds.gas.world import Gas

Amounts = NDArray[np.float32]


def solid_weights(gas: Gas) -> NDArray[np.int8]:
    """The weights that sum the mass that stays put. Resting quanta that collide count as fluid."""
    return planes.weights(rest=not gas.settings.rest_collides, parked=1, core=1)


def amounts(gas: Gas, view: GasView, weights: NDArray[np.int8], nodes: Nodes | None) -> Amounts:
    """Shape (k, n): sums of the registers, smoothed as the view asks."""
    if not view.smoothing:
        return gas.weighed(weights, nodes).astype(np.float32)
    from scipy.ndimage import gaussian_filter

    grid, sums = gas.grid, gas.weighed(weights).astype(np.float32)
    edges = "wrap" if grid.boundary == "periodic" else "mirror"
    # The share of the blur that falls on sites, from 1 when it is narrow to a half.
    taps = gaussian_filter(np.array([1.0, 0.0]), view.smoothing, mode="wrap", truncate=3)
    for row in sums:
        box = gaussian_filter(grid.spread(row), view.smoothing, mode=edges, truncate=3)
        for in_register, in_box in grid.staggers:
            row.reshape(grid.shape)[in_register] = box[in_box] * (2 / (1 + (taps[0] - taps[1]) ** 3))
    return sums if nodes is None else sums[:, nodes]
