"""`Pour`, which lays gas in equilibrium."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import Direction, Real, Several, Whole
from hopfloom.core.actions.region import Region
from hopfloom.core.edits import Edit
from hopfloom.core.grid import Grid, Nodes
from hopfloom.worlds.gas.channels import equilibrium
from hopfloom.worlds.gas.planes import PLANES
from hopfloom.worlds.gas.world import Gas

VELOCITY = Several(Real(-2, 2), 3)
WAVE_STEPS = 4096  # values of the sine either side of zero, for each of which the shares are worked out once


@dataclass(frozen=True)
class Pour(Region):
    """Lays gas in equilibrium, rounded at random. It replaces `moving`, and with `rest_collides` also `rest`."""

    worlds = ("gas",)

    _: KW_ONLY
    density: Annotated[float, Real(0, 600), "The mean quanta on a site."] = 16
    velocity: Annotated[tuple[float, ...], VELOCITY, "The mean velocity. Sound travels at about 0.8."] = (0, 0, 0)
    waves: Annotated[
        tuple[int, ...] | None, Direction(Whole(-1000, 1000), 3), "A sine's periods across the world, along each axis."
    ] = None
    ripple: Annotated[float, Real(-1, 1), "The share by which the density follows that sine."] = 0
    sway: Annotated[tuple[float, ...], VELOCITY, "The velocity that is added at the sine's crests."] = (0, 0, 0)
    seed: Annotated[int, Whole(0, 2**63 - 1), "The seed of the rounding."] = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.ripple != 0 or any(self.sway)) and self.waves is None:
            raise HopfloomError("ripple and sway follow a sine, so they need waves, such as [1, 0, 0]")

    def resolve(self, world: Gas) -> Edit:
        nodes, with_rest = self.nodes(world.grid), world.settings.rest_collides
        sines, which = self._sines(world.grid, nodes)
        shares = equilibrium(self.velocity + np.outer(sines, self.sway), with_rest)
        planes = np.append(PLANES["moving"], PLANES["rest"]) if with_rest else PLANES["moving"]
        means = self.density * (1 + self.ripple * sines) * shares.T[: len(planes)]
        if means.max() > 255:
            raise HopfloomError(
                f"this gas needs {means.max():.0f} quanta on one channel, which holds 255; "
                f"use a density of at most {int(self.density * 255 / means.max())}, or a lower velocity"
            )
        random, values = np.random.default_rng(self.seed), np.empty((len(planes), len(nodes)), np.uint8)
        for row, mean in zip(values, means, strict=True):
            row[:] = mean[which] + random.random(len(nodes))
        return world.patch_planes(nodes, planes, values)

    def _sines(self, grid: Grid, nodes: Nodes) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """The values that the sine takes, and which of them each node has."""
        if self.waves is None:
            return np.zeros(1), np.zeros(1, np.intp)
        turns = np.einsum("nk,k->n", grid.sites(nodes), self.waves / grid.extent)
        steps, which = np.unique(np.rint(WAVE_STEPS * np.sin(2 * np.pi * turns)), return_inverse=True)
        return steps / WAVE_STEPS, which
