"""The field as a world."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom._native import VACUUM_HEAT
from hopfloom.base import machine
from hopfloom.core.actions.fill import Fill
from hopfloom.core.edits import Edit
from hopfloom.core.grid import Grid, Nodes
from hopfloom.core.world import SEED
from hopfloom.knots.actions import Weave
from hopfloom.knots.strands import Topology
from hopfloom.laws.declarations import read_law
from hopfloom.laws.settings import LAW
from hopfloom.laws.world import LawWorld
from hopfloom.worlds.field.debris import Debris
from hopfloom.worlds.field.engine import FieldEngine, has_field_registers
from hopfloom.worlds.field.settings import DEADLOCK, FieldSettings
from hopfloom.worlds.field.steppers import REGISTERS
from hopfloom.worlds.field.strands import cut_strands, strands_along
from hopfloom.worlds.field.weaving import beaded_paths

HEAT_PER_QUANTUM = 18  # about what a strand settles at, so that new matter is visible at once


@dataclass(frozen=True)
class Ledger:
    """In quanta, `injected = present + thermalized + escaped` exactly. `unwound` counts nodes."""

    injected: int
    present: int
    thermalized: int
    escaped: int
    unwound: int


class Field(LawWorld[FieldEngine]):
    """An integer automaton in which quanta flow along their nodes' spins. It starts as vacuum.

    Args:
        lattice: "fcc12" (the 3D loom), "oct8" or "hex6".
        size: `(nx, ny)` or `(nx, ny, nz)`.
        boundary: "periodic" (the default in 2D), "open" (the default in 3D) or "wall".
        seed: The seed of `random()` in a `law` of your own.
        threads: By default one for each core. They change the speed, and never the result.
        history_mb: The memory that keyframes may take.
        **settings: Any of those below.

    Example:
        loom = hl.Field()
        loom.apply(hl.Weave("trefoil"))
    """

    kind, settings_type = "field", FieldSettings
    style, actions_module = "hopfloom.worlds.field.drawing.style:STYLE", "hopfloom.worlds.field.actions"
    has_strands, main_array, discrete_arrays = True, "heat", ("spin", "direction")
    can_weave, can_run = True, staticmethod(has_field_registers)

    def __init__(
        self,
        lattice: str = "fcc12",
        size: Sequence[int] | None = None,
        boundary: str | None = None,
        *,
        seed: int = 0,
        threads: int | None = None,
        history_mb: float = 256,
        **settings: Any,
    ) -> None:
        rules = FieldSettings.from_keys(settings, "setting")
        grid = Grid(lattice, size, boundary)
        super().__init__(FieldEngine(grid, rules, SEED.check("seed", seed), machine.thread_count(threads)), history_mb)

    @classmethod
    def register_names(cls, keys: Mapping[str, Any]) -> Iterable[str]:
        return REGISTERS if keys.get("law") is None else read_law(LAW.check("law", keys["law"])).registers

    @property
    def arguments(self) -> dict[str, Any]:
        box = {"lattice": self.grid.lattice, "size": self.grid.size, "boundary": self.grid.boundary}
        return box | ({"seed": seed} if (seed := self._engine.seed) else {})

    @property
    def settings(self) -> FieldSettings:
        return self._engine.settings

    @property
    def ledger(self) -> Ledger:
        reading = self._reading()
        return Ledger(**{name: reading[name] for name in Ledger.__annotations__})

    def accounts(self) -> dict[str, Any]:
        with self.lock:
            return super().accounts() | ({"law": tallies} if (tallies := self.tallies()) else {})

    def readout(self) -> dict[str, str | float]:
        """`phase alignment` is the length of the aimed quanta's mean direction: 1 in a beam, and 0 in a ring."""
        with self.lock:
            reading, by_port = self._reading(), self._engine.stepper.flow()
            of_the_law = super().readout()
        moving, momentum = int(by_port.sum()), by_port @ self.grid.directions[1 : len(by_port) + 1]
        return {
            "mean heat": VACUUM_HEAT + reading["excess_heat"] / self.grid.count,
            "peak heat": reading["peak_heat"],
            "live nodes": reading["live"],
            "moving share": moving / max(1, reading["present"]),
            "phase alignment": round(float(np.linalg.norm(momentum)) / max(1, moving), 9),
            **of_the_law,
        }

    def filled(self, fill: Fill, nodes: Nodes, rng: np.random.Generator) -> Edit:
        """For `Fill`: new quanta are laid warm, unless their heat is given."""
        values = {name: fill.drawn(self, name, nodes, rng) for name in fill.registers(self)}
        if "quanta" in values and "heat" not in values:
            values["heat"] = warm(values["quanta"])
        return self.patch(nodes, values)

    def flight(self, direction: tuple[float, ...], quanta: int) -> tuple[NDArray[np.int32], dict[str, ArrayLike]]:
        """For `Throw`."""
        spin = self.grid.nearest_spin(direction)
        return self.grid.ports[spin - 1], {"quanta": quanta, "spin": spin, "buffer": 0, "heat": warm(quanta)}

    def woven(self, weave: Weave) -> Edit:
        """For `Weave`."""
        taken = np.empty(0, np.int32)
        if not weave.overwrite:  # an empty node of a closed strand is part of it all the same
            taken = np.concatenate([self.occupied(), self.find_strands().nodes])
        nodes, spins, quanta, notes = beaded_paths(weave, self.grid, taken)
        edit = self.patch(nodes, {"quanta": quanta, "spin": spins, "buffer": 0, "heat": warm(quanta)})
        return edit.about(weave.name, **notes)

    def occupied(self) -> Nodes:
        """The nodes with quanta or a buffer, in order."""
        with self.lock:
            return self._engine.stepper.occupied()

    def find_strands(self) -> Topology:
        """For `topology`. A closed strand is a cycle of three or more aimed nodes that holds some quanta."""
        with self.lock:
            cycles, occupied = self._engine.stepper.trace(), self.occupied()
            on_cycles = np.concatenate([occupied[:0], *cycles])
            closed = strands_along(self.grid, on_cycles, self.read("spin", on_cycles), list(map(len, cycles)), True)
            return Topology(closed, partial(cut_strands, self.grid, occupied, self.read("spin", occupied), on_cycles))

    def tracker(self) -> Debris:
        """For `story`: follows the quanta, to find what cut each strand."""
        return Debris(self)

    def exported(self, nodes: Nodes | None) -> dict[str, NDArray[Any]]:
        arrays = super().exported(nodes)
        return {**arrays, "direction": self.grid.directions.astype(np.float32).take(arrays["spin"], axis=0)}

    def _reading(self) -> dict[str, int]:
        with self.lock:
            return self._engine.counts()

    def _series(self, readings: NDArray[np.void]) -> dict[str, NDArray[Any]]:
        counts = {name: readings[name].copy() for name in (*Ledger.__annotations__, "live", "peak_heat")}
        return {
            **counts,
            "mean_heat": VACUUM_HEAT + readings["excess_heat"] / self.grid.count,
            **super()._series(readings),
        }


def warm(quanta: NDArray[Any] | int) -> NDArray[np.uint16]:
    """The heat with which actions lay matter."""
    return np.maximum(VACUUM_HEAT, HEAT_PER_QUANTUM * np.asarray(quanta, np.uint16))


def matter(quanta: NDArray[Any] | int, spin: NDArray[Any] | int) -> dict[str, Any]:
    """Every register of newly laid nodes. Deadlocked ones are cold, or a low thermal limit would unwind them."""
    heat = warm(quanta * (quanta <= DEADLOCK))
    return {"quanta": quanta, "spin": spin, "buffer": 0, "tension": 0, "heat": heat}
