"""`Fill` in a gas, whose registers have channels and frequencies to choose among."""

from __future__ import annotations

from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np
from numpy.typing import NDArray

from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import DIRECTION, Checked, Whole
from hopfloom.core.actions.fill import Fill
from hopfloom.core.edits import Edit
from hopfloom.core.grid import Grid, Nodes
from hopfloom.worlds.gas.channels import CHANNELS, FREQUENCIES, nearest_channels
from hopfloom.worlds.gas.planes import PLANES

if TYPE_CHECKING:
    from hopfloom.worlds.gas.world import Gas


@dataclass(frozen=True)
class FillOptions(Checked):
    channel: Annotated[int | None, Whole(0, len(CHANNELS) - 1), "The one channel to set; by default all."] = None
    swirl: Annotated[
        tuple[float, ...] | None, DIRECTION, "An axis: sets only the channel that best leads round it, right-handed."
    ] = None
    frequency: Annotated[int | None, Whole(1, FREQUENCIES), "The one frequency of photons to set."] = None


def options_of(gas: Gas, fill: Fill) -> FillOptions:
    registers = fill.registers(gas)
    options = FillOptions(**{name: value for name, value in fill.values.items() if name not in registers})
    channel, swirl, frequency = options.channel, options.swirl, options.frequency
    if channel is not None and swirl is not None:
        raise HopfloomError("channel and swirl both choose the channel; give one of them")
    if (channel is not None or swirl is not None) and not any(PLANES[name].ndim for name in registers):
        raise HopfloomError("channel and swirl need one of a gas's moving, parked, photons and delayed")
    if frequency and "photons" not in registers:
        raise HopfloomError("frequency is that of a gas's photons, so it needs photons")
    return options


def filled(gas: Gas, fill: Fill, nodes: Nodes, rng: np.random.Generator) -> Edit:
    channel, swirl, frequency = astuple(options_of(gas, fill))
    numbers, rows = [], []
    for name in fill.registers(gas):
        planes = PLANES[name][:, frequency - 1] if name == "photons" and frequency else PLANES[name]
        planes = planes[channel] if planes.ndim and channel is not None else planes
        values = fill.drawn(gas, name, nodes, rng, planes.shape)
        values = np.broadcast_to(np.asarray(values, np.uint8), (*planes.shape, len(nodes)))
        if planes.ndim and swirl is not None:
            chosen = _swirling(gas.grid, fill, swirl, nodes).reshape(len(CHANNELS), *[1] * (planes.ndim - 1), -1)
            values = np.where(chosen, values, gas.read_planes(planes, nodes))
        numbers.append(planes.ravel())
        rows.append(values.reshape(planes.size, len(nodes)))
    return gas.patch_planes(nodes, np.concatenate(numbers), np.concatenate(rows))


def _swirling(grid: Grid, fill: Fill, swirl: tuple[float, ...], nodes: Nodes) -> NDArray[np.bool_]:
    """Shape (18, n): whether each channel is the one that leads round the axis. A site on the axis has none."""
    offsets, axis = grid.points(nodes) - fill.middle(grid), grid.vector("swirl", swirl)
    if grid.boundary == "periodic":
        offsets -= np.floor(offsets / grid.extent + 0.5) * grid.extent
    tangents = np.cross(axis / abs(axis).max(), offsets)
    return (np.arange(len(CHANNELS))[:, None] == nearest_channels(tangents)) & (abs(tangents) > 1e-9).any(axis=1)
