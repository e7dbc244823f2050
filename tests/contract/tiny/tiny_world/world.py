"""Ink that drifts along x."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, NamedTuple

import numpy as np

import hopfloom as hl


@dataclass(frozen=True)
class DriftSettings(hl.Checked):
    speed: Annotated[int, hl.Whole(0, 9), "Cells a tick."] = 1


@dataclass(frozen=True)
class Ledger:
    present: int


class Snapshot(NamedTuple):
    ink: np.ndarray
    settings: DriftSettings

    @property
    def nbytes(self):
        return self.ink.nbytes


class DriftEngine:
    law, laws, keyframe_interval, batch = 1, (1,), 8, 100
    layout: ClassVar = {"ink": hl.Register(np.uint8)}
    reading_type = np.dtype([("present", np.int64)])

    def __init__(self, grid, settings):
        self.grid, self.settings, self.ink = grid, settings, np.zeros(grid.shape, np.uint8)

    def advance(self, tick, count):
        self.ink = np.roll(self.ink, count * self.settings.speed, axis=1)
        return self.reading() * count

    def reading(self):
        return self.ink.sum(dtype=np.int64).tobytes()

    def read(self, register, nodes):
        return self.ink.flatten() if nodes is None else self.ink.take(nodes)

    def check(self, register, values):
        """Every byte is valid ink."""

    def write(self, edit):
        self.settings, arrays = self.settings.replace(dict(edit.settings)), edit.arrays
        if "ink" in arrays:
            self.ink = self.ink.copy()  # snapshots share the old array
            self.ink.flat[arrays.get("nodes", slice(None))] = arrays["ink"]

    def state(self):
        return {"ink": self.ink}

    def load(self, state, settings, reading):
        self.ink, self.settings = state["ink"].reshape(self.grid.shape), settings

    def snapshot(self):
        return Snapshot(self.ink, self.settings)

    def restore(self, snapshot):
        self.ink, self.settings = snapshot

    def sibling(self):
        return DriftEngine(self.grid, self.settings)

    def clock(self, tick):
        return 0


class Drift(hl.World):
    kind, settings_type, style, default_lattice = "drift", DriftSettings, "tiny_world.style:STYLE", "oct8"

    def __init__(self, size=(40, 30), threads=None, history_mb=16, **settings):
        super().__init__(DriftEngine(hl.Grid("oct8", size), DriftSettings(**settings)), history_mb)

    @property
    def arguments(self):
        return {"size": self.grid.size}

    @property
    def ledger(self):
        return Ledger(int(self["ink"].sum()))
