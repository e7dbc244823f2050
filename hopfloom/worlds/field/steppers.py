"""The two ways to step a field: the tuned kernel of native/field/law.hpp, and a law's text."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfloom import _native
from hopfloom._native import BURST, VACUUM_HEAT
from hopfloom.base import machine
from hopfloom.core.engine import Register
from hopfloom.core.grid import Grid, Nodes
from hopfloom.laws.arithmetic import Arithmetic
from hopfloom.laws.graph import Value
from hopfloom.laws.runner import Runner

BYTES_PER_NODE = 48  # the kernel's 6 to 16, and the copies that reading and editing make
NODES_A_BATCH, SPARSE_BATCH = 12_800_000, 16
REGISTERS: Mapping[str, Register] = MappingProxyType(
    {
        "quanta": Register(np.uint8, amount=True),
        **dict.fromkeys(("spin", "buffer", "tension"), Register(np.uint8)),
        "heat": Register(np.uint16, vacuum=VACUUM_HEAT),
    }
)
TALLIES, CENSUS = ("thermalized", "escaped", "unwound"), ("present", "live", "excess_heat", "peak_heat")
RULES = ("dissipation", "thermal_limit", "redshift", "flow_cap", "deadlock", "phase_lock", "tension")
WRONG_SPINS, COLD = "wrong spins", "colder than vacuum"  # no law can give a sum such a name


class TunedKernel:
    layout = REGISTERS

    def __init__(self, grid: Grid, threads: int) -> None:
        # Rows are padded by up to three nodes, which counts in a narrow box.
        machine.require_memory(BYTES_PER_NODE * grid.count // grid.shape[-1] * (grid.shape[-1] + 3), f"{grid}")
        self._count, self.sums = grid.count, [*TALLIES, *CENSUS]
        native = self._native = _native.FieldEngine(grid.native, machine.instruction_set(), threads)
        self.read, self.write, self.snapshot, self.restore = native.read, native.write, native.snapshot, native.restore
        self.occupied, self.flow, self.trace = native.occupied, native.flow, native.trace

    @property
    def batch(self) -> int:
        """A sparse box ticks quickly whatever its size, and it cannot fill up much within a few ticks."""
        if (surely := NODES_A_BATCH // self._count) >= SPARSE_BATCH:
            return surely
        return max(1, surely, min(SPARSE_BATCH, NODES_A_BATCH // (1 + 512 * self._native.live_tiles())))

    def configure(self, settings: Mapping[str, Any]) -> None:
        self._rules = [settings[name] for name in RULES]

    def advance(self, tick: int, count: int) -> NDArray[np.int64]:
        return self._native.advance(tick, count, *self._rules)

    def readings(self) -> NDArray[np.int64]:
        return self._native.census()[0]


class FieldRunner(Runner):
    """A law's text, with what the tuned kernel offers beside stepping."""

    def configure(self, settings: Mapping[str, Any]) -> None:
        super().configure(settings)
        self.layout = {**REGISTERS, **self.layout, "quanta": REGISTERS["quanta"]}

    def occupied(self) -> Nodes:
        nodes = self.nodes_in_use("quanta", "buffer")
        return nodes[(self.read("quanta", nodes) | self.read("buffer", nodes)) > 0]

    def flow(self) -> NDArray[np.int64]:
        nodes, ports = self.nodes_in_use("quanta"), np.s_[1 : len(self.grid.ports) + 1]
        return np.bincount(self.read("spin", nodes), self.read("quanta", nodes), BURST)[ports].astype(np.int64)

    def trace(self) -> list[Nodes]:
        return _native.trace(self.grid.native, self.read("spin", None), self.occupied())


def census(math: Arithmetic, node: Mapping[str, Value], degree: int) -> tuple[dict[str, Value], dict[str, Value]]:
    """The tuned kernel's census, for a law's text. Its peak is counted from the heat of vacuum."""
    occupancy, spin, heat = math.apply("add", node["quanta"], node["buffer"]), node["spin"], node["heat"]
    totals = {
        "present": occupancy,
        "live": math.clamped(occupancy, 0, 1),
        "excess_heat": math.apply("sub", heat, VACUUM_HEAT),
        WRONG_SPINS: math.select(math.outside(spin, BURST, BURST), math.int(math.outside(spin, 0, degree)), 0),
    }
    # Where vacuum adds nothing to any of them, only the nodes that change need to be counted.
    totals[COLD] = math.int(math.apply("lt", heat, VACUUM_HEAT))
    return totals, {"peak_heat": math.apply("max", totals["excess_heat"], 0)}
