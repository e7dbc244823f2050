"""`Fill`, which sets the registers in a region of any world."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

import numpy as np

from hopfloom.base.errors import HopfloomError, refusal, unknown
from hopfloom.base.parameters import Parameter, Real, Table, Whole
from hopfloom.core.actions.region import Region
from hopfloom.core.edits import LABELS, TIMING, Edit
from hopfloom.core.grid import Nodes
from hopfloom.core.world import MAX_TICK, World


def pulse_share(tick: int, period: int | None, swing: float) -> float:
    """The share of its peak amount that a pulsing feed lays at this tick."""
    return 1 - swing * ((1 - math.cos(math.tau * (tick % period) / period)) / 2) if period else 1


@dataclass(frozen=True, init=False)
class Fill(Region):
    """Sets registers in a region, as in `Fill("ball", radius=4, quanta=60, spin=(1, 12))`.

    Each register takes a constant, a pair (lowest, highest) for noise, or an array that broadcasts to the whole
    register. Those that are not given stay as they are, except that a field's new quanta are laid warm. In a gas,
    `channel` or `swirl` chooses one channel, and `frequency` one frequency of photons.
    """

    open_ended = True

    _: KW_ONLY
    chance: Annotated[float, Real(0, 1), "The chance that each node of the region is set."] = 1.0
    seed: Annotated[int, Whole(0, 2**63 - 1), "The seed of the noise and the chance."] = 0
    period: Annotated[int | None, Whole(2, MAX_TICK), "Ticks in one pulse of the quanta, for a repeated fill."] = None
    swing: Annotated[float, Real(0, 1), "The share of the quanta by which a pulse falls from its peak."] = 0.8
    values: Annotated[Any, Table(), "The registers by name, for one that has the name of another parameter."] = None

    def __init__(self, region: str = "box", **keys: Any) -> None:
        own = {name: keys.pop(name, default) for name, *_, default in self.parameters()}
        given = Table().check("values", {} if own["values"] is None else own["values"]) | keys
        vars(self).update(own, region=region, values={k: _frozen(v) for k, v in given.items() if v is not None})
        self.__post_init__()

    def plain(self) -> dict[str, Any]:
        keys = super().plain()
        if not self.values.keys() & {*vars(self), *LABELS, *TIMING}:
            keys |= keys.pop("values")
        return keys

    def option(self, name: str) -> tuple[Parameter, Any]:
        if name in vars(self):
            return super().option(name)
        return Parameter(name, Real(-1e9, 1e9), f"The {name} of each node.", None), self.values.get(name)

    def check(self, world: World[Any]) -> None:
        known = [*world.registers, *world.fill_options]
        for name in self.values.keys() - known:
            raise HopfloomError(f"this {world.kind} has no {name} to fill; {unknown('register', name, known)}")
        if not (registers := self.registers(world)):
            raise HopfloomError(f"a fill needs a value for at least one of {', '.join(world.registers)}")
        for name, value in registers.items():
            if isinstance(value, tuple) and len(value) != 2:
                raise refusal(f"the noise range of {name}", "a list of 2 numbers", value)
            if not isinstance(value, np.ndarray):
                low, high = world.checked(name, value, (2,)).tolist()
                if low > high:
                    raise HopfloomError(f"the noise range of {name} runs backwards; write [{high}, {low}]")
        if self.period and not any(world.layout[name].amount for name in registers):
            amounts = [name for name in world.registers if world.layout[name].amount]
            raise HopfloomError(
                f"period pulses the quanta, so it needs {' or '.join(amounts) or 'a world that has some'}"
            )
        world.check_fill(self)

    def registers(self, world: World[Any]) -> dict[str, Any]:
        """The given registers, in the world's order, which is that in which their noise is drawn."""
        return {name: self.values[name] for name in world.registers if name in self.values}

    def resolve(self, world: World[Any]) -> Edit:
        nodes, rng = self.nodes(world.grid), np.random.default_rng(self.seed)
        if self.chance < 1:
            nodes = nodes[rng.random(len(nodes), np.float32) < self.chance]
        return world.filled(self, nodes, rng)

    def drawn(self, world: World[Any], name: str, nodes: Nodes, rng: np.random.Generator, before: Any = None) -> Any:
        """A register's new values at `nodes`. `before` replaces its leading axes, where only a part of it is set."""
        value, register = self.values[name], world.layout[name]
        before, whole = register.before if before is None else before, issubclass(register.dtype, np.integer)
        if isinstance(value, tuple):
            (low, high), shape = (np.asarray(end).item() for end in value), (*before, len(nodes), *register.after)
            value = rng.integers(low, high + 1, shape, np.int32) if whole else rng.uniform(low, high, shape)
        elif isinstance(value, np.ndarray):
            everywhere = world.checked(name, value, (*before, *world.grid.shape, *register.after))
            value = everywhere.reshape(*before, -1, *register.after).take(nodes, axis=len(before))
        if self.period and register.amount:
            value = value * pulse_share(world.tick, self.period, self.swing)
            return np.rint(value) if whole else value
        return value


def _frozen(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray) else tuple(value) if isinstance(value, list) else value
