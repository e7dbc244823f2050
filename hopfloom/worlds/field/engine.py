"""The field's settings and state, as `History` drives them. native/field/law.hpp runs the law."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hopfloom import _native
from hopfloom._native import BURST, VACUUM_HEAT
from hopfloom.base import machine
from hopfloom.base.errors import HopfloomError, refusal
from hopfloom.base.parameters import Checked, Flag, Whole
from hopfloom.core.edits import Edit
from hopfloom.core.engine import Register, State
from hopfloom.core.grid import Grid, Nodes

BYTES_PER_NODE = 48  # the engine's 6 to 16, and the copies that reading and editing make
NODES_A_BATCH, SPARSE_BATCH = 12_800_000, 16


@dataclass(frozen=True)
class FieldSettings(Checked):
    dissipation: Annotated[int, Whole(0, 255), "How fast heat is lost."] = 15
    thermal_limit: Annotated[int, Whole(0, 65_535), "The heat above which matter unwinds."] = 20_000
    tension: Annotated[bool, Flag(), "Whether deadlocked matter shears quanta off the flows near it."] = False
    redshift: Annotated[int, Whole(0, 32), "The share of moving quanta lost on each hop, in 256ths."] = 0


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
        {
            "quanta": Register(np.uint8, amount=True),
            **dict.fromkeys(("spin", "buffer", "tension"), Register(np.uint8)),
            "heat": Register(np.uint16, vacuum=VACUUM_HEAT),
        }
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
        """A sparse box ticks quickly whatever its size, and it cannot fill up much within a few ticks."""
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
