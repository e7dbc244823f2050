"""The field: one integer law on three lattices. docs/field.md states it, and native/field/law.hpp runs it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom import _native
from hopfloom._native import BURST, DEADLOCK, VACUUM_HEAT
from hopfloom.errors import HopfloomError, refusal
from hopfloom.parameters import Checked, Flag, Whole
from hopfloom.worlds import machine
from hopfloom.worlds.edits import Edit
from hopfloom.worlds.engine import Register, State
from hopfloom.worlds.grid import Grid, Nodes
from hopfloom.worlds.world import World

BYTES_PER_NODE = 48  # the engine's 6 to 16, and the copies that reading and editing make
NODES_A_BATCH, SPARSE_BATCH = 12_800_000, 16
HEAT_PER_QUANTUM = 18  # about what a strand settles at, so that new matter is visible at once


@dataclass(frozen=True)
class FieldSettings(Checked):
    dissipation: Annotated[int, Whole(0, 255), "How fast heat is lost."] = 15
    thermal_limit: Annotated[int, Whole(0, 65_535), "The heat above which matter unwinds."] = 20_000
    tension: Annotated[bool, Flag(), "Whether deadlocked matter shears quanta off the flows near it."] = False
    redshift: Annotated[int, Whole(0, 32), "The share of moving quanta lost on each hop, in 256ths."] = 0


@dataclass(frozen=True)
class Ledger:
    """In quanta, `injected = present + thermalized + escaped` exactly. `unwound` counts nodes."""

    injected: int
    present: int
    thermalized: int
    escaped: int
    unwound: int


class FieldSnapshot(NamedTuple):
    nodes: _native.FieldSnapshot
    settings: FieldSettings
    reading: NDArray[np.int64]

    @property
    def nbytes(self) -> int:
        return self.nodes.nbytes


# `injected`, then the native tally. The first four are running totals.
READINGS = ("injected", "thermalized", "escaped", "unwound", "present", "live", "excess_heat", "peak_heat")
_TOTALS = 4


class FieldEngine:
    law, keyframe_interval = 1, 128
    laws: tuple[int, ...] = (1,)
    layout: Mapping[str, Register] = MappingProxyType(
        {**dict.fromkeys(("quanta", "spin", "buffer", "tension"), Register(np.uint8)), "heat": Register(np.uint16)}
    )
    reading_type = np.dtype([(name, np.int64) for name in READINGS])

    def __init__(self, grid: Grid, settings: FieldSettings, threads: int) -> None:
        # Rows are padded by up to three nodes, which counts in a narrow box.
        machine.require_memory(BYTES_PER_NODE * grid.count // grid.shape[-1] * (grid.shape[-1] + 3), f"{grid}")
        self.grid, self.settings, self.threads = grid, settings, threads
        self.native = _native.FieldEngine(grid.native, machine.instruction_set(), threads)
        self._reading = np.append(0, self.native.census())

    @property
    def batch(self) -> int:
        """A sparse box ticks quickly whatever its size. It may fill up, but not by much in a few ticks."""
        if (surely := NODES_A_BATCH // self.grid.count) >= SPARSE_BATCH:
            return surely
        return max(1, surely, min(SPARSE_BATCH, NODES_A_BATCH // (1 + 512 * self.native.live_tiles())))

    def advance(self, tick: int, count: int) -> bytes:
        rules = self.settings
        rows = np.zeros((count, len(READINGS)), np.int64)
        rows[:, 1:] = self.native.advance(
            tick, count, rules.dissipation, rules.thermal_limit, rules.redshift, rules.tension
        )
        rows[:, :_TOTALS] = rows[:, :_TOTALS].cumsum(axis=0) + self._reading[:_TOTALS]
        self._reading = rows[-1]
        return rows.tobytes()

    def reading(self) -> bytes:
        return self._reading.tobytes()

    def read(self, register: str, nodes: Nodes | None) -> NDArray[Any]:
        return self.native.read(register, nodes)

    def check(self, register: str, values: NDArray[Any]) -> None:
        degree = len(self.grid.ports)
        if register == "spin" and (wrong := values[(values > degree) & (values != BURST)]).size:
            wanted = f"0 (inert), a port of {self.grid.lattice} from 1 to {degree}, or {BURST} (bursting)"
            raise refusal("spin", wanted, wrong[0].item())

    def write(self, edit: Edit) -> None:
        if edit.settings:
            self.settings = self.settings.replace(dict(edit.settings))
        arrays = edit.arrays
        nodes, spilt = arrays.pop("nodes", None), sum(arrays.pop("thermalized", ()))
        for register, values in arrays.items():
            self.native.write(register, nodes, values)
        injected, thermalized, escaped, unwound, present = self._reading[: _TOTALS + 1].tolist()
        census = self.native.census()[0, _TOTALS - 1 :].tolist()
        injected += census[0] - present + spilt
        self._reading = np.array([injected, thermalized + spilt, escaped, unwound, *census], np.int64)

    def state(self) -> State:
        return {name: self.read(name, None).reshape(self.grid.shape) for name in self.layout}

    def load(self, state: State, settings: FieldSettings, reading: bytes) -> None:
        wanted = {name: (self.grid.shape, np.dtype(register.dtype)) for name, register in self.layout.items()}
        if {name: (values.shape, values.dtype) for name, values in state.items()} != wanted:
            raise HopfloomError(f"these are not the registers of {self.grid}")
        self.check("spin", state["spin"])
        for name, values in state.items():
            self.native.write(name, None, values.ravel())
        self.settings, self._reading = settings, np.frombuffer(reading, np.int64)

    def snapshot(self) -> FieldSnapshot:
        return FieldSnapshot(self.native.snapshot(), self.settings, self._reading.copy())

    def restore(self, snapshot: FieldSnapshot) -> None:
        self.native.restore(snapshot.nodes)
        self.settings, self._reading = snapshot.settings, snapshot.reading

    def sibling(self) -> Self:
        return type(self)(self.grid, self.settings, self.threads)

    def clock(self, tick: int) -> int:
        return tick % 256


class Field(World[FieldEngine]):
    """An integer automaton on `fcc12` (the 3D loom), `oct8` or `hex6`. It starts as vacuum.

    `size` is `(nx, ny[, nz])`, and `boundary` is "periodic" (the default in 2D), "open" (in 3D) or "wall".
    `settings` are those of `FieldSettings`. `threads` changes the speed and never the result.
    """

    kind, settings_type = "field", FieldSettings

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
        """A constant is stored once, and not for each node."""
        shape = self.shape_of("quanta", nodes)
        arrays = {
            name: self.checked(name, given, () if np.isscalar(given) else shape) for name, given in values.items()
        }
        return Edit.of(arrays if nodes is None else {"nodes": nodes, **arrays})

    def occupied(self) -> Nodes:
        """The nodes with quanta or a buffer, in order."""
        with self.lock:
            return self._engine.native.occupied()

    def cycles(self) -> list[Nodes]:
        """The closed paths of three or more aimed nodes that hold some quanta. `hl.topology` makes strands of them."""
        with self.lock:
            return self._engine.native.trace()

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
