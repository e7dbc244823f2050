"""The plain field engine, callable from Python: a second opinion on the law, and the speed baseline.

It needs NumPy and a C++ compiler.
"""

from __future__ import annotations

import ctypes
import functools
import subprocess
import tempfile
from pathlib import Path

import numpy as np

NODE = np.dtype([("quanta", "u1"), ("spin", "u1"), ("buffer", "u1"), ("tension", "u1"), ("heat", "u2")])
DEGREE = {"hex6": 6, "oct8": 8, "fcc12": 12}
BOUNDARIES = ("periodic", "wall", "open")


@functools.cache
def _library() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        built = f"{folder}/plain_field.so"
        source = Path(__file__).with_suffix(".cpp")
        subprocess.run(
            ["c++", "-std=c++17", "-O3", "-march=native", "-shared", "-fPIC", source, "-o", built], check=True
        )
        return ctypes.CDLL(built)


class PlainField:
    """`shape` is the shape of the register arrays; `nodes["quanta"]` and the others are writable."""

    def __init__(
        self,
        lattice: str,
        shape: tuple[int, ...],
        boundary: str = "periodic",
        dissipation: int = 15,
        thermal_limit: int = 20_000,
        tension: bool = False,
        redshift: int = 0,
    ) -> None:
        nz, ny, row = (1, *shape)[-3:]
        nx = row if lattice == "oct8" else 2 * row
        self._degree = DEGREE[lattice]
        settings = [nx, ny, nz, BOUNDARIES.index(boundary), dissipation, thermal_limit, tension, redshift]
        self._settings = np.array(settings, np.intc)
        self._spare = np.zeros(shape, NODE)
        self.nodes = np.zeros(shape, NODE)
        self.nodes["heat"] = 2
        self.ledger = np.zeros(3, np.int64)  # thermalized, escaped, unwound
        self.tick = 0

    def step(self, ticks: int = 1) -> None:
        for _ in range(ticks):
            settings, old, new, ledger = (
                ctypes.c_void_p(a.ctypes.data) for a in (self._settings, self.nodes, self._spare, self.ledger)
            )
            _library().plain_tick(self._degree, settings, ctypes.c_int64(self.tick), old, new, ledger)
            self.nodes, self._spare = self._spare, self.nodes
            self.tick += 1
