"""The state of a pulse universe, and the order of its law."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hopfloom._native import PulseLaw
from hopfloom.base.errors import refusal
from hopfloom.core.edits import Edit
from hopfloom.core.engine import Register, State
from hopfloom.core.grid import Grid, Nodes
from hopfloom.worlds.pulse import storing
from hopfloom.worlds.pulse.arithmetic import ARITHMETIC
from hopfloom.worlds.pulse.cells import FOLD, Cells, core
from hopfloom.worlds.pulse.edits import PulseEdit
from hopfloom.worlds.pulse.epochs import EPOCHS, NOVA, NOVA_FLIPS, PHYSICAL, PINPOINT, Clock, EpochState
from hopfloom.worlds.pulse.initial_conditions import first_bodies
from hopfloom.worlds.pulse.matter import LEDGER, MAX_BODIES, Matter, cells_of, new_sites
from hopfloom.worlds.pulse.settings import Origin, PulseSettings
from hopfloom.worlds.pulse.source_rings import SIGHTING, Records, RingRules

COUNTS = ("epoch", "bodies", "wells", "sites", "crystals", "deepest", "heaviest_well")
READING = np.dtype([*((name, "i8") for name in COUNTS), ("fill", "f8"), ("light_speed", "f8"), *LEDGER.descr])


class PulseSnapshot(NamedTuple):
    epoch_state: EpochState
    cells: Cells
    matter: Matter
    seen: Records

    @property
    def nbytes(self) -> int:
        arrays = (*self.cells, self.matter.bodies, self.matter.wells, self.matter.sites, self.seen)
        return sum(array.nbytes for array in arrays)


class PulseEngine:
    laws: tuple[int, ...] = tuple(ARITHMETIC)
    layout: Mapping[str, Register] = MappingProxyType({
        "state": Register(np.uint8),
        "exposure": Register(np.uint8),
        "lineage": Register(np.uint8, after=(3,)),
        "heat": Register(np.uint32),
        **dict.fromkeys(("intensity", "temperature", "glow"), Register(np.float32, derived=True)),
        "density": Register(np.float64, derived=True),
        "velocity": Register(np.float64, after=(2,), derived=True),
        "flow": Register(np.float32, after=(2,), derived=True),
        "depth": Register(np.int32, derived=True),
        "starlight": Register(np.float32, before=(3,), derived=True),
    })  # fmt: skip
    reading_type = READING
    keyframe_interval = 32

    def __init__(self, origin: Origin, settings: PulseSettings, threads: int) -> None:
        self.origin, self.threads = origin, threads
        self.grid, self.rings = Grid("oct8", (origin.side, origin.side)), RingRules((origin.side, origin.side))
        empty = origin.start == "empty"
        clock = Clock(0, EPOCHS.index(PHYSICAL if empty else PINPOINT), 0, 0.0)
        self.epoch_state = EpochState(origin, settings.completed(origin), clock)
        self.cells = Cells.empty(origin.side) if empty else Cells.pinpoint(self.kernel(), origin.wheel)
        self.matter = Matter()
        self.seen: Records = np.empty(0, SIGHTING)  # the meetings of rings that are remembered

    @property
    def law(self) -> int:
        return self.epoch_state.law

    @law.setter
    def law(self, version: int) -> None:
        self.epoch_state = replace(self.epoch_state, law=version)

    @property
    def settings(self) -> PulseSettings:
        return self.epoch_state.settings

    @property
    def batch(self) -> int:
        return max(1, 1_500_000 // ((self.grid.count + len(self.matter.bodies)) * self.settings.substeps + 50_000))

    def kernel(self) -> PulseLaw:
        """The native loops, with this tick's constants and random numbers, and with no caps counted yet."""
        now = self.epoch_state
        return PulseLaw(self.origin.side, now.gravity, now.light_speed, self.origin.seed, now.clock.tick, self.threads)

    # The law

    def advance(self, tick: int, count: int) -> bytes:
        readings = bytearray()
        for _ in range(count):
            self._flip()
            readings += self.reading()
        return bytes(readings)

    def _flip(self) -> None:
        self.epoch_state = self.epoch_state.next()
        law, tick = self.kernel(), self.epoch_state.clock.tick
        if self.epoch_state.epoch == PINPOINT:
            self.cells = self.cells.flipped_in_core(law, tick)
            if self.cells.fill() == 1:
                self.cells, self.epoch_state = self.cells.unwalled(), self.epoch_state.next_epoch()
        elif self.epoch_state.epoch == NOVA:
            self.cells = self.cells.flipped(law, tick, core(law.side).burst)
            if self.epoch_state.age >= NOVA_FLIPS:
                self.matter.add(law, tick, first_bodies(law, self.cells, self.epoch_state))
                self.matter.add_sites(law.side, tick, new_sites(*np.nonzero(self.cells.state == FOLD)[::-1]))
                self.epoch_state = self.epoch_state.next_epoch()
        else:
            self.matter.flip(law, self.epoch_state)
            flow, folds = law.swirl(self.matter.wells)
            folds.flat[cells_of(self.matter.sites, law.side)] = True
            self.cells = self.cells.flipped(law, tick, flow).folded(folds)
            if self.epoch_state.life_is_over(len(self.matter.wells)):
                self.epoch_state = self.epoch_state.next_epoch()
        self.matter.record_caps(law)
        if len(self.matter.sites) + len(self.matter.wells) + len(self.seen):
            self.seen = self.rings.remember(self.seen, self._depths(), tick)

    def _depths(self) -> NDArray[np.int32]:
        return self.rings.depths(self.matter.sources(), self.epoch_state.clock.tick, self.threads)

    # Readings

    def reading(self) -> bytes:
        matter, seen, tick = self.matter, self.seen, self.epoch_state.clock.tick
        counts = (
            self.epoch_state.clock.epoch,
            *map(len, (matter.bodies, matter.wells, matter.sites)),
            np.count_nonzero(self.rings.are_crystals(seen, tick)),
            (seen["depth"] * (seen["time"] == tick)).max(initial=0),
            matter.wells["mass"].max(initial=0),
        )
        fill = self.cells.fill() if self.epoch_state.epoch == PINPOINT else 1
        return np.array((*counts, fill, self.epoch_state.light_speed, *matter.ledger.item()), READING).tobytes()

    def read(self, register: str, nodes: Nodes | None) -> NDArray[Any]:
        _, before, after, *_, derived = self.layout[register]
        values = self._derived(register) if derived else getattr(self.cells, register)
        values = values.reshape(*before, self.grid.count, *after)
        return values.copy() if nodes is None else values.take(nodes, axis=len(before))

    def _derived(self, register: str) -> NDArray[Any]:
        law, matter, epoch = self.kernel(), self.matter, self.epoch_state.epoch
        match register:
            case "intensity":
                return self.cells.intensity()
            case "temperature" if epoch == PINPOINT:
                return self.cells.temperature()
            case "temperature":
                return np.full(self.grid.shape, self.epoch_state.afterglow, np.float32)
            case "glow":
                return law.glow(matter.clusters())
            case "flow" if self.epoch_state.has_matter:
                return law.swirl(matter.wells)[0]
            case "flow":
                return core(law.side).spin if epoch == PINPOINT else core(law.side).burst
            case "depth":
                return self._depths()
            case "starlight":
                return law.starlight(matter.bodies)
        mesh, *_ = law.deposit(matter.bodies, matter.wells, 0)
        return mesh[..., 0] if register == "density" else mesh[..., 1:] / np.maximum(mesh[..., :1], 1e-200)

    # Edits

    def check(self, register: str, values: NDArray[Any]) -> None:
        if register == "state" and (wrong := values[values > FOLD]).size:
            raise refusal("state", "0 (null), 1 (dark), 2 (lit) or 3 (fold)", wrong[0].item())

    def write(self, edit: Edit) -> None:
        if edit.settings:
            settings = self.settings.replace(dict(edit.settings)).completed(self.origin)
            self.epoch_state = replace(self.epoch_state, settings=settings)
        change, matter = PulseEdit.of(edit), self.matter
        law, tick = self.kernel(), self.epoch_state.clock.tick
        registers = {name: values.reshape(-1, *self.layout[name].after) for name, values in change.registers.items()}
        for name, values in registers.items():
            self.check(name, values)
        nodes = slice(None) if change.nodes is None else change.nodes
        self.cells = self.cells.patched(nodes, registers)
        if change.empties:
            emptied = np.zeros(self.grid.count, bool)
            emptied[nodes] = True
            matter.empty(law.side, emptied)
            self.seen = self.seen.compress(~emptied[self.seen["cell"]])
        if change.tint is not None and change.tinted is not None:
            for group in (matter.bodies, matter.wells):
                group["color"][np.isin(cells_of(group, law.side), change.tinted, kind="table")] = change.tint
        if change.new_sites is not None:
            matter.add_sites(law.side, tick, change.new_sites)
        if change.new_bodies is not None:
            total = len(matter.bodies) + len(matter.wells) + len(change.new_bodies)
            storing.require(total <= 2 * MAX_BODIES, "the number of bodies")  # a big bang may have passed the limit
            matter.add(law, tick, change.new_bodies)
            matter.ledger["caps"] += 0 if change.caps is None else change.caps
        if edit.settings or change.empties:  # light may have slowed, or bodies gone
            matter.settle(law)
        matter.record_caps(law)

    # The whole state

    def state(self) -> State:
        return storing.to_state(self.epoch_state.clock, self.cells, self.matter, self.seen)

    def load(self, state: State, settings: PulseSettings, reading: bytes) -> None:
        ledger = np.frombuffer(reading, READING)[list(LEDGER.names or ())].astype(LEDGER).reshape(())
        clock, cells, matter, seen = storing.from_state(state, self.origin.side, ledger)
        self.check("state", cells.state)
        epoch_state = replace(self.epoch_state, settings=settings.completed(self.origin), clock=clock)
        self.restore(PulseSnapshot(epoch_state, cells, matter, seen))

    def snapshot(self) -> PulseSnapshot:
        return PulseSnapshot(self.epoch_state, self.cells, self.matter.copy(), self.seen)

    def restore(self, snapshot: PulseSnapshot) -> None:
        self.epoch_state, self.cells, matter, self.seen = snapshot
        self.matter = matter.copy()

    def sibling(self) -> Self:
        twin = type(self)(self.origin, self.settings, self.threads)
        twin.law = self.law
        return twin

    def clock(self, tick: int) -> int:
        read = f"{self.origin.seed} {self.origin.start} {tick}"
        return int.from_bytes(hashlib.sha256(read.encode()).digest()[:8], "little")
