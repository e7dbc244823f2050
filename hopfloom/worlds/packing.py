"""Arrays and whole states, compressed, in a form that suits any machine and any later release."""

import hashlib
import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import zstandard
from numpy.typing import NDArray

from hopfloom.errors import HopfloomError
from hopfloom.parameters import Checked
from hopfloom.worlds.engine import Engine, State


@dataclass(frozen=True)
class PackedArray:
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    frame: bytes  # of Zstandard, with the values in C order

    @classmethod
    def of(cls, array: NDArray[Any]) -> Self:
        return cls(array.dtype, array.shape, zstandard.compress(_bytes_of(array), 1))

    @classmethod
    def flat(cls, dtype: np.dtype[Any], frame: bytes) -> Self:
        return cls(dtype, (zstandard.frame_content_size(frame) // dtype.itemsize,), frame)

    @property
    def unpacked_bytes(self) -> int:
        return self.dtype.itemsize * math.prod(self.shape)

    def unpack(self) -> NDArray[Any]:
        try:
            return np.frombuffer(zstandard.decompress(self.frame), self.dtype).reshape(self.shape)
        except zstandard.ZstdError as error:
            raise HopfloomError(f"a stored array is damaged ({error})") from error


@dataclass(frozen=True)
class PackedState:
    arrays: dict[str, PackedArray]
    digest: str
    settings: Checked
    reading: bytes

    @classmethod
    def of(cls, engine: Engine) -> Self:
        state = engine.state()
        arrays = {name: PackedArray.of(values) for name, values in state.items()}
        return cls(arrays, digest_of(state), engine.settings, engine.reading())

    @property
    def nbytes(self) -> int:
        return sum(len(array.frame) for array in self.arrays.values())

    def load_into(self, engine: Engine) -> None:
        engine.load({name: array.unpack() for name, array in self.arrays.items()}, self.settings, self.reading)


def digest_of(state: State) -> str:
    """Saved runs hold it, so it must never change."""
    digest = hashlib.sha256()
    for name in sorted(state):
        digest.update(_bytes_of(state[name]))
    return digest.hexdigest()


def _bytes_of(array: NDArray[Any]) -> memoryview:
    return np.ravel(array).view(np.uint8).data
