"""The channels that quanta move along, and how a gas in equilibrium shares its quanta among them."""

import numpy as np
from numpy.typing import NDArray

from hopfloom import _native
from hopfloom.base.errors import HopfloomError

CHANNELS = _native.gas_velocities()  # shape (18, 3): the hop of each
CHANNELS.flags.writeable = False
FREQUENCIES = 4
_DIRECTIONS = CHANNELS / np.linalg.norm(CHANNELS, axis=1, keepdims=True)
_WITH_REST = np.vstack([CHANNELS, [0, 0, 0]])
_WEIGHTS = np.append(np.where(abs(CHANNELS).max(axis=1) == 1, 8, 1), 60)  # those of the collisions


def nearest_channels(directions: NDArray[np.float64]) -> NDArray[np.intp]:
    """The channel that is nearest to each row of vectors. A tie goes to the lowest."""
    return np.einsum("nk,ck->nc", directions, _DIRECTIONS).round(9).argmax(axis=1)


def channel_towards(direction: NDArray[np.float64]) -> int:
    return int(nearest_channels(direction[None] / abs(direction).max())[0])


def sound_speed(rest_collides: bool) -> float:
    """The speed of sound in theory: the root of the mean square velocity along an axis."""
    count = len(CHANNELS) + rest_collides
    return float(np.sqrt(np.average(_WITH_REST[:count, 0] ** 2, weights=_WEIGHTS[:count])))


def equilibrium(velocities: NDArray[np.float64], rest_collides: bool) -> NDArray[np.float64]:
    """Shape (n, 19): the shares of the channels, and then of rest, whose mean velocity is that of each row.

    They go as weight × exp(hop · pull). A slow flow has pull = velocity / sound², and Newton's method does the rest.
    """
    weights = np.append(_WEIGHTS[:-1], _WEIGHTS[-1] * rest_collides)
    if (abs(velocities).sum(axis=1) >= 2).any():
        raise HopfloomError("no gas flows that fast: the sizes of a velocity's three parts must sum to under 2")
    pull = np.zeros_like(velocities)
    for _ in range(100):
        exponents = pull @ _WITH_REST.T
        shares = weights * np.exp(exponents - exponents.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        mean = shares @ _WITH_REST
        if abs(mean - velocities).max() < 1e-7:
            break
        spread = np.einsum("nc,ci,cj->nij", shares, _WITH_REST, _WITH_REST) - mean[:, :, None] * mean[:, None]
        step = np.linalg.solve(spread + 1e-12 * np.eye(3), (velocities - mean)[..., None])[..., 0]
        pull += step / np.maximum(1, np.linalg.norm(step, axis=1, keepdims=True))
    return shares
