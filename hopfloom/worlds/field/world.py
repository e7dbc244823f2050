"""The field as a world."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom._native import DEADLOCK, VACUUM_HEAT
from hopfloom.base import machine
from hopfloom.core.actions.fill import Fill
from hopfloom.core.edits import Edit
from hopfloom.core.grid import Grid, Nodes
from hopfloom.core.world import World
from hopfloom.worlds.field.engine import READINGS, FieldEngine, FieldSettings

HEAT_PER_QUANTUM = 18  # about what a strand settles at, so that new matter is visible at once


@dataclass(frozen=True)
class Ledger:
    """In quanta, `injected = present + thermalized + escaped` exactly. `unwound` counts nodes."""

    injected: int
    present: int
    thermalized: int
    escaped: int
    unwound: int


class Field(World[FieldEngine]):
    """An integer automaton in which quanta flow along their nodes' spins. It starts as vacuum.

    Args:
        lattice: "fcc12" (the 3D loom), "oct8" or "hex6".
        size: `(nx, ny)` or `(nx, ny, nz)`.
        boundary: "periodic" (the default in 2D), "open" (the default in 3D) or "wall".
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

    def __init__(
        self,
        lattice: str = "fcc12",
        size: Sequence[int] | None = None,
        boundary: str | None = None,
        *,
        threads: int | None = None,
        history_mb: float = 256,
        **settings: Any,
    ) -> None:
        rules = FieldSettings.from_keys(settings, "setting")
        super().__init__(FieldEngine(Grid(lattice, size, boundary), rules, machine.thread_count(threads)), history_mb)

    @classmethod
    def register_names(cls, keys: Mapping[str, Any]) -> Iterable[str]:
        return FieldEngine.layout

    @property
    def arguments(self) -> dict[str, Any]:
        return {"lattice": self.grid.lattice, "size": self.grid.size, "boundary": self.grid.boundary}

    @property
    def ledger(self) -> Ledger:
        reading = self._reading()
        return Ledger(**{name: reading[name] for name in Ledger.__annotations__})

    def readout(self) -> dict[str, str | float]:
        """`phase alignment` is the length of the aimed quanta's mean direction: 1 in a beam, and 0 in a ring."""
        with self.lock:
            reading, by_port = self._reading(), self._engine.native.flow()
        moving, momentum = int(by_port.sum()), by_port @ self.grid.directions[1 : len(by_port) + 1]
        return {
            "mean heat": VACUUM_HEAT + reading["excess_heat"] / self.grid.count,
            "peak heat": reading["peak_heat"],
            "live nodes": reading["live"],
            "moving share": moving / max(1, reading["present"]),
            "phase alignment": round(float(np.linalg.norm(momentum)) / max(1, moving), 9),
        }

    def patch(self, nodes: Nodes | None, values: Mapping[str, ArrayLike]) -> Edit:
        """As for any world, but a constant is stored once, and not for each node."""
        shape = self.shape_of("quanta", nodes)
        arrays = {
            name: self.checked(name, given, () if np.isscalar(given) else shape) for name, given in values.items()
        }
        return Edit.of(arrays if nodes is None else {"nodes": nodes, **arrays})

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

    def occupied(self) -> Nodes:
        """The nodes with quanta or a buffer, in order."""
        with self.lock:
            return self._engine.native.occupied()

    def strand_paths(self) -> list[tuple[Nodes, NDArray[np.uint8]]]:
        """A strand is a closed path of three or more aimed nodes that holds some quanta."""
        with self.lock:
            return [(nodes, self.read("spin", nodes)) for nodes in self._engine.native.trace()]

    def exported(self, nodes: Nodes | None) -> dict[str, NDArray[Any]]:
        arrays = super().exported(nodes)
        return {**arrays, "direction": self.grid.directions.astype(np.float32).take(arrays["spin"], axis=0)}

    def _reading(self) -> dict[str, int]:
        with self.lock:
            return dict(zip(READINGS, np.frombuffer(self._engine.reading(), np.int64).tolist(), strict=True))

    def _series(self, readings: NDArray[np.void]) -> dict[str, NDArray[Any]]:
        counts = {name: readings[name].copy() for name in (*Ledger.__annotations__, "live", "peak_heat")}
        return {**counts, "mean_heat": VACUUM_HEAT + readings["excess_heat"] / self.grid.count}


def warm(quanta: NDArray[Any] | int) -> NDArray[np.uint16]:
    """The heat with which actions lay matter."""
    return np.maximum(VACUUM_HEAT, HEAT_PER_QUANTUM * np.asarray(quanta, np.uint16))


def matter(quanta: NDArray[Any] | int, spin: NDArray[Any] | int) -> dict[str, Any]:
    """Every register of newly laid nodes. Deadlocked ones are cold, or a low thermal limit would unwind them."""
    heat = warm(quanta * (quanta <= DEADLOCK))
    return {"quanta": quanta, "spin": spin, "buffer": 0, "tension": 0, "heat": heat}
