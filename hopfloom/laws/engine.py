"""The engine of any world that runs a law's text. The law is a setting, so it can change from one tick to the next."""

import zlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from hopfloom.base.errors import HopfloomError, refusal
from hopfloom.base.paths import confined_to
from hopfloom.core.edits import Edit
from hopfloom.core.engine import Register, Snapshot, State
from hopfloom.core.grid import Grid, Nodes
from hopfloom.laws.declarations import Law, read_law
from hopfloom.laws.passes import program_of
from hopfloom.laws.runner import Census, Runner, box_of, compile_law
from hopfloom.laws.settings import LawSettings

# A tick's reading has room for 8 tallies and 8 readings. "columns" is the key of the `Columns` that says what they are.
SUMS = [("columns", np.int64), ("sums", np.float64, (16,))]
KEYFRAME_INTERVAL = 128
LARGE_BOX = 4_000_000  # nodes; a larger box has keyframes four times as often, since its ticks take long to replay


class Columns(NamedTuple):
    """The names of a law's sums, in the order in which a tick's reading holds them."""

    tallies: tuple[str, ...] = ()
    readings: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return self.tallies + self.readings

    @property
    def key(self) -> int:
        return zlib.crc32(f"{','.join(self.tallies)};{','.join(self.readings)}".encode()) if self.names else 0


class Stepper(Protocol):
    """The registers of a box under one law. `Runner` is the usual one, and documents these."""

    layout: Mapping[str, Register]
    sums: list[str]

    @property
    def batch(self) -> int: ...
    def configure(self, settings: Mapping[str, Any]) -> None: ...
    def advance(self, tick: int, count: int) -> NDArray[Any]: ...
    def readings(self) -> NDArray[Any]: ...
    def read(self, name: str, nodes: Nodes | None) -> NDArray[Any]: ...
    def write(self, name: str, nodes: Nodes | None, new: NDArray[Any]) -> None: ...
    def snapshot(self) -> Snapshot: ...
    def restore(self, snapshot: Any) -> None: ...


class LawSnapshot(NamedTuple):
    registers: Snapshot
    settings: LawSettings
    reading: bytes

    @property
    def nbytes(self) -> int:
        return self.registers.nbytes


class LawEngine:
    """Drives a `Stepper`, replaces it when the law changes, and keeps the law's tallies and readings."""

    law = 1
    laws: tuple[int, ...] = (1,)
    reading_type: np.dtype[np.void] = np.dtype(SUMS)
    census: Census | None = None
    own_sums: tuple[str, ...] = ()  # those that a subclass keeps itself

    def __init__(self, grid: Grid, settings: LawSettings, seed: int, threads: int) -> None:
        self.grid, self.settings, self.seed, self.threads = grid, settings, seed, threads
        self.keyframe_interval = KEYFRAME_INTERVAL // (4 if grid.count > LARGE_BOX else 1)
        self.known_columns: dict[int, Columns] = {}
        self.columns, self._reading = Columns(), np.zeros(1, self.reading_type)
        self._take_up(self.stepper_for(settings), settings)
        self.take_readings()

    def stepper_for(self, settings: LawSettings) -> Stepper:
        return Runner(read_law(settings.law_text), self.grid, self.seed, self.threads, self.census)

    def compile(self, settings: LawSettings) -> None:
        """Refuse settings whose law cannot take over, or else compile it. Any thread may call this ahead of time."""
        if settings.law is None and self.settings.law is None:
            return  # the world keeps its own law, which has no text to read
        law = read_law(settings.law_text)
        ours = {name: register.dtype for name, register in self.layout.items() if not register.derived}
        if {name: register.dtype for name, register in law.registers.items()} != ours:
            listed = ", ".join(f"{name}: {dtype.__name__}" for name, dtype in ours.items())
            raise HopfloomError(f"a new law must keep the world's registers ({listed}); for others, make a new world")
        if settings.law is not None:
            self.check_law(law)
            compile_law(law, self.grid, vars(settings), self.census)

    def check_law(self, law: Law) -> None:
        """For a subclass that cannot run every law."""

    def columns_of(self, text: str | None) -> Columns:
        """Also notes them in `known_columns`."""
        columns = Columns()
        if text is not None:
            program = program_of(read_law(text), box_of(self.grid))
            parts: list[Iterable[str]] = [program.tallies, program.readings.totals]
            columns = Columns(*(tuple(name for name in part if name not in self.own_sums) for part in parts))
        return self.known_columns.setdefault(columns.key, columns)

    @property
    def batch(self) -> int:
        return self.stepper.batch

    @property
    def saved_interval(self) -> int:
        """The ticks between a file's keyframes. Reals hardly compress, and a replay gives the same bits anywhere."""
        has_reals = any(self.layout[name].dtype is np.float32 for name in self._registers)
        return KEYFRAME_INTERVAL * (3 if has_reals else 1)

    def advance(self, tick: int, count: int) -> bytes:
        rows = self.rows_of(self.stepper.advance(tick, count), tick)
        self._reading = rows[-1:]
        return rows.tobytes()

    def rows_of(self, sums: NDArray[Any], tick: int | None) -> NDArray[np.void]:
        """The readings of the ticks after `tick`, or of the present, from the stepper's sums."""
        rows = np.zeros(len(sums), self.reading_type)
        if self._picked:
            rows["columns"], tallies = self.columns.key, len(self.columns.tallies)
            rows["sums"][:, : len(self._picked)] = sums[:, self._picked]
            totals = rows["sums"][:, :tallies]
            totals[0] += self._reading["sums"][0, :tallies]  # first, so that the batches do not change the rounding
            np.cumsum(totals, axis=0, out=totals)
        return rows

    def take_readings(self) -> None:
        self._reading = self.rows_of(self.stepper.readings()[None], None)

    def reading(self) -> bytes:
        return self._reading.tobytes()

    def sums(self) -> dict[str, float]:
        """The law's tallies and readings at this tick."""
        return dict(zip(self.columns.names, self._reading["sums"][0].tolist(), strict=False))

    def read(self, register: str, nodes: Nodes | None) -> NDArray[Any]:
        return self.stepper.read(register, nodes)

    def check(self, register: str, values: NDArray[Any]) -> None:
        if values.dtype.kind == "f" and (wrong := values[~np.isfinite(values)]).size:
            raise refusal(register, "finite numbers", wrong[0].item())

    def write(self, edit: Edit) -> None:
        if edit.settings:
            with confined_to():  # an edit may come from someone else's file
                self._follow(self.settings.replace(dict(edit.settings)), carry_over=True)
        self.write_arrays(edit.arrays)

    def write_arrays(self, arrays: dict[str, NDArray[Any]]) -> None:
        nodes = arrays.pop("nodes", None)
        for register, values in arrays.items():
            self.stepper.write(register, nodes, values)
        self.take_readings()

    def state(self) -> State:
        return {name: self.read(name, None).reshape(self.grid.shape) for name in self._registers}

    def load(self, state: State, settings: LawSettings, reading: bytes) -> None:
        self._follow(settings)
        wanted = {name: (self.grid.shape, np.dtype(self.layout[name].dtype)) for name in self._registers}
        if {name: (values.shape, values.dtype) for name, values in state.items()} != wanted:
            raise HopfloomError(f"these are not the registers of {self.grid}")
        for name, values in state.items():
            self.check(name, values)
        for name, values in state.items():
            self.stepper.write(name, None, values.ravel())
        self._reading = np.frombuffer(reading, self.reading_type)

    def snapshot(self) -> LawSnapshot:
        return LawSnapshot(self.stepper.snapshot(), self.settings, self.reading())

    def restore(self, snapshot: LawSnapshot) -> None:
        self._follow(snapshot.settings)
        self.stepper.restore(snapshot.registers)
        self._reading = np.frombuffer(snapshot.reading, self.reading_type)

    def sibling(self) -> Self:
        return type(self)(self.grid, self.settings, self.seed, self.threads)

    def clock(self, tick: int) -> int:
        return self.seed << 32 | tick

    @property
    def _registers(self) -> list[str]:
        return [name for name, register in self.layout.items() if not register.derived]

    def _follow(self, settings: LawSettings, carry_over: bool = False) -> None:
        """With `carry_over`, a new law starts from the registers and the tallies of the old one."""
        if settings is self.settings:
            return
        stepper, totals = self.stepper, self.sums()
        if settings.law != self.settings.law:
            self.compile(settings)
            stepper = self.stepper_for(settings)
            for name in self._registers * carry_over:
                stepper.write(name, None, self.read(name, None))
        totals = {name: totals[name] for name in self.columns.tallies}
        self._take_up(stepper, settings)
        self._reading = self._reading.copy()
        self._reading["sums"][0, : len(self.columns.tallies)] = [totals.get(name, 0) for name in self.columns.tallies]

    def _take_up(self, stepper: Stepper, settings: LawSettings) -> None:
        stepper.configure(vars(settings))
        self.stepper, self.layout, self.settings = stepper, stepper.layout, settings
        self.columns = self.columns_of(settings.law)
        self._picked = [stepper.sums.index(name) for name in self.columns.names]
