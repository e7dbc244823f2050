"""The registers of a box under one law, and the machine code that steps them."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom import _native
from hopfloom._native import LAW_KERNEL, LAW_TILE
from hopfloom.base import machine
from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import Real
from hopfloom.core.engine import LawFailed, Register, State
from hopfloom.core.grid import Grid, Nodes
from hopfloom.laws import llvm
from hopfloom.laws.arithmetic import Arithmetic
from hopfloom.laws.conditions import check_conditions
from hopfloom.laws.declarations import Law
from hopfloom.laws.graph import INT, REAL, Graph, Value, evaluate, in_order
from hopfloom.laws.passes import FIXED_PLANES, Box, Pass, Program, load, program_of

EVERY_PLACE = np.uint64(2**LAW_TILE - 1)  # of a tile, as a mask
BLOCK = 2**15  # nodes that NumPy works on at once, so that the values in between stay in cache
OPERATIONS_A_BATCH = 2 * 10**9  # about 50 ms

# Readings that a kind of world takes beside the law's own. From the registers and the number of ports, it gives
# sums and maxima by name.
Census = Callable[[Arithmetic, Mapping[str, Value], int], tuple[dict[str, Value], dict[str, Value]]]


class Tiles(dict[str, tuple[NDArray[np.intp], NDArray[Any]]]):
    """For each register, the numbers and the values of the tiles that are not vacuum."""

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for arrays in self.values() for array in arrays)


class Compiled(NamedTuple):
    """A law for one grid and one value of each true-or-false setting."""

    program: Program
    sums: list[str]  # the names of the tallies, and then of the readings
    offsets: list[int]  # of each port
    cost: int  # of a node's tick, in operations
    kernel: object
    owner: object  # it keeps the kernel in memory


def box_of(grid: Grid) -> Box:
    return Box(grid.lattice, grid.boundary, tuple(map(tuple, grid.ports.tolist())))


def compile_law(law: Law, grid: Grid, settings: Mapping[str, Any], census: Census | None = None) -> Compiled:
    """Any thread may call this ahead of time, so that a later `Runner` does not have to wait."""
    program = program_of(law, box_of(grid))
    check_conditions(program.conditions, law.settings, settings)
    off = {name for name in program.tested_against_zero() if settings[name] == 0 and not np.signbit(settings[name])}
    flags = tuple((name, settings[name]) for name in law.settings if isinstance(settings[name], bool) or name in off)
    return _compiled(law, grid, flags, machine.instruction_set(), census)


@functools.lru_cache(maxsize=32)
def _compiled(law: Law, grid: Grid, flags: tuple[tuple[str, Any], ...], isa: str, census: Census | None) -> Compiled:
    box, offsets = box_of(grid), _native.law_offsets(grid.native)
    program = program_of(law, box).with_flags(dict(flags))
    if census:
        graph = Graph()
        readings = program.readings.copied(graph, lambda _: None)
        registers = {name: load(graph, name, register.dtype) for name, register in law.registers.items()}
        totals, peaks = census(Arithmetic(graph, lambda *_: None), registers, len(box.ports))
        program = program._replace(readings=readings._replace(totals=readings.totals | totals, peaks=peaks))
    program = program.fused(law)
    sums = [*program.tallies, *program.readings.totals, *program.readings.peaks]
    vacuum = {name: register.vacuum for name, register in law.all_registers.items()}
    interface = llvm.Interface(_plane_types(law), vacuum, ["tick", "seed", *law.settings], offsets, sums)
    from hopfloom.laws import compiling  # only now, so that a mistake in the law is reported without the wait

    passes = [*program.stages, program.readings]
    loaded = {leaf.data[0] for work in passes for leaf in work.leaves if leaf.op == "load"}
    fixed = sum(1 << bit for bit, plane in enumerate(FIXED_PLANES) if plane in loaded)
    widths = "".join(str(np.dtype(register.dtype).itemsize) for register in law.all_registers.values())
    expects = f"{LAW_KERNEL} {len(sums)} {widths} {fixed} {1 + len(law.settings)} {' '.join(map(str, offsets))}"
    machine_code = compiling.compiled(llvm.assembly(passes, interface, isa, compiling.ENTRY), expects.encode())
    return Compiled(program, sums, offsets, sum(20 + len(in_order(work.values)) for work in passes), *machine_code)


def _plane_types(law: Law) -> dict[str, Any]:
    return {name: register.dtype for name, register in law.all_registers.items()} | FIXED_PLANES


class Runner:
    """It starts as vacuum. Call `configure` before it steps."""

    def __init__(self, law: Law, grid: Grid, seed: int, threads: int, census: Census | None = None) -> None:
        self.law, self.grid, self._seed, self._census = law, grid, seed, census
        self._types = _plane_types(law)
        self._numbers = {name: number for number, name in enumerate(self._types)}
        vacuum = [np.array(value, dtype) for dtype, value in law.all_registers.values()]
        padded = grid.count * np.prod(1 + 5 / np.array(grid.size))
        machine.require_memory(int(padded * (32 + 4 * sum(value.itemsize for value in vacuum))), f"this law on {grid}")
        registers = [(value.itemsize, int(value.view(f"u{value.itemsize}"))) for value in vacuum]
        self._native = _native.LawEngine(grid.native, registers, threads)
        self._places = np.flatnonzero(self._plane("@edges")[0])  # of each node
        self._wrapped = False  # whether the border of a periodic box is up to date

    def configure(self, settings: Mapping[str, Any]) -> None:
        compiled = compile_law(self.law, self.grid, settings, self._census)
        self.program, self.sums, self._offsets = compiled[:3]
        self._scalars: dict[str, Any] = {"seed": np.uint32(self._seed).view(INT)}
        for name, parameter in self.law.settings.items():
            self._scalars[name] = (REAL if isinstance(parameter.domain, Real) else INT)(settings[name])
        self.layout: Mapping[str, Register] = {
            **{name: Register(dtype, vacuum=vacuum) for name, (dtype, vacuum) in self.law.registers.items()},
            **{name: self._declare_derived(name, work) for name, work in self.program.derived.items()},
        }
        self._passes = [*self.program.stages, self.program.readings]
        self.batch = min(max(1, OPERATIONS_A_BATCH // (self.grid.count * compiled.cost)), 1024)
        passes = [
            ([*map(self._numbers.__getitem__, stores)], [*map(self.sums.index, totals)], [*map(self.sums.index, peaks)])
            for stores, totals, peaks, _ in self._passes
        ]
        scalars = np.array([value.view(INT) for value in self._scalars.values()])
        self.skips_vacuum = self.program.keeps_vacuum(self.law, self._scalars)
        self._program = _native.LawProgram(
            compiled.kernel, passes, scalars, self.skips_vacuum, self.program.reads_in_last_stage
        )

    def _declare_derived(self, name: str, work: Pass) -> Register:
        """Its vacuum is its value where every register has its own, or 0 if it has none there."""
        vacuum = {register: np.array([value], dtype) for register, (dtype, value) in self.law.all_registers.items()}
        values, fault = self._evaluate(work, np.zeros(1, np.intp), 0, vacuum)
        result: Any = work.stores[name]
        value = np.ravel(values[result])[0].item()
        return Register(result.type, vacuum=value if np.isfinite(value) and not fault else 0, derived=True)

    # Stepping

    def advance(self, tick: int, count: int) -> NDArray[np.float64]:
        """Shape (count, sums): each tick's tallies, and the readings after it."""
        self._wrap()
        rows, failure = self._native.advance(self._program, tick, count)
        if failure:
            finished, *place = failure
            raise LawFailed(tick + finished + 1, self._cause(tick + finished, *place))
        return rows

    def readings(self) -> NDArray[np.float64]:
        """A row as `advance` gives, with tallies of zero."""
        rows, failure = self._native.take_readings(self._program)
        if failure:
            raise HopfloomError(f"the law cannot take its readings: {self._cause(0, *failure[1:])}")
        self._wrapped = True
        return rows[0]

    def _wrap(self) -> None:
        if not self._wrapped:
            self.readings()

    def _cause(self, tick: int, number: int, tile: int) -> str:
        nodes = np.arange(*np.searchsorted(self._places, [tile * LAW_TILE, (tile + 1) * LAW_TILE]))
        return self._evaluate(self._passes[number], nodes, tick)[1]

    def _evaluate(
        self, work: Pass, nodes: NDArray[np.integer], tick: int, given: Mapping[str, Any] = {}
    ) -> tuple[Mapping[Value, Any], str]:
        """A pass's values at some nodes, and its first fault there, if it has one. It may load the `given` arrays."""
        places = self._places[nodes]

        def read(leaf: Value) -> Any:
            if leaf.op == "scalar":
                return tick if leaf.data == "tick" else self._scalars[leaf.data]
            plane, port = leaf.data
            if plane in given:
                return given[plane].take(nodes)
            return self._plane(plane)[0].take(places if port is None else places + self._offsets[port])

        values = evaluate(work.values, read)
        for flag, message in work.faults:
            if values[flag].any():
                site = self.grid.sites(nodes[np.argmax(values[flag])]).tolist()
                return values, f"{message}, at the site {tuple(site)}"
        return values, ""

    # Registers

    def read(self, name: str, nodes: Nodes | None) -> NDArray[Any]:
        """A register or a derived quantity."""
        if name in self.law.registers:
            return self._plane(name)[0].take(self._places if nodes is None else self._places[nodes])
        return self._stored_by(self.program.derived[name], name, nodes)[name]

    def weave(self, phase: NDArray[np.float32], distance: NDArray[np.float32], tick: int) -> State:
        """Run the law's @weaving function on every node, and return the registers that it has set."""
        assert self.program.weaving
        stored = self._stored_by(
            self.program.weaving, "the weave", None, tick, {"@phase": phase, "@distance": distance}
        )
        registers = {name: stored[name].astype(self._types[name]) for name in stored if name in self.law.registers}
        for name, values in registers.items():
            self.write(name, None, values)
        return registers

    def _stored_by(
        self, work: Pass, what: str, nodes: Nodes | None, tick: int = 0, given: Mapping[str, Any] = {}
    ) -> State:
        """What a pass that is not compiled would store at some nodes, or at all."""
        self._wrap()
        nodes = np.arange(self.grid.count, dtype=INT) if nodes is None else nodes
        results = {name: np.empty(len(nodes), value.type) for name, value in work.stores.items()}
        for start in range(0, len(nodes), BLOCK):
            values, fault = self._evaluate(work, nodes[start : start + BLOCK], tick, given)
            if fault:
                raise HopfloomError(f"the law cannot work out {what}: {fault}")
            for name, value in work.stores.items():
                results[name][start : start + BLOCK] = values[value]
        return results

    def write(self, name: str, nodes: Nodes | None, new: NDArray[Any]) -> None:
        if name not in self.law.registers or new.dtype != self._types[name] or not np.isfinite(new).all():
            raise ValueError(f"these are not values of {name}")
        (values, live), self._wrapped = self._plane(name), False
        if nodes is None:
            values[:] = vacuum = values.dtype.type(self.law.registers[name].vacuum)
            values[self._places] = new
            bits = f"u{values.itemsize}"
            live[:] = (values.view(bits) != vacuum.view(bits)).reshape(-1, LAW_TILE).any(axis=1) * EVERY_PLACE
        else:
            values[places := self._places[nodes]] = new
            live[places // LAW_TILE] = EVERY_PLACE

    def nodes_in_use(self, *names: str) -> Nodes:
        """In order: the nodes of the tiles where any of these registers may differ from vacuum."""
        live = np.logical_or.reduce([self._plane(name)[1] != 0 for name in names])
        numbers = self._plane("@node")[0].reshape(-1, LAW_TILE)[live]
        return numbers[numbers > 0] - 1

    def snapshot(self) -> Tiles:
        """Any runner on the same grid, under the same law, can restore it."""
        planes = {name: self._plane(name) for name in self.law.registers}
        return Tiles(
            (name, (tiles := np.flatnonzero(live), values.reshape(-1, LAW_TILE).take(tiles, axis=0)))
            for name, (values, live) in planes.items()
        )

    def restore(self, snapshot: Tiles) -> None:
        self._wrapped = False
        for name, (tiles, stored) in snapshot.items():
            values, live = self._plane(name)
            live[tiles] = 0
            values.reshape(-1, LAW_TILE)[np.flatnonzero(live)] = self.law.registers[name].vacuum
            values.reshape(-1, LAW_TILE)[tiles] = stored
            live[:], live[tiles] = 0, EVERY_PLACE

    def _plane(self, name: str) -> tuple[NDArray[Any], NDArray[np.uint64]]:
        """Its values, and for each tile a mask of the places that may hold anything but vacuum."""
        raw, live = self._native.plane(self._numbers[name])
        return raw.view(self._types[name]), live
