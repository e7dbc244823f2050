"""The state of a pulse universe, and the order of its law."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hopfloom._native import PulseLaw
from hopfloom.errors import refusal
from hopfloom.worlds.edits import Edit
from hopfloom.worlds.engine import Register, State
from hopfloom.worlds.grid import Grid, Nodes
from hopfloom.worlds.pulse import storing
from hopfloom.worlds.pulse.arithmetic import ARITHMETIC
from hopfloom.worlds.pulse.bang import first_bodies
from hopfloom.worlds.pulse.cells import FOLD, Cells, core
from hopfloom.worlds.pulse.matter import BOOKS, Matter, cells_of, new_sites
from hopfloom.worlds.pulse.moment import EPOCHS, NOVA, NOVA_FLIPS, PHYSICAL, PINPOINT, Clock, Moment
from hopfloom.worlds.pulse.rings import SIGHTING, Records, RingRules
from hopfloom.worlds.pulse.settings import Origin, PulseSettings

COUNTS = ("epoch", "bodies", "wells", "sites", "crystals", "deepest", "heaviest_well")
READING = np.dtype([*((name, "i8") for name in COUNTS), ("fill", "f8"), ("light_speed", "f8"), *BOOKS.descr])


class PulseSnapshot(NamedTuple):
    moment: Moment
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
        self.moment = Moment(origin, settings.completed(origin), clock)
        self.cells = Cells.empty(origin.side) if empty else Cells.pinpoint(self.loops(), origin.wheel)
        self.matter = Matter()
        self.seen: Records = np.empty(0, SIGHTING)  # the meetings of rings that are remembered

    @property
    def law(self) -> int:
        return self.moment.law

    @law.setter
    def law(self, version: int) -> None:
        self.moment = replace(self.moment, law=version)

    @property
    def settings(self) -> PulseSettings:
        return self.moment.settings

    @property
    def batch(self) -> int:
        return max(1, 1_500_000 // ((self.grid.count + len(self.matter.bodies)) * self.settings.substeps + 50_000))

    def loops(self) -> PulseLaw:
        """The native loops, with this moment's constants and chances, and no caps counted yet."""
        now = self.moment
        return PulseLaw(self.origin.side, now.gravity, now.light_speed, self.origin.seed, now.clock.tick, self.threads)

    # The law

    def advance(self, tick: int, count: int) -> bytes:
        readings = bytearray()
        for _ in range(count):
            self._flip()
            readings += self.reading()
        return bytes(readings)

    def _flip(self) -> None:
        self.moment = self.moment.next()
        law, tick = self.loops(), self.moment.clock.tick
        if self.moment.epoch == PINPOINT:
            self.cells = self.cells.flipped_in_core(law, tick)
            if self.cells.fill() == 1:
                self.cells, self.moment = self.cells.unwalled(), self.moment.next_epoch()
        elif self.moment.epoch == NOVA:
            self.cells = self.cells.flipped(law, tick, core(law.side).burst)
            if self.moment.age >= NOVA_FLIPS:
                self.matter.add(law, tick, first_bodies(law, self.cells, self.moment))
                self.matter.add_sites(law.side, tick, new_sites(*np.nonzero(self.cells.state == FOLD)[::-1]))
                self.moment = self.moment.next_epoch()
        else:
            self.matter.flip(law, self.moment)
            flow, folds = law.swirl(self.matter.wells)
            folds.flat[cells_of(self.matter.sites, law.side)] = True
            self.cells = self.cells.flipped(law, tick, flow).folded(folds)
            if self.moment.life_is_over(len(self.matter.wells)):
                self.moment = self.moment.next_epoch()
        self.matter.book_caps(law)
        if len(self.matter.sites) + len(self.matter.wells) + len(self.seen):
            self.seen = self.rings.remember(self.seen, self._depths(), tick)

    def _depths(self) -> NDArray[np.int32]:
        return self.rings.depths(self.matter.sources(), self.moment.clock.tick, self.threads)

    # Readings

    def reading(self) -> bytes:
        matter, seen, tick = self.matter, self.seen, self.moment.clock.tick
        counts = (
            self.moment.clock.epoch,
            *map(len, (matter.bodies, matter.wells, matter.sites)),
            np.count_nonzero(self.rings.are_crystals(seen, tick)),
            (seen["depth"] * (seen["time"] == tick)).max(initial=0),
            matter.wells["mass"].max(initial=0),
        )
        fill = self.cells.fill() if self.moment.epoch == PINPOINT else 1
        return np.array((*counts, fill, self.moment.light_speed, *matter.books.item()), READING).tobytes()

    def read(self, register: str, nodes: Nodes | None) -> NDArray[Any]:
        _, before, after, derived = self.layout[register]
        values = self._derived(register) if derived else getattr(self.cells, register)
        values = values.reshape(*before, self.grid.count, *after)
        return values.copy() if nodes is None else values.take(nodes, axis=len(before))

    def _derived(self, register: str) -> NDArray[Any]:
        law, matter, epoch = self.loops(), self.matter, self.moment.epoch
        match register:
            case "intensity":
                return self.cells.intensity()
            case "temperature" if epoch == PINPOINT:
                return self.cells.temperature()
            case "temperature":
                return np.full(self.grid.shape, self.moment.afterglow, np.float32)
            case "glow":
                return law.glow(matter.clusters())
            case "flow" if self.moment.has_matter:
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
        """Besides setting registers, an edit may add bodies and sites, and tint or remove those in some cells."""
        if edit.settings:
            settings = self.settings.replace(dict(edit.settings)).completed(self.origin)
            self.moment = replace(self.moment, settings=settings)
        arrays, matter = edit.arrays, self.matter
        law, tick = self.loops(), self.moment.clock.tick
        registers = {name: arrays[name].reshape(-1, *self.layout[name].after) for name in arrays.keys() & Cells._fields}
        for name, values in registers.items():
            self.check(name, values)
        nodes = arrays.get("nodes", slice(None))
        self.cells = self.cells.patched(nodes, registers)
        if "empties" in arrays:
            emptied = np.zeros(self.grid.count, bool)
            emptied[nodes] = True
            matter.empty(law.side, emptied)
            self.seen = self.seen.compress(~emptied[self.seen["cell"]])
        if "tint" in arrays:
            for group in (matter.bodies, matter.wells):
                group["color"][np.isin(cells_of(group, law.side), arrays["tinted"], kind="table")] = arrays["tint"]
        if "new_sites.x" in arrays:
            matter.add_sites(law.side, tick, storing.new_sites(arrays))
        if "new.id" in arrays:
            matter.add(law, tick, storing.new_bodies(arrays, len(matter.bodies) + len(matter.wells)))
            matter.books["caps"] += arrays.get("caps", 0)
        if edit.settings or "empties" in arrays:  # light may have slowed, or bodies gone
            matter.settle(law)
        matter.book_caps(law)

    # The whole state

    def state(self) -> State:
        return storing.to_state(self.moment.clock, self.cells, self.matter, self.seen)

    def load(self, state: State, settings: PulseSettings, reading: bytes) -> None:
        books = np.frombuffer(reading, READING)[list(BOOKS.names or ())].astype(BOOKS).reshape(())
        clock, cells, matter, seen = storing.from_state(state, self.origin.side, books)
        self.check("state", cells.state)
        moment = replace(self.moment, settings=settings.completed(self.origin), clock=clock)
        self.restore(PulseSnapshot(moment, cells, matter, seen))

    def snapshot(self) -> PulseSnapshot:
        return PulseSnapshot(self.moment, self.cells, self.matter.copy(), self.seen)

    def restore(self, snapshot: PulseSnapshot) -> None:
        self.moment, self.cells, matter, self.seen = snapshot
        self.matter = matter.copy()

    def sibling(self) -> Self:
        twin = type(self)(self.origin, self.settings, self.threads)
        twin.law = self.law
        return twin

    def clock(self, tick: int) -> int:
        read = f"{self.origin.seed} {self.origin.start} {tick}"
        return int.from_bytes(hashlib.sha256(read.encode()).digest()[:8], "little")
