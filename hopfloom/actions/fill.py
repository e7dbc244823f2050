from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from hopfloom.actions.feeds import pulse_share
from hopfloom.actions.region import Region
from hopfloom.errors import HopfloomError
from hopfloom.parameters import DIRECTION, Kind, Real, Several, Whole
from hopfloom.worlds.edits import Edit
from hopfloom.worlds.field import Field, warm
from hopfloom.worlds.gas.channels import CHANNELS, FREQUENCIES, nearest_channels
from hopfloom.worlds.gas.planes import PLANES
from hopfloom.worlds.gas.world import Gas
from hopfloom.worlds.grid import Grid, Nodes
from hopfloom.worlds.world import MAX_TICK

Value = int | tuple[int, int] | NDArray[Any] | None
PULSED = {"quanta", "moving", "parked", "photons", "delayed", "rest", "core"}


class Values(Kind):
    """A constant, a pair (lowest, highest) for noise, or an array that broadcasts to the whole register."""

    def __init__(self, high: int) -> None:
        self.each = Whole(0, high)

    def check(self, name: str, value: Any) -> Value:
        if isinstance(value, np.ndarray):
            return value.copy()
        if not isinstance(value, tuple | list):
            return self.each.check(name, value)
        low, high = Several(self.each, 2).check(f"the noise range of {name}", value)
        if low > high:
            raise HopfloomError(f"the noise range of {name} runs backwards; write [{high}, {low}]")
        return low, high


@dataclass(frozen=True)
class Fill(Region):
    """Sets registers in a region. Those not given stay as they are, except that a field's new quanta are laid warm."""

    worlds = ("field", "gas")

    _: KW_ONLY
    quanta: Annotated[Value, Values(255), "A constant, [lowest, highest] for noise, or an array."] = None
    spin: Annotated[Value, Values(15), "As for quanta: 0 is inert, and ports count from 1."] = None
    buffer: Annotated[Value, Values(255), "As for quanta."] = None
    tension: Annotated[Value, Values(255), "As for quanta."] = None
    heat: Annotated[Value, Values(65_535), "As for quanta; by default 18 for each new quantum."] = None

    moving: Annotated[Value, Values(255), "In a gas: quanta that hop, on each channel."] = None
    parked: Annotated[Value, Values(255), "In a gas: quanta at rest that remember a channel, on each."] = None
    photons: Annotated[Value, Values(255), "In a gas: photons on each channel, of each frequency."] = None
    delayed: Annotated[Value, Values(255), "In a gas: quanta that wait, on each channel and stage."] = None
    rest: Annotated[Value, Values(255), "In a gas: quanta at rest."] = None
    excitation: Annotated[Value, Values(255), "In a gas: energy bound at the site."] = None
    transit: Annotated[Value, Values(255), "In a gas: ticks with moving mass."] = None
    cadence: Annotated[Value, Values(255), "In a gas: how long the site has been lit."] = None
    core: Annotated[Value, Values(255), "In a gas: quanta in the core."] = None
    phase: Annotated[Value, Values(3), "In a gas: the offset of the site's four-tick clock."] = None
    channel: Annotated[int | None, Whole(0, len(CHANNELS) - 1), "The one channel to set; by default all."] = None
    swirl: Annotated[
        tuple[float, ...] | None, DIRECTION, "An axis: sets only the channel that best leads round it, right-handed."
    ] = None
    frequency: Annotated[int | None, Whole(1, FREQUENCIES), "The one frequency of photons to set."] = None

    chance: Annotated[float, Real(0, 1), "The chance that each node of the region is set."] = 1.0
    seed: Annotated[int, Whole(0, 2**63 - 1), "The seed of the noise and the chance."] = 0
    period: Annotated[int | None, Whole(2, MAX_TICK), "Ticks in one pulse of the quanta, for a repeated fill."] = None
    swing: Annotated[float, Real(0, 1), "The share of the quanta by which a pulse falls from its peak."] = 0.8

    def __post_init__(self) -> None:
        super().__post_init__()
        given = self._given().keys()
        if self.period and not given & PULSED:
            raise HopfloomError("period pulses the quanta, so it needs quanta, or in a gas some mass or photons")
        if self.channel is not None and self.swirl is not None:
            raise HopfloomError("channel and swirl both choose the channel; give one of them")
        if (self.channel is not None or self.swirl is not None) and not any(
            PLANES[name].ndim for name in given & PLANES.keys()
        ):
            raise HopfloomError("channel and swirl need one of a gas's moving, parked, photons and delayed")
        if self.frequency and "photons" not in given:
            raise HopfloomError("frequency is that of a gas's photons, so it needs photons")

    def _given(self) -> dict[str, Value]:
        registers = (name for name, kind, *_ in self.parameters() if isinstance(kind, Values))
        return {name: value for name in registers if (value := getattr(self, name)) is not None}

    def resolve(self, world: Field | Gas) -> Edit:
        given, registers = self._given(), ", ".join(world.registers)
        if not given:
            raise HopfloomError(f"a fill needs a value for at least one of {registers}")
        if strangers := sorted(given.keys() - world.registers):
            raise HopfloomError(f"a {world.kind} has no {strangers[0]} to fill; its registers are {registers}")
        nodes, random = self.nodes(world.grid), np.random.default_rng(self.seed)
        if self.chance < 1:
            nodes = nodes[random.random(len(nodes), np.float32) < self.chance]
        if isinstance(world, Gas):
            return self._in_a_gas(world, nodes, random)

        values = {name: self._values(world, name, (), nodes, random) for name in given}
        if "quanta" in values and "heat" not in values:
            values["heat"] = warm(values["quanta"])
        return world.patch(nodes, values)

    def _in_a_gas(self, gas: Gas, nodes: Nodes, random: np.random.Generator) -> Edit:
        numbers, rows = [], []
        for name in self._given():
            planes = PLANES[name][:, self.frequency - 1] if name == "photons" and self.frequency else PLANES[name]
            planes = planes[self.channel] if planes.ndim and self.channel is not None else planes
            values = self._values(gas, name, planes.shape, nodes, random)
            values = np.broadcast_to(np.asarray(values, np.uint8), (*planes.shape, len(nodes)))
            if planes.ndim and self.swirl is not None:
                chosen = self._swirling(gas.grid, nodes).reshape(len(CHANNELS), *[1] * (planes.ndim - 1), len(nodes))
                values = np.where(chosen, values, gas.read_planes(planes, nodes))
            numbers.append(planes.ravel())
            rows.append(values.reshape(planes.size, len(nodes)))
        return gas.patch_planes(nodes, np.concatenate(numbers), np.concatenate(rows))

    def _swirling(self, grid: Grid, nodes: Nodes) -> NDArray[np.bool_]:
        """Shape (18, n). A site on the axis has no such channel."""
        offsets, axis = grid.points(nodes) - self.middle(grid), grid.vector("swirl", self.swirl or ())
        if grid.boundary == "periodic":
            offsets -= np.floor(offsets / grid.extent + 0.5) * grid.extent
        tangents = np.cross(axis / abs(axis).max(), offsets)
        return (np.arange(len(CHANNELS))[:, None] == nearest_channels(tangents)) & (abs(tangents) > 1e-9).any(axis=1)

    def _values(
        self, world: Field | Gas, name: str, before: tuple[int, ...], nodes: Nodes, random: np.random.Generator
    ) -> Any:
        """They broadcast to the leading axes `before`, and then the nodes."""
        value = getattr(self, name)
        if isinstance(value, tuple):
            world.checked(name, value, (2,))
            value = random.integers(value[0], value[1] + 1, (*before, len(nodes)), np.int32)
        elif isinstance(value, np.ndarray):
            value = world.checked(name, value, (*before, *world.grid.shape)).reshape(*before, -1)[..., nodes]
        if self.period and name in PULSED:
            value = np.rint(value * pulse_share(world.tick, self.period, self.swing))
        return value
