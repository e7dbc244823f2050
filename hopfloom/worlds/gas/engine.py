"""The gas's state and law, as `History` drives them."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hopfloom import _native
from hopfloom.base import machine
from hopfloom.base.errors import HopfloomError, refusal
from hopfloom.core.edits import Edit
from hopfloom.core.engine import Register, State
from hopfloom.core.grid import Grid, Nodes
from hopfloom.worlds.gas import planes
from hopfloom.worlds.gas.ledger import INJECTED, PRESENT, READINGS, RUNNING
from hopfloom.worlds.gas.planes import PLANES
from hopfloom.worlds.gas.settings import GasSettings

KERNELS = ("auto", "dense", "sparse", "reference")
AMOUNTS = ("moving", "parked", "photons", "delayed", "rest", "core")
BYTES_PER_SITE = 520  # if every plane fills: 186 of state, up to 146 of messages, and a copy for a file or a digest
SITES_A_BATCH = 1_200_000  # ticks of a site, with every rule on and eight collisions


class GasSnapshot(NamedTuple):
    sites: _native.GasSnapshot
    settings: GasSettings
    reading: NDArray[np.int64]

    @property
    def nbytes(self) -> int:
        return self.sites.nbytes


class GasEngine:
    law, keyframe_interval = 1, 32
    laws: tuple[int, ...] = (1,)
    layout: Mapping[str, Register] = MappingProxyType(
        {
            **{name: Register(np.uint8, numbers.shape, amount=name in AMOUNTS) for name, numbers in PLANES.items()},
            "density": Register(np.int32, derived=True),
            "velocity": Register(np.float32, after=(3,), derived=True),
            "momentum": Register(np.int32, after=(3,), derived=True),
            "angular_momentum": Register(np.int32, after=(3,), derived=True),
            "light": Register(np.int32, derived=True),
            "frequency": Register(np.float32, derived=True),
        }
    )
    reading_type = np.dtype([(name, np.int64) for name in READINGS])

    def __init__(self, grid: Grid, settings: GasSettings, seed: int, kernel: str, threads: int, isa: str) -> None:
        self._places = grid.count + 64 * grid.size[2]  # each layer is padded to whole vectors
        machine.require_memory(BYTES_PER_SITE * self._places, f"a gas of {grid}")
        self.grid, self.seed, self.kernel, self.threads, self.isa = grid, seed, kernel, threads, isa
        self.native = _native.GasEngine(grid.native, kernel, isa, threads, seed)
        self._adopt(settings)
        self._reading = np.zeros(len(READINGS), np.int64)

    def _adopt(self, settings: GasSettings) -> None:
        self.settings, self._native_settings = settings, _native.GasSettings(vars(settings))
        slowness = {"avx512": 1, "avx2": 2, "baseline": 4}[self.isa] if self.kernel != "reference" else 40
        self.batch = max(1, SITES_A_BATCH // (self._places * slowness * (1 + settings.collisions // 16)))

    def advance(self, tick: int, count: int) -> bytes:
        rows = np.zeros((count, len(READINGS)), np.int64)
        rows[:, INJECTED.stop :] = self.native.advance(tick, count, self._native_settings)
        rows[:, RUNNING] = rows[:, RUNNING].cumsum(axis=0) + self._reading[RUNNING]
        self._reading = rows[-1]
        return rows.tobytes()

    def reading(self) -> bytes:
        return self._reading.tobytes()

    def read_planes(self, numbers: NDArray[np.int16], nodes: Nodes | None) -> NDArray[np.uint8]:
        values = self.native.read(numbers.ravel().tolist(), nodes)
        return values.reshape(*numbers.shape, values.shape[1])

    def read(self, register: str, nodes: Nodes | None) -> NDArray[Any]:
        if register in PLANES:
            return self.read_planes(PLANES[register], nodes)
        if register == "velocity":
            sums = self.native.combine(np.vstack([planes.FLUX, planes.MASS]), nodes)
            return _ratio(sums[:3].T, sums[3, :, None] * self.settings.dwell)
        if register == "frequency":
            return _ratio(*self.native.combine(np.vstack([planes.LIGHT, planes.PHOTONS]), nodes))
        if register in ("density", "light"):
            return self.native.combine((planes.MASS if register == "density" else planes.LIGHT)[None], nodes)[0]
        momentum = self.native.combine(planes.MOMENTUM, nodes).T
        if register == "momentum":
            return np.ascontiguousarray(momentum)
        sites = self.grid.sites(np.arange(self.grid.count) if nodes is None else nodes)
        return np.cross(sites - self.grid.center.astype(np.int32), momentum)

    def check(self, register: str, values: NDArray[Any]) -> None:
        if register == "phase" and values.size and values.max() > 3:
            raise refusal("phase", "from 0 to 3", values.max().item())

    def write(self, edit: Edit) -> None:
        """Its arrays are whole registers by name, or `values` with a row for each of some `planes`."""
        if edit.settings:
            self._adopt(self.settings.replace(dict(edit.settings)))
        arrays = edit.arrays
        nodes = arrays.pop("nodes", None)
        if "planes" in arrays:
            self.native.write(arrays.pop("planes").tolist(), nodes, arrays.pop("values"))
        self._write_registers(arrays, nodes)
        before, self._reading = self._reading, self._census(self._reading)
        self._reading[INJECTED] += self._reading[PRESENT] - before[PRESENT]

    def _write_registers(self, registers: State, nodes: Nodes | None) -> None:
        for name, values in registers.items():
            self.native.write(PLANES[name].ravel().tolist(), nodes, values)

    def _census(self, running: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.concatenate([running[RUNNING], self.native.census()[0, RUNNING.stop - INJECTED.stop :]])

    def state(self) -> State:
        return {
            name: self.read(name, None).reshape(*numbers.shape, *self.grid.shape) for name, numbers in PLANES.items()
        }

    def load(self, state: State, settings: GasSettings, reading: bytes) -> None:
        wanted = {name: ((*numbers.shape, *self.grid.shape), np.dtype(np.uint8)) for name, numbers in PLANES.items()}
        if {name: (values.shape, values.dtype) for name, values in state.items()} != wanted:
            raise HopfloomError(f"these are not the registers of a gas of {self.grid}")
        self.check("phase", state["phase"])
        self._write_registers(state, None)
        self._adopt(settings)
        self._reading = np.frombuffer(reading, np.int64)

    def snapshot(self) -> GasSnapshot:
        return GasSnapshot(self.native.snapshot(), self.settings, self._reading.copy())

    def restore(self, snapshot: GasSnapshot) -> None:
        self.native.restore(snapshot.sites)
        self._adopt(snapshot.settings)
        self._reading = snapshot.reading

    def sibling(self) -> Self:
        return type(self)(self.grid, self.settings, self.seed, self.kernel, self.threads, self.isa)

    def clock(self, tick: int) -> int:
        return self.seed << 32 | tick


def _ratio(above: NDArray[np.int32], below: NDArray[np.int32]) -> NDArray[np.float32]:
    """`above / below`, or 0 where both are 0."""
    return np.divide(above, np.maximum(below, 1), dtype=np.float32, order="C")
