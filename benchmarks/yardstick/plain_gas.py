"""The plain gas engine, callable from Python: a second opinion on the law, and the speed baseline.

Run this file to print the baseline's time per tick on this machine. It needs NumPy and a C++ compiler.
"""

from __future__ import annotations

import ctypes
import functools
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

SITE = np.dtype(
    [
        ("moving", "u1", (18,)),
        ("rest", "u1"),
        ("parked", "u1", (18,)),
        ("photons", "u1", (18, 4)),
        ("delayed", "u1", (18, 4)),
    ]
    + [(name, "u1") for name in ("excitation", "transit", "cadence", "core", "phase")]
)
_HALF = np.array([(1, 1, 0), (-1, 1, 0), (1, 0, 1), (-1, 0, 1), (0, 1, 1), (0, -1, 1), (2, 0, 0), (0, 2, 0), (0, 0, 2)])
CHANNELS = np.concatenate([_HALF, -_HALF])
BOUNDARIES = ("periodic", "wall", "open")
# In the order of `Settings` in plain_gas.cpp.
DEFAULTS = dict.fromkeys(
    """collisions rest_collides friction friction_density friction_heats reflect_density boil radiate latency
    capture annihilation decay absorption ablation redshift fusion crossed_fusion fusion_cadence dwell core_capacity
    scatter scatter_inward spectral_split avoid_crowds seek_crowds clockwork emission_cost kick_cost
    bind_cost light_blocks light_opens channel_limit arrival_limit boil_limit nucleation blueshift""".split(),  # noqa: SIM905
    0,
) | {"collisions": 8, "friction_density": 8, "decay": 32, "absorption": 256, "dwell": 1}
CANONICAL = {"friction": 128, "boil": 4, "radiate": 4}


class Account(NamedTuple):
    """`injected = present + escaped + exchanged`. The entries of the momentum account are (x, y, z) arrays."""

    injected: int
    present: int
    escaped: int
    exchanged: int


class Ledger(NamedTuple):
    mass: Account
    energy: Account
    momentum: Account


@functools.cache
def _library() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        built = f"{folder}/plain_gas.so"
        source = Path(__file__).with_suffix(".cpp")
        subprocess.run(
            ["c++", "-std=c++17", "-O3", "-march=native", "-shared", "-fPIC", source, "-o", built], check=True
        )
        return ctypes.CDLL(built)


def _pointer(array: np.ndarray) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


class PlainGas:
    """`gas["moving"]` and the other registers are writable views; `settings` may change between steps.

    `order` is the order in which the sites are visited: any permutation gives the same bits. Ranges are not checked.
    """

    def __init__(self, size: tuple[int, int, int], boundary: str = "periodic", seed: int = 0, **settings: int) -> None:
        if unknown := settings.keys() - DEFAULTS.keys():
            raise TypeError(f"unknown settings: {sorted(unknown)}")
        nx, ny, nz = size
        self.size, self.boundary, self.seed, self.settings = size, boundary, seed, DEFAULTS | settings
        self.sites = np.zeros((nz, ny, nx // 2), SITE)
        self.order = np.arange(self.sites.size, dtype=np.intc)
        self.tick = 0
        self._spare = np.zeros_like(self.sites)
        self._books = np.zeros((4, 5), np.int64)  # the fields of Account, by mass, energy and three momenta

    def __getitem__(self, name: str) -> np.ndarray:
        return np.moveaxis(self.sites[name], (0, 1, 2), (-3, -2, -1))

    def coordinates(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        z, y, i = np.indices(self.sites.shape)
        return 2 * i + (y + z) % 2, y, z

    @property
    def ledger(self) -> Ledger:
        self._book_edits()
        books = self._books.copy()
        return Ledger(Account(*books[:, 0].tolist()), Account(*books[:, 1].tolist()), Account(*books[:, 2:]))

    def step(self, ticks: int = 1) -> None:
        self._book_edits()
        for _ in range(ticks):
            self._tick()
        self._count()

    def _count(self) -> None:
        _library().plain_present(ctypes.c_int64(self.sites.size), _pointer(self.sites), _pointer(self._books[1]))

    def _book_edits(self) -> None:
        self._books[0] -= self._books[1]
        self._count()
        self._books[0] += self._books[1]

    def _tick(self) -> None:
        settings = np.array(
            [*self.size, BOUNDARIES.index(self.boundary), *(self.settings[k] for k in DEFAULTS)], np.intc
        )
        arrays = map(_pointer, (self.order, self.sites, self._spare, self._books[2:]))
        _library().plain_tick(_pointer(settings), ctypes.c_uint32(self.seed), ctypes.c_int64(self.tick), *arrays)
        self.tick += 1


def slab(size: tuple[int, int, int]) -> PlainGas:
    """The source's 576-site slab."""
    gas = PlainGas(size, **CANONICAL)
    x, y, z = gas.coordinates()
    inside = (x >= 8) & (x < 16) & (y < 12) & (z < 12)
    gas["rest"][inside] = 32
    gas["moving"][6][inside] = 8
    return gas


def dense(canonical: bool) -> PlainGas:
    """400,000 sites with 9 moving quanta each on average; the canonical one also has rest mass and light."""
    gas = PlainGas((100, 100, 80), **(CANONICAL if canonical else {}))
    rng = np.random.default_rng(0)
    gas["moving"][:] = rng.integers(0, 2, gas["moving"].shape, np.uint8)
    if canonical:
        gas["rest"][:] = rng.integers(0, 17, gas["rest"].shape, np.uint8)
        gas["photons"][:, 0] = rng.integers(0, 4, gas["moving"].shape, np.uint8) == 0
    return gas


WORKLOADS = {  # name: (builder, ticks)
    "slab-small": (lambda: slab((24, 12, 12)), 30),
    "slab-medium": (lambda: slab((48, 24, 24)), 30),
    "slab-large": (lambda: slab((96, 48, 48)), 30),
    "dense-canonical": (lambda: dense(True), 10),
    "dense-collisions": (lambda: dense(False), 10),
}

if __name__ == "__main__":
    _library()
    for name, (build, ticks) in WORKLOADS.items():
        times = []
        for _ in range(3):
            gas = build()
            start = time.process_time()
            for _ in range(ticks):
                gas._tick()
            times.append((time.process_time() - start) / ticks)
        print(f"{name:17}{min(times) * 1e3:8.2f} ms per tick")
