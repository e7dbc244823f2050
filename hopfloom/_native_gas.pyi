from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ._native import Grid

def gas_velocities() -> NDArray[np.int32]: ...

class GasSnapshot:
    @property
    def nbytes(self) -> int: ...

class GasEngine:
    def __init__(self, grid: Grid, kernel: str, instruction_set: str, threads: int, seed: int, /) -> None: ...
    def advance(self, tick: int, count: int, settings: Sequence[int], /) -> NDArray[np.int64]: ...
    def census(self) -> NDArray[np.int64]: ...
    def read(self, planes: Sequence[int], nodes: NDArray[np.int32] | None, /) -> NDArray[np.uint8]: ...
    def write(self, planes: Sequence[int], nodes: NDArray[np.int32] | None, values: NDArray[np.uint8], /) -> None: ...
    def combine(self, weights: NDArray[np.int8], nodes: NDArray[np.int32] | None, /) -> NDArray[np.int32]: ...
    def sample(self, weights: NDArray[np.int8], tick: int, most: int, /) -> NDArray[np.int32]: ...
    def snapshot(self) -> GasSnapshot: ...
    def restore(self, snapshot: GasSnapshot, /) -> None: ...

def draw_balls(
    picture: NDArray[np.uint8],
    grid: Grid,
    frame: Sequence[Sequence[float]],
    focal: float,
    nodes: NDArray[np.int32],
    radii: NDArray[np.float32],
    tints: NDArray[np.uint8],
    glows: NDArray[np.uint8],
    threads: int,
    /,
) -> NDArray[np.float32]: ...
def draw_fog(
    picture: NDArray[np.uint8],
    grid: Grid,
    frame: Sequence[Sequence[float]],
    focal: float,
    colours: NDArray[np.uint8],
    gain: float,
    depths: NDArray[np.float32] | None,
    threads: int,
    /,
) -> None: ...
